"""A view as plain text, for a terminal."""

import re
import textwrap
from collections.abc import Sequence

from survalid.reports.view import Table, View
from survalid.reports.words import printable

WIDTH = 100


def to_text(view: View, *, full: bool = False) -> str:
    """The answer, its key numbers, notes and main table; `full` adds the rest but figures."""
    facts = [(fact.label, fact.value, fact.note) for fact in view.facts]
    blocks = [
        _wrapped(view.headline),
        _aligned(facts, [False] * 3),
        "\n".join(_wrapped(warning, "Warning: ") for warning in view.warnings),
        *map(_table, [table for table in view.tables if table.in_report][: None if full else 1]),
        "\n".join(_wrapped(note, "- ") for note in view.notes),
    ]
    if full:
        blocks += [_wrapped(view.methods), "\n".join(_wrapped(r, "- ") for r in view.references)]
    if source := view.provenance:
        blocks.append(f"Survalid {source.version}, seed {source.seed}")
    return "\n\n".join(block for block in blocks if block)


def _wrapped(text: str, lead: str = "") -> str:
    # A line must not break within "p = 0.01".
    joined = re.sub(" ([=<≤]) ", "\xa0\\1\xa0", printable(text))
    return textwrap.fill(
        joined,
        WIDTH,
        initial_indent=lead,
        subsequent_indent="  " if lead else "",
        break_long_words=False,
        break_on_hyphens=False,
    ).replace("\xa0", " ")


def _table(table: Table) -> str:
    lines = [[column.label for column in table.columns], *table.rows]
    text = _aligned(lines, [column.numeric for column in table.columns])
    more = table.total_rows - len(table.rows)
    return f"{printable(table.title)}\n{text}" + (f"\n... and {more:,} more rows" if more else "")


def _aligned(lines: Sequence[Sequence[str]], right: list[bool]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            printable(cell).rjust(width) if flush else printable(cell).ljust(width)
            for cell, width, flush in zip(line, widths, right, strict=True)
        ).rstrip()
        for line in lines
    )
