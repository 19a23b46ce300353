// The draft as the editor holds it. It saves itself, and joins what two people did at once.

import { send } from "./dom.js";

const PAUSE_MS = 400;
const RETRY_MS = 4000;

const isRecord = (value) => value?.constructor === Object;
const canonical = (value) => JSON.stringify(value, (_, inner) => (isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner));
const same = (a, b) => canonical(a) === canonical(b);
const namesOf = (list) => Array.isArray(list) && list.every((each) => each?.name) && canonical(list.map((each) => each.name));

/** Both sides' changes to `base`. Where both changed one thing, `choose` is asked. */
export function merge(base, mine, theirs, choose, path = []) {
  if (same(base, theirs) || same(mine, theirs)) return mine;
  if (same(base, mine)) return theirs;
  const inside = (key) => merge(base?.[key], mine[key], theirs[key], choose, [...path, key]);
  if (isRecord(mine) && isRecord(theirs)) {
    const pairs = Object.keys({ ...theirs, ...mine }).map((key) => [key, inside(key)]);
    return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
  }
  if (namesOf(mine) && namesOf(mine) === namesOf(theirs) && namesOf(mine) === namesOf(base)) return mine.map((_, place) => inside(place));
  return choose({ path, mine, theirs });
}

/** Fires "change" when its state or status is different, and "replace" when its content came from elsewhere. */
export class Draft extends EventTarget {
  constructor(url, state) {
    super();
    this.url = url;
    this.work = Promise.resolve();
    this.adopt(state);
    this.content = structuredClone(this.base);
  }

  adopt(state) {
    Object.assign(this, { state, revision: state.revision, base: { definition: state.definition, pages: state.pages } });
  }

  get isSaved() {
    return same(this.content, this.sent ?? this.base);
  }

  edited() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), PAUSE_MS);
    this.tell();
  }

  tell(name = "change") {
    this.dispatchEvent(new Event(name));
  }

  /** One request at a time, so that each carries the revision that the last one made. */
  inTurn(task) {
    this.work = this.work.then(task, task);
    return this.work;
  }

  /** Says whether everything is now stored. */
  save() {
    return this.inTurn(() => this.store());
  }

  async store(force = false) {
    clearTimeout(this.timer);
    if (this.conflict) return false;
    if (this.isSaved && !force) return true;
    const sending = structuredClone(this.content);
    const known = (this.sent ?? this.base).pages;
    const pages = Object.fromEntries(Object.entries(sending.pages).filter(([name, text]) => text !== known[name]));
    const reply = await send(`${this.url}state`, { revision: this.revision, definition: sending.definition, pages });
    this.failure = reply.ok || reply.code === "conflict" ? null : reply.detail;
    if (reply.code === "conflict") return (await this.catchUp()) && this.store();
    if (reply.ok) {
      this.adopt(reply);
      // The server lists only the pages in use, and writes numbers its own way.
      this.sent = sending;
    } else if (reply.code === "unreachable") {
      this.timer = setTimeout(() => this.save(), RETRY_MS);
    }
    this.tell();
    return reply.ok;
  }

  /** Takes in what someone else saved. Says whether that went without a conflict. */
  async catchUp() {
    const theirs = await send(`${this.url}state`);
    if (!theirs.ok) {
      this.failure = theirs.detail;
      this.timer = setTimeout(() => this.save(), RETRY_MS);
      this.tell();
      return false;
    }
    const clashes = [];
    this.joined(theirs, (clash) => clashes.push(clash));
    if (clashes.length) this.conflict = { theirs, clashes };
    else this.settle(theirs, "mine");
    this.tell();
    return !clashes.length;
  }

  joined({ definition, pages }, choose) {
    const base = this.sent ?? this.base;
    return merge(base, this.content, { definition, pages: { ...base.pages, ...pages } }, choose);
  }

  settle(theirs, side) {
    this.content = structuredClone(this.joined(theirs, (clash) => clash[side]));
    this.adopt(theirs);
    Object.assign(this, { conflict: null, sent: null, joinedWith: theirs.saved_by || "Someone" });
    this.tell("replace");
    this.edited();
  }

  /** Any other request about the draft, once what was typed is stored. */
  act(route, fields) {
    return this.inTurn(async () => {
      if (!(await this.store())) return { ok: false, detail: this.failure ?? "Settle the conflict above first." };
      const values = { ...fields, revision: this.revision };
      const form = "file" in fields && new FormData();
      if (form) for (const [name, value] of Object.entries(values)) if (value != null) form.append(name, value);
      const reply = await send(this.url + route, form || values);
      if (reply.ok && reply.revision) this.revision = reply.revision;
      if (reply.code === "conflict") await this.catchUp();
      if (reply.code === "edited_elsewhere" || reply.code === "quotas_would_reset") await this.store(true);
      return reply;
    });
  }

  /** For after a file has changed, which the content does not show. */
  review() {
    return this.inTurn(() => this.store(true));
  }
}
