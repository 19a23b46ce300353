// What each column of a block's items is for, as a menu in the table's header.

import { el } from "../dom.js";
import { textsIn } from "./merge.js";

const asList = (value) => [value ?? []].flat();
const without = (list, column) => asList(list).filter((each) => each !== column);
const columnsIn = (template) =>
  [...String(template ?? "").matchAll(/\{\{|\}\}|\{([^{}]*)\}/g)].flatMap((found) =>
    found[1] ? [found[1].trim()] : [],
  );

/** A role whose option is a template with {column} in it. Any words around that are kept. */
const template = (key, label) => ({
  label,
  option: key,
  has: ({ options }, column) => columnsIn(options[key]).includes(column),
  give: ({ options }, column) => {
    const named = columnsIn(options[key]);
    options[key] =
      named.length === 1 ? options[key].replace(/(?<!\{)\{[^{}]*\}/, () => `{${column}}`) : `{${column}}`;
  },
  take: ({ options }, column) => {
    options[key] =
      columnsIn(options[key]).length > 1 ? options[key].replaceAll(`{${column}}`, "").trim() : null;
  },
});

const single = (part, key, label) => ({
  label,
  option: part === "options" && key,
  has: (block, column) => block[part][key] === column,
  give: (block, column) => (block[part][key] = column),
  take: (block) => (block[part][key] = null),
});

const several = (part, key, label) => ({
  label,
  option: part === "options" && key,
  has: (block, column) => asList(block[part][key]).includes(column),
  give: (block, column) => (block[part][key] = [...asList(block[part][key]), column]),
  take: (block, column) => (block[part][key] = without(block[part][key], column)),
});

const ROLES = {
  text: template("text", "Text"),
  context: template("context", "Context"),
  item: single("lists", "item", "Item"),
  factor: several("lists", "factors", "Factor"),
  list: single("lists", "column", "List"),
  choice: several("options", "choices", "Choice"),
  answer: single("options", "answer", "Right answer"),
  placeholder: template("placeholder", "Made-up word"),
  memory: single("options", "memory", "Memory question"),
};
const RIGHT_CHOICE = "choice answer";
const UNUSED = "unused";

/** Copies the block's `lists` and `options`, with Florp's defaults filled in. */
function partsOf(block, columns) {
  // A study file may spell a column in another case than its table does.
  const spelled = (name) => columns.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;
  const respell = (key, value) => (typeof value === "string" && key !== "design" ? spelled(value) : value);
  const lists = JSON.parse(JSON.stringify(block.lists ?? {}), respell);
  if (lists.design === "latin_square") lists.item ??= spelled("item");
  return { lists, options: { ...block.options } };
}

const rolesOf = (parts, column) => Object.keys(ROLES).filter((name) => ROLES[name].has(parts, column));

/** Derives the list design from the roles. A split is left alone, since it has its own settings. */
function withDesign(lists, before) {
  const isCrossed = ({ item, factors }) => Boolean(item) && asList(factors).length > 0;
  if (lists.design === "split" && !lists.column) return lists;
  const { item, factors, column } = lists;
  const showsAll = before.design === "all" && isCrossed(before);
  return {
    design: column ? "given" : isCrossed(lists) && !showsAll ? "latin_square" : null,
    item,
    factors,
    column,
  };
}

function chooseRole(form, path, view, column, chosen) {
  const block = form.get(path);
  const [before, parts] = [partsOf(block, view.columns), partsOf(block, view.columns)];
  const [had, wanted] = [rolesOf(parts, column), chosen === UNUSED ? [] : chosen.split(" ")];
  for (const name of had) if (!wanted.includes(name)) ROLES[name].take(parts, column);
  for (const name of wanted) if (!had.includes(name)) ROLES[name].give(parts, column);
  if (wanted.includes("choice")) {
    // The choices keep the order of the table, and replace those that it lacks.
    Object.assign(parts.options, {
      choices: view.columns.filter((each) => parts.options.choices.includes(each)),
      labels: null,
    });
  }
  const lists = withDesign(parts.lists, before.lists);
  const filled = (part) =>
    Object.fromEntries(Object.entries(part).filter(([, value]) => value != null && value.length !== 0));
  if ([...had, ...wanted].some((name) => !ROLES[name].option)) form.set([...path, "lists"], filled(lists));
  form.set([...path, "options"], filled(parts.options));
}

function menu(form, path, column, choices, current, choose) {
  const undecided = asList(form.get([...path, "undecided"]));
  const isDoubtful = undecided.includes(column);
  const id = form.id([...path, "role", column]);
  const onchange = ({ target }) => {
    form.set([...path, "undecided"], without(undecided, column));
    choose(target.value);
    form.redraw(id);
  };
  const guess = choices.find(([value]) => value === current)?.[1];
  const options = choices.map(([value, label]) =>
    el("option", { value, selected: !isDoubtful && value === current && "" }, label),
  );
  const asking = isDoubtful && el("option", { value: "", selected: "", disabled: "" }, `Choose (${guess}?)`);
  return el(
    "select",
    { id, "aria-label": `Role of ${column}`, "aria-invalid": isDoubtful && "true", onchange },
    asking,
    options,
  );
}

/** The menu for a column of the items at `view.path`. `options` names those that the block's task has. */
export function roleMenu(form, view, column, options) {
  const path = view.path.slice(0, 2);
  const offered = Object.entries(ROLES).filter(([, role]) => !role.option || options.includes(role.option));
  const choices = offered.map(([name, { label }]) => [name, label]);
  if (options.includes("choices") && options.includes("answer"))
    choices.push([RIGHT_CHOICE, "Choice, and the right one"]);
  const block = form.get(path);
  const held = rolesOf(partsOf(block, view.columns), column);
  const current = held.join(" ") || UNUSED;
  if (held.length > 1 && current !== RIGHT_CHOICE)
    choices.push([current, held.map((name) => ROLES[name].label).join(", ")]);
  // The column may be used elsewhere, such as in the question or to balance a split.
  const isUsedOtherwise =
    !held.length &&
    textsIn([block.options, block.lists, block.follow_up]).some(
      (text) => text === column || columnsIn(text).includes(column),
    );
  choices.push([UNUSED, isUsedOtherwise ? "Used below" : "Not used"]);
  return menu(form, path, column, choices, current, (chosen) => chooseRole(form, path, view, column, chosen));
}

/** The menu for a column of the table from whose words the items are generated. */
export function wordsMenu(form, view, column) {
  const [path, items] = [view.path.slice(0, 2), view.path.slice(0, 3)];
  const isChosen = (form.get([...items, "column"]) ?? "word").toLowerCase() === column.toLowerCase();
  const choices = [
    ["words", "Words, under this header"],
    ...(view.words ? [["first", "Words, and this is the first"]] : []),
    [UNUSED, "Not used"],
  ];
  const choose = (chosen) => {
    if (chosen === "first") form.set([...items, "words"], [column, ...view.words[column]]);
    if (chosen === "words" || isChosen) form.set([...items, "column"], chosen === "words" ? column : null);
  };
  return menu(form, path, column, choices, isChosen ? "words" : UNUSED, choose);
}
