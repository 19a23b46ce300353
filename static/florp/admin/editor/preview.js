// The participant's page beside the editor, reloaded whenever the draft changes.

import { el } from "../dom.js";
import { screensOf } from "./screen_kinds.js";
import { blocksOf } from "./steps.js";

const [frame, list, start, again, note, held] = ["", "-list", "-start", "-again", "-note", "-held"].map(
  (part) => document.getElementById(`preview${part}`),
);

export class Preview {
  constructor(draft) {
    this.draft = draft;
    list.addEventListener("input", () => this.show());
    start.addEventListener("change", () => this.follow(Number(start.value)));
    again.addEventListener("click", () => ((this.screen = null), this.show({ afresh: true })));
  }

  /** Turns to the block that is being edited. */
  follow(place) {
    Object.assign(this, { place, screen: null });
    this.show();
  }

  /** Shows one screen of the block's trials, by its number, and keeps it still. */
  async hold(place, screen) {
    await this.draft.save();
    Object.assign(this, { place, screen });
    this.show({ afresh: true });
    frame.parentElement.scrollIntoView({ block: "nearest" });
  }

  /** Goes on from an edit at this path. A held preview follows the screen that is being edited. */
  edited([, place, key, screen]) {
    this.place = place;
    this.screen = this.screen && key === "trial" && screen != null ? screen + 1 : null;
  }

  show({ afresh = false } = {}) {
    const { design, definition, revision } = this.draft.state;
    const isPaused = !design && !frame.hidden;
    note.textContent = design
      ? ""
      : isPaused
        ? "This is from before the fault."
        : "The preview appears here once the study has its stimuli, and no faults.";
    for (const control of [list, start, again]) control.disabled = !design;
    if (!design) return;
    const names = blocksOf(definition).map((block) => block.name);
    const place = Math.min(this.place ?? Number(start.value), names.length - 1);
    this.place = null;
    start.replaceChildren(
      ...names.map((name, each) => el("option", { value: each, selected: each === place && "" }, name)),
    );
    list.max = design.lists;
    const screen = this.screen <= screensOf(blocksOf(definition)[place]).length && this.screen;
    held.hidden = !screen;
    held.textContent = screen
      ? `Screen ${screen} alone, with no time limit. Restart shows whole trials.`
      : "";
    const number = Math.max(1, Math.min(Math.trunc(list.value), design.lists));
    const address = `${this.draft.url}preview/${number}/${place}/${screen ? `${screen}/` : ""}?revision=${revision}`;
    if (address === this.address && !afresh) return;
    this.address = address;
    for (const key of Object.keys(localStorage))
      if (key.startsWith("florp:preview")) localStorage.removeItem(key);
    frame.hidden = false;
    frame.contentWindow.location.replace(address);
  }
}
