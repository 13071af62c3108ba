"""Every kind of job through every door, and what only a server does."""

import json
import statistics
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np

import survalid
from benchmarks.pages import table
from benchmarks.speed._jobs import (
    COMMAND,
    FIXED,
    MARKER,
    MARKER_SIZE,
    PLAN,
    SCORE,
    SIGNATURE,
    Shell,
    cohort,
)
from benchmarks.speed.browser import timed
from benchmarks.timing import once, show
from tests.browser.driver import Visitor, chromium
from tests.services import Server, run_job, until, upload

# Patients × features.
SMALL, TALL, WIDE = (60, 200), (2000, 10), (200, 20_000)
PAUSE = 3
SCAN = {"kind": "cutpoint", "markers": "all"}
LEAVE_ONE_OUT = SIGNATURE | {"validation": {"scheme": "loo", "permutations": 100}}
JOBS = [
    ("One marker", MARKER, SMALL, TALL),
    ("A fixed cut", FIXED, SMALL, TALL),
    ("Three groups", MARKER | {"groups": 3}, SMALL, (400, 10)),
    ("One marker, adjusted for age", MARKER | {"covariates": ["age"]}, SMALL, TALL),
    ("One marker in two cohorts", MARKER | {"cohort": "centre"}, SMALL, TALL),
    ("Scan", SCAN, SMALL, WIDE),
    ("Validation, 10-fold", SIGNATURE, SMALL, WIDE),
    ("Validation, leave-one-out", LEAVE_ONE_OUT, SMALL, WIDE),
    ("Scoring", SCORE, SMALL, TALL),
    ("Power from 200 studies of 150", PLAN, SMALL, (60, 5000)),
    ("Size for one marker", MARKER_SIZE, None),
]
DOWNLOADS = {
    "Result as JSON": "result",
    "A page of rows, sorted": "markers?sort=hr",
    "HTML report": "report",
    "Rows as CSV": "tables/markers.csv",
    "Workbook": "workbook",
}


@cache
def patients(shape):
    """A cohort with a covariate, from two centres."""
    rng, count = np.random.default_rng(1), shape[0]
    return cohort(*shape).assign(
        age=rng.integers(40, 80, count), centre=np.resize(["north", "south"], count)
    )


class Doors:
    """Each door runs a spec on the cohort of a shape, and gives the seconds that it took."""

    def __init__(self, server, browser):
        self.folder, self.client = server.folder, server.client
        self.shell, self.user = Shell(self.folder), Visitor(browser, server)
        self.ids, self.job = {}, None

    def file(self, shape):
        path = self.folder / f"patients-{shape[0]}x{shape[1]}.csv"
        if not path.exists():
            patients(shape).to_csv(path)
        return path

    def upload(self, shape):
        def send():
            self.ids[shape] = upload(self.client, {"features": path})

        path = self.file(shape)
        return once(send)

    def python(self, spec, shape):
        return once(partial(survalid.run, spec, shape and patients(shape)))

    def command_line(self, spec, shape):
        where = {"dataset": {"features": str(self.file(shape))}} if shape else {}
        (self.folder / "spec.json").write_text(json.dumps(spec | where))
        return once(partial(self.shell.run, COMMAND, "run", self.folder / "spec.json"))

    def api(self, spec, shape):
        if shape and shape not in self.ids:
            self.upload(shape)
        where = {"dataset": {"id": self.ids[shape]}} if shape else {}
        seconds, self.job, _ = run_job(self.client, spec | where)
        return seconds

    def download(self, path):
        """It fetches something of the API's last job."""
        return once(lambda: self.client.get(f"/jobs/{self.job}/{path}").raise_for_status())

    def browser(self, spec, _):
        """It repeats the API's last job, by the form that "Change and run again" opens."""
        self.user.open(f"/new/{spec['kind']}?from={self.job}")
        self.user.text("Time to run").wait_for()
        self.user.settle()
        (seconds,) = timed(self.user.page.locator(".launch .primary"), [".headline"])
        self.user.settle()
        first, again = (self.client.get(f"/jobs/{job}") for job in (self.job, self.user.job_id()))
        assert first.json()["spec"] == again.json()["spec"], "the form changed the job"
        return seconds


def size(shape):
    return f"{shape[0]:,} × {shape[1]:,}" if shape else ""


def jobs(doors):
    rows = []
    for what, spec, *shapes in JOBS:
        seeded = spec | {"seed": 1}
        for door in (doors.python, doors.command_line, doors.api):  # Each fills its caches.
            door(seeded, shapes[0])
        for shape in shapes:
            runs = 3 if shape == SMALL else 1
            python, api = (
                statistics.median(door(seeded, shape) for _ in range(runs))
                for door in (doors.python, doors.api)
            )
            times = python, doors.command_line(seeded, shape), api, doors.browser(seeded, shape)
            rows.append([what, size(shape), *map(show, times)])
    return table(["Job", "Patients × features", "Python", "Command line", "API", "Browser"], rows)


def transfers(doors):
    columns = []
    for shape in (SMALL, WIDE):
        uploading = doors.upload(shape)
        doors.api(SCAN, shape)
        downloads = [doors.download(path) for path in DOWNLOADS.values()]
        columns.append(map(show, [uploading, *downloads]))
    header = ["Through the API", size(SMALL), size(WIDE)]
    return table(header, zip(["Upload as CSV", *DOWNLOADS], *columns, strict=True))


def first_use(server, doors):
    """What a server's first user waits for, once the kernels are in their cache."""
    until(lambda: list(server.data.glob("compiled-*")), seconds=900)
    server.stop()
    times = {"`survalid serve`, to its link": once(server.start)}
    time.sleep(PAUSE)
    times["The first upload"] = doors.upload(SMALL)
    times["The first one-marker job"] = doors.api(MARKER, SMALL)
    times["Its report"] = doors.download("report")
    return table(["After starting", "Time"], [[what, show(took)] for what, took in times.items()])


def section():
    with (
        tempfile.TemporaryDirectory() as name,
        Server(Path(name), warm_up="true") as server,
        chromium() as browser,
    ):
        doors = Doors(server, browser)
        starting, every_job, files = first_use(server, doors), jobs(doors), transfers(doors)
    return f"""
## Every job through every door

Synthetic data, with every door on its defaults and so on all cores. Cut points have 10,000
permutations, and validations 100. Python starts from a DataFrame. The command line includes
starting up and reading a CSV file. The API is timed from submitting a job on uploaded data to
holding its result, and the browser from the click on its form to the answer on the page; both use
one `survalid serve`. For the smallest data, Python's and the API's times are medians of three; all
others are single runs.

{every_job}

An upload is timed until it is read and stored. The downloads are those of a scan, in the order
shown: the first one made from a result also has to load it.

{files}

The first user comes {PAUSE} seconds after the link is printed, with {size(SMALL)} values.

{starting}
"""
