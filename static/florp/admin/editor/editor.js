// The editor: a draft, the step that is showing, and the preview beside it.

import { button } from "../forms/controls.js";
import { csrfToken, el, embedded } from "../dom.js";
import { Draft } from "./draft.js";
import { Form } from "../forms/form.js";
import { hypothesisInputs } from "../forms/hypothesis_controls.js";
import { inputsFor } from "./file_controls.js";
import { MediaControl } from "./media.js";
import { freeName } from "./merge.js";
import { Preview } from "./preview.js";
import { drawReview } from "./review.js";
import { matchEntries } from "./match_entries.js";
import { kindOfScreen, screensOf } from "./screen_kinds.js";
import { Screens } from "./screens.js";
import { trialInputs } from "./trial_controls.js";
import { STEPS, blocksOf, drawStep, kindOf, stepOf } from "./steps.js";
import { Tables, scrollingTable, viewAt } from "./tables.js";

const byId = (id) => document.getElementById(id);
const { url, schema, state, tables, user } = embedded("setup");
const draft = new Draft(url, state);
const tableControls = new Tables(draft, schema, (files) => {
  media.uploads.add(files.map((file) => ({ file, name: file.name })));
  media.node.scrollIntoView({ block: "nearest" });
});
const preview = new Preview(draft);
const screens = new Screens(draft, schema, preview);
const media = new MediaControl(draft);
byId("form").after(media.node);
const names = Object.keys(STEPS);
const slugOf = (title = "") =>
  title
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 60);

let step = names.find((name) => location.hash === `#${name}`) ?? names[0];
let hasReviewed = false;
let slugFollowsTitle =
  !state.study &&
  (/^study(-\d+)?$/.test(state.definition.slug) || state.definition.slug === slugOf(state.definition.title));
let removals = [];
const drawn = {};

/** Whether `value` differs from the last one under this name. Drawing again would disturb whoever is typing. */
const isNew = (name, value) => drawn[name] !== (drawn[name] = JSON.stringify(value));

function columns(path, input) {
  if (input === "block")
    return blocksOf(draft.content.definition)
      .filter((block) => kindOf(block) === "task")
      .map((block) => block.name);
  const ofTables = (views) => [...new Set(views.flatMap((view) => view.columns))];
  if (path[0] !== "blocks") return ofTables(draft.state.tables);
  if (input === "any")
    return ofTables(draft.state.tables.filter((view) => view.path[1] === path[1] && view.path.length === 3));
  const toDraw =
    input === "template" ? Object.keys(draft.content.definition.blocks[path[1]]?.draw ?? {}) : [];
  return [...(viewAt(draft, [...path.slice(0, 2), "items"])?.columns ?? []), ...toDraw];
}

function onChange(path) {
  const { definition } = draft.content;
  draft.refusal = null;
  if (path[0] === "slug") slugFollowsTitle = false;
  if (path[0] === "title" && slugFollowsTitle && slugOf(definition.title)) {
    definition.slug = byId(form.id(["slug"])).value = slugOf(definition.title);
  }
  if (path[0] === "blocks" && path.length > 1) preview.edited(path);
  // A question that was removed from a screen cannot be put back once the screens have moved.
  if (path.at(-1) === "trial")
    removals = removals.filter((each) => each.path[2] !== "trial" || !each.path[4]);
  draft.edited();
}

const draw = (drawing) => drawStep(step, drawing, schema, { draft, screens, go });
const filesOf = (kind) => media.listing.files.filter((file) => file.kind === kind).map(({ name }) => name);
const inputs = {
  ...inputsFor(draft),
  ...trialInputs(filesOf),
  ...screens.inputs,
  table: (...given) => tableControls.control(...given),
};
const designOf = ({ name, lists }, place) => ({
  name,
  factors: [lists?.factors ?? []].flat(),
  levels: viewAt(draft, ["blocks", place, "items"])?.levels,
});
// A questionnaire's choices can be the levels of a factor too.
const choicesAsked = () =>
  blocksOf(draft.content.definition)
    .flatMap(({ questions }) => questions ?? [])
    .filter((question) => Array.isArray(question?.choices))
    .map(({ name, choices }) => [name, choices.map(String)]);
Object.assign(
  inputs,
  hypothesisInputs(() =>
    blocksOf(draft.content.definition)
      .map(designOf)
      .filter((each) => each.levels)
      .map((each) => ({ ...each, levels: { ...Object.fromEntries(choicesAsked()), ...each.levels } })),
  ),
);
const form = new Form(byId("form"), draw, draft.content.definition, {
  columns,
  tables,
  onChange,
  onRemove,
  inputs,
  onDraw: (drawing) => tableControls.show(drawing),
});

function onRemove(removal) {
  const inBlock =
    removal.path.length > 1 && removal.path[0] === "blocks" ? form.get(removal.path.slice(0, 2)).name : null;
  removals.push({ ...removal, inBlock });
  refresh();
}

function undo(removal) {
  const { place, entry, inBlock } = removal;
  const path = inBlock
    ? removal.path.with(
        1,
        blocksOf(form.value).findIndex((block) => block.name === inBlock),
      )
    : removal.path;
  if (path[1] === -1) return draft.refuse(`Put the block “${inBlock}” back first.`);
  if (path[2] === "trial" && form.get([...path.slice(0, 2), "task"]))
    return draft.refuse(`Turn the block “${inBlock}” into screens first.`);
  const entries = [form.get(path) ?? []].flat();
  const renamed = entry?.name
    ? {
        ...entry,
        name: freeName(
          entry.name,
          entries.map((each) => each?.name),
        ),
      }
    : entry;
  removals = removals.filter((each) => each !== removal);
  form.reshape(path, entries.toSpliced(place, 0, renamed), form.id(path, "add"));
}

function go(next) {
  step = next;
  draft.refusal = null;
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
  const counts = names.map(
    (name) => faults.filter((fault) => stepOf(fault, draft.state.definition) === name).length,
  );
  if (!isNew("steps", [step, counts])) return;
  const item = (name, place) => {
    const badge =
      counts[place] > 0 &&
      el("span", { class: "badge error" }, counts[place], el("span", { class: "sr-only" }, " to mend"));
    return el(
      "li",
      {},
      el(
        "button",
        { type: "button", "aria-current": name === step && "step", onclick: () => go(name) },
        `${place + 1}. ${STEPS[name]}`,
        badge,
      ),
    );
  };
  byId("steps").replaceChildren(...names.map(item));
  byId("step-title").textContent = STEPS[step];
  if (!isNew("onward", step)) return;
  const next = names[names.indexOf(step) + 1];
  byId("onward").replaceChildren(
    next ? button(`Next: ${STEPS[next]}`, () => go(next), { class: "primary" }) : "",
  );
}

function inWords(value) {
  if (value == null) return "(removed)";
  if (typeof value !== "object") return String(value);
  const parts = Array.isArray(value)
    ? value.map(inWords)
    : Object.entries(value).map(([key, each]) => `${key.replaceAll("_", " ")}: ${inWords(each)}`);
  return parts.join(Array.isArray(value) ? ", " : "; ");
}

function conflictNotice({ theirs, clashes }) {
  const who = theirs.saved_by || "Someone";
  // A block that is a page is shown by its text.
  const shown = (value, pages) => pages[value?.page ?? value?.consent] ?? inWords(value);
  const row = ({ path, mine, theirs: other }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, path.join(" › ").replaceAll("_", " ")),
      el("td", {}, shown(mine, draft.content.pages)),
      el("td", {}, shown(other, theirs.pages)),
    );
  return el(
    "div",
    { class: "note warning conflict" },
    el("p", {}, `${who} changed the same thing while you were editing, so your change is not saved yet.`),
    scrollingTable("What differs", ["Where", "Yours", "Theirs"], clashes.map(row)),
    el(
      "div",
      { class: "row" },
      button("Keep mine", () => draft.settle("mine")),
      button("Take theirs", () => draft.settle("theirs")),
    ),
  );
}

function showNotices() {
  const { failure, conflict, joinedWith, refusal } = draft;
  const { study, is_edited: isEdited, saved_by: by } = draft.state;
  byId("saved").textContent =
    failure || conflict ? "Not saved" : !draft.isSaved ? "Saving…" : isEdited ? "Draft saved" : "";
  byId("discard").hidden = Boolean(study) && !isEdited;
  const joined =
    joinedWith &&
    (isEdited
      ? `${joinedWith} has been editing this study too. You now see their changes with yours.`
      : `${joinedWith} has applied or discarded the draft. You now see the study as it stands.`);
  if (
    isNew("notices", [failure, conflict?.clashes, conflict && draft.content.pages, joined, refusal, removals])
  ) {
    const removed = (removal) =>
      el(
        "p",
        { class: "note removed" },
        `Removed ${removal.name}. `,
        button("Undo", () => undo(removal), { "aria-label": `Undo removing ${removal.name}` }),
      );
    const notices = [
      failure && el("p", { class: "note error" }, `${failure} What you typed or chose is still here.`),
      refusal && el("p", { class: "note error" }, refusal),
      conflict && conflictNotice(conflict),
      joined && !conflict && el("p", { class: "note" }, joined),
      ...removals.slice(-1).map(removed),
    ];
    byId("notices").replaceChildren(...notices.filter(Boolean));
  }
  const pending = isEdited ? `This draft has changes, last saved by ${by}. ` : "";
  const words =
    study &&
    study.state !== "draft" &&
    `${pending}Participants see no change until you apply it under Review, which says what will happen to people under way.`;
  if (isNew("pending", words))
    byId("pending").replaceChildren(words ? el("p", { class: "note" }, words) : "");
}

function offerFiles() {
  const files = media.listing.files.map(({ name, kind }) => [name, kind]);
  if (isNew("files", files) && files.length) form.redraw();
}

function refresh() {
  hasReviewed ||= step === "review";
  // A new study has no table yet. Do not show that as a fault before the review.
  const faults = draft.state.faults.filter(
    ({ code, path }) => hasReviewed || !(code === "missing_key" && path.at(-1) === "items"),
  );
  const isAtRow = ({ path, rows }) =>
    viewAt(draft, path)?.rows?.some((row) => row.fault && rows.includes(row.number));
  showNotices();
  showSteps(faults);
  if (
    isNew(
      "columns",
      draft.state.tables.map((view) => [view.path, view.columns]),
    )
  )
    form.redraw();
  const own = faults.filter((fault) => stepOf(fault, draft.state.definition) === step && !isAtRow(fault));
  if (isNew("faults", [step, own])) form.showFaults(own);
  tableControls.show(form);
  screens.show(form);
  media.show(step === "stimuli").then(offerFiles);
  const { design, effects, study, warnings, is_edited: isEdited } = draft.state;
  if (isNew("review", step === "review" && [design, effects, study, warnings, isEdited, faults]))
    byId("review").replaceChildren(...(step === "review" ? drawReview(draft, go) : []));
  if (draft.isSaved) preview.show();
}

async function leaveBy(route, fields) {
  const reply = await draft.act(route, fields);
  if (reply.ok)
    return reply.next && reply.next !== location.pathname ? location.assign(reply.next) : location.reload();
  draft.refuse(reply.detail);
}

draft.addEventListener("change", refresh);
draft.addEventListener("replace", ({ detail: before }) => {
  // Keep the focus in the same block and screen, even if they have moved.
  const moved = (_, place, screen) => {
    const [blocks, old] = [blocksOf(draft.content.definition), blocksOf(before.definition)[place]];
    const now = blocks.findIndex((block) => block?.name === old?.name);
    const places = matchEntries(screensOf(old), screensOf(blocks[now]), kindOfScreen);
    return `blocks.${now}${screen ? `.trial.${places.indexOf(Number(screen))}` : ""}`;
  };
  form.value = draft.content.definition;
  form.redraw(document.activeElement?.id.replace(/blocks\.(\d+)(?:\.trial\.(\d+))?/, moved));
});
for (const event of ["focus", "online"]) addEventListener(event, () => draft.refresh());
addEventListener("beforeunload", (event) => draft.isSaved || (draft.save(), event.preventDefault()));
byId("download").addEventListener("click", async (event) => {
  if (draft.isSaved) return;
  event.preventDefault();
  if (await draft.save()) location.assign(byId("download").href);
});
/** Asks before the whole draft is lost, and says who else has worked on it. */
async function mayErase(question) {
  if (!(await draft.refresh())) return void draft.refuse(draft.failure ?? "Settle the conflict above first.");
  const others = draft.state.editors.filter((name) => name !== user);
  return confirm(
    others.length ? `${question} This also erases the changes of ${others.join(", ")}.` : question,
  );
}

byId("replace").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file && (await mayErase("Replace this draft with the folder in that zip file?")))
    leaveBy("folder.zip", { file });
});
byId("discard").addEventListener(
  "click",
  async () =>
    (await mayErase(
      state.study ? "Discard every change that has not been applied?" : "Delete this draft for good?",
    )) && leaveBy("discard", {}),
);
byId("duplicate")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!(await draft.save())) return;
  csrfToken();
  event.target.submit();
});
turnPreview();
refresh();
