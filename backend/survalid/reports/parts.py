"""Builds a view's tables and figures, leaving the costly work until it is asked for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from survalid.reports.view import Cell, Figure, Heading, Table
from survalid.reports.words import MISSING, span

SHOWN_ROWS = 25
_BLOCK = 128
_WHOLE_UP_TO = 60

Row = TypeVar("Row")


@dataclass(frozen=True)
class Column(Generic[Row]):
    """How to get a value from a row, and how to write it if it is a number."""

    label: str
    value: Callable[[Row], Any]
    write: Callable[[Any], str] | None = None
    interval: bool = False
    """An interval is one column to read, and three to export."""
    shown: bool = True
    """False keeps a column for the exports alone."""

    def text(self, row: Row) -> str:
        value = self.value(row)
        if value is None:
            return MISSING
        if self.write is None:
            return ("yes" if value else "no") if isinstance(value, bool) else str(value)
        if self.interval:
            return f"{self.write(value.estimate)} ({span(value, self.write)})"
        return self.write(value)

    def export(self, rows: Sequence[Row]) -> dict[str, list[Cell]]:
        values = list(map(self.value, rows))
        if not self.interval:
            return {self.label: values}
        return {
            self.label: [each and each.estimate for each in values],
            f"{self.label}, 95% CI low": [each and each.low for each in values],
            f"{self.label}, 95% CI high": [each and each.high for each in values],
        }


def field(
    label: str,
    path: str,
    write: Callable[[Any], str] | None = None,
    *,
    interval: bool = False,
    shown: bool = True,
) -> Column[Any]:
    """The column of an attribute, such as "hr.adjusted"."""
    return Column(label, attrgetter(path), write, interval, shown)


def table(
    key: str,
    title: str,
    caption: str,
    rows: Sequence[Row],
    columns: Sequence[Column[Row]],
    highlight: int | None = None,
) -> Table:
    """A table without the columns that are empty in every row. Only a long one is cut short."""
    first = rows if len(rows) <= _WHOLE_UP_TO else rows[:SHOWN_ROWS]
    filled = [c for c in columns if any(c.value(row) is not None for row in rows)]
    shown = [column for column in filled if column.shown]

    def export(limit: int | None) -> dict[str, list[Cell]]:
        wanted, cells = rows[:limit], defaultdict[str, list[Cell]](list)
        # A few rows at a time, which then stay in the processor's cache for all their columns.
        for start in range(0, max(len(wanted), 1), _BLOCK):
            for column in filled:
                for label, block in column.export(wanted[start : start + _BLOCK]).items():
                    cells[label] += block
        return dict(cells)

    made = Table(
        key=key,
        title=title,
        caption=caption,
        columns=[
            Heading(label=c.label + " (95% CI)" * c.interval, numeric=c.write is not None)
            for c in shown
        ],
        rows=[[column.text(row) for column in shown] for row in first],
        total_rows=len(rows),
        highlight=highlight,
    )
    made._export = export
    return made


def figure(key: str, title: str, caption: str, drawer: str, *args: Any, **options: Any) -> Figure:
    """A figure by `drawer`, "module:function" in `figures`: by name, as matplotlib loads slowly."""
    made = Figure(key=key, title=title, caption=caption)
    made._draw = lambda: resolve_name(f"survalid.reports.figures.{drawer}")(*args, **options)
    return made
