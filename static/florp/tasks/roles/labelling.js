// A predicate's sense and roles as they are being given. Words count from 1, and a span is [first, last].

const nameOf = ([first, last]) => (first === last ? `${first}` : `${first}..${last}`);
const overlap = (one, other) => one[0] <= other[1] && other[0] <= one[1];
const spanOf = (name) => [name.match(/\d+/)[0], name.match(/(\d+)\D*$/)[1]].map(Number);

export class Labelling {
  constructor(step, { sense, ...roles } = {}) {
    this.step = step;
    this.sense = step.senses.find(({ id }) => id === sense);
    this.roles = new Map(Object.entries(roles).map(([name, role]) => [nameOf(spanOf(name)), role]));
    this.isChoosingSense = !this.sense;
    this.highlighted = Math.max(0, step.senses.indexOf(this.sense));
    this.prefix = "";
    this.selection = step.spans ? (this.open ?? step.spans[0]) : this.around(step.predicate === 1 ? 2 : 1);
  }

  get spans() {
    return this.step.spans ?? [...this.roles.keys()].map(spanOf).sort((one, other) => one[0] - other[0]);
  }

  /** The first argument that has no role. */
  get open() {
    return this.spans.find((span) => !this.roleOf(span));
  }

  get draft() {
    // A marked span whose role is to be asked again has an empty one.
    const known = this.spans.map(nameOf).filter((name) => this.roles.has(name));
    return {
      sense: this.sense?.id,
      ...Object.fromEntries(known.map((name) => [name, this.roles.get(name)])),
    };
  }

  get response() {
    return this.sense && !this.open ? this.draft : null;
  }

  roleOf(span) {
    return span && this.roles.get(nameOf(span));
  }

  isSelected(number) {
    return !this.isChoosingSense && this.selection && overlap([number, number], this.selection);
  }

  /** The argument with this word in it, or else the word. */
  around(number) {
    if (number > this.step.tokens.length) return null;
    return (
      this.spans.find((span) => overlap(span, [number, number])) ??
      (this.step.spans ? null : [number, number])
    );
  }

  /** A numbered role means something else under another sense, so those are asked again. */
  choose(sense) {
    if (this.sense && sense !== this.sense) {
      for (const [name, role] of this.roles) {
        if (!/ARG\d/.test(role)) continue;
        if (this.step.spans) this.roles.delete(name);
        else this.roles.set(name, "");
      }
    }
    Object.assign(this, {
      sense,
      isChoosingSense: false,
      highlighted: this.step.senses.indexOf(sense),
      selection: this.open ?? this.selection,
    });
  }

  highlight(by) {
    this.highlighted = Math.min(Math.max(this.highlighted + by, 0), this.step.senses.length - 1);
  }

  move(by) {
    if (!this.selection) return;
    this.anchor = null;
    if (this.step.spans) {
      this.selection =
        this.spans[this.spans.findIndex((span) => overlap(span, this.selection)) + by] ?? this.selection;
      return;
    }
    let number = this.selection[by > 0 ? 1 : 0] + by;
    if (number === this.step.predicate) number += by;
    this.selection = (number > 0 && this.around(number)) || this.selection;
  }

  extend(by) {
    if (!this.step.spans && this.selection) this.select(this.selection[0], this.selection[1] + by);
  }

  select(first, last) {
    const { predicate, tokens } = this.step;
    const isSpan = first <= last && last <= tokens.length && !overlap([first, last], [predicate, predicate]);
    if (isSpan) this.selection = [first, last];
    return isSpan;
  }

  /** A first tap selects a word or an argument, and a second one all the words up to it. */
  tap(number) {
    if (number === this.step.predicate) return (this.isChoosingSense = true);
    this.isChoosingSense = !this.sense;
    const joins = this.anchor && this.select(Math.min(this.anchor, number), Math.max(this.anchor, number));
    if (!joins) this.selection = this.around(number) ?? this.selection;
    this.anchor = joins || this.step.spans || this.roleOf(this.selection) ? null : number;
  }

  togglePrefix(prefix) {
    this.prefix = this.prefix === prefix ? "" : prefix;
  }

  give(role) {
    if (!this.selection) return;
    for (const span of this.spans) if (overlap(span, this.selection)) this.roles.delete(nameOf(span));
    if (role !== "none" || this.step.spans)
      this.roles.set(nameOf(this.selection), (role.startsWith("ARG") ? this.prefix : "") + role);
    Object.assign(this, { prefix: "", anchor: null });
    if (this.open) this.selection = this.open;
    else if (role !== "none") this.move(1);
  }
}
