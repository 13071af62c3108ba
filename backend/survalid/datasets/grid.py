"""Finding the table among a file's lines: past its title, its padding and its footnotes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from survalid.arrays import Floats
from survalid.datasets.cells import MISSING, MISSING_NUMBER, to_numbers
from survalid.datasets.names import is_total
from survalid.datasets.table import Row, Source, Table, build_table
from survalid.datasets.wording import counted, folded, listed, quoted

_SAMPLE_ROWS, _SAMPLE_CELLS = 100, 2_000_000


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def read_grid(source: Source, rows: Iterable[Row], delimiter: str) -> Table:
    """The table in a plain text file or a sheet."""
    rest = filled_rows(rows)
    sample, cells = [], 0
    given = getattr(source.options, source.option("header_line"))
    for row in rest:
        if row[0] >= (given or 0):
            sample.append((row[0], list(row[1])))
            cells += len(row[1])
        if len(sample) >= _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(sample) > 2):
            break
    if not sample:
        raise source.error(f"there is nothing from line {given} on." if given else "it is empty.")
    start = 0 if given else _header_position([row for _, row in sample])
    (line, header), body = sample[start], sample[start + 1 :]
    if not body:
        raise source.error("there is a header, but no rows of data below it.")
    if margin := min(_first_filled(row) for _, row in sample[start:]):
        header, body = header[margin:], [(number, row[margin:]) for number, row in body]
        rest = filled_rows((number, row[margin:]) for number, row in rest)
    header = _aligned(source, [header[0].lstrip("# "), *header[1:]], [row for _, row in body])
    if not given and _is_data(header):
        raise source.error(
            f"line {line} holds values where the names of the columns should be. Add a header, "
            f"or set {source.option('header_line')}.",
            source.option("header_line"),
        )
    warnings: list[str] = []
    if _is_second_header(header, [row for _, row in body]):
        warnings.append(f"{source.name}: line {body.pop(0)[0]} was left out as a second header.")
    fitted = fit_rows(source, header, chain(body, rest), warnings)
    width = _extent(header)
    table = build_table(source, header[:width], fitted, delimiter)
    if not table.lines:
        raise source.error(f"no row has the {width:,} cells of the header on line {line}.")
    table.warnings += warnings
    return table


def fit_rows(
    source: Source, header: list[str], rows: Iterable[Row], warnings: list[str]
) -> Iterator[Row]:
    """Rows cut to the named columns. A row of another length would put cells under wrong names."""
    width = _extent(header)
    notes: list[Row] = []
    totals: list[str] = []
    unnamed: list[str] = []
    for line, row in rows:
        first, *following = start = list(row[:3])
        lone = width > 1 and not any(map(str.strip, following)) and _filled(row) == 1
        if lone and first.startswith("#"):
            continue
        if lone and first.strip() and (len(row) == 1 or " " in first.strip()):
            notes.append((line, row))  # a footnote, if no data follow
            continue
        if start[:2] == header[:2] and row[:width] == header[:width]:
            continue  # repeated where two exports were joined
        if is_total(first):
            totals.append(str(line))
            continue
        for number, cells in (*notes, (line, row)):
            if len(cells) != width:
                if len(cells) < width or _extent(list(cells)) > len(header):
                    raise source.error(
                        f"line {number}, which starts with {quoted(cells[0])}, has "
                        f"{counted(len(cells), 'cell')} and the header has {width:,}. The file "
                        "may be cut short, or a cell may hold the separator without quotes."
                    )
                unnamed += filter(str.strip, cells[width:])
            yield number, cells if len(cells) == width else cells[:width]
        notes.clear()
    if notes:
        text = listed((row[0] for _, row in notes), 3)
        warnings.append(f"{source.name}: the text below the table was left out: {text}.")
    if totals:
        warnings.append(f"{source.name}: left out the totals on line {', '.join(totals[:10])}.")
    if unnamed:
        warnings.append(f"{source.name}: cells under no name were left out: {listed(unnamed, 3)}.")


def _header_position(rows: list[list[str]]) -> int:
    """The first row that is about as full as any, and is no comment or heading over headings."""
    filled = [_filled(row) for row in rows]
    numeric = [_count_numbers(row) > 0 or row[-1].strip() == "NA" for row in rows]
    comment = [row[0].lstrip().startswith("#") for row in rows]
    for i, row in enumerate(rows[:-1]):
        above_names = not numeric[i + 1] and filled[i + 1] >= filled[i]
        above_comment = comment[i + 1] and row[0].strip() != "#"
        if comment[i] and (above_names or above_comment or numeric[i] or filled[i] < filled[i + 1]):
            continue
        narrow = filled[i] + (not row[0].strip()) <= max(filled) / 2
        if not narrow and not (above_names and filled[i] < filled[i + 1] and any(numeric)):
            return i
    return 0


def _aligned(source: Source, header: list[str], body: list[list[str]]) -> list[str]:
    """The header, with the cell that R leaves out above row names put back."""
    width = _extent(header)
    if not width:
        raise source.error("the header names no column.", source.option("header_line"))
    longer = sum(_extent(row) == width + 1 for row in body)
    if longer > len(body) / 2 and header[0].strip():
        if len(header) == width:
            return ["", *header]
        raise source.error(
            f"the column after {quoted(header[width - 1])} has values but no name, so the names "
            "may all stand one column too far left, as R writes them. Move them, or name it."
        )
    # With blanks for missing, the last column can be empty in most rows.
    if longer and len(header) == width and all(len(row) == width + 1 for row in body):
        return ["", *header]
    return header


def _is_second_header(header: list[str], body: list[list[str]]) -> bool:
    """Whether the first row gives units or the like: words above what are otherwise numbers."""
    first, rest = body[0], body[1:11]
    if len(rest) < 2 or _count_numbers(first):
        return False
    above = [
        folded(cell)
        for i, cell in enumerate(first[: min(len(header), 100)])
        if _count_numbers([row[i] for row in rest if i < len(row)]) > len(rest) / 2
    ]
    worded = [cell for cell in above if cell not in MISSING and cell not in MISSING_NUMBER]
    return len(worded) == len(above) > 1 or (any(above) and not first[0].strip())


def _is_data(header: list[str]) -> bool:
    """Whole numbers can name samples or genes; fractions and repeated numbers do not."""
    numbers = _numbers(header)
    odd = (numbers % 1 != 0).any() or len(set(numbers)) < len(numbers) or (numbers < 0).any()
    return bool(odd and len(numbers) >= _filled(header) / 2)


def _numbers(row: list[str]) -> Floats:
    numbers = to_numbers([cell.replace(",", ".") for cell in row[:1000]])
    return numbers[~np.isnan(numbers)]


def _count_numbers(row: list[str]) -> int:
    return len(_numbers(row))


def _filled(row: Sequence[str]) -> int:
    return len(row) - list(map(str.strip, row)).count("")


def _first_filled(row: list[str]) -> int:
    return next((i for i, cell in enumerate(row) if cell.strip()), 0)


def _extent(row: list[str]) -> int:
    """How many cells there are up to the last that is filled."""
    return next((i + 1 for i in range(len(row) - 1, -1, -1) if row[i].strip()), 0)
