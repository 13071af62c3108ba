"""A dataset's columns by name, whether they were read as clinical or as features."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from survalid.arrays import Floats, Ints
from survalid.datasets.cells import MISSING_NUMBER, to_numbers
from survalid.datasets.dataset import MISSING_CALL, Dataset
from survalid.datasets.spelling import Column, number_text, number_texts
from survalid.datasets.wording import find, folded, quoted
from survalid.errors import InputError


def as_floats(values: NDArray[Any]) -> Floats:
    """Values as float64, with NaN for a missing genotype."""
    return np.where(values == MISSING_CALL, np.nan, values) if values.dtype == np.int8 else values


def level_key(text: str) -> str:
    """What two spellings of one level share: "Dead" and "dead", or "1" and "1.0"."""
    number = float(to_numbers([text])[0])
    return folded(text) if np.isnan(number) else number_text(number)


class Columns:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._parsed: dict[str, Floats] = {}

    @cached_property
    def feature_rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.dataset.features)}

    def name(self, typed: str, field: str | None = None, what: str = "column") -> str:
        """The dataset's own spelling of a name."""
        if typed in self.dataset.clinical or typed in self.feature_rows:
            return typed
        clinical, features = self.dataset.columns, self.dataset.features
        known = [*clinical, *features] if what == "column" else [*features, *clinical]
        return known[find(typed, known, what, field)]

    def text(self, name: str) -> Column:
        """A column's cells, with each level in the first of its spellings."""
        if name not in self.dataset.clinical:
            return number_texts(self.parsed(name))
        cells = self.dataset.clinical[name]
        if name in self.dataset.id_columns:
            return cells
        unparsed = np.flatnonzero(np.isnan(self.parsed(name))).tolist()
        words = filter(None, dict.fromkeys(cells[i] for i in unparsed))
        first: dict[str, str] = {}
        level = {word: first.setdefault(folded(word), word) for word in words}
        if len(first) == len(level):
            return cells
        return [cell and level.get(cell, cell) for cell in cells]

    def feature(self, name: str) -> Floats:
        return as_floats(self.dataset.values[self.feature_rows[name]])

    def parsed(self, name: str) -> Floats:
        """A column's numbers, with NaN for every other cell."""
        if name not in self.dataset.clinical:
            return self.feature(name)
        if name not in self._parsed:
            self._parsed[name] = to_numbers(self.dataset.clinical[name])
        return self._parsed[name]

    def numbers(self, name: str, rows: Ints, field: str | None = None) -> Floats:
        """A column's numbers for these patients. A word among them is refused."""
        numbers = self.parsed(name)[rows]
        if cells := self.dataset.clinical.get(name):
            for row in rows[np.isnan(numbers)].tolist():
                if (cell := cells[row]) and cell.casefold() not in MISSING_NUMBER:
                    raise InputError(
                        f"{quoted(name)} must hold numbers, but has {quoted(cell)} for "
                        f"{self.who(row)}. Correct it, or add it to missing.",
                        field=field,
                    )
        return numbers

    def who(self, row: int) -> str:
        """A patient, and where to find them."""
        line = self.dataset.lines[row]
        where = f"line {line}" if line else f"row {row + 1}"
        return f"patient {quoted(self.dataset.patients[row])} ({where})"
