// What a score means: the hits beside a typical candidate, and beside what chance alone would give.

import { el } from "../lib/dom.js";
import { counted, score } from "../lib/format.js";

export function scoreMeaning(scope, { metadata, similar_patients: hits }) {
  const { typical, candidates, rank_by } = metadata;
  if (!typical || !hits.length) return null;
  const scores = hits.map((hit) => hit[rank_by]);
  const beyond = scores.filter((value) => value > typical.chance_best).length;
  const verdict = typical.stands_out
    ? `${beyond === hits.length && beyond > 1 ? "All " : ""}${counted(beyond, "match stands", "matches stand")} out.`
    : "Nobody stands out.";
  const explanation =
    `A typical ${scope.noun} scores ${score(typical.median)}, and by chance alone the best of ` +
    `${counted(candidates, "candidate")} would score about ${score(typical.chance_best)}.` +
    (typical.stands_out ? "" : " Read these as the nearest, not as alike.");
  return el(
    `section.meaning.${typical.stands_out ? "good" : "warn"}`,
    { "aria-label": "What the scores mean" },
    el("p", { role: "status" }, el("strong", verdict), " ", explanation),
    strip(typical, scores),
  );
}

function strip({ median, sd, chance_best }, scores) {
  const marks = [median - 2 * sd, chance_best, ...scores];
  const low = Math.max(0, Math.floor(Math.min(...marks) * 10) / 10);
  const high = Math.min(1, Math.floor(Math.max(...marks) * 10 + 1) / 10);
  const at = (value) => Math.min(1, Math.max(0, (value - low) / (high - low || 1)));
  return el(
    "div.strip",
    { "aria-hidden": "true" },
    el("span.spread", { "--at": at(median - sd), "--to": at(median + sd) }),
    scores.map((value) => el(`span.hit.${value > chance_best ? "beyond" : "within"}`, { "--at": at(value) })),
    el("span.mark.typical", { "--at": at(median) }, el("span", `typical ${score(median)}`)),
    el("span.mark.chance", { "--at": at(chance_best) }, el("span", `chance ${score(chance_best)}`)),
  );
}
