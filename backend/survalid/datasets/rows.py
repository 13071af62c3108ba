"""Rows that look like lists of text, but make the text only of the cells that are looked at."""

import re
from collections.abc import Iterator, Sequence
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


class Line(Sequence[str]):
    """A long line of a text file. Every `delimiter` in `text` parts two cells."""

    def __init__(self, text: str, delimiter: str) -> None:
        self.text, self.delimiter = text, delimiter
        self._size = text.count(delimiter) + 1

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        yield self[0]
        yield from self[1:]

    def __getitem__(self, index: Any) -> Any:
        stop = index.stop if isinstance(index, slice) else index + 1
        return self.text.split(self.delimiter, stop or -1)[index]


def unsplit(line: str, delimiter: str) -> Line | None:
    """The line's cells, unless it takes more than the delimiter to tell them apart."""
    text = line.strip() if delimiter == " " else line.removesuffix("\n")
    if '"' in text:
        # R and GEO quote every name, though hardly any needs it.
        quoted, separator = text[: text.rindex('"') + 2], re.escape(delimiter)
        cell = f'[^"{separator}]*+'
        if not re.fullmatch(f'(?:(?:"{cell}"|{cell}){separator})*+', quoted):
            return None
        text = text.replace('"', "")
    if delimiter == " " and (text.startswith(" ") or "  " in text or not text.isprintable()):
        return None
    return Line(text, delimiter)
