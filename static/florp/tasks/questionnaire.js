// A questionnaire, and the short form of its questions: a choice, a number or a text.

export const needs = ["participant/form"];
const MOST_CHARACTERS = 10_000;
const LARGEST_NUMBER = 1e15;

export const css = `
.question legend, .question > label:first-child { display: block; margin-bottom: .6rem; padding: 0; font-weight: 600 }
.question [type=text], .question textarea, .radio { width: 100%; min-height: 3rem; padding: .65rem .9rem;
  border: 1px solid var(--edge); border-radius: .75rem; background: var(--card); color: inherit; font: inherit }
.question .number { max-width: 10rem }
.radio { display: flex; align-items: center; gap: .75rem; margin-bottom: .5rem; cursor: pointer }
.radio:has(:checked) { border-color: var(--accent); background: var(--tint) }
.radio input { flex: none; width: 1.25rem; height: 1.25rem; margin: 0; accent-color: var(--accent) }
.radio + .clear { margin-top: 0 }
.question [aria-invalid=true] { border-color: var(--wrong) }`;

/** A number in any script's digits, with a point or a comma. "1,000" could be either, so it is NaN. */
function readNumber(typed) {
  const digit = (character) => {
    // Unicode keeps each script's digits in order from zero.
    let place = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(character.codePointAt(0) - place - 1))) place++;
    return place % 10;
  };
  const text = typed
    .normalize("NFKC")
    .replace(/\p{Nd}/gu, digit)
    .replace("\u2212", "-")
    .replace("\u066b", ".");
  if (/[1-9]\d*,\d{3}$/.test(text) || !/^[-+]?(\d+[.,]?\d*|[.,]\d+)$/.test(text)) return NaN;
  return Number(text.replace(",", "."));
}

/** The name of the string that says what is wrong with the value, if anything is. */
function problemWith(value, { type, whole, min, max }) {
  if (type === "choice") return false;
  if (type !== "number") return [...value].length > MOST_CHARACTERS && "too_long";
  if (!(Math.abs(value) < LARGEST_NUMBER)) return "not_number";
  if (whole && !Number.isInteger(value)) return "not_whole";
  if (value < (min ?? -Infinity)) return "too_low";
  return value > (max ?? Infinity) && "too_high";
}

function radios(question, { el, say }) {
  const inputs = question.choices.map(() => el("input", { type: "radio", name: question.name }));
  const labels = inputs.map((input, index) =>
    el("label", { class: "radio" }, input, el("bdi", {}, question.choices[index])),
  );
  const onclick = () => {
    for (const input of inputs) input.checked = false;
    inputs[0].dispatchEvent(new Event("input", { bubbles: true }));
    inputs[0].focus();
  };
  const undo = !question.required && el("button", { type: "button", class: "clear", onclick }, say("clear"));
  const typed = () => inputs.findIndex((input) => input.checked);
  return {
    nodes: [el("fieldset", {}, el("legend", {}, question.text), labels, undo)],
    read: () => question.choices[typed()],
    typed,
    fill: (chosen) => inputs.forEach((input, index) => (input.checked = index === chosen)),
  };
}

function textBox(question, { el }) {
  const isNumber = question.type === "number";
  // A phone's number pad may have no minus sign.
  const inputmode = isNumber && (question.min ?? -1) >= 0 && (question.whole ? "numeric" : "decimal");
  const attributes = { id: "question", dir: "auto", "aria-required": question.required };
  const input = question.long
    ? el("textarea", { ...attributes, rows: 5 })
    : el("input", { ...attributes, type: "text", class: question.type, inputmode });
  const read = () => {
    const typed = input.value.trim();
    if (typed) return isNumber ? readNumber(typed) : input.value;
  };
  const nodes = [el("label", { for: "question" }, question.text), input];
  return { nodes, read, typed: () => input.value, fill: (text) => (input.value = text) };
}

const shortForm = (question, ui, note) =>
  ui.ask((reply) => {
    const { nodes, read, typed, fill } = (question.type === "choice" ? radios : textBox)(question, ui);
    if (note.recall() != null) fill(note.recall());
    for (const node of nodes) node.addEventListener("input", () => note.keep(typed()));
    const problem = (value) => {
      const name = problemWith(value, question);
      return name && ui.say(name, { ...question, most: MOST_CHARACTERS });
    };
    return [nodes, ui.confirm(reply, { read, problem })];
  });

export default async (step, ui, note) => {
  const withTask = async (each) => [each, each.task ? await ui.loadTask(each.task) : shortForm];
  const form = ui.arrived["participant/form"].default;
  const { build, given } = form(await Promise.all(step.questions.map(withTask)), ui, note);
  let onset;
  const { rt_ms } = await ui.ask((reply) => ((onset = reply.onset), build(reply)));
  const { responses, times } = given(onset(), onset() + rt_ms);
  return { response: responses, rt_ms, screens: [{ times }] };
};
