import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import survalid
from survalid.analyses.kinds import KINDS, analysis_type
from survalid.cli.questions import QUESTIONS

MARKER = "--marker GENE0007 --permutations 199 --set bootstraps=0 --seed 3"
SCHEDULE = '--median "2 years" --accrual "2 years" --follow-up "3 years"'
DESIGN = {"baseline": {"median": "2 years"}, "accrual": "2 years", "follow_up": "3 years"}


def numbers(result):
    """A result without what says where its data came from."""
    if not isinstance(result, dict):
        return result
    return {key: numbers(value) for key, value in result.items() if key not in ("spec", "checksum")}


@pytest.mark.parametrize(
    ("line", "call"),
    [
        (
            "cutpoint {files} --marker GENE0007 --permutations 199 --covariate age",
            lambda x, c: survalid.cutpoint(
                x, c, markers="GENE0007", permutations=199, covariates=["age"], seed=3
            ),
        ),
        (
            "validate {files} --top 2 --folds 3 --permutations 19 --filter sex=male",
            lambda x, c: survalid.validate(
                x,
                c,
                model={"top": 2},
                validation={"folds": 3, "permutations": 19},
                filters={"sex": "male"},
                seed=3,
            ),
        ),
        (
            f"sample-size {{files}} --effect GENE0007=0.7 {SCHEDULE} --size 60 --studies 20 "
            "--no-pilot-range",
            lambda x, c: survalid.sample_size(
                x,
                c,
                effects={"GENE0007": 0.7},
                sizes=[60],
                studies=20,
                pilot_uncertainty=None,
                seed=3,
                **DESIGN,
            ),
        ),
        (
            f"marker-size --hazard-ratio 2 {SCHEDULE} --size 60 --studies 20",
            lambda x, c: survalid.marker_size(
                hazard_ratio=2, sizes=[60], studies=20, seed=3, **DESIGN
            ),
        ),
    ],
    ids=["cutpoint", "validate", "sample-size", "marker-size"],
)
def test_flags_a_spec_and_python_give_the_same_numbers(command, files, cohort, line, call):
    flags = command(line.format(files=files) + " --seed 3 --workers 1 --json")
    assert flags.status == 0
    assert flags.err.endswith("Progress: 100%\n")
    result = json.loads(flags.out)
    Path("spec.json").write_text(json.dumps(result["spec"]))
    assert json.loads(command("run spec.json --workers 2 --json").out) == result
    assert numbers(call(*cohort).model_dump(mode="json")) == numbers(result)


def test_every_kind_has_a_command_whose_flags_are_fields_of_its_spec():
    assert sorted(question.kind for question in QUESTIONS) == sorted(KINDS)
    for question in QUESTIONS:
        schema = analysis_type(question.kind).spec_type.model_json_schema()
        for flag in question.flags:
            first, _, second = flag.path.partition(".")
            field = schema["properties"][first]
            if second:
                name = field.get("anyOf", [field])[0]["$ref"].rpartition("/")[2]
                assert second in schema["$defs"][name]["properties"], flag


def test_the_summary_leads_with_the_answer(command, files):
    done = command(f"cutpoint {files} {MARKER} --quiet")
    assert done.out.startswith("GENE0007 is prognostic")
    assert (done.status, done.err) == (0, "")


def test_a_signature_is_saved_and_scored(command, files):
    Path("genes.txt").write_text("GENE0007\r\n\r\nGENE0001\r\n", encoding="utf-16")
    line = f"validate {files} --folds 3 --permutations 19 --gene-list genes.txt --report fit.json"
    assert command(line).status == 0
    fit = survalid.load("fit.json")
    assert fit.spec.gene_list == ["GENE0007", "GENE0001"]
    survalid.save(fit, "signature.json", "signature")
    scored = [
        command(f"score {name} {files} --seed 1 --json") for name in ("fit.json", "signature.json")
    ]
    assert scored[0] == scored[1]
    assert json.loads(scored[0].out)["validated"]


def test_a_folder_gets_every_file_and_its_spec_runs_again(command, files):
    first = command(f"cutpoint {files} --marker GENE0007 --cut 8 --json --out out")
    names = {path.name for path in Path("out").iterdir()}
    assert {"report.html", "tables.xlsx", "markers.csv", "survival.svg", "survival.pdf"} < names
    assert json.loads(Path("out/result.json").read_text()) == json.loads(first.out)
    assert command("run out/spec.json --json").out == first.out


def test_a_closed_pipe_does_not_cost_the_files(files, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    line = f"cutpoint {files} {MARKER} --quiet --report result.json".split()
    command = Path(sys.executable).with_name("survalid")
    done = subprocess.run([command, *line], stdout=writer, stderr=subprocess.PIPE, cwd=tmp_path)
    os.close(writer)
    assert b"Traceback" not in done.stderr
    assert survalid.load(tmp_path / "result.json").markers[0].marker == "GENE0007"


def test_files_are_found_beside_the_spec_but_never_guessed(command, files):
    Path("sub").mkdir()
    for name in ("x.tsv", "clinical.csv"):
        Path(name).rename(f"sub/{name}")
    spec = {"kind": "cutpoint", "dataset": {"features": "x.tsv", "clinical": "clinical.csv"}}
    Path("sub/spec.json").write_text(json.dumps(spec), encoding="utf-8-sig")
    assert command("run sub/spec.json --check").status == 0
    Path("x.tsv").write_text("another file")
    assert "could mean" in command("run sub/spec.json --check").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run absent.json", "Cannot read absent.json"),
        ("run .", "Cannot read ."),
        ("run x.tsv", "x.tsv is not valid JSON"),
        ("run twice.json", "'kind' is given twice"),
        ("run list.json --seed 1", "A spec is a JSON object"),
        ("run uploaded.json", "means something only to its server"),
        ("report list.json", "does not hold the result"),
        ("report uploaded.json", "does not hold the result"),
        ("cutpoint absent.csv", "absent.csv"),
        ("cutpoint {files} --marker NOPE", "NOPE"),
        ("cutpoint {files} --time nope", "(see --time)"),
        ("cutpoint {files} --set permutation=5", "permutation: unknown field"),
        ("cutpoint {files} --set permutations", "FIELD=VALUE"),
        ("cutpoint {files} --permutations many", "--permutations"),
        ("cutpoint {files} --workers 0", "workers must be 1 or more"),
        ("cutpoint {files} --filter sex", "COLUMN=VALUE"),
        ("cutpoint {files} --report out.docx", "must end in one of"),
        ("cutpoint {files} --report absent/out.html", "there is no folder"),
        ("cutpoint {files} --report ./clinical.csv", "one of this job's inputs"),
        ("cutpoint {files} --out .", "is not empty"),
        ("cutpoint {files} --out x.tsv", "Cannot make the folder"),
        ("validate {files} --horizon 5", "give a number and a unit"),
        ("validate {files} --gene-list absent.txt", "Cannot read absent.txt"),
        ("score list.json {files}", "signature"),
        (f"sample-size x.tsv --effect GENE0007 {SCHEDULE}", "GENE=NUMBER"),
        (f"sample-size x.tsv --effect A=1 --effect A=2 {SCHEDULE}", "A is given two effects"),
        (f"sample-size x.tsv --effect GENE0007=big {SCHEDULE}", "effects.GENE0007"),
        ("example .", "is not empty"),
    ],
)
def test_bad_input_exits_with_2_names_its_cause_and_changes_nothing(command, files, line, cause):
    Path("twice.json").write_text('{"kind": "cutpoint", "kind": "validation"}')
    Path("list.json").write_text("[1]")
    Path("uploaded.json").write_text('{"kind": "cutpoint", "dataset": {"id": "7"}}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = command(line.format(files=files))
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert "Progress" not in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_limit_or_a_bad_setting_is_refused(command, files, monkeypatch):
    for value in ("0.0001", "soon"):
        monkeypatch.setenv("SURVALID_MAX_JOB_SECONDS", value)
        done = command(f"cutpoint {files}")
        assert done.status == 2
        assert "SURVALID_MAX_JOB_SECONDS" in done.err


def test_a_job_on_files_loads_no_library_that_it_does_not_need(files, tmp_path):
    line = f"cutpoint {files} {MARKER} --quiet".split()
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("survalid")]
    done = subprocess.run(
        [*command, *line], capture_output=True, text=True, cwd=tmp_path, check=True
    )
    loaded = {report.rpartition("|")[2].strip() for report in done.stderr.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"pandas", "matplotlib", "lifelines", "scipy.stats", "rich", "sqlalchemy"}


def test_help_and_import_load_nothing_heavy():
    code = "import sys, survalid.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"numpy", "pandas", "pydantic", "matplotlib", "sqlalchemy", "celery", "fastapi"}
    assert not heavy & set(loaded.stdout.split())
