// Services, queues and sources as they are now.

import { el } from "../lib/dom.js";
import { count, counted, duration, sentence } from "../lib/format.js";
import { badge, freshness, hint, table } from "../parts/display.js";

const TONES = { up: "good", degraded: "warn", down: "bad" };
const VERDICTS = { up: "All services are up", degraded: "Degraded", down: "Searches cannot be answered" };

export const verdict = ({ status }) => el(`p.verdict.${TONES[status]}`, VERDICTS[status]);

export const serviceTiles = (services) =>
  el(
    "ul.services",
    { "aria-label": "Services" },
    services.map(({ name, status, workers }) =>
      el(
        `li.${TONES[status]}`,
        el("h3", sentence(name)),
        el("strong", sentence(status)),
        workers != null && el("small", counted(workers, "worker")),
      ),
    ),
  );

export const queuesTable = (queues) =>
  table(
    "Queues",
    [
      ["Queue", (queue) => queue.name],
      ["Workers", ({ workers }) => (workers ? count(workers) : badge("bad", "none")), "number"],
      ["Waiting", (queue) => count(queue.queued), "number"],
      ["Running", (queue) => count(queue.running), "number"],
      ["Oldest wait", (queue) => duration(queue.oldest_wait_seconds), "number"],
    ],
    queues,
  );

export function sourcesTable(sources) {
  if (!sources.length) return hint("No source has been added.");
  return table(
    "Sources",
    [
      ["Source", (source) => source.name],
      ["Feature set", (source) => source.feature_set],
      ["Freshness", freshness],
      ["Vectors", ({ vectors }) => (vectors === "failed" ? badge("bad", vectors) : vectors)],
    ],
    sources,
  );
}
