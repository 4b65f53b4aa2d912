// Signing in and out. The key lives in this tab's session storage, and nowhere else.

import { get, storedKey } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { link } from "../lib/link.js";
import { field } from "./controls.js";
import { hint } from "./display.js";
import { notice, slot } from "./states.js";

/** Fills the page with what `page(caller, signal)` gives once somebody is signed in, and again on each navigation. */
export function runSignedIn(page) {
  const show = slot(document.querySelector("main"));

  function start() {
    if (link.get("key")) {
      storedKey.set(link.get("key").trim());
      history.replaceState(null, "", link.with({ key: null }));
    }
    if (!storedKey.get()) return signOut();
    if (!/^[!-~]+$/.test(storedKey.get())) return signOut("That is not a key: it has spaces or unusual characters.");
    show(async (signal) => page(await identify(signal), signal));
  }

  async function identify(signal) {
    const { name, permissions } = await get("/me", {}, signal);
    const leave = el("button.quiet", { onclick: () => signOut() }, "Sign out");
    fill(document.querySelector("#caller"), el("span.name", { title: permissions.join("\n") }, name), leave);
    return { name, can: (permission) => permissions.includes(permission) };
  }

  function signOut(reason) {
    storedKey.clear();
    for (const part of document.querySelectorAll("body > header > [id]")) fill(part);
    show(() => signInForm(reason, start));
  }

  addEventListener("hashchange", start);
  addEventListener("refresh", start);
  addEventListener("keyrefused", (event) => signOut(event.detail));
  start();
}

/** Builds the page again, after the link or the data changed under it. */
export const refresh = () => dispatchEvent(new Event("refresh"));

function signInForm(reason, onSignedIn) {
  const key = el("input", { type: "password", required: true, autofocus: true, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    storedKey.set(key.value.trim());
    onSignedIn();
  };
  return el(
    "form.card.sign-in",
    { onsubmit },
    el("h1", "Sign in"),
    reason && notice("bad", reason),
    field("API key", key),
    el("button.primary", "Sign in"),
    hint("An operator makes one with ", el("code", "likemine key create"), ". It is kept until you close this tab."),
  );
}
