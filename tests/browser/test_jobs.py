"""Examples, and following, stopping, finding and comparing jobs."""

import pytest
from playwright.sync_api import expect

from tests.services import Server, free_port, result_of, submit

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many patients do I need?", "You need"),
        ("Does my signature hold?", "The signature validates"),
        ("Is this marker prognostic?", "GENE0007 is prognostic"),
    ],
)
def test_each_example_is_one_click_from_the_printed_link(user, question, answer):
    user.page.get_by_role("region", name=question).get_by_role("button").click()
    assert user.headline().startswith(answer)
    user.settle()


def test_a_running_job_shows_its_curve_survives_a_reload_and_can_be_cancelled(
    user, server, example
):
    endless = {"target_power": None, "sizes": [60, 120, 180], "studies": 3000, "null": "nested"}
    job = submit(server.client, example["sample_size"] | endless)
    user.open(f"/jobs/{job}")
    for _ in range(2):
        user.page.locator(".drawing.drawn").wait_for()
        user.page.get_by_role("heading", name="% done").wait_for()
        assert not user.page.locator(".headline").count()
        user.page.reload()
    user.button("Cancel job").click()
    user.text("It is unfinished, and not an answer").wait_for()
    assert server.client.get(f"/jobs/{job}").json()["status"] == "cancelled"
    expect(user.link("Download the report")).to_have_count(0)


def test_a_page_follows_its_job_through_a_reload_and_a_restart(visit, tmp_path):
    port = free_port()
    with Server(tmp_path, "--no-worker", port=port) as idle:
        user = visit(idle)
        user.button("Run an example").last.click()
        user.text("Waiting for a free worker").wait_for()
        user.page.reload()
        user.text("Waiting for a free worker").wait_for()
        user.text("Synthetic example").wait_for()
    user.text("The server is not answering").wait_for()
    with Server(tmp_path, port=port):
        assert user.headline().startswith("GENE0007 is prognostic")
        user.settle()
    user.errors = [text for text in user.errors if "net::ERR_" not in text]


def test_a_scan_that_a_script_sent_opens_as_a_scan(user, server, example):
    spec = {"kind": "cutpoint", "dataset": example["cutpoint"]["dataset"], "permutations": 99}
    user.open(f"/new/cutpoint?from={submit(server.client, spec)}")
    expect(user.page.get_by_role("radio", name="Every gene")).to_be_checked()


def test_a_job_is_changed_run_again_found_compared_and_deleted(user, server, example):
    first = submit(server.client, example["cutpoint"], name="Twin, plain")
    user.open(f"/jobs/{first}")
    user.headline()
    user.link("Change and run again").click()
    user.unfold("Adjust for clinical predictors")
    user.pick("Clinical predictors", "age")
    second = user.run("Run the test")
    before, after = (result_of(server.client, job)["spec"] for job in (first, second))
    assert after == before | {"covariates": ["age"]}
    user.button("Rename").click()
    user.fill({"Name": "Twin, adjusted"})
    user.page.keyboard.press("Enter")
    user.page.get_by_role("heading", name="Twin, adjusted").wait_for()

    user.link("Jobs").first.click()
    user.fill({"Search jobs": "twin"})
    expect(user.page.locator("tbody a")).to_have_text(["Twin, adjusted", "Twin, plain"])
    user.field("Compare Twin, plain").check()
    user.field("Compare Twin, adjusted").check()
    user.button("Compare the two").click()
    expect(user.page.locator(".headline")).to_have_count(2)
    differences = user.page.get_by_role("group", name="Settings that differ")
    expect(differences.get_by_role("cell")).to_have_text(["covariates", "–", "age"])

    user.link("Twin, plain").click()
    user.headline()
    user.settle()
    user.button("Delete").click()
    user.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(user.page.locator("tbody a")).to_have_text(["Twin, adjusted"])
    user.open(f"/jobs/{first}")
    user.link("Go to the start").wait_for()
    user.was_refused(404)
