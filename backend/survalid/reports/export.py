"""Tables as CSV and xlsx, in which a user's text is never a formula."""

import codecs
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pydantic_core import to_json

from survalid.reports.view import Cell, Table, View

if TYPE_CHECKING:
    import pandas as pd
    from xlsxturbo.types import ColumnFormat, SheetOptions

MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html; charset=utf-8",
}

SHEET_ROWS = 100_000
"""Excel stops at 1,048,576 rows, but a sheet of that many would be a file of 300 MB."""

_CELL_CHARACTERS = 32_767
_CUT_SHORT = "… (the rest is in this table's CSV file)"
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_BLOCK = 128
"""Rows to write at a time: few enough to stay in the processor's cache."""


def to_csv(table: Table) -> bytes:
    """Every row of a table. Text that a spreadsheet would run gets a leading apostrophe."""
    # Without the byte-order mark, Excel misreads every name that is not ASCII.
    parts = [codecs.BOM_UTF8, _csv_lines([[label] for label in table.export(stop=0)])]
    for start in range(0, table.total_rows, _BLOCK):
        parts.append(_csv_lines(table.export(start, start + _BLOCK).values()))
    return b"".join(parts)


def _csv_lines(columns: Iterable[Sequence[Cell]]) -> bytes:
    """Joined here, as `csv.writer` would search every number for characters to quote."""
    rows = zip(*map(_csv_fields, columns), strict=True)
    return ("\r\n".join(map(",".join, rows)) + "\r\n").encode()


def _csv_fields(cells: Sequence[Cell]) -> list[str]:
    if set(map(type, cells)) in ({float}, {int}):
        # The same digits as `repr` gives, several times faster.
        return to_json(cells)[1:-1].decode().split(",")
    return [_csv_text(c) if isinstance(c, str) else "" if c is None else str(c) for c in cells]


def _csv_text(text: str) -> str:
    safe = f"'{text}" if _FORMULA.match(text) else text
    return '"' + safe.replace('"', '""') + '"' if _NEEDS_QUOTES.search(safe) else safe


def to_xlsx(view: View, key: str | None = None) -> bytes:
    """A sheet for each table, or for `key` alone, and one with the answer, methods and spec."""
    from xlsxturbo import dfs_to_xlsx

    wrapped: ColumnFormat = {"wrap_text": True, "align_vertical": "top"}
    grid: SheetOptions = {
        "header_format": {"bold": True, "wrap_text": True, "align_vertical": "top"},
        "freeze_panes": (1, 1),
        "column_widths": {"_all": 16},
    }
    prose: SheetOptions = {
        "header": False,
        "column_widths": {0: 22, 1: 110},
        "column_formats": {"label": {**wrapped, "bold": True}, "text": wrapped},
    }
    tables = view.tables if key is None else [view.table(key)]
    sheets = [(_sheet(table), table.key, grid) for table in tables]
    content = io.BytesIO()
    # Only in its constant-memory mode does the writer take "<r>…</r>" for text, and not for XML.
    dfs_to_xlsx(
        [*sheets, (_about(view), "About", prose)],
        content,
        constant_memory=True,
        compression_level=3,
    )
    return content.getvalue()


def _sheet(table: Table) -> "pd.DataFrame":
    import pandas as pd

    columns = {
        label: [_sheet_cell(cell) for cell in cells]
        for label, cells in table.export(stop=SHEET_ROWS).items()
    }
    if (more := table.total_rows - SHEET_ROWS) > 0:
        note = f"{more:,} more rows are in this table's CSV file."
        for position, cells in enumerate(columns.values()):
            cells.append(None if position else note)
    return pd.DataFrame(columns, dtype=object)


def _sheet_cell(cell: Cell) -> Cell:
    """Excel has no infinity or NaN, and no room for a long text."""
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else str(cell)
    if isinstance(cell, str) and len(cell) > _CELL_CHARACTERS:
        return cell[: _CELL_CHARACTERS - len(_CUT_SHORT)] + _CUT_SHORT
    return cell


def _about(view: View) -> "pd.DataFrame":
    import pandas as pd

    lines = [
        (view.title, view.headline),
        *(("Warning", warning) for warning in view.warnings),
        *(("Note", note) for note in view.notes),
        *((f"Sheet {table.key}", f"{table.title}. {table.caption}") for table in view.tables),
        ("Methods", view.methods),
        *(("Reference", reference) for reference in view.references),
    ]
    if source := view.provenance:
        lines += [
            ("Survalid version", source.version),
            ("Seed", str(source.seed)),
            ("Data checksum", source.checksum or ""),
            ("Command", source.command),
            ("spec.json", json.dumps(source.spec, ensure_ascii=False)),
        ]
    # A long text runs on over several rows.
    rows = [
        (label, text[start : start + _CELL_CHARACTERS])
        for label, text in lines
        for start in range(0, len(text), _CELL_CHARACTERS)
    ]
    return pd.DataFrame(rows, columns=["label", "text"])
