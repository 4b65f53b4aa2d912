"""Top-25 search in the engine beside the SciPy baseline, then shapes that the engine was not built around.

python -m benchmarks.search [--persons N] [--seeds N] [--flat]
"""

import argparse
from typing import Any
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.scipy_baseline import ScipyBaseline
from benchmarks.support import Timings, computed, open_workspace, random_rows, time_each
from likemine.api.search import Filters
from likemine.dimensions import DIMENSIONS_OF_KIND
from likemine.scoring_defaults import Scoring
from likemine.snapshot import Snapshot
from likemine_cli.output import print_table, say
from likemine_scoring import cores
from likemine_scoring.filters import allowed_rows
from likemine_scoring.ranking import Ranking, rank
from likemine_scoring.scorer import Scorer
from likemine_scoring.seeds.members import seed_of_rows

KEYS = DIMENSIONS_OF_KIND["omop"]
AGREEMENT = 1e-5  # The baseline works in float32.


def search(
    snapshot: Snapshot,
    row: int,
    only: str | None = None,
    measure: Any = "jaccard",
    filters: dict[str, Any] | None = None,
    limit: int = 25,
    rank_by: Any = "match_score",
) -> Ranking:
    """All that the engine does for a search: the seed, the filters and the ranking."""
    weights = {key: float(only in (None, key)) for key in KEYS}
    scoring = Scoring(weights=weights, measures=dict.fromkeys(snapshot.concept_sets, measure))
    allowed = allowed_rows(snapshot, Filters(**filters or {}), {}).mask
    allowed[row] = False
    return rank(Scorer(snapshot, seed_of_rows(snapshot, np.array([row])), scoring), allowed, limit, 0, rank_by)


def other_shapes(snapshot: Snapshot, rows: list[int]) -> dict[str, Timings]:
    conditions = snapshot.concept_sets["conditions"]
    longest = np.argsort(conditions.sizes)[-len(rows) :].tolist()
    shortest = np.argsort(conditions.sizes)[: len(rows)].tolist()
    rare = conditions.concept_ids[np.argsort(np.abs(conditions.reach - snapshot.size // 2000))].tolist()
    shapes = {
        "ic_jaccard on all three sets": (rows, {"measure": "ic_jaccard"}),
        "The longest records as seeds": (longest, {}),
        "The longest records, ic_jaccard": (longest, {"measure": "ic_jaccard"}),
        "The emptiest records as seeds": (shortest, {}),
        "limit 1,000": (rows, {"limit": 1000}),
        "rank_by overall_score": (rows, {"rank_by": "overall_score"}),
        "Age and gender filter": (rows, {"filters": {"age_range": [50, 75], "gender_concept_id": 8532}}),
    }
    for key in KEYS:
        having = [row for row in random_rows(snapshot, 20 * len(rows)) if len(search(snapshot, row, key, limit=1).rows)]
        shapes[f"Only {key}"] = (having[: len(rows)], {"only": key})
    timings = {
        name: time_each(lambda row, options=options: search(snapshot, row, **options), seeds)
        for name, (seeds, options) in shapes.items()
    }
    timings["A new concept filter that 1 in 2,000 pass"] = time_each(
        lambda row: search(snapshot, row, filters={"has_concepts": [rare.pop(0)]}), rows
    )
    return timings


def resident_gigabytes(snapshot: Snapshot) -> tuple[float, float]:
    """This process's share of the mapped snapshot, which workers share, and all the rest, which they do not."""
    maps = psutil.Process().memory_maps()
    mapped = sum(region.rss for region in maps if snapshot.id in region.path)
    return mapped / 1e9, (sum(region.rss for region in maps) - mapped) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--persons", type=int, default=1_000_000)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--flat", action="store_true", help="Use a source whose concepts are all equally common.")
    arguments = parser.parse_args()
    snapshot = computed(open_workspace(), arguments.persons, arguments.flat)
    rows = random_rows(snapshot, arguments.seeds)

    timings = {"Top 25": time_each(lambda row: search(snapshot, row), rows)}
    with patch.object(cores, "THREADS", 1):
        timings["Top 25, on one core"] = time_each(lambda row: search(snapshot, row), rows)
    timings |= other_shapes(snapshot, rows[:50])
    say("Resident: {:.2f} GB mapped and shared, {:.2f} GB private".format(*resident_gigabytes(snapshot)))
    baseline = ScipyBaseline(snapshot)
    scipy = time_each(baseline.search, rows)
    for row in rows[:20]:
        np.testing.assert_allclose(search(snapshot, row).scores, baseline.search(row)[1], atol=AGREEMENT)
    lines = ([name, *timing, scipy.median / timing.median] for name, timing in ({"SciPy": scipy} | timings).items())
    print_table(["Search", "Median ms", "p99 ms", "× SciPy's top 25"], lines, f"{snapshot.size:,} persons")


if __name__ == "__main__":
    main()
