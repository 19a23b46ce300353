// The targets of one sentence, and the ways to change them. This module does not use the DOM.

const blank = (tokens) => ({ tokens, role: "", function: "", note: "", flag: false, proposal_shown: false });
const inOrder = (numbers) => [...new Set(numbers)].sort((one, other) => one - other);

/** Word numbers such as "4 5 9" or "4-5, 9". Throws a message for people. */
export function readSpan(text, length) {
  const ranges = text
    .trim()
    .split(/[\s,]+/)
    .map((part) => part.match(/^(\d+)(?:-(\d+))?$/));
  if (!ranges.every(Boolean)) throw new Error("Type the numbers under the words, as in 4 5 9.");
  return inOrder(
    ranges.flatMap(([, first, last = first]) => {
      if (+first < 1 || +last < +first || +last > length)
        throw new Error(`The words are numbered 1 to ${length}.`);
      return Array.from({ length: last - first + 1 }, (_, offset) => +first + offset);
    }),
  );
}

export class Targets {
  constructor(targets) {
    this.all = targets.map((target) => ({ ...blank(), ...target, tokens: inOrder(target.tokens) }));
    this.sort();
    this.current = this.all.find((target) => !Targets.isDone(target)) ?? this.all[0];
  }

  static isDone({ role, flag }) {
    return Boolean(role || flag);
  }

  get isComplete() {
    return this.all.every(Targets.isDone);
  }

  sort() {
    this.all.sort((one, other) => one.tokens[0] - other.tokens[0]);
  }

  holding(token) {
    return this.all.find(({ tokens }) => tokens.includes(token));
  }

  /** Says whether there was a target to move to. */
  move(by) {
    const target = this.all[this.all.indexOf(this.current) + by];
    if (target) this.current = target;
    return Boolean(target);
  }

  /** Moves to the next target without a label, or else simply to the next. */
  advance() {
    const place = this.all.indexOf(this.current);
    const open = [...this.all.slice(place + 1), ...this.all.slice(0, place + 1)].find(
      (each) => !Targets.isDone(each),
    );
    if (open) this.current = open;
    return Boolean(open) || this.move(1);
  }

  /** Gives these words to a target, taking them from any other that has them. */
  assign(target, tokens) {
    for (const other of this.all) other.tokens = other.tokens.filter((token) => !tokens.includes(token));
    target.tokens = tokens;
    this.all = [...this.all.filter((other) => other.tokens.length && other !== target), target];
    this.sort();
    this.current = target;
  }

  add(tokens) {
    this.assign(this.all.find((target) => `${target.tokens}` === `${tokens}`) ?? blank(), tokens);
  }

  /** Splits the target into words. The first keeps the note and the flag, and none keeps the label. */
  split() {
    const whole = this.current;
    for (const token of whole.tokens.slice(1)) this.add([token]);
    this.current = Object.assign(whole, { role: "", function: "" });
  }

  remove() {
    const place = this.all.indexOf(this.current);
    this.all.splice(place, 1);
    this.current = this.all[place] ?? this.all[place - 1];
  }
}
