// Several questions on one screen. Answers can be changed until Continue is pressed.

import * as ui from "./screen.js";

const { el, say } = ui;
const REFERENCES = ["aria-labelledby", "aria-describedby", "for"];

export const css = `
.question { margin: 0 0 1.9rem }
.question .quiet { font-weight: 400 }
.question .stimulus { min-height: 0; padding: 0 0 .75rem }
.question .stimulus p, .question .prompt { text-align: start }
.question .stimulus .text { font-size: 1.2rem }
.question .prompt, .question .prompt:first-child { margin: 0 0 .6rem; color: inherit; font-size: inherit; font-weight: 600 }
.question .hint, .question kbd[data-key] { display: none }
.question .choices button, .question .scale button { height: auto; min-height: 3rem }
.question .reading { height: 1.5rem; font-size: 1.1rem; line-height: 1.5rem }
.question:has(.slider) + .question .reading span { display: none }
.question .choices.odd { max-width: none }
.question .clear { min-height: 2.25rem; margin-top: .5rem; padding: 0 .9rem; font-size: .9rem }
.question:not(:has(:checked, .chosen)) .clear { visibility: hidden }
.question:has(.clear) { margin-bottom: .5rem }
.question .problem { text-align: start }
.stimulus + * > form { padding-top: 0 }`;

/** Tasks use ids such as "prompt", which must differ between the questions. */
function renameIds(node, ending) {
  const ids = [...node.querySelectorAll("[id]")].map((each) => each.id);
  for (const each of [node, ...node.querySelectorAll("*")]) {
    if (each.id) each.id += ending;
    for (const name of REFERENCES.filter((one) => each.hasAttribute(one))) {
      const named = each.getAttribute(name).split(" ");
      each.setAttribute(name, named.map((id) => (ids.includes(id) ? id + ending : id)).join(" "));
    }
  }
}

/** Draws one question with its own task, whose replies are kept instead of ending the screen. */
function question(step, task, tools, note) {
  const node = el("div", { class: "question" });
  const problem = el("p", { class: "problem", id: "problem" });
  const buttons = new Map();
  let chosen;
  let field = { read: () => chosen };
  const choose = (response) => {
    chosen = response;
    for (const [button, own] of buttons) {
      button.classList.toggle("chosen", own === response);
      button.setAttribute("aria-pressed", own === response);
    }
  };
  const reply = (response) => {
    choose(response);
    note.keep(response);
    node.dispatchEvent(new Event("input"));
  };
  reply.offer = (button, response) => buttons.set(button, response);
  reply.field = (own) => (field = own);
  const ask = (build) => {
    node.append(
      ...ui
        .within(node, () => build(reply))
        .flat()
        .filter(Boolean),
    );
    return new Promise(() => {});
  };
  task(step, { ...tools, ask }, note);
  const isOptional = step.required === false;
  if (buttons.size) choose(note.recall() ?? undefined);
  if (isOptional) {
    const title = node.querySelector(".prompt, legend, label, .text");
    title?.append(el("span", { class: "quiet" }, " ", say("optional")));
    const onclick = () => (reply(undefined), [...buttons.keys()][0].focus());
    if (buttons.size) node.append(el("button", { type: "button", class: "clear", onclick }, say("clear")));
  }
  node.append(problem);
  const input = node.querySelector("input, textarea, [role=slider], button");
  input.setAttribute("aria-describedby", `problem ${input.getAttribute("aria-describedby") ?? ""}`.trim());
  if (node.querySelector("#prompt") && !input.matches("[type=text], textarea")) {
    node.setAttribute("role", "group");
    node.setAttribute("aria-labelledby", "prompt");
  }
  const fault = () => (isOptional && field.read() === undefined ? null : ui.faultOf(field));
  const check = () => {
    const found = fault();
    problem.replaceChildren(found ?? "");
    if (!input.matches("button")) input.setAttribute("aria-invalid", Boolean(found));
    return !found;
  };
  const own = { name: step.name, node, input, read: () => field.read(), fault, check };
  node.addEventListener("input", (event) => {
    own.changedAt = event.timeStamp;
    if (problem.textContent) check();
  });
  return own;
}

/**
 * `questions` has a [step, task] for each. The result's build() is for ui.ask(), and given(onset, end) has the
 * sound answers so far with their times. What has been filled in outlasts a reload.
 */
export default function form(questions, tools, note) {
  let fields = [];
  const noteOf = (index) => ({
    recall: () => note.recall()?.[index],
    keep: (value) => note.keep(Object.assign(note.recall() ?? [], { [index]: value })),
  });
  const build = (reply) => {
    fields = questions.map(([step, task], index) => question(step, task, tools, noteOf(index)));
    fields.forEach(({ node }, index) => renameIds(node, `-${index}`));
    const onsubmit = (event) => {
      event.preventDefault();
      const [faulty] = fields.filter(({ check }) => !check());
      if (!faulty) return reply(true, event);
      faulty.input.focus({ preventScroll: true });
      faulty.node.scrollIntoView({ block: "nearest" });
    };
    // Enter would send the form with the later questions unseen.
    const onkeydown = (event) => {
      const next = fields[fields.findIndex(({ node }) => node.contains(event.target)) + 1];
      if (event.key !== "Enter" || !event.target.matches("input, [role=slider]")) return;
      event.preventDefault();
      if (next) next.input.focus();
      else onsubmit(event);
    };
    const actions = el("div", { class: "actions" }, el("button", { class: "primary" }, say("continue")));
    const nodes = fields.map(({ node }) => node);
    return [el("form", { novalidate: true, autocomplete: "off", onsubmit, onkeydown }, nodes, actions)];
  };
  const given = (onset, end) => {
    const answered = fields.filter(({ read, fault }) => read() !== undefined && !fault());
    const each = (value) => Object.fromEntries(answered.map((field) => [field.name, value(field)]));
    const time = ({ changedAt = end }) => Math.max(0, Math.round(changedAt - onset));
    return { responses: each(({ read }) => read()), times: each(time) };
  };
  return { build, given };
}
