"""One seed's top k in either mode, for jobs that search many times and explain nothing."""

from likemine.api.search import Mode, RankBy
from likemine.arrays import Bools
from likemine.jobs.running import RunningJob
from likemine_scoring.ranking import Ranking, rank, rank_rows
from likemine_scoring.scorer import Scorer


def find_neighbours(
    scorer: Scorer,
    allowed: Bools,
    limit: int,
    min_score: float = 0,
    *,
    mode: Mode,
    rank_by: RankBy,
    vectors: str | None,
    job: RunningJob | None = None,
) -> Ranking:
    """In embedding mode, MissingVectorsError says why the seed or the source has no vectors."""
    if mode == "interpretable":
        return rank(scorer, allowed, limit, min_score, rank_by)
    from likemine_scoring.semantic.nearest import nearest  # It loads faiss, which the other mode does not need.

    found = nearest(scorer.snapshot, vectors, scorer.seed, scorer.scoring.weights, allowed, limit, job)
    return rank_rows(scorer, found.rows, limit, min_score, rank_by)
