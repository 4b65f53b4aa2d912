// The source and feature set that the page is about, and what the caller may do with them.

import { Problem } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { link } from "../lib/link.js";
import { field, select } from "../parts/controls.js";
import { freshness } from "../parts/display.js";
import { refresh } from "../parts/session.js";

const DEFAULT_SET = "default";
const NOUNS = { hpoa: "disease", associations: "record" };

export function scopeOf(caller, sources) {
  const wanted = link.get("source")?.toLowerCase();
  const source = wanted
    ? sources.find(({ id, name }) => wanted === name.toLowerCase() || wanted === String(id))
    : (sources.find(({ feature_sets }) => feature_sets.length) ?? sources[0]);
  if (!source) {
    const known = sources.map(({ name }) => name).join(", ");
    throw new Problem("not-found", `There is no source ${link.get("source")}. This key may use: ${known}.`);
  }
  if (!wanted) link.update({ source: source.name });

  const setName = link.get("set") ?? DEFAULT_SET;
  const isPublic = source.kind === "hpoa";
  return {
    caller,
    sources,
    source,
    setName,
    featureSet: source.feature_sets.find(({ name }) => name === setName),
    ids: { source_id: source.id, feature_set: setName },
    noun: NOUNS[source.kind] ?? "patient",
    isPublic,
    isRestricted: !isPublic && !caller.can("profiles.view"),
    hasCohorts: !isPublic && caller.can("cohorts.view"),
    has: (dimension) => source.dimensions.includes(dimension),
    linkTo: ({ view, ...rest }) =>
      link.to({ view: view === "search" ? null : view, source: source.name, set: link.get("set"), ...rest }),
  };
}

export function scopeSelector(scope) {
  const { source, sources, featureSet } = scope;
  const chooseSource = (name) => (location.hash = link.to({ view: link.get("view"), source: name }));
  const chooseSet = (name) => {
    link.update({ set: name === DEFAULT_SET ? null : name }, { step: true });
    refresh();
  };
  const sets = source.feature_sets.filter(({ name }) => name === DEFAULT_SET || !scope.isRestricted);
  return [
    field(
      "Source",
      select(
        sources.map(({ name }) => [name, name]),
        source.name,
        chooseSource,
      ),
    ),
    sets.some(({ name }) => name !== scope.setName) &&
      field(
        "Feature set",
        select(
          sets.map(({ name }) => [name, name]),
          scope.setName,
          chooseSet,
        ),
      ),
    el("a.freshness", { href: scope.linkTo({ view: "source" }) }, freshness(featureSet)),
  ];
}
