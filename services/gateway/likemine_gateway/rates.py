"""A limit on each caller's requests."""

import time

from likemine.errors import RateLimitedError

BURST_SECONDS = 5  # A caller may use this many seconds' worth of requests at once.


class RateLimiter:
    """A token bucket, kept as the time at which each caller's will be full again."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self._full_at: dict[str, float] = {}
        self._tidied_at = time.monotonic()

    def take(self, caller: str) -> None:
        if not self.per_second:
            return
        now = time.monotonic()
        if now - self._tidied_at > 60:
            self._full_at, self._tidied_at = {name: at for name, at in self._full_at.items() if at > now}, now
        full_at = max(self._full_at.get(caller, now), now)
        if full_at - now >= BURST_SECONDS:
            raise RateLimitedError(f"This caller may make {self.per_second:g} requests a second.")
        self._full_at[caller] = full_at + 1 / self.per_second
