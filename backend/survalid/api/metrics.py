"""Prometheus metrics. Those on jobs come from the database, so they cover every worker."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from survalid.api.context import Context
from survalid.store import census


class Metrics(Collector):
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self._requests = Histogram(
            "survalid_request_seconds",
            "Time until a response starts.",
            ["route", "status"],
            buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10),
            registry=self._registry,
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = census.take(self._ctx.db)
        for name, text, label, counts in (
            ("survalid_jobs", "Jobs.", "status", now.jobs),
            ("survalid_chunks", "Chunks of unfinished jobs.", "state", now.steps),
        ):
            family = GaugeMetricFamily(name, text, labels=[label])
            for key, count in counts.items():
                family.add_metric([key], count)
            yield family
        for name, text, value in (
            ("survalid_oldest_queued_seconds", "Longest wait of a job yet to start.", now.wait),
            ("survalid_stored_bytes", "Size of all datasets and results.", now.stored_bytes),
            ("survalid_webhooks_pending", "Messages not yet accepted.", now.deliveries),
            ("survalid_streams", "Progress streams open on this server.", len(self._ctx.watcher)),
        ):
            yield GaugeMetricFamily(name, text, value)

    def text(self) -> bytes:
        return generate_latest(self._registry)
