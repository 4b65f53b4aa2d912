// Who may be a candidate, and how many are listed.

import { cohortSelect } from "../cohorts/choice.js";
import { el } from "../lib/dom.js";
import { GENDERS } from "../lib/format.js";
import { link } from "../lib/link.js";
import { linkedConcepts, linkedTexts } from "../parts/concepts.js";
import { field, fold, linkedNumber, linkedSelect } from "../parts/controls.js";
import { card } from "../parts/display.js";

const CONCEPT_SETS = ["conditions", "drugs", "procedures", "phenotypes"];
const CLINICAL = ["has", "lacks", "variant", "in_cohort", "not_in_cohort"].map((name) => `filter.${name}`);
const LISTING = ["limit", "min_score", "rank_by"];

export function filterControls(scope) {
  const age = (name, label) => field(label, linkedNumber(name, { min: 0, max: 120, placeholder: "any" }));
  return card(
    "Filters",
    scope.has("demographics") &&
      el(
        "div.row",
        age("filter.min_age", "Age from"),
        age("filter.max_age", "Age to"),
        field("Gender", linkedSelect("filter.gender", [["", "Any"], ...Object.entries(GENDERS)])),
      ),
    scope.isPublic && linkedTexts("filter.database", "Only these catalogues", "Such as OMIM"),
    (!scope.isRestricted || CLINICAL.some(link.get)) &&
      fold("Clinical filters", CLINICAL.some(link.get), () => clinical(scope)),
    fold("Listing", LISTING.some(link.get), listing),
  );
}

function clinical(scope) {
  const dimensions = CONCEPT_SETS.filter(scope.has);
  return [
    linkedConcepts(scope, "filter.has", "Must have", dimensions),
    linkedConcepts(scope, "filter.lacks", "Must not have", dimensions),
    scope.has("genomics") && linkedTexts("filter.variant", "Must have a variant in", "Such as KRAS, or KRAS p.G12D"),
    scope.hasCohorts && cohortSelect(scope, "filter.in_cohort", "In cohort", "Any"),
    scope.hasCohorts && cohortSelect(scope, "filter.not_in_cohort", "Not in cohort", "None"),
  ];
}

const listing = () => [
  el(
    "div.row",
    field("Show", linkedNumber("limit", { min: 1, max: 1000, placeholder: 25 })),
    field("Lowest score", linkedNumber("min_score", { min: 0, max: 1, step: "any", placeholder: 0 })),
  ),
  field(
    "Rank by",
    linkedSelect("rank_by", [
      ["", "Match: missing data counts against"],
      ["overall_score", "Overall: only what both have"],
    ]),
  ),
];
