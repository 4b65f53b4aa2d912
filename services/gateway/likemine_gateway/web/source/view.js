// What a source holds, when it was computed, and what was wrong with its data.

import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { dimensionTitle, joined, moment, percent, quantity, sentence, shownCount } from "../lib/format.js";
import { bar, card, facts, heading, hint, table } from "../parts/display.js";
import { empty, notice } from "../parts/states.js";
import { recomputing } from "./recompute.js";

const KINDS = {
  omop: "OMOP CDM",
  hpoa: "Disease catalogue",
  phenopackets: "Phenopackets",
  associations: "Associations",
};

export async function sourceView(scope, signal) {
  const status = await get(`/patient-similarity/status/${scope.source.id}`, { feature_set: scope.setName }, signal);
  const { actions, progress } = recomputing(scope, status);
  return el(
    "div.page",
    heading(status.name, joined(KINDS[status.kind], `feature set ${status.feature_set}`), actions),
    progress,
    status.stale && notice("warn", "These features are stale: searches miss whatever changed in the source since."),
    status.vectors.error && notice("bad", `Embedding failed: ${status.vectors.error}`),
    status.computed
      ? contents(scope, status)
      : empty("Not computed yet", "Its features have to be computed once before anybody can search it."),
  );
}

function contents(scope, status) {
  return [
    facts([
      [`${sentence(scope.noun)}s`, shownCount(status.persons)],
      ["Computed", moment(status.computed_at), `Snapshot ${status.snapshot}`],
      ["Events", status.anchored ? "Up to an index date" : "Whole record", anchorOf(status.rules)],
      ["Embedding vectors", sentence(status.vectors.state), status.vectors.model],
    ]),
    el("div.columns", card("Coverage", coverage(scope, status)), card("Data quality", quality(status.quality))),
    status.lab_statistics.length > 0 && card("Lab panel", labs(status.lab_statistics)),
  ];
}

function anchorOf(rules) {
  if (!rules?.anchor) return null;
  const { cohort_definition_id: cohort, concept_ids: concepts, first_variant: isVariant } = rules.anchor;
  const start = isVariant
    ? "First variant"
    : cohort != null
      ? `Entry into cohort ${cohort}`
      : `First of ${concepts.join(", ")}`;
  return joined(start, rules.lookback_days != null && `${rules.lookback_days} days back`);
}

function coverage(scope, { coverage, persons }) {
  const share = (have) => (have == null || !persons ? null : have / persons);
  return table(
    "Coverage",
    [
      ["Dimension", ([key]) => dimensionTitle(key)],
      ["", ([, have]) => bar(share(have) ?? 0), "wide"],
      ["Share", ([, have]) => percent(share(have)), "number"],
      [`${sentence(scope.noun)}s`, ([, have]) => shownCount(have), "number"],
    ],
    Object.entries(coverage),
  );
}

function quality(findings) {
  if (!findings.length) return hint("Nothing was dropped, and nothing looked doubtful.");
  const examples = ({ examples }) => examples?.length > 0 && hint(`For example: ${examples.join(", ")}`);
  return table(
    "Data quality",
    [
      ["Table", (finding) => el("code", finding.table)],
      ["Finding", (finding) => [finding.message, examples(finding)]],
      ["Count", (finding) => quantityOf(finding), "number"],
    ],
    findings,
  );
}

const quantityOf = ({ count }) => (count == null ? "" : shownCount(count));

function labs(tests) {
  const hasValues = "mean" in tests[0];
  return table(
    "Lab panel",
    [
      ["Test", (test) => test.name],
      ["Unit", (test) => test.unit ?? ""],
      ["Patients", (test) => shownCount(test.persons), "number"],
      hasValues && ["Mean ± SD", (test) => `${quantity(test.mean)} ± ${quantity(test.sd)}`, "number"],
      hasValues && ["Median", (test) => quantity(test.median), "number"],
      hasValues && ["Quartiles", (test) => `${quantity(test.q1)} to ${quantity(test.q3)}`, "number"],
    ],
    tests,
  );
}
