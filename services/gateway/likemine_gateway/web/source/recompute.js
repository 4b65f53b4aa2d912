// The Recompute button, and the progress of the job that it starts.

import { ask, get, pause } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { percent, sentence } from "../lib/format.js";
import { refresh } from "../parts/session.js";
import { acting, notice } from "../parts/states.js";

const WATCH_MS = 1500;

export function recomputing(scope, status) {
  const progress = el("div.stack", { "aria-live": "polite" });
  if (isBusy(status)) watch(scope, status, progress).catch((error) => fill(progress, notice("bad", error.message)));
  if (!scope.caller.can("patient-similarity.compute")) return { progress };

  const embed = el("input", { type: "checkbox", checked: status.vectors.state !== "missing" });
  const onProgress = (job) =>
    fill(progress, meter(job.status === "queued" ? "Waiting for a worker" : job.stage, job.progress));
  const onclick = acting(progress, async () => {
    await ask("POST", "/patient-similarity/compute", { body: { ...scope.ids, embed: embed.checked }, onProgress });
    if (progress.isConnected) refresh();
  });
  const button = el("button.primary", { onclick }, status.computed ? "Recompute" : "Compute");
  return { progress, actions: [el("label.check", embed, "With embedding vectors"), button] };
}

const isBusy = (status) => status.computing_job_id != null || ["queued", "running"].includes(status.vectors.state);

/** Only its maker may read a job, so work that was under way already is followed through the status. */
async function watch(scope, status, progress) {
  const isComputing = status.computing_job_id != null;
  fill(progress, meter(isComputing ? "Computing features" : "Adding embedding vectors"));
  while (isComputing ? status.computing_job_id != null : isBusy(status)) {
    await pause(WATCH_MS);
    if (!progress.isConnected) return;
    status = await get(`/patient-similarity/status/${scope.source.id}`, { feature_set: scope.setName });
  }
  refresh();
}

const meter = (stage, share) =>
  el(
    "div.card.working",
    el("span", sentence(stage || "Working")),
    el("progress", { value: share, "aria-label": "Progress" }),
    share != null && el("span.figure", percent(share)),
  );
