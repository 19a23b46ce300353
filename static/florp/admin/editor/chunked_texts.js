// Under a table that is read in chunks: its regions side by side, and a maze's distractors.

import { button } from "../forms/controls.js";
import { el, send } from "../dom.js";

const POLL_MS = 1000;
const isUnderWay = (job) => job?.state === "queued" || job?.state === "running";

export class ChunkedTexts {
  /** `table` draws a scrolling table from a label, headings and rows. */
  constructor(draft, table) {
    Object.assign(this, { draft, table, settings: {}, job: null });
  }

  view(form, view, label) {
    const { regions = [], distractors, path } = view;
    return [
      ...regions.flatMap((each) => this.regions(each)),
      distractors && path[2] === "items" && this.chooser(form, path),
      distractors?.rows.length > 0 && this.corrections(form, view, label),
    ];
  }

  regions({ question, columns, rows, unlike, warnings }) {
    const title = question ? `The regions of “${question}”` : "The regions";
    const row = (cells) =>
      el(
        "tr",
        { class: unlike.includes(cells[0]) && "error" },
        cells.map((cell) => el("td", { dir: "auto" }, cell)),
      );
    return [
      el("p", {}, el("strong", {}, `${title}. `), "Name one in a sentence like this: [verb: sent]."),
      ...warnings.map((words) => el("p", { class: "note warning" }, words)),
      this.table(title, columns, rows.map(row)),
    ];
  }

  chooser(form, path) {
    const id = form.id(path, "distractors");
    const setting = (name, attributes, value) =>
      el("input", {
        id: `${id}-${name}`,
        ...attributes,
        oninput: ({ target }) => (this.settings[name] = target[value] || undefined),
      });
    const options = [
      el(
        "p",
        {},
        el(
          "label",
          {},
          "Language model ",
          setting("model", { placeholder: "For English, GPT-2", value: this.settings.model }, "value"),
        ),
      ),
      el(
        "label",
        {},
        setting("replace", { type: "checkbox", checked: this.settings.replace && "" }, "checked"),
        " Replace the distractors that are there, with my edits",
      ),
    ];
    const status = el("div", { "data-distractors": id });
    this.drawStatus(status);
    this.watching ??= this.watch();
    return el(
      "div",
      {},
      el("p", {}, el("strong", {}, "Distractors. "), "A language model can choose any that the tables lack."),
      status,
      form.fold(`${id}-options`, "How to choose them", options),
    );
  }

  /** The button keeps its place and the focus as it turns into Cancel and back. */
  drawStatus(node) {
    const { job, refusal } = this;
    if (!node.firstChild) {
      const press = () => (isUnderWay(this.job) ? this.ask("distractors/cancel", {}) : this.choose());
      const own = button("", press, { id: node.dataset.distractors });
      const bar = el("progress", { max: 1, "aria-label": "Choosing distractors" });
      node.append(el("div", { class: "row" }, own, bar, el("span", { role: "status" })));
    }
    const [own, bar, words] = node.firstChild.children;
    own.textContent = isUnderWay(job) ? "Cancel choosing" : "Choose distractors";
    bar.style.display = isUnderWay(job) ? "" : "none";
    bar.value = job?.progress ?? 0;
    const usual = { queued: "Waiting to start.", running: "Starting.", cancelled: "Cancelled." };
    const stalled = job?.needs_a_worker && "No worker is taking jobs. Ask whoever runs this server.";
    words.textContent = refusal || stalled || job?.message || usual[job?.state] || "";
    words.className = refusal || job?.state === "failed" ? "fault" : "quiet";
  }

  async choose() {
    if (await this.draft.save()) await this.ask("distractors", { settings: this.settings });
  }

  async ask(route, body) {
    const reply = await send(this.draft.url + route, body);
    this.refusal = reply.ok ? null : reply.detail;
    await this.take(reply);
  }

  async watch() {
    await this.take(await send(`${this.draft.url}distractors`));
  }

  async take(reply) {
    const before = this.job;
    if (reply.ok) this.job = reply.job;
    clearTimeout(this.timer);
    if (isUnderWay(this.job)) this.timer = setTimeout(() => this.watch(), POLL_MS);
    else if (this.job?.state === "done" && (isUnderWay(before) || (before && before.id !== this.job.id)))
      await this.takeNewTables();
    document.querySelectorAll("[data-distractors]").forEach((node) => this.drawStatus(node));
  }

  /** Reloads the tables, without the notice that someone else has edited them. */
  async takeNewTables() {
    const { draft } = this;
    const [{ joinedWith }, { saved_by: by }] = [draft, draft.state];
    await draft.refresh();
    if (!by || draft.joinedWith === by) draft.joinedWith = joinedWith;
    draft.tell();
  }

  corrections(form, { path, file, sheet, distractors: { rows, count } }, label) {
    const named = form.get(path);
    const source = { file, sheet, encoding: named?.encoding ?? form.get([...path.slice(0, 2), "encoding"]) };
    const id = form.id(path, "corrections");
    const correct = async (row, column, text) => {
      const reply = await this.draft.act("distractors/correct", { source, column, row, text });
      if (reply.ok) await this.takeNewTables();
      else this.draft.refuse(reply.detail);
    };
    const entry = ({ number, column, text, distractors, weak }) =>
      el(
        "p",
        { class: "correction" },
        el("label", { for: `${id}-${number}-${encodeURIComponent(column)}`, dir: "auto" }, text),
        el("input", {
          id: `${id}-${number}-${encodeURIComponent(column)}`,
          dir: "auto",
          value: distractors,
          onchange: ({ target }) => correct(number, column, target.value),
        }),
        weak && el("span", { class: "quiet" }, `May fit the sentence: word ${weak}`),
      );
    const some = rows.length < count ? ` Here are the first ${rows.length} of ${count}.` : "";
    return form.fold(id, `Read and edit the distractors: ${label}`, [
      el("p", { class: "quiet" }, `Sentences with a weak distractor come first.${some}`),
      ...rows.map(entry),
    ]);
  }
}
