"""docker-compose.yml, checked by Compose and run natively; backups; and a laptop's move."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest

from tests.service.cluster import Cluster
from tests.service.manual import page
from tests.services import (
    PASSWORD,
    ROOT,
    Postgres,
    Process,
    Server,
    connect,
    environment,
    free_port,
    laptop,
    postgres_tool,
    result_of,
    submit,
    until,
)

pytestmark = pytest.mark.services

SECRETS = {"POSTGRES_PASSWORD": "pg-secret", "REDIS_PASSWORD": "redis-secret"}


def compose(folder, variables):
    program = os.environ.get("DOCKER_COMPOSE") or shutil.which("docker-compose")
    if not program:
        pytest.skip("no docker-compose on the PATH: install it from conda-forge")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    variables = variables | {"SURVALID_PUBLIC_URL": "https://survalid.example"}
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    command = [program, "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_default_secret(tmp_path, missing):
    done = compose(tmp_path, {name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode != 0
    assert missing in done.stderr


def test_compose_publishes_only_the_api_and_runs_nothing_as_root(tmp_path):
    services = json.loads(compose(tmp_path, SECRETS).stdout)["services"]
    assert set(services) == {"api", "worker", "migrate", "postgres", "redis"}
    for name, service in services.items():
        assert service["user"] not in ("0", "root")
        assert ("healthcheck" in service) == (name != "migrate")
        addresses = [port["host_ip"] for port in service.get("ports", [])]
        assert addresses == (["127.0.0.1"] if name == "api" else [])
    for line in (ROOT / "Dockerfile").read_text().splitlines():
        if line.startswith("COPY") and "--from" not in line:
            assert all((ROOT / source).exists() for source in line.split()[1:-1])


@pytest.fixture
def composed_postgres(tmp_path):
    program, *arguments = json.loads(compose(tmp_path, SECRETS).stdout)["services"]["postgres"][
        "command"
    ]
    assert program == "postgres"
    with Postgres(*arguments) as server:
        yield server


def test_composes_postgres_logs_no_values(composed_postgres):
    with psycopg.connect(composed_postgres.url(), autocommit=True) as connection:
        assert connection.execute("SHOW max_connections").fetchone() == ("300",)
        connection.execute("CREATE TABLE names (name text PRIMARY KEY)")
        with pytest.raises(psycopg.IntegrityError, match="PATIENT-7"):
            connection.execute("INSERT INTO names VALUES (%s), (%s)", ["PATIENT-7"] * 2)
    assert "duplicate key" in composed_postgres.log.read_text()
    assert "PATIENT-7" not in composed_postgres.log.read_text()


def test_the_commands_of_compose_run_a_job(tmp_path, composed_postgres):
    postgres = composed_postgres
    # Only addresses change: every service is on loopback, at a free port.
    port, redis_port = free_port(), free_port()
    text = compose(tmp_path, SECRETS | {"POSTGRES_PASSWORD": postgres.password}).stdout
    for old, new in {
        "postgres:5432/survalid": postgres.new_database().partition("@")[2],
        "redis:6379": "127.0.0.1:6379",
        '"0.0.0.0"': '"127.0.0.1"',
        "$$": "$",
    }.items():
        text = text.replace(old, new)
    services = json.loads(text)["services"]
    ports = {"8000": port, "6379": redis_port, "5432": postgres.port}
    path = [Path(sys.executable).parent, Path(postgres_tool("psql")).parent, os.environ["PATH"]]

    def local(word):
        return re.sub(r"\b(8000|6379|5432)\b", lambda found: str(ports[found[0]]), word)

    def options(name):
        (tmp_path / name).mkdir(exist_ok=True)
        own = {key: local(value) for key, value in services[name]["environment"].items()}
        env = environment(tmp_path / name, {}) | own | {"PATH": os.pathsep.join(map(str, path))}
        return {"env": env, "cwd": tmp_path / name}

    def run(name, command, **more):
        return subprocess.run(
            list(map(local, command)), **options(name), capture_output=True, **more
        )

    def healthy(name):
        how, *command = services[name]["healthcheck"]["test"]
        return run(name, command if how == "CMD" else ["sh", "-c", *command]).returncode == 0

    assert healthy("postgres")
    run("migrate", services["migrate"]["command"], check=True)
    services["redis"]["command"] += ["--bind", "127.0.0.1"]
    with ExitStack() as stack:
        for name in ("redis", "api", "worker"):
            assert not healthy(name)
            command = map(local, services[name]["command"])
            stack.enter_context(Process(command, tmp_path / f"{name}.log", **options(name)))
            until(lambda name=name: healthy(name), pause=0.5)

        def admin(*arguments):
            command = ["survalid", "admin", *arguments]
            return run("api", command, check=True, text=True, input=PASSWORD).stdout.split()[0]

        admin("add-user", "ann")
        token = admin("add-token", admin("projects"), "ann")
        client = connect(f"http://127.0.0.1:{port}", token)
        client.headers["Host"] = "survalid.example"
        spec = client.post("/datasets/example").json()["specs"]["cutpoint"]
        assert result_of(client, submit(client, spec))["markers"]


def everything(client):
    """All that a client can read of its datasets and jobs."""
    datasets, jobs = (client.get(path).json()["items"] for path in ("/datasets", "/jobs"))
    paths = [f"/datasets/{each['id']}/summary" for each in datasets]
    paths += [f"/jobs/{each['id']}/{part}" for each in jobs for part in ("result", "markers")]
    return datasets, jobs, [client.get(path).raise_for_status().json() for path in paths]


def run_example(client):
    spec = client.post("/datasets/example").json()["specs"]["cutpoint"]
    return result_of(client, submit(client, spec))


def test_a_backup_restores_into_an_empty_database(cluster, tmp_path, postgres, broker):
    api = cluster.api(accounts="true")
    cluster.worker()
    token = cluster.token_for("ann")
    result = run_example(api.connect(token))
    before = everything(api.connect(token))
    dump, restore = "pg_dump --format custom", "pg_restore --single-transaction --no-owner"
    assert dump in page("operations")
    assert restore in page("operations")

    def run(command, url, **options):
        tool, *arguments = command.split()
        return subprocess.run([postgres_tool(tool), *arguments, "-d", url], check=True, **options)

    backup = run(dump, cluster.url, stdout=subprocess.PIPE).stdout
    cluster.close()
    with Cluster(tmp_path / "restored", postgres, broker) as restored:
        run(restore, restored.url, input=backup)
        client = restored.api(accounts="true").connect(token)
        assert everything(client) == before
        restored.worker()
        assert run_example(client) == result  # The values themselves, read by a new worker.


def test_a_laptops_work_carries_over_to_accounts(tmp_path, postgres):
    with laptop(tmp_path / "laptop") as old:
        run_example(old.client)
        before = everything(old.client)
    settings = {"accounts": "true", "database_url": postgres.new_database(), "token": old.token}
    with Server(tmp_path / "shared", **settings) as new:
        new.admin("import-laptop", old.data / "survalid.db")
        new.add_user("ann")
        assert new.run("admin", "import-laptop", old.data / "survalid.db").returncode == 2
        ann = new.sign_in("ann")
        assert ann.get("/jobs").json()["total"] == 0
        new.admin("adopt", "ann")
        assert everything(ann) == before
        assert new.connect(old.token).get("/jobs").status_code == 401
        assert json.loads(new.admin("audit").splitlines()[-1])["action"] == "dataset.upload"
