"""All that goes through Redis: nudges, word that a job has ended, and workers' heartbeats."""

import logging
import socket
import ssl
import time
from collections.abc import Iterable

from celery import Celery
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from likemine.jobs.store import Nudge
from likemine.settings import Settings

logger = logging.getLogger(__name__)

RUN_JOB = "likemine.run_job"
ENDED_CHANNEL = "likemine:ended"
HEARTBEAT_SECONDS = 1.0
SILENCE_SECONDS = 4.0  # A worker that has been silent this long is taken for dead.
TIMEOUT_SECONDS = 2.0
# A caller's own job goes before other jobs' steps, so a search never waits behind a row of exports' rankings.
FIRST, LAST = 0, 1


class Broker:
    def __init__(self, settings: Settings) -> None:
        self.url = settings.redis_url.get_secret_value()
        self.redis = Redis.from_url(
            self.url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            decode_responses=True,
            retry=Retry(NoBackoff(), 1),  # Once, for a connection from before a restart.
        )
        self.celery = Celery("likemine", broker=self.url, set_as_current=False)
        self.celery.conf.update(
            # The job row does the work of Celery's results, retries and late acknowledgements.
            task_ignore_result=True,
            task_publish_retry=False,
            broker_transport_options={
                "ack_emulation": False,
                "max_retries": 0,
                "priority_steps": [FIRST, LAST],
                "sep": ":",
                "socket_connect_timeout": TIMEOUT_SECONDS,
            },
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            # Celery would otherwise accept any certificate.
            broker_use_ssl=self.url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
        )

    def send(self, nudges: Iterable[Nudge]) -> None:
        """A nudge that cannot be sent is only late: the sweep sends it again."""
        try:
            for job_id, queue, parent_id in nudges:
                priority = FIRST if parent_id is None else LAST
                self.celery.send_task(RUN_JOB, [job_id], queue=str(queue), priority=priority, ignore_result=True)
        except (OperationalError, RedisError):
            logger.warning("could not reach Redis; the job will be sent again", exc_info=True)

    def announce_end(self, job_id: str) -> None:
        """Word that is lost is only late: whoever waits also reads the job's row."""
        try:
            self.redis.publish(ENDED_CHANNEL, job_id)
        except RedisError:
            logger.warning("could not reach Redis", exc_info=True)

    def depth(self, queue: str) -> int:
        return self.redis.llen(queue) + self.redis.llen(f"{queue}:{LAST}")

    def beat(self, queue: str, worker: str) -> None:
        key = _workers_key(queue)
        self.redis.zadd(key, {worker: time.time()})
        self.redis.zremrangebyscore(key, 0, time.time() - SILENCE_SECONDS)

    def sign_off(self, queue: str, worker: str) -> None:
        self.redis.zrem(_workers_key(queue), worker)

    def live_workers(self, queue: str) -> list[str]:
        """Known by heartbeat, since Celery's ping takes a busy worker for dead. Without Redis there are none."""
        try:
            return [*map(str, self.redis.zrangebyscore(_workers_key(queue), time.time() - SILENCE_SECONDS, "+inf"))]
        except RedisError:
            return []

    def is_up(self) -> bool:
        try:
            return bool(self.redis.ping())
        except RedisError:
            return False


def worker_name(queue: str, process_id: int) -> str:
    return f"{queue}@{socket.gethostname()}-{process_id}"


def _workers_key(queue: str) -> str:
    return f"likemine:workers:{queue}"
