// The controls for a trial's settings: times, keys, what is shown, formatting tags and drawn names.

import { CONTROLS, button, grouped, labelled, option, select } from "../forms/controls.js";
import { el } from "../dom.js";
import { MEDIA, asList, columnIn } from "./screen_kinds.js";

const TYPED = "\0typed";

const optgroup = (label, choices, chosen) =>
  choices.length > 0 &&
  el(
    "optgroup",
    { label },
    choices.map(([value, words]) => option(value, words, chosen)),
  );

/** The columns as choices, with the one that `value` names even if the table lacks it. */
const columnChoices = (form, path, value) =>
  [...new Set([...form.columns(path, "template"), columnIn(value) ?? []].flat())].map((name) => [
    `{${name}}`,
    name,
  ]);

function time(form, description, path) {
  const value = String(form.get(path) ?? "");
  const column = columnIn(value);
  // An empty time would leave a cross or a pause as a screen of no kind.
  const keep = ["fixation", "pause"].includes(description.name);
  const oninput = () => form.set(path, box.value.trim(), { keep });
  const box = el("input", { inputmode: "decimal", autocomplete: "off", value, oninput });
  const id = form.id(path, column ? "" : "source");
  const onchange = ({ target }) => {
    form.set(path, target.value, { keep });
    form.redraw(form.id(path));
  };
  const source = el(
    "select",
    { id, "aria-label": !column && `${description.label}: a number or a column`, onchange },
    option("", "milliseconds", column ? null : ""),
    optgroup("From a column", columnChoices(form, path, value), column && `{${column}}`),
  );
  const node = labelled(form, description, path, column ? source : box, !column && source);
  node.classList.add("time");
  return node;
}

function keys(form, description, path) {
  const value = asList(form.get(path)).join(", ");
  const oninput = () => form.set(path, box.value.split(/[\s,;]+/).filter(Boolean));
  const box = el("input", { autocomplete: "off", autocapitalize: "none", value, oninput });
  if (description.label === "Keys") box.placeholder = "Such as f, j";
  return labelled(form, description, path, box);
}

function when(form, description, path) {
  const chosen = asList(form.get(path));
  if (chosen.length > 1)
    return CONTROLS.list(form, { ...description, label: "Comes only where one of these is filled" }, path);
  const names = [...new Set([...form.columns(path, "any"), ...chosen])];
  const choices = [["", "every row"], ...names.map((name) => [name, `the rows that fill ${name}`])];
  return select(form, { ...description, default: "" }, path, choices);
}

const respond = (form, description, path) =>
  select(form, description, path, [
    ["at_once", "at once"],
    ["after_playback", "only when that is over"],
  ]);

const markup = (form, description, path) =>
  select(form, { ...description, default: "" }, path, [
    ["", "Ask me if there are any"],
    ["true", "Format the text"],
    ["false", "Show them as typed"],
  ]);

/** `filesOf` lists the names of the study's files of one kind. */
export function trialInputs(filesOf) {
  function medium(form, description, path) {
    const value = String(form.get(path) ?? "");
    const typing = form.id(path, "typing");
    const isTyped = form.shelved.get(typing) || (value.includes("{") && !columnIn(value));
    const chosen = isTyped ? TYPED : value;
    const files = [
      ...new Set([...filesOf(description.name), value && !value.includes("{") ? value : []].flat()),
    ];
    const onchange = ({ target }) => {
      form.shelved.set(typing, target.value === TYPED);
      if (target.value === TYPED) form.redraw(form.id(path, "typed"));
      else form.reshape(path, target.value || null, form.id(path));
    };
    const menu = el(
      "select",
      { onchange },
      option("", "(none)", chosen),
      optgroup("The file that a column names", columnChoices(form, path, value), chosen),
      optgroup(
        "The same file on every trial",
        files.map((name) => [name, name]),
        chosen,
      ),
      option(TYPED, "A name made from columns…", chosen),
    );
    const box =
      isTyped &&
      el("input", {
        id: form.id(path, "typed"),
        "aria-label": `${description.label}: the file's name`,
        placeholder: `Such as {item}.${{ picture: "png", audio: "mp3", video: "mp4" }[description.name]}`,
        value,
        oninput: () => form.set(path, box.value),
      });
    return labelled(form, description, path, menu, box);
  }

  function show(form, description, path) {
    const value = form.get(path) ?? {};
    const applies = {
      alt: value.picture,
      audio: !value.video,
      video: !value.audio,
      plays: value.audio || value.video,
    };
    const fields = description.fields.filter(
      ({ name }) => !(name in applies) || applies[name] || value[name],
    );
    const nodes = el("div", { class: "shown" }, form.fields(fields, path));
    const { label, isOpen } = description;
    const folded = isOpen ? nodes : form.fold(form.id(path, "fold"), label, nodes, Boolean(form.get(path)));
    return el("div", {}, folded, el("div", { class: "faults" }));
  }

  /** A name is in the study file only once it has its table. */
  function draw(form, description, path) {
    const id = form.id(path, "add");
    const names = [...new Set([...Object.keys(form.get(path) ?? {}), ...asList(form.shelved.get(id))])];
    form.shelved.set(
      id,
      names.filter((name) => !form.get([...path, name])),
    );
    const add = () => {
      const name = box.value.replace(/[{}]/g, "").trim() || "name";
      form.shelved.set(id, [...form.shelved.get(id), name]);
      form.redraw(form.id([...path, name], "file"));
    };
    const box = el("input", {
      id: form.id(path, "name"),
      "aria-label": "A name to draw",
      placeholder: "name",
      autocomplete: "off",
      onkeydown: ({ key }) => key === "Enter" && add(),
    });
    const table = (name) =>
      el(
        "div",
        { class: "entry" },
        form.field({ input: "table", label: `{${name}}`, help: `A table with the header “${name}”.` }, [
          ...path,
          name,
        ]),
      );
    return grouped(form, description, path, [
      ...names.map(table),
      el("div", { class: "row" }, box, button("Add this name", add, { id })),
    ]);
  }

  const media = Object.fromEntries(Object.keys(MEDIA).map((kind) => [kind, medium]));
  return { time, keys, when, respond, markup, show, draw, ...media };
}
