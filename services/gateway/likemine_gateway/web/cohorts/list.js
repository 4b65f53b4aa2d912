// The cohorts of a source: its own, and those that were made here.

import { el } from "../lib/dom.js";
import { NONE, joined, moment, shownCount } from "../lib/format.js";
import { link } from "../lib/link.js";
import { heading, table } from "../parts/display.js";
import { empty, notice } from "../parts/states.js";
import { cohortsOf } from "./choice.js";
import { ORIGINS, cohortView } from "./detail.js";
import { openUpload } from "./upload.js";

export async function cohortsView(scope, signal) {
  if (link.get("cohort")) return cohortView(scope, link.get("cohort"), signal);
  const cohorts = await cohortsOf(scope);
  const mayUpload = !scope.isRestricted && scope.caller.can("cohorts.create");
  return el(
    "div.page",
    heading(
      "Cohorts",
      `In ${scope.source.name}`,
      mayUpload && el("button", { onclick: () => openUpload(scope) }, "Upload a cohort"),
    ),
    scope.isRestricted &&
      notice(
        "plain",
        el("strong", "Restricted view. "),
        "Members, profiles and outcomes need the permission profiles.view.",
      ),
    cohorts.length
      ? el("div.card", listing(scope, cohorts))
      : empty("No cohort yet", "Search for similar patients, then export them as a cohort."),
  );
}

function listing(scope, cohorts) {
  const name = ({ name, cohort_definition_id: cohort }) =>
    scope.isRestricted ? name : el("a", { href: scope.linkTo({ view: "cohorts", cohort }) }, name);
  const findSimilar = ({ size, cohort_definition_id: cohort }) =>
    size > 0 && el("a.button.small", { href: scope.linkTo({ cohort }) }, "Find similar");
  const made = ({ created_at, created_by }) => (created_at ? joined(moment(created_at), created_by) : NONE);
  return table(
    "Cohorts",
    [
      ["Name", name],
      ["Id", (cohort) => el("span.hint", String(cohort.cohort_definition_id))],
      ["Members", (cohort) => shownCount(cohort.size), "number"],
      ["Origin", (cohort) => ORIGINS[cohort.origin]],
      !scope.isRestricted && ["Made", made],
      ["", findSimilar, "number"],
    ],
    cohorts,
  );
}
