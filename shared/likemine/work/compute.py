"""Computing a feature set."""

from sqlalchemy import Connection, select

from likemine.access import Caller, Permission
from likemine.api.sources import DEFAULT_FEATURE_SET, ComputeRequest, ComputeResult, FeatureSetRules
from likemine.db.tables import snapshots
from likemine.errors import InvalidRequestError
from likemine.jobs.kinds import Access, JobKind, Order, Queue, Task
from likemine.sources import IS_CURRENT, Source, find_source
from likemine.work.references import CohortReference, refer_to_cohort


class ComputeTask(Task):
    source_id: int
    feature_set: str
    rules: FeatureSetRules
    embed: bool
    anchor_cohort: CohortReference | None = None


COMPUTE = JobKind("compute", Queue.EXTRACTION, ComputeTask, ComputeResult, interactive=False)


def plan_compute(connection: Connection, caller: Caller, request: ComputeRequest) -> Order[ComputeTask, ComputeResult]:
    source = find_source(connection, request.source_id, caller)
    rules = FeatureSetRules(**request.model_dump(include=set(FeatureSetRules.model_fields)))
    permissions = [Permission.COMPUTE]
    if not request.model_fields_set & FeatureSetRules.model_fields.keys():
        rules = _present_rules(connection, source, request.feature_set)
    elif source.spec.kind != "omop":
        raise InvalidRequestError("Anchors and pinned lab tests are for OMOP sources.")
    elif rules.anchor and request.feature_set == DEFAULT_FEATURE_SET:
        raise InvalidRequestError("The default feature set uses whole records. Give an anchored one its own name.")
    else:
        # The size of a set anchored on chosen concepts would tell who has them.
        permissions.append(Permission.PROFILES)
    if rules.anchor and rules.anchor.cohort_definition_id is not None and Permission.PROFILES in permissions:
        caller.require(*permissions)  # Before any answer shows which cohorts there are.
    task = ComputeTask(source_id=source.id, feature_set=request.feature_set, rules=rules, embed=request.embed)
    if rules.anchor and rules.anchor.cohort_definition_id is not None:
        task.anchor_cohort = refer_to_cohort(connection, source, rules.anchor.cohort_definition_id)
        if task.anchor_cohort.timing != "index_date":
            raise InvalidRequestError(
                "This cohort has no time zero to anchor on: it was chosen on whole records, or given without dates."
            )
    subject = {"feature_set": request.feature_set}
    return Order(COMPUTE, task, Access(permissions=[*permissions], source_ids=[source.id], subject=subject))


def _present_rules(connection: Connection, source: Source, feature_set: str) -> FeatureSetRules:
    current = (snapshots.c.source_id == source.id, snapshots.c.feature_set == feature_set, IS_CURRENT)
    if summary := connection.scalar(select(snapshots.c.summary).where(*current)):
        return FeatureSetRules(**summary["rules"])
    if feature_set != DEFAULT_FEATURE_SET:
        raise InvalidRequestError(f"The feature set {feature_set} is new, so it needs an anchor or pinned lab tests.")
    return FeatureSetRules()
