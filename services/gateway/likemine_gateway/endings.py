"""Wakes the requests that wait for a job when Redis says that it has ended."""

import asyncio
import logging
from weakref import WeakValueDictionary

from redis import RedisError
from redis.asyncio import Redis

from likemine.jobs.broker import ENDED_CHANNEL, TIMEOUT_SECONDS

logger = logging.getLogger(__name__)


class Endings:
    """Word can be lost, so a waiting request also reads the job's row now and then."""

    def __init__(self, redis_url: str) -> None:
        self._url = redis_url
        self._events = WeakValueDictionary[str, asyncio.Event]()

    def watch(self, job_id: str) -> asyncio.Event:
        """An event that is set when the job ends, for as long as somebody holds on to it."""
        return self._events.setdefault(job_id, asyncio.Event())

    async def listen(self) -> None:
        while True:
            try:
                await self._relay()
            except (RedisError, OSError):
                logger.warning("could not reach Redis", exc_info=True)
                await asyncio.sleep(1)

    async def _relay(self) -> None:
        redis = Redis.from_url(
            self._url, socket_timeout=None, socket_connect_timeout=TIMEOUT_SECONDS, socket_keepalive=True
        )
        async with redis, redis.pubsub() as channel:
            await channel.subscribe(ENDED_CHANNEL)
            async for message in channel.listen():
                if message["type"] == "message":
                    self._wake(message["data"].decode())

    def _wake(self, job_id: str) -> None:
        if event := self._events.get(job_id):
            event.set()
