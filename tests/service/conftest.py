from contextlib import closing

import pytest

from survalid.store.database import Database
from tests.service.cluster import Cluster
from tests.service.toy import PROGRAM
from tests.services import Postgres, Redis, laptop


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def cluster(tmp_path, postgres, broker):
    """A shared server with no accounts and, as yet, no processes."""
    with Cluster(tmp_path, postgres, broker, program=PROGRAM, lease_seconds=3) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A laptop's server that many tests share."""
    folder = tmp_path_factory.mktemp("laptop")
    options = {"concurrency": 2, "log_level": "INFO", "max_file_bytes": 100_000}
    with laptop(folder, program=PROGRAM, **options) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.services)])
def empty(request, tmp_path):
    """An empty database of each kind."""
    url = f"sqlite:///{tmp_path / 'test.db'}"
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
    with closing(Database(url)) as db:
        yield db


@pytest.fixture
def gate(tmp_path):
    """A folder that holds a toy job in its second round until `(gate / "open").touch()`."""
    (tmp_path / "gate").mkdir()
    yield tmp_path / "gate"
    (tmp_path / "gate" / "open").touch()


@pytest.fixture
def table(tmp_path):
    """A small cohort in one file, as the fields of an upload."""
    rows = [
        f"PATIENT-{i:04},{i},{int(i % 4 > 0)},{i * 7 % 41}.93,{i * 11 % 41}" for i in range(1, 61)
    ]
    path = tmp_path / "cohort.csv"
    path.write_text("\n".join(["patient,os_months,event,GENE1,GENE10", *rows]))
    return {"features": path}
