"""Rescues jobs whose worker died or whose message was lost. Every gateway runs it, and twice is as good as once."""

from datetime import timedelta

from sqlalchemy import func, select

from likemine.db.tables import jobs, now
from likemine.errors import LikemineError, UnavailableError
from likemine.jobs import store
from likemine.jobs.broker import Broker
from likemine.jobs.store import IS_OPEN, State
from likemine.workspace import Workspace

SWEEP_SECONDS = 1.0
DELIVERY_TIME = timedelta(seconds=2)


def sweep(workspace: Workspace, broker: Broker) -> None:
    attempts = workspace.settings.max_attempts
    lapsed = (IS_OPEN, jobs.c.state == State.RUNNING, jobs.c.lease_until < now())
    queued = (IS_OPEN, jobs.c.state == State.QUEUED)
    with workspace.database.begin() as connection:
        given_up = LikemineError(f"The process that ran this job died on its last attempt of {attempts}.")
        nudges = store.end(connection, given_up, *lapsed, jobs.c.attempts >= attempts)
        nudges += store.end(
            connection, UnavailableError("No worker finished the job in time."), jobs.c.deadline < now()
        )
        nudges += store.requeue(connection, *lapsed)
        waiting = connection.execute(select(jobs.c.queue, func.count()).where(*queued).group_by(jobs.c.queue)).all()
    broker.send(nudges)

    # Jobs are sent again only when messages are missing, so a queue that nobody serves does not grow.
    for queue, count in waiting:
        if broker.depth(queue) < count:
            with workspace.database.begin() as connection:
                nudges = store.requeue(
                    connection, *queued, jobs.c.queue == queue, jobs.c.sent_at < now() - DELIVERY_TIME
                )
            broker.send(nudges)
