// What the box's text stands for: a list of things to pick, each {text, detail, run} or {text, refusal}.

import { bare, written } from "./ranking.js";
import { readSpan } from "./targets.js";

export const COMMANDS = [
  ["+", "add a target", "+4 or +4 5 9"],
  ["=", "join words", "=4 6 makes these words the target"],
  ["/", "split", "each word becomes a target"],
  ["-", "remove", "it is no target"],
  ["#", "note", "for the adjudicator"],
  ["!", "flag", "for discussion"],
  ["*", "browse", "the whole hierarchy"],
];

export const isCommand = (text) => /^[+=/#@-]/.test(text);

export function commandOffers(text, editor) {
  const { targets, step, work } = editor;
  const [sign, rest] = [text[0], text.slice(1).trim()];
  const target = targets.current;
  const quoted = (tokens) => `“${editor.wordsOf(tokens)}”`;
  const offer = (words, change) => [{ text: words, run: () => editor.edit(change) }];
  const refuse = (refusal) => [{ text: refusal, refusal }];
  if (sign === "@") {
    if (!work.jump || !/^\d*$/.test(rest)) return refuse("Type a sentence’s number, as in @12.");
    return [
      {
        text: rest ? `Go to sentence ${rest}` : "Go to the next sentence to do",
        run: () => work.jump(+rest),
      },
    ];
  }
  if (!target && sign !== "+")
    return refuse("There is no target here. Add one with + and its word’s number.");
  if (sign === "#") return offer(rest ? "Keep this note" : "Have no note", () => (target.note = rest));
  if (sign === "-") return offer(`Remove the target ${quoted(target.tokens)}`, () => targets.remove());
  if (sign === "/") {
    if (target.tokens.length === 1) return refuse("This target is one word already.");
    return offer(`Split ${quoted(target.tokens)} into its words`, () => targets.split());
  }
  try {
    const tokens = readSpan(rest, step.tokens.length);
    if (sign === "+") return offer(`Add the target ${quoted(tokens)}`, () => targets.add(tokens));
    return offer(`Make the target ${quoted(tokens)}`, () => targets.assign(target, tokens));
  } catch (fault) {
    return refuse(fault.message);
  }
}

export function labelOffers(text, editor) {
  const { ranking, role, targets } = editor;
  const target = targets.current;
  if (!target) return [{ text: "No targets here: go on", run: () => editor.finish() }];
  const lemma = editor.lemmaOf(target);
  const proposed = editor.proposedFor(target);
  const own = ranking.labels.has(target.role) ? [[target.role, target.function]] : [];
  const offer = (pair, depth) => {
    const label = ranking.labels.get(role ? pair[1] : pair[0]);
    const isRefused = role && !label.can_be_function;
    return {
      pair,
      label,
      depth,
      text: depth != null ? bare(label.name) : pair[1] === null ? `${bare(pair[0])} ↝ …` : written(pair),
      isProposed: proposed.some((each) => `${each}` === `${pair}`),
      refusal: isRefused && `${bare(label.name)} cannot be a function. Choose another.`,
      run: () => editor.pick(pair),
    };
  };
  if (editor.isBrowsing && !text) {
    const outline = ranking.outline().filter(({ name }) => !role || !ranking.labels.get(name).isSpecial);
    return outline.map(({ name, depth }) => offer(role ? [role, name] : ranking.plain(name), depth));
  }
  const pairs = role
    ? ranking.functions(text, lemma, role)
    : ranking.roles(text, lemma, [...own, ...proposed]);
  const refusal = `No label fits “${text}”.`;
  return pairs.length ? pairs.slice(0, 9).map((pair) => offer(pair)) : [{ text: refusal, refusal }];
}
