"""The queue's rules, its quotas and the migrations, on both databases and with no processes."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import MetaData, func, insert, select, text
from sqlalchemy.exc import DBAPIError

import survalid
from survalid.analyses.base import Chunk, Task
from survalid.api import uploads
from survalid.datasets.example import dataset as example
from survalid.datasets.example import frames
from survalid.errors import InputError
from survalid.settings import Settings
from survalid.store import (
    accounts,
    database,
    datasets,
    jobs,
    migrations,
    projects,
    queue,
    recovery,
    results,
)
from survalid.store.audit import Actor
from survalid.store.cache import DatasetCache
from survalid.store.database import Database, Window
from survalid.store.dataset_files import write_files
from survalid.store.errors import OverQuota, is_outage
from survalid.store.models import Base, Job, Piece, StoredDataset

OUTPUT = {"x": np.array(1.0)}


@pytest.fixture
def db(empty):
    migrations.upgrade(empty)
    return empty


class Person:
    def __init__(self, db, name, **settings):
        user = accounts.add_user(db, name, None)
        self.db, self.actor, self.settings = db, Actor(user.id, name), Settings(**settings)
        (self.project,) = projects.roles(db, user.id)

    def submit(self, chunks, key=None):
        """A job of so many one-second chunks."""
        job = Job(project_id=self.project, kind="toy", estimate=chunks, datasets=[])
        job.request, job.spec, job.request_digest, job.idempotency_key = {}, {}, "", key
        return jobs.submit(self.db, self.settings, self.actor, job).id

    def store(self, folder):
        row = StoredDataset(project_id=self.project, name="x", files={}, example=False)
        write_files(example(), folder)
        datasets.save(self.db, self.settings, self.actor, row, folder)
        return row


def serve(db, chunks):
    """Act as a worker for so many chunks, and return their jobs."""
    served = []
    while len(served) < chunks:
        lease = queue.claim(db, 60)
        if lease.task:
            queue.add_output(db, lease, 1, OUTPUT)
            served.append(lease.job_id)
        elif lease.position == 0:
            count = int(jobs.get(db, lease.job_id).estimate)
            queue.add_round(db, lease, 0, [Task(step="x", seconds=1)] * count)
    return served


def test_users_take_equal_turns_however_many_jobs_they_queue(db):
    ann, bob = Person(db, "ann"), Person(db, "bob")
    for _ in range(5):
        ann.submit(50)
    serve(db, 10)  # Bob earns no credit for coming late.
    his = bob.submit(50)
    assert serve(db, 20).count(his) == 10


def test_a_small_job_overtakes_a_backlog_even_its_owners(db):
    ann = Person(db, "ann")
    ann.submit(200)
    serve(db, 3)
    small = ann.submit(2)
    assert serve(db, 2) == [small, small]


def test_a_quick_job_does_not_wait_for_others_still_quicker_ones(db):
    ann, bob = Person(db, "ann"), Person(db, "bob")
    for _ in range(3):
        bob.submit(0.01)
    quick = [ann.submit(0.5) for _ in range(3)]
    queue.add_round(db, queue.claim(db, 60), 0.01, [Task(step="x", seconds=0.01)])
    assert queue.claim(db, 60).job_id in quick


def test_a_single_job_goes_before_the_backlogs_of_users_who_are_level(db):
    for name in ("bob", "cy"):
        person = Person(db, name)
        person.submit(0.1)
        person.submit(0.1)
    single = Person(db, "ann").submit(0.5)
    assert queue.claim(db, 60).job_id == single


def test_the_chunks_that_planning_ran_are_kept_in_order_and_count_as_progress(db):
    job = Person(db, "ann").submit(4)
    ran = [
        Chunk(Task(step=step, seconds=1), {"x": np.array(x)}) for step, x in [("a", 7), ("b", 8)]
    ]
    queue.add_round(db, queue.claim(db, 60), 0, [Task(step="c", seconds=2)], ran=ran)
    assert jobs.get(db, job).progress == 0.5
    serve(db, 1)
    chunks = [(chunk.task.step, chunk.output["x"]) for chunk in queue.finished_chunks(db, job)]
    assert chunks == [("a", 7), ("b", 8), ("c", 1)]


def test_a_flood_of_small_jobs_does_not_starve_a_long_one(db):
    long = Person(db, "ann").submit(200)
    bob = Person(db, "bob")
    for _ in range(20):
        bob.submit(2)
    assert long in serve(db, 35)


def test_racing_workers_never_share_a_step(db):
    Person(db, "ann").submit(41)
    serve(db, 1)
    with ThreadPoolExecutor(8) as pool:
        leases = list(pool.map(lambda _: queue.claim(db, 60), range(48)))
    assert sorted(lease.position for lease in leases if lease) == list(range(2, 42))


def test_racing_submissions_with_one_key_make_one_job(db):
    ann = Person(db, "ann")
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: ann.submit(1, key="k"), range(8)))) == 1


def test_an_output_is_written_only_under_the_current_lease(db):
    job = Person(db, "ann").submit(2)
    serve(db, 1)
    stale = queue.claim(db, -1)
    recovery.free_leases(db)
    fresh = queue.claim(db, 60)
    with pytest.raises(queue.LeaseLost):
        queue.add_output(db, stale, 1, {"x": np.array(-1.0)})
    queue.add_output(db, fresh, 1, OUTPUT)
    with pytest.raises(queue.LeaseLost):
        queue.add_output(db, fresh, 1, OUTPUT)
    assert [chunk.output["x"] for chunk in queue.finished_chunks(db, job)] == [1, 1]


@pytest.mark.services
def test_a_worker_that_stops_in_mid_transaction_lets_go_of_its_job(postgres, monkeypatch):
    url = postgres.new_database()
    with closing(Database(url)) as db, closing(Database(url)) as frozen:
        migrations.upgrade(db)
        job = Person(db, "ann").submit(1)
        monkeypatch.setattr(database, "IDLE_TRANSACTION_MS", 500)

        def freeze_while_another_claims():
            with frozen.write() as session:
                jobs.locked(session, job)
                with db.write() as other:  # So that a failure is not a hang.
                    other.execute(text("SET LOCAL lock_timeout = '60s'"))
                    assert jobs.locked(other, job)

        with pytest.raises(DBAPIError) as caught:
            freeze_while_another_claims()
        assert caught.value.connection_invalidated
        assert is_outage(caught.value)


def test_a_statement_that_can_never_work_is_not_waited_out(db):
    with pytest.raises(DBAPIError) as caught, db.read() as session:
        session.execute(text("SELECT " + ", ".join(["1"] * 40_000)))
    assert not is_outage(caught.value)


@pytest.mark.parametrize(
    ("name", "typed"), [("Étude", "éTUDE"), ("50%_a", "0%_"), ("a\\b/c", "\\b/"), ("a\0b", "a\0")]
)
def test_a_search_ignores_case_and_takes_every_character_literally(db, name, typed):
    ann = Person(db, "ann")
    for each in (name, "50 patients in a cab"):
        jobs.rename(db, ann.submit(1), each)
    assert jobs.listing(db, [ann.project], jobs.Search(typed), Window()).total == 1


def test_a_scans_rows_come_back_as_they_are_in_its_result(db, monkeypatch):
    monkeypatch.setattr(results, "ROWS_AT_ONCE", 5)
    genes, clinical = frames()
    named = genes.iloc[:, :12].rename(columns={genes.columns[0]: 'β"\\1'})
    scan = survalid.cutpoint(named, clinical, permutations=99)
    job = Person(db, "ann").submit(1)
    queue.succeed(db, queue.claim(db, 60), 1, results.pack(scan, final=True))
    rows = json.loads(results.text(db, job))["markers"]
    assert len(rows) == 12
    stored = results.markers(db, job, "", "row", False, Window()).items
    assert stored == [row | {"row": position} for position, row in enumerate(rows)]


def test_the_database_lies_in_the_data_folder_whatever_that_is_called(tmp_path):
    folder = tmp_path / "why? 50%25 é"
    with migrations.opened(Settings(data_dir=folder)):
        assert (folder / "survalid.db").stat().st_size > 0


@pytest.mark.parametrize("url", ["postgres://h/d", "postgresql+psycopg2://h/d", "sqlite://", "x"])
def test_another_kind_of_database_is_refused(url):
    with pytest.raises(InputError, match="SURVALID_DATABASE_URL"):
        Database(url)


def test_quotas_refuse_by_name_and_free_up(db, tmp_path):
    ann = Person(db, "ann", max_queued_jobs=2, max_queued_seconds=100, max_stored_bytes=1000)
    first = ann.submit(90)
    with pytest.raises(OverQuota, match="SURVALID_MAX_QUEUED_SECONDS"):
        ann.submit(20)
    ann.submit(1)
    with pytest.raises(OverQuota, match="SURVALID_MAX_QUEUED_JOBS"):
        ann.submit(1)
    jobs.cancel(db, ann.actor, first)
    ann.submit(20)
    with pytest.raises(OverQuota, match="SURVALID_MAX_STORED_BYTES"):
        ann.store(tmp_path)


def test_a_dataset_comes_back_whole_from_its_pieces_and_a_torn_copy(db, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "PIECE_BYTES", example().values.nbytes // 3)
    ann = Person(db, "ann", data_dir=tmp_path / "data")
    row = ann.store(tmp_path)
    with db.read() as session:
        assert session.scalar(select(func.count()).where(Piece.part == "values.npy")) == 4
    DatasetCache(db, ann.settings).get(row.id)
    (tmp_path / "data" / "dataset-copies" / row.id / "values.npy").write_bytes(b"torn")
    copy = DatasetCache(db, ann.settings).get(row.id)
    np.testing.assert_array_equal(copy.values, example().values)
    assert copy.to_json() == example().to_json()


def test_clearing_up_removes_only_what_is_ours(db, tmp_path):
    ann = Person(db, "ann", data_dir=tmp_path / "data", cache_bytes=1)
    first, second = ann.store(tmp_path), ann.store(tmp_path)
    theirs = [ann.settings.folder(name) / "thesis" for name in ("uploads", "dataset-copies")]
    for folder in theirs:
        folder.mkdir()
    cache = DatasetCache(db, ann.settings)
    cache.get(first.id)
    cache.get(second.id)
    cache.sweep()
    uploads.clear_scratch(ann.settings)
    assert all(folder.exists() for folder in theirs)
    assert [theirs[1].with_name(row.id).exists() for row in (first, second)] == [False, True]


def test_the_migrations_build_the_schema_of_the_models(db):
    with db.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"compare_type": True})
        assert compare_metadata(context, Base.metadata) == []


def contents(db):
    tables = MetaData()
    tables.reflect(db.engine, only=lambda name, _: name != "alembic_version")
    with db.read() as session:
        rows = {t.name: session.execute(select(t)).mappings().all() for t in tables.sorted_tables}
    return tables, rows


@pytest.mark.parametrize("revision", migrations.revisions())
def test_every_schema_upgrades_with_its_data(empty, revision):
    migrations.upgrade(empty, revision)
    samples = {str: "x", int: 1, float: 1.5, bool: True, bytes: b"\0\1"}
    with empty.engine.begin() as connection:
        for table in contents(empty)[0].sorted_tables:
            row = {c.name: samples.get(c.type.python_type, {"a": [1]}) for c in table.columns}
            connection.execute(insert(table), row)
    before = contents(empty)[1]
    migrations.upgrade(empty)
    after = contents(empty)[1]
    assert migrations.current(empty) == migrations.revisions()[-1]
    for name, (row,) in before.items():
        assert {column: after[name][0][column] for column in row} == dict(row)


def test_a_newer_database_is_left_alone(db):
    with db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="newer release"):
        migrations.upgrade(db)
