"""Excel workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from survalid.datasets.cells import decimal_mark, to_numbers
from survalid.datasets.grid import read_grid
from survalid.datasets.rows import TypedRow
from survalid.datasets.spelling import cell_text
from survalid.datasets.table import Source, Table
from survalid.datasets.wording import find, listed, quoted

_DAMAGED = "the workbook is damaged, cut short or locked with a password."
_CELL = re.compile(rb' r="([A-Z]{1,3}+)(\d{1,9}+)"[^>/]{0,80}+>')  # one that is not empty
# A sheet is held whole while it is read, at four times the memory of its numbers.
_CELL_COST = 4


def read_workbook(source: Source, path: Path) -> Table:
    option = source.option("sheet")
    wanted = getattr(source.options, option)
    _check_archive(source, path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            choices = sheets
            if wanted is not None:
                known = book.sheet_names
                choices = [known[find(wanted, known, "sheet", f"dataset.{option}")]]
            sheet = _first_table(
                book.get_sheet_by_name(n, load_merged_cells=False) for n in choices
            )
    except CalamineError as error:
        raise source.error(_DAMAGED) from error
    if sheet is None:
        raise source.error("the sheet is empty.", option)
    # Numbers that were stored as text have a decimal mark, and the others are given the same.
    typed = (
        cell for row in islice(sheet.iter_rows(), 100) for cell in row if isinstance(cell, str)
    )
    mark = source.options.decimal or decimal_mark(typed, "", source.name)
    as_row = _with_commas if mark == "comma" else TypedRow
    rows = enumerate(map(as_row, sheet.iter_rows()), 1)
    options = source.options.model_copy(update={"decimal": mark})
    table = read_grid(replace(source, options=options), rows, "")
    table.source = source
    used = {sheet.name, source.options.clinical_sheet}
    if wanted is None and (others := [name for name in sheets if name not in used]):
        table.warnings.append(
            f"{source.name}: the sheet {quoted(sheet.name)} was read. Set {option} to read "
            f"another: {listed(others)}."
        )
    return table


def _first_table(sheets: Iterable[CalamineSheet]) -> CalamineSheet | None:
    """The first sheet that is more than a cover or a page of notes, or else the first of those."""
    notes = None
    for sheet in (sheet for sheet in sheets if sheet.height):
        top = [cell_text(cell) for row in islice(sheet.iter_rows(), 30) for cell in row[:100]]
        if min(sheet.height, sheet.width) > 1 and np.isfinite(to_numbers(top)).sum() > 3:
            return sheet
        notes = notes or sheet
    return notes


def _with_commas(values: Sequence[object]) -> list[str]:
    return [
        cell_text(v).replace(".", ",") if isinstance(v, float) else cell_text(v) for v in values
    ]


def _check_archive(source: Source, path: Path) -> None:
    """Refuse what would not fit, before the reader lays out a grid up to the farthest cell."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) > source.limits.max_unpacked_bytes:
                raise source.past_limit("it unpacks to more bytes than", "max_unpacked_bytes")
            if not any(member.filename.startswith("xl/") for member in members):
                raise source.error("this archive is not an xlsx workbook. Unpack it first.")
            for member in members:
                with archive.open(member) as file:
                    height = width = 0
                    piece = b""
                    while more := file.read(2**20):
                        piece = piece[-200:] + more
                        if cells := _CELL.findall(piece):
                            height = max(height, *map(int, {row for _, row in cells}))
                            width = max(width, *map(_position, {column for column, _ in cells}))
                            source.check_values(_CELL_COST * height * width)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
        raise source.error(_DAMAGED) from error


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
