// The editor's controls for files other than tables: pages and texts to write, and files to upload.

import { button, grouped, labelled, picker } from "../forms/controls.js";
import { el } from "../dom.js";
import { freeName } from "./merge.js";
import { follow } from "./tables.js";

export function inputsFor(draft) {
  function page(form, description, path) {
    const write = () => {
      const name = form.get(path) || newPage(draft, path.at(-1));
      draft.content.pages[name] = box.value;
      form.set(path, box.value || description.required ? name : null);
    };
    const box = el("textarea", { dir: "auto", rows: description.required ? 8 : 3, oninput: write });
    box.value = draft.content.pages[form.get(path)] ?? "";
    const addPicture = (file) => {
      if (!form.get(path)) form.set(path, newPage(draft, path.at(-1)));
      const [name, at] = [String(form.get(path)), box.selectionEnd];
      const up = "../".repeat(name.replace(/^\.\//, "").split("/").length - 1);
      draft.upload({ file }, (reply) => {
        const written = draft.content.pages[name] ?? "";
        draft.content.pages[name] =
          `${written.slice(0, at)}\n![What the picture shows](${up}${reply.name})\n${written.slice(at)}`;
        form.redraw();
      });
    };
    const hint = el(
      "span",
      { class: "quiet" },
      "## begins a heading, **this** is bold, and an empty line begins a paragraph.",
    );
    const tools = el(
      "div",
      { class: "row" },
      picker("Add a picture", description.label, { accept: ".png,.jpg,.jpeg,.gif,.webp" }, addPicture),
      hint,
    );
    return labelled(form, { ...description, help: "" }, path, box, tools);
  }

  /** The control for uploading one or more files other than tables. */
  function files(form, description, path) {
    const names = () => [form.get(path) ?? []].flat();
    const id = form.id(path, "file");
    const keep = (kept) => form.reshape(path, kept.length > 1 ? kept : kept[0], id);
    const take = (...chosen) => {
      const pathNow = follow(form, path);
      const add = ({ name }) =>
        pathNow() &&
        form.reshape(
          pathNow(),
          form.get(pathNow()) ? [form.get(pathNow()), name].flat() : name,
          form.id(pathNow(), "file"),
        );
      for (const file of chosen) draft.upload({ file }, add);
    };
    const row = (name, place) =>
      el(
        "div",
        { class: "row pair" },
        el("strong", {}, el("bdi", {}, String(name))),
        button("Remove", () => keep(names().toSpliced(place, 1)), { "aria-label": `Remove ${name}` }),
      );
    const hint = el("span", { class: "quiet" }, "Compress a whole folder into one zip file first.");
    return grouped(form, description, path, [
      ...names().map(row),
      el("div", { class: "row" }, picker("Add files", description.label, { id, multiple: "" }, take), hint),
    ]);
  }

  /** The control for a plain text file. The study names the file only while it differs from `usual`. */
  function text(form, description, path) {
    const { usual = "" } = description;
    let name = form.get(path);
    const write = () => {
      name ||= newPage(draft, path.at(-1), ".txt");
      draft.content.pages[name] = box.value;
      form.set(path, box.value.trim() && box.value !== usual ? name : null);
    };
    const box = el("textarea", {
      dir: "auto",
      rows: Math.max(3, usual.split("\n").length + 2),
      placeholder: usual,
      oninput: write,
    });
    box.value = draft.content.pages[name] ?? usual;
    return labelled(form, description, path, box);
  }

  function texts(form, description, path) {
    const usuals = new Map(description.texts);
    const box = (label) =>
      form.field(usuals.has(label) ? { input: "text", label, usual: usuals.get(label) } : { kind: "stray" }, [
        ...path,
        label,
      ]);
    const boxes = [...new Set([...usuals.keys(), ...Object.keys(form.get(path) ?? {})])].map(box);
    const hint = el(
      "p",
      { class: "quiet" },
      "Florp fills in the words in braces. Empty a box to have its usual prompt back.",
    );
    return el(
      "div",
      {},
      form.fold(
        form.id(path, "more"),
        "Reword the prompts for language models",
        [hint, ...boxes],
        Boolean(form.get(path)),
      ),
    );
  }

  return { page, files, text, texts };
}

export function newPage(draft, stem, ending = ".md") {
  const name = freeName(stem, [...draft.state.files, ...Object.keys(draft.content.pages)], ending);
  draft.content.pages[name] = "";
  return name;
}
