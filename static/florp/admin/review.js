// The editor's last step: what the design amounts to, what it will cost, and opening it.

import { button } from "./controls.js";
import { el } from "./dom.js";
import { scrollingTable } from "./inputs.js";
import { STEPS, stepOf } from "./steps.js";

const PAY = { rate: ["Pay for an hour", "12"], fee: ["Recruiter's fee, in percent", "0"] };
const number = (value, digits = 0) => value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const figure = (name, value) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
const note = (tone, ...nodes) => el("p", { class: `note ${tone}` }, ...nodes);

function cost({ minutes, participants, max_participants: most }) {
  const total = el("p", { role: "status" });
  const boxes = Object.entries(PAY).map(([key, [, usual]]) => el("input", { inputmode: "decimal", name: key, value: localStorage.getItem(`florp-${key}`) ?? usual, oninput: reckon }));
  function reckon() {
    for (const box of boxes) localStorage.setItem(`florp-${box.name}`, box.value);
    const [rate, fee] = boxes.map((box) => Number(box.value.replace(",", ".")));
    const reward = Math.ceil((100 * rate * minutes) / 60) / 100;
    const forAll = (people) => number(people * reward * (1 + fee / 100), 2);
    const sums = [`Each participant gets ${number(reward, 2)}. The study costs `, el("strong", {}, forAll(participants)), ` if nobody is excluded, and at most ${forAll(most)}, for ${number(most)} people.`];
    total.replaceChildren(...(rate >= 0 && fee >= 0 ? sums : ["Type two numbers."]));
  }
  reckon();
  const inputs = boxes.map((box) => el("label", {}, `${PAY[box.name][0]} `, box));
  return el("section", { class: "card" }, el("h3", {}, "Cost, in your currency"), el("div", { class: "row" }, inputs), total, el("p", { class: "quiet" }, "The duration is an estimate from the amount of text. Time yourself in the preview, or run a pilot."));
}

function outline(design) {
  const [least, most] = design.trials;
  const balance = ({ text, columns, rows }) => [
    el("p", {}, text),
    scrollingTable("The balance of the lists", columns, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell))))),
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

function publishing(draft) {
  const { study, effects, is_edited: isEdited } = draft.state;
  const agreements = [effects?.reset && "Fill those lists again from zero", study?.overtaken_by && "Replace the other changes with mine"];
  const [reset, over] = agreements.map((words) => words && el("label", {}, el("input", { type: "checkbox" }), words));
  const refusal = el("p", { class: "fault", role: "alert" });
  const publish = (open, next) => async ({ target }) => {
    const unticked = [reset, over].find((label) => label && !label.control.checked);
    if (unticked) return void (refusal.textContent = `To go on, tick "${unticked.textContent}".`);
    target.disabled = true;
    const reply = await draft.act("publish", { open, reset_quotas: Boolean(reset), over: study?.overtaken_by || null });
    if (reply.ok) return location.assign(reply[next]);
    target.disabled = false;
    refusal.textContent = reply.detail;
  };
  const action = (label, open, next, kind = "") => button(label, publish(open, next), { class: kind });
  const isUnopened = !study || study.state === "draft";
  if (!isUnopened && !isEdited) return el("p", { class: "empty" }, "This is the study as participants get it. You have changed nothing.");
  return el(
    "section",
    { class: "card" },
    el("h3", {}, isUnopened ? "Ready to open" : "What your changes will do"),
    isUnopened && el("p", {}, "Opening freezes these lists and gives you the link for participants. You can pause the study, or edit it, afterwards."),
    effects?.said.length > 0 && el("ul", {}, effects.said.map((each) => el("li", {}, each))),
    !isUnopened && !effects.said.length && el("p", {}, "Nothing changes for participants."),
    reset && [note("warning", effects.reset), reset],
    over && [note("warning", "Since you began, this study was changed from the command line or the API. Going on undoes that. To see those changes, discard yours."), over],
    refusal,
    el(
      "div",
      { class: "row" },
      isUnopened
        ? [action("Open the study", true, "dashboard", "primary"), action("Save and preregister", false, "preregistration"), action("Save without opening", false, "dashboard")]
        : action("Apply the changes", false, "dashboard", "primary"),
    ),
  );
}

export function drawReview(draft, go) {
  const { faults, warnings, design, definition } = draft.state;
  const fault = (each, place) => {
    const step = stepOf(each, definition);
    const isTable = /^the key 'items'/.test(each.message);
    const field = draft.state.faulty_fields[place];
    const message = each.message.replaceAll("`", "").replace(/^the key '(\w+)' is missing. Add it/, (_, key) => `“${key.replaceAll("_", " ")}” is needed`);
    const words = isTable ? "There is no table of items yet." : `${field && `${field}: `}${message}`;
    return note("error", `${words} `, button(`Go to ${STEPS[step]}`, () => go(step)));
  };
  return [
    ...faults.map(fault),
    ...warnings.map((words) => note("warning", words.replaceAll("`", ""))),
    ...(design ? outline(design) : []),
    faults.length ? el("p", { class: "empty" }, "Once these faults are mended, you can open the study here.") : publishing(draft),
  ];
}
