"""One method per route of the API. Where an answer is a union, a key without `profiles.view` gets the second class."""

from typing import Unpack

from likemine.api.batch import BatchRequest, BatchResult
from likemine.api.cohorts import (
    ChosenHits,
    Cohort,
    CohortPage,
    DeletedCohort,
    ExportPreview,
    ExportPreviewRequest,
    ExportRequest,
    MemberPage,
    NewCohortRequest,
    RestrictedCohort,
    RestrictedSavedCohort,
    SavedCohort,
)
from likemine.api.embedding import EmbedRequest, EmbedResult, NearConceptList, PhraseQuery
from likemine.api.evaluation import EvaluateRequest, Evaluation, TuneRequest, Tuning
from likemine.api.jobs import Job, JobPage, JobQuery
from likemine.api.ops import Activity, OpsJob, OpsJobPage, Overview, WhoAmI
from likemine.api.outcomes import Outcomes, OutcomesRequest
from likemine.api.presets import DefaultPreset, Preset, PresetBody, PresetList
from likemine.api.profiles import CohortProfile, ProfileRequest
from likemine.api.results import Comparison, RestrictedSearchResponse, SearchResponse
from likemine.api.search import CompareRequest, ConceptQuery, SearchRequest
from likemine.api.sources import (
    ComputeRequest,
    ComputeResult,
    ConceptList,
    DimensionChange,
    DimensionList,
    DimensionSetting,
    RestrictedComputeResult,
    RestrictedStatus,
    SourceList,
    Status,
)
from likemine.api.terms import (
    InformationList,
    InformationRequest,
    TermPairList,
    TermSetRequest,
    TermSetSimilarity,
    TermSimilarityRequest,
)
from likemine.client.calls import Call, Ordering, fields_of, path
from likemine.client.methods import Operation

SourceId = str | int
Searched = SearchResponse | RestrictedSearchResponse
Saved = SavedCohort | RestrictedSavedCohort


class _Searching:
    @Operation
    def search(self, request: SearchRequest, **options: Unpack[Ordering]) -> Call[Searched]:
        """The patients, or diseases, most like a person, a cohort or a profile."""
        route = "search" if request.cohort_definition_id is None else "search-from-cohort"
        return Call("POST", f"/patient-similarity/{route}", request, options=options)

    @Operation
    def compare(self, request: CompareRequest, **options: Unpack[Ordering]) -> Call[Comparison]:
        return Call("POST", "/patient-similarity/compare", request, options=options)

    @Operation
    def concepts(self, query: ConceptQuery, **options: Unpack[Ordering]) -> Call[ConceptList]:
        return Call("GET", "/concepts", query=fields_of(query), options=options)

    @Operation
    def nearest_concepts(self, query: PhraseQuery, **options: Unpack[Ordering]) -> Call[NearConceptList]:
        return Call("GET", "/concepts/nearest", query=fields_of(query), options=options)

    @Operation
    def term_similarity(self, request: TermSimilarityRequest, **options: Unpack[Ordering]) -> Call[TermPairList]:
        return Call("POST", "/terms/similarity", request, options=options)

    @Operation
    def termset_similarity(self, request: TermSetRequest, **options: Unpack[Ordering]) -> Call[TermSetSimilarity]:
        return Call("POST", "/terms/termset-similarity", request, options=options)

    @Operation
    def information_content(self, request: InformationRequest, **options: Unpack[Ordering]) -> Call[InformationList]:
        return Call("POST", "/terms/information-content", request, options=options)


class _Sources:
    @Operation
    def list_sources(self) -> Call[SourceList]:
        return Call("GET", "/sources")

    @Operation
    def status(self, source_id: SourceId, feature_set: str | None = None) -> Call[Status | RestrictedStatus]:
        return Call("GET", path("/patient-similarity/status/{}", source_id), query={"feature_set": feature_set})

    @Operation
    def compute(
        self, request: ComputeRequest, **options: Unpack[Ordering]
    ) -> Call[ComputeResult | RestrictedComputeResult]:
        return Call("POST", "/patient-similarity/compute", request, options=options)

    @Operation
    def embed(self, request: EmbedRequest, **options: Unpack[Ordering]) -> Call[EmbedResult]:
        return Call("POST", "/patient-similarity/embed", request, options=options)

    @Operation
    def list_dimensions(self) -> Call[DimensionList]:
        return Call("GET", "/patient-similarity/dimensions")

    @Operation
    def change_dimension(self, key: str, change: DimensionChange) -> Call[DimensionSetting]:
        return Call("PATCH", path("/patient-similarity/dimensions/{}", key), change)


class _Cohorts:
    """`source_id` is needed only for a cohort of the source's own."""

    @Operation
    def preview_export(self, request: ExportPreviewRequest, **options: Unpack[Ordering]) -> Call[ExportPreview]:
        return Call("POST", "/patient-similarity/export-preview", request, options=options)

    @Operation
    def export_cohort(self, request: ExportRequest, **options: Unpack[Ordering]) -> Call[Saved]:
        return Call("POST", "/patient-similarity/export-cohort", request, options=options)

    @Operation
    def create_cohort(self, request: NewCohortRequest, **options: Unpack[Ordering]) -> Call[Saved]:
        return Call("POST", "/cohorts", request, options=options)

    @Operation
    def upload_cohort(self, source_id: SourceId, name: str, file: bytes, **options: Unpack[Ordering]) -> Call[Saved]:
        return Call("POST", "/cohorts/upload", file, {"source_id": source_id, "name": name}, options)

    @Operation
    def expand_cohort(
        self, cohort_id: int, hits: ChosenHits, source_id: SourceId | None = None, **options: Unpack[Ordering]
    ) -> Call[Saved]:
        return Call("POST", path("/cohorts/{}/expand", cohort_id), hits, {"source_id": source_id}, options)

    @Operation
    def delete_cohort(self, cohort_id: int, **options: Unpack[Ordering]) -> Call[DeletedCohort]:
        return Call("DELETE", path("/cohorts/{}", cohort_id), options=options)

    @Operation
    def list_cohorts(
        self, source_id: SourceId | None = None, *, limit: int | None = None, cursor: str | None = None
    ) -> Call[CohortPage]:
        return Call("GET", "/cohorts", query={"source_id": source_id, "limit": limit, "cursor": cursor})

    @Operation
    def cohort(self, cohort_id: int, source_id: SourceId | None = None) -> Call[Cohort | RestrictedCohort]:
        return Call("GET", path("/cohorts/{}", cohort_id), query={"source_id": source_id})

    @Operation
    def cohort_members(
        self, cohort_id: int, source_id: SourceId | None = None, *, limit: int | None = None, cursor: str | None = None
    ) -> Call[MemberPage]:
        query = {"source_id": source_id, "limit": limit, "cursor": cursor}
        return Call("GET", path("/cohorts/{}/members", cohort_id), query=query)

    @Operation
    def download_cohort(self, cohort_id: int, source_id: SourceId | None = None) -> Call[bytes]:
        """Its members as a CSV file."""
        return Call("GET", path("/cohorts/{}/members.csv", cohort_id), query={"source_id": source_id})

    @Operation
    def profile(self, request: ProfileRequest, **options: Unpack[Ordering]) -> Call[CohortProfile]:
        return Call("POST", "/cohorts/profile", request, options=options)

    @Operation
    def outcomes(self, request: OutcomesRequest, **options: Unpack[Ordering]) -> Call[Outcomes]:
        return Call("POST", "/outcomes", request, options=options)


class _Studies:
    """The files of `batch` and `evaluate` come from `job_file`."""

    @Operation
    def batch(self, request: BatchRequest, **options: Unpack[Ordering]) -> Call[BatchResult]:
        return Call("POST", "/patient-similarity/batch", request, options=options)

    @Operation
    def evaluate(self, request: EvaluateRequest, **options: Unpack[Ordering]) -> Call[Evaluation]:
        return Call("POST", "/patient-similarity/evaluate", request, options=options)

    @Operation
    def tune(self, request: TuneRequest, **options: Unpack[Ordering]) -> Call[Tuning]:
        return Call("POST", "/patient-similarity/tune", request, options=options)

    @Operation
    def list_presets(self, source_id: SourceId) -> Call[PresetList]:
        return Call("GET", path("/patient-similarity/presets/{}", source_id))

    @Operation
    def save_preset(self, source_id: SourceId, name: str, preset: PresetBody) -> Call[Preset]:
        return Call("PUT", path("/patient-similarity/presets/{}/{}", source_id, name), preset)

    @Operation
    def delete_preset(self, source_id: SourceId, name: str) -> Call[None]:
        return Call("DELETE", path("/patient-similarity/presets/{}/{}", source_id, name))

    @Operation
    def set_default_preset(self, source_id: SourceId, name: str | None) -> Call[PresetList]:
        return Call("PUT", path("/patient-similarity/default-preset/{}", source_id), DefaultPreset(name=name))


class _Jobs:
    @Operation
    def me(self) -> Call[WhoAmI]:
        return Call("GET", "/me")

    @Operation
    def list_jobs(self, query: JobQuery | None = None) -> Call[JobPage]:
        return Call("GET", "/jobs", query=fields_of(query) if query else {})

    @Operation
    def job(self, job_id: str) -> Call[Job]:
        """The job as it is now, without waiting."""
        return Call("GET", path("/jobs/{}", job_id))

    @Operation
    def job_file(self, job_id: str, **options: Unpack[Ordering]) -> Call[bytes]:
        """The file that a job makes, once it has."""
        return Call("GET", path("/jobs/{}/file", job_id), options=options)

    @Operation
    def cancel(self, job_id: str) -> Call[Job]:
        return Call("DELETE", path("/jobs/{}", job_id))

    @Operation
    def ops_overview(self) -> Call[Overview]:
        return Call("GET", "/ops/overview")

    @Operation
    def ops_activity(self, minutes: int | None = None) -> Call[Activity]:
        return Call("GET", "/ops/activity", query={"minutes": minutes})

    @Operation
    def ops_jobs(self, query: JobQuery | None = None) -> Call[OpsJobPage]:
        return Call("GET", "/ops/jobs", query=fields_of(query) if query else {})

    @Operation
    def ops_retry(self, job_id: str) -> Call[OpsJob]:
        return Call("POST", path("/ops/jobs/{}/retry", job_id))

    @Operation
    def ops_cancel(self, job_id: str) -> Call[OpsJob]:
        return Call("POST", path("/ops/jobs/{}/cancel", job_id))


class Operations(_Searching, _Sources, _Cohorts, _Studies, _Jobs):
    pass
