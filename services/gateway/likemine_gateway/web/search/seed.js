// Whom to search from: a patient, a cohort, or a profile put together by hand.

import { cohortSelect } from "../cohorts/choice.js";
import { el, fill } from "../lib/dom.js";
import { GENDERS, sentence } from "../lib/format.js";
import { link } from "../lib/link.js";
import { conceptInput, conceptName, linkedChips, linkedConcepts, linkedTexts } from "../parts/concepts.js";
import { field, linkedNumber, linkedSelect, select, switcher } from "../parts/controls.js";
import { card } from "../parts/display.js";
import { NO_SEED, labOf, seedKind } from "./request.js";

export function seedControls(scope) {
  const forms = { person: personForm, cohort: cohortForm, profile: profileForm };
  const kind = seedKind() ?? (scope.isPublic ? "profile" : "person");
  const form = el("div.stack", forms[kind](scope));
  const choose = (chosen) => {
    if (seedKind()) link.update(NO_SEED, { step: true });
    fill(form, forms[chosen](scope));
  };
  const kinds = [
    ["person", scope.isPublic ? "By id" : sentence(scope.noun)],
    scope.hasCohorts && ["cohort", "Cohort"],
    !scope.isRestricted && ["profile", "Profile"],
  ].filter(Boolean);
  return card("Similar to", kinds.length > 1 && switcher("Kind of seed", kinds, kind, choose), form);
}

function personForm(scope) {
  const id = el("input", { value: link.get("person"), required: true, autocomplete: "off" });
  const comparable = scope.sources.filter(
    (other) => other !== scope.source && other.feature_sets.length && other.dimensions.some(isSharedClinical(scope)),
  );
  const places = [["", scope.source.name], ...comparable.map(({ name }) => [name, name])];
  const place = select(places, link.get("seed_source") ?? "", () => {});
  const onsubmit = (event) => {
    event.preventDefault();
    const seed_set = place.value === link.get("seed_source") ? link.get("seed_set") : null;
    link.update({ person: id.value.trim(), seed_source: place.value, seed_set }, { step: true });
  };
  return el(
    "form.stack",
    { onsubmit },
    el(
      "div.row",
      field(scope.isPublic ? "Disease or patient id" : `${sentence(scope.noun)} id`, id),
      el("button.primary", "Search"),
    ),
    place.length > 1 && scope.caller.can("profiles.view") && field("From the source", place),
  );
}

const isSharedClinical = (scope) => (key) => scope.has(key) && ["conditions", "phenotypes"].includes(key);

const cohortForm = (scope) => [
  cohortSelect(scope, "cohort", "Seed cohort", "Choose…"),
  field(
    "Each concept weighs",
    linkedSelect("centroid", [
      ["", "The share of members who have it"],
      ["union", "The same, if any member has it"],
    ]),
  ),
];

function profileForm(scope) {
  const concepts = (dimension, name, label) => scope.has(dimension) && linkedConcepts(scope, name, label, [dimension]);
  return [
    scope.has("demographics") &&
      el(
        "div.row",
        field("Age", linkedNumber("age", { min: 0, max: 120 })),
        field("Gender", linkedSelect("gender", [["", "Unknown"], ...Object.entries(GENDERS)])),
      ),
    concepts("phenotypes", "phenotype", "Phenotypes"),
    concepts("phenotypes", "excluded", "Phenotypes ruled out"),
    concepts("conditions", "condition", "Conditions"),
    concepts("drugs", "drug", "Drugs"),
    concepts("procedures", "procedure", "Procedures"),
    scope.has("measurements") && labValues(scope),
    scope.has("genomics") && linkedTexts("gene", "Genes with a pathogenic variant", "Such as KRAS"),
  ];
}

function labValues(scope) {
  const describe = (text) => [conceptName(scope, labOf(text).concept_id), el("b", labOf(text).value)];
  const chips = linkedChips("lab", describe);
  const pending = el("div.stack");
  const askForValue = ({ concept_id, name, unit, unit_concept_id }) => {
    const value = el("input", { type: "number", step: "any", required: true });
    const onsubmit = (event) => {
      event.preventDefault();
      chips.add([concept_id, value.value, unit_concept_id].filter((part) => part != null).join(":"));
      fill(pending);
      tests.querySelector("input").focus();
    };
    fill(pending, el("form.row", { onsubmit }, field(unit ? `${name} (${unit})` : name, value), el("button", "Add")));
    value.focus();
  };
  const tests = conceptInput(scope, "Labs", ["measurements"], askForValue);
  return el("div.picker", tests, pending, chips.node);
}
