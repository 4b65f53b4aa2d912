// The search view: controls that change the link, beside results that follow it.

import { el } from "../lib/dom.js";
import { link } from "../lib/link.js";
import { empty } from "../parts/states.js";
import { filterControls } from "./filters.js";
import { resultsPane } from "./results.js";
import { scoringControls } from "./scoring.js";
import { seedControls } from "./seed.js";

export function searchView(scope, signal) {
  if (!scope.featureSet) {
    const visit = el("a.button", { href: scope.linkTo({ view: "source" }) }, "Open the source");
    const name = link.get("set") ? `The feature set ${scope.setName}` : scope.source.name;
    return empty(
      `${name} has not been computed`,
      "Its features have to be computed once before it can be searched.",
      visit,
    );
  }
  const scoring = scoringControls(scope);
  return el(
    "div.search",
    el("aside", { "aria-label": "Search settings" }, seedControls(scope), scoring.node, filterControls(scope)),
    resultsPane(scope, signal, scoring.reflect),
  );
}
