// One participation: what the server has said, what the browser keeps, and the queue between them.

const HEARTBEAT_MS = 10_000;
const IDLE_MS = 300_000;
const TIMEOUT_MS = 10_000;
const BATCH_ANSWERS = 200;
// In any script this is under 64 kB, which a busy server still takes and a slow line sends in time.
const BATCH_CHARACTERS = 20_000;

/** The server replied and refused the request. A failure to reach the server is not a Refusal. */
export class Refusal extends Error {
  constructor(httpStatus, body) {
    super(body.detail);
    Object.assign(this, { httpStatus }, body);
  }
}

// If local storage fails, values go in the tab's history entry, which also survives a reload.
const spare = { ...history.state };
const store = {
  get(name) {
    try {
      return spare[name] ?? JSON.parse(localStorage.getItem(name));
    } catch {
      return null;
    }
  },
  names() {
    try {
      return Object.keys({ ...localStorage, ...spare });
    } catch {
      return Object.keys(spare);
    }
  },
  set(name, value) {
    const wasSpare = name in spare;
    delete spare[name];
    try {
      if (value == null) localStorage.removeItem(name);
      else localStorage.setItem(name, JSON.stringify(value));
    } catch {
      if (value != null) spare[name] = value;
    }
    try {
      if (wasSpare || name in spare) history.replaceState(spare, "");
    } catch {
      // Safari limits how often this may be called. The next write catches up.
    }
  },
};

/** Fires "change" whenever its state, or that of the connection, may be different. */
export class Session extends EventTarget {
  constructor(slug, api, device) {
    super();
    this.device = device;
    const query = new URLSearchParams(location.search);
    this.params = Object.fromEntries(query);
    query.delete("prolific_token");
    query.sort();
    Object.assign(this, { slug, api, name: `florp:${slug}?${query}`, steps: [], total: 0, isOffline: false });
    this.answered = new Set();
    this.answeredHere = new Set();
    this.queue = new Map();
    this.rejections = new Map();
    this.feedback = {};
  }

  // Each value has an entry of its own, so that two tabs never overwrite each other's answers.
  recall(what) {
    return store.get(`florp:${this.token}:${what}`);
  }

  keep(what, value) {
    store.set(`florp:${this.token}:${what}`, value);
  }

  get isLive() {
    return this.status === "started" || this.status === "abandoned";
  }

  /** Someone who has returned their place, or found no room, is asked nothing more, but their answers are still sent. */
  get takesAnswers() {
    return this.isLive || this.status === "returned" || this.status === "no_room";
  }

  /** Picks up this link's participation, and says whether there was one. */
  async resume() {
    this.token = store.get(`${this.name}:token`);
    if (!this.token) return false;
    try {
      this.begin(await this.request(`participations/${this.token}`));
      return true;
    } catch (error) {
      if (error.httpStatus !== 404) throw error;
      store.set(`${this.name}:token`, null);
      return false;
    }
  }

  async start() {
    const key = store.get(`${this.name}:key`) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    store.set(`${this.name}:key`, key);
    const state = await this.request(`studies/${this.slug}/participations`, {
      params: this.params,
      key,
      device: this.device,
    });
    this.token = state.token;
    store.set(`${this.name}:token`, this.token);
    this.begin(state);
  }

  /** Leaves nothing of this participation in the browser, so that the link leads to Start again. */
  forget() {
    const own = store.names().filter((name) => name.startsWith(`florp:${this.token}:`));
    for (const name of [...own, `${this.name}:token`, `${this.name}:key`]) store.set(name, null);
  }

  /** The answers that any tab of this browser has still to send. */
  keptAnswers() {
    const kept = store
      .names()
      .map((name) => +name.replace(`florp:${this.token}:`, ""))
      .filter((position) => position > 0);
    return kept
      .sort((one, other) => one - other)
      .map((position) => this.recall(position))
      .filter(Boolean);
  }

  begin(state) {
    for (const answer of this.keptAnswers()) this.queue.set(answer.position, answer);
    this.opening = state;
    this.absorb(state);
    this.passed = this.recall("passed") ?? 0;
    this.watchPresence();
    if (this.queue.size) this.sync();
  }

  /** Takes in a reply to the answers `sent`, and passes both to `onReply` if that is set. */
  absorb(reply, sent = []) {
    const { status, total, steps = [], answered = [], saved = [], conflicts = [], feedback } = reply;
    const last = this.steps[this.steps.length - 1]?.position ?? 0;
    this.steps.push(...steps.filter((step) => step.position > last));
    // A place has opened again after the page stopped asking. Reload, and resume from what is stored.
    if (this.status === "no_room" && status === "started") location.reload();
    else this.status = status;
    this.total = total ?? this.total;
    Object.assign(this.feedback, feedback);
    for (const position of answered) this.answered.add(position);
    if (reply.serial != null && reply.saved) this.since = reply.serial;
    for (const answer of sent.filter(
      ({ position }) => saved.includes(position) || conflicts.includes(position),
    )) {
      // An annotator's draft has no response.
      if (answer.response != null) this.answered.add(answer.position);
      if (!answer.edit) this.keep(`${answer.position}:note`, null);
      this.dequeue(answer);
    }
    this.onReply?.(reply, sent);
    this.changed();
  }

  /** Removes a sent answer from the queue. A later edit of the item stays, from this tab or another. */
  dequeue(answer) {
    if (this.queue.get(answer.position) === answer) this.queue.delete(answer.position);
    if (this.recall(answer.position)?.edit === answer.edit) this.keep(answer.position, null);
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** Resolves once isMet() is true, and rejects if the server has turned this participation away. */
  until(isMet) {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (!this.failure && !isMet()) return;
        this.removeEventListener("change", check);
        if (this.failure) reject(this.failure);
        else resolve();
      };
      this.addEventListener("change", check);
      check();
    });
  }

  /** The first trial without an answer, or page beyond the furthest point reached. */
  nextStep() {
    const furthest = Math.max(this.passed, ...this.answered, ...this.queue.keys());
    return this.steps.find(({ task, position }) =>
      task === "page" ? position > furthest : !this.answered.has(position) && !this.queue.has(position),
    );
  }

  /** Whether another tab or device has got past this step. */
  wasDoneElsewhere({ task, position }) {
    if (task === "page") return position <= Math.max(this.passed, ...this.answered, ...this.queue.keys());
    return !this.answeredHere.has(position) && (this.answered.has(position) || this.queue.has(position));
  }

  pass({ position }) {
    this.keep("passed", (this.passed = position));
    // Leaving during a break, or by a link in the instructions, is not time away from a trial.
    this.keep("away", null);
  }

  /** Counts one more showing of a trial, and returns how many there have been. */
  countShowing({ position }) {
    // Whoever comes from another device has seen the trial that followed their last answer there.
    const [last, count] = this.recall("shown") ?? [];
    const wasElsewhere = last !== position - 1 && this.opening.answered.includes(position - 1);
    const times = 1 + (last === position ? count : +wasElsewhere);
    this.keep("shown", [position, times]);
    return times;
  }

  answer({ position }, given) {
    const away = this.recall("away");
    const first = given.edit ? null : this.recall(position);
    const answer = first ?? { position, ...given, ...(away && { away_ms: away }) };
    this.keep(position, answer);
    this.keep("away", null);
    this.queue.set(position, answer);
    this.answeredHere.add(position);
    this.rejections.delete(position);
    this.sync();
  }

  /** Sends the queue, or a heartbeat if it is empty. One request is under way at a time. */
  async sync() {
    // An annotator's page has to hear every reply, since one may report a conflict.
    if (this.isSyncing || (this.opening.batch_size && !this.onReply)) return;
    this.isSyncing = true;
    try {
      do await this.sendBatch();
      while (this.queue.size && this.takesAnswers);
    } catch (error) {
      this.failure = error;
    }
    this.isSyncing = false;
    this.changed();
  }

  async sendBatch() {
    let size = 0;
    const fits = (answer, index) => (size += JSON.stringify(answer).length) < BATCH_CHARACTERS || !index;
    const answers = [...this.queue.values()].slice(0, BATCH_ANSWERS).filter(fits);
    try {
      const known = { since: this.since, ...(!answers.length && { answered_count: this.answered.size }) };
      const reply = await this.request(`participations/${this.token}/answers`, { answers, ...known });
      this.absorb(reply, answers);
      // Another tab is ahead of this one.
      if (reply.conflicts?.length) await this.refresh();
    } catch (error) {
      const isTooLong = error.code === "too_large" && answers.length === 1;
      const refused = answers.find(({ position }) => isTooLong || position === error.position);
      if (refused) {
        this.dequeue(refused);
        if (!this.queue.has(refused.position)) this.rejections.set(refused.position, error.detail);
        return;
      }
      await this.refresh();
      if (this.takesAnswers) throw error;
    }
  }

  async refresh(query = "") {
    this.absorb(await this.request(`participations/${this.token}${query}`));
  }

  /** The outcome, or null if the server still lacks answers, which are then asked again. */
  async finish(hasMoreToAsk = () => this.nextStep()) {
    try {
      const outcome = await this.request(
        `participations/${this.token}/finish`,
        this.declined ? { declined: true } : {},
      );
      this.absorb(outcome);
      return outcome;
    } catch (error) {
      if (error.code !== "incomplete") throw error;
      for (const position of error.missing) this.answered.delete(position);
      await this.refresh();
      if (!hasMoreToAsk()) throw error;
      return null;
    }
  }

  /** Tries until Florp itself replies: an error page from a proxy or a hotel's network is no reply. */
  async request(path, body) {
    let timeout = TIMEOUT_MS;
    for (let pause = 500; ; pause = Math.min(2 * pause, 5000)) {
      const abort = new AbortController();
      const timer = setTimeout(() => abort.abort(), timeout);
      const post = body && {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
      };
      const [response, reply] = await fetch(this.api + path, {
        cache: "no-store",
        signal: abort.signal,
        ...post,
      })
        .then(async (got) => [got, await got.json()])
        .catch(() => []);
      clearTimeout(timer);
      const isRefusal =
        reply?.code && response.status >= 400 && response.status < 500 && response.status !== 429;
      this.isOffline = !isRefusal && !(response?.ok && reply?.status);
      this.changed();
      if (isRefusal) throw new Refusal(response.status, reply);
      if (!this.isOffline) return reply;
      // The connection may be slow rather than dead.
      if (abort.signal.aborted) timeout = Math.min(2 * timeout, 60_000);
      await new Promise((resolve) => {
        addEventListener("online", resolve, { once: true });
        setTimeout(resolve, pause * (0.75 + Math.random() / 2));
      });
    }
  }

  /** Takes over what this browser's other tabs have done, which needs no connection. */
  followOtherTabs() {
    this.passed = Math.max(this.passed, this.recall("passed") ?? 0);
    for (const answer of this.keptAnswers()) {
      if (!answer.edit && !this.queue.has(answer.position)) this.queue.set(answer.position, answer);
    }
    this.changed();
  }

  /** Keeps the place and syncs while someone is active, and counts the time that the page is hidden. */
  watchPresence() {
    let lastInput = Date.now();
    const beat = () => {
      if (!this.isLive || this.failure || document.hidden || Date.now() - lastInput >= IDLE_MS) return;
      this.followOtherTabs();
      this.sync();
    };
    const comeBack = () => {
      lastInput = Date.now();
      beat();
    };
    const onInput = () => (Date.now() - lastInput >= IDLE_MS ? comeBack() : (lastInput = Date.now()));
    const countAway = () => {
      const since = this.recall("hidden");
      if (since) this.keep("away", this.recall("away") + Math.max(0, Date.now() - since));
      this.keep("hidden", document.hidden && this.isLive ? Date.now() : null);
    };
    for (const type of ["keydown", "pointerdown", "pointermove", "input", "scroll"]) {
      addEventListener(type, onInput, { capture: true, passive: true });
    }
    document.addEventListener("visibilitychange", () => {
      countAway();
      comeBack();
    });
    addEventListener("focus", comeBack);
    countAway();
    setInterval(beat, HEARTBEAT_MS);
  }
}
