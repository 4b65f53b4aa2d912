// Adding chosen hits to the cohort that was the seed.

import { ask } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { counted, joined, score } from "../lib/format.js";
import { savedCohort } from "../cohorts/saved.js";
import { hint, openDialog } from "../parts/display.js";
import { acting, notice } from "../parts/states.js";
import { outline } from "./hits.js";

export function openExpansion(scope, { job_id, seed, metadata, similar_patients: hits }) {
  const choice = (hit) =>
    el(
      "label.check",
      el("input", { type: "checkbox", name: "person", value: hit.person_id, checked: true }),
      el("strong", hit.person_id),
      joined(score(hit[metadata.rank_by]), outline(scope, hit)),
    );
  const outcome = el("div.stack");
  const onsubmit = acting(outcome, async () => {
    const body = { job_id, person_ids: new FormData(form).getAll("person") };
    if (!body.person_ids.length) return notice("warn", "Choose at least one.");
    const query = { source_id: scope.source.id };
    const cohort = await ask("POST", `/cohorts/${seed.cohort_definition_id}/expand`, { query, body });
    fill(form, hint(`Added ${counted(cohort.added, scope.noun)}.`), savedCohort(scope, cohort));
  });
  const form = el(
    "form.stack",
    { onsubmit },
    el("div.choices", hits.map(choice)),
    hint("A cohort of the source's own is never changed: Likemine saves a copy."),
    outcome,
    el("button.primary", "Add them"),
  );
  openDialog("Add to the cohort", "narrow", form);
}
