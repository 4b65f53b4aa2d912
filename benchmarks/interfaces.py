"""Every feature through HTTP, the Python client and the command line, at three sizes of source.

python -m benchmarks.interfaces [--persons N]… [--hpo FOLDER]

Each cell is a median in milliseconds, with the cache off. The command line's includes its start-up. FOLDER holds
hp.obo.gz and phenotype.hpoa.gz; by default it is hpo/ in LIKEMINE_REFERENCE_DATA.
"""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer

from benchmarks.support import (
    ANCHORED,
    HOME,
    REFERENCE,
    computed,
    computed_anchored,
    random_rows,
    source_name,
    time_each,
)
from likemine import Client
from likemine.api.cohorts import ExportRequest
from likemine.api.embedding import PhraseQuery
from likemine.api.outcomes import OutcomesRequest
from likemine.api.profiles import ProfileRequest
from likemine.api.search import CompareRequest, ConceptQuery, Profile, SearchRequest
from likemine.api.terms import InformationRequest, TermSetRequest, TermSimilarityRequest
from likemine.client.calls import fields_of
from likemine_cli.output import print_table
from tests.support.models import SMALL_MODEL
from tests.support.platform import LIKEMINE, Platform

SEEDS, COMMAND_RUNS = 15, 3
PREFIX = "Interface benchmark"
SERVICES = ["gateway", "scoring", "cohort", "embedding"]
MODEL = {"LIKEMINE_EMBEDDING_MODEL": SMALL_MODEL}
TERMS = [f"HP:{number:07}" for number in (1250, 252, 1263, 486, 1252, 4322, 365, 1629, 2650, 316)]
KRAS_G12C = {"gene_symbol": "KRAS", "hgvs_p": "p.G12C"}


class Feature(NamedTuple):
    """One use of a feature: its route, the client's method, the request for both, and the command's arguments."""

    route: str
    method: str
    request: Any
    command: str


def patient_features(client: Client, source: str) -> dict[str, Callable[[str], Feature]]:
    """By name, each from a seed's id. The cohort is the 1,000 nearest to one sequenced patient, or all there are."""

    def search(command: str = "", **fields: Any) -> Callable[[str], Feature]:
        return lambda seed: Feature(
            "POST /patient-similarity/search",
            "search",
            SearchRequest(source_id=source, person_id=seed, **fields),
            f"search {source} --person {seed} {command}",
        )

    found = client.search(SearchRequest(source_id=source, feature_set=ANCHORED, person_id="1", limit=1000))
    threshold, names = found.similar_patients[-1].match_score, (f"{PREFIX} {number}" for number in count())
    exported = ExportRequest(job_id=found.job_id, min_score=threshold, cohort_name=next(names))
    cohort = client.export_cohort(exported).cohort_definition_id
    likemine(f"embed {source} --feature-set {ANCHORED}")
    own_search = f"search {source} --feature-set {ANCHORED} --person 1 --json"
    own_job = json.loads(likemine(own_search))["job_id"]
    return {
        "Search": search(),
        "Search, 1,000 hits": search("--limit 1000", limit=1000),
        "Search, resnik_bma": search("--measure conditions=resnik_bma", measures={"conditions": "resnik_bma"}),
        "Search, gene filter": search("--variant KRAS:p.G12C", filters={"has_variants": [KRAS_G12C]}),
        "Search from a cohort": lambda _: Feature(
            "POST /patient-similarity/search-from-cohort",
            "search",
            SearchRequest(source_id=source, cohort_definition_id=cohort),
            f"search {source} --cohort {cohort}",
        ),
        "Embedding mode, sequenced quarter": lambda _: Feature(
            "POST /patient-similarity/search",
            "search",
            SearchRequest(source_id=source, feature_set=ANCHORED, person_id="1", mode="embedding"),
            f"search {source} --feature-set {ANCHORED} --person 1 --mode embedding",
        ),
        "Phrase to concept": lambda _: Feature(
            "GET /concepts/nearest",
            "nearest_concepts",
            PhraseQuery(source_id=source, feature_set=ANCHORED, q="weak heart"),
            f"nearest-concepts {source} --feature-set {ANCHORED} weak heart",
        ),
        "Compare": lambda seed: Feature(
            "POST /patient-similarity/compare",
            "compare",
            CompareRequest(source_id=source, person_a="1", person_b=seed),
            f"compare {source} 1 {seed}",
        ),
        "Find concepts": lambda _: Feature(
            "GET /concepts", "concepts", ConceptQuery(source_id=source, q="chronic"), f"concepts {source} chronic"
        ),
        "Export": lambda _: Feature(
            "POST /patient-similarity/export-cohort",
            "export_cohort",
            exported.model_copy(update={"cohort_name": (name := next(names))}),
            f"cohort export {own_job} '{name}' --min-score {threshold}",
        ),
        "Outcomes": lambda _: Feature(
            "POST /outcomes",
            "outcomes",
            OutcomesRequest(cohort_definition_id=cohort, split_by="rest"),
            f"cohort outcomes {cohort} --split-by rest",
        ),
        "Profile": lambda _: Feature(
            "POST /cohorts/profile", "profile", ProfileRequest(cohort_definition_id=cohort), f"cohort profile {cohort}"
        ),
    }


def catalogue_features(client: Client, hpo: Path) -> dict[str, Feature]:
    if all(source.name != "diseases" for source in client.list_sources().sources):
        likemine(f"source add diseases {hpo}/phenotype.hpoa.gz --kind hpoa --ontology {hpo}/hp.obo.gz")
    likemine("compute diseases")
    terms, ours, theirs = " ".join(TERMS), TERMS[:5], TERMS[5:]
    sets = f"--source diseases {' '.join(ours)} @ {' '.join(theirs)}"
    return {
        "Rank diseases for 10 terms": Feature(
            "POST /patient-similarity/search",
            "search",
            SearchRequest(source_id="diseases", profile=Profile(phenotypes=TERMS)),
            f"search diseases --terms {terms}",
        ),
        "One term against all 19,000": Feature(
            "POST /terms/similarity",
            "term_similarity",
            TermSimilarityRequest(source_id="diseases", subjects=TERMS[:1], objects=[".all"]),
            f"similarity --source diseases {TERMS[0]} @ .all",
        ),
        "Two sets of 5 terms": Feature(
            "POST /terms/termset-similarity",
            "termset_similarity",
            TermSetRequest(source_id="diseases", subjects=ours, objects=theirs),
            f"termset-similarity {sets}",
        ),
        "Information content of all terms": Feature(
            "POST /terms/information-content",
            "information_content",
            InformationRequest(source_id="diseases", terms=[".all"]),
            "information-content --source diseases",
        ),
    }


def likemine(command: str) -> bytes:
    settings = {"LIKEMINE_HOME": str(HOME), "LIKEMINE_DATABASE_URL": "", "LIKEMINE_CACHE_SECONDS": "0"}
    environment = os.environ | settings | MODEL
    return subprocess.check_output([LIKEMINE, *shlex.split(command)], env=environment, stderr=subprocess.DEVNULL)


@contextmanager
def serving() -> Iterator[tuple[Platform, Client]]:
    with (
        tempfile.TemporaryDirectory() as logs,
        Platform(
            Path(logs), ["gateway", "scoring", "cohort", "embedding"], MODEL, home=HOME, cache_seconds=0
        ) as platform,
        Client(platform.url, platform.full.key, trust_env=False) as client,
    ):
        try:
            yield platform, client
        finally:
            for cohort in client.list_cohorts(limit=10_000).cohorts:
                if cohort.name.startswith(PREFIX):
                    client.delete_cohort(cohort.cohort_definition_id)


def timed(platform: Platform, client: Client, feature: Callable[[str], Feature], seeds: list[str]) -> list[int]:
    def over_http(use: Feature) -> None:
        verb, path = use.route.split()
        body = {"params" if verb == "GET" else "json": fields_of(use.request)}
        assert platform.full.request(verb, path, **body).status_code == 200

    ways: list[tuple[Callable[[Feature], object], list[str]]] = [
        (over_http, seeds),
        (lambda use: getattr(client, use.method)(use.request), seeds),
        (lambda use: likemine(use.command), seeds[:COMMAND_RUNS]),
    ]
    return [round(time_each(lambda seed, way=way: way(feature(seed)), chosen).median) for way, chosen in ways]


def main(persons: Annotated[list[int] | None, typer.Option()] = None, hpo: Path = REFERENCE / "hpo") -> None:
    columns: dict[str, list[int]] = {}
    sizes = persons or [1000, 100_000, 1_000_000]
    with serving() as (platform, client):
        for size in sizes:
            snapshot = computed(platform.workspace, size)
            computed_anchored(platform.workspace, size)
            seeds = snapshot.ids_of(np.array(random_rows(snapshot, SEEDS)))
            for name, feature in patient_features(client, source_name(size)).items():
                columns.setdefault(name, []).extend(timed(platform, client, feature, seeds))
        of_catalogue = [
            [name, *timed(platform, client, lambda _, use=use: use, seeds)]
            for name, use in catalogue_features(client, hpo).items()
        ]
    headings = [f"{way} {size:,}" for size in sizes for way in ("HTTP", "Client", "Command")]
    print_table(["Feature", *headings], [[name, *cells] for name, cells in columns.items()])
    print_table(["Feature", "HTTP", "Client", "Command"], of_catalogue)
    print(f"likemine --help: {time_each(likemine, ['--help'] * 5).median:.0f} ms")


if __name__ == "__main__":
    typer.run(main)
