"""The search page and the Python client, beside the bare HTTP search that they wrap."""

import tempfile
from pathlib import Path

import numpy as np
import typer
from playwright.sync_api import BrowserContext, Page

from benchmarks.support import HOME, Timings, computed, open_workspace, random_rows, source_name, time_each
from likemine import Client
from likemine.api.search import SearchRequest
from tests.support.platform import Platform
from tests.web.chromium import chromium

# Resolves with the page's clock, which starts at navigation, once the next list of hits has been painted.
WATCH = """
globalThis.painted = () => new Promise((resolve) => {
  const old = document.querySelector("table.hits");
  const observer = new MutationObserver(() => {
    if ((document.querySelector("table.hits") ?? old) === old) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  });
  observer.observe(document, { childList: true, subtree: true });
});
globalThis.first = painted();
"""
MOVE_SLIDER = """async (slider, weight) => {
  const [started, done] = [performance.now(), painted()];
  slider.value = weight;
  slider.dispatchEvent(new Event("input"));
  return (await done) - started;
}"""


def opened(context: BrowserContext, link: str) -> tuple[Page, float]:
    page = context.new_page()
    page.add_init_script(WATCH)
    page.goto(link, wait_until="commit")
    return page, page.evaluate("first") / 1000


def main(persons: int = 1_000_000, seeds: int = 10) -> None:
    snapshot, source = computed(open_workspace(), persons), source_name(persons)
    ids = snapshot.ids_of(np.array(random_rows(snapshot, seeds)))
    with (
        tempfile.TemporaryDirectory() as logs,
        Platform(Path(logs), ["gateway", "scoring"], home=HOME, cache_seconds=0) as platform,
        Client(platform.url, platform.full.key, trust_env=False) as client,
        chromium() as browser,
    ):
        for limit in (25, 1000):
            bodies = [{"source_id": source, "person_id": person, "limit": limit} for person in ids] * 3
            timings = {
                "HTTP search alone": time_each(
                    lambda body: platform.full.post("/patient-similarity/search", json=body).raise_for_status().json(),
                    bodies,
                ),
                "Python client": time_each(lambda body: client.search(SearchRequest(**body)), bodies),
            }
            cold, warm, moves = [], [], []
            for person in ids if limit == 25 else ids[:3]:
                link = f"{platform.url}/#source={source}&person={person}&limit={limit}&key={platform.full.key}"
                with browser.new_context(viewport={"width": 1366, "height": 800}) as context:
                    cold.append(opened(context, link)[1])
                    page, seconds = opened(context, link)
                    warm.append(seconds)
                    slider = page.get_by_role("slider", name="Drugs")
                    moves += [slider.evaluate(MOVE_SLIDER, weight) / 1000 for weight in (1.5, 2, 2.5)]
            timings["Link to painted result, first visit"] = Timings.of(cold)
            timings["Link to painted result, later visit"] = Timings.of(warm)
            timings["Slider to painted re-rank"] = Timings.of(moves)

            print(f"\nTop {limit} of {persons:,} persons, cache of results off")
            for name, timing in timings.items():
                print(f"  {name:38}{timing.median:7.0f} ms median{timing.p99:7.0f} ms p99")


if __name__ == "__main__":
    typer.run(main)
