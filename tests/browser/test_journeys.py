"""Each question from upload to answer on real cohorts, as a user would go about it."""

import json

import pytest
from playwright.sync_api import expect

import survalid
from benchmarks.cohorts import files
from benchmarks.plans import BEER
from tests.services import result_of

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("shared")]


def start(user, question):
    user.page.get_by_role("region", name=question).get_by_role("link").click()


def download(user, link):
    with user.page.expect_download() as saved:
        user.link(link).click()
    return saved.value.path()


def test_a_plan_from_a_pilot_gives_the_same_size_as_python(user, server):
    start(user, "How many patients do I need?")
    user.upload(**files("beer2002"))
    user.text("24 events among 86 patients").wait_for()
    user.choose("Log hazard ratios")
    for gene, effect in BEER["effects"].items():
        user.pick("Prognostic genes", gene)
        user.fill({f"Log hazard ratio of {gene}": effect})
    user.choose("By a hazard rate")
    user.select("Per", "month")
    user.unfold("Advanced test settings")
    user.unfold("Random seed")
    user.fill({"Hazard": 0.004684, "Enrolment lasts": 2, "Further follow-up": 3})
    user.fill({"Permutations": 100, "Seed": 1})
    user.text("Expected events per 100 patients").wait_for()
    job = user.run("Run the plan")

    headline = user.headline()
    user.settle()
    spec = {"kind": "sample_size", "seed": 1, "dataset": files("beer2002")}
    in_python = survalid.run(BEER | spec)
    assert headline.startswith(f"You need {in_python.n} patients")
    assert result_of(server.client, job)["curve"] == in_python.model_dump(mode="json")["curve"]
    assert headline in download(user, "Download the report").read_text().replace("&#39;", "'")


def test_a_signature_is_validated_and_then_applied_to_another_cohort(user, server):
    start(user, "Does my signature hold?")
    user.upload(**files("lenz2008_chop"))
    user.text("105 events among 181 patients").wait_for()
    user.unfold("Advanced test settings")
    user.fill({"Genes to keep": 5, "Permutations": 99, "Judge predictions at": 3})
    user.text("Time to run").wait_for()
    trained = result_of(server.client, user.run("Test the signature"))
    assert f"{trained['c_index']['estimate']:.2f}" in user.headline()
    assert (len(trained["signature"]), trained["spec"]["horizon"]) == (5, "3 years")
    signature = json.loads(download(user, "Download the signature").read_text())
    assert signature == trained["signature_file"]

    user.link("Apply it to another cohort").click()
    user.text("A signature of 5 genes, fitted to 181 patients").wait_for()
    user.upload(**files("lenz2008_rchop"))
    user.text("60 events among 233 patients").wait_for()
    scored = result_of(server.client, user.run("Score the cohort"))
    assert user.headline().startswith("The signature validates in this cohort")
    expect(user.page.locator(".facts")).to_contain_text(f"{scored['c_index']['estimate']:.2f}")
    assert (scored["patients"], scored["spec"]["signature"]) == (233, signature)
    user.settle()


def test_a_marker_shows_its_honest_ratio_first_and_marks_the_naive_one(user, shared):
    start(user, "Is this marker prognostic?")
    user.upload(shared / "data/seqc_neuroblastoma/stage4s_e2f.csv")
    user.text("12 events among 48 patients").wait_for()
    user.pick("Markers", "E2F1")
    user.run("Run the test")
    assert user.headline().startswith("There is no good evidence that E2F1 is prognostic")
    expect(user.page.locator(".facts > div").first).to_contain_text("Adjusted hazard ratio")
    expect(user.page.locator(".facts .biased")).to_contain_text("(biased)5.86")
    user.settle()
    assert download(user, "PDF of Survival by E2F1").read_bytes().startswith(b"%PDF")
    assert "E2F1,48,12,12.93,15,33" in download(user, "CSV of Cuts and hazard ratios").read_text()

    user.button("Check this cut in another cohort").click()
    expect(user.field("Cut")).to_have_value("12.93")
    user.button("Remove E2F1").wait_for()


def test_a_geo_file_goes_to_a_scan_whose_table_searches_sorts_and_opens(user, server, shared):
    start(user, "Is this marker prognostic?")
    user.upload(shared / "data/imports/geo/GSE19161_series_matrix.txt.gz")
    user.text("32 events among 61 patients").wait_for()
    user.choose("Every gene")
    rows = result_of(server.client, user.run("Run the test"))["markers"]
    names = user.page.get_by_role("group", name="Cuts and hazard ratios").get_by_role("link")
    expect(names).to_have_text([row["marker"] for row in rows[:25]])
    user.button("Next").click()
    expect(names).to_have_text([row["marker"] for row in rows[25:50]])
    user.button("Cut").click()
    expect(names.first).to_have_text(min(rows, key=lambda row: row["cut"])["marker"])
    user.button("Cut").click()
    expect(names.first).to_have_text(max(rows, key=lambda row: row["cut"])["marker"])

    user.button("Adjusted HR (95% CI)").click()
    safest = min(rows, key=lambda row: row["hr"]["adjusted"]["estimate"])
    expect(names.first).to_have_text(safest["marker"])

    wanted = max((row["marker"] for row in rows[100:]), key=len)
    user.fill({"Search markers": wanted})
    expect(names).to_have_text([wanted])
    names.click()
    user.text(f"Survival by {wanted}").wait_for()
    assert wanted in user.headline()
    user.settle()
    user.page.go_back()
    expect(names).to_have_text([wanted])


def test_a_cbioportal_study_reports_its_matching_and_asks_which_outcome(user, server, shared):
    study = shared / "data/imports/cbioportal_brca_tcga"
    start(user, "Is this marker prognostic?")
    user.upload(next(study.glob("*expression*")), next(study.glob("*patient*")))
    user.page.locator(".matching summary").first.click()
    expect(user.page.locator(".matching .names").first).to_contain_text("TCGA-")
    user.choose("Every gene")
    user.button("Run the test").click()
    expect(user.text("Confirm this outcome")).to_be_focused()
    user.button("Yes, use this outcome").click()
    expect(user.button("Yes, use this outcome")).to_have_count(0)
    result = result_of(server.client, user.run("Run the test"))
    assert (result["spec"]["dataset"]["time"], result["events"]) == ("OS_MONTHS", 63)
    user.headline()


def test_cohorts_in_separate_files_are_pooled(user, server):
    user.open("/new/cutpoint")
    user.choose("Several cohorts, each in its own files")
    for number, (name, events) in enumerate({"chop": 105, "rchop": 60}.items(), 1):
        cohort = user.page.get_by_role("group", name=f"Cohort {number}")
        user.upload(**files(f"lenz2008_{name}"), within=cohort)
        cohort.get_by_text(f"{events} events among").wait_for()
        cohort.get_by_label("Name in the results").fill(name)
        user.page.keyboard.press("Tab")
    user.field("Markers").click()
    user.page.get_by_role("listbox").get_by_role("option").first.click()
    result = result_of(server.client, user.run("Run the test"))
    assert [(row["cohort"], row["events"]) for row in result["markers"]] == [
        ("chop", 105),
        ("rchop", 60),
    ]
    assert f"{result['pooled'][0]['hr']['estimate']:.2f}" in user.headline()
    user.settle()
