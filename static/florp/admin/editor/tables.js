// The editor's control for a table: uploading or pasting it, and showing how it was read.

import { button, grouped, picker } from "../forms/controls.js";
import { el, send } from "../dom.js";
import { same, textsIn } from "./merge.js";
import { roleMenu, wordsMenu } from "./column_roles.js";

const ENCODINGS = {
  "utf-8": "Unicode (UTF-8)",
  cp1252: "Western European",
  mac_roman: "Western European (Mac)",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp1257: "Baltic",
  cp1258: "Vietnamese",
  cp874: "Thai",
  cp932: "Japanese (Shift-JIS)",
  gb18030: "Chinese, simplified",
  cp950: "Chinese, traditional",
  cp949: "Korean",
};
const ACCEPTED = ".csv,.tsv,.txt,.xlsx,.gz,.conllu,.conllulex,.parquet,.jsonl,.xml,.zip";

export const viewAt = (draft, path) => draft.state.tables.find((view) => view.path.join() === path.join());
/** A study file names a table by its file alone, or with a `sheet`, an `encoding` or `wide`. */
const asSource = (named) => (typeof named === "object" && named ? named : { file: named });

function withKeys(named, keys) {
  const source = Object.entries({ ...asSource(named), ...keys }).filter(([, value]) => value);
  return source.length > 1 ? Object.fromEntries(source) : source[0][1];
}

export function scrollingTable(label, headings, rows) {
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((each) =>
        el("th", { scope: "col" }, typeof each === "string" ? el("bdi", {}, each) : each),
      ),
    ),
  );
  return el(
    "div",
    { class: "scrolls short", tabindex: 0, role: "region", "aria-label": label },
    el("table", {}, head, el("tbody", {}, rows)),
  );
}

/** Applies guessed settings to a block. `path` leads to the block's table. */
function takeGuess(form, path, guess, named = form.get(path)) {
  for (const [key, value] of Object.entries(guess ?? {})) form.set([...path.slice(0, -1), key], value);
  form.reshape(path, guess?.items ?? named, form.id(path, guess?.items?.generate ? "shape" : "file"));
}

/** Returns a function that gives this path after blocks have moved, or null if its block is gone. */
export function follow(form, path) {
  const { name } = form.get(path.slice(0, 2));
  return () => {
    const place = form.value.blocks.findIndex((block) => block?.name === name);
    return place < 0 ? null : path.with(1, place);
  };
}

export class Tables {
  constructor(draft, schema, addMedia) {
    Object.assign(this, { draft, schema, addMedia, pasted: new Map(), scrolled: new Map() });
  }

  control(form, description, path) {
    const named = form.get(path);
    const { file } = asSource(named);
    const id = form.id(path, "file");
    const take = (chosen) => this.upload(form, path, chosen);
    const placeholder = "Copy the cells in your spreadsheet, with their header, and paste them here.";
    const box = el("textarea", {
      id: `${id}-box`,
      class: "paste",
      rows: 6,
      "aria-label": `Paste ${description.label}`,
      placeholder,
      oninput: () => this.pasted.set(id, box.value),
    });
    box.value = this.pasted.get(id) ?? "";
    const use = () =>
      box.value.trim() &&
      take(new File([box.value], `${path.at(-1)}.${box.value.includes("\t") ? "tsv" : "csv"}`));
    const node = grouped(form, description, path, [
      el(
        "div",
        { class: "row" },
        file && el("strong", {}, el("bdi", {}, String(file))),
        picker(
          file ? "Replace the table" : "Upload a table",
          description.label,
          { id, accept: ACCEPTED },
          take,
        ),
        file &&
          !description.required &&
          button("Remove", () => form.reshape(path, null, id), {
            "aria-label": `Remove ${description.label}`,
          }),
        !file && el("span", { class: "quiet" }, "Excel, CSV or TSV, with a header row."),
      ),
      el("div", { "data-table": JSON.stringify(path), "data-label": description.label }),
      form.fold(`${id}-paste`, "Paste instead", [box, button("Use this table", use)]),
    ]);
    node.addEventListener(
      "dragover",
      (event) =>
        event.dataTransfer.types.includes("Files") &&
        (event.preventDefault(), node.classList.add("dropping")),
    );
    node.addEventListener("dragleave", () => node.classList.remove("dropping"));
    node.addEventListener(
      "drop",
      (event) =>
        event.dataTransfer.files[0] &&
        (event.preventDefault(), node.classList.remove("dropping"), take(event.dataTransfer.files[0])),
    );
    return node;
  }

  upload(form, path, file) {
    const [named, pathNow, id] = [structuredClone(form.get(path)), follow(form, path), form.id(path, "file")];
    const old = asSource(named).file;
    const block = path.slice(2).join() === "items" ? JSON.stringify(form.get(path.slice(0, -1))) : null;
    // A workbook whose sheets are several of the tables is replaced for them all only if it keeps its name.
    const replaces =
      old && (textsIn(form.value).filter((each) => each === old).length === 1 || file.name === old)
        ? old
        : null;
    const source = typeof named === "object" ? JSON.stringify(named) : null;
    return this.draft.upload({ file, block, replaces, source }, (reply) => {
      const at = pathNow();
      if (!at)
        return void (this.draft.refusal = `${file.name} was not used, because its block has been removed or renamed.`);
      const isOvertaken = reply.overtaken || !same(form.get(at), named);
      if (
        isOvertaken &&
        !confirm(`Someone else has just replaced this table. Use ${file.name} instead of theirs?`)
      )
        return;
      this.pasted.delete(id);
      form.opened.delete(`${id}-paste`);
      takeGuess(form, at, reply.guess, reply.source);
    });
  }

  /** Another sheet, encoding or shape gives other columns, so their roles are guessed again. */
  async readAs(form, path, named) {
    form.reshape(path, named, document.activeElement?.id);
    if (path.slice(2).join() !== "items") return;
    const pathNow = follow(form, path);
    const reply = await send(`${this.draft.url}guess`, { block: form.get(path.slice(0, 2)) });
    if (reply.guess && pathNow() && same(form.get(pathNow()), named)) takeGuess(form, pathNow(), reply.guess);
  }

  /** Tables are drawn apart from the form, so that one can change while someone types. */
  show(form) {
    for (const slot of form.container.querySelectorAll("[data-table]")) {
      const path = JSON.parse(slot.dataset.table);
      const [view, block] = [viewAt(this.draft, path), form.get(path.slice(0, 2))];
      const workbook = !form.get(path) && viewAt(this.draft, [...path.slice(0, 2), "items"]);
      if (slot.drawn === (slot.drawn = JSON.stringify([view, block, workbook?.sheets]))) continue;
      const { id: focus } = document.activeElement;
      const scrolled = this.scrolled.get(slot.dataset.table);
      const nodes =
        view && form.get(path)
          ? this.view(form, view, slot.dataset.label)
          : [workbook && this.otherSheets(form, path, workbook, slot.dataset.label)];
      slot.replaceChildren(...nodes.filter(Boolean));
      const region = slot.querySelector(".scrolls");
      region?.addEventListener("scroll", () => this.scrolled.set(slot.dataset.table, region.scrollLeft));
      if (region && scrolled) region.scrollLeft = scrolled;
      if (focus) slot.querySelector(`#${CSS.escape(focus)}`)?.focus({ preventScroll: true });
    }
  }

  /** Offers the other sheets of the items' workbook for the block's other tables. */
  otherSheets(form, path, { file, sheet, sheets = [] }, label) {
    const others = sheets.filter((each) => each !== sheet).map((each) => [each, each]);
    return (
      others.length > 0 &&
      el(
        "div",
        { class: "row" },
        chooser(
          form.id(path, "sheet"),
          `Or a sheet of ${file}`,
          label,
          [["", "(none)"], ...others],
          "",
          (each) => form.reshape(path, { file, sheet: each }, form.id(path, "sheet")),
        ),
      )
    );
  }

  view(form, view, label) {
    const { path, sheets = [], rows } = view;
    const source = asSource(form.get(path));
    const readAs = (keys) => this.readAs(form, path, withKeys(source, keys));
    const sheet = source.sheet ?? view.sheet ?? "";
    const sheetChoices = [...new Set([sheet, ...sheets])].map((each) => [each, each || "(choose)"]);
    const isGuessed = source.encoding || (view.encoding && !view.encoding.toLowerCase().startsWith("utf"));
    const encodings = [
      ["", source.encoding ? "(automatic)" : view.encoding],
      ...Object.entries({ ...(source.encoding && { [source.encoding]: source.encoding }), ...ENCODINGS }),
    ];
    return [
      el(
        "div",
        { class: "row" },
        sheetChoices.length > 1 &&
          chooser(form.id(path, "sheet"), "Sheet", label, sheetChoices, sheet, (each) =>
            readAs({ sheet: each }),
          ),
        isGuessed &&
          chooser(form.id(path, "encoding"), "Encoding", label, encodings, source.encoding ?? "", (each) =>
            readAs({ encoding: each }),
          ),
        source.wide && button("Undo the reshaping", () => readAs({ wide: null })),
      ),
      ...(view.warnings ?? []).map((words) => el("p", { class: "note" }, words)),
      ...(rows ? this.rows(form, view, label) : []),
      this.draft.state.faults.some((each) => each.code === "no_such_medium" && same(each.path, path)) &&
        el(
          "p",
          {},
          "This table names files that the study lacks. ",
          picker("Add the files", label, { multiple: "" }, (...files) => this.addMedia(files)),
        ),
      view.reshaped &&
        el(
          "p",
          {},
          `Is each of ${view.reshaped.items.wide.columns.map((each) => `“${each}”`).join(", ")} a condition? `,
          button("Reshape to a row for each", () => takeGuess(form, path, view.reshaped)),
        ),
      view.guess &&
        el(
          "p",
          {},
          button("Guess the columns again", () => takeGuess(form, path, view.guess)),
        ),
    ];
  }

  rows(form, view, label) {
    const rows = view.rows.flatMap(({ number, cells, fault }) => [
      el(
        "tr",
        { class: fault && "error" },
        el("th", { scope: "row", class: "quiet" }, number),
        cells.map((cell) => el("td", { dir: "auto" }, cell)),
      ),
      ...(fault
        ? [
            el(
              "tr",
              { class: "error" },
              el("td", { class: "fault", colspan: cells.length + 1 }, `Row ${number}: ${fault}`),
            ),
          ]
        : []),
    ]);
    const shown = view.rows.some((row) => row.fault)
      ? " Those with a fault come first."
      : view.rows.length < view.count
        ? ` Here are the first ${view.rows.length}.`
        : "";
    const said = `Florp read ${view.count.toLocaleString("en")} row${view.count === 1 ? "" : "s"}.${shown}`;
    const headings = view.columns.map((column) =>
      el("div", { class: "heading" }, el("bdi", {}, column), this.menuFor(form, view, column)),
    );
    return [
      el("p", { class: "quiet" }, said),
      scrollingTable(`${label}, as read`, ["Row", ...headings], rows),
    ];
  }

  /** A block's other tables take their roles from its items, and an annotation task names its own columns. */
  menuFor(form, view, column) {
    const key = view.path.slice(2).join(".");
    if (key === "items.words") return wordsMenu(form, view, column);
    if (key !== "items") return null;
    const taskOf = (name) => this.schema.blocks.task.variants.find((each) => each.name === name);
    const optionsOf = (task) => taskOf(task)?.fields.find(({ name }) => name === "options").fields ?? [];
    const { task, trial } = form.get(view.path.slice(0, 2)) ?? {};
    if (!trial && (taskOf(task)?.fixed_columns ?? true)) return null;
    return roleMenu(form, view, column, (name) => optionsOf(name).map((each) => each.name));
  }
}

function chooser(id, label, table, choices, chosen, choose) {
  const options = choices.map(([value, words]) =>
    el("option", { value, selected: value === chosen && "" }, words),
  );
  return el(
    "label",
    {},
    `${label} `,
    el(
      "select",
      { id, "aria-label": `${label}: ${table}`, onchange: ({ target }) => choose(target.value) },
      options,
    ),
  );
}
