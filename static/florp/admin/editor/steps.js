// The editor's steps, and which keys of a study file each one shows.

import { arrangers, button, variantChooser, variantOf } from "../forms/controls.js";
import { el } from "../dom.js";
import { newPage } from "./file_controls.js";
import { freeName } from "./merge.js";
import { screensOf } from "./screen_kinds.js";

export const STEPS = {
  stimuli: "Stimuli",
  pages: "Pages",
  participants: "Participants",
  analyses: "Analyses",
  review: "Review",
};
const KEYS = {
  pages: ["title", "slug", "language", "wording", "blocks", "counterbalance", "interleave"],
  analyses: ["analyses", "figures"],
};
const FIRST_FOR_PARTICIPANTS = ["participants_per_list", "devices", "recruitment", "validation"];
const NOT_FOR_ANNOTATORS = ["timeout", "draw", "shuffle", "follow_up"];
const KINDS = { consent: "Consent", page: "Page", questions: "Questionnaire", task: "Task" };

export const kindOf = (block) => Object.keys(KINDS).find((mark) => block?.[mark] !== undefined) ?? "task";
export const blocksOf = ({ blocks }) => (Array.isArray(blocks) ? blocks : []);

export function stepOf({ path: [key, place] }, definition) {
  if (key === "blocks" && place != null && kindOf(blocksOf(definition)[place]) === "task") return "stimuli";
  return Object.keys(KEYS).find((step) => KEYS[step].includes(key)) ?? "participants";
}

const card = (path, ...nodes) =>
  el("section", { class: "card", "data-path": path && JSON.stringify(path) }, ...nodes);

export function drawStep(step, form, schema, { draft, screens, go }) {
  const described = (name) => schema.fields.find((each) => each.name === name);
  const field = (name) => form.field(described(name), [name]);
  const blocks = blocksOf(form.value);
  const tasks = blocks.flatMap((block, place) => (kindOf(block) === "task" ? [place] : []));

  const add = (stem, block, at = blocks.length) => {
    const name = freeName(
      stem,
      blocks.map((each) => each?.name),
    );
    form.reshape(["blocks"], blocks.toSpliced(at, 0, { name, ...block }), form.id(["blocks", at, "name"]));
  };
  const addTask = () => {
    const first = blocks[tasks[0]];
    const task = first?.task ?? screensOf(first).find((screen) => screen?.task)?.task;
    add("task", { task: task ?? schema.blocks.task.variants[0].name });
    go("stimuli");
  };

  const wording = () => {
    const box = form.field({ ...described("wording"), offers: schema.wordings }, ["wording"]);
    return form.fold(
      form.id(["wording"], "more"),
      "Reword the buttons and messages",
      box,
      Boolean(form.value.wording),
    );
  };

  function taskCard(place) {
    const path = ["blocks", place];
    const hasScreens = blocks[place]?.trial != null;
    const { fields = [], fixed_columns: annotates } =
      (hasScreens ? schema.blocks.trial : variantOf(form, schema.blocks.task, path)) ?? {};
    const known = [!hasScreens && "task", "undecided", ...fields.map(({ name }) => name)];
    const isUnhurried = annotates || /^(true|yes|on|1)$/i.test(blocks[place]?.annotation);
    const applies = ({ name }) => !isUnhurried || !NOT_FOR_ANNOTATORS.includes(name) || blocks[place][name];
    const hasTable = Boolean(blocks[place]?.items);
    const usable = fields.filter(applies);
    const [show, ...timing] = ["show", "keys", "timeout"].map((key) =>
      usable.find(({ name }) => name === key),
    );
    const isOfTheScreen = (each) => hasTable && !isUnhurried && [show, ...timing].includes(each);
    // Until there is a table, the questions about its columns would only be in the way.
    const shown = usable
      .filter((each) => !isOfTheScreen(each))
      .map((each) => (hasTable ? each : { ...each, advanced: !["items", "trial"].includes(each.name) }));
    const nodes = form.fields(shown, path, {
      known,
      more: "Checks, practice, order and more",
      open: hasTable,
    });
    const own = (each) => form.field(each, [...path, each.name]);
    const converter = !isUnhurried && screens.converter(form, path);
    const why = el("span", { class: "quiet" }, "For a fixation cross, a prime, a pause or more questions.");
    const isTimed = Boolean(blocks[place]?.keys || blocks[place]?.timeout);
    return card(
      path,
      tasks.length > 1 && el("h3", {}, el("bdi", {}, blocks[place]?.name ?? "Task")),
      el("div", { class: "faults" }),
      !hasScreens && variantChooser(form, schema.blocks.task, path),
      nodes.slice(0, -1),
      show &&
        isOfTheScreen(show) && [
          own(show),
          form.fold(form.id(path, "timing"), "Keys and deadline", timing.map(own), isTimed),
        ],
      converter && el("div", { class: "row" }, converter, !hasScreens && why),
      nodes.at(-1),
    );
  }

  function blockCard(block, place) {
    const path = ["blocks", place];
    const kind = kindOf(block);
    const head = el(
      "div",
      { class: "block-head" },
      el("h3", {}, `${KINDS[kind]}: `, el("bdi", {}, block?.name ?? "")),
      arrangers(form, ["blocks"], place, block?.name ?? "block"),
    );
    if (kind === "task")
      return card(
        null,
        head,
        el(
          "p",
          {},
          button("Edit its stimuli", () => go("stimuli"), { class: "link" }),
        ),
      );
    const fields = schema.blocks[kind].fields.map((each) => ({
      ...each,
      advanced: each.name === "name",
      label: each.input === "page" ? "Text" : each.label,
    }));
    return card(path, head, el("div", { class: "faults" }), form.fields(fields, path, { more: "Rename" }));
  }

  const steps = {
    stimuli: () => [...tasks.map(taskCard), button("Add another task", addTask)],
    pages: () => [
      card(null, ["title", "slug", "language"].map(field), wording()),
      el(
        "div",
        { "data-path": JSON.stringify(["blocks"]) },
        el("p", {}, "Participants see these in order."),
        el("div", { class: "faults" }),
        blocks.map(blockCard),
        el(
          "div",
          { class: "row" },
          button("Add a page", () => add("page", { page: newPage(draft, "page") }), {
            id: form.id(["blocks"], "add"),
          }),
          button("Add a questionnaire or screener", () =>
            add("questions", { questions: [{ type: "choice" }] }, tasks[0]),
          ),
          button("Add a task", addTask),
          !blocks.some((block) => kindOf(block) === "consent") &&
            button("Add consent", () => add("consent", { consent: newPage(draft, "consent") }, 0)),
        ),
      ),
      ...["counterbalance", "interleave"].map((key) => (tasks.length > 1 || form.value[key]) && field(key)),
    ],
    participants: () => {
      const elsewhere = ["format", ...Object.values(KEYS).flat()];
      const own = schema.fields.filter(
        ({ name }) => !elsewhere.includes(name) || (name === "format" && (form.value.format ?? "1") !== "1"),
      );
      const fields = own.map((each) => ({ ...each, advanced: !FIRST_FOR_PARTICIPANTS.includes(each.name) }));
      return card(
        null,
        form.fields(fields, [], {
          known: [...elsewhere, ...own.map(({ name }) => name)],
          more: "Limits, time-outs and seed",
        }),
      );
    },
    analyses: () =>
      card(
        null,
        el(
          "p",
          {},
          "You need add nothing here. Descriptions and agreement update as people finish. Where the design has factors, a mixed model that suits it runs once the study is full or closed.",
        ),
        field("analyses"),
        field("figures"),
      ),
    review: () => [],
  };
  return steps[step]();
}
