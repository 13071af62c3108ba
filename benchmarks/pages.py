"""Runs benchmark modules and writes each one's section into a page under docs/."""

import importlib
import pkgutil
import re
import sys
import time

from filelock import FileLock

from benchmarks.cohorts import ROOT

SECTION = re.compile(r"<!-- (\w+) -->\n(.*?)(?=<!-- \w+ -->\n|\Z)", re.DOTALL)


def table(header, rows):
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def regenerate(package, page, introduction):
    """Rewrite the sections named on the command line, or all of them.

    A section is a module of `package` whose `section()` returns Markdown under a `##` heading.
    """

    def known():
        modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
        return [module.name for module in modules if not module.name.startswith("_")]

    path = ROOT / "docs" / page
    for name in sys.argv[1:] or known():
        start = time.monotonic()
        text = importlib.import_module(f"{package}.{name}").section().strip()
        print(f"{text}\n\n[{name}: {time.monotonic() - start:.0f} s]\n", flush=True)
        # Sections take minutes, so several may be regenerated at once.
        with FileLock(path.with_suffix(".lock")):
            sections = dict(SECTION.findall(path.read_text())) if path.exists() else {}
            sections[name] = text
            kept = [
                f"<!-- {key} -->\n{sections[key].strip()}" for key in known() if key in sections
            ]
            path.write_text("\n\n".join([introduction.strip(), *kept]) + "\n")
