// A source's cohorts, as a list and as a control.

import { get } from "../lib/api.js";
import { shownCount } from "../lib/format.js";
import { field, linkedSelect } from "../parts/controls.js";
import { loaded } from "../parts/states.js";

const listings = new WeakMap();

async function readPages(scope) {
  const cohorts = [];
  let cursor;
  do {
    const page = await get("/cohorts", { source_id: scope.source.id, cursor, limit: 5000 });
    cohorts.push(...page.cohorts);
    cursor = page.next_cursor;
  } while (cursor);
  return cohorts;
}

/** The controls of one view share one listing. */
export function cohortsOf(scope) {
  if (!listings.has(scope)) listings.set(scope, readPages(scope));
  return listings.get(scope).catch((error) => {
    listings.delete(scope);
    throw error;
  });
}

export async function cohortName(scope, id) {
  return (
    (await cohortsOf(scope)).find((cohort) => String(cohort.cohort_definition_id) === String(id))?.name ??
    `cohort ${id}`
  );
}

export const cohortSelect = (scope, name, label, blank) =>
  loaded(async () => {
    const option = (cohort) => [cohort.cohort_definition_id, `${cohort.name} (${shownCount(cohort.size)})`];
    return field(label, linkedSelect(name, [["", blank], ...(await cohortsOf(scope)).map(option)]));
  });
