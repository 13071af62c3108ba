import re
from pathlib import Path

import pytest

import survalid
from benchmarks.cohorts import ROOT
from docs.references import pages
from survalid.datasets import example

DOCS = ROOT / "docs"
TUTORIALS = sorted(f"docs/tutorials/{path.name}" for path in (DOCS / "tutorials").glob("*.md"))
WITH_EXAMPLES = ["README.md", "docs/cli.md", "docs/python.md", *TUTORIALS]


def blocks(page):
    return re.findall(
        r"^```(sh|python|json)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S
    )


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(page, command, monkeypatch):
    if page.endswith("sample-size.md"):
        # A search takes time in proportion to the genes. These still hold the prognostic ones.
        monkeypatch.setattr(example, "GENES", 460)
    names = {}
    assert blocks(page)
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            line, _, target = line.partition(" > ")
            assert line.startswith("survalid ")
            done = command(line.removeprefix("survalid "))
            assert done.status == 0, (line, done.err)
            if target:
                Path(target).write_text(done.out, "utf-8")


def test_the_example_spec_is_valid(command):
    Path("spec.json").write_text(blocks("docs/specs.md")[0][1])
    assert [command(line).status for line in ("example demo", "run spec.json --check")] == [0, 0]


def test_the_references_are_in_step_with_the_code():
    for path, text in pages().items():
        assert path.read_text("utf-8") == text, "run `python docs/references.py`"


def test_every_python_function_is_documented():
    listed = re.findall(r"^\| `(\w+)\(", (DOCS / "python.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(set(survalid.__all__) - {"InputError", "__version__"})


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *DOCS.rglob("*.md")]:
        for link, anchor in re.findall(
            r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
        ):
            target = page.parent / link if link else page
            if not target.exists():
                broken.append((page.name, link))
            elif anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                if anchor not in [
                    re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
                ]:
                    broken.append((page.name, f"{link}#{anchor}"))
    assert broken == []
