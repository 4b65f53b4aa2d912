// Saving everybody at or above a score as a cohort, with the count that the score gives.

import { savedCohort } from "../cohorts/saved.js";
import { pause, post } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { field } from "../parts/controls.js";
import { hint, openDialog } from "../parts/display.js";
import { acting, slot, warnings } from "../parts/states.js";

const STEP = 0.001;
const SETTLE_MS = 120;

export function openExport(scope, { job_id, metadata, similar_patients: hits }) {
  const floored = (hit) => (Math.floor(hit[metadata.rank_by] / STEP) * STEP).toFixed(3);
  const start = floored(hits.at(-1));
  const name = el("input", { required: true, maxlength: 200, autofocus: true, autocomplete: "off" });
  const threshold = el("input", { type: "number", min: 0, max: 1, step: "any", value: start, required: true });
  const slider = el("input", {
    type: "range",
    min: 0,
    max: floored(hits[0]),
    step: STEP,
    value: start,
    "aria-label": "Threshold",
  });
  const preview = el("div.stack.preview", { "aria-live": "polite" });
  const outcome = el("div.stack");
  const show = slot(preview, "Counting…");

  const recount = () => {
    slider.style.setProperty("--share", slider.value / slider.max || 0);
    if (!threshold.validity.valid) return show(() => hint("Give a score from 0 to 1."));
    return show(async (signal) => {
      await pause(SETTLE_MS);
      const found = await post("/patient-similarity/export-preview", { job_id, min_score: threshold.value }, signal);
      const size =
        found.size > found.limit ? `Over ${counted(found.limit, scope.noun)}` : counted(found.size, scope.noun);
      return [el("p", el("strong.figure", size), " at or above it"), warnings(found.warnings)];
    });
  };
  for (const [moved, other] of [
    [slider, threshold],
    [threshold, slider],
  ]) {
    moved.addEventListener("input", () => {
      other.value = moved.value;
      recount();
    });
  }

  const onsubmit = acting(outcome, async () => {
    const request = { job_id, cohort_name: name.value, min_score: threshold.value };
    const cohort = await post("/patient-similarity/export-cohort", request);
    fill(form, savedCohort(scope, cohort));
  });
  const form = el(
    "form.stack",
    { onsubmit },
    field("Cohort name", name),
    el("div.row.threshold", field("Lowest score", threshold), slider),
    preview,
    hint("The cohort takes everybody who reaches this score, not only those listed."),
    outcome,
    el("button.primary", "Save cohort"),
  );
  openDialog("Export as cohort", "narrow", form);
  recount();
}
