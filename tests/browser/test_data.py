"""Uploads, outcomes, filters and users' own text."""

import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.services import result_of

pytestmark = pytest.mark.browser

MARKER = np.random.default_rng(1).permutation(40) + 1


def table(header, status=lambda i: int(i % 4 > 0), *more):
    """40 patients with times 1 to 40, every fourth one censored, and a shuffled marker."""
    lines = [[f"P{i}", i, status(i), MARKER[i - 1], *(m(i) for m in more)] for i in range(1, 41)]
    return [header, *(",".join(map(str, line)) for line in lines)]


def test_a_refused_upload_says_why_and_stores_nothing(user, server, save):
    before = server.client.get("/datasets").json()["total"]
    user.open("/datasets/new")
    user.button("Upload").click()
    expect(user.notes("Expression or genotypes")).to_contain_text("Choose a file")
    matrix = save("matrix.csv", ["gene,A,B,C", "G1,1.5,2.5,3.5", "G2,2.1,1.1,0.4"])
    user.upload(matrix, save("others.csv", ["id,os_months,status", "X,1,1", "Y,2,0", "Z,3,1"]))
    expect(user.page.locator(".error")).to_contain_text("others.csv")
    user.was_refused(422)
    assert server.client.get("/datasets").json()["total"] == before

    # The matrix is still chosen, so only the wrong file needs mending.
    right = save("right.csv", ["id,os_months,status", "A,1,1", "B,2,0", "Z,3,1"])
    user.field("Clinical table (optional)").set_input_files(right)
    user.button("Upload").click()
    user.text("2 patients matched between 3 samples and 3 clinical rows").wait_for()


def test_a_refusal_unfolds_the_reading_option_that_mends_it(user, save):
    lines = [f"P{i}\t{i}\t{i % 2}\t{i},{100 + i}" for i in range(1, 41)]
    user.open("/datasets/new")
    user.upload(save("commas.csv", ["id\tos_months\tstatus\tG1", *lines]))
    expect(user.field("Decimal mark")).to_be_focused()
    expect(user.notes("Decimal mark")).to_contain_text("commas.csv")
    user.was_refused(422)
    user.select("Decimal mark", "Comma: 1,5")
    user.button("Upload").click()
    user.text("20 events among 40 patients").wait_for()


def test_an_ambiguous_status_is_never_coded_until_the_user_says_how(user, server, save):
    user.open("/new/cutpoint")
    user.upload(save("cens.csv", table("id,time,censored,G1", lambda i: int(i % 4 == 0))))
    user.pick("Markers", "G1")
    user.text("some files mark the events and others the censored").wait_for()
    expect(user.page.locator(".ticks input:checked")).to_have_count(0)
    user.button("Run the test").click()
    expect(user.page.locator("[data-invalid]").first).to_be_focused()

    user.field("1 (10)").check()
    user.text("10 events among 40 patients").wait_for()
    user.field("1 (10)").uncheck()
    user.field("0 (30)").check()
    user.text("30 events among 40 patients").wait_for()
    user.select("Unit of time", "weeks")
    result = result_of(server.client, user.run("Run the test"))
    assert (result["events"], result["spec"]["dataset"]["time_unit"]) == (30, "week")


def test_choosing_another_time_takes_its_own_status_and_unit(user, save):
    header = "id,os_months,os_status,G1,rfs_days,rfs_status"
    more = lambda i: int(i % 4 > 0), lambda i: 20 * i, lambda i: i % 2
    user.open("/new/validation")
    user.upload(save("two.csv", table(header, *more)))
    user.button("Yes, use this outcome").click()
    user.text("30 events among 40 patients").wait_for()
    user.select("Follow-up time", "rfs_days")
    user.text("20 events among 40 patients").wait_for()
    expect(user.field("Unit of time").locator(":checked")).to_have_text("days")


def test_follow_up_comes_from_dates_once_their_order_is_told(user, save):
    lines = [f"P{i},01/01/2020,0{i % 9 + 1}/0{i % 7 + 2}/2021,{i % 2},{i}" for i in range(1, 41)]
    user.open("/new/validation")
    user.upload(save("dates.csv", ["id,diagnosis_date,last_follow_up_date,status,G1", *lines]))
    expect(user.field("Order of dates")).to_have_attribute("aria-invalid", "true")
    user.select("Order of dates", "Day first")
    user.text("20 events among 40 patients").wait_for()
    expect(user.field("Unit of time").locator(":checked")).to_have_text("days")


def test_a_filter_and_the_offer_of_log2_reach_the_job(user, server, save):
    counts = np.random.default_rng(2).lognormal(5, 2, 41).round()
    more = lambda i: int(i % 4 > 0), lambda i: counts[i], lambda i: "III" if i % 5 else "I"
    user.open("/new/cutpoint")
    user.upload(save("counts.csv", table("id,os_months,status,G1,G2,stage", *more)))
    user.text("untransformed counts").wait_for()
    user.field("Analyse the logarithms (log2)").check()
    user.unfold("Filter patients")
    user.select("Keep only some patients, by", "stage")
    user.button("Add filter").click()
    user.field("I (8)").uncheck()
    user.text("24 events among 32 patients").wait_for()
    user.pick("Markers", "G2")
    result = result_of(server.client, user.run("Run the test"))
    assert result["patients"] == 32
    assert np.isclose(2 ** result["markers"][0]["cut"], counts).any()

    # The cut is a logarithm, so the cohort that checks it must be read as logarithms too.
    user.button("Check this cut in another cohort").click()
    user.upload(save("more.csv", table("id,os_months,status,G1,G2,stage", *more)))
    expect(user.field("Analyse the logarithms (log2)")).to_be_checked()
    checked = result_of(server.client, user.run("Run the test"))
    assert (
        checked["markers"][0]["n_low"] == (counts[1:] <= round(2 ** checked["spec"]["cut"])).sum()
    )


def test_users_text_stays_text(user, server, save):
    genes, title = ["<b>x</b>", "=1+1", "__proto__", "A1BG.AS1"], '<b>"mine"</b> & $x$'
    more = lambda i: int(i % 4 > 0), *(lambda i, k=k: i * k % 41 for k in (7, 11, 13))
    user.open("/new/cutpoint")
    user.upload(save("<b>file.csv", table(",".join(["id,os_months,status", *genes]), *more)))
    for gene in genes:
        user.pick("Markers", gene)
    user.fill({"Name (optional)": title})
    job = user.run("Run the test")
    assert [row["marker"] for row in result_of(server.client, job)["markers"]] == genes
    user.headline()
    user.settle()
    expect(user.page.get_by_role("heading", level=1)).to_have_text(title)
    user.link("<b>file.csv").wait_for()
    assert not user.page.locator("b").count()

    with user.page.expect_download() as saved:
        user.link("CSV of Cuts and hazard ratios").click()
    assert "<" not in saved.value.suggested_filename
    cells = [row[0] for row in csv.reader(saved.value.path().read_text().splitlines())]
    assert cells[1:3] == ["<b>x</b>", "'=1+1"]
    user.link("<b>x</b>").click()
    figure = user.page.get_by_role("img", name="Survival by <b>x</b>").first.get_attribute("src")
    assert "&lt;b&gt;x&lt;/b&gt;" in user.page.request.get(server.url + figure).text()


def test_a_dataset_is_renamed_and_deleted(user, server, save):
    user.open("/datasets/new")
    user.upload(save("base.csv", table("id,os_months,status,G1")))
    user.button("Rename").click()
    user.fill({"Name": "Short-lived"})
    user.page.keyboard.press("Enter")
    user.page.get_by_role("heading", name="Short-lived").wait_for()
    user.button("Delete").click()
    user.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    user.page.wait_for_url("**/#/datasets")
    assert server.client.get("/datasets", params={"q": "Short-lived"}).json()["total"] == 0
