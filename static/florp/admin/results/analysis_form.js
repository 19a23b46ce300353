// The form that runs an analysis, drawn from the analyses' declarations.

import { el, embedded, send } from "../dom.js";
import { Form } from "../forms/form.js";
import { hypothesisInputs } from "../forms/hypothesis_controls.js";

const { description, value, columns, tables, early } = embedded("setup");
const page = document.getElementById("analyse");
const refusal = document.getElementById("refusal");
const run = page.querySelector("button.primary");

const warnOfLookingEarly = (settings) =>
  (document.getElementById("early").hidden = !early.includes(settings.analysis));

function onChange(path) {
  warnOfLookingEarly(form.value);
  // Another analysis has other fields, so the old faults no longer apply.
  if (!path.length) form.faults = [];
  refusal.replaceChildren();
}

let design;

/** The levels are fetched when a control first needs them, because a large table takes time to read. */
function blocks() {
  if (design) return design;
  send("?levels").then((reply) => {
    design = reply.blocks ?? [];
    form.container.dispatchEvent(new Event("change"));
  });
  return (design = []);
}

const options = { columns, tables, onChange, inputs: hypothesisInputs(blocks) };
const form = new Form(document.getElementById("settings"), description, value, options);
warnOfLookingEarly(form.value);

page.addEventListener("submit", async (event) => {
  event.preventDefault();
  run.disabled = true;
  const reply = await send(location.href, form.value);
  run.disabled = false;
  if (reply.ok) return location.assign(reply.url);
  form.showFaults(reply.faults);
  refusal.replaceChildren(
    el(
      "p",
      { class: "note error" },
      reply.faults ? "Nothing was run. See what is marked above." : reply.detail,
    ),
  );
  (
    page.querySelector("[aria-invalid]") ??
    page.querySelector("[data-fault]")?.parentElement.querySelector("input, textarea") ??
    run
  ).focus();
});
