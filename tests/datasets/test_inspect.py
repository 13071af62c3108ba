import json

import pytest

from survalid.cli.main import main
from survalid.datasets import example


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as end:
        main(["inspect", *arguments])
    return end.value.code, *capsys.readouterr()


def test_inspect_says_what_was_read_whatever_the_order_of_files(tmp_path, capsys):
    ref = example.write(tmp_path)
    status, out, _ = run(capsys, ref.clinical, ref.features, "--json")
    found = json.loads(out)
    assert (status, found["patients"], found["features"], found["warnings"]) == (0, 240, 1000, [])
    assert "os_months" in found["columns"]
    _, out, _ = run(capsys, ref.features, ref.clinical, "--filter", "centre=north")
    assert f"{example.dataset().clinical['centre'].count('North')} patients" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.csv"], "no file at absent.csv"), (["a", "--set", "shet=1"], "shet: unknown field")],
)
def test_bad_input_ends_with_status_2(capsys, arguments, cause):
    status, _, error = run(capsys, *arguments)
    assert status == 2
    assert cause in error
