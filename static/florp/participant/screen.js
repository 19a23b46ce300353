// What is on screen, and which input counts as an answer to it.
//
// A task type is a module, tasks/NAME.js. Its default export takes a step and this module, and
// resolves to {response, rt_ms}. It may also export `css`. It imports only files of its own.
//
//   export default (step, ui) =>
//     ui.ask((reply) => [ui.stimulus(step), ui.choices(step, reply)]);
//
// A trial in several parts awaits ask() once for each and returns them as one response. A third
// argument, `note`, can keep() the earlier parts and recall() them after a reload.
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
const tasks = new Map();

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function addStyle(css = "") {
  const { sheet } = document.getElementById("style");
  sheet.insertRule(`@media all {${css}}`, sheet.cssRules.length);
}

/** The default export of a module in static/florp, once its styles are in. It tries until it has it. */
export async function load(path) {
  // A browser remembers a failed import, so each new try needs a new address.
  for (let attempt = 0; ; attempt++) {
    const loading = import(`../${path}.js${attempt ? `?${attempt}` : ""}`).catch(() => sleep(2000));
    const loaded = await Promise.race([loading, sleep(15_000)]);
    if (!loaded) continue;
    addStyle(loaded.css);
    return loaded.default;
  }
}

export function loadTask(name) {
  if (!tasks.has(name)) tasks.set(name, load(`tasks/${name}`));
  return tasks.get(name);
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
 */
export function ask(build) {
  return new Promise((resolve) => {
    const screen = { keys: [], onset: Infinity };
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
    current = screen;
    show(...build(reply));
    current = screen;
    requestAnimationFrame((time) => (screen.onset = time));
  });
}

/** Within build(): calls handle(key, event) for each fresh press outside a text box. */
export function onKey(handle) {
  current.keys.push(handle);
}

/** The attributes for anything in the stimulus's language. */
export function asStimulus(step) {
  return { lang: step.language, dir: step.direction, translate: "no" };
}

/** The step's `context` and `text`, with each run of underscores drawn as a blank. */
export function stimulus({ context, text, ...step }) {
  const paragraph = (kind, words) => {
    const parts = words.split(/(_{3,})/);
    const blank = (line) =>
      el("span", { class: "blank", role: "img", "aria-label": page.strings.blank }, line);
    const content = parts.map((part, index) => (index % 2 ? blank(part) : part));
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
  const content = step.prompt || (fallback && say(fallback));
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
    { type: "button", "aria-keyshortcuts": key, onclick: choose, ...attributes },
    ...content,
  );
  if (key) onKey((pressed, event) => pressed === key && choose(event));
  return button;
}

/** A button and a key for each of the step's `choices`. The response is the chosen text. */
export function choices(step, reply) {
  const texts = step.choices;
  // Digits run out after nine, and would mislead beside choices that are numbers.
  const keys =
    texts.length > 9 || texts.some((text) => /^\d+$/.test(text)) ? "abcdefghijklmnopqrstuvwxyz" : "123456789";
  const buttons = texts.map((response, index) => {
    const key = keys[index];
    const badge = el("kbd", { "aria-hidden": true, "data-key": key });
    return option({ response, key }, reply, badge, el("span", asStimulus(step), response));
  });
  const layout = texts.every((text) => text.length <= 12) ? `words${texts.length % 2 ? " odd" : ""}` : "";
  return el(
    "div",
    { class: `choices ${layout}`, role: "group", "aria-labelledby": "prompt", dir: step.direction },
    buttons,
  );
}

/** The button that moves on, which Enter presses too. */
export function proceed(name, reply) {
  return el("div", { class: "actions" }, option({ key: "Enter", class: "primary" }, reply, say(name)));
}

/**
 * Asks with build(), and then the step's `memory` question if it has one. The response is then
 * {memory}, with the first under `name` if given. Each has its time. A reload never goes back to the first.
 */
export async function askThenRecall(step, note, name, build) {
  if (!step.memory) return ask(build);
  const first = note.recall() ?? (await ask(build));
  note.keep(first);
  const question = { ...step, prompt: step.memory_prompt, choices: step.memory };
  const { response, rt_ms } = await ask((reply) => [
    prompt(question, "memory_prompt"),
    choices(question, reply),
  ]);
  return {
    response: { ...(name && { [name]: first.response }), memory: response },
    rt_ms: first.rt_ms,
    memory_rt_ms: rt_ms,
  };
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
