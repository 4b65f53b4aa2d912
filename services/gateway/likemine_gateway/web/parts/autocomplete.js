// A combobox that looks its options up while one types.

import { el, fill } from "../lib/dom.js";
import { pause } from "../lib/api.js";
import { newId } from "./controls.js";

const TYPING_MS = 120;

/** `lookUp(text, signal)` gives options as {name, note}; `onChoose` gets the chosen one. */
export function autocomplete(label, placeholder, lookUp, onChoose) {
  let options = [];
  let active = 0;
  let running;
  const list = el("ul.options", { id: newId(), role: "listbox", "aria-label": `${label} found`, hidden: true });
  const input = el("input", {
    id: newId(),
    role: "combobox",
    placeholder,
    autocomplete: "off",
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
    oninput: suggest,
    onblur: close,
    onkeydown: steer,
  });

  async function suggest() {
    const text = input.value.trim();
    close();
    if (!text) return;
    const { signal } = (running = new AbortController());
    try {
      await pause(TYPING_MS);
      open(await lookUp(text, signal), "Nothing in this source has that name.");
    } catch (error) {
      if (!signal.aborted) open([], error.message);
    }
  }

  function open(found, whenNone) {
    options = found;
    fill(list, found.length ? found.map(row) : el("li.hint", { role: "status" }, whenNone));
    list.hidden = false;
    input.ariaExpanded = "true";
    if (found.length) activate(0);
  }

  function close() {
    running?.abort();
    options = [];
    list.hidden = true;
    input.ariaExpanded = "false";
    input.removeAttribute("aria-activedescendant");
  }

  function row(option) {
    const onmousedown = (event) => {
      event.preventDefault(); // Keeps the focus in the input.
      choose(option);
    };
    return el("li", { id: newId(), role: "option", onmousedown }, el("span", option.name), el("small", option.note));
  }

  function activate(index) {
    active = (index + options.length) % options.length;
    [...list.children].forEach((item, position) => (item.ariaSelected = String(position === active)));
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }

  function choose(option) {
    input.value = "";
    close();
    onChoose(option);
  }

  function steer(event) {
    if (event.key === "Escape") return close();
    if (!options.length || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") choose(options[active]);
    else activate(active + (event.key === "ArrowDown" ? 1 : -1));
  }

  return el("div.field.combobox", el("label", { for: input.id }, label), input, list);
}
