"""Text files, plain or gzipped, as rows of cells."""

import codecs
import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, cast

import chardet

from survalid.datasets.table import Row, Source

_DELIMITERS = "\t;,| "
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_HEAD_BYTES = 2**24
_LONGEST_LINE = 2**28


def read_lines(source: Source, path: Path, packed: bool) -> Generator[str, None, None]:
    """The file's lines, decoded, each ending in a line feed whatever it ended in."""
    number = 0
    try:
        with cast("IO[bytes]", gzip.open(path)) if packed else path.open("rb") as file:
            encoding = source.options.encoding or _encoding(source, file.read(_HEAD_BYTES))
            file.seek(0)
            text = io.TextIOWrapper(file, encoding=encoding)
            longest = min(_LONGEST_LINE, source.limits.max_unpacked_bytes + 1)
            while line := text.readline(longest):
                number += 1
                if packed and file.tell() > source.limits.max_unpacked_bytes:
                    raise source.past_limit("it unpacks to more bytes than", "max_unpacked_bytes")
                if len(line) == _LONGEST_LINE or "\0" in line:
                    raise source.error(f"line {number} is not text: the file may be damaged.")
                yield line.lstrip("\ufeff")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise source.error("the gzip file is damaged or cut short.") from error
    except (UnicodeError, LookupError) as error:
        raise source.error(
            f"it cannot be read as {encoding} text. Save it as UTF-8, or set encoding.", "encoding"
        ) from error


def _encoding(source: Source, head: bytes) -> str:
    found = chardet.detect(head, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise source.error(
            "it is not a table that Survalid reads: text (plain or gzipped), a workbook or Parquet."
        )
    return "utf-8" if codecs.lookup(found).name == "ascii" else found


def split_lines(source: Source, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Each line's cells. A quoted cell may run over several lines."""
    rest, read = iter(lines), 0
    for line in rest:
        number = read = read + 1
        if '"' not in line:
            yield number, _split(line, delimiter)
            continue
        first = line.strip(" \n") if delimiter == " " else line
        reader = csv.reader(chain([first], rest), delimiter=delimiter, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise source.error(f"a quotation mark on line {number} is never closed.") from error
        read += reader.line_num - 1
        # Swallowed rows would vanish without a trace, whereas a real note holds no such row.
        if reader.line_num > 1 and any(
            "\n" in cell and cell.count(delimiter) >= max(2, line.count(delimiter))
            for cell in cells
        ):
            raise source.error(f"a quotation mark on line {number} is not closed on that line.")
        yield number, cells


def _split(line: str, delimiter: str) -> list[str]:
    return line.split() if delimiter == " " else line.removesuffix("\n").split(delimiter)


def choose_delimiter(lines: list[str]) -> str:
    """The separator that gives the most lines the same number of cells."""
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    # What stands in quotes separates nothing.
    lines = ["q".join(line.split('"')[::2]) for line in lines]

    def agreement(delimiter: str) -> float:
        rows = [_split(line, delimiter) for line in lines]
        if delimiter == " ":  # a space beside another separator is only padding
            rows = [row for row, line in zip(rows, lines, strict=True) if not _padded(line)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        width, count = widths.most_common(1)[0]
        # Decimal commas are as regular as separators, but the header has none of them.
        header = any(len(row) in (width, width - 1) and _is_names(row) for row in rows)
        return count + (widths[width - 1] > 0) + header * len(lines) / 2

    best = max(_DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def _padded(line: str) -> bool:
    return any(mark in line for mark in ("\t", ";", ", ", " ,", "| "))


def _is_names(row: list[str]) -> bool:
    cells = [cell.strip() for cell in row[:100] if cell.strip()]
    return len(cells) > 1 and all(cell[0] not in "0123456789-+." for cell in cells)
