"""Text files, plain or gzipped, as rows of cells."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

import chardet
import numpy as np

from survalid.datasets.cells import MISSING, to_numbers
from survalid.datasets.table import Row, Source

_DELIMITERS = "\t;,| "
_PADDED = re.compile(r"\t|[,;|] ")  # a space beside another separator is only padding
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_GZIP = b"\x1f\x8b"
_HEAD_BYTES = 2**24
_LONGEST_LINE = 2**26
_LINE_COST = 20  # values' worth of memory and time


@contextmanager
def _opened(source: Source, path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        packed = file.peek(2).startswith(_GZIP)
        try:
            yield cast("IO[bytes]", gzip.GzipFile(fileobj=file)) if packed else file
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise source.error("the gzip file is damaged or cut short.") from error


def _check_unpacked(source: Source, file: IO[bytes]) -> None:
    if isinstance(file, gzip.GzipFile) and file.tell() > source.limits.max_unpacked_bytes:
        raise source.past_limit("it unpacks to more bytes than", "max_unpacked_bytes")


def read_lines(source: Source, path: Path) -> Generator[str, None, None]:
    """The file's lines, decoded, each ending in a line feed whatever it ended in."""
    most_lines = max(2**21, source.limits.max_values // _LINE_COST)
    with _opened(source, path) as file:
        buffered = io.BufferedReader(cast("io.RawIOBase", file), _HEAD_BYTES)
        head = buffered.peek()
        _check_unpacked(source, file)
        if head[257:262] == b"ustar":
            raise source.error("this is a tar archive. Unpack it, and give the files inside.")
        encoding = source.options.encoding or _encoding(source, head)
        known_lines = head.count(b"\n")
        try:
            text = io.TextIOWrapper(buffered, encoding=encoding)
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
                _check_unpacked(source, file)
                if max(number, known_lines) > most_lines:
                    raise source.past_limit("it has too many lines for", "max_values")
                if len(line) == _LONGEST_LINE:
                    raise source.error(f"line {number} has over {_LONGEST_LINE:,} characters.")
                if "\0" in line:
                    raise source.error(f"line {number} is not text: the file may be damaged.")
                yield line.lstrip("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise source.error(
                f"it cannot be read as {encoding} text. Save it as UTF-8, or set encoding.",
                "encoding",
            ) from error


def _unpacked_size(path: Path) -> int:
    """About how many bytes the text has: enough to skip a count, but no limit rests on it."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if size < 4 or file.read(2) != _GZIP:
            return size
        file.seek(-4, io.SEEK_END)  # where gzip states the size of its last part, modulo 2**32
        stated = int.from_bytes(file.read(), "little")
    return stated if stated >= size else 10 * size  # less is one part of many, as from bgzip


def refuse_oversized(source: Source, path: Path, delimiter: str) -> None:
    """Count a large file's separators, which takes no memory and little of the time to parse it.

    The count is rough, so a file near the limit is left for the exact count during parsing.
    """
    if _unpacked_size(path) <= source.limits.max_values:
        return
    count = 0
    with _opened(source, path) as file:
        while block := file.read(2**22):
            count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(delimiter)))
            _check_unpacked(source, file)
            source.check_values(count - 2**22)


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
    """Of the separators on most lines, the one that leaves the most numbers intact.

    Regularity alone does not tell, since decimal commas are as regular as separators.
    """
    lines = [line for line in lines if line.strip() and not line.startswith("#")] or lines
    # What stands in quotes separates nothing.
    lines = ["q".join(line.split('"')[::2]) for line in lines]

    def merit(delimiter: str) -> tuple[bool, int, int]:
        rows = [
            _split(line, delimiter)
            for line in lines
            if delimiter != " " or not _PADDED.search(line)
        ]
        rows = [row for row in rows if len(row) > 1]
        # A line of data decides the width, as the header may be one cell short.
        widths = Counter(len(row) for row in reversed(rows))
        regular = [row for row in rows if len(row) == max(widths, key=widths.__getitem__)]
        cells = [cell.strip().replace(",", ".") for row in regular for cell in row[:100]]
        numbers = np.isfinite(to_numbers(cells)).sum() + sum(c.lower() in MISSING for c in cells)
        return 2 * len(rows) > len(lines), int(numbers), len(regular)

    return max(_DELIMITERS, key=merit)
