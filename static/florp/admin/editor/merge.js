// Joining two people's changes to a draft: by field, and by name within lists of blocks, questions and rules.

import { matchEntries } from "./match_entries.js";
import { kindOfScreen } from "./screen_kinds.js";

const isRecord = (value) => value?.constructor === Object;
const isEntries = (value) => value === undefined || (Array.isArray(value) && value.every(isRecord));
const sorted = (record) => Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
const canonical = (value) => JSON.stringify(value, (_, inner) => (isRecord(inner) ? sorted(inner) : inner));
export const same = (a, b) => canonical(a) === canonical(b);

/** Every text inside a value, which includes the names of the files that it uses. */
export const textsIn = (value) =>
  typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [value];

/** The first of `stem`, `stem-2` and so on that is free. */
export function freeName(stem, taken, ending = "") {
  for (let number = 1; ; number++) {
    const name = `${stem}${number > 1 ? `-${number}` : ""}${ending}`;
    if (!taken.includes(name)) return name;
  }
}

/** A list's entries by name. One that has only been renamed keeps the name that it has in `base`. */
function byName(entries = [], base = new Map()) {
  const named = new Map();
  for (const entry of entries)
    named.set(
      freeName(String(entry.name ?? entry.rule ?? entry.analysis ?? "new entry"), [...named.keys()]),
      entry,
    );
  const isRenamed =
    (entry) =>
    ([name, old]) =>
      !named.has(name) && same({ ...old, name: "" }, { ...entry, name: "" });
  const kept = new Map();
  for (const [name, entry] of named) {
    const earlier = base.has(name)
      ? name
      : [...base].find((each) => !kept.has(each[0]) && isRenamed(entry)(each))?.[0];
    kept.set(earlier ?? name, entry);
  }
  return kept;
}

/** Screens and their questions need no names, so they go by their places in `base`, or if new by content. */
function byLikeness(entries = [], base = entries, noun) {
  const places = matchEntries(base, entries, kindOfScreen);
  const named = new Map();
  for (const [place, entry] of entries.entries())
    named.set(
      places[place] < 0 ? freeName(canonical(entry), [...named.keys()]) : `${noun} ${places[place] + 1}`,
      entry,
    );
  return named;
}

/**
 * Both sides' changes to `base`. Where both changed one thing, `how.choose` is asked. `how.editsInside` says
 * whether a side has changed the files that an entry names.
 */
function merge(base, mine, theirs, how, path) {
  if (same(mine, theirs)) return mine;
  const sides = [mine, theirs];
  if ([base, ...sides].every(isEntries)) return mergeEntries(base, mine, theirs, how, path);
  // A missing group of settings counts as an empty one.
  const isGroup = sides.every((each) => isRecord(each) || (each === undefined && !how.isEntry));
  // A block that one side has turned into screens shares no keys with the other's, so it is taken whole.
  const isRecast = how.isEntry && sides.every(isRecord) && "trial" in mine !== "trial" in theirs;
  if (isGroup && !isRecast) {
    const inside = (key) =>
      merge(base?.[key], mine?.[key], theirs?.[key], { ...how, isEntry: false }, [...path, key]);
    const pairs = Object.keys({ ...theirs, ...mine })
      .map((key) => [key, inside(key)])
      .filter(([, value]) => value !== undefined);
    return pairs.length || !sides.includes(undefined) ? Object.fromEntries(pairs) : undefined;
  }
  if (same(base, theirs) && !(mine === undefined && how.editsInside(theirs, "theirs"))) return mine;
  if (same(base, mine) && !(theirs === undefined && how.editsInside(mine, "mine"))) return theirs;
  return how.choose({ path, mine, theirs });
}

function mergeEntries(baseList, myList, theirList, how, path) {
  const noun = path.slice(2).includes("trial") && (path.at(-1) === "trial" ? "screen" : "question");
  const base = noun ? byLikeness(baseList, baseList, noun) : byName(baseList);
  const [mine, theirs] = [myList, theirList].map((list) =>
    noun ? byLikeness(list, baseList ?? [], noun) : byName(list, base),
  );
  const orderOf = (entries) =>
    [...entries.keys()].filter((name) => [base, mine, theirs].every((each) => each.has(name)));
  const order = merge(orderOf(base), orderOf(mine), orderOf(theirs), how, [...path, "order"]);
  const [leading, other] = same(order, orderOf(theirs)) ? [theirs, mine] : [mine, theirs];
  // What only the other side has goes after the entry that it follows there.
  const names = [...leading.keys()];
  let last = -1;
  for (const name of other.keys()) {
    if (names.includes(name)) last = names.indexOf(name);
    else names.splice(++last, 0, name);
  }
  const entry = (name) =>
    merge(base.get(name), mine.get(name), theirs.get(name), { ...how, isEntry: true }, [...path, name]);
  const entries = names.map(entry).filter((each) => each !== undefined);
  return entries.length || (myList && theirList) ? entries : undefined;
}

/** Renames the blocks and pages that I added, where the other side added one of the same name. */
function setApart(base, mine, theirs) {
  const blocksIn = ({ definition: { blocks } }) => (Array.isArray(blocks) ? blocks.filter(isRecord) : []);
  const blockNames = (side) => blocksIn(side).map(({ name }) => name);
  const apart = structuredClone(mine);
  for (const block of blocksIn(apart).filter(({ name }) => !blockNames(base).includes(name))) {
    const twin = blocksIn(theirs).find(({ name }) => name === block.name);
    // Two people who put the same block back want it once.
    const isSame =
      same(block, twin) && textsIn(block).every((file) => mine.pages[file] === theirs.pages[file]);
    if (twin && !isSame) block.name = freeName(block.name, [...blockNames(apart), ...blockNames(theirs)]);
  }
  for (const name of Object.keys(mine.pages)) {
    if (name in base.pages || !(name in theirs.pages) || mine.pages[name] === theirs.pages[name]) continue;
    const [, stem, ending] = name.match(/^(.*?)(\.\w+)?$/);
    const other = freeName(stem, Object.keys({ ...apart.pages, ...theirs.files }), ending);
    apart.definition = JSON.parse(JSON.stringify(apart.definition), (_, value) =>
      value === name ? other : value,
    );
    apart.pages[other] = apart.pages[name];
    delete apart.pages[name];
  }
  return apart;
}

/** Each side has a `definition` and its `pages`. The base and theirs also have the digests of their `files`. */
export function mergeDrafts(base, myDraft, theirs, choose) {
  const mine = setApart(base, myDraft, theirs);
  const isChanged = {
    mine: (name) => name in base.pages && mine.pages[name] !== base.pages[name],
    theirs: (name) =>
      name in theirs.pages
        ? theirs.pages[name] !== base.pages[name]
        : name in base.files && theirs.files[name] !== base.files[name],
  };
  const how = {
    choose,
    editsInside: (value, side) => isRecord(value) && textsIn(value).some(isChanged[side]),
  };
  const definition = merge(base.definition, mine.definition, theirs.definition, how, []);
  // Their draft has only the pages in use, so a page that it lacks counts as unchanged.
  const pages = { ...mine.pages, ...theirs.pages };
  for (const name of Object.keys(theirs.pages).filter(
    (each) => each in mine.pages && textsIn(definition).includes(each),
  )) {
    pages[name] = merge(base.pages[name], mine.pages[name], theirs.pages[name], how, ["page", name]);
  }
  return { definition, pages };
}
