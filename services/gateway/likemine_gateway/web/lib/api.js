// The public HTTP API, which is all that the pages use.

const PREFIX = "api/v1"; // Relative, so that a proxy can serve Likemine under a path.
const KEY = "likemine.key";

export const storedKey = {
  get: () => sessionStorage.getItem(KEY),
  set: (key) => sessionStorage.setItem(KEY, key),
  clear: () => sessionStorage.removeItem(KEY),
};

export class Problem extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The answer, after waiting for the job if the server made one. */
export async function ask(method, path, { onProgress, ...options } = {}) {
  const response = await send(method, path, options);
  const body = await read(response);
  return response.status === 202 ? finish(body, { signal: options.signal, onProgress }) : body;
}

export const get = (path, query, signal) => ask("GET", path, { query, signal });
export const post = (path, body, signal) => ask("POST", path, { body, signal });

async function finish(job, { signal, onProgress }) {
  while (job.status === "queued" || job.status === "running") {
    onProgress?.(job);
    job = await read(await send("GET", `/jobs/${job.id}`, { signal, headers: { Prefer: "wait=1" } }));
  }
  if (job.status === "succeeded") return job.result;
  throw new Problem(job.error?.code ?? job.status, job.error?.message ?? `The job was ${job.status}.`);
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function send(method, path, { query = {}, headers = {}, body, signal } = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  headers.Authorization = `Bearer ${storedKey.get()}`;
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const url = PREFIX + path + (given.size ? `?${given}` : "");
  const response = await fetch(url, { method, headers, body, signal, cache: "no-store" }).catch((error) => {
    throw signal?.aborted ? error : new Problem("unavailable", "Likemine cannot be reached. Is it running?");
  });
  if (response.ok) return response;
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Problem("unavailable", `The server answered ${response.status}.`);
  }
  const { code, detail } = await read(response);
  if (response.status === 401) dispatchEvent(new CustomEvent("keyrefused", { detail }));
  throw new Problem(code, detail);
}

async function read(response) {
  return JSON.parse(await response.text(), keepLongIds);
}

/** A 64-bit concept or cohort id would lose digits as a number. */
function keepLongIds(name, value, context) {
  const isLong = name.endsWith("_id") && Number.isInteger(value) && !Number.isSafeInteger(value);
  return isLong ? context.source : value;
}
