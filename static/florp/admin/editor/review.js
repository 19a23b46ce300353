// The editor's last step: a summary of the design, its cost, and the buttons that open the study.

import { button } from "../forms/controls.js";
import { el } from "../dom.js";
import { scrollingTable } from "./tables.js";
import { STEPS, stepOf } from "./steps.js";

const PAY = { rate: ["Pay for an hour", "12"], fee: ["Recruiter's fee, in percent", "0"] };
const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const figure = (name, value) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
const note = (tone, ...nodes) => el("p", { class: `note ${tone}` }, ...nodes);

function cost({ minutes, participants, max_participants: most }) {
  const total = el("p", { role: "status" });
  const boxes = Object.entries(PAY).map(([key, [, usual]]) =>
    el("input", {
      inputmode: "decimal",
      name: key,
      value: localStorage.getItem(`florp-${key}`) ?? usual,
      oninput: reckon,
    }),
  );
  function reckon() {
    for (const box of boxes) localStorage.setItem(`florp-${box.name}`, box.value);
    const [rate, fee] = boxes.map((box) => Number(box.value.replace(",", ".")));
    const reward = Math.ceil((100 * rate * minutes) / 60) / 100;
    const forAll = (people) => number(people * reward * (1 + fee / 100), 2);
    const sums = [
      `Each participant gets ${number(reward, 2)}. The study costs `,
      el("strong", {}, forAll(participants)),
      ` if nobody is excluded, and at most ${forAll(most)}, for ${number(most)} people.`,
    ];
    total.replaceChildren(...(rate >= 0 && fee >= 0 ? sums : ["Type two numbers."]));
  }
  reckon();
  const inputs = boxes.map((box) => el("label", {}, `${PAY[box.name][0]} `, box));
  return el(
    "section",
    { class: "card" },
    el("h3", {}, "Cost, in your currency"),
    el("div", { class: "row" }, inputs),
    total,
    el(
      "p",
      { class: "quiet" },
      "The duration is an estimate from the amount of text. Time yourself in the preview, or run a pilot.",
    ),
  );
}

function outline(design) {
  const [least, most] = design.trials;
  const balance = ({ text, columns, rows }) => [
    el("p", {}, text),
    scrollingTable(
      "The balance of the lists",
      columns,
      rows.map((row) =>
        el(
          "tr",
          {},
          row.map((cell) => el("td", {}, cell)),
        ),
      ),
    ),
  ];
  return [
    el(
      "dl",
      { class: "figures" },
      figure("Lists", number(design.lists)),
      figure("Trials on each", least === most ? number(most) : `${number(least)}–${number(most)}`),
      figure("Participants", number(design.participants)),
      figure("Expected duration", `${number(design.minutes)} min`),
    ),
    el("section", { class: "card" }, el("h3", {}, "Balance"), design.blocks.flatMap(balance)),
    cost(design),
  ];
}

function changesTable(changes) {
  const row = ({ what, old, new: now }) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, el("bdi", {}, what)),
      [old, now].map((words) => el("td", { dir: "auto" }, words)),
    );
  return el(
    "div",
    { class: "changes" },
    scrollingTable("Your changes", ["What", "Was", "Will be"], changes.map(row)),
  );
}

function publishing(draft) {
  const { study, effects, is_edited: isEdited } = draft.state;
  const agreement = (words, attributes = { type: "checkbox" }) =>
    el("label", {}, el("input", attributes), words);
  const box = effects?.correctable ? { type: "radio", name: "kind-of-edit" } : undefined;
  const reset = effects?.reset && agreement("Fill those lists again from zero", box);
  const correction =
    effects?.correctable &&
    agreement("This only corrects a typo: keep those people, and say so in the report", box);
  const over = study?.overtaken_by && agreement("Replace the other changes with mine");
  const refusal = el("p", { class: "fault", role: "alert" });
  const publish =
    (open, next) =>
    async ({ target }) => {
      const isCorrection = Boolean(correction && correction.control.checked);
      const unticked = [!isCorrection && reset, over].find((label) => label && !label.control.checked);
      if (unticked)
        return void (refusal.textContent =
          unticked === reset && correction
            ? "To go on, choose one of the two."
            : `To go on, tick "${unticked.textContent}".`);
      target.disabled = true;
      const reply = await draft.act("publish", {
        open,
        reset_quotas: Boolean(reset) && !isCorrection,
        correction: isCorrection,
        over: study?.overtaken_by || null,
      });
      if (reply.ok) return location.assign(reply[next]);
      target.disabled = false;
      // Taking in someone else's changes draws the review again.
      if (refusal.isConnected) refusal.textContent = reply.detail;
      else draft.refuse(reply.detail);
    };
  const action = (label, open, next, kind = "") => button(label, publish(open, next), { class: kind });
  const isUnopened = !study || study.state === "draft";
  if (!isUnopened && !isEdited)
    return el("p", { class: "empty" }, "This is the study as participants get it. You have changed nothing.");
  return el(
    "section",
    { class: "card" },
    el("h3", {}, isUnopened ? "Ready to open" : "What your changes will do"),
    isUnopened &&
      el(
        "p",
        {},
        "Opening freezes these lists and gives you the link for participants. You can pause the study, or edit it, afterwards.",
      ),
    effects?.changes.length > 0 && changesTable(effects.changes),
    effects?.said.length > 0 &&
      el(
        "ul",
        {},
        effects.said.map((each) => el("li", {}, each)),
      ),
    !isUnopened &&
      !effects.said.length &&
      !effects.changes.length &&
      el("p", {}, "Nothing changes for participants."),
    reset && [note("warning", effects.reset), el("div", { class: "agreements" }, reset, correction)],
    over && [
      note(
        "warning",
        "Since you began, this study was changed from the command line or the API. Going on undoes that. To see those changes, discard yours.",
      ),
      over,
    ],
    refusal,
    el(
      "div",
      { class: "row" },
      isUnopened
        ? [
            action("Open the study", true, "dashboard", "primary"),
            action("Save and preregister", false, "preregistration"),
            action("Save without opening", false, "dashboard"),
          ]
        : action("Apply the changes", false, "dashboard", "primary"),
    ),
  );
}

export function drawReview(draft, go) {
  const { faults, warnings, design, definition } = draft.state;
  const fault = (each) => {
    const step = stepOf(each, definition);
    return note(
      "error",
      `${each.field && `${each.field}: `}${each.message} `,
      button(`Go to ${STEPS[step]}`, () => go(step)),
    );
  };
  return [
    ...faults.map(fault),
    ...warnings.map((words) => note("warning", words)),
    ...(design ? outline(design) : []),
    faults.length
      ? el("p", { class: "empty" }, "Once these faults are mended, you can open the study here.")
      : publishing(draft),
  ];
}
