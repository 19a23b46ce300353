// A sentence with a box for its missing word.

const MOST_CHARACTERS = 200;

// A phone's keyboard takes the lower half of the screen, so the sentence stands at the top. The box
// has the sentence's size, which is above the 16px under which a phone zooms in.
export const css = `
.hsp { padding-top: 0 }
.hsp .stimulus { min-height: min(22vh, 14rem); padding-block: .9rem }
.hsp .stimulus .text { line-height: 1.65 }
.hsp .stimulus .medium { font-size: clamp(1.2rem, 4.5vw, 1.6rem) }
.hsp .gap { white-space: nowrap }
.hsp input { max-width: min(75vw, 30rem); margin: 0 .15em; padding: 0 .3em; border: 0; border-bottom: 2px solid var(--accent);
  border-radius: .3em .3em 0 0; background: var(--tint); color: var(--accent); font: inherit; line-height: 1.4; text-align: center }
.hsp input:focus-visible { outline-width: 2px; outline-offset: 0 }
.hsp input::placeholder { color: var(--quiet); font-style: italic; opacity: 1 }
.hsp input.initial::placeholder { text-transform: capitalize }
.hsp .prompt { margin: 0 }
.hsp .no-word { margin: .25rem 0 0; color: var(--wrong); text-align: center }
.hsp .actions { margin-top: 1rem }
@media (hover: hover) { .hsp .stimulus { min-height: min(38vh, 18rem) } }`;

/** Sizes the box. It starts equally wide on every trial, so that it gives no hint of the word. */
function fit(box) {
  const width = (text) => [...text].reduce((sum, character) => sum + (character > "\u2e7f" ? 2 : 1), 0);
  box.style.width = `${Math.max(8, width(box.value), width(box.placeholder)) + 2}ch`;
}

function sentence(step, ui) {
  const [before, after] = step.text.split(/_{3,}/);
  const box = ui.el("input", {
    type: "text",
    placeholder: step.placeholder ?? "",
    class: /[\p{L}\p{N}]/u.test(before) ? null : "initial",
    maxlength: MOST_CHARACTERS,
    autocomplete: "off",
    autocorrect: "off",
    autocapitalize: "none",
    spellcheck: "false",
    writingsuggestions: "false",
    enterkeyhint: "go",
    "aria-label": ui.page.strings.word,
    "aria-describedby": "sentence",
    "data-focus": true,
    oninput: () => fit(box),
  });
  fit(box);
  // Punctuation stays on the box's line.
  const [, start, opening] = before.match(/^(.*?)(\p{P}*)$/su);
  const [, closing, end] = after.match(/^(\p{P}*)(.*)$/su);
  const size = step.text.length > 140 ? "long" : step.text.length > 70 ? "medium" : "";
  const gap = ui.el("span", { class: "gap" }, opening, box, closing);
  const withBox = (plain) => plain.split(/(_{3,})/).map((part, index) => (index % 2 ? box : part));
  const content = step.markup ? ui.rich(step, step.text, withBox) : [start, gap, end];
  const text = ui.el("p", { class: `text ${size}`, id: "sentence", ...ui.asStimulus(step) }, content);
  return { box, node: ui.el("div", { class: "stimulus" }, text) };
}

function trial(step, ui, reply, note) {
  const { box, node } = sentence(step, ui);
  const problem = ui.el("p", { class: "no-word", role: "alert" });
  box.addEventListener("input", () => note.setUnentered?.(Boolean(box.value)));
  // A form, so that a phone's Go key sends it.
  const onsubmit = (event) => {
    event.preventDefault();
    if (box.value.trim()) return reply(box.value, event);
    problem.replaceChildren(ui.say("no_word"));
    box.focus();
  };
  // If the button took the focus, a phone would close its keyboard.
  const button = ui.el(
    "button",
    { class: "primary", onmousedown: (event) => event.preventDefault() },
    ui.say("continue"),
  );
  const form = {
    class: "hsp",
    novalidate: true,
    autocomplete: "off",
    onsubmit,
    oninput: () => problem.replaceChildren(),
  };
  return [
    ui.el(
      "form",
      form,
      node,
      ui.prompt(step, "word_prompt"),
      problem,
      ui.el("div", { class: "actions" }, button),
    ),
  ];
}

export const comparable = (response) =>
  (response.word ?? response).normalize().trim().toUpperCase().replaceAll("’", "'");

export default (step, ui, note) => ui.ask((reply) => trial(step, ui, reply, note));
