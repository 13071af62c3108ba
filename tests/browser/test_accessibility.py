"""Every page passes axe-core and fits a phone."""

import pytest
from playwright.sync_api import expect

from survalid.analyses.kinds import KINDS
from tests.browser.looks import inspect
from tests.services import result_of, submit

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def jobs(server, example):
    """A finished job of each kind, and a scan."""
    study = {"accrual": "2 years", "follow_up": "3 years", "baseline": {"median": "4 years"}}
    quick = {"target_power": None, "sizes": [80, 160], "studies": 40}
    specs = example | {
        "sample_size": example["sample_size"] | quick | {"compare": {"top": [5]}},
        "marker_size": {"kind": "marker_size", "hazard_ratio": 2} | study | quick,
        "scan": example["cutpoint"] | {"markers": "all", "permutations": 999},
    }
    ids = {name: submit(server.client, spec) for name, spec in specs.items()}
    results = {name: result_of(server.client, job) for name, job in ids.items()}
    scoring = {"kind": "scoring", "signature": results["validation"]["signature_file"]}
    ids["scoring"] = submit(server.client, scoring | {"dataset": example["validation"]["dataset"]})
    return ids


@pytest.mark.parametrize("name", [*KINDS, "scan"])
def test_results(user, jobs, name, tmp_path):
    user.open(f"/jobs/{jobs[name]}")
    user.headline()
    user.unfold("Repeat this run")
    inspect(user, tmp_path / name)


@pytest.mark.parametrize("kind", KINDS)
def test_forms_with_everything_unfolded(user, jobs, kind, tmp_path):
    user.open(f"/new/{kind}?from={jobs[kind]}")
    user.text("Time to run").wait_for()
    user.settle()
    user.page.locator("details").evaluate_all("all => all.forEach((each) => (each.open = true))")
    inspect(user, tmp_path / kind)


def test_other_pages(user, jobs, example, tmp_path):
    pages = {
        "home": ("/", "Recent jobs"),
        "jobs": ("/jobs", "Compare the two"),
        "marker": (f"/jobs/{jobs['scan']}/markers/0", "Methods"),
        "beside": (f"/jobs/{jobs['sample_size']}/beside/{jobs['marker_size']}", "Run A"),
        "datasets": ("/datasets", "Upload a cohort once"),
        "upload": ("/datasets/new", "Reading options"),
        "dataset": (f"/datasets/{example['cutpoint']['dataset']['id']}", "Proposed outcome"),
        "missing": ("/nowhere", "There is no such page"),
    }
    for name, (address, words) in pages.items():
        user.open(address)
        user.text(words).wait_for()
        inspect(user, tmp_path / name)
    user.link("Tokens").click()
    user.text("Audit log").wait_for()
    inspect(user, tmp_path / "tokens")


def test_a_refused_form_with_its_gene_search_open(user, example, tmp_path):
    user.open(f"/new/sample_size?dataset={example['cutpoint']['dataset']['id']}")
    user.choose("Hazard ratios")
    user.button("Run the plan").click()
    expect(user.field("Prognostic genes")).to_be_focused()
    user.page.keyboard.type("gene01")
    user.text("more: keep typing").wait_for()
    inspect(user, tmp_path / "refused")
