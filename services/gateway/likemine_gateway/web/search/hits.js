// The ranked list: a line of scores for each hit, and under it the reason.

import { el } from "../lib/dom.js";
import { ageBand, count, dimensionTitle, gender, joined, percent, score, sentence, signed } from "../lib/format.js";
import { link } from "../lib/link.js";
import { scoreBar } from "../parts/display.js";
import { openComparison, termMatches } from "./compare.js";

const FEATURES_IN_BRIEF = 4;

export const outline = (scope, person) => joined(gender(person.gender_concept_id), ageBand(person.age_bucket, scope.isRestricted));

export function hitsTable(scope, { seed, metadata, similar_patients: hits }) {
  const { weights, rank_by } = metadata;
  const dimensions = scope.source.dimensions.length > 1 ? scope.source.dimensions : [];
  const mayCompare = !scope.isRestricted && seed.kind === "person" && !link.get("seed_source");
  const column = (title, explanation, kind) => el("th", { scope: "col", title: explanation, class: kind }, title);

  const entry = (hit) =>
    el(
      "tbody.hit",
      el(
        "tr",
        el("td.rank", { rowspan: 2 }, hit.rank),
        el("th.who", { scope: "rowgroup", rowspan: 2 }, identity(scope, hit)),
        el("td.match", { rowspan: 2 }, scoreBar(hit[rank_by]), unusualness(hit)),
        dimensions.map((key) => el("td", scoreBar(hit.dimension_scores[key], weights[key] ? "no data" : "off"))),
        el("td.number.coverage", percent(hit.coverage)),
      ),
      el(
        "tr",
        el(
          "td.why",
          { colspan: dimensions.length + 1 },
          el("div", hit.shared_features ? reasons(hit) : recordSize(hit), mayCompare && compareButton(scope, hit)),
        ),
      ),
    );

  return el(
    "div.scrolls.card.flush",
    el(
      `table.hits.${dimensions.length ? "many" : "single"}`,
      { "aria-label": "Matches" },
      el(
        "thead",
        el(
          "tr",
          column("#", "Rank", "rank"),
          column(sentence(scope.noun), null, "who"),
          column(rank_by === "match_score" ? "Match" : "Overall", "From 0 to 1. Not a probability.", "match"),
          dimensions.map((key) => column(dimensionTitle(key), `Weight ${weights[key]}`, key)),
          column("Coverage", "How much of the seed could be compared", "number coverage"),
        ),
      ),
      hits.map(entry),
    ),
  );
}

function identity(scope, hit) {
  if (hit.person_id == null) return el("span.id", outline(scope, hit) || "Age and gender unknown");
  const href = scope.linkTo({ person: hit.person_id });
  return [
    el("a.id", { href, title: `Find ${scope.noun}s like this one` }, hit.label ?? hit.person_id),
    el("small", joined(hit.label && hit.person_id, outline(scope, hit))),
  ];
}

const unusualness = ({ z_score, cosine }) => [
  z_score != null && el("small", { title: "Standard deviations above the mean candidate" }, `${signed(z_score)} SD`),
  cosine != null && el("small", { title: "Between the two patient vectors" }, `cosine ${score(cosine)}`),
];

function compareButton(scope, { person_id }) {
  const onclick = () => openComparison(scope, person_id);
  return el("button.small", { onclick, "aria-label": `Compare with ${person_id}` }, "Compare");
}

const recordSize = ({ counts }) =>
  el(
    "span.hint",
    joined(Object.entries(counts).map(([key, size]) => key !== "demographics" && `${dimensionTitle(key)} ${count(size)}`)),
  );

/** One line of the rarest shared features, which opens into all that the hit explains. */
function reasons({ shared_features, best_matches }) {
  const groups = Object.entries(shared_features).filter(([, features]) => features.length);
  const matches = Object.entries(best_matches);
  const rarest = groups.flatMap(([, features]) => features).sort((a, b) => a.prevalence - b.prevalence);
  if (!rarest.length && !matches.length) return el("span.hint", "No feature in common");
  const chip = ({ name, prevalence }) =>
    el("span.chip", { title: `${name}: ${percent(prevalence)} of the source has it` }, el("span", name), el("small", percent(prevalence)));
  const everything = () =>
    el(
      "div.stack",
      groups.map(([key, features]) => el("div", el("h4", `Shared ${dimensionTitle(key).toLowerCase()}`), el("div.chips", features.map(chip)))),
      matches.map(([key, lines]) => termMatches(key, lines)),
    );
  const details = el(
    "details.reasons",
    el("summary", el("span.chips", rarest.length ? rarest.slice(0, FEATURES_IN_BRIEF).map(chip) : "Best matches")),
  );
  details.addEventListener("toggle", () => details.append(everything()), { once: true });
  return details;
}
