"""A grid of cells under a header: what every format is read into."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats, Ints
from survalid.datasets import names
from survalid.datasets.cells import MISSING_NUMBER, CellReader, decimal_mark
from survalid.datasets.ref import Reading
from survalid.datasets.spelling import Column, number_texts
from survalid.datasets.wording import folded
from survalid.errors import InputError, LimitError
from survalid.limits import Limits

Row = tuple[int, Sequence[str]]
"""A line number and that line's cells."""

Numbers = NDArray[np.floating[Any]]

BLOCK_CELLS = 2**14
TEXT_COST = 10
"""A cell of text takes about as much memory as this many numbers, and counts as that many."""


@dataclass(frozen=True)
class Source:
    """A file's name in messages, with the options and limits under which it is read."""

    name: str
    options: Reading
    limits: Limits
    role: str = "features"

    def option(self, name: str) -> str:
        """The field that holds an option which each file has its own of."""
        return name if self.role == "features" else f"clinical_{name}"

    def error(self, message: str, option: str | None = None) -> InputError:
        return InputError(f"{self.name}: {message}", field=f"dataset.{option or self.role}")

    def past_limit(self, message: str, limit: str) -> LimitError:
        return LimitError(
            f"{self.name}: {message} the limit of {getattr(self.limits, limit):,} "
            f"(SURVALID_{limit.upper()}).",
            field=f"dataset.{self.role}",
        )

    def check_values(self, count: int) -> None:
        if count > self.limits.max_values:
            raise self.past_limit("it holds more values than", "max_values")


@dataclass
class Table:
    """`numbers` is rows x columns, with NaN where a cell is missing or is among `words`."""

    source: Source
    names: list[str]
    numbers: Numbers
    words: dict[int, dict[int, str]]  # by column, then row
    labels: dict[int, list[str]]  # columns that may hold identifiers, as written: 007 is not 7
    lines: list[int]  # of each row in the file; empty if its rows are not lines
    warnings: list[str] = field(default_factory=list)
    features_in: Literal["rows", "columns"] | None = None  # if the format settles it
    leading: int = 0  # columns before the values, if the format settles it
    about_samples: "Table | None" = None  # a row for each sample, from above the values
    categorical: list[str] = field(default_factory=list)
    column_lines: list[int] = field(default_factory=list)  # in place of `lines`, once transposed

    def line_of(self, row: int, column: int) -> int:
        """A cell's line in the file, or 0."""
        if self.column_lines:
            return self.column_lines[column]
        return self.lines[row] if self.lines else 0

    def text(self, column: int) -> Column:
        """A column as text, with each number in one spelling."""
        cells = number_texts(self.numbers[:, column])
        for row, word in self.words_in(column).items():
            cells[row] = word
        return cells

    def as_written(self, column: int) -> list[str]:
        return self.labels.get(column) or [cell or "" for cell in self.text(column)]

    def words_in(self, column: int) -> dict[int, str]:
        """A column's words, unless they are all ways to say that a number is missing."""
        words = self.words.get(column, {})
        return {} if all(word.casefold() in MISSING_NUMBER for word in words.values()) else words

    def count_numbers(self, column: int) -> int:
        return int(np.count_nonzero(~np.isnan(self.numbers[:, column])))

    def transposed(self, label: int, columns: Sequence[int]) -> "Table":
        """The table on its side: `label` gives the header, and `columns` become the rows."""
        numbers = self.numbers[:, as_index(columns)]
        words: dict[int, dict[int, str]] = defaultdict(dict)
        for position, column in enumerate(columns):
            for row, word in self.words.get(column, {}).items():
                words[row][position] = word
        header = self.as_written(label)
        turned = Table(self.source, header, numbers.T, dict(words), {}, [], self.warnings)
        turned.column_lines = self.lines
        return turned


def as_index(rising: Sequence[int]) -> slice | Ints:
    """Positions as an index. A run, which is the usual case, is a slice and so needs no copy."""
    run = rising[-1] - rising[0] + 1 == len(rising)
    return slice(rising[0], rising[-1] + 1) if run else np.array(rising)


def label_columns(header: list[str], options: Reading) -> set[int]:
    """The columns whose cells must be kept as written."""
    chosen = {folded(name) for name in (options.id_column, options.clinical_id_column) if name}
    found = {i for i in names.notable(header) if names.is_id(header[i])}
    found |= {i for i, name in enumerate(header) if chosen and folded(name) in chosen}
    return found | set(range(min(2, len(header))))


def build_table(source: Source, header: list[str], rows: Iterable[Row], delimiter: str) -> Table:
    """Read rows as wide as `header`. The `delimiter` hints at the decimal mark."""
    header = [name.strip() for name in header]
    width, options = len(header), source.options
    labels: dict[int, list[str]] = {column: [] for column in label_columns(header, options)}
    words: dict[int, dict[int, str]] = defaultdict(dict)
    lines: list[int] = []
    blocks: list[Numbers] = []
    reader, spent = None, 0
    for block in _blocks(rows, max(1, BLOCK_CELLS // width)):
        if reader is None:
            # Identifiers such as 1.1 have no say on the decimal mark.
            first = int(names.is_id(header[0]) or names.is_gene_id(header[0]))
            sample = chain.from_iterable(row[first:BLOCK_CELLS] for _, row in block)
            decimal = options.decimal or decimal_mark(sample, delimiter, source.name)
            reader = CellReader(decimal, options.missing)
        numbers, found = reader.read_rows([row for _, row in block])
        for position, word in found.items():
            words[position % width][len(lines) + position // width] = word
        for column, written in labels.items():
            written += [row[column].strip() for _, row in block]
        # The column of identifiers is free, so that a matrix may be as large as the limit says.
        spent += len(block) * (width - 1) + (TEXT_COST - 1) * sum(i % width > 0 for i in found)
        source.check_values(max(spent, len(lines)))
        lines += [line for line, _ in block]
        blocks.append(_narrowed(numbers).reshape(-1, width))
    return Table(source, header, _stacked(blocks, len(lines), width), dict(words), labels, lines)


def _blocks(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    rest = iter(rows)
    while block := list(islice(rest, size)):
        yield block


def _narrowed(numbers: Floats) -> Numbers:
    """Genotypes and counts are exact in float32, at half the memory."""
    for part in (numbers[:64], numbers):
        with np.errstate(over="ignore"):
            narrow = part.astype(np.float32)
        if ((narrow != part) & ~np.isnan(narrow)).any():
            return numbers
    return narrow


def _stacked(blocks: list[Numbers], height: int, width: int) -> Numbers:
    """The blocks as one array. Each is let go once it is copied."""
    numbers = np.empty((height, width), np.result_type(np.float32, *{b.dtype for b in blocks}))
    while blocks:
        block = blocks.pop()
        numbers[height - len(block) : height] = block
        height -= len(block)
    return numbers
