// An annotator's steps and standing answers, which the server hands over a batch at a time.

const STALE_MS = 60_000;
const STEPS_AHEAD = 10;

export class Batches {
  /** `onOvertaken(position)` hears of an answer that lost to one from another tab or device. */
  constructor(session, onOvertaken) {
    const { batch_size: size, pages } = session.opening;
    Object.assign(this, { session, size, onOvertaken, pages: new Set(pages), steps: new Map(), standing: new Map(), asked: new Map() });
    for (const answer of session.queue.values()) this.standing.set(answer.position, answer);
    this.absorb(session.opening, []);
    session.onReply = (reply, sent) => this.absorb(reply, sent);
  }

  batchOf(position) {
    return Math.ceil(position / this.size);
  }

  absorb({ steps = [], responses = {}, conflicts = [] }, sent) {
    for (const step of steps) this.steps.set(step.position, step);
    if (steps.length) this.asked.set(this.batchOf(steps[0].position), { at: Date.now() });
    for (const [key, theirs] of Object.entries(responses)) {
      const position = +key;
      const ours = this.standing.get(position);
      const isLost = sent.some((each) => each.position === position && (conflicts.includes(position) || each.revision < theirs.revision));
      if (ours && ours.revision >= theirs.revision && this.session.queue.has(position)) continue;
      if (!ours || ours.revision <= theirs.revision) this.standing.set(position, theirs);
      if (isLost) this.onOvertaken(position);
    }
  }

  fetch(batch) {
    const known = this.asked.get(batch);
    if (known?.loading) return known.loading;
    const loading = this.session.refresh(`?batch=${batch}`).finally(() => this.asked.set(batch, { at: Date.now() }));
    this.asked.set(batch, { at: Date.now(), loading });
    return loading;
  }

  async step(position) {
    while (!this.steps.has(position)) {
      // What follows a screener comes once the server has its answer.
      await this.session.until(() => !this.session.queue.size || !this.session.takesAnswers);
      if (!this.session.isLive) return null;
      await this.fetch(this.batchOf(position));
    }
    // In the background come the next batch, and newer proposals for this one.
    for (const batch of new Set([position, Math.min(position + STEPS_AHEAD, this.session.total)].map((each) => this.batchOf(each)))) {
      if (Date.now() - (this.asked.get(batch)?.at ?? 0) > STALE_MS) this.fetch(batch).catch(() => {});
    }
    return this.steps.get(position);
  }

  isAnswered(position) {
    return this.session.answered.has(position) || this.session.queue.has(position);
  }

  /** The trials without an answer, and the pages beyond the furthest point reached. */
  toDo() {
    const positions = Array.from({ length: this.session.total }, (_, offset) => offset + 1);
    const furthest = positions.reduce((last, each) => (this.isAnswered(each) ? each : last), this.session.passed);
    const reached = Math.max(furthest, this.session.passed);
    return positions.filter((each) => (this.pages.has(each) ? each > reached : !this.isAnswered(each)));
  }

  /**
   * Sends a new revision, unless nothing has changed, and returns what the screen now shows.
   * It follows the `earlier` one that was on screen, so it cannot undo one from another device unseen.
   */
  save(step, given, earlier) {
    const isRefused = this.session.rejections.has(step.position);
    if (earlier && !isRefused && isSame(earlier.response, given.response)) return earlier;
    const answer = { ...given, revision: earlier ? earlier.revision + 1 : 0 };
    this.standing.set(step.position, answer);
    this.session.answer(step, answer);
    return answer;
  }
}

// The database keeps no order among an object's keys.
function isSame(one, other) {
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return one === other;
  return Object.keys({ ...one, ...other }).every((key) => isSame(one[key], other[key]));
}
