"""The examples in the docs, for tests to run as they stand."""

import re

from tests.services import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def example(heading, language, name="api"):
    """The first block of code in this language under a heading."""
    return re.search(rf"# {heading}\n.*?```{language}\n(.*?)```", page(name), re.DOTALL)[1]
