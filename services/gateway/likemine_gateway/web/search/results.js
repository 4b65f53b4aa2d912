// Runs the link's search whenever it changes, and shows the answer.

import { cohortName } from "../cohorts/choice.js";
import { outcomesPane } from "../cohorts/outcomes.js";
import { profilePane } from "../cohorts/profile.js";
import { post } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { count, counted, joined, sentence } from "../lib/format.js";
import { link } from "../lib/link.js";
import { linkedTabs } from "../parts/controls.js";
import { badge, heading } from "../parts/display.js";
import { acting, empty, notice, prose, slot, warnings } from "../parts/states.js";
import { openComparison } from "./compare.js";
import { openExpansion } from "./expand.js";
import { openExport } from "./export.js";
import { hitsTable, outline } from "./hits.js";
import { scoreMeaning } from "./meaning.js";
import { searchRequest } from "./request.js";

// These choose what is shown of a result, not the result.
const DISPLAY_PARAMETERS = { tab: null, compare: null, outcome: null, split: null };

export function resultsPane(scope, signal, onSearched) {
  const node = el("section.results.stack", { "aria-label": "Results" });
  const show = slot(node, "Searching…");
  let searched;

  async function search(searchSignal) {
    searched = link.with(DISPLAY_PARAMETERS);
    const request = searchRequest(scope);
    if (!request) return invitation(scope);
    const path = request.cohort_definition_id ? "search-from-cohort" : "search";
    const result = await post(`/patient-similarity/${path}`, request, searchSignal);
    const cohort = request.cohort_definition_id && (await cohortName(scope, request.cohort_definition_id));
    searchSignal.throwIfAborted();
    onSearched(result.metadata);
    if (link.get("compare") && node.isConnected && !document.querySelector("dialog")) {
      openComparison(scope, link.get("compare"));
    }
    return [
      summary(scope, result, cohort),
      notices(scope, result),
      scoreMeaning(scope, result),
      matches(scope, result, signal),
    ];
  }

  const follow = () => searched !== link.with(DISPLAY_PARAMETERS) && show(search);
  addEventListener("linkchange", follow, { signal });
  follow();
  return node;
}

function invitation(scope) {
  if (scope.isPublic) {
    return empty(
      "Rank diseases by phenotype",
      "Add a patient's phenotypes. The ranking follows each one that you add.",
    );
  }
  const ways = [
    `enter a ${scope.noun}'s id`,
    scope.hasCohorts && "choose a cohort",
    !scope.isRestricted && "build a profile",
  ];
  const advice = new Intl.ListFormat("en", { type: "disjunction" }).format(ways.filter(Boolean));
  const everyone = counted(scope.featureSet.persons, scope.noun);
  return empty(
    `Find similar ${scope.noun}s`,
    `${sentence(advice)}. It is compared with the ${everyone} of ${scope.source.name}.`,
  );
}

function summary(scope, result, cohort) {
  const { seed, metadata, mode, similar_patients: hits } = result;
  const from = link.get("seed_source");
  const seedName = {
    person: seed.label ?? (from ? `${link.get("person")} of ${from}` : `${scope.noun} ${link.get("person")}`),
    cohort,
    profile: "this profile",
  }[seed.kind];
  const copied = el("span.hint", { role: "status" });
  const copy = acting(copied, () => navigator.clipboard.writeText(location.href).then(() => "Copied"));
  const mayExport = !scope.isPublic && scope.caller.can("cohorts.create") && hits.length > 0;
  return heading(
    [`${sentence(scope.noun)}s like ${seedName}`, mode === "embedding" && badge("good", "Embedding")],
    joined(
      seed.members != null && counted(seed.members, "member"),
      outline(scope, seed),
      `Best ${count(hits.length)} of ${counted(metadata.candidates, "candidate")}`,
      scope.isPublic && "A score is not the probability of a diagnosis",
      metadata.anchored && "Events up to the index date",
    ),
    copied,
    navigator.clipboard && el("button.quiet", { onclick: copy }, "Copy link"),
    mayExport &&
      seed.kind === "cohort" &&
      !scope.isRestricted &&
      el("button", { onclick: () => openExpansion(scope, result) }, "Add to the cohort"),
    mayExport && el("button.primary", { onclick: () => openExport(scope, result) }, "Export as cohort"),
  );
}

function notices(scope, { mode, metadata }) {
  return [
    mode === metadata.requested_mode
      ? warnings(metadata.warnings)
      : notice(
          "warn",
          el("strong", `${sentence(metadata.requested_mode)} mode did not run. `),
          prose(metadata.warnings.join(" ")),
        ),
    scope.isRestricted &&
      notice(
        "plain",
        el("strong", "Restricted view. "),
        "It shows how alike patients are, but not who they are or what they have, which needs the permission profiles.view.",
      ),
  ];
}

function matches(scope, result, signal) {
  if (!result.similar_patients.length) {
    return empty("Nobody matches", "No candidate passes the filters and the lowest score. Try widening them.");
  }
  if (scope.isRestricted || !scope.hasCohorts) return hitsTable(scope, result);
  const population = { job_id: result.job_id };
  return linkedTabs([
    ["matches", "Matches", () => hitsTable(scope, result)],
    ["profile", "As a group", () => profilePane(population)],
    ["outcomes", "Outcomes", () => outcomesPane(scope, population, result.metadata.anchored, signal)],
  ]);
}
