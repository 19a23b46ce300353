// The editor: a draft, the step that is showing, and the preview beside it.

import { button } from "./controls.js";
import { el, embedded } from "./dom.js";
import { Draft } from "./draft.js";
import { Form } from "./form.js";
import { inputsFor, scrollingTable, showTables, viewAt } from "./inputs.js";
import { Preview } from "./preview.js";
import { drawReview } from "./review.js";
import { STEPS, blocksOf, drawStep, kindOf, stepOf } from "./steps.js";

const byId = (id) => document.getElementById(id);
const { url, schema, state, tables } = embedded("setup");
const draft = new Draft(url, state);
const preview = new Preview(draft);
const names = Object.keys(STEPS);
const slugOf = (title = "") => title.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").match(/[a-z0-9]+/g)?.join("-").slice(0, 60);

let step = names.find((name) => location.hash === `#${name}`) ?? names[0];
let hasReviewed = false;
let slugFollowsTitle = !state.study && (/^study(-\d+)?$/.test(state.definition.slug) || state.definition.slug === slugOf(state.definition.title));
let refusal = null;
const drawn = {};

/** Whether `value` differs from the last one under this name. Drawing again would disturb whoever is typing. */
const isNew = (name, value) => drawn[name] !== (drawn[name] = JSON.stringify(value));

function columns(path, input) {
  if (input === "block") return blocksOf(draft.content.definition).filter((block) => kindOf(block) === "task").map((block) => block.name);
  if (path[0] === "blocks") return viewAt(draft, [...path.slice(0, 2), "items"])?.columns ?? [];
  return [...new Set(draft.state.tables.flatMap((view) => view.columns))];
}

function onChange(path) {
  const { definition } = draft.content;
  if (path[0] === "slug") slugFollowsTitle = false;
  if (path[0] === "title" && slugFollowsTitle && slugOf(definition.title)) {
    definition.slug = byId(form.id(["slug"])).value = slugOf(definition.title);
  }
  if (path[0] === "blocks" && path.length > 2) preview.place = path[1];
  draft.edited();
}

const draw = (drawing) => drawStep(step, drawing, schema, draft, go);
const form = new Form(byId("form"), draw, draft.content.definition, { columns, tables, onChange, inputs: inputsFor(draft), onDraw: (drawing) => showTables(drawing, draft) });

function go(next) {
  step = next;
  history.replaceState(null, "", `#${step}`);
  draft.save();
  form.faults = [];
  form.redraw();
  refresh();
  turnPreview();
  byId("step-title").focus();
}

function turnPreview() {
  const task = blocksOf(draft.content.definition).findIndex((block) => kindOf(block) === "task");
  preview.follow(step === "stimuli" ? Math.max(0, task) : 0);
}

function showSteps(faults) {
  const counts = names.map((name) => faults.filter((fault) => stepOf(fault, draft.state.definition) === name).length);
  if (!isNew("steps", [step, counts])) return;
  const item = (name, place) => {
    const badge = counts[place] > 0 && el("span", { class: "badge error" }, counts[place], el("span", { class: "sr-only" }, " to mend"));
    return el("li", {}, el("button", { type: "button", "aria-current": name === step && "step", onclick: () => go(name) }, `${place + 1}. ${STEPS[name]}`, badge));
  };
  byId("steps").replaceChildren(...names.map(item));
  byId("step-title").textContent = STEPS[step];
  if (!isNew("onward", step)) return;
  const next = names[names.indexOf(step) + 1];
  byId("onward").replaceChildren(next ? button(`Next: ${STEPS[next]}`, () => go(next), { class: "primary" }) : "");
}

function conflictNotice({ theirs, clashes }) {
  const who = theirs.saved_by || "Someone";
  const shown = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? "(nothing)"));
  const row = ({ path, mine, theirs: other }) => el("tr", {}, el("th", { scope: "row" }, path.slice(1).join(" › ")), el("td", {}, shown(mine)), el("td", {}, shown(other)));
  return el(
    "div",
    { class: "note warning conflict" },
    el("p", {}, `${who} changed the same thing while you were editing, so your change is not saved yet.`),
    scrollingTable("What differs", ["Where", "Yours", "Theirs"], clashes.map(row)),
    el("div", { class: "row" }, button("Keep mine", () => draft.settle(theirs, "mine")), button("Take theirs", () => draft.settle(theirs, "theirs"))),
  );
}

function showNotices() {
  const { failure, conflict, joinedWith } = draft;
  const { study, is_edited: isEdited, saved_by: by } = draft.state;
  byId("saved").textContent = failure || conflict ? "Not saved" : !draft.isSaved ? "Saving…" : isEdited ? "Draft saved" : "";
  byId("discard").hidden = Boolean(study) && !isEdited;
  if (isNew("notices", [failure, conflict?.clashes, joinedWith, refusal])) {
    const notices = [
      failure && el("p", { class: "note error" }, `${failure} What you typed is still here.`),
      refusal && el("p", { class: "note error" }, refusal),
      conflict && conflictNotice(conflict),
      joinedWith && !conflict && el("p", { class: "note" }, `${joinedWith} has been editing this study too. You now see their changes with yours.`),
    ];
    byId("notices").replaceChildren(...notices.filter(Boolean));
  }
  const pending = isEdited ? `This draft has changes, last saved by ${by}. ` : "";
  const words = study && study.state !== "draft" && `${pending}Participants see no change until you apply it under Review, which says what will happen to people under way.`;
  if (isNew("standing", words)) byId("standing").replaceChildren(words ? el("p", { class: "note" }, words) : "");
}

function refresh() {
  hasReviewed ||= step === "review";
  // A new study has no table yet, which is no reason to greet anyone in red.
  const faults = draft.state.faults.filter(({ message }) => hasReviewed || !message.startsWith("the key 'items'"));
  const isAtRow = ({ path, message }) => viewAt(draft, path)?.rows?.some((row) => row.fault && message.endsWith(row.fault));
  showNotices();
  showSteps(faults);
  if (isNew("columns", draft.state.tables.map((view) => [view.path, view.columns]))) form.redraw();
  const own = faults.filter((fault) => stepOf(fault, draft.state.definition) === step && !isAtRow(fault));
  if (isNew("faults", [step, own])) form.showFaults(own);
  showTables(form, draft);
  const { design, effects, study, warnings, is_edited: isEdited } = draft.state;
  if (isNew("review", step === "review" && [design, effects, study, warnings, isEdited, faults])) byId("review").replaceChildren(...(step === "review" ? drawReview(draft, go) : []));
  if (draft.isSaved) preview.show();
}

async function leaveBy(route, fields) {
  const reply = await draft.act(route, fields);
  if (reply.ok) return reply.next && reply.next !== location.pathname ? location.assign(reply.next) : location.reload();
  refusal = reply.detail;
  refresh();
}

draft.addEventListener("change", refresh);
draft.addEventListener("replace", () => {
  form.value = draft.content.definition;
  form.redraw();
});
addEventListener("beforeunload", (event) => draft.isSaved || (draft.save(), event.preventDefault()));
byId("download").addEventListener("click", async (event) => {
  if (draft.isSaved) return;
  event.preventDefault();
  if (await draft.save()) location.assign(byId("download").href);
});
byId("replace").addEventListener("change", ({ target }) => {
  if (target.files[0] && confirm("Replace this draft with the folder in that zip file?")) leaveBy("folder.zip", { file: target.files[0] });
  target.value = "";
});
byId("discard").addEventListener("click", () => confirm(state.study ? "Discard every change that has not been applied?" : "Delete this draft for good?") && leaveBy("discard", {}));
turnPreview();
refresh();
