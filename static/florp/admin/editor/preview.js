// The participant's page beside the editor, reloaded whenever the draft changes.

import { el } from "../dom.js";
import { blocksOf } from "./steps.js";

const [frame, list, start, again, note] = ["", "-list", "-start", "-again", "-note"].map((part) =>
  document.getElementById(`preview${part}`),
);

export class Preview {
  constructor(draft) {
    this.draft = draft;
    list.addEventListener("input", () => this.show());
    start.addEventListener("change", () => this.show());
    again.addEventListener("click", () => this.show({ afresh: true }));
  }

  /** Turns to the block that is being edited. */
  follow(place) {
    this.place = place;
    this.show();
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
    const address = `${this.draft.url}preview/${Math.max(1, Math.min(Math.trunc(list.value), design.lists))}/${place}/?revision=${revision}`;
    if (address === this.address && !afresh) return;
    this.address = address;
    for (const key of Object.keys(localStorage))
      if (key.startsWith("florp:preview")) localStorage.removeItem(key);
    frame.hidden = false;
    frame.contentWindow.location.replace(address);
  }
}
