// Making a cohort from a file of person ids.

import { ask } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { field } from "../parts/controls.js";
import { hint, openDialog } from "../parts/display.js";
import { refresh } from "../parts/session.js";
import { acting } from "../parts/states.js";
import { savedCohort } from "./saved.js";

export function openUpload(scope) {
  const name = el("input", { required: true, maxlength: 200, autofocus: true, autocomplete: "off" });
  const file = el("input", { type: "file", required: true });
  const outcome = el("div.stack");
  const onsubmit = acting(outcome, async () => {
    const query = { source_id: scope.source.id, name: name.value };
    const cohort = await ask("POST", "/cohorts/upload", { query, body: file.files[0] });
    dialog.addEventListener("close", refresh);
    fill(form, savedCohort(scope, cohort));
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
