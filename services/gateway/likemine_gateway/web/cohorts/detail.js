// One cohort: its profile, outcomes, members and history.

import { ask, get, send } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { NONE, count, counted, joined, moment, score } from "../lib/format.js";
import { link } from "../lib/link.js";
import { linkedTabs } from "../parts/controls.js";
import { heading, openDialog, table } from "../parts/display.js";
import { acting, empty, loaded } from "../parts/states.js";
import { outcomesPane } from "./outcomes.js";
import { profilePane } from "./profile.js";

export const ORIGINS = {
  source: "The source's own",
  export: "Exported from a search",
  upload: "Uploaded",
  import: "Copied from the source",
  expansion: "Expanded by a search",
};
const MEMBERS_PER_PAGE = 100;

export async function cohortView(scope, id, signal) {
  const path = `/cohorts/${encodeURIComponent(id)}`;
  const query = { source_id: scope.source.id };
  const cohort = await get(path, query, signal);
  const outcome = el("div.stack");
  const mayDelete = cohort.origin !== "source" && scope.caller.can("cohorts.create");
  const top = heading(
    cohort.name,
    joined(
      counted(cohort.size, "member"),
      ORIGINS[cohort.origin],
      `id ${id}`,
      cohort.write_back === "written" && "in the results schema",
    ),
    mayDelete && el("button.quiet", { onclick: () => confirmDeletion(scope, cohort, path) }, "Delete"),
    !scope.isRestricted && el("button", { onclick: acting(outcome, () => download(path, query, id)) }, "Download CSV"),
    el("a.button.primary", { href: scope.linkTo({ cohort: id }) }, "Find similar"),
  );
  if (scope.isRestricted) {
    return el(
      "div.page",
      top,
      empty("Restricted view", "Members, profiles and outcomes need the permission profiles.view."),
    );
  }

  const population = { cohort_definition_id: id, source_id: scope.source.id, feature_set: link.get("set") };
  const tabs = linkedTabs([
    ["profile", "Profile", () => profilePane(population)],
    ["outcomes", "Outcomes", () => outcomesPane(scope, population, cohort.has_time_zero, signal)],
    ["members", "Members", () => members(scope, path, query)],
    cohort.provenance.length > 0 && ["history", "History", () => history(cohort.provenance)],
  ]);
  return el("div.page", top, outcome, tabs);
}

async function download(path, query, id) {
  const response = await send("GET", `${path}/members.csv`, { query });
  const href = URL.createObjectURL(await response.blob());
  el("a", { href, download: `cohort-${id}.csv` }).click();
  URL.revokeObjectURL(href);
}

function confirmDeletion(scope, cohort, path) {
  const outcome = el("div.stack");
  const onclick = acting(outcome, async () => {
    await ask("DELETE", path);
    location.hash = scope.linkTo({ view: "cohorts" });
  });
  const question = el(
    "p",
    el("strong", cohort.name),
    ` and its ${counted(cohort.size, "member")} will be gone for everybody.`,
  );
  openDialog("Delete this cohort?", "narrow", question, outcome, el("button.danger", { onclick }, "Delete cohort"));
}

function members(scope, path, query) {
  const shown = [];
  const columns = [
    ["Patient", ({ person_id: person }) => el("a", { href: scope.linkTo({ person }) }, person)],
    ["Start", (member) => member.cohort_start_date ?? NONE],
    ["End", (member) => member.cohort_end_date ?? NONE],
    ["Score", (member) => score(member.score), "number"],
  ];
  async function withPage(cursor) {
    const page = await get(`${path}/members`, { ...query, cursor, limit: MEMBERS_PER_PAGE });
    shown.push(...page.members);
    const outcome = el("div.stack");
    const onclick = acting(outcome, async () => void fill(node, await withPage(page.next_cursor)));
    return el(
      "div.card",
      table("Members", columns, shown),
      outcome,
      page.next_cursor && el("button", { onclick }, "Show more"),
    );
  }
  const node = loaded(() => withPage());
  return node;
}

const history = (steps) =>
  el(
    "div.card",
    table(
      "History",
      [
        ["When", (step) => moment(step.at)],
        ["Who", (step) => step.by],
        ["What", (step) => ORIGINS[step.origin]],
        ["Lowest score", (step) => step.min_score ?? NONE, "number"],
        ["Added", (step) => count(step.added), "number"],
      ],
      steps,
    ),
  );
