// Runs a trial's screens in order, and owns their timers and clips. Each question is drawn by its own task.
//
// It serves a step that has `screens`, and one of a single task that has a `screen`. Beside the response, it
// resolves to a report on each screen. A screen is drawn within a frame, so its onset is that frame's time.

import * as ui from "../participant/screen.js";

const { el, say } = ui;
export const needs = ["participant/form", "participant/frames"];
const frames = () => ui.arrived["participant/frames"];
const FEEDBACK_MS = { right: 700, wrong: 1500, too_slow: 1500 };
const SHARED = ["language", "direction", "markup", "practice"];
const never = () => new Promise(() => {});
const tenths = (ms) => Math.round(10 * ms) / 10;

export const css = `
.cross { position: relative; width: 1.75rem; height: 1.75rem; margin: auto }
.cross::before, .cross::after { content: ""; position: absolute; inset: calc(50% - 1px) 0; border-top: 2px solid }
.cross::after { transform: rotate(90deg) }
.stimulus + .asked > .stimulus, .stimulus:has(+ .asked > .stimulus, + .asked > form) { min-height: 0; padding-block: 1rem }
.stimulus:has(+ .asked > .pictures) , .asked > .stimulus:has(~ .pictures) { min-height: 6rem; padding-block: .75rem }
.stimulus + .asked > .prompt:first-child { margin: 0 0 1rem; font-size: inherit }
.asked > .prompt:first-child:has(~ .pictures) { margin: 1.5rem 0 1rem }
.asked:disabled :is(button, [role=slider], input, textarea) { opacity: .45 }
.over { visibility: hidden }`;

/** The page was hidden while something timed was on it. */
class Interruption extends Error {}

/** Whether a response is among a question's `right` ones, or within one of its `right_ranges`. */
function isRight({ task, right, right_ranges = [] }, response) {
  const { comparable = (given) => given } = ui.arrived[`tasks/${task}`];
  const plain = (each) => JSON.stringify(comparable(each));
  return (
    right.some((each) => plain(each) === plain(response)) ||
    right_ranges.some(([low, high]) => low <= response && response <= high)
  );
}

const askMemory = (step, tools) =>
  tools.ask((reply) => [ui.prompt(step, "memory_prompt"), ui.choices(step, reply)]);

/** A screen, and then its memory question's. That one says which question it is `about`. */
function withMemory(screen) {
  const { name, memory, memory_prompt } = screen.questions[0] ?? {};
  const question = { name: "memory", prompt: memory_prompt, choices: memory };
  return memory ? [screen, { about: name, questions: [question] }] : [screen];
}

/** One screen, from its onset to its end. */
class Showing {
  constructor(screen, trial, note) {
    Object.assign(this, { screen, trial, note, responses: {}, report: { times: {} } });
    this.failed = new Promise((_, reject) => (this.fail = reject));
    this.isGone = () => this.isOver || !this.anchor?.isConnected;
    this.countPlay = () => (this.report.plays = (this.report.plays ?? 0) + 1);
  }

  /** `onset` may be a promise. Resolves to the time of the frame in which the screen ended, if there is one. */
  async run(onset) {
    const listening = new AbortController();
    const interrupt = () => this.isTimed && this.fail(new Interruption());
    document.addEventListener("visibilitychange", interrupt, { signal: listening.signal });
    // If another tab finishes the step, this screen is replaced while its clip plays.
    const replaced = new MutationObserver(() => this.isGone() && this.trial.media?.stop());
    replaced.observe(document.querySelector("main"), { childList: true });
    try {
      const { fixation, pause, duration, questions } = this.screen;
      const ms = fixation ?? pause ?? (questions.length ? undefined : duration);
      return await Promise.race([this.failed, ms === undefined ? this.ask(onset) : this.display(onset, ms)]);
    } finally {
      this.isOver = true;
      listening.abort();
      replaced.disconnect();
      this.trial.media?.stop();
    }
  }

  /** The screen's cross, text, picture and clip. */
  stage() {
    const { fixation, show = {} } = this.screen;
    const { step, files } = this.trial;
    const stage = ui.stimulus({ ...step, context: "", text: show.text }) ?? el("div", { class: "stimulus" });
    if (fixation != null) stage.append(el("div", { class: "cross" }));
    if (show.picture) stage.prepend(files.picture(show.picture, show.alt ?? ui.page.strings.picture));
    return stage;
  }

  async display(onset, ms) {
    this.report.shown_ms = 0;
    if (!ms) return onset;
    ui.show((this.anchor = this.stage()));
    this.isTimed = true;
    const end = await frames().afterFrames(onset, ms, this.isGone);
    this.report.shown_ms = tenths(end - onset);
    return end;
  }

  /** Adds the clip, and returns promises of the times at which its first playing began and ended. */
  addClip(stage) {
    const { audio, video, plays } = this.screen.show;
    const on = { failed: this.fail };
    const began = new Promise((resolve) => (on.began = (time) => (this.countPlay(), resolve(time))));
    const ended = new Promise((resolve) => (on.ended = resolve));
    const { node, start } = this.trial.files.clip(audio ?? video, on, plays);
    stage.append(node);
    began.then(() => (this.isTimed = true));
    ended.then(() => (this.isTimed = false));
    start();
    return { began, ended };
  }

  /** Hides what is shown once its `duration` is over, and resolves to that time. */
  async hideLater(stage, onset) {
    this.isTimed = true;
    const { duration } = this.screen;
    const end = duration ? await frames().afterFrames(onset, duration, this.isGone) : onset;
    stage.classList.add("over");
    this.isTimed = false;
    this.report.shown_ms = tenths(end - onset);
    return end;
  }

  async ask(onset) {
    const { show, duration, waits, timeout, questions, keys } = this.screen;
    const stage = show && this.stage();
    const clip = (show?.audio || show?.video) && this.addClip(stage);
    const goesOnByItself = clip && !questions.length && !keys && !(show.plays > 1);
    const area = (this.anchor = el("fieldset", { class: "asked" }));
    const hidden = duration != null && this.hideLater(stage, onset);
    // Nobody answers, and no clock runs, before the clip has really begun.
    const start = clip ? (waits || !questions.length ? clip.ended : clip.began) : waits ? hidden : onset;
    const { answered, given } = goesOnByItself
      ? (ui.show(stage, area), { answered: clip.ended.then(() => null) })
      : this.draw(stage, area, start, start !== onset);
    const deadline = async () => frames().afterDeadline(await start, timeout, this.isGone);
    const result = await Promise.race([answered, timeout ? deadline() : never()]);
    const isInFrame = typeof result === "number";
    const isLate = isInFrame || (!given && result?.rt_ms > timeout);
    if (isLate) this.report.timed_out = true;
    if (given) {
      const { responses, times } = given(await start, performance.now());
      [this.responses, this.report.times] = [responses, times];
    } else if (result && !isLate) {
      const name = questions[0]?.name ?? "";
      if (questions.length) this.responses[name] = result.response;
      this.report.times = { [name]: result.rt_ms };
    }
    let end = isInFrame ? result : undefined;
    if (duration != null && this.report.shown_ms == null) {
      this.isOver = true;
      end ??= await frames().nextFrame();
      stage.classList.add("over");
      this.report.shown_ms = tenths(end - onset);
    }
    this.isTimed = false;
    return this.screen.feedback ? ((await this.tell(isLate, end)) ?? end) : end;
  }

  /** Has the tasks draw their questions in `area`, which takes no input before `start`. */
  draw(stage, area, start, isHeldBack) {
    const { step, files, tasks } = this.trial;
    const { questions, keys } = this.screen;
    const shared = Object.fromEntries(SHARED.map((key) => [key, step[key]]));
    const steps = questions.map((each) => [{ ...shared, ...each, keys }, tasks.get(each.task) ?? askMemory]);
    const tools = { ...ui };
    const on = { failed: this.fail, counted: this.countPlay };
    tools.choices = (own, reply) =>
      step.media?.[own.choices[0]] ? files.choices(own, reply, on) : ui.choices(own, reply);
    const ask = (build) => {
      // Any later question of the task has the screen to itself.
      tools.ask = ui.ask;
      const draw = (reply) => (area.append(...build(reply).flat().filter(Boolean)), [stage, area]);
      return ui.ask(draw, start);
    };
    if (isHeldBack) {
      area.disabled = area.inert = true;
      start.then(() => {
        area.disabled = area.inert = false;
        area.querySelector("[data-focus]")?.focus();
      });
    }
    if (!questions.length) return { answered: ask((reply) => [ui.proceed("continue", reply, keys?.[0])]) };
    if (questions.length > 1 || questions[0].required === false) {
      const { build, given } = ui.arrived["participant/form"].default(steps, tools, this.note);
      return { answered: ask(build), given };
    }
    const [[own, task]] = steps;
    return { answered: task(own, Object.assign(tools, { ask }), this.note) };
  }

  /** Says whether the answer was right, under the question, and goes on by itself. */
  async tell(isLate, frame) {
    const [question] = this.screen.questions;
    const judged = () => (isRight(question, this.responses[question.name]) ? "right" : "wrong");
    const verdict = isLate ? "too_slow" : question.right && judged();
    if (!verdict) return null;
    this.trial.media?.stop();
    const onset = frame ?? (await frames().nextFrame());
    const words = el(
      "div",
      { class: `feedback ${verdict === "right" ? verdict : "wrong"}`, role: "alert" },
      el("strong", {}, say(verdict)),
    );
    ui.show(
      el("fieldset", { class: "answered", disabled: true }, [...document.querySelector("section").children]),
      words,
    );
    words.scrollIntoView({ block: "nearest" });
    return frames().afterFrames(onset, FEEDBACK_MS[verdict], () => !words.isConnected);
  }
}

class Trial {
  constructor(step, note) {
    const screens = step.screens ?? [{ ...step.screen, questions: [{ ...step, name: "" }] }];
    Object.assign(this, { step, note, screens: screens.flatMap(withMemory) });
    this.hasParts = Boolean(step.screens || step.memory);
    // The screens up to the last answer, and what has been entered on the next. Both outlast a reload.
    this.kept = { done: [], ...(this.hasParts && note.recall()) };
  }

  async run() {
    const names = this.screens.flatMap(({ questions }) => questions.map(({ task }) => task)).filter(Boolean);
    const tasks = await this.waitFor(Promise.all(names.map(ui.loadTask)));
    this.tasks = new Map(names.map((name, index) => [name, tasks[index]]));
    this.media = this.step.media && (await this.waitFor(ui.load("participant/media")));
    for (;;) {
      try {
        this.files = this.media && (await this.waitFor(this.media.prepare(this.step.media)));
        return this.answer(await this.showScreens());
      } catch (error) {
        ui.show(el("div"));
        if (error instanceof Interruption) continue;
        if (!this.media?.isFailure(error)) throw error;
        if (!(await this.wantsAnotherTry())) return this.answer(this.withFailure());
        this.media.forget(this.step.media);
      }
    }
  }

  /** Shows a message only if the wait is long enough to notice, and never ends if the step is over by then. */
  async waitFor(work) {
    const words = [el("h2", { class: "waiting" }, say("preparing_title")), el("p", {}, say("connecting"))];
    const timer = setTimeout(
      () => this.note.isOver?.() || ui.show(el("div", { class: "message" }, words)),
      400,
    );
    try {
      return await work;
    } finally {
      clearTimeout(timer);
      if (this.note.isOver?.()) await never();
    }
  }

  async showScreens() {
    await ui.whenVisible();
    if (this.note.isOver?.()) await never();
    this.note.countShowing?.();
    const done = [...this.kept.done];
    const keep = (change) => this.note.keep((this.kept = { ...this.kept, ...change }));
    const note = this.hasParts
      ? { ...this.note, recall: () => this.kept.draft, keep: (draft) => keep({ draft }) }
      : this.note;
    let frame, sentence;
    for (const screen of this.screens.slice(done.length)) {
      const { fixation, pause, show, duration, about } = screen;
      // Bare questions are drawn at once, so that a phone keeps its keyboard open between typed answers.
      if ((fixation ?? pause ?? show ?? duration) != null) frame ??= await frames().nextFrame();
      if (this.note.isOver?.()) await never();
      const showing = new Showing(screen, this, note);
      const followsMiss = about != null && done[done.length - 1].report.timed_out;
      if (!followsMiss) frame = await showing.run(frame ?? frames().nextFrame());
      if (screen.questions[0]?.memory) sentence = [...document.querySelector("section").children];
      done.push({ responses: showing.responses, report: showing.report });
      if (this.hasParts && screen.questions.length) keep({ done: [...done], draft: null });
    }
    // A practice trial's feedback is about the sentence, so it must not stand under the memory question.
    if (this.step.feedback && this.step.memory) ui.show(el("div", {}, sentence));
    // What follows may take a moment, which must not lengthen a timed display.
    if (frame != null && !(this.step.feedback && this.screens[this.screens.length - 1].questions.length))
      ui.show(el("div"));
    return done;
  }

  async wantsAnotherTry() {
    const { response } = await ui.ask((reply) => {
      const again = ui.option({ response: true, key: "Enter", class: "primary" }, reply, say("try_again"));
      // An annotator can leave the item unanswered, and come back.
      const skip = this.note.countShowing && ui.option({ response: false }, reply, say("go_on_without"));
      const words = [el("h2", {}, say("failed_title")), el("p", {}, say("playback_failed"))];
      return [el("div", { class: "message" }, words, el("div", { class: "actions" }, again, skip))];
    });
    return response;
  }

  withFailure() {
    const failed = { responses: {}, report: { times: {}, playback_failed: true } };
    return this.screens.map((_, index) => this.kept.done[index] ?? failed);
  }

  answer(done) {
    const [response, screens] = [{}, []];
    done.forEach(({ responses, report }, index) => {
      const { about } = this.screens[index];
      if (about == null) return (Object.assign(response, responses), screens.push(report));
      // The server takes a memory question as part of its sentence's response and report.
      const [first, word] = [screens.pop(), response[about]];
      screens.push({ ...first, ...report, times: { ...first.times, ...report.times } });
      if (word != null) response[about] = { ...(word !== true && { word }), ...responses };
    });
    if (this.step.screens) return { response, screens };
    const [{ times }] = screens;
    return { response: response[""] ?? "", rt_ms: times[""], memory_rt_ms: times.memory, screens };
  }
}

export default (step, _, note) => new Trial(step, note).run();
