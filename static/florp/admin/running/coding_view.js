// Drawing the coding screen. Answers only ever become text nodes.

import { el } from "../dom.js";

export const part = (id) => document.getElementById(id);
const lang = part("coding").dataset.language || null;
const HOW = { confirmed: "Confirmed", accepted: "Accepted unread", imported: "Imported" };
const MOST_TROUBLES = 3;

const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const short = (text, most = 40) => (text.length > most ? `${[...text].slice(0, most).join("")}…` : text);
const typed = (text, most) => el("bdi", { lang }, short(text, most));
const markOf = (code) => (code.nonword ? "nonword" : code.nonverb ? "nonverb" : "");

/** Such as “tell”, “→ told (tell)” for an answer that is respelled, or “nonword”. */
function describe(code, response) {
  const [mark, isRespelled] = [markOf(code), code.corrected !== response];
  const what = mark ? el("em", {}, mark) : typed(code.lemma);
  if (!isRespelled) return [what];
  return code.lemma === code.corrected ? ["→ ", what] : ["→ ", typed(code.corrected), " (", what, ")"];
}

export function drawProgress({ distinct, coded, answers, answers_coded }) {
  const share = Math.floor((100 * answers_coded) / Math.max(answers, 1));
  Object.assign(part("progress"), { max: Math.max(distinct, 1), value: coded });
  part("progress-words").textContent =
    `${number(coded)} of ${counted(distinct, "distinct answer")} coded, covering ${share}% of the ${number(answers)} typed.`;
}

export function drawSaving(outbox) {
  const [badge, count] = [part("saving"), outbox.entries.size];
  const isStuck = Boolean(outbox.trouble || outbox.stuck.length);
  badge.hidden = false;
  badge.className = `badge ${count ? (isStuck ? "error" : "") : "success"}`;
  badge.textContent = count ? (isStuck ? `${number(count)} not saved` : "Saving…") : "All saved";
}

let troublesShown = "";

/** `settle` takes a stuck entry, and whether the coder's own coding is to stand. */
export function drawTroubles(outbox, loadTrouble, settle) {
  const stuck = outbox.stuck.slice(0, MOST_TROUBLES);
  // An alert that is drawn again is read aloud again.
  const state = JSON.stringify([outbox.trouble, loadTrouble, stuck]);
  if (state === troublesShown) return;
  troublesShown = state;
  const note = (words, ...buttons) => el("div", { class: "note error" }, el("span", {}, ...words), buttons);
  const button = (label, entry, isMine) =>
    el("button", { class: "small", onclick: () => settle(entry, isMine) }, label);
  const notes = stuck.map((entry) => {
    const { response, code, theirs, refusal } = entry;
    if (refusal)
      return note(
        ["Your coding of “", typed(response), `” was not saved. ${refusal}`],
        button("Discard it", entry, false),
      );
    const who = theirs.by || "Someone";
    const words = [
      who,
      " has coded “",
      typed(response),
      "” as ",
      describe(theirs, response),
      ". Yours is ",
      describe(code, response),
      ".",
    ];
    return note(words, button("Keep theirs", entry, false), button("Use mine", entry, true));
  });
  const kept =
    "This browser keeps your codings, and will send them when it can. If this lasts, reload the page.";
  if (outbox.trouble) notes.unshift(note([`${outbox.trouble} ${kept}`]));
  else if (loadTrouble) notes.unshift(note([`${loadTrouble} Florp will try again.`]));
  part("troubles").replaceChildren(...notes);
}

/** `others` are further codes to offer, each confirmed by `choose`. */
export function drawAnswer(row, { isUnsaved, others, choose }) {
  const { response, coding } = row;
  part("answer").replaceChildren(short(response, 1000));
  part("answer").classList.toggle("long", response.length > 40);
  if (lang) for (const id of ["answer", "corrected", "lemma"]) part(id).lang = lang;
  const made = isUnsaved
    ? "Confirmed by you"
    : coding && `${HOW[coding.how]}${coding.by ? ` by ${coding.by}` : ""}`;
  part("answer-note").textContent = [counted(row.count, "time"), made].filter(Boolean).join(" · ");
  const offers = others.map((code, place) => {
    const key = el("kbd", { "aria-hidden": "true" }, place + 1);
    return el(
      "button",
      { class: "small", "aria-keyshortcuts": place + 1, onclick: () => choose(code) },
      describe(code, response),
      key,
    );
  });
  part("others").replaceChildren(
    ...(offers.length ? [el("span", { class: "quiet" }, "Or:"), ...offers] : []),
  );
  const filled = (sentence) =>
    sentence.split(/_{3,}/).flatMap((piece, place) => [place > 0 && el("mark", {}, short(response)), piece]);
  part("sentences").replaceChildren(
    ...row.sentences.map((each) => el("li", {}, el("bdi", { lang }, filled(short(each, 600))))),
  );
}

/** What Enter would confirm, and why it was suggested. */
export function drawVerdict(code, response, reason) {
  const [mark, isRespelled] = [markOf(code), code.corrected !== response];
  const label = mark ? `N${mark.slice(1)}` : code.lemma ? "Verb" : "No lemma yet";
  const badge = (tone, words) => el("span", { class: `badge ${tone}` }, words);
  const tone = code.nonword ? "error" : code.nonverb ? "warning" : code.lemma ? "success" : "";
  part("verdict").replaceChildren(
    badge(tone, label),
    isRespelled ? badge("warning", "Respelled") : "",
    reason,
  );
}

export function drawFinished(words, ...buttons) {
  const offers = buttons.filter(Boolean).map(([label, onclick]) => el("button", { onclick }, label));
  part("finished").replaceChildren(el("p", { role: "status" }, words), el("div", { class: "row" }, offers));
}

/** `rows` start at the offset `first` of `total`. `codeOf` gives a row's coding, saved or not. */
export function drawList(rows, { first, at, total, codeOf, goTo }) {
  part("list").hidden = !rows.length;
  part("place").textContent = `${number(first + 1)} to ${number(first + rows.length)} of ${number(total)}`;
  const lines = rows.map((row, offset) => {
    const [code, place] = [codeOf(row), first + offset];
    const suggested = row.suggestion ? [describe(row.suggestion, row.response), "?"] : ["–"];
    return el(
      "tr",
      { "aria-current": place === at && "true" },
      el(
        "th",
        { scope: "row" },
        el("button", { tabindex: -1, onclick: () => goTo(place) }, typed(row.response)),
      ),
      el("td", { class: "number" }, number(row.count)),
      code ? el("td", {}, "✓ ", describe(code, row.response)) : el("td", { class: "quiet" }, ...suggested),
    );
  });
  part("rows").replaceChildren(...lines);
}
