// An annotator's steps, which the server hands over a batch at a time, and the state of each item.
//
// An item's state has `edit`, the name of its last change, and may have a `response` and a `draft`.
// A change names the edits that it builds on. The server refuses it if another device has changed the item.

const STALE_MS = 60_000;
const STEPS_AHEAD = 10;
const ANCESTORS_KEPT = 50;

export class Batches {
  constructor(session) {
    const { batch_size: size, pages, serial } = session.opening;
    Object.assign(this, {
      session,
      size,
      pages: new Set(pages),
      steps: new Map(),
      stored: new Map(),
      asked: new Map(),
    });
    this.absorb(session.opening, []);
    session.since = serial;
    session.onReply = (reply, sent) => this.absorb(reply, sent);
    if (session.queue.size) session.sync();
  }

  batchOf(position) {
    return Math.ceil(position / this.size);
  }

  /** The item's unsent change on this device, if there is one, and otherwise the server's state. */
  stateOf(position) {
    return this.session.queue.get(position) ?? this.stored.get(position);
  }

  /** By position, this device's changes that the server refused. They stay until the annotator has seen why. */
  get overtaken() {
    return this.session.recall("overtaken") ?? {};
  }

  setOvertaken(position, state) {
    const all = { ...this.overtaken, [position]: state };
    if (!state) delete all[position];
    this.session.keep("overtaken", Object.keys(all).length ? all : null);
  }

  absorb({ steps = [], responses = {}, conflicts = [] }, sent) {
    for (const step of steps) this.steps.set(step.position, step);
    if (steps.length) this.asked.set(this.batchOf(steps[0].position), { at: Date.now() });
    for (const [position, state] of Object.entries(responses)) {
      // Replies can arrive out of order.
      if (state.serial >= (this.stored.get(+position)?.serial ?? 0)) this.stored.set(+position, state);
    }
    for (const ours of sent) {
      const { position } = ours;
      // A later change that is still waiting holds this one's work too, and will be refused in its turn.
      if (conflicts.includes(position) && position in responses && !this.session.queue.has(position))
        this.setOvertaken(position, ours);
    }
  }

  fetch(batch) {
    const known = this.asked.get(batch);
    if (known?.loading) return known.loading;
    const loading = this.session
      .refresh(`?batch=${batch}`)
      .finally(() => this.asked.set(batch, { at: Date.now() }));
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
    // Fetch the next batch in the background, and newer proposals for this one.
    for (const batch of new Set(
      [position, Math.min(position + STEPS_AHEAD, this.session.total)].map((each) => this.batchOf(each)),
    )) {
      if (Date.now() - (this.asked.get(batch)?.at ?? 0) > STALE_MS) this.fetch(batch).catch(() => {});
    }
    return this.steps.get(position);
  }

  isDone(position) {
    const state = this.stateOf(position);
    return state ? state.response != null && state.draft == null : this.session.answered.has(position);
  }

  /** The trials that are unanswered or unfinished, and the pages beyond the furthest point reached. */
  toDo() {
    const positions = Array.from({ length: this.session.total }, (_, offset) => offset + 1);
    const isBegun = (each) => this.stateOf(each) || this.session.answered.has(each);
    const furthest = positions.reduce((last, each) => (isBegun(each) ? each : last), 0);
    const reached = Math.max(furthest, this.session.passed);
    return positions.filter((each) => (this.pages.has(each) ? each > reached : !this.isDone(each)));
  }

  /** Sends a change to the state that is `shown`, unless it changes nothing, and returns the new state. */
  edit(step, shown, change) {
    const { response, draft, rt_ms, memory_rt_ms } = { ...shown, ...structuredClone(change) };
    if (isSameWork(shown, { response, draft }) && !this.session.rejections.has(step.position)) return shown;
    // Until the server replies, any of this device's earlier edits may be the one that it holds.
    const ancestors = shown ? [...(shown.builds_on ?? []), shown.edit].filter(Boolean) : [];
    ancestors.splice(ANCESTORS_KEPT, ancestors.length - 2 * ANCESTORS_KEPT);
    const edit = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.session.answer(step, { response, draft, rt_ms, memory_rt_ms, edit, builds_on: ancestors });
    return this.session.queue.get(step.position);
  }
}

export function isSameWork(one, other) {
  return (
    isSame(one?.response ?? null, other?.response ?? null) && isSame(one?.draft ?? null, other?.draft ?? null)
  );
}

// The database keeps no order among an object's keys.
function isSame(one, other) {
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return one === other;
  return Object.keys({ ...one, ...other }).every((key) => isSame(one[key], other[key]));
}
