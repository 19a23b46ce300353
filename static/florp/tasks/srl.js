// A predicate's sense is chosen, and then each argument's role, with that sense's descriptions in view.

import { Labelling } from "./roles/labelling.js";
import { css as shared, ENGLISH, remember, reveal } from "./roles/sentence.js";

export const css = `${shared}
.srl .sentence { line-height: 2 }
.srl .word { padding: .2em .1em; border-radius: .25rem; cursor: pointer }
.srl .word.selected { background: var(--accent); color: var(--on-accent) }
.srl .argument { padding-inline: 0 }
.srl .tag { padding-inline: .3rem; font-size: .75rem; font-weight: 700; white-space: nowrap; unicode-bidi: isolate; direction: ltr }
.srl .desk { outline: none }
.srl .offers { display: grid; gap: .35rem; margin-bottom: .6rem }
.srl .desk button { min-height: 2.5rem; padding: .3rem .7rem; border-radius: .5rem; text-align: start }
.srl .desk kbd { margin-inline-end: .6rem }
.srl .desk small { display: block; color: var(--quiet) }
.srl .highlighted { outline: 2px solid var(--accent) }
.srl .modifiers { grid-template-columns: repeat(auto-fill, minmax(9.5rem, 1fr)); font-size: .85rem; line-height: 1.25 }
.srl .modifiers button { border-color: var(--line) }
.srl .sense { display: flex; align-items: center; justify-content: space-between; gap: .6rem; margin: 0 }
.srl .sense button { flex: none; font-size: .85rem }
.srl .desk.whole ~ .actions { position: sticky; bottom: .5rem }
.answered .srl :is(.offers, .prompt, .sense button) { display: none }
.answered .srl .word.selected { background: none; color: inherit }`;

const SENSE_KEYS = "123456789abcdefghijklmnopqrstuvwxyz";
const KEYS = {
  TMP: "t",
  LOC: "l",
  MNR: "m",
  CAU: "u",
  PRP: "p",
  DIR: "d",
  GOL: "g",
  EXT: "e",
  COM: "w",
  NEG: "n",
  MOD: "o",
  DIS: "i",
  ADV: "a",
  ADJ: "j",
  PRD: "s",
  REC: "f",
  LVB: "b",
  PRR: "h",
  CXN: "k",
};
const HINTS = {
  sense: "Press a sense's key, or ↑ ↓ and Enter",
  given: "← → move between arguments · Esc goes back to the senses · Enter goes on",
  marked:
    "← → move · Shift and ← →, or Space, take fewer or more words · Esc goes back to the senses · Enter goes on",
};

function sentenceOf(labelling, { el }, act) {
  const { step, spans } = labelling;
  const word = (number) => {
    const kind = number === step.predicate ? " predicate" : labelling.isSelected(number) ? " selected" : "";
    return el(
      "span",
      { class: `word${kind}`, onclick: () => act(() => labelling.tap(number)) },
      step.tokens[number - 1],
    );
  };
  const nodes = [];
  for (let number = 1; number <= step.tokens.length; number++) {
    const span = spans.find(([first]) => first === number);
    const words = [word(number)];
    while (span && number < span[1]) words.push(" ", word(++number));
    const role = labelling.roleOf(span);
    nodes.push(
      span ? el("mark", { class: "argument" }, words, role && el("span", { class: "tag" }, role)) : words[0],
      " ",
    );
  }
  return nodes;
}

/** Lists the senses or roles on offer. Each becomes a button with a key. */
function offersOf(labelling) {
  const { step, sense, prefix } = labelling;
  if (labelling.isChoosingSense) {
    return step.senses.map((each, index) => ({
      key: SENSE_KEYS[index],
      label: each.id,
      text: each.name,
      detail:
        !/^none$|\.LV$/.test(each.id) &&
        Object.entries(each.roles)
          .map((pair) => pair.join(" "))
          .join(" · "),
      isPressed: each === sense,
      isHighlighted: index === labelling.highlighted,
      change: () => labelling.choose(each),
    }));
  }
  if (!labelling.selection) return [];
  const given = labelling.roleOf(labelling.selection);
  const role = (name, key, more) => ({
    key,
    isPressed: given?.replace(/^[RC]-(?=ARG)/, "") === name,
    change: () => labelling.give(name),
    ...more,
  });
  const toggle = (label, key, detail) => ({
    key,
    label,
    detail,
    isMinor: true,
    isPressed: prefix === label,
    change: () => labelling.togglePrefix(label),
  });
  return [
    ...Object.entries(sense.roles).map(([name, text]) =>
      role(name, name.match(/\d/)?.[0], { label: prefix + name, text }),
    ),
    ...Object.entries(step.modifiers).map(([name, detail]) =>
      role(`ARGM-${name}`, KEYS[name], { label: prefix + name, detail, isMinor: true }),
    ),
    toggle("R-", "r", "refers back, as “who”"),
    toggle("C-", "c", "continues an argument"),
    role("C-V", "v", { label: "C-V", detail: "part of the predicate", isMinor: true }),
    role("none", "x", { label: "None", detail: "no argument", isMinor: true }),
  ];
}

function deskOf(labelling, { el }, act) {
  const { step, sense, selection } = labelling;
  const button = ({ key, label, text, detail, isPressed, isHighlighted, change }) =>
    el(
      "button",
      {
        type: "button",
        tabindex: -1,
        class: isHighlighted && "highlighted",
        "aria-pressed": `${isPressed}`,
        "aria-keyshortcuts": key,
        onclick: () => act(change),
      },
      [
        key && el("kbd", { "aria-hidden": true }, key),
        el("strong", {}, label),
        text && ` ${text}`,
        detail && el("small", {}, detail),
      ],
    );
  const offers = offersOf(labelling);
  const list = (isMinor) =>
    el(
      "div",
      { class: `offers${isMinor ? " modifiers" : ""}` },
      offers.filter((each) => !each.isMinor === !isMinor).map(button),
    );
  const ask = (...words) => el("p", { class: "prompt", id: "asked", role: "status" }, ...words);
  if (labelling.isChoosingSense)
    return [
      ask(
        "Which sense does ",
        el("bdi", { class: "predicate" }, step.tokens[step.predicate - 1]),
        " have here?",
      ),
      list(),
    ];
  const change = el(
    "button",
    { type: "button", onclick: () => act(() => (labelling.isChoosingSense = true)) },
    "Change the sense",
  );
  const chosen = el(
    "p",
    { class: "sense" },
    el("span", {}, el("strong", {}, sense.id), ` ${sense.name}`),
    change,
  );
  if (!selection) return [chosen, ask("It has no arguments to label.")];
  const words = el("bdi", { class: "argument" }, step.tokens.slice(selection[0] - 1, selection[1]).join(" "));
  return [
    chosen,
    ask(
      step.spans ? "" : "Select an argument's first word, then its last. ",
      "Which role does ",
      words,
      " have?",
    ),
    list(),
    list(true),
  ];
}

export default (step, ui, work) =>
  ui.ask((reply) => {
    const { el } = ui;
    const labelling = new Labelling(step, work.recall() ?? work.earlier ?? {});
    const sentence = el("p", { class: "sentence", tabindex: 0, ...ui.asStimulus(step) });
    const desk = el("div", {
      class: "desk",
      role: "group",
      "aria-labelledby": "asked",
      tabindex: 0,
      "data-focus": "",
      ...ENGLISH,
    });
    const [problem, hint] = [
      el("p", { class: "problem", role: "alert", ...ENGLISH }),
      el("p", { class: "hint", ...ENGLISH }),
    ];
    const forwards = step.direction === "rtl" ? -1 : 1;

    function draw() {
      sentence.replaceChildren(...sentenceOf(labelling, ui, act));
      desk.replaceChildren(...deskOf(labelling, ui, act));
      // Once every argument has a role, Continue is in view, however many modifiers stand above it.
      desk.classList.toggle(
        "whole",
        Boolean(labelling.response) &&
          !labelling.isChoosingSense &&
          Boolean(step.spans || labelling.roles.size),
      );
      hint.textContent = HINTS[labelling.isChoosingSense ? "sense" : step.spans ? "given" : "marked"];
    }

    function act(change) {
      const before = JSON.stringify(labelling.draft);
      problem.textContent = "";
      change();
      // While spans are being marked, only the annotator knows when a first answer is whole.
      if (JSON.stringify(labelling.draft) !== before)
        remember(work, labelling.draft, (step.spans || work.earlier) && labelling.response);
      draw();
      reveal(desk.querySelector(".highlighted") ?? desk.firstElementChild, sentence);
      desk.focus({ preventScroll: true });
      const selected = sentence.querySelector(".selected");
      if (selected) sentence.scrollTop = selected.offsetTop - sentence.clientHeight / 2;
    }

    function finish(_, event) {
      if (labelling.isChoosingSense && event.type === "keydown")
        return act(() => labelling.choose(step.senses[labelling.highlighted]));
      if (labelling.response) return reply(labelling.response, event);
      act(() => (labelling.selection = labelling.open ?? labelling.selection));
      problem.textContent = labelling.sense
        ? "Please give the selected words a role first."
        : "Please choose a sense first.";
    }

    function changeFor(key, { shiftKey }) {
      const offer = offersOf(labelling).find((each) => each.key === key);
      if (offer) return offer.change;
      const [down, along] = [
        { ArrowUp: -1, ArrowDown: 1 }[key],
        { ArrowLeft: -forwards, ArrowRight: forwards }[key],
      ];
      if (key === "Escape" && labelling.sense)
        return () => (labelling.isChoosingSense = !labelling.isChoosingSense);
      if (labelling.isChoosingSense) return down && (() => labelling.highlight(down));
      if (key === " ") return () => labelling.extend(1);
      return along && (() => (shiftKey ? labelling.extend(along) : labelling.move(along)));
    }

    // Moving away also saves the answer, once an argument has been marked.
    work.whenLeft?.(() => labelling.roles.size && labelling.response && work.save(labelling.response));
    ui.onKey((key, event) => {
      const change = changeFor(key, event);
      if (!change) return;
      event.preventDefault();
      act(change);
    });
    draw();
    return [
      el(
        "div",
        { class: "roles srl" },
        sentence,
        ui.prompt(step),
        desk,
        problem,
        ui.proceed("continue", finish),
        hint,
      ),
    ];
  });
