// The conditions that an analysis's settings imply, for stating hypotheses about them.

const MOST_CONDITIONS = 64;

/** The names in a formula's fixed effects, in order. */
function namesIn(formula) {
  const right = formula.slice(formula.indexOf("~") + 1).replace(/\((?:[^()]|\([^()]*\))*\|[^()]*\)/g, "");
  return [...right.matchAll(/`([^`]+)`|[\p{L}.][\p{L}\p{N}_.]*/gu)].map(([name, quoted]) => quoted ?? name);
}

/** Each factor with its levels. A block has a `name`, its design's `factors`, and `levels` by column. */
export function factorsOf(blocks, settings) {
  const block =
    blocks.find(({ name }) => name === settings.block) ??
    blocks.find(({ factors }) => factors.length) ??
    blocks[0];
  const levels = new Map(Object.entries(block?.levels ?? {}));
  const declared = [settings.factors ?? []].flat();
  const isFactor = (name) =>
    declared.includes(name) || levels.get(name).length === 2 || levels.get(name).some(isNaN);
  const names = settings.formula
    ? namesIn(String(settings.formula)).filter((name) => levels.has(name) && isFactor(name))
    : ([declared, block?.factors ?? []].find((each) => each.length) ?? ["condition"]);
  const kept = (name) => [settings.where?.[name] ?? levels.get(name) ?? []].flat().map(String);
  return [...new Set(names)].map((name) => [name, kept(name)]).filter(([, own]) => own.length > 1);
}

/** The labels of every combination of levels (`cells`), and of each level alone (`levels`). */
export function conditionsOf(factors) {
  const every = factors.flatMap(([, levels]) => levels);
  // A level is written with its factor's name where it could be mistaken for another.
  const isUnclear =
    factors.length > 1 && (new Set(every).size < every.length || every.some((level) => /[/=]/.test(level)));
  const spelt = factors.map(([name, own]) => own.map((level) => (isUnclear ? `${name}=${level}` : level)));
  const isFew = spelt.length > 0 && spelt.reduce((size, own) => size * own.length, 1) <= MOST_CONDITIONS;
  const cells = isFew
    ? spelt.reduce((outer, inner) => outer.flatMap((first) => inner.map((last) => `${first}/${last}`)))
    : spelt.flat();
  return { cells, levels: spelt.flat() };
}

/** The factors with two levels, and their interactions. */
export function termsOf(factors) {
  const names = factors.filter(([, levels]) => levels.length === 2).map(([name]) => name);
  return [
    ...names,
    ...names.flatMap((first, place) => names.slice(place + 1).map((last) => `${first}:${last}`)),
  ];
}
