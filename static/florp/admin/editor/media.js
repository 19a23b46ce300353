// "Pictures and sounds": the draft's media, to add, look at, play, replace and remove.

import { button, picker } from "../forms/controls.js";
import { el, send } from "../dom.js";
import { MediaUploads } from "./media_uploads.js";
import { scrollingTable } from "./tables.js";

const TITLE = "Pictures and sounds";
const ROWS_AT_ONCE = 50;
const MOST_FAILURES_SHOWN = 10;

const files = (count) => `${count.toLocaleString("en")} ${count === 1 ? "file" : "files"}`;
const sizeOf = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);
const folded = (name) => name.normalize("NFC").toLowerCase();
const isMedium = ({ name, type }) => !name.startsWith(".") && /^(image|audio|video)\//.test(type);

function player({ name, kind, digest }, address) {
  const src = address + digest;
  return kind === "picture"
    ? el("a", { href: src, target: "_blank" }, el("img", { src, alt: `Open ${name}`, loading: "lazy" }))
    : el(kind, { src, controls: "", preload: "none", "aria-label": name });
}

function factsOf({ width, height, seconds, size, unused }) {
  const facts = [width && `${width} × ${height}`, seconds && `${seconds.toFixed(1)} s`, sizeOf(size)];
  return [...facts, unused && "not used"].filter(Boolean).join(" · ");
}

/** It stays in the page while the form is drawn again, so that nothing stops playing. */
export class MediaControl {
  constructor(draft) {
    Object.assign(this, { draft, listing: { files: [] }, shown: ROWS_AT_ONCE });
    this.uploads = new MediaUploads(draft, () => this.showProgress());
    const take = (chosen) =>
      this.uploads.add(chosen.map((file) => ({ file, name: file.webkitRelativePath || file.name })));
    this.progress = el("progress", { max: 1, "aria-label": "Uploading", hidden: "" });
    this.status = el("p", { role: "status", tabindex: -1 });
    this.failures = el("div", { role: "alert" });
    this.search = el("input", {
      type: "search",
      placeholder: "Find a file",
      "aria-label": "Find a file",
      hidden: "",
      oninput: () => this.showFiles(),
    });
    this.list = el("div");
    this.node = el(
      "section",
      { class: "card media", "aria-label": TITLE, hidden: "" },
      el("h3", {}, TITLE),
      el(
        "p",
        { class: "quiet" },
        "If your table names files, such as dog.png, add or drop them here. " +
          "PNG, JPEG, MP3, WAV and MP4 work everywhere. A file replaces one of the same name.",
      ),
      el(
        "div",
        { class: "row" },
        picker("Add files or a zip", TITLE, { multiple: "" }, (...chosen) => take(chosen)),
        picker("Add a folder", TITLE, { webkitdirectory: "" }, (...chosen) => take(chosen.filter(isMedium))),
        this.search,
      ),
      this.progress,
      this.status,
      this.failures,
      this.list,
    );
    for (const name of ["dragover", "dragleave", "drop"])
      this.node.addEventListener(name, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        this.node.classList.toggle("dropping", name === "dragover");
        if (name === "drop") take([...event.dataTransfer.files]);
      });
  }

  async show(isShown) {
    this.node.hidden = !isShown;
    this.showProgress();
    const { media, design } = this.draft.state;
    const stamp = JSON.stringify([media, Boolean(design)]);
    if (!isShown || stamp === this.stamp) return;
    this.stamp = stamp;
    const listing = media.files ? await send(`${this.draft.url}media`) : { ok: true, files: [] };
    if (stamp !== this.stamp) return;
    if (!listing.ok) return void (this.stamp = null);
    this.listing = listing;
    this.showFiles();
  }

  showProgress() {
    const { isBusy, report, failed } = this.uploads;
    this.progress.hidden = !isBusy;
    if (!report) return;
    this.progress.value = report.share;
    const said = isBusy
      ? [report.share < 1 ? "Uploading…" : "Checking the files…"]
      : [
          (report.added || !report.replaced) && `Added ${files(report.added)}.`,
          report.replaced && `Replaced ${files(report.replaced)}.`,
          report.faults && `${files(report.faults)} cannot be used.`,
        ];
    const words = said.filter(Boolean).join(" ");
    if (words !== this.said) this.status.textContent = this.said = words;
    if (this.failedShown === failed && this.failuresShown === failed.length) return;
    [this.failedShown, this.failuresShown] = [failed, failed.length];
    const line = ({ name, reason }) => el("li", {}, el("bdi", {}, name), `: ${reason}`);
    const note = el(
      "div",
      { class: "note error" },
      el("p", {}, `${files(failed.length)} could not be added.`),
      el("ul", {}, failed.slice(0, MOST_FAILURES_SHOWN).map(line)),
      failed.some(({ mayPass }) => mayPass) &&
        button("Try again", () => (this.uploads.tryAgain(), this.status.focus())),
    );
    this.failures.replaceChildren(failed.length ? note : "");
  }

  showFiles() {
    const all = this.listing.files;
    this.search.hidden = all.length <= 10;
    const wanted = this.search.hidden ? "" : folded(this.search.value.trim());
    const found = all.filter(({ name }) => folded(name).includes(wanted));
    const rows = found.slice(0, this.shown).map((file) => this.row(file));
    const bytes = all.reduce((sum, { size = 0 }) => sum + size, 0);
    const spare = all.filter(({ unused }) => unused).map(({ name }) => name);
    const more = () => {
      const { scrollTop } = this.list.firstChild;
      this.shown += ROWS_AT_ONCE;
      this.showFiles();
      this.list.firstChild.focus();
      this.list.firstChild.scrollTop = scrollTop;
    };
    const foot = el(
      "div",
      { class: "row" },
      el("span", { class: "quiet" }, `${files(all.length)}, ${sizeOf(bytes)}`),
      found.length > rows.length && button("Show more", more),
      spare.length > 0 &&
        el(
          "span",
          { class: "quiet" },
          `No table or page names ${files(spare.length)}, which will not be kept with the study.`,
        ),
    );
    const table = scrollingTable("The files", ["File", "Preview", "Change"], rows);
    this.list.replaceChildren(...(all.length ? [table, foot] : []));
  }

  row(file) {
    const { name, fault } = file;
    const replace = (chosen) => (this.uploads.add([{ file: chosen, name }]), this.status.focus());
    return el(
      "tr",
      { class: fault && "error" },
      el(
        "td",
        { colspan: fault && 2 },
        el("strong", {}, el("bdi", {}, name)),
        el("div", { class: !fault && "quiet" }, fault ?? factsOf(file)),
      ),
      !fault && el("td", {}, player(file, this.listing.address)),
      el(
        "td",
        {},
        el(
          "div",
          { class: "row" },
          picker("Replace", name, {}, replace),
          button("Remove", () => this.remove(name), { "aria-label": `Remove ${name}` }),
        ),
      ),
    );
  }

  async remove(name) {
    const reply = await this.draft.inTurn(() => send(`${this.draft.url}media/remove`, { names: [name] }));
    if (!reply.ok) return this.draft.refuse(`${name} was not removed. ${reply.detail}`);
    this.status.textContent = `Removed ${name}.`;
    this.status.focus({ preventScroll: true });
    await this.draft.refresh();
  }
}
