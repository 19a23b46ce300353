// The item on an annotator's screen. Every change builds on the state that the screen shows.

import { isSameWork } from "./batches.js";

export class OpenItem {
  /** `left` resolves to the annotator's next move. `onChange()` is called when the status line may change. */
  constructor(step, batches, onChange) {
    const { position } = step;
    Object.assign(this, {
      step,
      position,
      batches,
      onChange,
      shown: batches.stateOf(position),
      shownAt: performance.now(),
    });
    this.overtaken = batches.overtaken[position];
    this.left = new Promise((resolve) => (this.resolve = resolve));
  }

  /** The task's third argument. */
  work(isBackwards, leave) {
    return {
      earlier: structuredClone(this.shown?.response),
      isBackwards,
      isOver: () => this.isLeft,
      recall: () => structuredClone(this.shown?.draft),
      keep: (draft) => this.edit({ draft }),
      save: (response) =>
        this.edit({ response, rt_ms: Math.round(performance.now() - this.shownAt), draft: null }),
      setUnentered: (hasUnentered) => {
        this.hasUnentered = hasUnentered;
        this.onChange();
      },
      whenLeft: (handle) => (this.beforeLeaving = handle),
      go: (by) => this.isLeft || leave({ by }),
      jump: (number) => this.isLeft || leave({ number }),
    };
  }

  edit(change) {
    // The screen stays up while the next one is fetched, and keys typed ahead must not change this answer.
    if (this.isLeft) return;
    this.shown = this.batches.edit(this.step, this.shown, change);
    this.onChange();
  }

  /** Redraws the item if the server now holds something else than the screen shows. */
  followServer() {
    if (this.isLeft || this.batches.session.rejections.has(this.position)) return;
    const now = this.batches.stateOf(this.position);
    if (now?.edit === this.shown?.edit || isSameWork(now, this.shown)) this.shown = now;
    else this.end({ to: this.position, isChangedElsewhere: true });
  }

  redraw(change) {
    this.edit(change);
    this.end({ to: this.position });
  }

  restoreOvertaken() {
    const {
      response = this.shown?.response,
      draft = null,
      rt_ms,
      memory_rt_ms,
    } = this.batches.overtaken[this.position];
    this.batches.setOvertaken(this.position, null);
    this.redraw({ response, draft, rt_ms, memory_rt_ms });
  }

  finish(given) {
    this.edit({ ...given, draft: null });
    this.moveOn({ by: 1 });
  }

  /** Returns false for a half-finished revision, since the earlier answer would then count unnoticed. */
  leave(move) {
    this.beforeLeaving?.();
    if (this.shown?.draft != null && this.shown.response != null) return false;
    this.moveOn(move);
    return true;
  }

  moveOn(move) {
    // The annotator has seen the other device's version, and has kept it.
    if (this.overtaken && !this.isLeft) this.batches.setOvertaken(this.position, null);
    this.end(move);
  }

  end(move) {
    this.isLeft = true;
    this.resolve(move);
  }
}
