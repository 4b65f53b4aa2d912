// Form controls. Those that take a `name` show that parameter of the link, and change it.

import { el, fill } from "../lib/dom.js";
import { link } from "../lib/link.js";

let lastId = 0;
export const newId = () => `control-${++lastId}`;

export function field(label, control) {
  control.id ||= newId();
  return el("div.field", el("label", { for: control.id }, label), control);
}

/** `options` is a list of [value, text]. A value that is not among them is added, so that a link's is never hidden. */
export function select(options, value, onChoose, attributes = {}) {
  const isListed = options.some(([option]) => String(option) === value);
  const all = isListed ? options : [...options, [value, value]];
  return el(
    "select",
    { ...attributes, onchange: (event) => onChoose(event.target.value) },
    all.map(([option, text]) => el("option", { value: option, selected: String(option) === value }, text)),
  );
}

export const linkedSelect = (name, options) =>
  select(options, link.get(name) ?? "", (value) => link.update({ [name]: value }));

export const linkedNumber = (name, attributes) =>
  el("input", {
    type: "number",
    ...attributes,
    value: link.get(name),
    onchange: ({ target }) => target.reportValidity() && link.update({ [name]: target.value }),
  });

/** Radio buttons drawn as one switch, so that the arrow keys work. */
export function switcher(label, options, value, onChoose, kind = "switch") {
  const name = newId();
  const choice = ([option, text]) =>
    el(
      "label",
      el("input", { type: "radio", name, checked: option === value, onchange: () => onChoose(option) }),
      text,
    );
  return el(`div.${kind}`, { role: "radiogroup", "aria-label": label }, options.filter(Boolean).map(choice));
}

/** Tabs whose choice is the link's `tab`. `panes` is a list of [key, title, draw]; the first is the default. */
export function linkedTabs(panes) {
  const offered = panes.filter(Boolean);
  const paneOf = (wanted) => offered.find(([key]) => key === wanted) ?? offered[0];
  const [key, , draw] = paneOf(link.get("tab"));
  const body = el("div.stack", draw());
  const choose = (chosen) => {
    link.update({ tab: chosen === offered[0][0] ? null : chosen });
    fill(body, paneOf(chosen)[2]());
  };
  return [switcher("View", offered, key, choose, "tabs"), body];
}

/** A disclosure whose content is drawn, and so fetched, only once it is open. */
export function fold(title, isOpen, draw) {
  const details = el("details", { open: isOpen }, el("summary", title));
  const drawOnce = () => details.children.length === 1 && details.append(el("div.stack", draw()));
  details.addEventListener("toggle", drawOnce);
  if (isOpen) drawOnce();
  return details;
}
