// What a score means: the hits beside a typical candidate, and the score above which one is unusual.

import { el } from "../lib/dom.js";
import { counted, score } from "../lib/format.js";

export function scoreMeaning(scope, { metadata, similar_patients: hits }) {
  const { typical, rank_by } = metadata;
  if (!typical || !hits.length) return null;
  const scores = hits.map((hit) => hit[rank_by]);
  const beyond = scores.filter((value) => value > typical.unusual_above).length;
  const verdict = typical.stands_out
    ? `${beyond === hits.length && beyond > 1 ? "All " : ""}${counted(beyond, "match stands", "matches stand")} out.`
    : "Nobody stands out.";
  const explanation =
    `A typical ${scope.noun} scores ${score(typical.median)} against this seed. Over ${score(typical.unusual_above)} ` +
    "is unusual: 3 standard deviations above the mean." +
    (typical.stands_out ? "" : " These are the nearest, but not especially alike.");
  return el(
    `section.meaning.${typical.stands_out ? "good" : "warn"}`,
    { "aria-label": "What the scores mean" },
    el("p", { role: "status" }, el("strong", verdict), " ", explanation),
    strip(typical, scores),
  );
}

function strip({ median, sd, unusual_above }, scores) {
  const marks = [median - 2 * sd, unusual_above, ...scores];
  const low = Math.max(0, Math.floor(Math.min(...marks) * 10) / 10);
  const high = Math.min(1, Math.floor(Math.max(...marks) * 10 + 1) / 10);
  const at = (value) => Math.min(1, Math.max(0, (value - low) / (high - low || 1)));
  return el(
    "div.strip",
    { "aria-hidden": "true" },
    el("span.spread", { "--at": at(median - sd), "--to": at(median + sd) }),
    scores.map((value) => el(`span.hit.${value > unusual_above ? "beyond" : "within"}`, { "--at": at(value) })),
    el("span.mark.typical", { "--at": at(median) }, el("span", `typical ${score(median)}`)),
    el("span.mark.unusual", { "--at": at(unusual_above) }, el("span", `unusual over ${score(unusual_above)}`)),
  );
}
