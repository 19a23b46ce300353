// Which labels the editor offers, and in what order. This module does not use the DOM.

export const bare = (label) => label.replace(/^p\./, "");

/** A role and a function, as the SNACS guidelines write them. */
export function written([role, fn]) {
  // Between two right-to-left names, the arrow would point from the function to the role.
  const mark = /[\u0590-\u08ff]/.test(role) ? "\u200e" : "";
  return fn && fn !== role ? `${bare(role)}${mark} ↝ ${bare(fn)}` : bare(role);
}

// Phones and some layouts make a backtick hard to type.
const folded = (text) =>
  bare(text.trim().toLowerCase())
    .replace(/[\s-]/g, "")
    .replace(/^['‘’´]/, "`");
const same = (one, other) => one[0] === other[0] && one[1] === other[1];
const NO_MATCH = 9;

function closeness(label, typed) {
  const name = folded(label.name);
  const words = bare(label.name)
    .split(/[\s-]|(?=\p{Lu})/u)
    .map(folded)
    .filter(Boolean);
  if (name === typed) return 0;
  if (name.startsWith(typed)) return 1;
  if (words.map((word) => word[0]).join("") === typed || words.some((word) => word.startsWith(typed)))
    return 2;
  if (name.includes(typed)) return 3;
  const described = label.definition.toLowerCase().split(/[^\p{L}]+/u);
  return typed.length > 2 && described.some((word) => word.startsWith(typed)) ? 4 : NO_MATCH;
}

export class Ranking {
  /** `uses` has rows of a lemma, a role, a function and a count. */
  constructor({ labels, specials, uses }) {
    const special = Object.entries(specials).map(([name, definition]) => ({
      name,
      definition,
      isSpecial: true,
    }));
    this.labels = new Map([...labels, ...special].map((label) => [label.name, label]));
    this.byLemma = new Map();
    this.overall = [];
    for (const [lemma, role, fn, count] of uses) this.learn(lemma, [role, fn], count);
  }

  learn(lemma, pair, count = 1) {
    if (!this.byLemma.has(lemma)) this.byLemma.set(lemma, []);
    for (const uses of [this.byLemma.get(lemma), this.overall]) {
      const known = uses.find((use) => same(use.pair, pair));
      if (known) known.count += count;
      else uses.push({ pair, count });
    }
  }

  /** Pairs a label with its default function: itself, "" for a special label, or null if one is needed. */
  plain(name) {
    const label = this.labels.get(name);
    return [name, label.isSpecial ? "" : label.can_be_function ? name : null];
  }

  commonest(uses = []) {
    const known = uses.filter(({ pair, count }) => count > 0 && this.labels.has(pair[0]));
    return known.sort((one, other) => other.count - one.count).map(({ pair }) => pair);
  }

  /** The names that fit what was typed: the closest, and among those the most used, first. */
  search(typed, lemma, weigh) {
    const weight = (uses = [], name) => uses.reduce((sum, use) => sum + use.count * weigh(use.pair, name), 0);
    const keys = (label) => [
      typed ? closeness(label, folded(typed)) : 0,
      -weight(this.byLemma.get(lemma), label.name),
      -weight(this.overall, label.name),
    ];
    return [...this.labels.values()]
      .map((label) => ({ name: label.name, keys: keys(label) }))
      .filter((each) => each.keys[0] !== NO_MATCH)
      .sort((one, other) => one.keys.map((key, index) => key - other.keys[index]).find(Boolean) ?? 0)
      .map(({ name }) => name);
  }

  /** Pairs of a role and a function. With nothing typed, those in `first` lead. */
  roles(typed, lemma, first = []) {
    const usual = [...first, ...this.commonest(this.byLemma.get(lemma))];
    const names = this.search(typed, lemma, (pair, name) => pair[0] === name);
    const withConstruals = (name) => {
      const own = usual.filter((pair) => pair[0] === name);
      return this.plain(name)[1] === null ? [...own, this.plain(name)] : [this.plain(name), ...own];
    };
    const pairs = typed
      ? names.flatMap(withConstruals)
      : [...usual, ...names.map((name) => this.plain(name))];
    return pairs.filter((pair, index) => pairs.findIndex((other) => same(pair, other)) === index);
  }

  /** Ranks functions. With nothing typed, the role leads and labels that cannot be one are left out. */
  functions(typed, lemma, role) {
    const names = this.search(typed, lemma, (pair, name) => (pair[1] === name) * (pair[0] === role ? 5 : 1));
    const supersenses = names.filter((name) => !this.labels.get(name).isSpecial);
    const allowed = (name) => this.labels.get(name).can_be_function;
    const ordered = typed ? supersenses : [...new Set([role, ...supersenses])].filter(allowed);
    return ordered.map((name) => [role, name]);
  }

  /** The whole hierarchy in order, each name with its depth from 0. */
  outline() {
    const depth = ({ parent }) => (parent ? 1 + depth(this.labels.get(parent)) : 0);
    return [...this.labels.values()].map((label) => ({ name: label.name, depth: depth(label) }));
  }
}
