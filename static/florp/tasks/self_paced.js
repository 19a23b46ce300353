// Self-paced reading. Every chunk is laid out from the start and only uncovered, so nothing can shift.

import { css as shared, holdsStill, onPress, tenths } from "./chunks/pressing.js";

export const css = `${shared}
.paced { min-height: 75vh; touch-action: pinch-zoom; cursor: pointer }
.answered .paced { min-height: 0 }
.paced .stimulus .text { white-space: normal }
.paced .stimulus .moving { line-height: 2; text-align: start; justify-self: center; word-break: keep-all }
.moving .chunk { border-bottom: 2px solid var(--edge) }
.moving .chunk.now { border-color: transparent }
.moving .chunk.joined { margin-inline-start: 2px }
.paced .actions { margin-top: 0 }`;

export default (step, ui) =>
  ui.ask((reply) => {
    const { el } = ui;
    const isMoving = step.window === "moving";
    const chunk = (content, kind = "") => el("span", { class: `chunk ${kind}` }, el("span", {}, content));
    const chunks = step.chunks.map((text, index) =>
      chunk(ui.rich(step, text), index && !step.spaces[index] ? "joined" : ""),
    );
    const cross = !isMoving && chunk(el("span", { "aria-hidden": true }, "+"), "now");
    const text = el(
      "p",
      { class: `text ${isMoving ? "moving" : "stacked"}`, "aria-live": "polite", ...ui.asStimulus(step) },
      cross,
      chunks.flatMap((each, index) => [isMoving && (step.spaces[index] ? " " : el("wbr")), each]),
    );

    const presses = [];
    const advance = (event) => {
      if (event.timeStamp < reply.onset() || presses.length > chunks.length) return;
      text.querySelector(".now")?.classList.remove("now");
      const next = chunks[presses.length];
      presses.push(Math.max(event.timeStamp, presses[presses.length - 1] ?? 0));
      next?.classList.add("now");
      next?.scrollIntoView({ block: "nearest" });
      const times = () => presses.slice(1).map((time, index) => tenths(time - presses[index]));
      if (!next) reply(times(), event);
    };
    const keys = (step.keys ?? ["space"]).map(ui.keyOf);
    ui.onKey((pressed, event) => {
      if (!keys.some(([key]) => key === pressed)) return;
      event.preventDefault();
      advance(event);
    });

    const [[key, badge]] = keys;
    const shortcut = key === " " ? "Space" : key;
    const button = el(
      "button",
      { type: "button", "aria-keyshortcuts": shortcut },
      badge,
      ui.say("next_chunk"),
    );
    const area = el(
      "div",
      { class: "paced", ...onPress(advance) },
      el("div", { class: "stimulus" }, text),
      ui.prompt(step, "self_paced_prompt"),
      el("div", { class: "actions" }, button),
    );
    return [el("div", { class: "chunked", ...holdsStill }, ui.stimulus(step), area)];
  });
