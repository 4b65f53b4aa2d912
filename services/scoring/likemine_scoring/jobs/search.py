"""The most similar patients, each with its explanation."""

import numpy as np

from likemine.api.results import Hit, SearchMetadata, SearchResponse, SeedInfo, TypicalScore
from likemine.dimensions import DEMOGRAPHICS
from likemine.jobs.running import RunningJob
from likemine.work.search import SearchTask
from likemine_scoring.explaining import best_matches, score_fields
from likemine_scoring.features import shared_features
from likemine_scoring.outlines import outline_rows, outline_seed
from likemine_scoring.ranking import Ranking
from likemine_scoring.searching import Search
from likemine_scoring.typical import typical_score, z_scores


def handle(task: SearchTask, job: RunningJob) -> SearchResponse:
    search, request = Search(task, job), task.request
    ranking = search.rank(request.limit, request.min_score)
    typical = typical_score(search.scorer, search.allowed, request.rank_by, ranking.scores)
    return SearchResponse(
        mode=search.mode,
        seed=_seed_info(search),
        similar_patients=_hits(search, ranking, typical),
        metadata=SearchMetadata(
            source_id=task.source_id,
            feature_set=request.feature_set,
            anchored=search.snapshot.summary.rules.anchor is not None,
            snapshot=task.snapshot,
            candidates=int(np.count_nonzero(search.allowed)),
            requested_mode=request.mode,
            rank_by=request.rank_by,
            weights=task.scoring.weights,
            measures=task.scoring.measures,
            typical=typical,
            warnings=search.warnings,
        ),
    )


def _seed_info(search: Search) -> SeedInfo:
    seed = search.seed
    return SeedInfo(
        **outline_seed(search.snapshot, seed),
        kind=seed.kind,
        members=len(seed.rows) if seed.kind == "cohort" else None,
        person_id=search.request.person_id,
        label=search.snapshot.labels_of(seed.rows)[0] if seed.kind == "person" and len(seed.rows) else None,
        cohort_definition_id=search.request.cohort_definition_id,
    )


def _hits(search: Search, ranking: Ranking, typical: TypicalScore | None) -> list[Hit]:
    snapshot, scorer, rows = search.snapshot, search.scorer, ranking.rows
    shared = {
        key: shared_features(snapshot, search.seed, key, rows) for key in scorer.comparers if key != DEMOGRAPHICS.key
    }
    ids, labels, unusual = snapshot.ids_of(rows), snapshot.labels_of(rows), z_scores(typical, ranking.scores)
    scores, outlines, matches = score_fields(scorer, rows), outline_rows(snapshot, rows), best_matches(scorer, rows)
    return [
        Hit(
            **scores[at],
            **outlines[at],
            rank=at + 1,
            person_id=ids[at],
            label=labels[at],
            z_score=unusual[at],
            cosine=search.cosines[row] if search.cosines else None,
            shared_features={key: column[at] for key, column in shared.items()},
            best_matches=matches[at],
        )
        for at, row in enumerate(rows.tolist())
    ]
