// The coding screen. Answers are fetched ahead and saved in the background, so no key waits for the network.

import { Outbox } from "./coding_outbox.js";
import * as view from "./coding_view.js";
import { send } from "../dom.js";

const { part, counted } = view;
const [FETCH_AHEAD, LISTED, LISTED_BEFORE, RETRY_MS, TYPING_PAUSE_MS] = [120, 12, 3, 3000, 250];
const [card, spelling, lemma, filter] = ["card", "corrected", "lemma", "filter"].map(part);
const outbox = new Outbox(part("coding").dataset.owner, afterSaving);

/** The answers that match the filter, as far as they are fetched. `at` is past the last one at the end. */
let list = { rows: new Map(), order: [], more: 0, at: 0, isLoaded: false };
/** What Enter would confirm. */
let draft;
let progress;
let loadTrouble = "";
/** The timer of the pending lookup of a typed spelling's lemma. */
let lookingUp;

const current = () => list.order[list.at];
const plainCode = ({ corrected, lemma: base, nonword, nonverb }) => ({
  corrected,
  lemma: base,
  nonword,
  nonverb,
});
const isSame = (one, other) => JSON.stringify(plainCode(one)) === JSON.stringify(plainCode(other));
const codeOf = (row) => outbox.entries.get(row.response)?.code ?? row.coding;
const unknownCode = (corrected) => ({ corrected, lemma: "", nonword: false, nonverb: false });

// Fetching

async function startList() {
  list = {
    rows: new Map(),
    order: [],
    more: 0,
    at: 0,
    isLoaded: false,
    query: new URLSearchParams(new FormData(filter)),
  };
  drawCurrent();
  await outbox.flush();
  await fetchMore(list);
}

async function fetchMore(asked) {
  if (asked !== list || asked.isFetching || (asked.isLoaded && !asked.more)) return;
  asked.isFetching = true;
  const reply = await send(`answers?${asked.query}&after=${asked.after ?? ""}`);
  loadTrouble = reply.ok ? "" : reply.detail;
  if (!reply.ok) {
    setTimeout(() => fetchMore(Object.assign(asked, { isFetching: false })), RETRY_MS);
    return drawAround();
  }
  const wasWaiting = asked.at >= asked.order.length;
  for (const row of reply.answers.filter((each) => !asked.rows.has(each.response))) {
    asked.rows.set(row.response, row);
    asked.order.push(row);
  }
  Object.assign(asked, {
    more: reply.more,
    after: reply.answers.at(-1)?.id,
    isLoaded: true,
    isFetching: false,
  });
  progress = reply.progress;
  if (asked === list) (wasWaiting ? drawCurrent : drawAround)();
}

function afterSaving(reply) {
  if (reply) {
    progress = reply.progress;
    for (const [response, coding] of Object.entries({ ...reply.saved, ...reply.conflicts })) {
      if (list.rows.has(response)) list.rows.get(response).coding = coding;
    }
  }
  drawAround();
}

// Drawing

function drawCurrent() {
  const row = current();
  stopLookingUp();
  part("current").hidden = !row;
  part("finished").hidden = Boolean(row);
  if (row) {
    const code = codeOf(row) ?? row.suggestion ?? unknownCode(row.response);
    view.drawAnswer(row, {
      isUnsaved: outbox.entries.has(row.response),
      others: othersFor(row),
      choose: confirm,
    });
    spelling.value = code.corrected;
    setDraft(code);
  }
  drawAround();
  if (list.isLoaded && list.order.length - list.at < FETCH_AHEAD) fetchMore(list);
}

function othersFor(row) {
  const offered = row.suggestion ? [row.suggestion, ...row.suggestion.others] : [];
  return offered.filter((each) => !isSame(each, codeOf(row) ?? row.suggestion));
}

function setDraft(code) {
  const { response, suggestion } = current();
  draft = plainCode(code);
  if (lemma.value !== draft.lemma) lemma.value = draft.lemma;
  lemma.removeAttribute("aria-invalid");
  part("edit-fault").textContent = "";
  view.drawVerdict(draft, response, suggestion && isSame(suggestion, draft) ? suggestion.reason : "");
}

/** Draws everything but the current answer, which may be half edited. */
function drawAround() {
  const { order, at, more } = list;
  const first = Math.max(0, Math.min(at - LISTED_BEFORE, order.length - LISTED));
  view.drawList(order.slice(first, first + LISTED), { first, at, total: order.length + more, codeOf, goTo });
  view.drawSaving(outbox);
  view.drawTroubles(outbox, loadTrouble, settle);
  if (progress) view.drawProgress(progress);
  if (!current()) drawEnd();
}

function drawEnd() {
  if (!list.isLoaded || list.more) return view.drawFinished("Fetching answers…");
  const unsavedNew = [...outbox.entries.values()].filter((entry) => !entry.revision && !entry.theirs).length;
  const left = Math.max(progress.distinct - progress.coded - unsavedNew, 0);
  const isNarrowed = list.query.get("search") || list.query.get("show") !== "uncoded";
  const opening = list.order.length ? "That was the last of these." : isNarrowed ? "No answer matches." : "";
  const rest = left
    ? `${counted(left, "answer")} ${left === 1 ? "is" : "are"} still to code.`
    : "Every answer is coded.";
  view.drawFinished(
    `${opening} ${rest}`,
    left ? ["Code the rest", () => showOnly("uncoded")] : ["Review them", () => showOnly("all")],
    list.order.length && ["Back", ACTIONS.back],
  );
}

// Acting

function goTo(place) {
  list.at = Math.max(0, Math.min(place, list.order.length));
  drawCurrent();
  card.focus({ preventScroll: true });
}

function showOnly(show) {
  Object.assign(filter.elements.show, { value: show });
  filter.elements.search.value = "";
  startList();
  card.focus();
}

function confirm(code) {
  const row = current();
  if (!row) return;
  if (!code.lemma.trim() && !code.nonword && !code.nonverb) return askForLemma();
  const revision = outbox.entries.get(row.response)?.revision ?? row.coding?.revision ?? 0;
  outbox.add(row, plainCode(code), revision);
  goTo(list.at + 1);
}

/** Asks for a lemma, and offers the spelling, since many answers are their own lemma. */
function askForLemma() {
  setDraft({ ...draft, lemma: draft.corrected });
  part("edit-fault").textContent =
    "Type the lemma, and press Enter. If this is no verb, press Escape and mark it.";
  edit(lemma);
}

function edit(field) {
  field.focus();
  field.select();
}

function settle(entry, isMine) {
  if (isMine) outbox.add(entry, entry.code, entry.theirs.revision);
  else outbox.drop(entry);
  goTo(list.at);
}

/** Marks the answer. A nonword drops a suggested respelling, but keeps one that the coder typed. */
function mark(name) {
  const row = current();
  if (!row) return;
  const isTyped = draft.corrected !== (codeOf(row) ?? row.suggestion)?.corrected;
  confirm({ ...unknownCode(name === "nonword" && !isTyped ? row.response : draft.corrected), [name]: true });
}

const ACTIONS = {
  confirm: () => confirm(draft),
  nonword: () => mark("nonword"),
  nonverb: () => mark("nonverb"),
  back: () => goTo(list.at - 1),
  skip: () => goTo(list.at + 1),
  earlier: () => goTo(list.at - LISTED),
  later: () => goTo(Math.min(list.at + LISTED, list.order.length - 1)),
};
const choose = (place) => () =>
  current() && othersFor(current())[place] && confirm(othersFor(current())[place]);
const MOVES = {
  ...{ arrowup: ACTIONS.back, arrowleft: ACTIONS.back, arrowdown: ACTIONS.skip, arrowright: ACTIONS.skip },
  ...{ pageup: ACTIONS.earlier, pagedown: ACTIONS.later },
};
const KEYS = {
  ...{ enter: ACTIONS.confirm, w: ACTIONS.nonword, v: ACTIONS.nonverb, escape: drawCurrent },
  ...{ s: () => edit(spelling), l: () => edit(lemma), "/": () => edit(filter.elements.search) },
  ...{ 1: choose(0), 2: choose(1), 3: choose(2), 4: choose(3) },
};

/** Names the key. On a non-Latin keyboard, it uses the Latin letter in the same position. */
function nameOf({ key, code }) {
  return (/^[ -~]+$/.test(key) ? key : code.replace(/^(Key|Digit)/, "")).toLowerCase();
}

card.addEventListener("keydown", (event) => {
  // Safari ends a composition before it sends the Enter that ended it.
  if (event.isComposing || event.keyCode === 229 || event.ctrlKey || event.metaKey || event.altKey) return;
  const [name, { target }] = [nameOf(event), event];
  let action = MOVES[name] ?? KEYS[name];
  if (target.matches("input")) {
    const onEnter = target === spelling ? () => edit(lemma) : ACTIONS.confirm;
    action = { enter: onEnter, escape: () => card.focus() }[name];
  } else if (target.matches("button") && name === "enter") return;
  if (!action) return;
  event.preventDefault();
  // A held key may move through the list, but must not confirm answers unseen.
  if (!event.repeat || MOVES[name]) action();
});

part("coding").addEventListener("click", ({ target }) =>
  ACTIONS[target.closest("[data-action]")?.dataset.action]?.(),
);

spelling.addEventListener("input", () => {
  const [row, word] = [current(), spelling.value.trim().toLowerCase()];
  const known = list.order
    .map((each) => codeOf(each) ?? each.suggestion)
    .find((each) => each?.corrected === word && !each.nonword);
  stopLookingUp();
  setDraft(known ?? unknownCode(word || row.response));
  if (known || !word) return;
  const timer = setTimeout(async () => {
    const { found } = await send(
      `lemma?spelling=${encodeURIComponent(word)}${row.suggestion ? "&guess" : ""}`,
    );
    if (!found || lookingUp !== timer) return;
    setDraft(found);
    if (document.activeElement === lemma) lemma.select();
  }, TYPING_PAUSE_MS);
  lookingUp = timer;
});

lemma.addEventListener("input", () => {
  stopLookingUp();
  setDraft({ ...unknownCode(draft.corrected), lemma: lemma.value });
});

function stopLookingUp() {
  clearTimeout(lookingUp);
  lookingUp = null;
}

// Around the card

let searching;
filter.addEventListener("input", ({ target }) => {
  // A search covers all answers, coded or not.
  if (target.name === "search" && target.value && filter.elements.show.value === "uncoded")
    filter.elements.show.value = "all";
  clearTimeout(searching);
  searching = setTimeout(startList, target.name === "search" ? TYPING_PAUSE_MS : 0);
});
filter.addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(searching);
  startList();
  card.focus();
});

part("accept")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  event.submitter.disabled = true;
  await outbox.flush();
  event.submitter.disabled = false;
  if (!outbox.trouble) event.target.submit();
});

part("import").addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.target.querySelector("button");
  button.disabled = true;
  await outbox.flush();
  const reply = await send("import", new FormData(event.target));
  button.disabled = false;
  part("import-fault").textContent = reply.ok ? "" : reply.detail;
  if (reply.ok) location.assign(location.pathname);
  // A browser will not send a file that has changed since it was chosen.
  else event.target.reset();
});

// After a stray click on the page, return the focus so that the keys still work.
addEventListener("click", () => {
  if (document.activeElement.matches("body, main") && getSelection().isCollapsed)
    card.focus({ preventScroll: true });
});
addEventListener("beforeunload", (event) => outbox.entries.size && event.preventDefault());
addEventListener("online", () => outbox.flush());

card.focus({ preventScroll: true });
startList();
