"""Rows that look like lists of text, but make the text only of the cells that are looked at."""

from collections.abc import Sequence
from typing import Any

from survalid.datasets.spelling import cell_text


class TypedRow(Sequence[str]):
    """A workbook's row, whose numbers need not be spelled out and read again."""

    def __init__(self, values: Sequence[object]) -> None:
        self.cells = [value if type(value) is float else cell_text(value) for value in values]

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        found = self.cells[index]
        return list(map(cell_text, found)) if isinstance(index, slice) else cell_text(found)
