"""Tables as CSV and xlsx, in which a user's text is never a formula."""

import csv
import io
import json
import math
import re
from itertools import islice
from typing import Any

from survalid.reports.view import Table, View

MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html; charset=utf-8",
}

SHEET_ROWS = 100_000
"""A workbook is built in memory, and Excel itself stops at about a million rows."""

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_CELL_CHARACTERS = 32_767


def to_csv(table: Table) -> bytes:
    """Every row of a table. Text that a spreadsheet would run gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in table._export()
    )
    # Without the byte-order mark, Excel misreads every name that is not ASCII.
    return text.getvalue().encode("utf-8-sig")


def to_xlsx(view: View, key: str | None = None) -> bytes:
    """A sheet for each table, or for `key` alone, and one with the answer, methods and spec."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        head = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for table in view.tables if key is None else [view.table(key)]:
            _fill(book.add_worksheet(table.key), table, head)
        about = book.add_worksheet("About")
        about.set_column(0, 0, 22, head)
        about.set_column(1, 1, 110, wrapped)
        lines = [
            (label, text[start : start + _CELL_CHARACTERS])
            for label, text in _about(view)
            for start in range(0, len(text), _CELL_CHARACTERS)
        ]
        for number, (label, text) in enumerate(lines):
            about.write_string(number, 0, label)
            about.write_string(number, 1, text)
    return content.getvalue()


def _fill(sheet: Any, table: Table, head: Any) -> None:
    rows = iter(table._export())
    labels = next(rows)
    for column, label in enumerate(labels):
        sheet.write_string(0, column, label, head)
    for number, row in enumerate(islice(rows, SHEET_ROWS), 1):
        for column, cell in enumerate(row):
            if cell is not None:
                _write(sheet, number, column, cell)
    if table.total_rows > SHEET_ROWS:
        more = f"{table.total_rows - SHEET_ROWS:,} more rows are in this table's CSV file."
        sheet.write_string(SHEET_ROWS + 1, 0, more)
    sheet.set_column(0, len(labels) - 1, 16)
    sheet.freeze_panes(1, 1)


def _write(sheet: Any, row: int, column: int, cell: str | float) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif not isinstance(cell, str) and math.isfinite(cell):
        sheet.write_number(row, column, cell)
    else:
        sheet.write_string(row, column, str(cell))


def _about(view: View) -> list[tuple[str, str]]:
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
    return lines
