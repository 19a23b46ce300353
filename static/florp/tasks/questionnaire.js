// Several questions on one screen. The response has an entry for each that was answered.

const MOST_CHARACTERS = 10_000;
const LARGEST_NUMBER = 1e15;

export const css = `
.question { margin: 0 0 1.9rem }
.question > legend, .question > label:first-child { display: block; margin-bottom: .6rem; padding: 0; font-weight: 600 }
.question .quiet { font-weight: 400 }
.question [type=text], .question textarea, .radio { width: 100%; min-height: 3rem; padding: .65rem .9rem;
  border: 1px solid var(--edge); border-radius: .75rem; background: var(--card); color: inherit; font: inherit }
.question .number { max-width: 10rem }
.radio { display: flex; align-items: center; gap: .75rem; margin-bottom: .5rem; cursor: pointer }
.radio:has(:checked) { border-color: var(--accent); background: var(--tint) }
.radio input { flex: none; width: 1.25rem; height: 1.25rem; margin: 0; accent-color: var(--accent) }
.question button { min-height: 2.25rem; padding: 0 .9rem; font-size: .9rem }
.question:not(:has(:checked)) button { visibility: hidden }
.question:has(button) { margin-bottom: .5rem }
.question [aria-invalid=true] { border-color: var(--wrong) }
.problem { margin: .4rem 0 0; color: var(--wrong) }`;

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
function problemWith(value, { type, required, whole, min, max }) {
  if (value === undefined) return required && "required";
  if (type !== "number") return [...value].length > MOST_CHARACTERS && "too_long";
  if (!(Math.abs(value) < LARGEST_NUMBER)) return "not_number";
  if (whole && !Number.isInteger(value)) return "not_whole";
  if (value < (min ?? -Infinity)) return "too_low";
  return value > (max ?? Infinity) && "too_high";
}

function radios(question, shared, title, { el, say }) {
  const inputs = question.choices.map(() =>
    el("input", { type: "radio", name: shared.id, "aria-describedby": shared["aria-describedby"] }),
  );
  const labels = inputs.map((input, index) =>
    el("label", { class: "radio" }, input, el("bdi", {}, question.choices[index])),
  );
  const clear = () => {
    for (const input of inputs) input.checked = false;
    inputs[0].dispatchEvent(new Event("input", { bubbles: true }));
    inputs[0].focus();
  };
  const undo = !question.required && el("button", { type: "button", onclick: clear }, say("clear"));
  return {
    node: el("fieldset", { class: "question" }, el("legend", {}, title), labels, undo),
    input: inputs[0],
    read: () => question.choices[inputs.findIndex((input) => input.checked)],
    typed: () => inputs.findIndex((input) => input.checked),
    fill: (chosen) => inputs.forEach((input, index) => (input.checked = index === chosen)),
  };
}

function textBox(question, shared, title, { el }) {
  const isNumber = question.type === "number";
  // A phone's number pad may have no minus sign.
  const inputmode = isNumber && (question.min ?? -1) >= 0 && (question.whole ? "numeric" : "decimal");
  const attributes = { ...shared, dir: "auto", "aria-required": question.required };
  const input = question.long
    ? el("textarea", { ...attributes, rows: 5 })
    : el("input", { ...attributes, type: "text", class: question.type, inputmode });
  const read = () => {
    const typed = input.value.trim();
    if (typed) return isNumber ? readNumber(typed) : input.value;
  };
  const node = el("div", { class: "question" }, el("label", { for: shared.id }, title), input);
  return { node, input, read, typed: () => input.value, fill: (text) => (input.value = text) };
}

function field(question, index, ui) {
  const problem = ui.el("p", { class: "problem", id: `problem-${index}` });
  const title = [
    question.text,
    !question.required && ui.el("span", { class: "quiet" }, " ", ui.say("optional")),
  ];
  const shared = { id: `question-${index}`, "aria-describedby": problem.id };
  const { node, input, read, typed, fill } = (question.type === "choice" ? radios : textBox)(
    question,
    shared,
    title,
    ui,
  );
  const check = () => {
    const name = problemWith(read(), question);
    problem.replaceChildren(name ? ui.say(name, { ...question, most: MOST_CHARACTERS }) : "");
    input.setAttribute("aria-invalid", Boolean(name));
    return !name;
  };
  node.append(problem);
  node.addEventListener("input", () => problem.textContent && check());
  return { name: question.name, node, input, read, typed, fill, check };
}

export default (step, ui, note) =>
  ui.ask((reply) => {
    const fields = step.questions.map((question, index) => field(question, index, ui));
    // What has been filled in outlasts a reload.
    note.recall()?.forEach((typed, index) => fields[index].fill(typed));
    const oninput = () => note.keep(fields.map(({ typed }) => typed()));
    const onsubmit = (event) => {
      event.preventDefault();
      const [faulty] = fields.filter(({ check }) => !check());
      if (faulty) {
        faulty.input.focus({ preventScroll: true });
        return faulty.node.scrollIntoView({ block: "nearest" });
      }
      const entries = fields.map(({ name, read }) => [name, read()]);
      reply(Object.fromEntries(entries.filter(([, value]) => value !== undefined)), event);
    };
    // Enter would send the form with the later questions unseen.
    const onkeydown = (event) => {
      const next = fields[fields.findIndex(({ node }) => node.contains(event.target)) + 1];
      if (event.key !== "Enter" || !event.target.matches("input") || !next) return;
      event.preventDefault();
      next.input.focus();
    };
    const actions = ui.el(
      "div",
      { class: "actions" },
      ui.el("button", { class: "primary" }, ui.say("continue")),
    );
    const nodes = fields.map(({ node }) => node);
    return [
      ui.el("form", { novalidate: true, autocomplete: "off", oninput, onsubmit, onkeydown }, nodes, actions),
    ];
  });
