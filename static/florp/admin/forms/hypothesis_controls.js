// Controls that state hypotheses by picking from the design's own levels.

import { CONTROLS, button, grouped } from "./controls.js";
import { conditionsOf, factorsOf, termsOf } from "./conditions.js";
import { el } from "../dom.js";

const NO_FACTORS = "The conditions appear here once the factors or a formula are given.";
const asMapping = (value) => (value?.constructor === Object ? value : {});

/** A node that is drawn again whenever other fields change what it `offers`. */
function following(form, offers, draw) {
  const node = el("div", {}, draw(offers()));
  let shown = JSON.stringify(offers());
  const refresh = ({ type }) => {
    if (!node.isConnected) return form.container.removeEventListener(type, refresh);
    if (shown === (shown = JSON.stringify(offers()))) return;
    node.replaceChildren(...[draw(offers())].flat().filter(Boolean));
  };
  for (const type of ["input", "change"]) form.container.addEventListener(type, refresh);
  return node;
}

/** A number beside each name. It edits `values` in place, where an empty box removes its name. */
function numbers(names, values, what, changed) {
  const all = [...new Set([...names, ...Object.keys(values)])];
  if (!all.length) return el("p", { class: "quiet" }, NO_FACTORS);
  const rows = all.map((name) => {
    const oninput = ({ target }) => {
      const text = target.value.trim().replace("−", "-").replace(",", ".");
      if (text) values[name] = text;
      else delete values[name];
      changed();
    };
    const value = Object.hasOwn(values, name) ? values[name] : "";
    const box = el("input", { "aria-label": `${what} ${name}`, autocomplete: "off", value, oninput });
    return el("label", {}, el("bdi", {}, name), box);
  });
  return el("div", { class: "numbers" }, rows);
}

function contrasts(form, description, path, factors) {
  const entries = Object.entries(asMapping(form.get(path))).map(([name, weights]) => ({
    name,
    weights: { ...asMapping(weights) },
  }));
  const save = () => {
    const named = new Map();
    for (const { name, weights } of entries) {
      let free = name.trim();
      while (named.has(free)) free += "′";
      named.set(free, { ...weights });
    }
    form.set(path, Object.fromEntries(named));
  };
  const reshape = (change, focus) => () => (change(), save(), form.redraw(form.id(path, focus)));
  const drawn = entries.map((entry, place) => {
    const id = form.id(path, `name${place}`);
    const oninput = ({ target }) => ((entry.name = target.value), save());
    const remove = reshape(() => entries.splice(place, 1), "add");
    return el(
      "div",
      { class: "entry", role: "group", "aria-label": `Contrast ${place + 1}` },
      el(
        "div",
        { class: "arrangers" },
        button("Remove", remove, { "aria-label": `Remove contrast ${place + 1}` }),
      ),
      el(
        "div",
        { class: "field" },
        el("label", { for: id }, "Name of the contrast"),
        el("input", { id, dir: "auto", autocomplete: "off", value: entry.name, oninput }),
      ),
      following(
        form,
        () => conditionsOf(factors()).cells,
        (cells) => numbers(cells, entry.weights, "Weight of", save),
      ),
    );
  });
  const blank = { name: `contrast ${entries.length + 1}`, weights: {} };
  const add = reshape(() => entries.push(blank), `name${entries.length}`);
  const help =
    "Give 1 to a condition and -1 to the one that it is compared with. For the mean of two, give each 1/2. " +
    "Planned contrasts replace the list of all pairs.";
  return grouped(form, { ...description, help }, path, [
    ...drawn,
    button("Add a contrast", add, { id: form.id(path, "add") }),
  ]);
}

function condition(form, description, path, factors) {
  const offers = () => [...new Set(Object.values(conditionsOf(factors())).flat())];
  return following(form, offers, (choices) =>
    CONTROLS.choice(form, { ...description, input: "column", choices }, path),
  );
}

function factorList(form, description, path, factors) {
  return following(
    form,
    () => factors().map(([name]) => name),
    (choices) => CONTROLS.list(form, { ...description, item: { kind: "text", choices } }, path),
  );
}

function bounds(form, description, path, factors) {
  const values = { ...asMapping(form.get(path)) };
  const planned = () => Object.keys(asMapping(form.get([...path.slice(0, -1), "planned"])));
  const help =
    "To show that an effect is too small to matter, give the smallest size that would. " +
    "The bounds lie that far on either side of zero.";
  const boxes = following(
    form,
    () => [...planned(), ...termsOf(factors())],
    (names) => numbers(names, values, "Bound for", () => form.set(path, { ...values })),
  );
  return grouped(form, { ...description, help }, path, boxes);
}

/** The controls, for a form's `inputs`. `blocks` returns the design's blocks, as `factorsOf` takes them. */
export function hypothesisInputs(blocks) {
  const controls = { contrasts, condition, factors: factorList, bounds };
  const withFactors = (control) => (form, description, path) =>
    control(form, description, path, () => factorsOf(blocks(), form.get(path.slice(0, -1)) ?? {}));
  return Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, withFactors(control)]));
}
