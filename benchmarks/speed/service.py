"""What the service costs a job, what a second worker gains, and a worker's memory."""

import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.cohorts import frames
from benchmarks.pages import table
from benchmarks.plans import BEER, open_plan
from benchmarks.timing import against, peak_megabytes
from survalid.datasets.frames import from_frames
from survalid.runner.pool import drive
from tests.service.cluster import Cluster
from tests.services import Postgres, Redis, laptop, run_job, upload

PLAN = BEER | {"kind": "sample_size", "seed": 1, "sizes": [172], "pilot_uncertainty": None}
JOB_SECONDS = 10


def under(value, target, unit):
    verdict = "" if value < target else ", **missed**"
    return f"{value:,.{0 if value > 20 else 1}f}{unit} (target under {target}{unit}{verdict})"


def section():
    beer = frames("beer2002")[0].iloc[:, :4966]
    pilot = from_frames(beer)

    def directly(studies, clock=time.perf_counter, workers=1):
        start = clock()
        result = drive(open_plan(PLAN | {"studies": studies}, pilot), workers=workers)
        return clock() - start, result.model_dump(mode="json")["curve"]

    directly(100)
    few, more = (directly(count, time.process_time)[0] for count in (200, 1000))
    studies = int(round(200 + 800 * (JOB_SECONDS - few) / (more - few), -2))
    direct, curve = directly(studies)
    threaded = directly(studies, workers=2)[0]

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        beer.T.to_csv(folder / "pilot.tsv", sep="\t", index_label="gene")

        def timed(client):
            dataset = {"id": upload(client, {"features": folder / "pilot.tsv"})}
            # Long enough for every worker to have started and loaded its kernels.
            run_job(client, PLAN | {"dataset": dataset, "studies": 1500})
            seconds, _, result = run_job(client, PLAN | {"dataset": dataset, "studies": studies})
            assert json.loads(result)["curve"] == curve
            return seconds

        with laptop(folder / "laptop", concurrency=1) as server:
            embedded = timed(server.client)
        postgres, broker = stack.enter_context(Postgres()), stack.enter_context(Redis(folder))
        cluster = stack.enter_context(Cluster(folder, postgres, broker))
        client, worker = cluster.api().client, cluster.worker()
        one = timed(client)
        supervisor = psutil.Process(worker.process.pid)
        (child,) = worker.computing()
        others = {supervisor, *supervisor.children()} - {child}
        peak = peak_megabytes(child.pid)
        supervising = sum(each.memory_full_info().pss for each in others) / 1e6
        cluster.worker()
        two = timed(client)

    def added(seconds):
        return f"adds {under(100 * (seconds / direct - 1), 15, '%')}"

    rows = [
        ["Python, one thread, no service", f"{direct:.1f}", ""],
        ["Python, two threads", f"{threaded:.1f}", f"{against(direct / threaded, 1.7)} one thread"],
        ["Laptop server (SQLite), one thread", f"{embedded:.1f}", added(embedded)],
        ["Postgres and Redis, one worker", f"{one:.1f}", added(one)],
        ["Postgres and Redis, two workers", f"{two:.1f}", f"{against(one / two, 1.7)} one worker"],
    ]
    return f"""
## The service

Power from {studies:,} studies at 172 × 4,966, sized to take about {JOB_SECONDS} seconds. Each row
is one run, from submitting the job to holding its result, with its progress stream open. All
give the same numbers. The API, Postgres and Redis share the machine's cores with the workers.

{table(["Run by", "Seconds", "Compared"], rows)}

A one-core worker's peak resident memory is {under(peak + supervising, 500, " MB")}: {peak:.0f} MB
for the process that computes, and {supervising:.0f} MB more for its supervisor and chores (their
proportional share, so pages that they have in common with it count more than once).
"""
