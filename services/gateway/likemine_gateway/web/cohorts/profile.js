// What sets a group apart from the rest of the source.

import { post } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { count, dimensionTitle, percent, quantity, score, tenths } from "../lib/format.js";
import { legend } from "../parts/chart.js";
import { fold } from "../parts/controls.js";
import { bar, card, facts, table } from "../parts/display.js";
import { loaded, warnings } from "../parts/states.js";

const LISTED = 8;
const SMD = () => el("abbr", { title: "Standardised mean difference" }, "SMD");

export const profilePane = (population) =>
  loaded(
    async (signal) => describe(await post("/cohorts/profile", { ...population, limit: LISTED }, signal)),
    "Profiling…",
  );

function describe(profile) {
  const { age } = profile;
  const groups = (title, byDimension) =>
    Object.entries(byDimension).map(([key, rows]) => shares(`${dimensionTitle(key)}: ${title}`, rows));
  return [
    warnings(profile.warnings),
    facts([
      [
        "Patients",
        count(profile.persons),
        profile.not_in_feature_set > 0 && `${count(profile.not_in_feature_set)} more are not in this feature set`,
      ],
      ["Compared with", count(profile.reference_persons), profile.reference],
      ...(age ? [["Mean age", tenths(age.mean), `against ${tenths(age.reference_mean)}`]] : []),
    ]),
    legend([
      ["series-0", "This group"],
      ["reference", "Reference"],
    ]),
    el(
      "div.columns.profile",
      groups("more common here", profile.over_represented),
      profile.labs.length > 0 && labs(profile.labs.slice(0, LISTED)),
      shares(
        "Age",
        profile.age_bands.map((band) => ({ ...band, name: band.label })),
      ),
      shares("Gender and race", [...profile.genders, ...profile.races]),
    ),
    fold("What is less common here", false, () =>
      el("div.columns.profile", groups("less common here", profile.under_represented)),
    ),
  ];
}

function shares(title, rows) {
  if (!rows.length) return null;
  const columns = [
    ["", (row) => row.name],
    ["", (row) => el("span.pair", bar(row.share), bar(row.reference_share, "low"))],
    ["Here", (row) => percent(row.share), "number"],
    ["Ref.", (row) => el("span.hint", percent(row.reference_share)), "number"],
    [SMD(), (row) => score(row.smd), "number"],
  ];
  return card(title, table(title, columns, rows));
}

function labs(tests) {
  const columns = [
    ["Mean of", (test) => [test.name, test.unit && el("small", ` ${test.unit}`)]],
    ["Here", (test) => quantity(test.mean), "number"],
    ["Ref.", (test) => el("span.hint", quantity(test.reference_mean)), "number"],
    [SMD(), (test) => score(test.smd), "number"],
  ];
  return card("Labs that differ most", table("Labs that differ most", columns, tests));
}
