import shlex
from typing import NamedTuple

import pytest

from survalid.cli.main import main
from survalid.datasets.example import frames


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(shlex.split(line))
        return Finished(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def cohort():
    """(expression, clinical) with twelve genes, of which GENE0007 is prognostic."""
    expression, clinical = frames()
    return expression.iloc[:, :12], clinical


@pytest.fixture
def files(cohort, tmp_path):
    """The cohort in the folder where `command` runs."""
    cohort[0].T.to_csv(tmp_path / "x.tsv", sep="\t", index_label="gene")
    cohort[1].to_csv(tmp_path / "clinical.csv")
    return "x.tsv --clinical clinical.csv"
