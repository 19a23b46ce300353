// What is on screen, and which input counts as an answer to it.
//
// A task type is a module, tasks/NAME.js. Its default export takes a step and this module, and
// resolves to {response, rt_ms}. It may also export `css`, and comparable(response), which leaves out what a
// check ignores. It imports only files of its own.
//
//   export default (step, ui) =>
//     ui.ask((reply) => [ui.stimulus(step), ui.choices(step, reply)]);
//
// A trial in several parts awaits ask() once for each and returns them as one response. A third
// argument, `note`, can keep() the earlier parts and recall() them after a reload.
// A task whose answer is entered and then confirmed ends with ui.confirm(), and can then share a screen.
// In an annotation block it has more, which annotating.js explains.
// Wording that only one task needs can come in its step, from its Python module.

export const page = JSON.parse(document.getElementById("page").textContent);

const DOUBLE_TAP_MS = 350;

const main = document.querySelector("main");
const heldKeys = new Map();
let current = { keys: [] };
let lastPress = null;
let replyTapTime = -Infinity;
let tapIsEcho = false;
let keyScope = null;
const modules = new Map();
/** The modules that have loaded, by path. Those that a module names in its export `needs` load before it. */
export const arrived = {};

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function addStyle(css = "") {
  const { sheet } = document.getElementById("style");
  sheet.insertRule(`@media all {${css}}`, sheet.cssRules.length);
}

async function fetchModule(path) {
  // A browser remembers a failed import, so each new try needs a new address.
  for (let attempt = 0; ; attempt++) {
    const loading = import(`../${path}.js${attempt ? `?${attempt}` : ""}`).catch(() => sleep(2000));
    const loaded = await Promise.race([loading, sleep(15_000)]);
    if (!loaded) continue;
    await Promise.all((loaded.needs ?? []).map(loadModule));
    addStyle(loaded.css);
    arrived[path] = loaded;
    return loaded;
  }
}

/** A module in static/florp, once its styles are in. It tries until it has it. */
export function loadModule(path) {
  if (!modules.has(path)) modules.set(path, fetchModule(path));
  return modules.get(path);
}

export const load = async (path) => (await loadModule(path)).default;
export const loadTask = (name) => load(`tasks/${name}`);

/** The task that runs a step. Timing, media and a memory question's screen are the trial's job. */
export const taskOf = (step) => loadTask(step.screen || step.memory ? "trial" : step.task);

export async function whenVisible() {
  if (document.hidden)
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

/** An element. Strings become text, never HTML; `onclick` and its like become listeners. */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

/** One of the page's own strings, as an element marked with its language. */
export function say(name, values = {}) {
  const text = page.strings[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
  return el("span", page.reworded.includes(name) ? {} : page.voice, text);
}

/** Replaces the screen, and moves the focus so that a screen reader starts at its beginning. */
export function show(...nodes) {
  const section = el("section", {}, ...nodes);
  const start = section.querySelector("[data-focus]") ?? section.firstElementChild;
  current = { keys: [] };
  main.replaceChildren(section);
  if (start.tabIndex < 0) start.tabIndex = -1;
  scrollTo(0, 0);
  start.focus({ preventScroll: !start.dataset.focus });
}

/**
 * Shows the nodes that build(reply) returns, and resolves to {response, rt_ms} at the first
 * reply(response, event). Time runs from the frame that drew them to the event's own timestamp.
 * A trial gives its own `start`: a time, or a promise of one. reply.onset() returns it.
 */
export function ask(build, start) {
  return new Promise((resolve) => {
    const screen = { keys: [], onset: Infinity, waits: start != null };
    const reply = (response, event) => {
      if (current !== screen || event.timeStamp < screen.onset) return;
      current = { keys: [] };
      if (lastPress?.type === "pointerdown") {
        replyTapTime = event.timeStamp;
        main.classList.add("settling");
        setTimeout(() => main.classList.remove("settling"), DOUBLE_TAP_MS);
      }
      resolve({ response, rt_ms: Math.round(event.timeStamp - screen.onset) });
    };
    reply.onset = () => screen.onset;
    current = screen;
    show(...build(reply));
    current = screen;
    const begin = (time) => (screen.onset = time);
    if (screen.waits) Promise.resolve(start).then(begin);
    else requestAnimationFrame(begin);
  });
}

/** Within build(): calls handle(key, event) for each fresh press outside a text box. */
export function onKey(handle) {
  const scope = keyScope;
  current.keys.push((key, event) => (!scope || scope.contains(event.target)) && handle(key, event));
}

/** Calls build(), whose keys then work only while the focus is in `node`. */
export function within(node, build) {
  keyScope = node;
  const built = build();
  keyScope = null;
  return built;
}

/** A text as nodes. In a block with `markup`, its few tags are elements. leaf(text) draws what is between. */
export function rich({ markup }, text, leaf = (plain) => [plain]) {
  if (!markup || !text) return leaf(text ?? "");
  const decode = (reference) =>
    new DOMParser().parseFromString(`.${reference}`, "text/html").body.textContent.slice(1);
  const open = [el("span")];
  text.split(/<(\/?(?:b|i|u|mark|sub|sup)|br ?\/?)>/i).forEach((part, index) => {
    const [inner, tag] = [open[open.length - 1], part.replace(/\W/g, "").toLowerCase()];
    if (index % 2 === 0) inner.append(...leaf(part.replace(/&#?\w+;/g, decode)).flat());
    else if (tag === "br") inner.append(el(tag));
    else if (part[0] !== "/") open.push(inner.appendChild(el(tag)));
    else {
      const place = open.map((node) => node.localName).lastIndexOf(tag);
      // Tags that were opened inside this one, and are still open, go on after it.
      const inside = place > 0 ? open.splice(place).slice(1) : [];
      for (const { localName } of inside) open.push(open[open.length - 1].appendChild(el(localName)));
    }
  });
  return [...open[0].childNodes];
}

/** The attributes for anything in the stimulus's language. */
export function asStimulus(step) {
  return { lang: step.language, dir: step.direction, translate: "no" };
}

/** The step's `context` and `text`, with each run of underscores drawn as a blank. */
export function stimulus({ context, text, ...step }) {
  const paragraph = (kind, words) => {
    const blank = (line) =>
      el("span", { class: "blank", role: "img", "aria-label": page.strings.blank }, line);
    const content = rich(step, words, (plain) =>
      plain.split(/(_{3,})/).map((part, index) => (index % 2 ? blank(part) : part)),
    );
    return el("p", { class: `${kind}${words.length > 140 ? " long" : ""}`, ...asStimulus(step) }, content);
  };
  if (!context && !text) return null;
  return el(
    "div",
    { class: "stimulus" },
    context && paragraph("context", context),
    text && paragraph("text", text),
  );
}

/** The step's question, or else the named string. */
export function prompt(step, fallback) {
  const content = step.prompt ? rich(step, step.prompt) : fallback && say(fallback);
  return content && el("p", { class: "prompt", id: "prompt" }, content);
}

/** A line about keys, which touch screens leave out. */
export function hint(name, values) {
  return el("p", { class: "hint" }, say(name, values));
}

/** A button that replies with `response`, as does its `key`. */
export function option({ response, key, ...attributes }, reply, ...content) {
  const choose = (event) => {
    const screen = current;
    reply(response, event);
    if (current !== screen) button.classList.add("chosen");
  };
  const button = el(
    "button",
    { type: "button", "aria-keyshortcuts": key === " " ? "Space" : key, onclick: choose, ...attributes },
    ...content,
  );
  if (key) onKey((pressed, event) => pressed === key && choose(event));
  reply.offer?.(button, response);
  return button;
}

const NAMED_KEYS = {
  space: [" ", "␣"],
  enter: ["Enter", "↵"],
  left: ["ArrowLeft", "←"],
  right: ["ArrowRight", "→"],
  up: ["ArrowUp", "↑"],
  down: ["ArrowDown", "↓"],
};

/** For one of a screen's `keys`: the name that onKey() gives it, and a badge that shows it. */
export function keyOf(name) {
  const [key, sign] = NAMED_KEYS[name] ?? [name, name?.toUpperCase()];
  return [key, el("kbd", { "aria-hidden": true, "data-key": sign })];
}

/** A button and a key for each of the step's `choices`. The response is the chosen text. */
export function choices(step, reply, draw = (text) => rich(step, text)) {
  const texts = step.choices;
  // Digits run out after nine, and would mislead beside choices that are numbers.
  const keys =
    texts.length > 9 || texts.some((text) => /^\d+$/.test(text)) ? "abcdefghijklmnopqrstuvwxyz" : "123456789";
  const buttons = texts.map((response, index) => {
    const [key, badge] = keyOf((step.keys ?? keys)[index]);
    if (!step.keys && key) badge.dataset.key = key;
    return option({ response, key }, reply, badge, el("span", asStimulus(step), draw(response, index)));
  });
  const layout = texts.every((text) => text.length <= 12) ? `words${texts.length % 2 ? " odd" : ""}` : "";
  return el(
    "div",
    { class: `choices ${layout}`, role: "group", "aria-labelledby": "prompt", dir: step.direction },
    buttons,
  );
}

/** The button that moves on, which Enter presses too. */
export function proceed(name, reply, own) {
  const [key, badge] = keyOf(own ?? "enter");
  return el("div", { class: "actions" }, option({ key, class: "primary" }, reply, own && badge, say(name)));
}

/** What is wrong with a field's answer, as a node, if anything is. */
export function faultOf({ read, problem }) {
  const response = read();
  return response === undefined ? say("required") : problem?.(response) || null;
}

/**
 * Continue, for an answer that is entered first. read() gives the response, or undefined while there is none,
 * and problem(response) may say() what is wrong with it. Each change must fire an `input` event that bubbles.
 */
export function confirm(reply, field) {
  if (reply.field) return void reply.field(field);
  const problem = el("p", { class: "problem", role: "alert" });
  const send = (event) => {
    const fault = faultOf(field);
    problem.replaceChildren(fault ?? "");
    if (!fault) return reply(field.read(), event);
    main.addEventListener("input", () => problem.replaceChildren(), { once: true });
  };
  const actions = proceed("continue", (_, event) => send(event));
  return Object.assign(el("div", {}, problem, actions), { send });
}

// If a layout has no digit or Latin letter on a key, as in French and Hebrew, use the key's position.
function keyName({ key, code, shiftKey }) {
  if (/^[a-z\d]$/i.test(key)) return key.toLowerCase();
  if (!shiftKey && /^Digit/.test(code)) return code.slice(-1);
  return /^Key/.test(code) && key > "~" ? code.slice(-1).toLowerCase() : key;
}

/** Whether a key belongs to an input method. Safari marks the Enter that confirms a word only by its code. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

function onKeyDown(event) {
  const { code, key, target } = event;
  if (isComposing(event) && key === "Enter") {
    // Hide this Enter from the fields' handlers and the form. The input method has already used it.
    event.stopPropagation();
    if (!event.isComposing) event.preventDefault();
  }
  if (isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const isHeld = event.repeat || heldKeys.has(code);
  if (!isHeld && code) heldKeys.set(code, current);
  if (isHeld) {
    // Such a key may still scroll or type on the screen where it went down, but presses no button.
    if (key === "Enter" || heldKeys.get(code) !== current) event.preventDefault();
    return;
  }
  lastPress = event;
  const isNative = key === "Enter" || key === " " ? "a, button" : "select";
  if (target.matches?.(`${isNative}, textarea, input[type=text]`) || document.querySelector("dialog[open]"))
    return;
  const screen = current;
  if (screen.waits && event.timeStamp < screen.onset) return;
  for (const handle of screen.keys) handle(keyName(event), event);
  if (current !== screen) event.preventDefault();
}

function onPointerDown(event) {
  tapIsEcho = event.timeStamp - replyTapTime < DOUBLE_TAP_MS;
  lastPress = event;
}

function swallowEcho(event) {
  if (!tapIsEcho || !event.detail) return;
  event.preventDefault();
  event.stopPropagation();
  tapIsEcho = event.type !== "click";
}

addEventListener("keydown", onKeyDown, true);
addEventListener("keyup", (event) => heldKeys.delete(event.code), true);
addEventListener("blur", () => heldKeys.clear());
addEventListener("pointerdown", onPointerDown, true);
addEventListener("mousedown", swallowEcho, true);
addEventListener("click", swallowEcho, true);
