// What each column of a block's items is for, as a menu in the table's header.

import { el } from "../dom.js";
import { same, textsIn } from "./merge.js";
import { MEDIA, asList, columnIn, kindOfScreen, screensOf } from "./screen_kinds.js";

const without = (list, column) => asList(list).filter((each) => each !== column);
const columnsIn = (template) =>
  [...String(template ?? "").matchAll(/\{\{|\}\}|\{([^{}]*)\}/g)].flatMap((found) =>
    found[1] ? [found[1].trim()] : [],
  );

/** The ways in which a setting names columns. `give` and `take` return its new value. */
const TEMPLATE = {
  has: (value, column) => columnsIn(value).includes(column),
  // Any words around the column are kept.
  give: (value, column) =>
    columnsIn(value).length === 1 ? value.replace(/(?<!\{)\{[^{}]*\}/, () => `{${column}}`) : `{${column}}`,
  take: (value, column) => (columnsIn(value).length > 1 ? value.replaceAll(`{${column}}`, "").trim() : null),
};
const SINGLE = { has: (value, column) => value === column, give: (_, column) => column, take: () => null };
const SEVERAL = {
  has: (value, column) => asList(value).includes(column),
  give: (value, column) => [...asList(value), column],
  take: without,
};
const TIME = { ...TEMPLATE, take: () => "" };
const DISTRACTORS = { ...TEMPLATE, has: (value, column) => TEMPLATE.has(value ?? "{distractors}", column) };

const OF_LISTS = {
  item: ["item", SINGLE, "Item"],
  factor: ["factors", SEVERAL, "Factor"],
  between_participants: ["between_participants", SEVERAL, "Factor between participants"],
  between_items: ["between_items", SEVERAL, "Factor between items"],
  list: ["column", SINGLE, "List"],
};
const OF_OPTIONS = {
  text: ["text", TEMPLATE, "Text"],
  context: ["context", TEMPLATE, "Context"],
  choice: ["choices", SEVERAL, "Choice"],
  answer: ["answer", SINGLE, "Right answer"],
  placeholder: ["placeholder", TEMPLATE, "Made-up word"],
  distractors: ["distractors", DISTRACTORS, "Distractors"],
  memory: ["memory", SINGLE, "Memory question"],
};
const TIMES = { fixation: "Time", pause: "Time", duration: "Time on screen", timeout: "Deadline" };
const UNUSED = "unused";

const at = (whole, path) => path.reduce((value, key) => value?.[key], whole);
const role = (name, path, how, label) => ({ name, path, label, ...how });
const rolesIn = (table, path) =>
  Object.entries(table).map(([name, [key, how, label]]) => role(name, [...path, key], how, label));

/** The roles on one screen, or in a block with one task. Each has the `path` of its setting in there. */
function rolesOn(screen, optionsOf) {
  const kind = kindOfScreen(screen);
  const asked = (question, path) =>
    rolesIn(OF_OPTIONS, [...path, "options"]).filter((each) =>
      optionsOf(question?.task).includes(each.path.at(-1)),
    );
  const several = asList(screen?.questions).flatMap((question, place) =>
    asked(question, ["questions", place]).map((each) => ({
      ...each,
      name: `${place}-${each.name}`,
      label: `${each.label} of ${question?.name ?? place + 1}`,
    })),
  );
  const media = Object.entries(MEDIA).map(([key, noun]) =>
    role(key, ["show", key], TEMPLATE, noun[0].toUpperCase() + noun.slice(1)),
  );
  return [
    ...(kind === "shown" || screen.show?.text
      ? [role("shown", ["show", "text"], TEMPLATE, kind === "shown" ? "Text" : "Text above")]
      : []),
    ...asked(screen, []),
    ...several,
    ...(kind === "fixation" || kind === "pause" ? [] : media),
    ...Object.entries(TIMES).flatMap(([key, label]) =>
      columnIn(screen?.[key]) ? role(key, [key], TIME, label) : [],
    ),
    ...(screen?.when ? [role("when", ["when"], SEVERAL, "Comes only where filled")] : []),
  ];
}

function rolesFor(block, optionsOf) {
  const onScreens = screensOf(block).flatMap((screen, place) =>
    rolesOn(screen, optionsOf).map((each) => ({
      ...each,
      name: `${place + 1}.${each.name}`,
      path: ["trial", place, ...each.path],
      label: `Screen ${place + 1}: ${each.label}`,
    })),
  );
  return [...(block.trial ? onScreens : rolesOn(block, optionsOf)), ...rolesIn(OF_LISTS, ["lists"])];
}

/** Copies the block, with Florp's defaults for its `lists` filled in. */
function completed(block, columns) {
  // A study file may spell a column in another case than its table does.
  const spelled = (name) => columns.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;
  const respell = (key, value) => (typeof value === "string" && key !== "design" ? spelled(value) : value);
  const lists = JSON.parse(JSON.stringify(block.lists ?? {}), respell);
  if (lists.design === "latin_square") lists.item ??= spelled("item");
  return { ...structuredClone(block), lists };
}

const held = (roles, block, column) => roles.filter(({ has, path }) => has(at(block, path), column));

/** Derives the list design from the roles. A split is left alone, since it has its own settings. */
function withDesign(lists, before) {
  const isCrossed = ({ item, factors }) => Boolean(item) && asList(factors).length > 0;
  if (lists.design === "split" && !lists.column) return lists;
  const showsAll = before.design === "all" && isCrossed(before);
  const design = lists.column ? "given" : isCrossed(lists) && !showsAll ? "latin_square" : null;
  return { design, ...Object.fromEntries(Object.values(OF_LISTS).map(([key]) => [key, lists[key]])) };
}

function chooseRole(form, view, column, roles, chosen) {
  const path = view.path.slice(0, 2);
  const before = completed(form.get(path), view.columns);
  const lists = { ...before.lists };
  const [had, wanted] = [
    held(roles, before, column),
    roles.filter(({ name }) => chosen.split(" ").includes(name)),
  ];
  for (const each of roles.filter((one) => had.includes(one) !== wanted.includes(one))) {
    const key = each.path.at(-1);
    let value = each[had.includes(each) ? "take" : "give"](at(before, each.path), column);
    if (key === "choices" && wanted.includes(each)) {
      // The choices keep the order of the table, and replace those that it lacks.
      value = view.columns.filter((name) => value.includes(name));
      form.set([...path, ...each.path.with(-1, "labels")], null);
    }
    if (each.path[0] === "lists") lists[key] = value;
    else form.set([...path, ...each.path], value, { keep: key === "fixation" || key === "pause" });
  }
  if (same(lists, before.lists)) return;
  const filled = Object.entries(withDesign(lists, before.lists)).filter(
    ([, one]) => one != null && one.length !== 0,
  );
  form.set([...path, "lists"], Object.fromEntries(filled));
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

/** The menu for a column of the items at `view.path`. `optionsOf` names the options that a task has. */
export function roleMenu(form, view, column, optionsOf) {
  const path = view.path.slice(0, 2);
  const block = form.get(path);
  const roles = rolesFor(block, optionsOf);
  const choices = roles.flatMap(({ name, label, path: own }) => {
    const answer = own.at(-1) === "choices" && roles.find((each) => same(each.path, own.with(-1, "answer")));
    const both = answer && [`${name} ${answer.name}`, label.replace("Choice", "Choice, and the right one")];
    return [[name, label], ...(both ? [both] : [])];
  });
  const own = held(roles, completed(block, view.columns), column);
  const current = own.map(({ name }) => name).join(" ") || UNUSED;
  if (own.length && !choices.some(([name]) => name === current))
    choices.push([current, own.map(({ label }) => label).join("; ")]);
  // The column may be used elsewhere, such as in the question or to balance a split.
  const isUsedOtherwise =
    !own.length &&
    textsIn([block.options, block.lists, block.follow_up, block.show, block.trial, block.shuffle]).some(
      (text) => text === column || columnsIn(text).includes(column),
    );
  choices.push([UNUSED, isUsedOtherwise ? "Used below" : "Not used"]);
  return menu(form, path, column, choices, current, (chosen) =>
    chooseRole(form, view, column, roles, chosen),
  );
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
