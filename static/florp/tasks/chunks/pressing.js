// Input for tasks in which one screen takes many quick presses, each with its own time.

const LONGEST_TAP_MS = 1000;
let lastDown = -Infinity;

export const tenths = (ms) => Math.round(10 * ms) / 10;

/** The finger that ends a sentence is still down, and lifting it must not press what has come next. */
function ignoreTheClick() {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const swallow = (event) => {
    if (!event.detail) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "click") listening.abort();
  };
  addEventListener("mousedown", swallow, options);
  addEventListener("click", swallow, options);
  addEventListener("pointerdown", () => listening.abort(), options);
}

/** Attributes that call press(event) as a finger comes down, or for a click that no pointer made. */
export const onPress = (press) => ({
  onpointerdown(event) {
    if (event.button) return;
    lastDown = event.timeStamp;
    ignoreTheClick();
    press(event);
  },
  onclick(event) {
    const isOfAPointer = event.detail && event.timeStamp - lastDown < LONGEST_TAP_MS;
    if (!isOfAPointer && event.target.closest("button")) press(event);
  },
  oncontextmenu: (event) => event.preventDefault(),
});

/** Attributes for the node that has the focus, so that a key which is held scrolls nothing. */
export const holdsStill = {
  tabindex: -1,
  "data-focus": "",
  onkeydown: (event) => event.repeat && event.key !== "Tab" && event.preventDefault(),
};

export const css = `
.chunked { user-select: none; -webkit-user-select: none; -webkit-touch-callout: none;
  -webkit-tap-highlight-color: transparent }
.chunked > .stimulus:has(.context) { min-height: 0; padding-bottom: 0 }
.chunked .stacked { display: grid; place-items: center }
.chunked .stacked > * { grid-area: 1 / 1 }
.chunked .stacked br { display: none }
.chunked .chunk:not(.now) > * { visibility: hidden }`;
