"""A source's named weights and measures."""

from fastapi import APIRouter

from likemine.access import Permission
from likemine.api.common import Name, ShortText
from likemine.api.presets import DefaultPreset, Preset, PresetBody, PresetList
from likemine.presets import delete_preset, list_presets, save_preset, set_default_preset
from likemine.sources import find_source
from likemine_gateway.calls import Call
from likemine_gateway.routing import route

router = APIRouter(prefix="/patient-similarity", tags=["Evaluation"])


@router.get("/presets/{source_id}", **route(Permission.VIEW))
def list_the_presets(source_id: ShortText, call: Call) -> PresetList:
    """The presets that a search of the source can ask for."""
    with call.transaction() as connection:
        return list_presets(connection, call.caller, find_source(connection, source_id, call.caller))


@router.put("/presets/{source_id}/{name}", **route(Permission.COMPUTE))
def save_a_preset(source_id: ShortText, name: Name, body: PresetBody, call: Call) -> Preset:
    """Make or replace a preset. Replacing the source's default one needs `admin` too."""
    with call.transaction() as connection:
        return save_preset(connection, call.caller, find_source(connection, source_id, call.caller), name, body)


@router.delete("/presets/{source_id}/{name}", status_code=204, **route(Permission.COMPUTE))
def delete_a_preset(source_id: ShortText, name: Name, call: Call) -> None:
    """Delete a preset, unless it is the source's default."""
    with call.transaction() as connection:
        delete_preset(connection, call.caller, find_source(connection, source_id, call.caller), name)


@router.put("/default-preset/{source_id}", **route(Permission.ADMIN))
def choose_the_default_preset(source_id: ShortText, body: DefaultPreset, call: Call) -> PresetList:
    """Choose the preset of every search and comparison that names none."""
    with call.transaction() as connection:
        return set_default_preset(connection, call.caller, find_source(connection, source_id, call.caller), body.name)
