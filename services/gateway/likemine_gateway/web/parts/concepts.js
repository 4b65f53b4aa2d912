// Lists of concepts, and of other values, that are kept in the link and shown as removable chips.

import { get } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { count, dimensionTitle, joined } from "../lib/format.js";
import { link } from "../lib/link.js";
import { autocomplete } from "./autocomplete.js";
import { field } from "./controls.js";

const SUGGESTIONS = 12;
const names = new Map();

async function findConcepts(scope, query, signal) {
  const { concepts } = await get("/concepts", { ...scope.ids, ...query }, signal);
  for (const { concept_id, name } of concepts) names.set(`${scope.source.id}/${concept_id}`, name);
  return concepts;
}

/** A link holds only ids, so the name is filled in when it is known. */
export function conceptName(scope, id) {
  const known = () => names.get(`${scope.source.id}/${id}`);
  const node = el("span", { title: id }, known() ?? id);
  if (!known()) {
    findConcepts(scope, { q: id }).then(
      () => fill(node, known() ?? id),
      (error) => (node.title = `Its name could not be looked up: ${error.message}`),
    );
  }
  return node;
}

/** `add(text)` appends to the link's parameter `name`; `describe(text)` gives a chip's content. */
export function linkedChips(name, describe) {
  const node = el("ul.chips");
  const draw = () => fill(node, link.all(name).map(chip));
  const store = (values) => {
    link.update({ [name]: values });
    draw();
  };

  function chip(value) {
    const onclick = () => {
      store(link.all(name).filter((other) => other !== value));
      node.parentElement.querySelector("input").focus();
    };
    return el("li.chip", describe(value), el("button.remove", { "aria-label": `Remove ${value}`, onclick }, "×"));
  }

  return { node: draw(), add: (value) => store([...new Set([...link.all(name), String(value)])]) };
}

/** Suggests concepts of the given dimensions. */
export function conceptInput(scope, label, dimensions, onChoose) {
  const isMixed = dimensions.length > 1;
  const option = (concept) => ({
    ...concept,
    note: joined(
      concept.synonym && `“${concept.synonym}”`,
      isMixed && dimensionTitle(concept.dimension),
      concept.unit,
      concept.concept_id !== concept.name && concept.concept_id,
      concept.persons != null && `${count(concept.persons)} ${scope.noun}s`,
    ),
  });
  const lookUp = async (q, signal) => {
    const found = await findConcepts(scope, { q, dimension: isMixed ? null : dimensions[0] }, signal);
    return found
      .filter(({ dimension }) => dimensions.includes(dimension))
      .slice(0, SUGGESTIONS)
      .map(option);
  };
  return autocomplete(label, "Name or id", lookUp, onChoose);
}

export function linkedConcepts(scope, name, label, dimensions) {
  const chips = linkedChips(name, (id) => conceptName(scope, id));
  return el(
    "div.picker",
    conceptInput(scope, label, dimensions, ({ concept_id }) => chips.add(concept_id)),
    chips.node,
  );
}

/** A list of typed values; Enter adds one. */
export function linkedTexts(name, label, placeholder) {
  const chips = linkedChips(name, (text) => text);
  const onchange = ({ target }) => {
    if (target.value.trim()) chips.add(target.value.trim());
    target.value = "";
  };
  return el("div.picker", field(label, el("input", { placeholder, autocomplete: "off", onchange })), chips.node);
}
