"""The browser door: each example from click to result, and pages over 60,000 features."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.pages import table
from tests.browser.driver import Visitor, chromium
from tests.services import laptop

PATIENTS, FEATURES = 100, 60_000
QUESTIONS = [
    "How many patients do I need?",
    "Does my signature hold?",
    "Is this marker prognostic?",
]

# Timed inside the page, frame by frame, since Playwright's own waits poll too slowly. It clicks an
# element or types into it, and gives the seconds until each selector shows something new.
STOPWATCH = """async (element, [typed, selectors]) => {
    const shown = (selector) => document.querySelector(selector)?.innerHTML;
    const before = selectors.map(shown);
    const start = performance.now();
    if (typed === null) element.click();
    else Object.assign(element, { value: typed }).dispatchEvent(new Event("input"));
    const seconds = [];
    for (const [i, selector] of selectors.entries()) {
        while ([undefined, before[i]].includes(shown(selector))) {
            const failure = document.querySelector(".notice.error");
            if (failure) throw new Error(failure.innerText);
            if (performance.now() - start > 300_000) throw new Error(`${selector} never came`);
            await new Promise(requestAnimationFrame);
        }
        seconds.push((performance.now() - start) / 1000);
    }
    return seconds;
}"""
RESULT = [".headline", ".lead-pair .drawing.drawn"]
FIRST_ROW = ["tbody a"]


def timed(element, selectors, typed=None):
    return element.evaluate(STOPWATCH, [typed, selectors])


def examples(user):
    rows = []
    for question in QUESTIONS:
        runs = []
        for _ in range(4):
            user.open("/")
            button = user.page.get_by_role("region", name=question).get_by_role("button")
            runs.append(timed(button, RESULT))
            user.settle()
        rows.append([question, *(f"{seconds:.2f} s" for seconds in np.median(runs[1:], axis=0))])
    return table(["Example", "Click to the answer", "To its figure"], rows)


def write_genome(path):
    rng = np.random.default_rng(1)
    names = [f"ENSG{number:011}" for number in rng.permutation(FEATURES)]
    patients = pd.Index([f"P{i}" for i in range(PATIENTS)], name="patient_id")
    values = rng.normal(8, 1, (FEATURES, PATIENTS)).round(3)
    pd.DataFrame(values, names, patients).to_csv(path / "genes.tsv", sep="\t", index_label="gene")
    outcome = {"os_months": rng.exponential(40, PATIENTS), "status": rng.integers(2, size=PATIENTS)}
    pd.DataFrame(outcome, patients).to_csv(path / "clinical.csv")
    return path / "genes.tsv", path / "clinical.csv"


def genome(user, files):
    # Each matches other names than the one before, from one name up to all of them.
    searches = ["ensg", "ENSG00000059", "12345", "777", "ensg000000001", "4242", "9"]
    user.open("/new/cutpoint")
    user.settle()
    start = time.perf_counter()
    user.upload(*files)
    user.page.locator(".preview .drawn").wait_for()
    times = {"Upload, to the outcome's preview": [time.perf_counter() - start]}

    def repeat(label, element, selectors, texts):
        times[label] = [timed(element, selectors, text)[-1] for text in texts]

    repeat("Gene search, key to suggestions", user.field("Markers"), ["[role=option]"], searches)
    user.choose("Every gene")
    user.text("Time to run").wait_for()
    repeat("Scan, click to its table", user.button("Run the test"), FIRST_ROW, [None])
    user.settle()
    repeat("Scan table: next page", user.button("Next"), FIRST_ROW, [None] * 7)
    repeat("Scan table: sort", user.button("Cut"), FIRST_ROW, [None] * 7)
    repeat("Scan table: search", user.field("Search markers"), FIRST_ROW, searches[1:])
    opened = times["Scan table: open a gene, to its figure"] = []
    for row in range(3):
        opened.append(timed(user.page.locator("tbody a").nth(row), RESULT)[-1])
        user.settle()
        user.page.go_back()
        user.field("Search markers").wait_for()
        user.settle()
    rows = [
        [label, f"{statistics.median(runs):.2f} s", f"{max(runs):.2f} s", len(runs)]
        for label, runs in times.items()
    ]
    return table(["Step", "Median", "Slowest", "Runs"], rows)


def section():
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        files = write_genome(Path(name))
        with laptop(Path(name)) as server:
            user = Visitor(browser, server)
            clicks, large = examples(user), genome(user, files)
            assert not user.errors, user.errors
    return f"""
## The browser

Headless Chromium against `survalid serve` with its defaults, the two sharing every core. Each
example is one click from the start page; the times are medians of three runs after a first.

{clicks}

With {FEATURES:,} features and {PATIENTS} patients, and 10,000 permutations in the scan. The server
searches, sorts and pages, so the page never holds more than 25 rows.

{large}
"""
