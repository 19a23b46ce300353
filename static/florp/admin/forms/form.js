// A form drawn from a description (experiments/admin/forms/fields.py). It edits `value` in place, and leaves
// every check to the server, whose faults it shows at their fields.

import { CONTROLS, button } from "./controls.js";
import { el } from "../dom.js";

const isEmpty = (value) =>
  value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);
let forms = 0;

export class Form {
  /**
   * `description` may instead be a function of the form that returns its nodes. Of the options, `columns` is a
   * list of names or a function of a path, `tables` has the name and label of each second table on offer, and
   * `inputs` has further controls by a description's `input`.
   */
  constructor(
    container,
    description,
    value,
    {
      columns = [],
      tables = [],
      onChange = () => {},
      onDraw = () => {},
      onRemove = () => {},
      inputs = {},
    } = {},
  ) {
    Object.assign(this, {
      container,
      description,
      value,
      tables,
      onChange,
      onDraw,
      onRemove,
      inputs,
      faults: [],
    });
    this.columns = typeof columns === "function" ? columns : () => columns;
    this.prefix = `form${++forms}`;
    this.opened = new Map();
    this.shelved = new Map();
    container.classList.add("form");
    this.redraw();
  }

  id(path, part = "") {
    return `${this.prefix}-${encodeURIComponent(path.join("."))}${part && `--${part}`}`;
  }

  get(path) {
    return path.reduce(
      (value, key) =>
        typeof value === "object" && value && Object.hasOwn(value, key) ? value[key] : undefined,
      this.value,
    );
  }

  /** An empty value removes its key, so that the default applies, unless it is to be kept. */
  set(path, value, { keep = false } = {}) {
    this.put(path, value, keep);
    this.onChange(path);
  }

  put(path, value, keep) {
    if (!path.length) {
      this.value = value ?? {};
      return;
    }
    const above = path.slice(0, -1);
    const key = path.at(-1);
    const found = this.get(above);
    const isIndex = typeof key === "number";
    let parent = isIndex ? [found ?? []].flat() : found;
    if (!parent || typeof parent !== "object") parent = {};
    if (isEmpty(value) && !keep && !isIndex) delete parent[key];
    else parent[key] = value;
    this.put(above, parent, keep);
  }

  /** Sets a value and redraws, for a change that alters which fields there are. */
  reshape(path, value, focus) {
    this.set(path, value, { keep: value != null && !Array.isArray(value) });
    this.redraw(focus);
  }

  redraw(focus = document.activeElement?.id) {
    const { selectionStart, selectionEnd } = document.activeElement ?? {};
    const { description } = this;
    this.container.replaceChildren(
      el(
        "div",
        { "data-path": "[]" },
        typeof description === "function" ? description(this) : this.field(description, []),
      ),
    );
    this.onDraw(this);
    const target = focus?.startsWith(this.prefix) && document.getElementById(focus);
    if (target) target.focus({ preventScroll: true });
    if (target && selectionStart != null && target.selectionStart != null)
      target.setSelectionRange(selectionStart, selectionEnd);
    this.showFaults(this.faults);
  }

  field(description, path) {
    const draw = this.inputs[description.input] ?? CONTROLS[description.kind];
    const node = draw(this, description, path);
    node.dataset.path = JSON.stringify(path);
    return node;
  }

  /** A group's fields. The rarer ones are folded away unless they have a value. */
  fields(
    descriptions,
    path,
    { known = descriptions.map(({ name }) => name), more = "More options", open = true } = {},
  ) {
    const draw = (each) => this.field(each, [...path, each.name]);
    const rare = descriptions.filter((each) => each.advanced);
    const value = this.get(path);
    const strays =
      value?.constructor === Object ? Object.keys(value).filter((key) => !known.includes(key)) : [];
    const isUsed = open && rare.some(({ name }) => !isEmpty(value?.[name]) && name !== "name");
    return [
      ...descriptions.filter((each) => !each.advanced).map(draw),
      ...strays.map((key) => this.field({ kind: "stray" }, [...path, key])),
      rare.length > 0 && this.fold(this.id(path, "more"), more, rare.map(draw), isUsed),
    ].filter(Boolean);
  }

  fold(id, summary, nodes, open = false) {
    const remember = ({ target }) => this.opened.set(id, target.open);
    return el(
      "details",
      { open: (this.opened.get(id) ?? open) && "", ontoggle: remember },
      el("summary", { id }, summary),
      nodes,
    );
  }

  /** Shows each fault, which has a `path` and a `message`, at the nearest field. Its `fixes` become buttons. */
  showFaults(faults = []) {
    this.faults = faults;
    for (const old of this.container.querySelectorAll("[data-fault]")) old.remove();
    for (const old of this.container.querySelectorAll("[aria-invalid]:not([data-table] *)"))
      old.removeAttribute("aria-invalid");
    const places = new Map(
      [...this.container.querySelectorAll("[data-path]")].map((node) => [node.dataset.path, node]),
    );
    for (const fault of faults) {
      const path = [...fault.path];
      while (!places.has(JSON.stringify(path))) path.pop();
      const place = places.get(JSON.stringify(path));
      const message =
        fault.field && path.length < fault.path.length ? `${fault.field}: ${fault.message}` : fault.message;
      const fixes = (fault.fixes ?? []).map(({ label, path: at, value }) =>
        button(label, () => this.reshape(at, value, this.id(at))),
      );
      const note = el("p", { class: "fault", "data-fault": "", id: this.id(path, "fault") }, message, fixes);
      const slot = place.querySelector(":scope > .faults");
      if (slot) slot.append(note);
      else if (path.length) place.append(note);
      else place.prepend(note);
      document.getElementById(this.id(path))?.setAttribute("aria-invalid", "true");
      for (let fold = place.closest("details"); fold; fold = fold.parentElement.closest("details"))
        fold.open = true;
    }
  }
}
