// A rating from 1 to `points`: buttons while they fit a phone, and a slider beyond that.

const MOST_BUTTONS = 11;

export const css = `
.scale { display: flex; gap: min(.5rem, 1.2vw) }
.scale button { flex: 1; min-width: 0; height: 3.75rem; padding: 0; font-size: 1.2rem }
.scale.many { gap: min(.375rem, .6vw) }
.scale.many button { border-radius: .5rem; font-size: min(1.2rem, 4.4vw) }
.scale.labelled button { height: auto; min-height: 3.75rem; padding: 1.1rem .3rem; font-size: 1rem; line-height: 1.25; overflow-wrap: break-word }
.scale.labelled { flex-direction: column; gap: .5rem }
@media (min-width: 42rem) { .scale.labelled.short { flex-direction: row } }
@media (max-width: 41.99rem) { .scale.labelled button { min-height: 3rem; padding: .5rem 2rem } }
.scale button { position: relative }
.scale kbd[data-key] { top: .1rem; inset-inline-start: .15rem }
.ends { display: flex; justify-content: space-between; gap: 2rem; margin: .6rem .15rem; color: var(--quiet) }
.ends > :last-child { text-align: end }
.slider { position: relative; height: 3rem; margin: 0 1rem; touch-action: pan-y; cursor: pointer; border-radius: .5rem }
.slider::before { content: ""; position: absolute; inset: 1.3rem -.5rem; border-radius: 1rem; background: var(--edge) }
.slider.set::after { content: ""; position: absolute; inset-inline-start: calc(var(--at) - 1rem); top: .5rem;
  box-sizing: border-box; width: 2rem; height: 2rem; border: 1rem solid var(--accent); border-radius: 50% }
.reading { height: 2.5rem; margin: 0; font-size: 1.75rem; font-weight: 600; text-align: center }
.reading span { color: var(--quiet); font-size: .875rem; font-weight: 400 }`;

/** Calls choose(number) as digits are typed. A digit that would pass the top starts a new number. */
function onNumber(ui, { min, max }, choose) {
  let typed = 0;
  ui.onKey((key) => {
    if (key === "Backspace") typed = Math.floor(typed / 10);
    else if (/^\d$/.test(key)) typed = typed * 10 + +key <= max ? typed * 10 + +key : +key;
    else return;
    if (typed || min <= 0) choose(typed);
  });
}

function buttons(step, ui, reply) {
  const { points, labels, keys } = step;
  const hasKeys = keys || points <= 9;
  const row = Array.from({ length: points }, (_, index) => {
    const response = index + 1;
    const end = { 1: "low", [points]: "high" }[response];
    const digit = hasKeys && `${response}`;
    const [key, badge] = keys || (labels && digit) ? ui.keyOf(keys?.[index] ?? digit) : [digit];
    const label = labels ? ui.el("span", { dir: "auto" }, ui.rich(step, labels[index])) : response;
    return ui.option({ response, key, "aria-describedby": end }, reply, badge, label);
  });
  if (!hasKeys) onNumber(ui, { min: 1, max: points }, (number) => row[number - 1].focus());
  const fitsARow = labels?.every((label) => label.split(/\s/).every((word) => word.length * points <= 66));
  const look = labels ? `labelled${fitsARow ? " short" : ""}` : points > 9 ? "many" : "";
  return ui.el(
    "div",
    { class: `scale ${look}`.trim(), role: "group", "aria-label": ui.page.strings.rating },
    row,
  );
}

/**
 * A line from `min` to `max`, with no mark until one is set. Returns its node, and confirm(reply).
 * A native range input always has a value, and any starting point would pull ratings towards it.
 */
export function track({ min, max, step = 1, number = true }, ui, note) {
  let value, next;
  const isRtl = document.dir === "rtl";
  const place = (wanted) => {
    const steps = Math.round((Math.min(max, Math.max(min, wanted)) - min) / step);
    value = +(min + steps * step).toFixed(9);
    readout.textContent = number ? value : "";
    line.classList.add("set");
    if (next) next.disabled = false;
    line.style.setProperty("--at", `${(100 * (value - min)) / (max - min)}%`);
    line.setAttribute("aria-valuenow", value);
    line.removeAttribute("aria-valuetext");
  };
  const set = (wanted) => {
    place(wanted);
    // For an annotator, a kept draft would stand in the way of moving on.
    if (note.setUnentered) note.setUnentered(true);
    else note.keep(value);
    line.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const drag = (event) => {
    if (!event.buttons || (event.type === "pointermove" && !line.hasPointerCapture(event.pointerId))) return;
    const { left, width } = line.getBoundingClientRect();
    const share = (event.clientX - left) / width;
    line.setPointerCapture(event.pointerId);
    set(min + (isRtl ? 1 - share : share) * (max - min));
  };
  // A finger that lands on the line to scroll the page sets nothing.
  let before;
  const undo = () => {
    if (before !== undefined) return set(before);
    value = undefined;
    readout.replaceChildren(ui.say("slider"));
    line.classList.remove("set");
    if (next) next.disabled = true;
    line.setAttribute("aria-valuenow", min);
    line.setAttribute("aria-valuetext", ui.page.strings.unrated);
    if (!note.setUnentered) note.keep(null);
  };
  const nudge = (event) => {
    const [right, all] = [isRtl ? -1 : 1, (max - min) / step + 1];
    const moves = {
      ArrowRight: right,
      ArrowLeft: -right,
      ArrowUp: 1,
      ArrowDown: -1,
      PageUp: 10,
      PageDown: -10,
      Home: -all,
      End: all,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    set((value ?? (min + max - step) / 2) + moves[event.key] * step);
  };
  const readout = ui.el("p", { class: "reading", "aria-hidden": true }, ui.say("slider"));
  const line = ui.el("div", {
    class: "slider",
    role: "slider",
    tabindex: 0,
    "aria-label": ui.page.strings.rating,
    "aria-describedby": "low high",
    "aria-valuemin": min,
    "aria-valuemax": max,
    "aria-valuenow": min,
    "aria-valuetext": ui.page.strings.unrated,
    onpointerdown: (event) => ((before = value), drag(event)),
    onpointercancel: undo,
    onpointermove: drag,
    onkeydown: nudge,
  });
  if (number)
    onNumber(ui, { min, max }, (typed) => {
      set(typed);
      line.focus();
    });
  if (typeof note.recall() === "number") place(note.recall());
  const confirm = (reply) => {
    const actions = ui.confirm(reply, { read: () => value });
    next = actions?.querySelector("button");
    if (next) next.disabled = value === undefined;
    return actions;
  };
  return { node: ui.el("div", {}, readout, line), confirm };
}

/** The labels under a scale's two ends. Where the step has none, `numbers` stand there. */
export function ends(step, ui, numbers = []) {
  const end = (id, index) =>
    ui.el("span", { id, dir: "auto" }, step[id] ? ui.rich(step, step[id]) : numbers[index]);
  return ui.el("div", { class: "ends" }, ["low", "high"].map(end));
}

export default (step, ui, note) =>
  ui.ask((reply) => {
    const { points } = step;
    const line = points > MOST_BUTTONS && track({ min: 1, max: points }, ui, note);
    return [
      ui.stimulus(step),
      ui.prompt(step),
      line ? line.node : buttons(step, ui, reply),
      ends(step, ui, line ? [1, points] : []),
      line && line.confirm(reply),
      !step.keys && !step.labels && ui.hint(points <= 9 ? "rating_keys" : "rating_number", { points }),
    ];
  });
