// The editor's control for a trial: a list of screens to add, arrange, preview and fill in.

import { arrangers, button, grouped, variantChooser, variantOf } from "../forms/controls.js";
import { el, send } from "../dom.js";
import { matchEntries } from "./match_entries.js";
import { freeName, same } from "./merge.js";
import { KINDS, keysFor, kindOfScreen, questionsOn, screensOf, summaryOf } from "./screen_kinds.js";
import { follow } from "./tables.js";

const SHORT_FORM = ["show", "task", "options", "keys", "timeout"];
const NEW = {
  fixation: () => ({ fixation: "500" }),
  pause: () => ({ pause: "500" }),
  shown: () => ({}),
  question: () => ({ task: "forced_choice", options: { labels: ["Yes", "No"] } }),
  questions: () => ({ questions: [NEW.question(), { task: "likert" }] }),
};

/** Gives these questions names that differ from all others. A trial's first question needs none. */
function nameQuestions(questions, trial, { all = false } = {}) {
  const others = trial.flatMap(questionsOn).filter((each) => !questions.includes(each));
  const taken = [...trial, ...others].map((each) => each?.name);
  for (const question of questions) {
    if (!all && !others.length && !question.name) continue;
    taken.push((question.name = freeName(question.name?.replace(/-\d+$/, "") || "question", taken)));
  }
}

export class Screens {
  constructor(draft, schema, preview) {
    Object.assign(this, { draft, preview, drawn: new Map() });
    this.fields = schema.blocks.trial.fields.find(({ name }) => name === "trial").item.fields;
    this.tasks = this.described("questions").item;
  }

  described(key) {
    return this.fields.find(({ name }) => name === key);
  }

  summary(screen) {
    return summaryOf(screen, (task) => this.tasks.variants.find(({ name }) => name === task)?.label ?? task);
  }

  control(form, description, path) {
    const block = form.get(path.slice(0, 2));
    const trial = screensOf(block);
    // A screen stays open or closed, wherever it has moved.
    const before = this.drawn.get(path[1]) ?? [];
    const places = matchEntries(
      before.map(({ screen }) => screen),
      trial,
      kindOfScreen,
    );
    const entries = trial.map((screen, place) => {
      const isOpen = screen === this.added || Boolean(before[places[place]]?.fold.open);
      return this.entry(form, [...path, place], isOpen);
    });
    this.drawn.set(path[1], entries);
    if (trial.includes(this.added)) this.added = null;
    const add = (kind) => () => {
      const screen = NEW[kind]();
      nameQuestions(questionsOn(screen), screensOf(form.get(path.slice(0, 2))), {
        all: kind === "questions",
      });
      this.insert(
        form,
        path,
        kind === "fixation" && !trial.some((each) => each?.fixation) ? 0 : trial.length,
        screen,
      );
    };
    const adders = Object.entries(KINDS).map(([kind, label], place) =>
      button(label, add(kind), {
        id: !place && form.id(path, "add"),
        "aria-label": `Add a screen: ${label}`,
      }),
    );
    return grouped(form, description, path, [
      el(
        "ol",
        { class: "screens" },
        entries.map(({ node }) => node),
      ),
      el("div", { class: "row" }, el("span", { class: "quiet" }, "Add a screen:"), adders),
    ]);
  }

  insert(form, path, place, screen) {
    this.added = screen;
    const trial = screensOf(form.get(path.slice(0, 2)));
    form.reshape(path, trial.toSpliced(place, 0, screen), form.id([...path, place], "fold"));
    document.getElementById(form.id([...path, place], "fold")).scrollIntoView({ block: "nearest" });
  }

  entry(form, path, isOpen) {
    const [screen, list, place] = [form.get(path), path.slice(0, -1), path.at(-1)];
    const name = `screen ${place + 1}`;
    const duplicate = () => {
      const copy = structuredClone(form.get(path));
      nameQuestions(copy?.name ? [copy] : questionsOn(copy), form.get(list));
      this.insert(form, list, place + 1, copy);
    };
    const tools = arrangers(form, list, place, name);
    tools.prepend(
      button("Preview", () => this.preview.hold(path[1], place + 1), {
        id: form.id(path, "preview"),
        "aria-label": `Preview ${name}`,
      }),
      button("Duplicate", duplicate, { "aria-label": `Duplicate ${name}` }),
    );
    const line = el("span", {}, this.summary(screen));
    const fold = el(
      "details",
      { open: isOpen && "" },
      el("summary", { id: form.id(path, "fold") }, el("strong", {}, `${place + 1}. `), line),
      this.controls(form, path),
    );
    const node = el(
      "li",
      { "data-path": JSON.stringify(path), role: "listitem", "aria-label": `Screen ${place + 1}` },
      tools,
      fold,
      el("div", { class: "faults" }),
    );
    return { node, fold, line, screen, path, keys: keysFor(screen) };
  }

  controls(form, path) {
    const screen = form.get(path);
    const kind = kindOfScreen(screen);
    const offering = (isFit, chosen) => ({
      ...this.tasks,
      variants: this.tasks.variants.filter((each) => isFit(each) || chosen.includes(each.name)),
    });
    const options = variantOf(form, this.tasks, path)?.fields.find(({ name }) => name === "options");
    const asked = questionsOn(screen).map((each) => each?.task);
    const own = {
      show: kind === "shown" ? { label: "", isOpen: true } : {},
      keys: kind === "shown" ? { label: "Key to go on", help: "Such as space. Touch always works too." } : {},
      duration: { help: `Empty means until people ${kind === "shown" ? "go on" : "answer"}.` },
      task: { input: "task", tasks: offering((each) => !each.fixed_columns, asked) },
      options: { ...(options ?? { kind: "stray" }), label: "", help: "" },
      questions: { input: "questions", item: offering((each) => each.shares_screen, asked), help: "" },
      when: { advanced: true },
      name: { advanced: kind !== "question" || !screen.name },
      required: { advanced: true },
    };
    const fields = keysFor(screen).map((key) => ({ ...this.described(key), ...own[key] }));
    return form.fields(fields, path, { known: this.fields.map(({ name }) => name) });
  }

  /** The controls that only screens have, by a description's `input`. */
  get inputs() {
    return {
      screens: (...given) => this.control(...given),
      task: (form, { tasks }, path) =>
        variantChooser(
          form,
          { ...tasks, alsoKeeps: this.fields.filter(({ name }) => name !== "options") },
          path.slice(0, -1),
        ),
      questions: (form, description, path) => {
        const blank = () => {
          const question = NEW.question();
          nameQuestions([question], form.get(path.slice(0, 3)), { all: true });
          return question;
        };
        return form.field({ ...description, input: null, noun: "question", blank }, path);
      },
    };
  }

  /** Keeps each summary up to date while someone types, and draws again if other controls now apply. */
  show(form) {
    const entries = [...this.drawn.values()].flat().filter(({ node }) => node.isConnected);
    if (entries.some(({ path, keys }) => !same(keys, keysFor(form.get(path))))) return form.redraw();
    for (const { path, line } of entries) {
      const words = this.summary(form.get(path));
      if (line.textContent !== words) line.textContent = words;
    }
  }

  /** The button that changes a block between one task and screens, where that loses nothing. */
  converter(form, path) {
    const block = form.get(path);
    const id = form.id(path, "convert");
    if (block?.trial == null) return button("Turn into screens", () => this.toScreens(form, path), { id });
    const [screen, ...more] = screensOf(block);
    const isShort =
      screen?.task && !more.length && Object.keys(screen).every((key) => SHORT_FORM.includes(key));
    const back = () => {
      const { trial, ...rest } = form.get(path);
      if (Object.keys(trial[0]).every((key) => SHORT_FORM.includes(key)))
        form.reshape(path, { ...rest, ...trial[0] }, id);
      else this.draft.refuse("This screen now has settings that only screens can have.");
    };
    return isShort && button("Turn into a single task", back, { id, class: "link" });
  }

  async toScreens(form, path) {
    const [block, pathNow] = [structuredClone(form.get(path)), follow(form, path)];
    const reply = await send(`${this.draft.url}screens`, { block });
    if (!reply.ok) return this.draft.refuse(reply.detail);
    if (!pathNow() || !same(form.get(pathNow()), block))
      return this.draft.refuse("The task changed meanwhile. Press the button again.");
    form.reshape(pathNow(), reply.block, form.id([...pathNow(), "trial", 0], "fold"));
  }
}
