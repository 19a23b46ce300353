// A control for each kind of description. Each takes the form, the description and the path of its value.

import { el } from "../dom.js";

const asList = (value) => [value ?? []].flat();
const isTrue = (value) => /^(true|yes|on|1)$/i.test(String(value));
// A field's help is a docstring, which sets code in backticks.
const withCode = (help) => help.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part));
const helpOf = (form, { help }, path) =>
  help && el("p", { class: "quiet", id: form.id(path, "help") }, withCode(help));
export const option = (value, label, chosen) =>
  el("option", { value, selected: value === chosen && "" }, label);
export const button = (label, onclick, attributes = {}) =>
  el("button", { type: "button", class: "small", onclick, ...attributes }, label);

export function picker(label, name, attributes, take) {
  const onchange = ({ target }) => {
    if (target.files[0]) take(...target.files);
    target.value = "";
  };
  return el(
    "label",
    { class: "button small picker" },
    label,
    el("input", {
      type: "file",
      class: "sr-only",
      "aria-label": `${label}: ${name}`,
      onchange,
      ...attributes,
    }),
  );
}

export function labelled(form, description, path, control, ...rest) {
  control.id = form.id(path);
  control.setAttribute("aria-describedby", `${form.id(path, "help")} ${form.id(path, "fault")}`);
  return el(
    "div",
    { class: "field" },
    el("label", { for: control.id }, description.label),
    control,
    ...rest,
    helpOf(form, description, path),
  );
}

export function grouped(form, description, path, nodes, kind = "field") {
  const legend = description.label && el("legend", {}, description.label);
  return el(
    "fieldset",
    { class: legend && kind },
    legend,
    helpOf(form, description, path),
    el("div", { class: "faults" }),
    nodes,
  );
}

function unchosen({ input, kind, required }) {
  if (input === "column") return "(none)";
  return required ? "(choose)" : kind === "second_table" ? "(none)" : "(automatic)";
}

export function select(form, description, path, choices) {
  const chosen = String(form.get(path) ?? "");
  const fallback = choices.find(([value]) => value === String(description.default));
  const listed = fallback ? choices : [["", unchosen(description)], ...choices];
  if (chosen && !listed.some(([value]) => value === chosen)) listed.push([chosen, chosen]);
  const options = listed.map(([value, label]) => option(value, label, chosen || fallback?.[0]));
  return labelled(
    form,
    description,
    path,
    el("select", { onchange: ({ target }) => form.set(path, target.value) }, options),
  );
}

function text(form, description, path) {
  const { input, help, kind } = description;
  const columns = form.columns(path, input);
  if (input === "column" && columns.length)
    return select(
      form,
      description,
      path,
      columns.map((name) => [name, name]),
    );
  const offers =
    input === "template"
      ? columns.map((name) => `{${name}}`)
      : /\bcolumn\b/.test(help) && kind === "text"
        ? columns
        : [];
  const value = String(form.get(path) ?? "");
  const control = el(value.includes("\n") ? "textarea" : "input", {
    dir: "auto",
    autocomplete: "off",
    placeholder: description.default,
    inputmode: kind === "number" && "decimal",
    class: kind === "number" && "short",
    list: offers.length > 0 && !value.includes("\n") && form.id(path, "offers"),
    oninput: () =>
      form.set(
        path,
        kind === "number" ? control.value.trim().replace(/^(-?\d*),(\d{1,2})$/, "$1.$2") : control.value,
      ),
  });
  control.value = value;
  const datalist =
    offers.length > 0 &&
    el(
      "datalist",
      { id: form.id(path, "offers") },
      offers.map((each) => option(each)),
    );
  return labelled(form, description, path, control, datalist);
}

function boolean(form, description, path) {
  const value = form.get(path);
  if (description.default == null) {
    const node = select(form, description, path, [
      ["true", "Yes"],
      ["false", "No"],
    ]);
    if (value != null) node.querySelector("select").value = String(isTrue(value));
    return node;
  }
  const onchange = ({ target }) =>
    form.set(path, target.checked === description.default ? null : String(target.checked));
  const box = el("input", {
    type: "checkbox",
    id: form.id(path),
    checked: isTrue(value ?? description.default) && "",
    onchange,
  });
  return el(
    "div",
    { class: "field" },
    el("label", {}, box, description.label),
    helpOf(form, description, path),
  );
}

function checkboxes(form, description, path, names) {
  const chosen = () => asList(form.get(path) ?? description.default);
  const boxes = [...new Set([...names, ...chosen()])].map((name, place) => {
    const onchange = ({ target }) =>
      form.set(path, target.checked ? [...chosen(), name] : chosen().filter((each) => each !== name));
    const box = el("input", {
      type: "checkbox",
      id: form.id(path, `box${place}`),
      checked: chosen().includes(name) && "",
      onchange,
    });
    return el("label", {}, box, el("bdi", {}, name));
  });
  return grouped(form, description, path, boxes);
}

function lines(form, description, path) {
  const isNumbers = description.item.kind === "number";
  const values = asList(form.get(path));
  const read = () =>
    control.value
      .split(isNumbers ? /[\s,;]+/ : "\n")
      .map((each) => each.trim())
      .filter(Boolean);
  const control = el(isNumbers ? "input" : "textarea", {
    dir: "auto",
    rows: !isNumbers && Math.min(8, Math.max(2, values.length + 1)),
    placeholder: isNumbers ? "With commas between" : "One to a line",
    oninput: () => form.set(path, read()),
  });
  control.value = values.join(isNumbers ? ", " : "\n");
  return labelled(form, description, path, control);
}

/** Buttons that move or remove one entry of the list at `path`. */
export function arrangers(form, path, place, name) {
  const entries = () => asList(form.get(path));
  const last = entries().length - 1;
  // At either end the button that was pressed is gone, so the other one takes the focus.
  const move = (to, id) => () =>
    form.reshape(
      path,
      entries().toSpliced(place, 1).toSpliced(to, 0, entries()[place]),
      form.id([...path, to], to === 0 ? "down" : to === last ? "up" : id),
    );
  const remove = () => {
    const entry = entries()[place];
    form.reshape(path, entries().toSpliced(place, 1), form.id(path, "add"));
    form.onRemove({ path, place, name, entry });
  };
  return el(
    "div",
    { class: "row arrangers" },
    place > 0 &&
      button("↑", move(place - 1, "up"), {
        id: form.id([...path, place], "up"),
        "aria-label": `Move ${name} up`,
      }),
    place < last &&
      button("↓", move(place + 1, "down"), {
        id: form.id([...path, place], "down"),
        "aria-label": `Move ${name} down`,
      }),
    button("Remove", remove, { "aria-label": `Remove ${name}` }),
  );
}

function list(form, description, path) {
  const { item } = description;
  const names =
    item.choices ?? (item.input === "column" || item.input === "block" ? form.columns(path, item.input) : []);
  if (names.length) return checkboxes(form, description, path, names);
  if (item.kind === "text" || item.kind === "number") return lines(form, description, path);
  const entries = asList(form.get(path));
  const noun =
    description.noun ??
    (item.kind === "list"
      ? "group"
      : item.tag && item.tag !== "type"
        ? item.tag
        : description.name.replace(/s$/, "").replaceAll("_", " "));
  const rows = entries.map((_, place) =>
    el(
      "div",
      { class: "entry" },
      arrangers(form, path, place, `${noun} ${place + 1}`),
      form.field({ ...item, label: item.kind === "list" && `Group ${place + 1}` }, [...path, place]),
    ),
  );
  const add = () =>
    form.reshape(
      path,
      [...asList(form.get(path)), (description.blank ?? blank)(item)],
      form.id([...path, entries.length], "kind"),
    );
  return grouped(form, description, path, [
    ...rows,
    button(`Add ${/^[aeiou]/.test(noun) ? "an" : "a"} ${noun}`, add, { id: form.id(path, "add") }),
  ]);
}

function map(form, description, path) {
  const isSeveral = description.item.kind === "list";
  const body = el("div");
  const save = () => {
    const pairs = [...body.children].map((row) =>
      [...row.querySelectorAll("input, textarea")].map((each) => each.value.trim()),
    );
    form.set(
      path,
      Object.fromEntries(
        pairs
          .filter(([key]) => key)
          .map(([key, value]) => [key, isSeveral ? value.split(/\s*\n\s*/) : value]),
      ),
    );
  };
  const addRow = ([key, value]) => {
    const name = el("input", {
      "aria-label": `${description.label}: name`,
      placeholder: "Name",
      list: form.id(path, "offers"),
      value: key,
      oninput: save,
    });
    const cell = el(isSeveral ? "textarea" : "input", {
      "aria-label": `${description.label}: value`,
      placeholder: isSeveral ? "Values, one to a line" : "Value",
      rows: isSeveral && 2,
      dir: "auto",
      oninput: save,
    });
    cell.value = asList(value).join("\n");
    const row = el(
      "div",
      { class: "row pair" },
      name,
      cell,
      button("Remove", () => (row.remove(), save())),
    );
    body.append(row);
    return name;
  };
  Object.entries(form.get(path) ?? {}).forEach(addRow);
  const offered = description.offers
    ? Object.entries(description.offers)
    : form.columns(path).map((each) => [each]);
  const offers = el(
    "datalist",
    { id: form.id(path, "offers") },
    offered.map(([name, label]) => option(name, label)),
  );
  return grouped(form, description, path, [
    body,
    offers,
    button("Add", () => addRow(["", ""]).focus(), { "aria-label": `Add to ${description.label}` }),
  ]);
}

function blank(description) {
  if (description.kind === "union")
    return { [description.tag]: description.default ?? description.variants[0].name };
  return description.kind === "list" ? [] : description.kind === "group" ? {} : "";
}

/** A part that can be left out altogether, such as a follow-up question. */
function withSwitch(form, description, path, draw) {
  const id = form.id(path, "switch");
  if (!description.optional) return grouped(form, description, path, draw(), "part");
  if (form.get(path) == null)
    return grouped(
      form,
      description,
      path,
      button("Add", () => form.reshape(path, blank(description), id), {
        id,
        "aria-label": `Add ${description.label}`,
      }),
    );
  return grouped(
    form,
    description,
    path,
    [
      ...draw(),
      button("Remove", () => form.reshape(path, null, id), {
        id,
        "aria-label": `Remove ${description.label}`,
      }),
    ],
    "part",
  );
}

/** Keeps only the keys of a value that these fields have. */
function fitting(value, fields) {
  const kept = fields.filter(({ name }) => value?.[name] != null);
  return Object.fromEntries(
    kept.map(({ name, kind, fields: inner }) => [
      name,
      kind === "group" ? fitting(value[name], inner) : value[name],
    ]),
  );
}

export function variantOf(form, { tag, variants, default: usual }, path) {
  const own = variants.find((each) => each.tag && form.get([...path, each.tag]) === each.name);
  const name = form.get([...path, tag]) ?? usual ?? variants[0].name;
  return own ?? variants.find((each) => !each.tag && each.name === name);
}

const keyOf = (variant) => variant && (variant.tag ? `${variant.tag}:${variant.name}` : variant.name);

/**
 * The menu of variants. What was typed for one variant is restored when it is chosen again. `alsoKeeps` has
 * the fields that the value has beside those of its variant.
 */
export function variantChooser(form, description, path) {
  const { tag, variants, alsoKeeps = [] } = description;
  const current = variantOf(form, description, path);
  const id = form.id(path, "kind");
  const onchange = ({ target }) => {
    const chosen = variants.find((each) => keyOf(each) === target.value);
    const shelf = { ...form.shelved.get(id), [keyOf(current)]: structuredClone(form.get(path)) };
    form.shelved.set(id, shelf);
    const shared = [...alsoKeeps.filter(({ name }) => name !== tag), { name: "undecided" }];
    // What both variants have comes from the value as it is now, so that a removed setting stays removed.
    const inBoth = [...shared, ...(current?.fields ?? [])].map(({ name }) => name);
    const { options, ...earlier } = shelf[target.value] ?? {};
    const restored = Object.fromEntries(Object.entries(earlier).filter(([key]) => !inBoth.includes(key)));
    const kept = fitting(form.get(path), [...chosen.fields, ...shared]);
    form.reshape(
      path,
      { [chosen.tag ?? tag]: chosen.name, ...restored, ...kept, ...(options && { options }) },
      id,
    );
  };
  const groups = [...new Set(variants.map((each) => each.group))].flatMap((group) => {
    const members = variants
      .filter((each) => each.group === group)
      .map((each) => option(keyOf(each), each.label, keyOf(current)));
    return group ? el("optgroup", { label: group }, members) : members;
  });
  const options = [!current && option("", "(choose)", ""), ...groups];
  const about = current?.about && el("p", { class: "quiet" }, current.about);
  return el(
    "div",
    { class: "field", "data-path": JSON.stringify([...path, tag]) },
    el("label", { for: id }, description.tag_label),
    el("select", { id, onchange }, options),
    about,
  );
}

function union(form, description, path) {
  if (!path.length) form.value[description.tag] ??= description.variants[0].name;
  return withSwitch(form, description, path, () => {
    const { fields, tag = description.tag } = variantOf(form, description, path) ?? {};
    const known = fields && [tag, ...fields.map(({ name }) => name)];
    return [variantChooser(form, description, path), ...(fields ? form.fields(fields, path, { known }) : [])];
  });
}

function either(form, description, path) {
  const value = form.get(path);
  const kind = Array.isArray(value)
    ? "list"
    : value && typeof value === "object" && !("file" in value)
      ? "group"
      : "text";
  const shape = description.shapes.find((each) => each.kind === kind) ?? description.shapes[0];
  const id = form.id(path, "shape");
  const others = description.shapes
    .filter((each) => each !== shape)
    .map((other) => {
      const change = () => {
        const shelf = { ...form.shelved.get(id), [shape.kind]: form.get(path) };
        form.shelved.set(id, shelf);
        form.set(path, shelf[other.kind] ?? blank(other), { keep: other.kind !== "text" });
        form.redraw(id);
      };
      return button(`${other.choice} instead`, change, { id, class: "link" });
    });
  const node = form.field({ ...description, ...shape }, path);
  node.append(...others);
  return node;
}

export const CONTROLS = {
  text,
  number: text,
  boolean,
  list,
  map,
  union,
  either,
  choice: (form, description, path) =>
    select(
      form,
      description,
      path,
      description.choices.map((each) => [each, each]),
    ),
  second_table: (form, description, path) => select(form, description, path, form.tables),
  group: (form, description, path) =>
    withSwitch(form, description, path, () => form.fields(description.fields, path)),
  stray: (form, _, path) =>
    el(
      "div",
      { class: "field" },
      el("code", {}, `${path.at(-1)}: ${JSON.stringify(form.get(path))} `),
      button("Remove", () => form.reshape(path, null)),
    ),
};
