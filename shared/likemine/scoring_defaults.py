"""The weights and measures that a request gets where it gives none."""

from typing import get_args

from pydantic import BaseModel
from sqlalchemy import Connection, delete, insert, select

from likemine.api.common import Aggregate, Measure
from likemine.api.search import ScoringOptions
from likemine.api.sources import DimensionChange, DimensionSetting
from likemine.db.tables import dimensions, presets
from likemine.dimensions import CONCEPT_SETS, DIMENSIONS, DIMENSIONS_OF_KIND, PHENOTYPES
from likemine.errors import InvalidRequestError, NotFoundError
from likemine.sources import Source

DEFAULT_WEIGHT = 1.0
_CHANGED_DIMENSIONS = select(dimensions)


class Scoring(BaseModel):
    """A weight for each of the source's dimensions, and a measure for each of its concept sets."""

    weights: dict[str, float]
    measures: dict[str, Measure]
    aggregate: Aggregate = "bma"
    warnings: list[str] = []


def dimension_settings(connection: Connection) -> dict[str, DimensionSetting]:
    changed = {row.key: row for row in connection.execute(_CHANGED_DIMENSIONS)}
    return {
        key: DimensionSetting(
            key=key,
            description=dimension.description,
            default_weight=changed[key].default_weight if key in changed else DEFAULT_WEIGHT,
            enabled=changed[key].enabled if key in changed else True,
            measures=_measures_for(key),
        )
        for key, dimension in DIMENSIONS.items()
    }


def change_dimension(connection: Connection, key: str, change: DimensionChange) -> DimensionSetting:
    if key not in DIMENSIONS:
        raise NotFoundError(f"There is no such dimension. Choose from {', '.join(DIMENSIONS)}.")
    setting = dimension_settings(connection)[key].model_copy(update=change.model_dump(exclude_none=True))
    connection.execute(delete(dimensions).where(dimensions.c.key == key))
    connection.execute(insert(dimensions).values(setting.model_dump(include={"key", "default_weight", "enabled"})))
    return setting


def resolve_scoring(connection: Connection, source: Source, options: ScoringOptions) -> Scoring:
    """The request over its preset (or the source's default one), over the deployment's defaults."""
    settings = dimension_settings(connection)
    weights, measures = options.weights, options.measures
    if name := options.preset or source.default_preset:
        query = select(presets.c.weights, presets.c.measures).where(presets.c.source_id == source.id)
        if (preset := connection.execute(query.where(presets.c.name == name)).first()) is None:
            raise NotFoundError(f"The source {source.name} has no preset named {name}.")
        weights, measures = preset.weights | weights, preset.measures | measures
    for key, measure in measures.items():
        if measure not in settings[key].measures:
            raise InvalidRequestError(f"measures.{key}: {measure} does not apply to {key}.")

    keys = DIMENSIONS_OF_KIND[source.spec.kind]
    default_measure: Measure = "likelihood" if source.spec.kind == "hpoa" else "jaccard"
    scoring = Scoring(
        weights={key: weights.get(key, settings[key].default_weight) * settings[key].enabled for key in keys},
        measures={key: measures.get(key, default_measure) for key in keys if key in CONCEPT_SETS},
        aggregate=options.aggregate,
        warnings=[
            f"An administrator has switched {key} off, so its weight is 0."
            for key in keys
            if options.weights.get(key) and not settings[key].enabled
        ],
    )
    if not any(scoring.weights.values()):
        raise InvalidRequestError("weights: every dimension of this source has weight 0.")
    return scoring


def _measures_for(key: str) -> list[str]:
    if key not in CONCEPT_SETS:
        return []
    return [measure for measure in get_args(Measure) if measure != "likelihood" or key == PHENOTYPES.key]
