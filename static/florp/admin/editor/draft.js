// The editor's copy of the draft. It saves itself, and merges what two people did at once.

import { send } from "../dom.js";
import { mergeDrafts, same, textsIn } from "./merge.js";

const PAUSE_MS = 400;
const RETRY_MS = 4000;

/** The pages of blocks that were removed stay in `content`, so that Undo finds them, but are not saved. */
function inUse({ definition, pages }) {
  const used = textsIn(definition);
  return structuredClone({
    definition,
    pages: Object.fromEntries(Object.entries(pages).filter(([name]) => used.includes(name))),
  });
}

function asForm(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) form.append(name, value);
  return form;
}

/** Fires "change" when its state or status is different, and "replace" when its content came from elsewhere. */
export class Draft extends EventTarget {
  constructor(url, state) {
    super();
    Object.assign(this, { url, work: Promise.resolve(), uploads: 0, joins: 0, saves: 0 });
    // The server records each tab's last save. That shows whether a save with no reply was stored.
    this.tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.unanswered = [];
    this.adopt(state, state);
    this.content = inUse(state);
  }

  /** `base` is the content that the server holds at this state. */
  adopt(state, base) {
    Object.assign(this, { state, revision: state.revision, base: { ...inUse(base), files: state.digests } });
    // A save that is still on its way can be stored until the revision moves on.
    this.unanswered = this.unanswered.filter(({ revision }) => revision === state.revision);
  }

  get isStored() {
    return !this.unanswered.length && same(inUse(this.content), inUse(this.base));
  }

  get isSaved() {
    return this.isStored && !this.uploads && !this.conflict;
  }

  edited() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), PAUSE_MS);
    if (this.conflict) this.join(this.conflict.theirs);
    this.tell();
  }

  tell(name = "change", detail = null) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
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

  /** Saves, and takes in whatever has changed on the server. */
  refresh() {
    return this.inTurn(async () => (await this.store()) && (await this.catchUp()) && this.store());
  }

  async store() {
    clearTimeout(this.timer);
    if (this.conflict) return false;
    if (this.isStored) return this.answered({ ok: true });
    const sending = inUse(this.content);
    const pages = Object.fromEntries(
      Object.entries(sending.pages).filter(([name, text]) => text !== this.base.pages[name]),
    );
    const save = { revision: this.revision, tab: this.tab, number: ++this.saves };
    const reply = await send(`${this.url}state`, { ...save, definition: sending.definition, pages });
    if (reply.code === "conflict") return (await this.catchUp()) && this.store();
    if (reply.ok) this.adopt(reply, sending);
    else if (reply.code === "unreachable")
      this.unanswered.push({
        ...save,
        sending: this.unanswered.find((each) => same(each.sending, sending))?.sending ?? sending,
      });
    return this.answered(reply);
  }

  answered({ ok, code, detail }) {
    if (ok && this.uploads && this.failure) return true;
    this.failure = ok ? null : detail;
    if (code === "unreachable") this.timer = setTimeout(() => this.refresh(), RETRY_MS);
    this.tell();
    return ok;
  }

  /** Merges in the server's draft. Returns whether there was no conflict. */
  async catchUp() {
    const theirs = await send(`${this.url}state`);
    if (theirs.ok) this.join(theirs);
    return this.answered(theirs) && !this.conflict;
  }

  /** Merges their draft into mine. `side` says who wins a clash; without it, a clash is a conflict. */
  join(theirs, side) {
    const clashes = [];
    const stored = this.unanswered.find(({ number }) => number === theirs.last_saves[this.tab]?.number);
    const base = { ...this.base, ...stored?.sending };
    const choose = (clash) => (clashes.push(clash), clash[side ?? "mine"]);
    const joined = mergeDrafts(base, this.content, { ...inUse(theirs), files: theirs.digests }, choose);
    this.conflict = clashes.length && !side ? { theirs, clashes } : null;
    if (this.conflict) return;
    const before = this.content;
    const isNews =
      !same(inUse(joined), inUse(before)) ||
      Object.keys(this.base.files).some((name) => this.isReplacedBy(theirs, name));
    this.adopt(theirs, theirs);
    if (isNews) {
      Object.assign(this, {
        content: structuredClone(joined),
        joinedWith: theirs.saved_by || "Someone",
        joins: this.joins + 1,
      });
      this.tell("replace", before);
    }
    if (!this.isStored) this.edited();
  }

  /** Whether someone else has put other contents in one of the draft's tables. */
  isReplacedBy({ digests, tables }, name) {
    return tables.some((view) => view.file === name) && digests[name] !== this.base.files[name];
  }

  refuse(words) {
    this.refusal = words;
    this.tell();
  }

  settle(side) {
    this.join(this.conflict.theirs, side);
    this.tell();
  }

  /**
   * Stores a file, however long the server stays away, and then lets `use` name it in the content. The
   * draft is not saved until that has happened.
   */
  async upload(fields, use) {
    const form = asForm({ ...fields, seen: fields.replaces && this.base.files[fields.replaces] });
    const attempt = async () => {
      const reply = await send(`${this.url}files`, form);
      if (reply.ok) this.base.files = { ...this.base.files, [reply.name]: reply.digest };
      return reply;
    };
    this.uploads++;
    this.tell();
    let reply;
    while ((reply = await this.inTurn(attempt)).code === "unreachable") {
      this.failure = reply.detail;
      this.tell();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.failure = null;
    this.refusal = reply.ok ? null : `${fields.file.name} was not added. ${reply.detail}`;
    if (reply.ok) await use(reply);
    await this.refresh();
    this.uploads--;
    this.tell();
    return reply.ok;
  }

  /** Sends a request about the whole draft, unless that has changes which the user has not seen. */
  act(route, fields) {
    const { joins } = this;
    return this.inTurn(async () => {
      if (this.uploads) return { ok: false, detail: "Wait until the upload has finished." };
      if (!(await this.store()))
        return { ok: false, detail: this.failure ?? "Settle the conflict above first." };
      if (this.joins !== joins)
        return {
          ok: false,
          detail: `${this.joinedWith} has changed this study meanwhile. Look at it again first.`,
        };
      const values = { ...fields, revision: this.revision };
      const reply = await send(this.url + route, "file" in fields ? asForm(values) : values);
      if (["conflict", "edited_elsewhere", "quotas_would_reset"].includes(reply.code)) await this.catchUp();
      return reply;
    });
  }
}
