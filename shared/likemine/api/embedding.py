"""Adding vectors to a feature set, and finding concepts by their meaning."""

from typing import Self

from pydantic import ConfigDict, Field

from likemine.api.common import Name, Request, Result, ShortText, SourceId, shown_count
from likemine.api.search import ConceptQuery
from likemine.api.sources import DEFAULT_FEATURE_SET, FoundConcept


class EmbedRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"source_id": "demo"}]})

    source_id: SourceId
    feature_set: Name = DEFAULT_FEATURE_SET


class EmbedResult(Result):
    job_id: str = ""
    snapshot: str
    model: str
    pooling: str
    layer: str = Field(description="Names the vectors inside their snapshot.")
    concepts: int = Field(description="Concepts that have a vector.")
    nameless_concepts: int = Field(description="Concepts in use that were left out because they have no name.")

    def restricted(self) -> Self:
        return self


class PhraseQuery(ConceptQuery):
    q: ShortText = Field(description="A phrase, such as: high blood sugar.")


class NearConcept(FoundConcept):
    cosine: float = Field(description="Between the phrase and the concept's name.")


class NearConceptList(Result):
    model: str
    concepts: list[NearConcept]

    def restricted(self) -> Self:
        return self.model_copy(update={"concepts": [near for near in self.concepts if shown_count(near.persons or 0)]})
