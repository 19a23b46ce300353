// Shows a trial's pictures and plays its clips, once they are in the browser.

import * as ui from "./screen.js";

const { el, page, say } = ui;
export const needs = ["participant/downloads"];
const downloads = () => ui.arrived["participant/downloads"];
const failure = () => new (downloads().MediaFailure)();
const isFailure = (error) => error instanceof downloads().MediaFailure;
const STALLED_MS = 10_000;

export const css = `
.stimulus img, .stimulus video, .clips video { display: block; max-width: 100%; max-height: 45vh; margin: auto; border-radius: .25rem }
.stimulus img, .pictures img { background: #fff }
.player { display: grid; justify-items: center; gap: .75rem }
.play { min-width: 11rem; border-radius: 2rem }
.play[aria-disabled=true] { border-color: var(--line); background: var(--tint); cursor: default }
.pictures .choices, .pictures .choices.odd { grid-template-columns: repeat(var(--across), 1fr); max-width: none }
main .pictures .choices button, main .pictures .choices.words button { display: grid; place-items: center; padding: .4rem }
.pictures img { display: block; width: 100%; height: min(30vh, 38vw, 15rem); object-fit: contain; border-radius: .4rem }
.pictures kbd[data-key] { top: .6rem; inset-inline-start: .6rem; border-radius: .3rem; background: var(--card) }
.pictures .chosen kbd[data-key] { color: var(--ink) }
.clips .row { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: .65rem; margin: .65rem 0 }
.clips .play { min-width: 0; padding-inline: .5rem }
.clips .choices { grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); max-width: none }
.clips .choices button { text-align: center }
.clips fieldset:disabled button { opacity: .5 }`;

// A phone lets an element play by itself only once a tap has started it. So two serve the whole study.
const players = {
  audio: el("audio"),
  video: el("video", { playsinline: true, disablepictureinpicture: true }),
};
players.video.addEventListener("contextmenu", (event) => event.preventDefault());
let stopPlaying = () => {};

function unlock() {
  for (const player of Object.values(players).filter((each) => !each.src)) {
    player.play().catch(() => {});
    player.pause();
  }
}
for (const type of ["click", "keydown"]) addEventListener(type, unlock, { capture: true, once: true });

/** Plays a clip from its start. Calls began(time), and resolves to the time of its end. */
function play(kind, address, began = () => {}) {
  stopPlaying();
  const player = players[kind];
  const listening = new AbortController();
  let watch;
  const stop = (stopPlaying = () => {
    listening.abort();
    clearInterval(watch);
    player.pause();
    stopPlaying = () => {};
  });
  return new Promise((resolve, reject) => {
    const on = (type, handle) =>
      player.addEventListener(type, handle, { signal: listening.signal, once: true });
    const fail = (error) => {
      if (listening.signal.aborted) return;
      stop();
      reject(error);
    };
    listening.signal.addEventListener("abort", () => queueMicrotask(() => resolve(null)));
    on("playing", (event) => began(event.timeStamp));
    on("ended", (event) => (resolve(event.timeStamp), stop()));
    on("error", () => fail(failure()));
    let reached = -1;
    watch = setInterval(() => {
      if (reached === (reached = player.currentTime)) fail(failure());
    }, STALLED_MS);
    if (player.src !== address || player.error) player.src = address;
    else if (player.currentTime) player.currentTime = 0;
    player.play().catch((error) => fail(error.name === "NotAllowedError" ? error : failure()));
  });
}

/** A button that plays a clip. `on` has began(time), ended(time) and failed(error). */
function playButton(kind, address, on, { most = Infinity, label = "" } = {}) {
  const button = el("button", { type: "button", class: "play" });
  let [plays, isPlaying] = [0, false];
  const update = () => {
    const isSpent = plays >= most;
    button.replaceChildren(
      say(isPlaying ? "playing" : isSpent ? "played" : plays ? "play_again" : "play"),
      label,
    );
    button.setAttribute("aria-disabled", isPlaying || isSpent);
  };
  const start = async (event) => {
    if (isPlaying || plays >= most) return;
    // Space or Enter may be a response key, which a focused button would take.
    if (event?.detail) button.closest("section").firstElementChild.focus({ preventScroll: true });
    isPlaying = true;
    update();
    try {
      const end = await play(kind, address, (time) => (plays++, on.began?.(time)));
      if (end != null) on.ended?.(end);
    } catch (error) {
      // If the browser wants a tap first, as it may after a reload, the button is the retry.
      if (isFailure(error)) on.failed(error);
    }
    isPlaying = false;
    update();
  };
  button.addEventListener("click", start);
  update();
  return { button, start };
}

/** A trial's files, ready to be shown at once. */
class Files {
  constructor(facts, addresses, pictures) {
    Object.assign(this, { facts, addresses, pictures });
  }

  picture(digest, alt) {
    return Object.assign(this.pictures.get(digest).cloneNode(), { alt });
  }

  /** The clip of a screen's `show`. It starts with start(). */
  clip(digest, on, most) {
    const { kind } = this.facts[digest];
    const { button, start } = playButton(kind, this.addresses.get(digest), on, { most });
    return { node: el("div", { class: "player" }, kind === "video" && players.video, button), start };
  }

  /** Like ui.choices(), for choices that are files. Clips can be chosen once each has played to its end. */
  choices(step, reply, on) {
    const named = (index) => page.strings.choice.replace("{number}", index + 1);
    const count = step.choices.length;
    if (this.facts[step.choices[0]].kind === "picture") {
      const node = el(
        "div",
        { class: "pictures" },
        ui.choices(step, reply, (each, at) => this.picture(each, named(at))),
      );
      node.style.setProperty("--across", count === 3 || count > 4 ? 3 : 2);
      return node;
    }
    const unheard = new Set(step.choices);
    const guarded = Object.assign((...given) => !unheard.size && reply(...given), reply);
    const choices = el(
      "fieldset",
      { disabled: true },
      ui.choices(step, guarded, (_, at) => named(at)),
    );
    const buttons = step.choices.map((digest, index) => {
      const ended = () => (unheard.delete(digest), (choices.disabled = unheard.size > 0));
      const own = { began: on.counted, failed: on.failed, ended };
      return playButton(this.facts[digest].kind, this.addresses.get(digest), own, { label: ` ${index + 1}` })
        .button;
    });
    const hasVideo = step.choices.some((digest) => this.facts[digest].kind === "video");
    return el(
      "div",
      { class: "clips" },
      hasVideo && players.video,
      el("div", { class: "row" }, buttons),
      choices,
    );
  }
}

async function prepare(facts) {
  const addresses = await downloads().addressesOf(page.media, facts);
  const pictures = new Map();
  for (const [digest, address] of addresses) {
    if (facts[digest].kind !== "picture") continue;
    pictures.set(digest, el("img", { src: address, decoding: "sync", draggable: "false" }));
    await pictures
      .get(digest)
      .decode()
      .catch(() => Promise.reject(failure()));
  }
  // The first clip starts sooner if its player has opened it.
  const first = Object.keys(facts).find((digest) => facts[digest].kind !== "picture");
  if (first) players[facts[first].kind].src = addresses.get(first);
  return new Files(facts, addresses, pictures);
}

/** Three notes at about the level of speech, as a WAV file. */
function chime() {
  const [rate, length] = [16_000, 8000];
  const notes = [392, 494, 587].flatMap((pitch) =>
    Array.from({ length }, (_, at) => {
      const loudness = Math.min(at / 200, 1) * (1 - at / length);
      return 7000 * loudness * Math.sin((2 * Math.PI * pitch * at) / rate);
    }),
  );
  const bytes = 2 * notes.length;
  const format = new Uint32Array([16, 0x10001, rate, 2 * rate, 0x100002]);
  const parts = ["RIFF", new Uint32Array([36 + bytes]), "WAVEfmt ", format, "data", new Uint32Array([bytes])];
  return URL.createObjectURL(new Blob([...parts, new Int16Array(notes)], { type: "audio/wav" }));
}

async function checkVolume() {
  const address = chime();
  const problem = el("p", { class: "problem", role: "alert" });
  const failed = () => problem.replaceChildren(say("playback_failed"));
  const words = [el("h2", {}, say("volume_title")), el("p", {}, say("volume"))];
  const { button } = playButton("audio", address, { failed });
  await ui.ask((reply) => [
    el("div", { class: "message" }, words, button, problem, ui.proceed("continue", reply)),
  ]);
  stopPlaying();
  URL.revokeObjectURL(address);
}

export default {
  isFailure,
  prepare,
  forget: (facts) => Object.keys(facts).forEach(downloads().forget),
  loadAhead: (steps) => downloads().loadAhead(page.media, steps.map((step) => step.media).filter(Boolean)),
  hasSound: (step) => Object.values(step.media ?? {}).some(({ kind }) => kind !== "picture"),
  checkVolume,
  stop: () => stopPlaying(),
};
