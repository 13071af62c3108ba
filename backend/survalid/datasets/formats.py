"""The text formats that have a layout of their own: GEO series matrix, GCT and PLINK .raw."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, takewhile
from pathlib import Path

from survalid.datasets.grid import filled_rows, fit_rows, read_grid
from survalid.datasets.table import Row, Source, Table, build_table
from survalid.datasets.text import choose_delimiter, read_lines, refuse_oversized, split_lines
from survalid.datasets.wording import folded

_PLINK = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_GCT_BLANKS = {"", "na", "NA", "nan", "NaN", "-666"}
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 60, 2**22


def read_text(source: Source, path: Path) -> Table:
    """The table in a text file of any format, which its first lines tell."""
    with closing(read_lines(source, path)) as lines:
        return _read(source, path, lines)


def _read(source: Source, path: Path, lines: Iterator[str]) -> Table:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(head) > 2):
            break
    lines = chain(head, lines)
    first = next((line for line in head if line.strip()), "").lstrip('" ')
    if first.startswith("^"):
        raise source.error("this is a GEO SOFT file. Download the series matrix instead.")
    geo = re.match(r'!(?:Series|Sample)_\w+"?([\t,;])', first, re.IGNORECASE)
    delimiter = geo[1] if geo else choose_delimiter(head)
    refuse_oversized(source, path, delimiter)
    rows = split_lines(source, lines, delimiter)
    if geo:
        return _geo(source, filled_rows(rows), delimiter)
    if re.match(r"#1[.,][23]\b", first):
        return _gct(source, filled_rows(rows), delimiter)
    table = read_grid(source, rows, delimiter)
    if [name.upper() for name in table.names[:6]] == _PLINK:
        table.features_in, table.leading = "columns", 6
        # PLINK's codes for an unknown sex and phenotype
        for column, code in ((4, 0), (5, -9)):
            table.numbers[table.numbers[:, column] == code, column] = float("nan")
        if any(name.endswith("_HET") for name in table.names[6:8]):
            raise source.error("it has dominance columns. Export it with --recode A, not AD.")
    elif any(
        line.lstrip('" ').startswith("#STRING") for line in head
    ):  # cBioPortal's clinical files
        table.features_in, table.leading = "columns", len(table.names)
    return table


def _geo(source: Source, rows: Iterator[Row], delimiter: str) -> Table:
    about: list[list[str]] = []
    for _, row in rows:
        key = row[0].strip().lower()
        if key == "!series_matrix_table_begin":
            break
        if key.startswith("!sample_"):
            about.append([key.removeprefix("!sample_"), *map(str.strip, row[1:])])
    header = list(next(rows, (0, []))[1])
    if len(header) < 2:
        raise source.error("the series matrix ends before its table: the download is cut short.")

    def body() -> Iterator[Row]:
        for row in rows:
            if row[1][0].strip().lower() == "!series_matrix_table_end":
                return
            yield row
        raise source.error("the series matrix has no end marker: the download is cut short.")

    table = _matrix(source, header, body(), delimiter, leading=1)
    if not table.lines and source.role == "features":
        raise source.error(
            "this series matrix has no expression rows. GEO keeps RNA-seq values in a "
            "supplementary file: give that as the features, and this one as the clinical table."
        )
    table.about_samples = _characteristics(source, table.names[1:], about)
    return table


def _characteristics(source: Source, samples: list[str], about: list[list[str]]) -> Table:
    """Fields by their keys, because a sample that lacks one has the rest moved up a line."""
    columns: dict[str, list[str]] = {"geo_accession": samples}
    spelling: dict[str, str] = {}
    for kind, *cells in about:
        if kind not in ("title", "source_name_ch1") and not kind.startswith("characteristics"):
            continue
        for i, cell in enumerate(cells[: len(samples)]):
            for key, value in _fields(cell, kind):
                name = spelling.setdefault(folded(key), key)
                column = columns.setdefault(name, [""] * len(samples))
                column[i] = f"{column[i]}; {value}" if column[i] not in ("", value) else value
        source.check_values(len(columns) * len(samples))
    return _about(source, list(columns), list(columns.values()))


def _fields(cell: str, kind: str) -> list[tuple[str, str]]:
    if not kind.startswith("characteristics") or not re.search("[:=]", cell):
        return [(kind.removesuffix("_ch1"), cell)] if cell else []
    # Older series pack several fields into one cell.
    parts = [part for part in cell.split(";") if part.strip()]
    if not all(":" in part for part in parts):
        parts = [cell]
    # A key may explain its codes, as in "status (1: dead): 1", so brackets are passed over.
    pairs = [re.fullmatch(r"((?:\([^()]*\)|[^:(])*):(.*)", p, re.DOTALL) for p in parts]
    found = [
        pair.groups() if pair else part.partition(":" if ":" in part else "=")[::2]
        for pair, part in zip(pairs, parts, strict=True)
    ]
    return [(key.strip() or kind, value.strip()) for key, value in found]


def _gct(source: Source, rows: Iterator[Row], delimiter: str) -> Table:
    start = [list(row) for _, row in islice(rows, 3)]
    sizes = " ".join(start[1]).split() if len(start) == 3 else []
    if len(sizes) not in (2, 4) or not all(re.fullmatch("[0-9]{1,12}", size) for size in sizes):
        raise source.error("a GCT file needs its numbers of rows and columns, then a header.")
    genes, samples, gene_fields, sample_fields = map(int, (*sizes, "1", "0")[:4])
    source.check_values(genes * samples)
    header, leading = start[2], 1 + gene_fields
    top = list(fit_rows(source, header, islice(rows, sample_fields), []))
    # Real files overstate their rows of sample fields, which have no gene fields of their own.
    about = list(
        takewhile(lambda row: set(row[1:leading]) <= _GCT_BLANKS, (list(r) for _, r in top))
    )
    table = _matrix(source, header, chain(top[len(about) :], rows), delimiter, leading)
    found = len(table.lines), len(table.names) - leading
    if found != (genes, samples) or not genes * samples:
        raise source.error(
            f"line 2 promises {genes:,} rows and {samples:,} samples, but there are "
            f"{found[0]:,} and {found[1]:,}."
        )
    table.about_samples = _about(
        source,
        ["sample", *(row[0] for row in about)],
        [table.names[leading:], *(row[leading:] for row in about)],
    )
    return table


def _matrix(
    source: Source, header: list[str], rows: Iterator[Row], delimiter: str, leading: int
) -> Table:
    while len(header) > 1 and not header[-1].strip():
        header = header[:-1]
    warnings: list[str] = []
    table = build_table(source, header, fit_rows(source, header, rows, warnings), delimiter)
    table.features_in, table.leading, table.warnings = "rows", leading, warnings
    return table


def _about(source: Source, header: list[str], columns: list[list[str]]) -> Table:
    table = build_table(
        source, header, ((0, list(row)) for row in zip(*columns, strict=True)), "\t"
    )
    table.lines = []
    return table
