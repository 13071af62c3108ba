import re
from pathlib import Path

import pytest

import survalid
from survalid.analyses.base import Chunk
from survalid.analyses.kinds import parse_result, parse_spec
from survalid.analyses.pipeline_spec import METHOD_FIELDS, ModelSpec
from survalid.analyses.study_design import Range
from survalid.reports.citations import WORKS
from survalid.reports.pipeline import building
from survalid.reports.render import image
from survalid.reports.view import View
from survalid.reports.views import marker_view, view_of
from survalid.runner.inputs import LocalData
from survalid.runner.local import open_job
from tests.reports.results import CLINICAL, EXPRESSION, NAMES, NOISE, TRUE, result, view


@pytest.mark.parametrize("name", NAMES)
def test_every_result_reads_as_finished_prose(name):
    shown = view(name)
    text = survalid.summary(shown, full=True) + " ".join(f.caption for f in shown.figures)
    assert shown.headline.endswith(".")
    assert not re.search(
        r"\b(None|nan|inf|True|False)\b(?! of the| disc| feat)|\{\w|[a-z]\.\.| [,;]", text
    )
    for parts in (shown.figures, shown.tables):
        keys = [part.key for part in parts]
        assert len(set(keys)) == len(keys)
        assert all(re.fullmatch(r"[a-z0-9-]+", key) for key in keys)
    assert all(len(row) == len(t.columns) for t in shown.tables for row in t.rows)
    cited = set(re.findall(r"\(([A-Z][^()]*, \d{4})\)", shown.methods))
    assert sorted(WORKS[work] for work in cited) == sorted(shown.references)


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_result_gives_the_same_view_and_its_spec_repeats_the_job(name):
    stored = parse_result(result(name).model_dump(mode="json"))
    shown = view_of(stored)
    assert shown.model_dump() == view(name).model_dump()
    assert View.model_validate_json(shown.model_dump_json()).model_dump() == shown.model_dump()
    assert parse_spec(shown.provenance.spec).model_dump() == stored.spec.model_dump()


@pytest.mark.parametrize(
    ("name", "verdict", "start"),
    [
        ("marker", "positive", "GENE0007 is prognostic (p"),
        ("noise marker", "negative", "There is no good evidence that GENE0501 is prognostic"),
        ("three groups", "positive", "GENE0007 is prognostic beyond age"),
        ("fixed cut", "positive", "GENE0007 is prognostic at the fixed cut"),
        ("cohorts", "positive", "GENE0007 is prognostic across 3 cohorts"),
        ("nothing cut", "negative", "No marker could be cut."),
        ("signature", "positive", "The signature validates (p = 0.025)."),
        ("empty signature", "negative", "The signature does not validate"),
        ("covariates", "positive", "The genes add to age and stage"),
        ("scored", "positive", "The signature validates in this cohort"),
        ("own patients", "neutral", "These patients trained the signature, so they cannot"),
        ("scored backwards", "negative", "The test is significant"),
        ("no outcomes", "neutral", "The signature puts 120 of 240 patients at high risk."),
        ("out of reach", "negative", "80% power is out of reach: with 40 patients"),
        ("pilot", "neutral", "The power to validate the signature is"),
    ],
)
def test_the_headline_gives_the_answer_whichever_way_it_falls(name, verdict, start):
    assert view(name).verdict == verdict
    assert view(name).headline.startswith(start)


def test_the_honest_ratio_leads_and_the_naive_one_is_marked():
    hr, shown = result("marker").markers[0].hr, view("marker")
    assert f"{hr.adjusted.estimate:.2f} times the hazard" in shown.headline
    assert {fact.role: fact.value for fact in shown.facts if fact.role != "plain"} == {
        "main": f"{hr.adjusted.estimate:.2f}",
        "biased": f"{hr.naive.estimate:.2f}",
    }
    assert shown.facts[3].note.endswith("events (os_status = dead)")


def test_a_marker_of_a_scan_is_judged_by_its_false_discovery_rate():
    scan, detail = result("scan"), result("marker").details[0]
    lucky = scan.markers[0].model_copy(update={"p": 0.01, "q": 0.3})
    shown = marker_view(scan, lucky, detail)
    assert shown.verdict == "negative"
    assert "p = 0.010, q = 0.30" in shown.headline


def test_a_marker_of_a_scan_does_not_take_the_warnings_about_others_for_its_own():
    scan = result("scan").model_copy(update={"warnings": ["X is odd."]})
    shown = marker_view(scan, scan.markers[0], result("marker").details[0])
    assert shown.warnings == ["From the whole job: X is odd."]


def test_a_chi_square_p_is_not_called_a_permutation_p():
    done = result("fixed cut")
    large = [done.markers[0].model_copy(update={"permutations": 0, "p": 1e-6})]
    methods = view_of(done.model_copy(update={"markers": large})).methods
    assert "chi-square distribution" in methods
    assert not re.search("ermutation|splitting", methods)
    assert "199 permutations" in view("fixed cut").methods


def test_the_test_is_called_by_its_name():
    assert view("signature").facts[0].note == "39 permutations"
    assert view("hold-out").facts[0].note == "score test"  # Its scores are not cut into groups.


def test_a_plan_states_its_size_its_events_and_the_pilot_range():
    plan = result("search")
    ranged = plan.model_copy(update={"pilot_range": Range(low=30, high=None)})
    assert view_of(ranged).headline == (
        f"You need {plan.n} patients (about {plan.at_n.events:.0f} events) for 80% power to "
        "validate the signature. With another pilot this could be 30 to more than 2,000."
    )


@pytest.mark.parametrize("name", ["search", "signature", "marker size"])
def test_a_partial_result_has_its_figure_and_gives_no_answer(name):
    data = LocalData(Path(), {None: (EXPRESSION[TRUE + NOISE], CLINICAL)})
    job, done = open_job(result(name).spec.model_dump(), data), []
    job.prepare()
    while tasks := job.preview(done) is None and job.plan(done):
        done += [Chunk(task, job.run(task)) for task in tasks]
    shown = view_of(job.preview(done), partial=True)
    assert (shown.partial, shown.verdict, shown.facts, shown.methods) == (True, "neutral", [], "")
    assert [image(figure, "svg")[:5] for figure in shown.figures] == [b"<?xml"]


def test_the_methods_follow_the_settings():
    assert (
        "10-fold cross-validation, stratified by event, repeated 2 times"
        in view("noise signature").methods
    )
    assert "permutation" not in view("hold-out").methods
    assert "199 permutations" in view("marker").methods
    assert "maximise" not in view("fixed cut").methods
    assert "kept its width" not in view("three groups").methods
    assert "were shrunk" in view("pilot").methods


@pytest.mark.parametrize("method", METHOD_FIELDS)
def test_every_setting_of_a_model_changes_its_description(method):
    changes = {"top": 7, "screen": "score", "screen_alpha": 0.02, "entry_alpha": 0.03}
    changes |= {"max_features": 9, "nested": False, "l1_ratio": 0.3, "penalty": 2, "inner_folds": 4}
    base = {"method": method, "screen": "likelihood_ratio", "top": "auto"}
    for field in METHOD_FIELDS[method]:
        changed = ModelSpec(**base | {field: changes[field]})
        assert building(changed) != building(ModelSpec(**base)), field


def test_an_uploaded_dataset_is_repeated_from_its_files():
    done = result("marker").model_copy(deep=True)
    done.spec.dataset.id = "7"
    source = view_of(done, files={"7": {"features": "x.tsv", "clinical": None}}).provenance
    assert source.command == "survalid run spec.json"
    assert source.spec["dataset"]["features"] == "x.tsv"
    assert not {"id", "clinical"} & source.spec["dataset"].keys()
    assert view("marker").provenance.command.startswith("survalid.run(")


def test_an_unknown_figure_is_refused_with_the_choices():
    with pytest.raises(survalid.InputError, match="survival, profile"):
        view("marker").figure("pie")
