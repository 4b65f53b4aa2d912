// The ranked list: a line of scores for each hit, and under it the reason.

import { el } from "../lib/dom.js";
import { ageBand, count, dimensionTitle, gender, joined, percent, score, sentence, signed } from "../lib/format.js";
import { link } from "../lib/link.js";
import { fold } from "../parts/controls.js";
import { scoreBar } from "../parts/display.js";
import { openComparison, termMatches } from "./compare.js";
import { NO_SEED } from "./request.js";

const BRIEF_MATCHES = 8;
const HITS_AT_ONCE = 100; // Laying out a thousand takes seconds, at every move of a slider.

export const outline = (scope, person) =>
  joined(gender(person.gender_concept_id), ageBand(person.age_bucket, scope.isRestricted));

export function hitsTable(scope, { seed, metadata, similar_patients: hits }) {
  const { weights, rank_by } = metadata;
  const { dimensions } = scope.source;
  const isSingle = dimensions.length === 1; // Its score is the match, so the reason takes its column.
  const mayCompare = !scope.isRestricted && seed.kind === "person" && !link.get("seed_source");
  const column = (title, explanation, kind) => el("th", { scope: "col", title: explanation, class: kind }, title);

  function entry(hit) {
    const rowspan = isSingle ? null : 2;
    const lead = [
      el("td.rank", { rowspan }, hit.rank),
      el("th.who", { scope: "rowgroup", rowspan }, identity(scope, hit)),
      el("td.match", { rowspan }, scoreBar(hit[rank_by]), unusualness(hit)),
    ];
    const why = el(
      "div",
      hit.shared_features ? reasons(hit) : recordSize(hit),
      mayCompare && compareButton(scope, hit),
    );
    if (isSingle) return el("tbody.hit", el("tr", lead, el("td.why", why)));
    const bars = dimensions.map((key) =>
      el("td", scoreBar(hit.dimension_scores[key], weights[key] ? "no data" : "off")),
    );
    return el(
      "tbody.hit",
      el("tr", lead, bars, el("td.number.coverage", percent(hit.coverage))),
      el("tr", el("td.why", { colspan: dimensions.length + 1 }, why)),
    );
  }

  const head = el(
    "tr",
    column("#", "Rank", "rank"),
    column(sentence(scope.noun), null, "who"),
    column(rank_by === "match_score" ? "Match" : "Overall", "From 0 to 1. Not a probability.", "match"),
    dimensions.map((key) => column(dimensionTitle(key), `Weight ${weights[key]}`, key)),
    !isSingle && column("Coverage", "How much of the seed could be compared", "number coverage"),
  );
  const list = el(
    isSingle ? "table.hits.single" : "table.hits",
    { "aria-label": "Matches" },
    el("thead", head),
  );
  const more = el("button.more", { onclick: showMore }, "Show more");
  function showMore() {
    const shown = list.tBodies.length;
    list.append(...hits.slice(shown, shown + HITS_AT_ONCE).map(entry));
    more.hidden = list.tBodies.length === hits.length;
  }
  showMore();
  return el("div.scrolls.card.flush", list, more);
}

function identity(scope, hit) {
  if (hit.person_id == null) return el("span.id", outline(scope, hit) || "Age and gender unknown");
  const href = link.with({ ...NO_SEED, compare: null, person: hit.person_id });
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
    "On record: ",
    joined(
      Object.entries(counts).map(([key, size]) => key !== "demographics" && `${dimensionTitle(key)} ${count(size)}`),
    ),
  );

/** Genes, then the rarest of each other dimension: one dimension's rarest few are mostly one another's ancestors. */
function inBrief({ genomics = [], measurements, ...conceptSets }) {
  const lists = Object.values(conceptSets);
  const rarest = lists.flatMap((features) => features.slice(0, lists.length > 1 ? 1 : undefined));
  const brief = [...genomics, ...rarest.sort((a, b) => a.prevalence - b.prevalence)];
  return brief.length ? brief : (measurements ?? []);
}

const isMet = ({ side, score, term, match, excluded }) =>
  side === "seed" && (score > 0 || (!excluded && term.concept_id === match?.concept_id));

const matchChip = ({ term, match, excluded, score: value }) =>
  el(
    "span.chip",
    { title: `${term.name}: best matched by ${match?.name ?? "nothing"}` },
    el("span", excluded ? `Without: ${term.name}` : term.name),
    el("small", score(value)),
  );

/** One line of the rarest shared features, which opens into all that the hit explains. */
function reasons({ shared_features, best_matches }) {
  const groups = Object.entries(shared_features).filter(([, features]) => features.length);
  const matches = Object.entries(best_matches);
  const rarest = inBrief(shared_features);
  if (!rarest.length && !matches.length) return el("span.hint", "No feature in common");
  const chip = ({ name, prevalence }) =>
    el(
      "span.chip",
      { title: `${name}: ${percent(prevalence)} of the source has it` },
      el("span", name),
      el("small", percent(prevalence)),
    );
  const group = ([key, features]) =>
    el("div", el("h4", `Shared ${dimensionTitle(key).toLowerCase()}`), el("div.chips", features.map(chip)));
  // A disease is ranked by how it matches each of the seed's terms, not by the ancestors that they share.
  const strongest = (best_matches.phenotypes ?? []).filter(isMet);
  const chips = strongest.length ? strongest.slice(0, BRIEF_MATCHES).map(matchChip) : rarest.map(chip);
  const brief = el("span.chips", chips.length ? chips : "Best matches");
  return el(
    "div.reasons",
    fold(brief, false, () => [groups.map(group), matches.map(([key, lines]) => termMatches(key, lines))]),
  );
}
