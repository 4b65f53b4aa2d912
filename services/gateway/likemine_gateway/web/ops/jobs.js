// The newest jobs, with retry and cancel for those who may.

import { post } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { NONE, ago, duration, joined, moment, percent } from "../lib/format.js";
import { badge, bar, hint, table } from "../parts/display.js";
import { acting } from "../parts/states.js";

const TONES = { queued: "plain", running: "warn", succeeded: "good", failed: "bad", cancelled: "plain" };
const ACTIONS = { queued: "Cancel", running: "Cancel", failed: "Retry", cancelled: "Retry" };

/** `managing` is {outcome, onDone}, or false for a caller who may only look. */
export function jobsTable(jobs, sources, managing) {
  if (!jobs.length) return hint("There is no such job.");
  const sourceName = (job) => sources.find(({ source_id }) => source_id === job.source_id)?.name ?? NONE;
  return table(
    "Jobs",
    [
      ["Job", (job) => [job.kind, " ", el("code.hint", { title: job.id }, job.id.slice(0, 8))]],
      ["Source", sourceName],
      ["Caller", (job) => job.caller],
      ["Status", (job) => badge(TONES[job.status], job.status)],
      ["Progress or error", detail],
      ["Submitted", (job) => el("span", { title: moment(job.created_at) }, ago(job.created_at)), "number"],
      ["Took", took, "number"],
      managing && ["", (job) => action(job, managing), "number"],
    ],
    jobs,
  );
}

function detail(job) {
  if (job.status === "running") return [bar(job.progress), el("small", joined(percent(job.progress), job.stage))];
  return el(
    "span.hint",
    joined(job.error_code, job.cached && "from the cache", job.attempts > 1 && `${job.attempts} attempts`),
  );
}

const took = (job) => duration(job.finished_at && (Date.parse(job.finished_at) - Date.parse(job.created_at)) / 1000);

function action(job, { outcome, onDone }) {
  const verb = ACTIONS[job.status];
  const onclick = acting(outcome, () => post(`/ops/jobs/${job.id}/${verb.toLowerCase()}`).then(onDone));
  return verb && el("button.small", { onclick, "data-job": job.id }, verb);
}
