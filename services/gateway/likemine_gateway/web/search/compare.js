// The seed and one hit, side by side, under the search's own weights.

import { post } from "../lib/api.js";
import { el } from "../lib/dom.js";
import {
  NONE,
  count,
  dimensionTitle,
  gender,
  joined,
  percent,
  quantity,
  score,
  sentence,
  signed,
} from "../lib/format.js";
import { link } from "../lib/link.js";
import { fold } from "../parts/controls.js";
import { badge, card, facts, hint, openDialog, scoreBar, table } from "../parts/display.js";
import { loaded, warnings } from "../parts/states.js";
import { scoringRequest } from "./request.js";

const LISTED_CONCEPTS = 8;
const WIDEST_Z = 5;
const TIERS = { 3: ["bad", "Pathogenic"], 2: ["warn", "Likely pathogenic"], 1: ["plain", "Uncertain"] };

export function openComparison(scope, other) {
  const request = { ...scoringRequest(scope), person_a: link.get("person"), person_b: other };
  const content = loaded(async (signal) =>
    comparison(scope, await post("/patient-similarity/compare", request, signal)),
  );
  link.update({ compare: other });
  openDialog("Compare", "wide", content).addEventListener("close", () => link.update({ compare: null }));
}

function comparison(scope, result) {
  const nameOf = (person) => person.label ?? `${sentence(scope.noun)} ${person.person_id}`;
  const about = (person) => joined(gender(person.gender_concept_id), person.age != null && `${person.age} y`);
  const names = [nameOf(result.person_a), nameOf(result.person_b)];
  const dimension = (key) =>
    el(
      "div",
      el("h4", dimensionTitle(key)),
      scoreBar(result.dimension_scores[key], result.weights[key] ? "no data" : "off"),
    );
  return [
    warnings(result.warnings),
    facts([
      ["Seed", el("span.side.a", names[0]), about(result.person_a)],
      ["Compared with", el("span.side.b", names[1]), about(result.person_b)],
      ["Match", score(result.match_score), `${score(result.overall_score)} over what both have`],
      ["Coverage", percent(result.coverage), "of the seed could be compared"],
    ]),
    el("div.card.dimensions", scope.source.dimensions.map(dimension)),
    result.genes.length > 0 && card("Genes", genes(result.genes, names)),
    Object.entries(result.concepts).map(([key, sets]) => concepts(key, sets, names)),
    Object.entries(result.best_matches).map(([key, lines]) => el("div.card", termMatches(key, lines))),
    result.labs.length > 0 && card("Labs", labs(result.labs, names)),
  ];
}

function concepts(key, { shared, only_a, only_b }, [a, b]) {
  if (!shared.length && !only_a.length && !only_b.length) return null;
  const line = ({ name, prevalence }) =>
    el("li", el("span", name), el("small", { title: "Of the source" }, percent(prevalence)));
  const column = (title, features) =>
    el(
      "div",
      el("h4", title, " ", el("span.figure", count(features.length))),
      features.length ? el("ul.features", features.slice(0, LISTED_CONCEPTS).map(line)) : hint("None"),
      features.length > LISTED_CONCEPTS &&
        fold(`${count(features.length - LISTED_CONCEPTS)} more`, false, () =>
          el("ul.features", features.slice(LISTED_CONCEPTS).map(line)),
        ),
    );
  const columns = [
    column("Shared", shared),
    column(el("span.side.a", `Only ${a}`), only_a),
    column(el("span.side.b", `Only ${b}`), only_b),
  ];
  return card(dimensionTitle(key), el("div.thirds", columns));
}

export function termMatches(key, lines) {
  const term = (line, side) => (line.side === side ? el("strong", line.term.name) : (line.match?.name ?? NONE));
  const title = `Best matches: ${dimensionTitle(key).toLowerCase()}`;
  return el(
    "div",
    el("h4", title),
    table(
      title,
      [
        ["Seed", (line) => [term(line, "seed"), line.excluded && [" ", badge("plain", "ruled out")]]],
        ["Candidate", (line) => term(line, "candidate")],
        lines.some((line) => line.ancestor) && ["Both are", (line) => line.ancestor?.name ?? NONE],
        ["Score", (line) => score(line.score), "number"],
      ],
      lines,
    ),
  );
}

function labs(tests, [a, b]) {
  const isShared = (test) => test.z_a != null && test.z_b != null;
  const value = (amount, z) =>
    amount == null ? el("span.hint", "no data") : [quantity(amount), el("small.z", ` z ${signed(z)}`)];
  const dot = (side, z) => z != null && el(`span.dot.${side}`, { "--at": (z + WIDEST_Z) / (2 * WIDEST_Z) });
  return table(
    "Labs",
    [
      ["Test", (test) => [test.name, test.unit && el("small", ` ${test.unit}`)]],
      [el("span.side.a", a), (test) => value(test.value_a, test.z_a), "number"],
      [el("span.side.b", b), (test) => value(test.value_b, test.z_b), "number"],
      [
        `−${WIDEST_Z} to +${WIDEST_Z} SD`,
        (test) => el("span.track", dot("a", test.z_a), dot("b", test.z_b)),
        "wide centred",
      ],
    ],
    tests.toSorted((first, second) => isShared(second) - isShared(first)),
  );
}

function genes(rows, [a, b]) {
  const finding = (tier, changes) => (tier ? [badge(...TIERS[tier]), " ", changes.join(", ")] : NONE);
  return table(
    "Genes",
    [
      ["Gene", (gene) => el("strong", gene.gene_symbol)],
      [el("span.side.a", a), (gene) => finding(gene.tier_a, gene.changes_a)],
      [el("span.side.b", b), (gene) => finding(gene.tier_b, gene.changes_b)],
    ],
    rows,
  );
}
