"""Each fault strikes in mid-job, and the job must still give the undisturbed numbers."""

import json
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import redis
from sqlalchemy import func, select, text

from survalid.store import queue
from survalid.store.models import Piece, StoredDataset
from tests.service.toy import PROGRAM, SECRET, undisturbed
from tests.services import finished, laptop, result_of, submit, until, upload

pytestmark = pytest.mark.services

TOY = {"kind": "toy", "seed": 11, "chunks": 6}


def held(gate):
    """The processes that have started a chunk of the second round."""
    return {int(path.name.split("-")[0]) for path in gate.glob("*-*")}


def midway(client, gate, processes=1):
    job = submit(client, TOY | {"gate": str(gate)})
    until(lambda: len(held(gate)) >= processes)
    return job


def recovers(client, job, gate):
    (gate / "open").touch()
    finished(client, job, seconds=60)
    assert result_of(client, job)["draws"] == undisturbed(TOY)


def test_a_worker_killed(cluster, gate):
    # The default lease, since that sets how long recovery takes.
    client, first = cluster.api().client, cluster.worker(lease_seconds="")
    cluster.worker(lease_seconds="")
    job = midway(client, gate, processes=2)
    first.kill()
    recovers(client, job, gate)


def test_all_workers_killed(cluster, gate):
    client, workers = cluster.api().client, [cluster.worker(), cluster.worker()]
    job = midway(client, gate, processes=2)
    for worker in workers:
        worker.kill()
    workers[0].start()
    recovers(client, job, gate)


def test_redis_restarted_empty(cluster, broker, gate):
    client = cluster.api().client
    cluster.worker(concurrency=2)
    job = midway(client, gate, processes=2)
    broker.kill()
    try:
        recovers(client, job, gate)
        meanwhile = submit(client, TOY)
    finally:
        broker.start()
    recovers(client, meanwhile, gate)


def test_postgres_restarted(cluster, postgres, gate):
    api = cluster.api()
    cluster.worker(concurrency=2)
    job = midway(api.client, gate, processes=2)
    with api.client.stream("GET", f"/jobs/{job}/events") as stream:
        postgres.crash()
        try:
            (gate / "open").touch()
            assert api.client.get(f"/jobs/{job}").status_code == 503
            assert api.client.get(f"{api.url}/readyz").status_code == 503
            assert api.client.get(f"{api.url}/healthz").status_code == 200
            time.sleep(4)  # Longer than a lease.
        finally:
            postgres.start()
        recovers(api.client, job, gate)
        assert '"status":"succeeded"' in stream.read().decode()


def test_the_api_restarted(cluster, gate):
    api = cluster.api()
    cluster.worker()
    job = midway(api.client, gate)
    api.kill()
    recovers(api.start().client, job, gate)


def test_a_chunk_delivered_twice(cluster, gate):
    client, frozen = cluster.api().client, cluster.worker()
    job = midway(client, gate)
    (process,) = map(psutil.Process, held(gate))
    process.suspend()
    cluster.worker(concurrency=TOY["chunks"])
    # Its lease runs out, and the same chunk starts elsewhere while the first copy is still alive.
    until(lambda: len(list(gate.glob(f"*-{TOY['chunks']}"))) == 2)
    process.resume()
    recovers(client, job, gate)
    assert frozen.stop() == 0


def test_an_upgrade(cluster, gate):
    api, old = cluster.api(), cluster.worker()
    job = midway(api.client, gate)
    api.stop()
    old.kill()
    api = cluster.api(pretend_version="99.0")
    assert api.run("migrate").returncode == 0
    old.start()  # A machine that missed the upgrade must not fight over the job.
    cluster.worker(pretend_version="99.0")
    until(lambda: api.client.get(f"/jobs/{job}").json()["version"] == "99.0")
    recovers(api.client, job, gate)
    assert result_of(api.client, job)["version"] == "99.0"


def test_a_chunk_that_always_crashes_fails_only_its_own_job(cluster, gate):
    client = cluster.api().client
    cluster.worker(concurrency=2)
    innocent = submit(client, TOY | {"gate": str(gate), "chunks": 1})
    until(lambda: held(gate))
    guilty = finished(client, submit(client, TOY | {"fault": "crash"}), seconds=60)
    assert guilty["status"] == "failed"
    assert "the process that ran it died" in guilty["error"]
    (gate / "open").touch()
    assert result_of(client, innocent)["draws"] == undisturbed(TOY | {"chunks": 1})
    assert len(held(gate)) == 1


def test_a_long_preparation_keeps_its_lease(cluster):
    client, worker = cluster.api().client, cluster.worker(concurrency=2, lease_seconds=1.5)
    job = submit(client, TOY | {"fault": "busy"})
    until(lambda: client.get(f"/jobs/{job}").json()["stage"] == "preparing")
    assert result_of(client, job)["draws"] == undisturbed(TOY)
    assert "lease expired" not in worker.log.read_text()


def test_shutdown_finishes_the_running_chunk_and_ends_streams(cluster, gate):
    api, worker = cluster.api(), cluster.worker()
    job = midway(api.client, gate)
    worker.process.send_signal(signal.SIGTERM)
    until(lambda: "worker stopping" in worker.log.read_text())
    (gate / "open").touch()
    assert worker.stop() == 0
    assert len(queue.finished_chunks(cluster.db, job)) == TOY["chunks"] + 1
    with api.client.stream("GET", f"/jobs/{job}/events") as stream:
        assert api.stop() == 0
        assert b'"status":"running"' in stream.read()
    worker.start()
    recovers(api.start().client, job, gate)


def test_deleting_a_dataset_reaches_workers_and_nothing_private_travels(cluster, broker, table):
    api = cluster.api()
    dataset = upload(api.client, table)
    job = submit(api.client, TOY | {"dataset": {"id": dataset}}, name=SECRET)
    with redis.from_url(broker.url) as connection:
        for message in map(json.loads, until(lambda: connection.lrange("survalid", 0, -1))):
            assert (message["headers"]["argsrepr"], message["headers"]["kwargsrepr"]) == (
                "()",
                "{}",
            )
    worker = cluster.worker()
    result_of(api.client, job)
    assert (worker.data / "dataset-copies" / dataset).is_dir()
    api.client.delete(f"/datasets/{dataset}")
    until(lambda: not any((worker.data / "dataset-copies").iterdir()))
    (child,) = worker.computing()
    until(lambda: dataset not in "".join(each.path for each in child.memory_maps()))
    with cluster.db.read() as session:
        assert session.scalar(select(func.count()).select_from(Piece)) == 0
    logs = worker.log.read_text() + api.log.read_text().replace(api.link, "")
    passwords = [url.split(":")[2].split("@")[0] for url in (cluster.url, broker.url)]
    assert not [word for word in (SECRET, api.token, *passwords) if word in logs]


def limit_files(pid, size):
    """As on a full disk, the process can write no file past this size."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.fixture
def wide(tmp_path):
    """About 500 kB once stored."""
    rows = [["id", *(f"g{j}" for j in range(1000))]]
    rows += [[f"p{i}", *(str((i * j) % 97 + 0.5) for j in range(1000))] for i in range(60)]
    (tmp_path / "wide.csv").write_text("\n".join(map(",".join, rows)))
    return {"features": tmp_path / "wide.csv"}


def refused_for_lack_of_room(client, paths):
    before = client.get("/datasets").json()
    answer = client.post("/datasets", files={"features": paths["features"].read_bytes()})
    assert answer.status_code == 507
    assert "disk is full" in answer.json()["detail"]
    assert client.get("/datasets").json() == before


def test_a_full_disk_under_postgres_and_under_a_worker(cluster, wide):
    client, worker = cluster.api().client, cluster.worker()
    spec = TOY | {"dataset": {"id": upload(client, wide)}}
    with cluster.db.write() as session:
        # Filling a real disk needs a file system of our own. This raises the error that it would.
        session.execute(
            text(
                "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql "
                "AS 'BEGIN RAISE disk_full; END'; CREATE TRIGGER no_room BEFORE INSERT ON pieces "
                "FOR EACH ROW WHEN (NEW.part = 'labels.json') EXECUTE FUNCTION no_room()"
            )
        )
    refused_for_lack_of_room(client, wide)
    with cluster.db.read() as session:
        assert session.scalar(select(func.count(StoredDataset.id))) == 1

    result_of(client, submit(client, TOY))
    (child,) = worker.computing()
    limit_files(child.pid, 100_000)
    assert "disk is full" in finished(client, submit(client, spec))["error"]
    limit_files(child.pid, resource.RLIM_INFINITY)
    assert len(result_of(client, submit(client, spec))["draws"]) == 12


def test_a_laptop_survives_a_full_disk_a_kill_and_a_crashing_chunk(tmp_path, gate, wide):
    with laptop(tmp_path, program=PROGRAM, concurrency=2) as server:
        upload(server.client, wide)
        limit_files(server.process.pid, (server.data / "survalid.db").stat().st_size + 100_000)
        refused_for_lack_of_room(server.client, wide)
        limit_files(server.process.pid, resource.RLIM_INFINITY)

        job = midway(server.client, gate)
        server.kill()
        recovers(server.start().client, job, gate)

        # The innocent chunk is running, in the same process, when the other one first kills it.
        (gate / "open").unlink()
        innocent = submit(server.client, TOY | {"gate": str(gate), "chunks": 1, "seconds": 1})
        until(lambda: list(gate.glob("*-1")))
        server.client.post("/jobs", json=TOY | {"fault": "crash", "chunks": 1})
        for _ in range(3):
            server.process.wait(60)
            server.kill()
            (gate / "open").touch()
            server.launch()
        until(server.is_ready)
        assert result_of(server.client, innocent)["draws"] == undisturbed(TOY | {"chunks": 1})
        assert server.client.get("/jobs?status=failed").json()["total"] == 1
        assert server.stop(signal.SIGINT) == 0


def test_the_api_answers_while_reading_or_drawing_is_stuck_and_outlives_it(tmp_path, table):
    with laptop(tmp_path) as server, ThreadPoolExecutor() as pool:
        client = server.client

        def draw():
            return client.get(f"/datasets/{dataset}/outcome.svg").raise_for_status().content

        dataset = upload(client, table)
        drawn = draw()
        children = psutil.Process(server.process.pid).children()
        helpers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        for helper in helpers:
            helper.suspend()
        drawing, reading = pool.submit(draw), pool.submit(upload, client, table)
        until(lambda: list((server.data / "uploads").glob("*/features")))
        assert client.get("/datasets").json()["total"] == 1
        assert not drawing.done()
        assert not reading.done()
        for helper in helpers:
            helper.kill()
        assert drawing.result() == drawn
        assert reading.result() != dataset
