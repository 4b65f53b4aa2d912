// What stands in for content that is empty, loading or failed.

import { el, fill } from "../lib/dom.js";
import { Problem } from "../lib/api.js";

const PROBLEM_TITLES = {
  "invalid-request": "That cannot be answered as asked",
  "not-found": "Not found",
  forbidden: "Your key does not allow this",
  conflict: "Not possible yet",
  unavailable: "A service is unavailable",
  "rate-limited": "Too many requests",
  "too-large": "Too large",
  cancelled: "Cancelled",
};

export const notice = (tone, ...content) => el(`p.notice.${tone}`, { role: tone === "bad" && "alert" }, content);
export const warnings = (messages) => messages.map((message) => notice("warn", prose(message)));

/** The server's messages put commands between backticks. */
export const prose = (message) =>
  message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", part) : part));

export const empty = (title, text, ...actions) => el("div.state", el("h3", title), el("p", text), actions);
export const loading = (text = "Loading…") => el("div.state.loading", { role: "status" }, el("p", text));

function failure(error, retry) {
  const title = PROBLEM_TITLES[error.code] ?? "Something went wrong";
  const mayPass = !["invalid-request", "not-found", "forbidden", "conflict"].includes(error.code);
  const again = mayPass && el("button", { onclick: retry }, "Try again");
  return el("div.state.failed", { role: "alert" }, el("h3", title), el("p", prose(error.message)), again);
}

/**
 * Returns `show(work)`, which fills `node` with what `work(signal)` gives. A later call abandons an earlier one, and
 * the old content stays, dimmed, until the new is there.
 */
export function slot(node, loadingText) {
  let running;
  return async function show(work) {
    running?.abort();
    const { signal } = (running = new AbortController());
    if (!node.firstChild || node.firstChild.matches(".state")) fill(node, loading(loadingText));
    node.setAttribute("aria-busy", "true");
    try {
      const content = await work(signal);
      if (!signal.aborted) fill(node, content);
    } catch (error) {
      if (signal.aborted) return;
      fill(
        node,
        failure(error, () => show(work)),
      );
      if (!(error instanceof Problem)) throw error;
    } finally {
      if (!signal.aborted) node.removeAttribute("aria-busy");
    }
  };
}

/** An element that loads its own content, once. */
export function loaded(work, loadingText) {
  const node = el("div.stack");
  slot(node, loadingText)(work);
  return node;
}

/** A handler that disables its button while it runs, and says in `outcome` how it went. */
export const acting = (outcome, work) => async (event) => {
  event.preventDefault();
  const button = event.submitter ?? event.currentTarget;
  button.disabled = true;
  try {
    fill(outcome, await work());
  } catch (error) {
    fill(outcome, notice("bad", prose(error.message)));
    if (!(error instanceof Problem)) throw error;
  } finally {
    button.disabled = false;
  }
};
