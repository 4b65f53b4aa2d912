"""A source's named weights and measures. `scoring_defaults` applies them."""

from sqlalchemy import Connection, delete, insert, select, update

from likemine.access import Caller, Permission
from likemine.api.presets import Preset, PresetBody, PresetList
from likemine.api.search import ScoringOptions
from likemine.audit import record_access
from likemine.db.tables import now, presets, sources
from likemine.dimensions import DIMENSIONS_OF_KIND
from likemine.errors import ConflictError, InvalidRequestError, NotFoundError
from likemine.scoring_defaults import resolve_scoring
from likemine.sources import Source, find_source


def list_presets(connection: Connection, caller: Caller, source: Source) -> PresetList:
    rows = connection.execute(select(presets).where(presets.c.source_id == source.id).order_by(presets.c.name))
    return PresetList(
        presets=[
            Preset(
                name=row.name,
                weights=row.weights,
                measures=row.measures,
                is_default=row.name == source.default_preset,
                created_at=row.created_at,
                report=None if caller.is_restricted else row.report,
            )
            for row in rows
        ]
    )


def check_may_save(connection: Connection, caller: Caller, source: Source, name: str, replace: bool) -> None:
    caller.require(Permission.COMPUTE, reason="Saving a preset")
    if not replace and _exists(connection, source, name):
        raise ConflictError(f"The source {source.name} already has a preset named {name}. Rename it, or replace it.")
    if name == source.default_preset:
        caller.require(Permission.ADMIN, reason="Changing a source's default preset")


def save_preset(
    connection: Connection,
    caller: Caller,
    source: Source,
    name: str,
    body: PresetBody,
    replace: bool = True,
    report: str | None = None,
) -> Preset:
    """The connection is in a transaction, which a preset that no search could use rolls back."""
    source = _locked(connection, source)
    check_may_save(connection, caller, source, name, replace)
    if foreign := sorted({*body.weights, *body.measures} - {*DIMENSIONS_OF_KIND[source.spec.kind]}):
        raise InvalidRequestError(f"The source {source.name} has no dimension {foreign[0]}.")
    connection.execute(delete(presets).where(presets.c.source_id == source.id, presets.c.name == name))
    columns = {"name": name, **body.model_dump(), "report": report, "created_at": now()}
    connection.execute(insert(presets).values(source_id=source.id, created_by=caller.name, **columns))
    resolve_scoring(connection, source, ScoringOptions(source_id=source.name, preset=name))
    record_access(connection, caller, "save-preset", source.id, {"name": name, **body.model_dump()})
    return Preset(**columns, is_default=name == source.default_preset)


def delete_preset(connection: Connection, caller: Caller, source: Source, name: str) -> None:
    source = _locked(connection, source)
    _require(connection, source, name)
    if name == source.default_preset:
        raise ConflictError(f"{name} is the default preset of {source.name}. Choose another default, or none, first.")
    connection.execute(delete(presets).where(presets.c.source_id == source.id, presets.c.name == name))
    record_access(connection, caller, "delete-preset", source.id, {"name": name})


def set_default_preset(connection: Connection, caller: Caller, source: Source, name: str | None) -> PresetList:
    connection.execute(update(sources).where(sources.c.id == source.id).values(default_preset=name))
    if name is not None:
        _require(connection, source, name)
    record_access(connection, caller, "default-preset", source.id, {"name": name})
    return list_presets(connection, caller, find_source(connection, source.id))


def _locked(connection: Connection, source: Source) -> Source:
    """Writing the source's row makes changes take turns, so that its default always names a preset."""
    connection.execute(update(sources).where(sources.c.id == source.id).values(name=sources.c.name))
    return find_source(connection, source.id)


def _exists(connection: Connection, source: Source, name: str) -> bool:
    query = select(presets.c.name).where(presets.c.source_id == source.id, presets.c.name == name)
    return connection.scalar(query) is not None


def _require(connection: Connection, source: Source, name: str) -> None:
    if not _exists(connection, source, name):
        raise NotFoundError(f"The source {source.name} has no preset named {name}.")
