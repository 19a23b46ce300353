// Runs a study on the participant's page: welcome, steps, ending.

import * as ui from "./screen.js";
import { Refusal, Session } from "./session.js";

const BUSY_RETRY_MS = 4000;
const REDIRECT_MS = 3000;

const { el, loadTask, page, say, sleep } = ui;
const byId = (id) => document.getElementById(id);
const session = new Session(page.slug, page.api, device());
// Loaded before Start, since only a tap or a key can unlock sound.
const media = page.has_media && ui.load("participant/media");

/** An iPad's browser claims to be on a desktop, but has no mouse. */
function device() {
  if (page.device && page.device !== "desktop") return page.device;
  if (!navigator.maxTouchPoints || matchMedia("(any-pointer: fine)").matches) return "desktop";
  return Math.min(screen.width, screen.height) < 600 ? "phone" : "tablet";
}

function message(name, mark, ...nodes) {
  const heading = el("h2", { class: mark }, say(`${name}_title`));
  document.body.className = "";
  ui.show(el("div", { class: "message" }, heading, nodes.length ? nodes : el("p", {}, say(name))));
}

/** Awaits the work, and shows a waiting message only if it takes long enough to notice. */
async function waitFor(work, name) {
  const timer = setTimeout(() => message(name, "waiting"), 400);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
  }
}

function showProgress(step) {
  document.body.className = "under-way";
  Object.assign(byId("progress"), { max: session.total, value: step.position - 1 });
  const trials = session.steps.filter(({ task }) => task !== "page" && task !== "questionnaire");
  const alike = trials.filter((other) => !other.practice === !step.practice);
  const count = { number: step.number ?? alike.indexOf(step) + 1, total: step.count ?? alike.length };
  const name = step.practice
    ? "practice"
    : !step.count && session.steps.length < session.total
      ? "count_so_far"
      : "count";
  byId("count").replaceChildren(count.number ? say(name, count) : "");
  byId("count").className = step.practice ? "practice" : "";
}

function showNotice(step) {
  const notice = byId("notice");
  const rejection = session.rejections.get(step?.position);
  const name = rejection ? "rejected" : session.isOffline && step ? "offline" : "";
  if (notice.className === name) return;
  notice.className = name;
  notice.replaceChildren(name && say(name, { detail: rejection }));
}

async function takePlace() {
  if (page.devices && !page.is_closed && !page.devices.includes(session.device))
    throw new Refusal(409, { code: "wrong_device" });
  if (media) await waitFor(media, "connecting");
  document.body.className = "opening";
  // A study that is not open gives no place, so asking at once either resumes or is told that it is closed.
  if (!page.is_closed)
    await ui.ask((reply) => [el("p", { class: "welcome" }, say("welcome")), ui.proceed("start", reply)]);
  for (let isWaiting = false; ; isWaiting = true) {
    try {
      return await (isWaiting ? session.start() : waitFor(session.start(), "connecting"));
    } catch (error) {
      if (error.code !== "busy") throw error;
      if (!isWaiting) message("busy", "waiting");
      await sleep(BUSY_RETRY_MS * (0.75 + Math.random() / 2));
    }
  }
}

async function showPage(step) {
  const prose = el("div", { class: "prose" });
  if (step.html) prose.innerHTML = step.html;
  else
    prose.append(
      el("div", { class: "message" }, el("h2", {}, say("break_title")), el("p", {}, say("break"))),
    );
  // Consent has no key: it must not be given by pressing Enter once too often.
  const consent = (reply) =>
    el(
      "div",
      { class: "actions" },
      ui.option({ response: "agree", class: "primary" }, reply, say("agree")),
      ui.option({ response: "decline" }, reply, say("decline")),
    );
  showProgress(step);
  const { response } = await ui.ask((reply) => [
    prose,
    step.consent ? consent(reply) : ui.proceed("continue", reply),
  ]);
  if (response !== "decline") return session.pass(step);
  if (await confirmsDeclining()) session.declined = true;
  else await showPage(step);
}

/** Declining ends the study, and on a phone its button is easily hit by mistake. */
async function confirmsDeclining() {
  const { response } = await ui.ask((reply) => {
    const back = ui.option({ response: false, class: "primary" }, reply, say("go_back"));
    const leave = ui.option({ response: true }, reply, say("leave"));
    const words = [el("h2", {}, say("confirm_decline_title")), el("p", {}, say("confirm_decline"))];
    return [el("div", { class: "message" }, words, el("div", { class: "actions" }, back, leave))];
  });
  return response;
}

async function taskFor(step) {
  const task = await waitFor(ui.taskOf(step), "connecting");
  if (session.isLive) showProgress(step);
  return task;
}

const withReference = (step) => ({ ...step, reference: session.opening.references?.[step.block] });

async function showTrial(step) {
  const task = await taskFor(step);
  const isOver = () => !session.isLive || session.wasDoneElsewhere(step);
  if (media && (await media).hasSound(step) && !session.recall("volume") && !isOver()) {
    await (await media).checkVolume();
    session.keep("volume", true);
  }
  if (isOver()) return;
  const name = `${step.position}:note`;
  let times_shown;
  const countShowing = () => isOver() || (times_shown = session.countShowing(step));
  const note = { recall: () => session.recall(name), keep: (value) => session.keep(name, value) };
  // A trial of screens counts its own showings, since it may wait for its media or begin again.
  if (!step.screens && !step.screen && !step.memory) ui.whenVisible().then(countShowing);
  const given = await task(withReference(step), ui, { ...note, isOver, countShowing });
  session.answer(step, { ...given, ...(times_shown > 1 && { times_shown }) });
  if (step.feedback) await showFeedback(step);
}

/** Ends when the step is done, here or in another tab or on another device. */
async function showStep(step) {
  let isOver = false;
  if (media)
    media.then(({ loadAhead }) => loadAhead(session.steps.filter((each) => each.position >= step.position)));
  const doneElsewhere = session.until(() => isOver || session.wasDoneElsewhere(step));
  await Promise.race([doneElsewhere, step.task === "page" ? showPage(step) : showTrial(step)]);
  isOver = true;
  // What was typed in a form is kept until the server has it, since a refused form is shown again.
  if (step.task !== "questionnaire" || !session.queue.has(step.position))
    session.keep(`${step.position}:note`, null);
}

/** Only the server knows what is right, so with no connection there is no feedback. */
async function showFeedback(step) {
  const section = document.querySelector("section");
  const trial = el("fieldset", { class: "answered", disabled: true }, [...section.children]);
  section.append(trial, el("p", { class: "welcome late" }, say("checking")));
  await session.until(() => session.isOffline || !session.queue.has(step.position));
  const { correct, text } = session.feedback[step.position] ?? {};
  if (!session.isLive || (correct == null && !text)) return;
  const verdict = correct == null ? "" : correct ? "right" : "wrong";
  await ui.ask((reply) => [
    trial,
    el(
      "div",
      { class: `feedback ${verdict}`, "data-focus": true },
      verdict && el("strong", {}, say(verdict)),
      text && el("p", {}, text),
      ui.proceed("continue", reply),
    ),
  ]);
}

/** Called when no step is left. Resolves to the outcome, or to null if more steps have arrived. */
async function settle() {
  const canStop = () => session.declined || !session.isLive;
  await session.until(() => !session.queue.size || !session.takesAnswers);
  while (!canStop() && !session.nextStep() && session.steps.length < session.total) {
    await session.refresh();
    if (!canStop() && !session.nextStep()) await sleep(2000);
  }
  return canStop() || !session.nextStep() ? session.finish() : null;
}

function codeBox(code, stay) {
  const text = el("p", { class: "code", translate: "no", dir: "ltr" }, code);
  const label = el("span", { "aria-live": "polite" }, say("copy"));
  const copy = async () => {
    stay();
    getSelection().selectAllChildren(text);
    // Plain HTTP, as on a lab's network, has no navigator.clipboard.
    const isCopied = await navigator.clipboard?.writeText(code).then(
      () => true,
      () => false,
    );
    if (isCopied || document.execCommand("copy")) label.replaceChildren(say("copied"));
  };
  return el(
    "div",
    { class: "code-box" },
    say("code"),
    text,
    el("button", { type: "button", onclick: copy }, label),
  );
}

/** A button that leads to Start again: for the next person at this computer, or an annotator who declined. */
function newStart(status) {
  const mayReconsider = session.params.invitation && status === "declined";
  // Straight after a screener, it would invite the same person to try other answers.
  const isJustScreenedOut = status === "screened_out" && session.opening.status !== status;
  if (!mayReconsider && (!page.allows_new_start || isJustScreenedOut)) return null;
  const onclick = () => {
    session.forget();
    location.reload();
  };
  return el(
    "div",
    { class: "actions" },
    el("button", { type: "button", onclick }, say(mayReconsider ? "reconsider" : "new_start")),
  );
}

function showEnding({ status, code, redirect, next, caveat }) {
  // Only once, so that the Back button can reach the code again.
  const leaves = redirect && !next && !session.recall("redirected");
  const remember = () => session.keep("redirected", true);
  const leave = () => {
    remember();
    stay();
    location.assign(redirect);
  };
  const timer = leaves && setTimeout(leave, REDIRECT_MS);
  const note = el(
    "p",
    { class: "quiet" },
    leaves ? say("redirecting") : !code && !redirect && say("may_close"),
  );
  const stay = () => {
    clearTimeout(timer);
    note.replaceChildren();
  };
  const link =
    redirect &&
    el("a", { class: "primary", href: redirect, onclick: remember }, say("return", new URL(redirect)));
  message(
    status,
    status === "completed" && "done",
    caveat ?? el("p", {}, say(status)),
    code && codeBox(code, stay),
    link && el("div", { class: "actions" }, link),
    next && el("div", { class: "actions" }, el("a", { class: "primary", href: next }, say("another"))),
    note,
    newStart(status),
  );
}

async function run() {
  if (!(await waitFor(session.resume(), "connecting"))) await takePlace();
  let step = null;
  // Fetched while the first step is read, so that no later one waits for the network.
  setTimeout(() => page.tasks.forEach(loadTask), 500);
  const stopped = session.until(() => !session.isLive);
  if (session.opening.batch_size) {
    const annotate = await waitFor(ui.load("annotation/annotating"), "connecting");
    return annotate(session, { showStep, taskFor, withReference, waitFor, stopped });
  }
  session.addEventListener("change", () => showNotice(step));
  for (;;) {
    step = session.isLive && !session.declined ? session.nextStep() : null;
    showNotice(step);
    if (step) {
      await Promise.race([stopped, showStep(step)]);
    } else {
      const outcome = await waitFor(settle(), "saving");
      if (outcome) return outcome;
    }
  }
}

/** For someone who is turned away, the recruiter's site. */
function wayBack(explains) {
  if (!page.recruiter) return [];
  const link = el("a", { class: "primary", href: page.recruiter }, say("return", new URL(page.recruiter)));
  return [explains && el("p", {}, say("give_back")), el("div", { class: "actions" }, link)];
}

function showFailure(error) {
  if (error.code === "full" || error.code === "closed")
    return message(error.code, null, el("p", {}, say(error.code)), ...wayBack(true));
  if (error.code === "wrong_device") {
    const allowed = page.devices?.map((name) => el("p", {}, el("strong", {}, say(`device_${name}`))));
    return message("refused", null, el("p", {}, say(error.code)), ...(allowed ?? []), ...wayBack(false));
  }
  if (error.code === "took_earlier_study")
    return message("refused", null, el("p", {}, say(error.code)), ...wayBack(false));
  if (error.code in page.strings) return message("refused", null, el("p", {}, say(error.code)));
  if (error instanceof Refusal)
    return message("refused", null, el("p", { lang: "en", dir: "ltr" }, error.detail));
  message("failed");
  throw error;
}

run().then(showEnding, showFailure);
