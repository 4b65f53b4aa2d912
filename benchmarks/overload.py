"""Five times more searches than the services can answer: memory must stay flat, and service must come back."""

import itertools
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import typer

from benchmarks.load import Answer, Searcher, megabytes, per_second
from benchmarks.support import HOME, computed, open_workspace, random_rows, source_name
from tests.support.platform import Platform

OVERLOAD = 5
CLIENTS = 400  # More than a gateway keeps open.


def flood(platform: Platform, searcher: Searcher, ids: list[str], rate: float, seconds: int) -> None:
    """Requests go out on a schedule, whether or not earlier ones have been answered."""

    def outcome(person_id: str) -> tuple[int, bool]:
        answer: Answer = searcher.search(person_id)
        return answer.status, answer.retry_after is not None

    sent: list[Future[tuple[int, bool]]] = []
    memory, seeds, started = [], itertools.cycle(ids), time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as threads:
        while (elapsed := time.monotonic() - started) < seconds:
            sent += [threads.submit(outcome, next(seeds)) for _ in range(int(elapsed * rate) - len(sent))]
            if elapsed >= len(memory) * seconds / 4 + seconds / 4 - 0.5:
                memory.append(sum(megabytes(platform).values()))
            time.sleep(0.01)
        threads.shutdown(wait=False, cancel_futures=True)
        stopped = time.monotonic()
        outcomes = [future.result() for future in sent if not future.cancelled()]
    assert all(has_retry_after for status, has_retry_after in outcomes if status != 200)

    searcher.headers.pop("Prefer", None)
    while (answer := searcher.search(ids[0])).status != 200 or answer.seconds > 0.2:
        time.sleep(0.1)
    statuses = dict(sorted(Counter(status for status, _ in outcomes).items()))
    print(f"  sent {len(outcomes) / seconds:.0f}/s for {seconds} s; answers {statuses}")
    print(f"  memory after each quarter: {', '.join(f'{size:.0f}' for size in memory)} MB")
    print(f"  searches took under 0.2 s again {time.monotonic() - stopped:.1f} s after the flood")


def main(persons: int = 1_000_000, seconds: int = 30) -> None:
    snapshot = computed(open_workspace(), persons)
    ids = snapshot.ids_of(np.array(random_rows(snapshot, 2000)))
    settings = {"home": HOME, "cache_seconds": 0, "wait_seconds": 10, "workers": '{"scoring.bulk": 0}'}
    with tempfile.TemporaryDirectory() as logs, Platform(Path(logs), ["gateway", "scoring"], **settings) as platform:
        searcher = Searcher(platform.port, platform.full.key, source_name(persons))
        per_second(searcher.found, ids[:20], 4)
        capacity = per_second(searcher.found, ids[:300], 4)
        print(f"{persons:,} persons, one scoring worker, no rate limit: capacity {capacity:.0f} searches/s")
        print(f"Before: {sum(megabytes(platform).values()):.0f} MB\nCallers who wait")
        flood(platform, searcher, ids, OVERLOAD * capacity, seconds)
        print("Callers who send Prefer: respond-async")
        searcher.headers["Prefer"] = "respond-async"
        flood(platform, searcher, ids, OVERLOAD * capacity, seconds)


if __name__ == "__main__":
    typer.run(main)
