// The researchers' page: picks the view that the link names.

import { cohortsView } from "./cohorts/list.js";
import { get } from "./lib/api.js";
import { el, fill } from "./lib/dom.js";
import { link } from "./lib/link.js";
import { runSignedIn } from "./parts/session.js";
import { empty } from "./parts/states.js";
import { searchView } from "./search/view.js";
import { scopeOf, scopeSelector } from "./source/scope.js";
import { sourceView } from "./source/view.js";

const VIEWS = {
  search: { title: "Search", draw: searchView, isOffered: () => true },
  cohorts: { title: "Cohorts", draw: cohortsView, isOffered: (scope) => scope.hasCohorts },
  source: { title: "Source", draw: sourceView, isOffered: () => true },
};

runSignedIn(async (caller, signal) => {
  const navigation = document.querySelector("#navigation");
  const operations = caller.can("ops.view") && el("a", { href: "ops" }, "Operations");
  if (!caller.can("patient-similarity.view")) {
    fill(navigation, operations);
    return empty("This key cannot search", "Searching needs the permission patient-similarity.view.");
  }
  const { sources } = await get("/sources", {}, signal);
  if (!sources.length) {
    fill(navigation, operations);
    return empty("No source yet", ["An operator adds one with ", el("code", "likemine source add"), "."]);
  }

  const scope = scopeOf(caller, sources);
  const shown = Object.hasOwn(VIEWS, link.get("view") ?? "") ? link.get("view") : "search";
  const tab = ([view, { title, isOffered }]) =>
    isOffered(scope) && el("a", { href: scope.linkTo({ view }), "aria-current": view === shown && "page" }, title);
  fill(navigation, Object.entries(VIEWS).map(tab), operations);
  fill(document.querySelector("#scope"), scopeSelector(scope));
  document.title = `${VIEWS[shown].title} · Likemine`;
  return VIEWS[shown].draw(scope, signal);
});
