"""What is typed is what is sent, and a mistake is named beside its field."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.cohorts import ROOT
from survalid.analyses.kinds import KINDS, analysis_type
from tests.services import result_of


def test_every_field_of_every_spec_is_in_a_form():
    folders = [ROOT / "frontend/js" / name for name in ("questions", "data")]
    source = "".join(path.read_text() for folder in folders for path in folder.glob("*.js"))
    offered = set(re.findall(r'(?:name=|useField\(|column\()"(\w+)"', source))
    # Set by the page itself, by the dataset picker, and by the ticks of statuses.
    offered |= {"kind", "seed", "id", "event_value", "censored_values"}
    for kind in KINDS:
        schema = analysis_type(kind).spec_type.model_json_schema()
        parts = schema["$defs"].values()
        if kind == "scoring":  # Its other parts are those of the signature file.
            parts = [schema["$defs"]["DatasetRef"]]
        fields = {name for part in (schema, *parts) for name in part["properties"]}
        assert fields - offered == set(), kind


def sent(user, button):
    """The spec that the form submits. It is not run."""
    user.page.route("**/api/v1/jobs?*", lambda route: None)
    with user.page.expect_request(lambda r: "/jobs?" in r.url and r.method == "POST") as request:
        user.button(button).click()
    return request.value.post_data_json


@pytest.mark.browser
def test_errors_stand_beside_their_fields_and_nothing_typed_is_lost(user, server):
    user.open("/new/marker_size")
    user.button("Run the plan").click()
    expect(user.field("Hazard ratio")).to_be_focused()
    expect(user.notes("Median survival")).to_contain_text("This is needed")

    typed = {"Hazard ratio": "2,5", "Median survival": "3", "Enrolment lasts": "2"}
    typed |= {"Further follow-up": "1.50", "Patients in the high group": "100"}
    user.fill(typed)
    expect(user.notes("Hazard ratio")).to_contain_text("valid number")
    expect(user.notes("Patients in the high group")).to_contain_text("98%")
    for label, value in typed.items():
        expect(user.field(label)).to_have_value(value)
    user.page.reload()
    for label, value in typed.items():
        expect(user.field(label)).to_have_value(value)

    user.fill({"Hazard ratio": "2.5", "Patients in the high group": "29"})
    user.unfold("Advanced test settings")
    user.fill({"Significance level": "5"})
    user.text("Advanced test settings").click()
    user.button("Run the plan").click()
    expect(user.field("Significance level")).to_be_focused()

    user.fill({"Significance level": ""})
    user.choose("The power at sizes that I give")
    user.fill({"Numbers of patients": "60, 120", "Simulated studies": 100})
    user.text("Expected events among 120 patients").wait_for()
    result = result_of(server.client, user.run("Run the plan"))
    assert [point["n"] for point in result["curve"]] == [60, 120]
    assert (result["spec"]["share_high"], result["spec"]["alpha"]) == (0.29, 0.05)
    user.headline()


@pytest.mark.browser
def test_a_plan_with_no_pilot_sends_only_what_is_on_view(user):
    user.open("/new/sample_size")
    user.choose("I have no pilot yet")
    user.fill({"Genes to be measured": 200, "Prognostic genes": 4, "Hazard ratio of each": 2})
    user.choose("Hazard ratios")
    user.fill({"Prognostic genes": "G1, G2"})
    user.page.keyboard.press("Enter")
    user.fill({"Hazard ratio of G1": 2, "Hazard ratio of G2": 0.5, "Median survival": 9})
    user.choose("Genes not known yet")
    expect(user.field("Prognostic genes")).to_have_value("4")
    user.choose("Hazard ratios")
    user.choose("By the share event-free")
    user.fill({"Share event-free": 0.7})
    user.text("For 70%, type 70").wait_for()
    user.fill({"Share event-free": 70})
    user.fill({"At": 5, "Enrolment lasts": 18, "Further follow-up": 3, "Genes to keep": 2})
    user.field("Unit").nth(1).select_option("months")
    user.select("How genes are chosen", "Forward selection")
    user.unfold("Compare other models")
    user.button("Add a test").click()
    user.button("Add a test").click()
    user.fill({"Lost to follow-up": 7})
    user.field("Patients who build it").last.fill("50")
    user.button("Remove test 1").click()
    user.unfold("What if the assumptions")
    user.fill({"Other lengths of follow-up": "2 years, 5 years"})
    assert sent(user, "Run the plan") == {
        "kind": "sample_size",
        "synthetic": {"features": 200},
        "hazard_ratios": {"G1": 2, "G2": 0.5},
        "baseline": {"survival": 0.7, "at": "5 years"},
        "accrual": "18 months",
        "follow_up": "3 years",
        "loss_per_year": 0.07,
        "model": {"method": "forward"},
        "compare": {"validations": [{"scheme": "holdout", "train": 0.5}]},
        "what_if": {"follow_up": ["2 years", "5 years"]},
    }


@pytest.mark.browser
def test_gene_lists_classes_and_covariates_are_sent(user, example, tmp_path):
    classes = tmp_path / "classes.txt"
    classes.write_text("GENE0007\tkinase\nGENE0008\tkinase\n", encoding="utf-16")
    user.open(f"/new/validation?dataset={example['validation']['dataset']['id']}")
    user.pick("Clinical predictors to adjust for (optional)", "stage")
    user.fill({"Clinical predictors to adjust for (optional)": "age"})
    user.field("Genes to keep").focus()
    user.button("Test the signature").click()
    expect(user.text("This is not added yet")).to_be_focused()
    user.fill({"Clinical predictors to adjust for (optional)": ""})
    user.page.keyboard.press("Escape")
    user.unfold("Stability, gene lists")
    user.fill({"A gene list to compare with": "GENE0007\nGENE0123, GENE0007\n"})
    user.field("Functional classes").set_input_files(classes)
    user.text("A file of 2 lines").wait_for()
    spec = sent(user, "Test the signature")
    assert (spec["covariates"], spec["gene_list"]) == (["stage"], ["GENE0007", "GENE0123"])
    assert spec["gene_classes"] == "GENE0007\tkinase\nGENE0008\tkinase\n"


@pytest.mark.browser
def test_a_signature_that_does_not_fit_the_cohort_points_to_the_way_out(user, example, save):
    user.open(f"/new/scoring?dataset={example['validation']['dataset']['id']}")
    user.field("Signature").set_input_files(save("genes.csv", ["GENE0007,0.7"]))
    user.text("genes.csv could not be read").wait_for()
    user.field("Signature").set_input_files(save("s.json", ['{"GENE0007": 0.7, "ABSENT": 1}']))
    expect(user.notes("If genes are missing")).to_contain_text("ABSENT")
    user.select("If genes are missing", "Score without them")
    user.run("Score the cohort")
    user.headline()
    expect(user.page.locator(".notice.warning")).to_contain_text("ABSENT")
