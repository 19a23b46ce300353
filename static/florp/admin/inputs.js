// The editor's controls for files: a table to upload or paste, a page or a text to write, and others to upload.

import { button, grouped, labelled } from "./controls.js";
import { el } from "./dom.js";

const samePath = (a, b) => a.join() === b.join();
export const viewAt = (draft, path) => draft.state.tables.find((view) => samePath(view.path, path));
const usesOf = (value, name) => (typeof value === "object" && value ? Object.values(value).reduce((sum, each) => sum + usesOf(each, name), 0) : +(value === name));

export function scrollingTable(label, headings, rows) {
  const head = el("thead", {}, el("tr", {}, headings.map((each) => el("th", { scope: "col" }, el("bdi", {}, each)))));
  return el("div", { class: "scrolls short", tabindex: 0, role: "region", "aria-label": label }, el("table", {}, head, el("tbody", {}, rows)));
}

function tableView(view, label) {
  if (!view?.rows) return [];
  const rows = view.rows.flatMap(({ number, cells, fault }) => [
    el("tr", { class: fault && "error" }, el("th", { scope: "row", class: "quiet" }, number), cells.map((cell) => el("td", { dir: "auto" }, cell))),
    ...(fault ? [el("tr", { class: "error" }, el("td", { class: "fault", colspan: cells.length + 1 }, `Row ${number}: ${fault}`))] : []),
  ]);
  const shown = view.rows.some((row) => row.fault) ? " Those with a fault come first." : view.rows.length < view.count ? ` Here are the first ${view.rows.length}.` : "";
  const said = `Florp read ${view.count.toLocaleString("en")} row${view.count === 1 ? "" : "s"}.${shown}`;
  return [el("p", { class: "quiet" }, said), scrollingTable(`${label}, as read`, ["Row", ...view.columns], rows)];
}

/** Tables are drawn apart from the form, so that one can change while someone types. */
export function showTables(form, draft) {
  for (const slot of form.container.querySelectorAll("[data-table]")) {
    const view = viewAt(draft, JSON.parse(slot.dataset.table));
    if (slot.drawn === (slot.drawn = JSON.stringify(view))) continue;
    slot.replaceChildren(...tableView(view, slot.dataset.label));
    if (view?.guess) slot.append(el("p", {}, button("Guess the columns again", () => takeGuess(form, view.path, view.guess))));
  }
}

/** `path` is that of a block's table. */
function takeGuess(form, path, guess, name = form.get(path)) {
  for (const [key, value] of Object.entries(guess ?? {})) form.set([...path.slice(0, -1), key], value);
  form.reshape(path, guess?.items ?? name, form.id(path, guess?.items ? "shape" : "file"));
}

function picker(label, name, attributes, take) {
  const onchange = ({ target }) => {
    if (target.files[0]) take(...target.files);
    target.value = "";
  };
  return el("label", { class: "button small picker" }, label, el("input", { type: "file", class: "sr-only", "aria-label": `${label}: ${name}`, onchange, ...attributes }));
}

export function inputsFor(draft) {
  const pasted = new Map();

  function table(form, description, path) {
    const name = form.get(path);
    const id = form.id(path, "file");
    const refusal = el("p", { class: "fault", role: "alert" });
    const take = async (file) => {
      refusal.textContent = "";
      const block = path.at(-1) === "items" ? JSON.stringify(form.get(path.slice(0, -1))) : null;
      const replaces = name && usesOf(form.value, name) === 1 ? name : null;
      const reply = await draft.act("files", { file, block, replaces });
      if (!reply.ok) return void (refusal.textContent = reply.detail);
      pasted.delete(id);
      form.opened.delete(`${id}-paste`);
      takeGuess(form, path, reply.guess, reply.name);
      await draft.review();
    };
    const box = el("textarea", { class: "paste", rows: 6, "aria-label": `Paste ${description.label}`, placeholder: "Copy the cells in your spreadsheet, with their header, and paste them here.", oninput: () => pasted.set(id, box.value) });
    box.value = pasted.get(id) ?? "";
    const use = () => box.value.trim() && take(new File([box.value], `${path.at(-1)}.${box.value.includes("\t") ? "tsv" : "csv"}`));
    const node = grouped(form, description, path, [
      el(
        "div",
        { class: "row" },
        name && el("strong", {}, el("bdi", {}, String(name))),
        picker(name ? "Replace the table" : "Upload a table", description.label, { id, accept: ".csv,.tsv,.txt,.xlsx,.gz,.conllu,.conllulex,.parquet,.jsonl,.xml,.zip" }, take),
        name && !description.required && button("Remove", () => form.reshape(path, null, id), { "aria-label": `Remove ${description.label}` }),
        !name && el("span", { class: "quiet" }, "Excel, CSV or TSV, with a header row."),
      ),
      refusal,
      el("div", { "data-table": JSON.stringify(path), "data-label": description.label }),
      form.fold(`${id}-paste`, "Paste instead", [box, button("Use this table", use)]),
    ]);
    node.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && (event.preventDefault(), node.classList.add("dropping")));
    node.addEventListener("dragleave", () => node.classList.remove("dropping"));
    node.addEventListener("drop", (event) => event.dataTransfer.files[0] && (event.preventDefault(), node.classList.remove("dropping"), take(event.dataTransfer.files[0])));
    return node;
  }

  function page(form, description, path) {
    const write = () => {
      const name = form.get(path) || newPage(draft, path.at(-1));
      draft.content.pages[name] = box.value;
      form.set(path, box.value || description.required ? name : null);
    };
    const box = el("textarea", { dir: "auto", rows: description.required ? 8 : 3, oninput: write });
    box.value = draft.content.pages[form.get(path)] ?? "";
    const refusal = el("p", { class: "fault", role: "alert" });
    const addPicture = async (file) => {
      const reply = await draft.act("files", { file });
      refusal.textContent = reply.ok ? "" : reply.detail;
      const up = "../".repeat(String(form.get(path) ?? "").replace(/^\.\//, "").split("/").length - 1);
      if (reply.ok) box.setRangeText(`\n![What the picture shows](${up}${reply.name})\n`, box.selectionEnd, box.selectionEnd, "end");
      if (reply.ok) write();
    };
    const hint = el("span", { class: "quiet" }, "## begins a heading, **this** is bold, and an empty line begins a paragraph.");
    const tools = el("div", { class: "row" }, picker("Add a picture", description.label, { accept: ".png,.jpg,.jpeg,.gif,.webp" }, addPicture), hint);
    return labelled(form, { ...description, help: "" }, path, box, tools, refusal);
  }

  /** Files that are no tables, one or several. */
  function files(form, description, path) {
    const names = () => [form.get(path) ?? []].flat();
    const id = form.id(path, "file");
    const keep = (kept) => form.reshape(path, kept.length > 1 ? kept : kept[0], id);
    const refusal = el("p", { class: "fault", role: "alert" });
    const take = async (...chosen) => {
      const added = [];
      for (const file of chosen) {
        const reply = await draft.act("files", { file });
        if (!reply.ok) return void (refusal.textContent = reply.detail);
        added.push(reply.name);
      }
      keep([...names(), ...added]);
    };
    const row = (name, place) =>
      el("div", { class: "row pair" }, el("strong", {}, el("bdi", {}, String(name))), button("Remove", () => keep(names().toSpliced(place, 1)), { "aria-label": `Remove ${name}` }));
    const hint = el("span", { class: "quiet" }, "Compress a whole folder into one zip file first.");
    return grouped(form, description, path, [...names().map(row), el("div", { class: "row" }, picker("Add files", description.label, { id, multiple: "" }, take), hint), refusal]);
  }

  /** A plain text file. It is named only while it says something other than `usual`. */
  function text(form, description, path) {
    const { usual = "" } = description;
    let name = form.get(path);
    const write = () => {
      name ||= newPage(draft, path.at(-1), ".txt");
      draft.content.pages[name] = box.value;
      form.set(path, box.value.trim() && box.value !== usual ? name : null);
    };
    const box = el("textarea", { dir: "auto", rows: Math.max(3, usual.split("\n").length + 2), placeholder: usual, oninput: write });
    box.value = draft.content.pages[name] ?? usual;
    return labelled(form, description, path, box);
  }

  function texts(form, description, path) {
    const usuals = new Map(description.texts);
    const box = (label) => form.field(usuals.has(label) ? { input: "text", label, usual: usuals.get(label) } : { kind: "stray" }, [...path, label]);
    const boxes = [...new Set([...usuals.keys(), ...Object.keys(form.get(path) ?? {})])].map(box);
    const hint = el("p", { class: "quiet" }, "Florp fills in the words in braces. Empty a box to have its usual prompt back.");
    return el("div", {}, form.fold(form.id(path, "more"), "Reword the prompts for language models", [hint, ...boxes], Boolean(form.get(path))));
  }

  return { table, page, files, text, texts };
}

/** The first of `stem`, `stem-2` and so on that is free. */
export function freeName(stem, taken, ending = "") {
  for (let number = 1; ; number++) {
    const name = `${stem}${number > 1 ? `-${number}` : ""}${ending}`;
    if (!taken.includes(name)) return name;
  }
}

export function newPage(draft, stem, ending = ".md") {
  const name = freeName(stem, [...draft.state.files, ...Object.keys(draft.content.pages)], ending);
  draft.content.pages[name] = "";
  return name;
}
