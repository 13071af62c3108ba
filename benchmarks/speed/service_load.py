"""A shared server under load, and what each chunk costs its database."""

import asyncio
import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx2
import numpy as np
import psutil
from sqlalchemy import text

from benchmarks.pages import table
from benchmarks.speed.service import under
from survalid.analyses.base import Task
from survalid.store import queue
from tests.service.cluster import Cluster
from tests.services import Postgres, Redis, finished, run_job, submit, until

USERS, JOBS_EACH, CHUNKS = 50, 4, 600
PLAN = {
    "kind": "sample_size",
    "synthetic": {"features": 1000},
    "effects": {"G1": 0.7},
    "baseline": {"median": "4 years"},
    "accrual": "2 years",
    "follow_up": "3 years",
    "sizes": [100],
    "studies": 100,
}
LONG = PLAN | {"synthetic": {"features": 20_000}, "sizes": [200], "studies": 100_000}


def queue_backlog(clients):
    return [(client, submit(client, PLAN)) for _ in range(JOBS_EACH) for client in clients]


async def under_load(backlog, start_workers, visitors):
    """(seconds of status calls, seconds of one-marker jobs, errors, each stream's last status)."""
    latencies, markers, errors, opened, last = [], [], [], set(), {}
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
    # A client for each user: one pool of 250 connections would slow this process down.
    own = {
        client: httpx2.AsyncClient(
            base_url=client.base_url,
            headers=client.headers,
            limits=limits,
            timeout=120,
            verify=False,  # Plain HTTP on loopback; loading certificates 50 times is slow.
        )
        for client in {client for client, _ in backlog}
    }

    async def follow(client, job):
        async with own[client].stream("GET", f"/jobs/{job}/events") as stream:
            opened.add(job)
            async for line in stream.aiter_lines():
                if line.startswith("data:"):
                    last[job] = json.loads(line[5:])["status"]

    async def poll(turn, client, job):
        await asyncio.sleep(turn / USERS)
        while not streams.done():
            start = time.perf_counter()
            answer = await own[client].get(f"/jobs/{job}")
            latencies.append(time.perf_counter() - start)
            errors.extend([answer.status_code] * answer.is_error)
            await asyncio.sleep(1 - latencies[-1])

    async def overtake():
        for visitor in visitors:
            await asyncio.sleep(1)
            markers.append((await asyncio.to_thread(run_job, *visitor))[0])

    streams = asyncio.gather(*(follow(*each) for each in backlog))
    while len(opened) < len(backlog) and not streams.done():
        await asyncio.sleep(0.1)
    start_workers()
    polls = [poll(turn, *each) for turn, each in enumerate(backlog[-USERS:])]
    await asyncio.gather(streams, overtake(), *polls)
    return latencies, markers, errors, list(last.values())


def chunk_cost(db, postgres, output):
    """A chunk's (seconds of Postgres's CPU, bytes of its log, seconds of the worker's wait)."""
    server = psutil.Process(postgres.process.pid)

    def used():
        with db.read() as session:
            logged = session.scalar(text("SELECT pg_current_wal_lsn() - '0/0'"))
        # A backend that has ended is counted among the server's children.
        cpu = sum(sum(each.cpu_times()[:4]) for each in [server, *server.children()])
        return np.array([cpu, float(logged), time.perf_counter()])

    before, done = used(), 0
    while done < CHUNKS:
        lease = queue.claim(db, 60)
        if lease.task:
            queue.add_output(db, lease, 1, output)
            done += 1
        else:
            queue.finished_chunks(db, lease.job_id)
            queue.add_round(db, lease, 0, [Task(step="x", seconds=1)] * 10)
    return (used() - before) / CHUNKS


def section():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres, broker = stack.enter_context(Postgres()), stack.enter_context(Redis(folder))
        cluster = stack.enter_context(Cluster(folder, postgres, broker, accounts="true"))
        api = cluster.api()
        clients = [api.connect(cluster.token_for(f"user{i}")) for i in range(USERS)]
        planner, *others = (api.connect(cluster.token_for(f"other{i}")) for i in range(4))
        visitors = [
            (each, each.post("/datasets/example").json()["specs"]["cutpoint"]) for each in others
        ]
        quick, marker = visitors[0]
        worker = cluster.worker(concurrency=2)
        for spec in (PLAN, marker):  # As on a server in use, the processes have their kernels.
            for job in [submit(quick, spec) for _ in range(4)]:
                finished(quick, job)
        processes = worker.computing()
        for process in processes:  # Held, so that the whole backlog is queued at once.
            process.suspend()
        long, backlog = submit(planner, LONG), queue_backlog(clients)

        def start_workers():
            for process in processes:
                process.resume()

        latencies, among, errors, endings = asyncio.run(
            under_load(backlog, start_workers, visitors)
        )
        until(lambda: len(queue.finished_chunks(cluster.db, long)) >= 2)
        beside = []
        for _ in range(4):
            time.sleep(1.3)  # Both processes are back in the long plan's chunks by then.
            beside.append(run_job(quick, marker)[0])
        assert planner.post(f"/jobs/{long}/cancel").status_code == 200, "the long plan had ended"
        worker.stop()
        errors += [line for line in api.log.read_text().splitlines() if '"ERROR"' in line]

        queue_backlog(clients)
        size = 50_000
        cpu, logged, wait = chunk_cost(
            cluster.db, postgres, {"x": np.random.default_rng(1).random(size // 8)}
        )

    median, high = 1000 * np.percentile(latencies, [50, 95])

    def slowest(seconds):
        return f"{under(max(seconds), 3, ' s')}, the slowest of {len(seconds)}"

    rows = [
        ["Errors", len(errors)],
        [
            "Jobs that succeeded, as their streams told",
            f"{endings.count('succeeded')} of {len(backlog)}",
        ],
        [f"Status call, median of {len(latencies):,}", f"{median:.0f} ms"],
        ["Status call, 95th percentile", under(high, 100, " ms")],
        ["One-marker job of a further user, while the backlog runs", slowest(among)],
        ["One-marker job, while the long plan fills the workers", slowest(beside)],
    ]
    return f"""
## A shared server under load

{USERS} users queue {len(backlog)} small plans behind one long one, and open a progress stream for
each. Two worker processes are then let go, and every user asks for a status each second until
the last stream ends. The API, Postgres, Redis, the workers and the clients share this machine.

{table(["Measure", "Result"], rows)}

With {len(backlog)} jobs queued, claiming a chunk and storing {size // 1000} kB of output costs
Postgres {1000 * cpu:.1f} ms of CPU and {logged / 1000:.0f} kB of write-ahead log, and holds the
worker up for {1000 * wait:.1f} ms (mean of {CHUNKS}, with planning). Chunks last about a second, so
one database core at half load feeds about 0.5 s / {1000 * cpu:.1f} ms = **{0.5 / cpu:,.0f} worker
cores**, which write {0.5 / cpu * logged / 1e6:.0f} MB of log a second. That is worked out, not
tested at that size. One job's chunks take turns on its row, so a single job can use at least
1 s / {1000 * wait:.1f} ms = {1 / wait:,.0f} cores.
"""
