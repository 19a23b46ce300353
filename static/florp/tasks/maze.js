// The maze. Each button holds all of its words from the start, so its size never changes.

import { css as shared, holdsStill, onPress, tenths } from "./chunks/pressing.js";

const ENDED_MS = 1000;
const ARROWS = ["ArrowLeft", "ArrowRight"];

export const css = `${shared}
.maze { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .65rem; margin-top: min(14vh, 7rem) }
.stimulus + .maze, .stimulus + .asked .maze { margin-top: 1.5rem }
.maze button { position: relative; min-height: 9rem; padding: 2rem .25rem; line-height: 1.3; touch-action: pinch-zoom }
.maze button kbd[data-key] { inset: auto 0 .6rem }
.maze.mistaken button { border-color: var(--wrong); background: var(--warm) }
.maze-verdict { min-height: 3.5rem; margin: 0; padding-top: 1rem; color: var(--wrong); font-weight: 600; text-align: center }`;

/** Type that is small enough for the longest word to fit half of a phone's screen. */
function sizeFor(texts) {
  const words = texts.flatMap((text) => text.replace(/<[^>]*>/g, "").split(" "));
  const longest = Math.max(...words.map((word) => word.replace(/[\u2e80-\uffef]/g, "..").length));
  return `clamp(0.9rem, ${(66 / longest).toFixed(1)}vw, 1.7rem)`;
}

export default (step, ui) =>
  ui.ask((reply) => {
    const { el, say } = ui;
    const { pairs, sides } = step;
    const verdict = el("p", { class: "maze-verdict", role: "alert" });
    const words = pairs.map((pair) =>
      pair.map((text) => el("span", { class: "chunk" }, el("span", {}, ui.rich(step, text)))),
    );
    const uncover = (place, isShown) =>
      words[place]?.forEach((each) => each.classList.toggle("now", isShown));
    const tell = (name) => {
      verdict.replaceChildren(name ? say(name) : "");
      group.classList.toggle("mistaken", name === "wrong");
    };

    const taken = [];
    let [place, onset, waitsUntil, timer] = [0, null, 0, null];
    const choose = (side, event) => {
      if (event.timeStamp < Math.max(reply.onset(), waitsUntil) || place === pairs.length) return;
      const [choice, time] = [pairs[place][side], tenths(event.timeStamp - (onset ?? reply.onset()))];
      taken[place] ??= { choice, rt_ms: time };
      clearTimeout(timer);
      // A drawn name can happen to be its own distractor, so the texts are compared.
      if (choice === pairs[place][sides[place]]) {
        taken[place].rt_correct_ms = time;
        onset = waitsUntil = event.timeStamp;
        tell(null);
        uncover(place, false);
        uncover(++place, true);
        if (place === pairs.length) reply(taken, event);
        return;
      }
      const ends = step.on_error === "end";
      tell("wrong");
      waitsUntil = ends ? Infinity : event.timeStamp + step.wait_ms;
      timer = ends
        ? setTimeout(() => reply(taken, event), ENDED_MS)
        : setTimeout(() => tell("try_again"), waitsUntil - performance.now());
    };

    const keys = (step.keys ?? ["e", "i"]).slice(0, 2).map(ui.keyOf);
    ui.onKey((pressed, event) => {
      const side = keys.findIndex(
        ([key], index) => key === pressed || (!step.keys && ARROWS[index] === pressed),
      );
      if (side < 0) return;
      event.preventDefault();
      choose(side, event);
    });
    const buttons = keys.map(([key, badge], side) =>
      el(
        "button",
        {
          type: "button",
          "aria-keyshortcuts": key === " " ? "Space" : key,
          ...onPress((event) => choose(side, event)),
        },
        el("span", { class: "stacked", ...ui.asStimulus(step) }, ...words.map((pair) => pair[side])),
        badge,
      ),
    );
    // The left key is for the left word, whichever way the script runs.
    const group = el(
      "div",
      { class: "maze", role: "group", "aria-labelledby": "prompt", "aria-live": "polite", dir: "ltr" },
      buttons,
    );
    group.style.fontSize = sizeFor(pairs.flat());
    uncover(0, true);
    const nodes = [ui.stimulus(step), group, verdict, ui.prompt(step, "maze_prompt")];
    return [el("div", { class: "chunked", ...holdsStill }, nodes)];
  });
