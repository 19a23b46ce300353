// A box to type an answer in. It counts how the text was entered, and never records a key.

const MOST_CHARACTERS = 10_000;
// Composition, dictation and a phone's suggestions have other types, and so count as typing.
const PASTING = /^insertFrom(Paste|Drop|Yank)/;

export const css = `
.typed { display: block; width: 100%; min-height: 3rem; padding: .65rem .9rem; border: 1px solid var(--edge);
  border-radius: .75rem; background: var(--card); color: inherit; font: inherit; font-size: max(1.0625rem, 16px) }
.typed[aria-invalid=true] { border-color: var(--wrong) }
.stimulus:has(~ .typed) { min-height: min(22vh, 14rem) }
@media (hover: hover) { section > .stimulus:has(~ .typed) { min-height: min(34vh, 16rem) } }`;

/** How many characters an edit put in, also where it replaced others. */
function inserted(before, after, selected) {
  return Math.max(0, [...after].length - [...before].length + selected);
}

export function comparable(response) {
  const typed = (response.text ?? response).normalize().toUpperCase().replaceAll("’", "'");
  const spaced = typed.trim().replace(/\s+/g, " ");
  return spaced.replace(/^[\p{Po}\p{Pi}\p{Pf} ]+|[\p{Po}\p{Pi}\p{Pf} ]+$/gu, "") || spaced;
}

export default (step, ui, note) =>
  ui.ask((reply) => {
    const given = { text: "", input_events: 0, pasted_characters: 0, ...(note.recall() ?? note.earlier) };
    const box = ui.el(step.long ? "textarea" : "input", {
      class: "typed",
      lang: step.language,
      dir: step.direction ?? "auto",
      autocomplete: "off",
      "aria-labelledby": "prompt",
      "data-focus": !reply.field,
      ...(step.long ? { rows: 5 } : { type: "text", autocapitalize: "none", enterkeyhint: "go" }),
    });
    box.value = given.text;
    let selected = 0;
    box.addEventListener("beforeinput", () => {
      selected = [...box.value.slice(box.selectionStart, box.selectionEnd)].length;
    });
    box.addEventListener("input", ({ inputType }) => {
      if (PASTING.test(inputType)) given.pasted_characters += inserted(given.text, box.value, selected);
      given.input_events++;
      given.text = box.value;
      if (note.setUnentered) note.setUnentered(true);
      else note.keep({ ...given });
    });
    const read = () => (box.value.trim() ? { ...given, text: box.value } : undefined);
    const problem = ({ text }) =>
      [...text.trim()].length < step.min_length
        ? ui.say("too_short", { min: step.min_length })
        : [...text].length > MOST_CHARACTERS && ui.say("too_long", { most: MOST_CHARACTERS });
    const actions = ui.confirm(reply, { read, problem });
    if (actions && !step.long)
      box.addEventListener("keydown", (event) => {
        if (event.key === "Enter" && !event.defaultPrevented) actions.send(event);
      });
    // If the button took the focus, a phone would close its keyboard and move the page.
    actions?.addEventListener("mousedown", (event) => event.preventDefault());
    return [ui.stimulus(step), ui.prompt(step, "text_prompt"), box, actions];
  });
