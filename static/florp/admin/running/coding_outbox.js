// Codings on their way to the server. Each stays in the browser's storage until the server has it.

import { send } from "../dom.js";

const RETRY_MS = 3000;
const MOST_CHARACTERS = 100_000;
const MOST_CODINGS = 500;

export class Outbox {
  /** By answer: `{id, response, code, revision}`, with `theirs` after a conflict or `refusal` if it can't be stored. */
  entries = new Map();
  /** Why the server is not accepting codings at the moment. */
  trouble = "";
  #sending = null;
  #retry;
  #singly = false;

  /** `onChange` is given the server's reply, where there is one. */
  constructor(owner, onChange) {
    this.prefix = `florp coding ${owner} `;
    this.onChange = onChange;
    this.#withStorage((storage) => {
      for (const key of Object.keys(storage).filter((each) => each.startsWith(this.prefix))) {
        const entry = JSON.parse(storage[key]);
        this.entries.set(entry.response, entry);
      }
    });
  }

  get waiting() {
    return [...this.entries.values()].filter((entry) => !entry.theirs && !entry.refusal);
  }

  get stuck() {
    return [...this.entries.values()].filter((entry) => entry.theirs || entry.refusal);
  }

  add({ id, response }, code, revision) {
    const entry = { id, response, code, revision };
    this.entries.set(response, entry);
    this.#keep(entry);
    if (!this.trouble) this.flush();
  }

  drop(entry) {
    this.entries.delete(entry.response);
    this.#withStorage((storage) => storage.removeItem(this.prefix + entry.id));
  }

  /** Settles once nothing waits, or the server has failed to answer. */
  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #sendAll() {
    clearTimeout(this.#retry);
    while (this.waiting.length) {
      const batch = this.#nextBatch();
      const codings = batch.map(({ response, code, revision }) => ({ response, ...code, revision }));
      const reply = await send("answers", { codings });
      this.trouble = reply.ok || reply.code === "invalid" ? "" : reply.detail;
      if (reply.ok) for (const entry of batch) this.#settle(entry, reply);
      // One bad coding must not hold up the others.
      else if (!this.trouble && batch.length > 1) this.#singly = true;
      else if (!this.trouble) batch[0].refusal = reply.detail;
      this.onChange(reply.ok ? reply : null);
      if (this.trouble) {
        this.#retry = setTimeout(() => this.flush(), RETRY_MS);
        return;
      }
    }
    this.#singly = false;
  }

  #nextBatch() {
    let characters = 0;
    const fits = (entry, place) => (characters += JSON.stringify(entry).length) < MOST_CHARACTERS || !place;
    return this.waiting.slice(0, this.#singly ? 1 : MOST_CODINGS).filter(fits);
  }

  #settle(sent, reply) {
    const entry = this.entries.get(sent.response);
    const [saved, theirs] = [reply.saved, reply.conflicts].map((each) =>
      new Map(Object.entries(each)).get(sent.response),
    );
    if (!entry) return;
    if (saved && entry === sent) return this.drop(entry);
    // The coder went back and changed it while it was on its way.
    if (saved) entry.revision = saved.revision;
    else if (theirs) entry.theirs = theirs;
    else return this.#forget(entry);
    this.#keep(entry);
  }

  /** Drops an answer whose author has withdrawn. Its text must not stay in storage. */
  #forget(entry) {
    this.#withStorage((storage) => storage.removeItem(this.prefix + entry.id));
    entry.refusal = "The study no longer has this answer.";
  }

  #keep(entry) {
    this.#withStorage((storage) => storage.setItem(this.prefix + entry.id, JSON.stringify(entry)));
  }

  #withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // Storage is full or switched off. The page still warns before it closes with anything unsaved.
    }
  }
}
