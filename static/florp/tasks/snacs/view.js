import { COMMANDS, isCommand } from "./offers.js";
import { bare, written } from "./ranking.js";

const KEYS =
  "Enter or a digit picks · Space picks the role, and asks for a function · ↑ ↓ choose · ← → move between targets " +
  "and sentences · ? or ` finds the special labels · Esc goes back a step";

export class View {
  /** `act(change)` makes a change, and draws again. */
  constructor(editor, ui, act) {
    const { el } = ui;
    const { step } = editor;
    Object.assign(this, { editor, el, act, inLanguage: ui.asStimulus(step) });
    this.words = el("div", { class: "words", id: "sentence", ...this.inLanguage });
    this.asking = el("label", { for: "box" });
    this.problem = el("p", { class: "problem", role: "alert" });
    this.list = el("ul", { id: "offers", role: "listbox", "aria-label": "Labels", tabindex: 0 });
    this.meaning = el("div", { class: "meaning", id: "meaning" });
    this.box = el("input", {
      type: "text",
      id: "box",
      role: "combobox",
      maxlength: 2000,
      autocomplete: "off",
      autocorrect: "off",
      autocapitalize: "none",
      spellcheck: "false",
      enterkeyhint: "go",
      "aria-controls": "offers",
      "aria-expanded": "true",
      "aria-describedby": "meaning",
      "data-focus": true,
    });
    const command = ([sign, name, title]) => {
      const onclick = () => act(() => (editor.setText(""), editor.type(sign)));
      return el("button", { type: "button", title, onclick }, el("kbd", {}, sign), ` ${name}`);
    };
    const askFunction = el(
      "button",
      { type: "button", onclick: () => act(() => editor.chooseRole()) },
      el("kbd", {}, ">"),
      " function",
    );
    const around = (side) => {
      const attributes = {
        class: `around ${side}`,
        tabindex: 0,
        role: "region",
        "aria-label": `The text ${side}`,
      };
      return (
        step[side]?.length > 0 && el("div", attributes, el("div", this.inLanguage, step[side].join(" ")))
      );
    };
    const help = el(
      "div",
      {},
      this.meaning,
      el("div", { class: "commands" }, askFunction, COMMANDS.map(command)),
      el("p", { class: "keys" }, KEYS),
    );
    const desk = el(
      "div",
      { class: "desk" },
      this.asking,
      el("div", {}, this.box, this.problem, this.list),
      help,
    );
    // A click leaves the focus in the box, so that a phone keeps its keyboard up.
    const onmousedown = (event) => event.target.closest(".word, li, button") && event.preventDefault();
    this.node = el(
      "div",
      { class: "snacs", lang: "en", dir: "ltr", onmousedown },
      around("before"),
      this.words,
      around("after"),
      step.prompt && el("p", { dir: "auto" }, step.prompt),
      desk,
    );
  }

  draw() {
    const { editor, box } = this;
    if (box.value !== editor.text) box.value = editor.text;
    box.placeholder = editor.targets.current ? "Type a few letters" : "+ and a word’s number adds a target";
    box.setAttribute("aria-activedescendant", `offer-${editor.highlighted}`);
    this.problem.textContent = editor.problem;
    this.words.replaceChildren(...editor.step.tokens.map((form, offset) => this.word(form, offset + 1)));
    this.asking.replaceChildren(...this.question());
    this.list.replaceChildren(...editor.offers.map((offer, index) => this.offer(offer, index)));
    this.meaning.replaceChildren(...this.explanation());
    if (editor.isBrowsing) this.list.children[editor.highlighted].scrollIntoView({ block: "nearest" });
  }

  word(form, token) {
    const { editor, el } = this;
    const target = editor.targets.holding(token);
    const kind = !target ? "" : target === editor.targets.current ? " target current" : " target";
    const labels = target && [
      target.role && written([target.role, target.function]),
      target.flag && "⚑",
      target.note && "✎",
    ];
    const under =
      target?.tokens[0] === token ? labels.filter(Boolean).join(" ") : target && `with ${target.tokens[0]}`;
    const onclick = () =>
      this.act(() => {
        if (/^[+=]/.test(editor.text)) editor.setText(`${editor.text} ${token}`.replace(/^(.) /, "$1"));
        else if (target) editor.select(target);
        else editor.setText(`+${token}`);
      });
    return el(
      "span",
      { class: `word${kind}`, onclick },
      el("b", {}, form),
      el("small", {}, token),
      under && el("small", { class: "given", lang: "en" }, under),
    );
  }

  question() {
    const { editor, el } = this;
    const { all, current } = editor.targets;
    if (!current) return ["No word is marked in this sentence."];
    const words = el("bdi", this.inLanguage, editor.wordsOf(current.tokens));
    const facts = [
      `target ${all.indexOf(current) + 1} of ${all.length}`,
      current.flag && "flagged",
      current.note && `note: ${current.note}`,
    ];
    const asked = editor.role
      ? [`${bare(editor.role)} is the role of “`, words, "”. Its function?"]
      : ["The scene role of “", words, "”"];
    return [...asked, el("span", { class: "quiet" }, ` · ${facts.filter(Boolean).join(" · ")}`)];
  }

  offer({ text, label, depth, refusal, isProposed }, index) {
    const { editor, el } = this;
    const key = !label ? !refusal && "Enter" : depth == null && index + 1;
    const attributes = {
      id: `offer-${index}`,
      role: "option",
      "aria-selected": `${index === editor.highlighted}`,
      "aria-disabled": refusal && "true",
      onclick: () => this.act(() => editor.run(index)),
    };
    const remark = isProposed
      ? "proposed"
      : label && refusal
        ? "not a function"
        : label?.isSpecial && label.definition.split(":")[0];
    const item = el(
      "li",
      attributes,
      key && el("kbd", {}, key),
      el("span", {}, text),
      remark && el("small", {}, remark),
    );
    if (depth) item.style.paddingInlineStart = `${0.6 + 1.1 * depth}rem`;
    return item;
  }

  explanation() {
    const { editor, el } = this;
    const { label } = editor.offers[editor.highlighted];
    if (!label) {
      const [sign, name, what] =
        (isCommand(editor.text) && COMMANDS.find(([each]) => each === editor.text[0])) || [];
      return sign ? [el("p", {}, el("strong", {}, `${sign} ${name}`), `: ${what}`)] : [];
    }
    const above = ({ parent }) => (parent ? [...above(editor.ranking.labels.get(parent)), bare(parent)] : []);
    const example = (label.example ?? "")
      .split(/\[(.*?)\]/)
      .map((part, index) => (index % 2 ? el("strong", {}, part) : part));
    return [
      el(
        "p",
        {},
        el(
          "span",
          { class: "quiet" },
          above(label).map((name) => `${name} › `),
        ),
        el("strong", {}, bare(label.name)),
      ),
      el(
        "p",
        { dir: "auto" },
        label.definition,
        label.can_be_function === false && " It is never a function.",
      ),
      el("p", { dir: "auto" }, el("em", {}, example)),
    ];
  }
}
