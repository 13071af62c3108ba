"""Tables as CSV and xlsx, in which a user's text is never a formula."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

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


def to_csv(table: Table) -> bytes:
    """Every row of a table. Text that a spreadsheet would run gets a leading apostrophe."""
    content, columns = io.StringIO(), table.export()
    writer = csv.writer(content)
    writer.writerow(_defused(columns))
    writer.writerows(zip(*map(_defused, columns.values()), strict=True))
    # Without the byte-order mark, Excel misreads every name that is not ASCII.
    return content.getvalue().encode("utf-8-sig")


def _defused(cells: Iterable[Cell]) -> list[Cell]:
    return [
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells
    ]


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
        for label, cells in table.export(SHEET_ROWS).items()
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
