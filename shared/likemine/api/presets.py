"""Named weights and measures of one source."""

from datetime import datetime

from pydantic import ConfigDict, Field

from likemine.api.common import DimensionKey, Measure, Name, Request, Response, Weight


class PresetBody(Request):
    """What it leaves out comes from the deployment's defaults."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"weights": {"demographics": 0.25}, "measures": {"conditions": "ic_jaccard"}}]}
    )

    weights: dict[DimensionKey, Weight] = {}
    measures: dict[DimensionKey, Measure] = {}


class DefaultPreset(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "example"}]})

    name: Name | None = Field(description="Null goes back to the deployment's defaults.")


class Preset(Response):
    name: str
    weights: dict[str, float]
    measures: dict[str, Measure]
    is_default: bool
    created_at: datetime
    report: str | None = Field(None, description="How a tuned preset did on held-out seeds. Needs profiles.view.")


class PresetList(Response):
    presets: list[Preset]
