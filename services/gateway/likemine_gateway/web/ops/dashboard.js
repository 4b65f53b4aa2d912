// The operators' page. It asks the /ops routes again every few seconds, and shows no patient data.

import { Problem, get, pause } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { link } from "../lib/link.js";
import { field, linkedSelect } from "../parts/controls.js";
import { card, heading } from "../parts/display.js";
import { runSignedIn } from "../parts/session.js";
import { empty, notice } from "../parts/states.js";
import { activityCharts } from "./activity.js";
import { jobsTable } from "./jobs.js";
import { queuesTable, serviceTiles, sourcesTable, verdict } from "./overview.js";

const REFRESH_MS = 2000;
const NO_GATEWAY = { status: "down", services: [{ name: "gateway", status: "down" }] };
const PERIODS = [
  ["15", "Last 15 minutes"],
  ["", "Last hour"],
  ["360", "Last 6 hours"],
  ["1440", "Last day"],
];
const STATUSES = [
  ["", "All"],
  ["running", "Running"],
  ["queued", "Queued"],
  ["failed", "Failed"],
  ["cancelled", "Cancelled"],
];

runSignedIn(async (caller, signal) => {
  fill(
    document.querySelector("#navigation"),
    caller.can("patient-similarity.view") && el("a", { href: "./" }, "Search"),
    el("a", { href: "ops", "aria-current": "page" }, "Operations"),
  );
  if (!caller.can("ops.view")) return empty("This key cannot see operations", "That needs the permission ops.view.");

  const [health, trouble, outcome, services, queues, sources, activity, jobs] = Array.from({ length: 8 }, () =>
    el("div.stack"),
  );
  const page = el(
    "div.page",
    heading("Operations", "Updates by itself. No patient data.", health),
    trouble,
    services,
    el("div.columns", card("Queues", queues), card("Sources", sources)),
    card("Activity", el("div.corner", field("Period", linkedSelect("minutes", PERIODS))), activity),
    card("Jobs", el("div.corner", field("Status", linkedSelect("status", STATUSES))), outcome, jobs),
  );

  function showHealth(readiness) {
    fill(health, verdict(readiness));
    fill(services, serviceTiles(readiness.services));
  }

  async function update() {
    const overview = await get("/ops/overview", {}, signal);
    showHealth(overview);
    fill(queues, queuesTable(overview.queues));
    fill(sources, sourcesTable(overview.sources));
    const [history, recent] = await Promise.all([
      get("/ops/activity", { minutes: link.get("minutes") ?? 60 }, signal),
      get("/ops/jobs", { status: link.get("status"), limit: 20 }, signal),
    ]);
    fill(activity, activityCharts(history));
    const focused = document.activeElement.dataset.job;
    fill(jobs, jobsTable(recent.jobs, overview.sources, caller.can("ops.manage") && { outcome, onDone: tryUpdate }));
    [...jobs.querySelectorAll("button")].find(({ dataset }) => dataset.job === focused)?.focus({ preventScroll: true });
  }

  async function tryUpdate() {
    try {
      await update();
      fill(trouble);
      page.classList.remove("outdated");
    } catch (error) {
      if (signal.aborted) return;
      fill(trouble, notice("bad", el("strong", "The greyed figures are not current. "), error.message));
      page.classList.add("outdated");
      // Without the database no key can be checked, but the open probe still says which part is down.
      showHealth(
        await fetch("readyz")
          .then((response) => response.json())
          .catch(() => NO_GATEWAY),
      );
      if (!(error instanceof Problem)) throw error;
    }
  }

  async function keepUpdating() {
    while (!signal.aborted) {
      await pause(REFRESH_MS);
      if (!document.hidden) await tryUpdate();
    }
  }

  addEventListener("linkchange", tryUpdate, { signal });
  await tryUpdate();
  keepUpdating();
  return page;
});
