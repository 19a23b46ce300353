// A sentence with its predicate and argument marked, and a grid of statements to rate.

import { css as shared, ENGLISH, remember, reveal } from "./roles/sentence.js";

export const css = `${shared}
.protoroles .row { display: grid; grid-template-columns: minmax(0, 1fr) 14.5rem; align-items: center; gap: .3rem 1rem;
  padding: .3rem .6rem; border: 2px solid transparent; border-radius: .6rem; outline: none }
.protoroles .row.current { border-color: var(--accent); background: var(--card) }
.protoroles .row p { margin: 0; font-size: .98rem }
.protoroles .points, .protoroles .ends, .protoroles .applies { display: flex; align-items: center; gap: .3rem }
.protoroles .ends { grid-column: -2; justify-content: space-between; color: var(--quiet); font-size: .8rem }
.protoroles .row button { flex: 1; min-height: 2rem; padding: 0; border-radius: .5rem }
.protoroles .row .follow-up { color: var(--quiet); font-size: .9rem; text-align: end }
.protoroles .row .applies button { font-size: .9rem }
.answered .protoroles .row.current { border-color: transparent; background: none }
.protoroles [role=group] .ends { display: none }
@media (max-width: 40rem) {
  .protoroles .row:not([role]) { display: none }
  .protoroles [role=group] .ends { display: flex; grid-column: auto; line-height: 1 }
  .protoroles .row { grid-template-columns: minmax(0, 1fr); padding: .5rem .4rem }
  .protoroles .row button { min-height: 2.75rem }
  .protoroles .row .follow-up { text-align: start }
}`;

const MOST_WORDS = 5;
const HINT = "1 to 5 rate · Y and N say whether it applies · ↑ ↓ move · Enter goes on";

export default (step, ui, work) =>
  ui.ask((reply) => {
    const { el } = ui;
    const [first, last] = step.argument;
    const properties = step.properties.filter(
      ({ name }) => !work.isDecision || !work.earlier || name in work.earlier,
    );
    const given = structuredClone(work.recall() ?? work.earlier ?? {});
    // The protocol also takes a bare rating.
    for (const [name, rating] of Object.entries(given))
      if (typeof rating === "number") given[name] = { rating, applicable: true };
    const isOpen = ({ name }) => given[name]?.applicable == null;
    const response = () =>
      !properties.some(isOpen) &&
      Object.fromEntries(properties.map(({ name }) => [name, { ...given[name] }]));
    let current = Math.max(0, properties.findIndex(isOpen));

    const word = (token, offset) => [
      offset + 1 === step.predicate ? el("strong", { class: "predicate" }, token) : token,
    ];
    const run = (from, to) =>
      step.tokens
        .map(word)
        .slice(from, to)
        .flatMap((nodes, index) => (index ? [" ", ...nodes] : nodes));
    const sentence = el("p", { class: "sentence", tabindex: 0, ...ui.asStimulus(step) }, [
      ...run(0, first - 1),
      " ",
      el("mark", { class: "argument" }, run(first - 1, last)),
      " ",
      ...run(last),
    ]);
    const words = step.tokens.slice(first - 1, last);
    const blanks = {
      "{argument}": () =>
        el(
          "bdi",
          { class: "argument" },
          (words.length > MOST_WORDS ? [...words.slice(0, MOST_WORDS - 1), "…"] : words).join(" "),
        ),
      "{predicate}": () => el("bdi", { class: "predicate" }, step.tokens[step.predicate - 1]),
    };
    const rows = properties.map((_, index) =>
      el("div", { class: "row", role: "group", "aria-labelledby": `statement-${index}` }),
    );
    const problem = el("p", { class: "problem", role: "alert", ...ENGLISH });

    // A phone shows only a few rows, so there each has the scale's ends.
    const ends = () =>
      el(
        "div",
        { class: "ends" },
        el("span", {}, `1 ${step.low}`),
        el("span", {}, `${step.high} ${step.points}`),
      );

    function draw(index) {
      const { name, statement } = properties[index];
      const { rating, applicable } = given[name] ?? {};
      const button = (isPressed, onclick, ...content) =>
        el("button", { type: "button", tabindex: -1, "aria-pressed": `${isPressed}`, onclick }, ...content);
      const points = Array.from({ length: step.points }, (_, offset) =>
        button(rating === offset + 1, () => rate(index, offset + 1), offset + 1),
      );
      const answers = [true, false].map((value) =>
        button(applicable === value, () => apply(index, value), value ? step.yes : step.no),
      );
      const followUp = [
        el("p", { class: "follow-up", role: "status" }, step.applies),
        el("div", { class: "applies" }, answers),
      ];
      rows[index].replaceChildren(
        el(
          "p",
          { id: `statement-${index}`, dir: "auto" },
          statement.split(/(\{\w+\})/).map((part) => blanks[part]?.() ?? part),
        ),
        el("div", { class: "points" }, points),
        ends(),
        ...(rating < step.applies_below ? followUp : []),
      );
    }

    function moveTo(index) {
      current = Math.min(Math.max(index, 0), rows.length - 1);
      rows.forEach((row, place) => {
        row.classList.toggle("current", place === current);
        row.tabIndex = place === current ? 0 : -1;
      });
      if (sentence.isConnected) reveal(rows[current], sentence);
    }

    function change(index, answer) {
      given[properties[index].name] = answer;
      problem.textContent = "";
      remember(work, given, response());
      draw(index);
      moveTo(index + (answer.applicable != null));
    }

    const rate = (index, rating) =>
      change(index, { rating, applicable: rating >= step.applies_below || null });

    function apply(index, applicable) {
      const { rating } = given[properties[index].name] ?? {};
      if (rating < step.applies_below) change(index, { rating, applicable });
    }

    function finish(_, event) {
      if (response()) return reply(response(), event);
      problem.textContent = "Please answer the marked row first.";
      moveTo(properties.findIndex(isOpen));
    }

    ui.onKey((key, event) => {
      const by = { ArrowUp: -1, ArrowDown: 1, Backspace: -1 }[key];
      if (by) moveTo(current + by);
      else if (key >= 1 && key <= step.points) rate(current, +key);
      else if (key === "y" || key === "n") apply(current, key === "y");
      else return;
      event.preventDefault();
    });
    properties.forEach((_, index) => draw(index));
    moveTo(current);
    rows[current].setAttribute("data-focus", "");
    const hint = el("p", { class: "hint", ...ENGLISH }, HINT);
    return [
      el(
        "div",
        { class: "roles protoroles" },
        sentence,
        ui.prompt(step),
        el("div", { class: "row" }, ends()),
        rows,
        problem,
        ui.proceed("continue", finish),
        hint,
      ),
    ];
  });
