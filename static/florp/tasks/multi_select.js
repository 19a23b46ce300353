// Options to tick. The response is the list of those that are ticked.

export const css = `
.tick { position: relative; display: flex; align-items: center; gap: .75rem; min-height: 3rem; margin-bottom: .5rem; padding: .65rem .9rem;
  border: 1px solid var(--edge); border-radius: .75rem; background: var(--card); cursor: pointer }
.tick:has(:checked) { border-color: var(--accent); background: var(--tint) }
.tick input { flex: none; width: 1.5rem; height: 1.5rem; margin: 0; accent-color: var(--accent) }
.tick kbd[data-key] { inset-inline: auto .8rem }
@media (hover: hover) { .tick { padding-inline-end: 2.75rem } }
section > .stimulus:has(~ .ticks) { min-height: min(25vh, 14rem) }`;

export const comparable = (ticked) => [...ticked].sort();

export default (step, ui, note) =>
  ui.ask((reply) => {
    const { choices, min, max } = step;
    const earlier = note.recall() ?? note.earlier ?? [];
    const keys = step.keys ?? (choices.some((text) => /^\d+$/.test(text)) ? [] : "123456789");
    const boxes = choices.map((text) =>
      ui.el("input", { type: "checkbox", checked: earlier.includes(text) }),
    );
    const read = () => choices.filter((_, index) => boxes[index].checked);
    const rows = boxes.map((box, index) => {
      const [key, badge] = keys[index] ? ui.keyOf(keys[index]) : [];
      if (key) ui.onKey((pressed) => pressed === key && box.click());
      const text = ui.el("span", ui.asStimulus(step), ui.rich(step, choices[index]));
      return ui.el("label", { class: "tick" }, box, text, badge);
    });
    const oninput = () => (note.setUnentered ? note.setUnentered(true) : note.keep(read()));
    const problem = ({ length }) =>
      length < min ? ui.say("too_few", { min }) : length > (max ?? length) && ui.say("too_many", { max });
    const attributes = { class: "ticks", role: "group", "aria-labelledby": "prompt", dir: step.direction };
    return [
      ui.stimulus(step),
      ui.prompt(step, "select_prompt"),
      ui.el("div", { ...attributes, oninput }, rows),
      ui.confirm(reply, { read, problem }),
    ];
  });
