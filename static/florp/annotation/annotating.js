// Runs an annotator's work: over many sittings, back and forth, until they hand it in.
//
// A step that can be revised gives its task more in the third argument:
//   earlier              the current response
//   save(response)       sends a whole response, and keep(draft) half-finished work, which recall() gives back
//   setUnentered(is)     says whether the screen holds input that is in neither, such as letters in a box
//   whenLeft(handle)     calls handle() before the annotator moves away
//   go(1 or -1), jump(number), and `isBackwards` if the annotator came from the step after it
// For an adjudicator it has `isDecision` and no save(), and `earlier` holds only the parts to decide.

import { Batches } from "./batches.js";
import { OpenItem } from "./open_item.js";
import * as ui from "../participant/screen.js";

const { el } = ui;
export const css = `
dialog { max-width: min(42rem, 92vw); border: 1px solid var(--edge); border-radius: 1rem; background: var(--paper); color: inherit }
.work { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem; margin-top: .6rem; font-size: .85rem }
.work button, .work input { min-height: 1.9rem; padding: .1rem .6rem; border: 1px solid var(--line); border-radius: .5rem;
  background: var(--card); color: inherit; font: inherit }
.work input { width: 5.5rem }
.work form { padding: 0 }
.work .saved { margin-inline-start: auto; color: var(--quiet) }
.work p { flex-basis: 100%; margin: 0; padding: .3rem .7rem; border-radius: .5rem; background: var(--warm) }
.work p:empty { display: none }`;
const UNFINISHED = "Your change here is not finished. Finish it or discard it before you move on.";
const CHANGED_ELSEWHERE =
  "This item was changed in another tab or on another device. You now see that version.";
const KEYS = { PageUp: -1, PageDown: 1 };

const english = (tag, attributes, ...children) =>
  el(tag, { lang: "en", dir: "ltr", ...attributes }, ...children);
const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;
// A response with more than a few values is shown by its task, and not in the status line.
const valuesIn = (response) => (typeof response === "object" ? Object.values(response) : [response]);
const isPlain = (response) => valuesIn(response).every((value) => typeof value !== "object");

class Course {
  /** `page` holds the functions from participant/main.js that show a step and that wait. */
  constructor(session, page) {
    Object.assign(this, { session, page, news: "", batches: new Batches(session) });
    this.answer = el("strong", { dir: "auto" });
    this.saved = el("span", { class: "saved" });
    this.notice = el("p", { role: "status" });
    session.addEventListener("change", () => {
      this.item?.followServer();
      this.showStatus();
    });
    addEventListener("keydown", (event) => {
      const by = KEYS[event.key] ?? (event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key]);
      if (
        !by ||
        !this.leave ||
        event.defaultPrevented ||
        event.ctrlKey ||
        document.querySelector("dialog[open]")
      )
        return;
      event.preventDefault();
      this.leave({ by });
    });
  }

  /** The positions of changes that the server did not take. */
  get unsaved() {
    return [
      ...new Set([...this.session.rejections.keys(), ...Object.keys(this.batches.overtaken).map(Number)]),
    ];
  }

  get savedText() {
    const { queue, isOffline } = this.session;
    if (queue.size) return isOffline ? `${counted(queue.size, "answer")} still to send` : "Saving…";
    if (this.unsaved.length) return `${counted(this.unsaved.length, "change")} not saved`;
    return this.item?.hasUnentered ? "Not entered yet" : "All saved";
  }

  /** What the annotator needs to be told, and perhaps a button's text and action. */
  get currentNotice() {
    const { item, unsaved, news } = this;
    const position = unsaved.includes(item?.position) ? item.position : unsaved[0];
    if (news === UNFINISHED) return [news, "Discard the change", () => this.item.redraw({ draft: null })];
    if (!position) return [news];
    const { number } = this.batches.steps.get(position) ?? {};
    const name = number ? `Number ${number}` : "An item";
    if (this.session.rejections.has(position))
      return [`${name} was not saved. ${this.session.rejections.get(position)}`];
    const overtaken = `${name} was changed in another tab or on another device, so your change to it was not saved.`;
    if (position !== item?.position) return [overtaken, "Look at it", () => this.leave?.({ to: position })];
    return [
      `${overtaken} You now see the other version.`,
      "Use mine instead",
      () => this.item.restoreOvertaken(),
    ];
  }

  showStatus() {
    const { response, draft } = this.item?.shown ?? {};
    const isShown = response != null && draft == null && isPlain(response);
    this.answer.textContent = isShown ? `Your answer: ${valuesIn(response).join(", ")}` : "";
    this.saved.textContent = this.savedText;
    const [text, label = "", onclick] = this.currentNotice;
    // Writing the same notice again would have a screen reader repeat it.
    if (this.notice.textContent.trim() === `${text} ${label}`.trim()) return;
    this.notice.replaceChildren(
      ...(label ? [text, " ", el("button", { type: "button", onclick }, label)] : [text]),
    );
  }

  step(position) {
    return this.page.waitFor(this.batches.step(position), "connecting");
  }

  async run() {
    let [position] = this.batches.toDo();
    for (let isBackwards = false; ;) {
      const step =
        position && this.session.isLive && !this.session.declined ? await this.step(position) : null;
      const move = await Promise.race([
        this.page.stopped,
        step ? this.show(step, isBackwards) : this.atTheEnd(),
      ]);
      this.leave = this.item = null;
      this.bar?.remove();
      if (!this.session.isLive || this.session.declined || move.handsIn) {
        const outcome = await this.page.waitFor(this.finish(), "saving");
        if (outcome) return { ...outcome, caveat: this.caveat(outcome) };
        [position] = this.batches.toDo();
      } else {
        position = await this.destination(step, move);
        isBackwards = move.by < 0;
      }
    }
  }

  async finish() {
    await this.session.until(
      () => !this.session.queue.size || !(this.session.takesAnswers || this.session.isSyncing),
    );
    const canFinish =
      !this.session.isLive || this.session.declined || !(this.batches.toDo().length || this.unsaved.length);
    return canFinish ? this.session.finish(() => this.batches.toDo().length) : null;
  }

  /** What to say instead of "all saved", where changes came after the work was handed in elsewhere. */
  caveat({ status }) {
    const { size } = new Set([...this.unsaved, ...this.session.queue.keys()]);
    const text = `Your work had been handed in from another tab or device, and stands as it was then. ${counted(size, "change")} from here could not be saved. Please tell the researcher.`;
    return status === "completed" && size ? english("p", {}, text) : null;
  }

  /** The position to show next, or nothing for the end. */
  async destination(step, { by, number, to }) {
    const here = step?.position ?? this.session.total + 1;
    if (to) return to;
    if (number) return this.numbered(step, Math.min(number, step.count));
    if (!by) {
      const toDo = this.batches.toDo();
      return toDo.find((each) => each > here) ?? toDo[0];
    }
    const toDo = new Set(by > 0 ? this.batches.toDo() : []);
    for (let position = here + by; position > 0 && position <= this.session.total; position += by) {
      if (toDo.has(position) || (!this.batches.pages.has(position) && (await this.step(position))?.revisable))
        return position;
    }
    return by < 0 ? step?.position : null;
  }

  numbered({ position, number }, wanted) {
    const by = Math.sign(wanted - number);
    for (let left = Math.abs(wanted - number); left; left -= !this.batches.pages.has(position))
      position += by;
    return position;
  }

  async show(step, isBackwards) {
    if (step.revisable) return this.revise(step, isBackwards);
    await this.page.showStep(step);
    return {};
  }

  async revise(step, isBackwards) {
    const task = await this.page.taskFor(step);
    const item = (this.item = new OpenItem(step, this.batches, () => this.showStatus()));
    this.leave = (move) => {
      this.news = item.leave(move) ? "" : UNFINISHED;
      this.showStatus();
    };
    task(this.page.withReference(step), ui, item.work(isBackwards, this.leave)).then((given) =>
      item.finish(given),
    );
    this.showBar(step);
    const move = await item.left;
    this.news = move.isChangedElsewhere ? CHANGED_ELSEWHERE : "";
    return move;
  }

  showBar(step) {
    const button = (text, title, move) =>
      el("button", { type: "button", title, onclick: () => this.leave?.(move) }, text);
    const field = el("input", {
      type: "text",
      inputmode: "numeric",
      "aria-label": "Go to number",
      placeholder: "Go to…",
    });
    const onsubmit = (event) => {
      event.preventDefault();
      if (+field.value >= 1) this.leave?.({ number: Math.floor(field.value) });
    };
    this.bar = english(
      "nav",
      { class: "work", "aria-label": "Your work" },
      button("‹ Back", "Page Up, or Alt and ↑", { by: -1 }),
      button("Next ›", "Page Down, or Alt and ↓", { by: 1 }),
      button("Next to do", null, {}),
      el("form", { onsubmit }, field),
      el("button", { type: "button", onclick: () => this.showInstructions(step) }, "Instructions"),
      this.answer,
      this.saved,
      this.notice,
    );
    document.querySelector("header").after(this.bar);
    this.showStatus();
  }

  async showInstructions({ position }) {
    const before = this.session.opening.instructions.filter((each) => each < position);
    const pages = await Promise.all(before.map((each) => this.batches.step(each)));
    const prose = el("div", { class: "prose" });
    prose.innerHTML =
      pages.map((each) => each?.html ?? "").join("") || "<p>This study has no instructions.</p>";
    const close = english(
      "div",
      { class: "actions" },
      el("button", { class: "primary", type: "button", onclick: () => dialog.close() }, "Close"),
    );
    const dialog = el(
      "dialog",
      {
        "aria-label": "Instructions",
        onclose: () => (dialog.remove(), document.querySelector("[data-focus]")?.focus()),
      },
      prose,
      close,
    );
    document.body.append(dialog);
    dialog.showModal();
  }

  /** Shows the last screen. Handing in ends all revising, so it has no key that could be hit by mistake. */
  async atTheEnd() {
    if (!this.session.isLive || this.session.declined) return {};
    await this.page.waitFor(
      this.session.until(() => !this.session.queue.size || !this.session.takesAnswers),
      "saving",
    );
    const [first, ...others] = [...new Set([...this.unsaved, ...this.batches.toDo()])];
    const left = this.unsaved.length
      ? `${this.currentNotice[0]} You have ${counted(others.length + 1, "item")} to go back to.`
      : `You passed over ${counted(others.length + 1, "item")}. What you have done is saved.`;
    const [title, text] = first
      ? ["You have reached the end", left]
      : [
          "You have done them all",
          "Everything is saved. You can still go back and revise, now or another day. Once you hand it in, you cannot.",
        ];
    document.body.className = "";
    const { response } = await ui.ask((reply) => {
      const back = ui.option({ response: { by: -1 }, key: "ArrowLeft" }, reply, "Go back and revise");
      ui.onKey((key, event) => key === "PageUp" && reply({ by: -1 }, event));
      const onwards = first
        ? ui.option(
            { response: { to: first }, key: "Enter", class: "primary" },
            reply,
            "Go to the first of them",
          )
        : ui.option({ response: { handsIn: true }, class: "primary" }, reply, "Hand in my work");
      return [
        english(
          "div",
          { class: "message" },
          el("h2", {}, title),
          el("p", {}, text),
          el("div", { class: "actions" }, onwards, back),
        ),
      ];
    });
    return response;
  }
}

/** Resolves to the participation's outcome. */
export default (session, page) => new Course(session, page).run();
