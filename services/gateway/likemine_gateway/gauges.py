"""Metrics of the whole deployment, read when Prometheus asks."""

import shutil
from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from likemine.access import OPERATOR
from likemine_gateway.gateway import Gateway
from likemine_gateway.health import count_workers, freshness, queue_loads, readiness

_LEVELS = {"up": 1, "degraded": 0.5, "down": 0}


class Gauges(Collector):
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway

    def collect(self) -> Iterator[GaugeMetricFamily]:
        workers = count_workers(self.gateway)
        levels = {service.name: _LEVELS[service.status] for service in readiness(self.gateway, workers).services}
        yield _gauge("service_up", "1 is up, 0.5 degraded, 0 down.", "service", levels)
        if not levels["database"]:
            return
        with self.gateway.database.connect() as connection:
            loads = queue_loads(connection, workers)
            sources = freshness(connection, self.gateway.settings, OPERATOR)
        yield _gauge("queue_workers", "Live workers.", "queue", {load.name: load.workers for load in loads})
        yield _gauge("queue_depth", "Jobs that wait for a worker.", "queue", {load.name: load.queued for load in loads})
        waits = {load.name: load.oldest_wait_seconds or 0 for load in loads}
        yield _gauge("queue_oldest_wait_seconds", "The longest present wait.", "queue", waits)
        # By number: this page needs no key, and a source's name may say what its patients have.
        stale = {str(s.source_id): any(o.stale for o in sources if o.source_id == s.source_id) for s in sources}
        yield _gauge("source_stale", "Whether a feature set of the source is stale.", "source_id", stale)
        free = shutil.disk_usage(self.gateway.workspace.snapshots_folder).free
        yield GaugeMetricFamily("likemine_home_free_bytes", "Free space for snapshots.", free)


def _gauge(name: str, description: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"likemine_{name}", description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([str(key)], value)
    return gauge
