// Small pieces that every view shows.

import { el } from "../lib/dom.js";
import { ago, moment, score } from "../lib/format.js";

export const badge = (tone, text, title) => el(`span.badge.${tone}`, { title }, text);
export const hint = (...content) => el("p.hint", content);
export const bar = (share, tone = "high") => el(`span.bar.${tone}`, { "--share": share, "aria-hidden": "true" });

export function scoreBar(value, missing = "no data") {
  if (value == null) return el("span.score.missing", el("span.figure", missing), bar(0, "none"));
  const tone = value > 0.7 ? "high" : value > 0.4 ? "middle" : "low";
  return el(`span.score.${tone}`, el("span.figure", score(value)), bar(value, tone));
}

export function freshness(computed) {
  if (!computed?.computed_at) return badge("warn", "Not computed");
  const { computed_at: time, stale } = computed;
  return stale
    ? badge("warn", `Stale · ${ago(time)}`, moment(time))
    : badge("plain", `Computed ${ago(time)}`, moment(time));
}

export const card = (title, ...content) => el("section.card", { "aria-label": title }, el("h2", title), content);

export const heading = (title, subtitle, ...actions) =>
  el("header.heading", el("div", el("h1", title), subtitle && el("p", subtitle)), el("div.actions", actions));

/** `figures` is a list of [label, value, note]. */
export const facts = (figures) =>
  el(
    "dl.facts",
    figures.map(([label, value, note]) => el("div", el("dt", label), el("dd", value), note && el("dd.note", note))),
  );

/** Each column is [title, cell(row), class]; the class "number" aligns it right. */
export function table(label, columns, rows) {
  const shown = columns.filter(Boolean);
  const head = el(
    "tr",
    shown.map(([title, , kind]) => el("th", { scope: "col", class: kind }, title)),
  );
  const body = rows.map((row) =>
    el(
      "tr",
      shown.map(([, cell, kind]) => el("td", { class: kind }, cell(row))),
    ),
  );
  return el("div.scrolls", el("table", { "aria-label": label }, el("thead", head), el("tbody", body)));
}

/** Opens a modal dialog, which leaves the document when it closes. */
export function openDialog(title, kind, ...content) {
  const close = el("button.quiet", { onclick: () => dialog.close() }, "Close");
  const dialog = el(
    `dialog.${kind}`,
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    el("header", el("h2", title), close),
    el("div.stack", content),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return dialog;
}
