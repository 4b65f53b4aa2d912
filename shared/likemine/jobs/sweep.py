"""Rescues jobs whose worker died or whose message was lost. Every gateway runs it, and twice is as good as once."""

from datetime import timedelta

from sqlalchemy import and_, func, or_, select

from likemine.db.tables import jobs, now
from likemine.errors import LikemineError, UnavailableError
from likemine.jobs import store
from likemine.jobs.broker import Broker
from likemine.jobs.store import IS_OPEN, State
from likemine.metrics import RESCUED_JOBS
from likemine.workspace import Workspace

SWEEP_SECONDS = 1.0
DELIVERY_TIME = timedelta(seconds=2)
_LAPSED, _LOST = RESCUED_JOBS.labels("lease-lapsed"), RESCUED_JOBS.labels("message-lost")


def sweep(workspace: Workspace, broker: Broker) -> None:
    _rescue_abandoned(workspace, broker)
    _resend_lost(workspace, broker)


def _rescue_abandoned(workspace: Workspace, broker: Broker) -> None:
    lapsed = and_(IS_OPEN, jobs.c.state == State.RUNNING, jobs.c.lease_until < now())
    overdue = and_(IS_OPEN, jobs.c.deadline < now())
    attempts = workspace.settings.max_attempts
    with workspace.database.begin() as connection:
        # A frozen worker may hold its job's row, which must not hold up the rescue of others.
        abandoned = select(jobs.c.id).where(IS_OPEN, or_(lapsed, overdue)).with_for_update(skip_locked=True)
        if not (job_ids := connection.scalars(abandoned).all()):
            return
        lapsed, overdue = (and_(jobs.c.id.in_(job_ids), condition) for condition in (lapsed, overdue))
        given_up = LikemineError("The process that ran this job died, and no attempt is left.")
        nudges = store.end(connection, given_up, lapsed, jobs.c.attempts >= attempts)
        nudges += store.end(connection, UnavailableError("No worker finished the job in time."), overdue)
        rescued = store.requeue(connection, lapsed)
    _LAPSED.inc(len(rescued))
    broker.send(nudges + rescued)


def _resend_lost(workspace: Workspace, broker: Broker) -> None:
    """Only when messages are missing, so that a queue which nobody serves does not grow."""
    is_late = jobs.c.sent_at < now() - DELIVERY_TIME
    late = select(jobs.c.queue, func.count()).where(IS_OPEN, jobs.c.state == State.QUEUED, is_late)
    with workspace.database.connect() as connection:
        counts = connection.execute(late.group_by(jobs.c.queue)).all()
    for queue, count in counts:
        if broker.depth(queue) < count:
            with workspace.database.begin() as connection:
                nudges = store.resend(connection, jobs.c.queue == queue, is_late)
            _LOST.inc(len(nudges))
            broker.send(nudges)
