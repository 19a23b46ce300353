// A rating from 1 to `points`: a row of buttons while they fit a phone, and a slider beyond that.

const MOST_BUTTONS = 11;

export const css = `
.scale { display: flex; gap: min(.5rem, 1.2vw) }
.scale button { flex: 1; min-width: 0; height: 3.75rem; padding: 0; font-size: 1.2rem }
.scale.many { gap: min(.375rem, .6vw) }
.scale.many button { border-radius: .5rem; font-size: min(1.2rem, 4.4vw) }
.ends { display: flex; justify-content: space-between; gap: 2rem; margin: .6rem .15rem; color: var(--quiet) }
.ends > :last-child { text-align: end }
.slider { position: relative; height: 3rem; margin: 0 1rem; touch-action: pan-y; cursor: pointer; border-radius: .5rem }
.slider::before { content: ""; position: absolute; inset: 1.3rem -.5rem; border-radius: 1rem; background: var(--edge) }
.slider.set::after { content: ""; position: absolute; inset-inline-start: calc(var(--at) - 1rem); top: .5rem;
  box-sizing: border-box; width: 2rem; height: 2rem; border: 1rem solid var(--accent); border-radius: 50% }
.reading { height: 2.5rem; margin: 0; font-size: 1.75rem; font-weight: 600; text-align: center }
.reading span { color: var(--quiet); font-size: .875rem; font-weight: 400 }`;

/** Calls choose(number) as digits are typed. A digit that would pass the top starts a new number. */
function onNumber(ui, points, choose) {
  let typed = 0;
  ui.onKey((key) => {
    if (key === "Backspace") typed = Math.floor(typed / 10);
    else if (/^\d$/.test(key)) typed = typed * 10 + +key <= points ? typed * 10 + +key : +key;
    else return;
    if (typed) choose(typed);
  });
}

function buttons({ points }, ui, reply) {
  const hasKeys = points <= 9;
  const row = Array.from({ length: points }, (_, index) => {
    const response = index + 1;
    const end = { 1: "low", [points]: "high" }[response];
    return ui.option({ response, key: hasKeys && `${response}`, "aria-describedby": end }, reply, response);
  });
  if (!hasKeys) onNumber(ui, points, (number) => row[number - 1].focus());
  return [
    ui.el(
      "div",
      { class: `scale${hasKeys ? "" : " many"}`, role: "group", "aria-label": ui.page.strings.rating },
      row,
    ),
  ];
}

// A native range input always has a value, and any starting point would pull ratings towards it.
function slider({ points }, ui, reply, work) {
  let value = null;
  const isRtl = document.dir === "rtl";
  const set = (number) => {
    value = Math.min(points, Math.max(1, Math.round(number)));
    readout.textContent = value;
    track.classList.add("set");
    track.style.setProperty("--at", `${(100 * (value - 1)) / (points - 1)}%`);
    track.setAttribute("aria-valuenow", value);
    track.removeAttribute("aria-valuetext");
    next.disabled = false;
    work.setUnentered?.(true);
  };
  const drag = (event) => {
    if (!event.buttons) return;
    const { left, width } = track.getBoundingClientRect();
    const share = (event.clientX - left) / width;
    track.setPointerCapture(event.pointerId);
    set(1 + (isRtl ? 1 - share : share) * (points - 1));
  };
  const nudge = (event) => {
    const right = isRtl ? -1 : 1;
    const moves = {
      ArrowRight: right,
      ArrowLeft: -right,
      ArrowUp: 1,
      ArrowDown: -1,
      PageUp: 10,
      PageDown: -10,
      Home: -points,
      End: points,
    };
    if (!(event.key in moves)) return;
    event.preventDefault();
    set((value ?? points / 2) + moves[event.key]);
  };
  const readout = ui.el("p", { class: "reading", "aria-hidden": true }, ui.say("slider"));
  const track = ui.el("div", {
    class: "slider",
    role: "slider",
    tabindex: 0,
    "aria-label": ui.page.strings.rating,
    "aria-describedby": "low high",
    "aria-valuemin": 1,
    "aria-valuemax": points,
    "aria-valuenow": 1,
    "aria-valuetext": ui.page.strings.unrated,
    onpointerdown: drag,
    onpointermove: drag,
    onkeydown: nudge,
  });
  const actions = ui.proceed("continue", (_, event) => value && reply(value, event));
  const next = actions.firstChild;
  next.disabled = true;
  onNumber(ui, points, (number) => {
    set(number);
    track.focus();
  });
  return [ui.el("div", {}, readout, track), actions];
}

export default (step, ui, work) =>
  ui.ask((reply) => {
    const { points } = step;
    const hasButtons = points <= MOST_BUTTONS;
    const [scale, actions] = (hasButtons ? buttons : slider)(step, ui, reply, work);
    const end = (id, number) => ui.el("span", { id, dir: "auto" }, step[id] || (!hasButtons && number));
    return [
      ui.stimulus(step),
      ui.prompt(step),
      scale,
      ui.el("div", { class: "ends" }, end("low", 1), end("high", points)),
      actions,
      ui.hint(points <= 9 ? "rating_keys" : "rating_number", { points }),
    ];
  });
