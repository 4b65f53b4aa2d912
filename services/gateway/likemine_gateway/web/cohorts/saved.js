// What a dialog says once it has saved a cohort.

import { el } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { hint } from "../parts/display.js";
import { notice, warnings } from "../parts/states.js";

const QUOTED_IDS = 5;

export function savedCohort(scope, { cohort_definition_id, name, size, unknown, unknown_ids, warnings: messages }) {
  const href = scope.linkTo({ view: "cohorts", cohort: scope.isRestricted ? null : cohort_definition_id });
  const open =
    scope.hasCohorts && el("a.button.primary", { href }, scope.isRestricted ? "Open cohorts" : "Open the cohort");
  if (open) queueMicrotask(() => open.focus());
  return [
    notice("good", "Saved ", el("strong", name), ` with ${counted(size, "member")}.`),
    warnings(messages),
    unknown > 0 &&
      hint(`Left out ${counted(unknown, "unknown id")}, such as ${unknown_ids.slice(0, QUOTED_IDS).join(", ")}.`),
    open,
  ];
}
