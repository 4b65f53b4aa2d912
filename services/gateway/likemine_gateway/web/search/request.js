// The search that a link stands for. Values stay text, so long ids keep their digits; the server checks them.

import { Problem } from "../lib/api.js";
import { link, removing } from "../lib/link.js";

const MAX_AGE = 200;

const SEED_PARAMETERS = {
  person: ["person", "seed_source", "seed_set"],
  cohort: ["cohort", "centroid"],
  profile: ["age", "gender", "race", "condition", "drug", "procedure", "lab", "gene", "phenotype", "excluded"],
};
export const NO_SEED = removing(Object.values(SEED_PARAMETERS).flat());
const FILTERS = ["min_age", "max_age", "gender", "has", "lacks", "variant", "in_cohort", "not_in_cohort", "database"];
const KNOWN = new Set([
  ...["view", "source", "set", "tab", "compare", "outcome", "split"],
  ...["preset", "aggregate", "mode", "limit", "min_score", "rank_by"],
  ...Object.keys(NO_SEED),
  ...FILTERS.map((name) => `filter.${name}`),
]);

export const namesUnder = (prefix) => link.names().filter((name) => name.startsWith(`${prefix}.`));
const valuesUnder = (prefix) =>
  Object.fromEntries(namesUnder(prefix).map((name) => [name.slice(prefix.length + 1), link.get(name)]));

export function seedKind() {
  if (link.get("person")) return "person";
  if (link.get("cohort")) return "cohort";
  return SEED_PARAMETERS.profile.some(link.get) ? "profile" : null;
}

/** What a search and a comparison have in common, so that both give the same scores. */
export const scoringRequest = (scope) => ({
  ...scope.ids,
  preset: link.get("preset"),
  weights: valuesUnder("weight"),
  measures: valuesUnder("measure"),
  aggregate: link.get("aggregate"),
});

/** Null until the link names a seed. */
export function searchRequest(scope) {
  const unknown = link.names().find((name) => !KNOWN.has(name) && !/^(weight|measure)\./.test(name));
  if (unknown != null) throw new Problem("invalid-request", `This link has an unknown parameter: ${unknown}.`);
  if (!seedKind()) return null;
  return {
    ...scoringRequest(scope),
    person_id: link.get("person"),
    seed_source_id: link.get("seed_source"),
    seed_feature_set: link.get("seed_set"),
    cohort_definition_id: link.get("cohort"),
    centroid: link.get("centroid"),
    profile: SEED_PARAMETERS.profile.some(link.get) ? profile() : undefined,
    mode: link.get("mode"),
    limit: link.get("limit"),
    min_score: link.get("min_score"),
    rank_by: link.get("rank_by"),
    filters: filters(),
  };
}

/** A lab is written CONCEPT:VALUE or CONCEPT:VALUE:UNIT. */
export function labOf(text) {
  const [concept_id, value, unit_concept_id] = text.split(":");
  return { concept_id, value, unit_concept_id };
}

/** GENE, or GENE and a detail after a colon or a space. */
function geneAnd(detailName, text) {
  const [, gene_symbol, detail] = text.match(/^([^:\s]*)[:\s]*(.*)$/s);
  return { gene_symbol, [detailName]: detail || undefined };
}

const profile = () => ({
  age: link.get("age"),
  gender_concept_id: link.get("gender"),
  race_concept_id: link.get("race"),
  conditions: link.all("condition"),
  drugs: link.all("drug"),
  procedures: link.all("procedure"),
  measurements: link.all("lab").map(labOf),
  variants: link.all("gene").map((text) => geneAnd("clinvar_significance", text)),
  phenotypes: link.all("phenotype"),
  excluded_phenotypes: link.all("excluded"),
});

function filters() {
  const [youngest, oldest] = [link.get("filter.min_age"), link.get("filter.max_age")];
  return {
    age_range: youngest || oldest ? [youngest ?? 0, oldest ?? MAX_AGE] : undefined,
    gender_concept_id: link.get("filter.gender"),
    has_concepts: link.all("filter.has"),
    lacks_concepts: link.all("filter.lacks"),
    has_variants: link.all("filter.variant").map((text) => geneAnd("hgvs_p", text)),
    in_cohort: link.get("filter.in_cohort"),
    not_in_cohort: link.get("filter.not_in_cohort"),
    databases: link.all("filter.database"),
  };
}
