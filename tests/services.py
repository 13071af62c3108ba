"""Real servers for tests and benchmarks, each private and on a free loopback port."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil
import psycopg
import redis

ROOT = Path(__file__).resolve().parents[1]
SURVALID = [str(Path(sys.executable).with_name("survalid"))]
PASSWORD = "correct horse battery"
FINAL = ("succeeded", "failed", "cancelled")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120, pause=0.05):
    """The first true value of `condition()`. The limit is there only to end a hung test."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} seconds"
        time.sleep(pause)
    return value


def connect(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=f"{url}/api/v1", headers=headers, timeout=240, trust_env=False)


def finished(client, job_id, seconds=1200):
    """A job, once it has ended."""

    def ended():
        job = client.get(f"/jobs/{job_id}").json()
        return job if job["status"] in FINAL else None

    return until(ended, seconds)


def result_of(client, job_id):
    job = finished(client, job_id)
    assert job["status"] == "succeeded", job["error"]
    return client.get(f"/jobs/{job_id}/result").raise_for_status().json()


def submit(client, spec, **params):
    answer = client.post("/jobs", json=spec, params=params)
    assert answer.status_code == 202, answer.text
    return answer.json()["id"]


def run_job(client, spec):
    """(seconds from submitting to holding the result, the job's id, the result as JSON text)."""
    start = time.perf_counter()
    job = submit(client, spec)
    client.get(f"/jobs/{job}/events")
    result = client.get(f"/jobs/{job}/result").raise_for_status().text
    return time.perf_counter() - start, job, result


def upload(client, paths, **params):
    """The id of a dataset, from a map of form field to path."""
    files = {field: (Path(path).name, Path(path).read_bytes()) for field, path in paths.items()}
    answer = client.post("/datasets", files=files, params=params)
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [*map(str, command)], log, options
        self.process = None

    def launch(self):
        with self.log.open("a") as log:
            self._logged = len(self.log.read_text())
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )

    def start(self):
        """Launch it, and wait until it is ready."""
        self.launch()

        def ready():
            assert self.process.poll() is None, self.log.read_text()
            return self.is_ready()

        try:
            until(ready)
        except BaseException:
            self.kill()
            raise
        return self

    def is_ready(self):
        return True

    def stop(self, how=signal.SIGTERM):
        """Ask it to stop, and return its exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(90)
        finally:
            self.kill()

    def kill(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


def postgres_tool(name):
    """Debian keeps the server's programs off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or [shutil.which(name)]
    assert found[-1], f"{name} is missing: install PostgreSQL"
    return str(found[-1])


class Postgres(Process):
    def __init__(self, *arguments):
        # Postgres will not run as root, and no other user can enter root's test folders.
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="survalid-pg-")), free_port()
        self.password = secrets.token_hex(12)
        options = {"cwd": self.folder}
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:
            options["user"] = "nobody"
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        setup = "-D data -U survalid -A scram-sha-256 --pwfile password --locale C.UTF-8 -N"
        subprocess.run(
            [postgres_tool("initdb"), *setup.split()], check=True, capture_output=True, **options
        )
        arguments = [*arguments, "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        super().__init__([postgres_tool("postgres"), *arguments], self.folder / "log", **options)

    def url(self, database="postgres"):
        return f"postgresql://survalid:{self.password}@127.0.0.1:{self.port}/{database}"

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def new_database(self):
        name = "test_" + secrets.token_hex(4)
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def crash(self):
        """Stop without a checkpoint, so that the next start must recover."""
        self.stop(signal.SIGQUIT)

    def __exit__(self, *_):
        if self.process:
            self.crash()
        shutil.rmtree(self.folder)


class Redis(Process):
    """It saves nothing, so it restarts empty."""

    def __init__(self, folder):
        port, password = free_port(), secrets.token_hex(12)
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        arguments = ["--bind", "127.0.0.1", "--port", port, "--requirepass", password, "--save", ""]
        super().__init__(["redis-server", *arguments], folder / "redis.log", cwd=folder)

    def is_ready(self):
        with suppress(redis.ConnectionError), redis.from_url(self.url) as client:
            return client.ping()


def environment(folder, settings):
    """The environment for a Survalid process that has only these settings."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("SURVALID_")}
    settings = {"data_dir": folder / "data", "warm_up": "false"} | settings
    return kept | {f"SURVALID_{name.upper()}": str(value) for name, value in settings.items()}


class Survalid(Process):
    def __init__(self, folder, program, arguments, settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.program, self.env = folder, program, environment(folder, settings)
        self.data = Path(self.env["SURVALID_DATA_DIR"])
        super().__init__([*program, *arguments], folder / "log", env=self.env, cwd=folder)

    def run(self, *arguments, input=None):
        """Run another command with the same settings."""
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.env,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
        )

    def admin(self, *arguments, input=None):
        done = self.run("admin", *arguments, input=input)
        assert done.returncode == 0, done.stderr
        return done.stdout


class Worker(Survalid):
    def __init__(self, folder, *, program=SURVALID, **settings):
        super().__init__(folder, program, ["worker"], {"concurrency": 1} | settings)

    def computing(self):
        """The processes that run chunks: all but the first, which does the chores."""
        own = psutil.Process(self.process.pid)
        return sorted(own.children(), key=lambda child: (child.create_time(), child.pid))[1:]


class Server(Survalid):
    """`survalid serve`. Without accounts, `client` carries the owner's token."""

    def __init__(self, folder, *arguments, program=SURVALID, port=None, **settings):
        port = port or free_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(folder, program, ["serve", "--port", port, *arguments], settings)

    def is_ready(self):
        if found := re.search(r"Open (http\S+)\n", self.log.read_text()[self._logged :]):
            self.link = found[1]
            self.token = httpx2.URL(self.link).params.get("token")
            self.client = self.connect(self.token)
            return True
        return False

    def connect(self, token=None):
        return connect(self.url, token)

    def add_user(self, name):
        self.admin("add-user", name, input=PASSWORD)

    def sign_in(self, name):
        """A client with that account's session cookie."""
        client = self.connect()
        client.post("/session", json={"name": name, "password": PASSWORD}).raise_for_status()
        return client


@contextmanager
def laptop(folder, **settings):
    """A server on SQLite with its own worker."""
    with Server(folder, **settings) as server:
        yield server
