// The adjudicator's queue: each case with the annotators' answers side by side, and a key for each.

import * as ui from "../participant/screen.js";

const { el, page } = ui;
const CSS = `
body { max-width: 58rem }
.case .passage { margin: 1.5rem 0; color: var(--quiet) }
.case .passage .own { display: block; margin-block: .5rem; color: var(--ink); font-size: 1.35rem }
.case mark { padding: 0 .2rem; border-radius: .3rem; background: var(--accent); color: var(--on-accent) }
.case .stimulus { min-height: 0 }
.case .sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(13rem, 1fr)); gap: .75rem }
.case .sides button { display: grid; align-content: start; gap: .25rem; text-align: start }
.case .sides strong { font-size: 1.2rem }
.case small, .case kbd { color: var(--quiet); font-size: .85rem }
.case .chosen :is(small, kbd) { color: inherit }
.case .remark, .case .news { margin: .75rem 0; padding: .4rem .8rem; border-radius: .5rem; background: var(--warm); white-space: pre-line }
.case .decision { background: var(--tint) }
.tools { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem; margin-top: 1.25rem; font-size: .9rem }
.tools button { min-height: 2.2rem; padding: .2rem .8rem }
.tools a { margin-inline-start: auto }`;
const STATES = {
  disputed: "Disputed",
  unanimous: "Unanimous",
  single: "With one annotator",
  decided: "Decided",
};

const english = (tag, attributes, ...children) =>
  el(tag, { lang: "en", dir: "ltr", ...attributes }, ...children);
const asked = new URLSearchParams(location.search);
const state = asked.get("state") ?? "disputed";
const order = asked.get("order") ?? "items";
const cases = [];
let after = -1;
let areSimulated = false;

async function request(query, body) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const headers = {
    Accept: "application/json",
    "Content-Type": "application/json",
    "X-CSRFToken": page.csrf,
  };
  const [response, reply] = await fetch(page.api + query, { headers, ...post })
    .then(async (got) => [got, await got.json()])
    .catch(() => []);
  if (response?.ok) return reply;
  throw Object.assign(
    new Error(
      reply?.detail ?? "Florp did not answer. Check your connection, and that you are still signed in.",
    ),
    reply,
  );
}

async function caseAt(place) {
  if (place >= cases.length && after !== null) {
    const more = await request(`?${new URLSearchParams({ state, order, after })}`);
    cases.push(...more.cases);
    [after, areSimulated] = [more.after, more.simulated];
  }
  return cases[place];
}

function passage({ step, marks }) {
  if (!step.tokens) return [ui.stimulus(step), ui.prompt(step)];
  const words = step.tokens.flatMap((form, offset) => [
    marks.includes(offset + 1) ? el("mark", {}, form) : form,
    " ",
  ]);
  const [before, following] = [step.before?.slice(-3), step.after?.slice(0, 2)].map((texts) =>
    texts?.join(" "),
  );
  return [
    el(
      "p",
      { class: "passage", ...ui.asStimulus(step) },
      before,
      el("span", { class: "own" }, words),
      following,
    ),
  ];
}

const described = (parts) =>
  parts.map(({ title, label }) => (title ? `${title}: ${label}` : label)).join("; ") || "no target";

/** Chooses the shortcut keys. If the answers are numbers, letters are used, since digits would mislead. */
function keysFor(options) {
  const hasNumbers = options.some(({ parts }) => parts.some(({ label }) => /(^|\s)\d+(\W|$)/.test(label)));
  return hasNumbers ? "abcdefghi" : "123456789";
}

function side({ id, parts, annotators, in_corpus: isInCorpus }, key, reply) {
  const labels = parts.flatMap(({ title, label }) => [
    title && el("bdi", {}, title),
    el("strong", { dir: "auto" }, label),
  ]);
  const who = [...annotators, ...(isInCorpus ? ["the corpus"] : [])].join(", ");
  return ui.option(
    { response: { pick: id }, key },
    reply,
    el("kbd", {}, key),
    parts.length ? labels : el("strong", {}, "No target"),
    el("small", {}, who),
  );
}

function tool(key, name, response, reply) {
  return ui.option(
    { response, key },
    reply,
    el("kbd", {}, { ArrowLeft: "←", ArrowRight: "→" }[key] ?? key),
    ` ${name}`,
  );
}

function screenFor(each, news, reply) {
  const remarks = each.remarks.map(({ annotator, flagged, note }) =>
    el(
      "p",
      { class: "remark" },
      el("bdi", {}, annotator),
      flagged && " flagged this",
      note && ": ",
      el("bdi", {}, note),
    ),
  );
  const by = each.decided_by && ` by ${each.decided_by}`;
  const heading =
    each.state === "decided"
      ? `Decided${by}`
      : `The annotators have said something new since this was decided${by}`;
  return english(
    "div",
    { class: "case" },
    news && el("p", { class: "news", role: "alert" }, news),
    passage(each),
    el(
      "div",
      { class: "sides" },
      each.options.map((option, index) => side(option, keysFor(each.options)[index], reply)),
    ),
    remarks,
    each.decision && el("p", { class: "remark decision" }, `${heading}: ${described(each.decision)}`),
    el(
      "div",
      { class: "tools" },
      tool("o", "Override", { overrides: true }, reply),
      each.decision && tool("u", "Undo", { undo: true }, reply),
      tool("ArrowLeft", "Back", { by: -1 }, reply),
      tool("ArrowRight", "Skip", { by: 1 }, reply),
      el("a", { href: page.back }, "Back to the study"),
    ),
  );
}

/** Opens the annotators' editor on this case. Resolves to its response, or to null if cancelled. */
async function override({ step, draft }) {
  const task = await ui.taskOf(step);
  return new Promise((resolve) => {
    const cancel = () => resolve(null);
    task({ ...step, reference: page.references[step.block] }, ui, {
      earlier: draft,
      isDecision: true,
      go: cancel,
      recall: () => null,
      keep: () => {},
    }).then(resolve);
    document
      .querySelector("section")
      .append(
        english("div", { class: "tools" }, el("button", { type: "button", onclick: cancel }, "Cancel")),
      );
  });
}

function showCount(place) {
  const total = `${cases.length}${after === null ? "" : "+"}`;
  const text = `${areSimulated ? "Simulated · " : ""}${STATES[state]}${place < cases.length ? ` ${place + 1} of ${total}` : ""}`;
  const doubt = cases[place]?.doubt;
  const doubtful = doubt == null ? "" : ` · doubt ${Math.round(100 * doubt)}%`;
  document.getElementById("count").replaceChildren(english("span", {}, text + doubtful));
  Object.assign(document.getElementById("progress"), { max: cases.length || 1, value: place });
}

function theEnd(reply) {
  const left = state === "decided" ? 0 : cases.filter((each) => each.state !== "decided").length;
  const text = !cases.length
    ? "There is no such case at the moment."
    : left
      ? `You skipped ${left} of them.`
      : "Every decision is saved.";
  const back = cases.length > 0 && tool("ArrowLeft", "Back", { by: -1 }, reply);
  const actions = el(
    "div",
    { class: "actions" },
    el("a", { class: "primary", href: page.back }, "Back to the study"),
    back,
  );
  return english(
    "div",
    { class: "message" },
    el("h2", {}, "The end of the queue"),
    el("p", {}, text),
    actions,
  );
}

async function run() {
  document.body.className = "under-way";
  for (let place = 0, news = ""; ;) {
    const each = await caseAt(place);
    showCount(place);
    const { response: choice } = await ui.ask((reply) => [
      each ? screenFor(each, news, reply) : theEnd(reply),
    ]);
    news = "";
    const decision = choice.overrides
      ? await override(each).then((given) => given && { response: given.response })
      : choice;
    if (choice.by) place = Math.max(0, place + choice.by);
    else if (decision) {
      try {
        cases[place] = await request("", {
          stimulus: each.stimulus,
          part: each.part,
          basis: each.basis,
          ...decision,
        });
        place += cases[place].state === "decided";
      } catch (error) {
        news = `Not saved. ${error.message}`;
        cases[place] = error.case ?? each;
      }
    }
  }
}

ui.addStyle(CSS);
run().catch((error) =>
  ui.show(
    english(
      "div",
      { class: "message" },
      el("h2", {}, "The queue cannot be shown"),
      el("p", {}, error.message),
    ),
  ),
);
