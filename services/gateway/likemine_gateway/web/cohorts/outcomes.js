// What happened to a group after each member's index date.

import { post } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { count, counted, joined, percent, quantity, sentence, tenths } from "../lib/format.js";
import { link } from "../lib/link.js";
import { linkedConcepts } from "../parts/concepts.js";
import { field, linkedSelect } from "../parts/controls.js";
import { bar, card, hint, table } from "../parts/display.js";
import { empty, slot, warnings } from "../parts/states.js";
import { survivalChart } from "./survival.js";

const SPLITS = [
  ["", "One curve"],
  ["rest", "Against everybody else"],
  ["treatment", "By treatment at the index date"],
];
const LISTED_TREATMENTS = 10;

export function outcomesPane(scope, population, hasTimeZero, signal) {
  if (!hasTimeZero) return noTimeZero(scope, population);
  const body = el("div.stack");
  const show = slot(body, "Following them up…");
  let shown;
  const follow = () => {
    const request = { ...population, outcome_concept_ids: link.all("outcome"), split_by: link.get("split") };
    if (shown === (shown = JSON.stringify(request))) return;
    show(async (signal) => describe(await post("/outcomes", request, signal)));
  };
  const onChange = () => body.isConnected && follow();
  addEventListener("linkchange", onChange, { signal });
  follow();
  // An anchored set lists only what happened by the index date, and an outcome comes after it.
  const outcome = linkedConcepts(withWholeRecord(scope), "outcome", "Outcome, if not death", [
    "conditions",
    "drugs",
    "procedures",
  ]);
  return [el("div.row.options-row", outcome, field("Curves", linkedSelect("split", SPLITS))), body];
}

function withWholeRecord(scope) {
  const whole = scope.source.feature_sets.find((set) => !set.anchored);
  return { ...scope, ids: { ...scope.ids, feature_set: whole?.name ?? scope.setName } };
}

function noTimeZero(scope, population) {
  const anchored = population.job_id ? scope.source.feature_sets.filter((set) => set.anchored) : [];
  return empty(
    "There is no time zero",
    "These patients were matched on their whole records, so follow-up has no day to start from. " +
      "Outcomes need a search of an anchored feature set, which looks only at events up to an index date.",
    anchored.map(({ name }) => el("a.button", { href: link.with({ set: name }) }, `Search ${name}`)),
  );
}

function describe(outcomes) {
  const { groups, log_rank: test, treatments } = outcomes;
  const isDeath = outcomes.method === "kaplan-meier";
  const title = isDeath
    ? "Survival"
    : `Cumulative incidence of ${outcomes.outcome.map(({ name }) => name).join(" or ")}`;
  const method = isDeath ? "Kaplan–Meier" : "Aalen–Johansen, with death as the competing event";
  const pValue = test && (test.p_value < 0.001 ? "log-rank p < 0.001" : `log-rank p = ${test.p_value.toFixed(3)}`);
  const leftOut = Object.entries(outcomes.left_out).filter(([, persons]) => persons);
  return [
    warnings(outcomes.warnings),
    groups.some((group) => group.persons)
      ? card(
          title,
          hint(joined(method, "95% bands", pValue)),
          survivalChart(title, outcomes),
          groupTable(groups, isDeath),
        )
      : empty("Nobody could be followed", "No member was alive and observed on their index date."),
    leftOut.length > 0 &&
      hint(
        `Left out: ${leftOut.map(([why, persons]) => `${count(persons)} ${sentence(why).toLowerCase()}`).join(", ")}.`,
      ),
    outcomes.late_deaths > 0 &&
      hint(`Censored: ${counted(outcomes.late_deaths, "death")} long after observation ended.`),
    treatments.length > 0 && card("Treatments that followed", treatmentTable(treatments.slice(0, LISTED_TREATMENTS))),
  ];
}

function groupTable(groups, isDeath) {
  const days = (value) => (value == null ? "not reached" : count(value));
  const median = (group) => [
    days(group.median_days),
    group.median_lower != null && el("small", ` (${days(group.median_lower)} to ${days(group.median_upper)})`),
  ];
  return table(
    "Groups",
    [
      ["Group", (group) => group.label],
      ["Patients", (group) => count(group.persons), "number"],
      [isDeath ? "Deaths" : "Events", (group) => count(group.events), "number"],
      !isDeath && ["Died first", (group) => count(group.competing_deaths), "number"],
      ["Person-years", (group) => tenths(group.person_years), "number"],
      ["Per 100 person-years", (group) => tenths(group.events_per_year && group.events_per_year * 100), "number"],
      ["Median days (95% CI)", median, "number"],
    ],
    groups,
  );
}

const treatmentTable = (treatments) =>
  table(
    "Treatments that followed",
    [
      ["Ingredient", (drug) => drug.name],
      ["", (drug) => bar(drug.share), "wide"],
      ["Share", (drug) => percent(drug.share), "number"],
      ["Patients", (drug) => count(drug.persons), "number"],
      ["New users", (drug) => count(drug.new_users), "number"],
      ["Median days to start", (drug) => quantity(drug.median_days), "number"],
    ],
    treatments,
  );
