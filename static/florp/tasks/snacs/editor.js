// The editor's state, and what each key does to it. One text box takes all input, and keeps the focus.

import { commandOffers, isCommand, labelOffers } from "./offers.js";
import { Ranking } from "./ranking.js";
import { Targets } from "./targets.js";

const rankings = new WeakMap();

export class Editor {
  /** `work` is a task's third argument. `done(response)` ends the sentence. */
  constructor(step, work, done) {
    if (!rankings.has(step.reference)) rankings.set(step.reference, new Ranking(step.reference));
    Object.assign(this, { step, work, done, ranking: rankings.get(step.reference) });
    const earlier = work.recall?.() ?? work.earlier;
    const finds = Boolean(step.proposal?.finds);
    const spans = finds ? step.proposal.targets.map(({ tokens }) => tokens) : step.targets;
    this.targets = new Targets(earlier?.targets ?? spans.map((tokens) => ({ tokens })));
    this.wereProposed = earlier ? Boolean(earlier.proposal_shown) : finds;
    if (work.isBackwards)
      this.targets.move(this.targets.all.length - 1 - this.targets.all.indexOf(this.targets.current));
    this.reset();
  }

  get response() {
    return { targets: this.targets.all.map((target) => ({ ...target })), proposal_shown: this.wereProposed };
  }

  wordsOf(tokens) {
    const gap = (index) => (index && tokens[index] > tokens[index - 1] + 1 ? "… " : "");
    return tokens.map((token, index) => gap(index) + this.step.tokens[token - 1]).join(" ");
  }

  lemmaOf({ tokens }) {
    return tokens.map((token) => this.step.lemmas[token - 1]).join(" ");
  }

  proposedFor({ tokens }) {
    const pairs = this.step.proposal?.targets.find((each) => `${each.tokens}` === `${tokens}`)?.labels ?? [];
    // A tagger follows the study's latest hierarchy, and an annotator keeps the one they began with.
    return pairs.filter((pair) => pair.every((name) => !name || this.ranking.labels.has(name)));
  }

  /** Empties the box. With a role, the next pick is its function. */
  reset(role = null) {
    this.role = role;
    this.isBrowsing = false;
    this.setText("");
  }

  setText(text) {
    this.text = text;
    this.offers = isCommand(text) ? commandOffers(text, this) : labelOffers(text, this);
    this.highlighted = 0;
    this.problem = "";
    if (this.offers.some((offer) => offer.isProposed)) this.targets.current.proposal_shown = true;
  }

  /** Handles the box's new text. Phones send no key names, so digits and signs are read from the text. */
  type(text, isComposing = false) {
    const [before, last] = [text.slice(0, -1), text.slice(-1)];
    const target = this.targets.current;
    if (text === "#" && !this.text && target) return this.setText(`#${target.note}`);
    if (isComposing || isCommand(text) || before !== this.text) return this.setText(text);
    if (/[1-9]/.test(last)) return this.run(last - 1);
    if (last === " " || last === ">") return this.chooseRole();
    if (last === "!" && target) return this.edit(() => (target.flag = !target.flag));
    if (last === "*") return this.browse();
    this.setText(text);
  }

  run(index = this.highlighted) {
    const offer = this.offers[index];
    if (offer?.refusal) this.problem = offer.refusal;
    else offer?.run();
  }

  highlight(by) {
    this.highlighted = (this.highlighted + by + this.offers.length) % this.offers.length;
  }

  browse() {
    const name = this.offers[this.highlighted].label?.name;
    this.isBrowsing = !this.isBrowsing;
    this.setText("");
    if (this.isBrowsing)
      this.highlighted = Math.max(
        0,
        this.offers.findIndex(({ label }) => label?.name === name),
      );
  }

  chooseRole() {
    const { label, refusal } = this.offers[this.highlighted];
    if (refusal) this.problem = refusal;
    else if (label?.isSpecial) this.problem = "A special label takes no function. Press Enter to give it.";
    else if (label && !this.role) this.reset(label.name);
  }

  pick(pair) {
    if (pair[1] === null) return this.reset(pair[0]);
    const target = this.targets.current;
    const isFirstLabel = !target.role;
    if (target.role) this.ranking.learn(this.lemmaOf(target), [target.role, target.function], -1);
    this.ranking.learn(this.lemmaOf(target), pair);
    [target.role, target.function] = pair;
    // The last missing label ends the sentence. Only when revising do we step through labelled targets.
    if ((isFirstLabel && this.targets.isComplete) || !this.targets.advance()) this.finish();
    else this.edit(() => {});
  }

  /** A change that leaves every target with a label or a flag is saved at once. */
  edit(change) {
    change();
    this.reset();
    if (this.targets.isComplete && this.work.save) this.work.save(this.response);
    else this.work.keep?.(this.response);
  }

  /** Letters in the box, or a role that still waits for its function. */
  get hasUnentered() {
    return Boolean(this.text || this.role);
  }

  /** A note that was typed but not entered is kept, when the annotator moves elsewhere. */
  enterNote() {
    if (this.text.startsWith("#") && this.text.length > 1) this.run(0);
  }

  finish() {
    this.done(this.response);
  }

  select(target) {
    this.enterNote();
    this.targets.current = target;
    this.reset();
  }

  move(by) {
    if (this.targets.move(by)) this.reset();
    else if (by > 0 && this.targets.isComplete) this.finish();
    else this.work.go?.(by);
  }

  /** One step back: out of the hierarchy, out of what was typed, or from the function to the role. */
  escape() {
    if (this.isBrowsing) this.browse();
    else this.reset(this.text ? this.role : null);
  }
}
