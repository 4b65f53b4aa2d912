// Making a cohort from a file of person ids.

import { ask } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { field } from "../parts/controls.js";
import { hint, openDialog } from "../parts/display.js";
import { refresh } from "../parts/session.js";
import { acting, notice, warnings } from "../parts/states.js";

export function openUpload(scope) {
  const name = el("input", { required: true, maxlength: 200, autofocus: true, autocomplete: "off" });
  const file = el("input", { type: "file", required: true });
  const outcome = el("div.stack");
  const onsubmit = acting(outcome, async () => {
    const query = { source_id: scope.source.id, name: name.value };
    const cohort = await ask("POST", "/cohorts/upload", { query, body: file.files[0] });
    dialog.addEventListener("close", refresh);
    fill(
      form,
      notice("good", "Saved ", el("strong", cohort.name), ` with ${counted(cohort.size, "member")}.`),
      warnings(cohort.warnings),
      cohort.unknown > 0 && hint(`Left out ${counted(cohort.unknown, "unknown id")}, such as ${cohort.unknown_ids.slice(0, 5).join(", ")}.`),
      el("a.button.primary", { href: scope.linkTo({ view: "cohorts", cohort: cohort.cohort_definition_id }) }, "Open the cohort"),
    );
  });
  const form = el(
    "form.stack",
    { onsubmit },
    field("Cohort name", name),
    field("File", file),
    hint("A CSV file with a person_id column. With a cohort_start_date column, it has outcomes too."),
    outcome,
    el("button.primary", "Upload"),
  );
  const dialog = openDialog("Upload a cohort", "narrow", form);
}
