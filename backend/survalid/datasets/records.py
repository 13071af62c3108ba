"""The text columns of a table whose rows are patients or samples."""

from dataclasses import dataclass, replace

from survalid.datasets.spelling import Column
from survalid.datasets.table import Source


@dataclass(frozen=True)
class Records:
    source: Source
    ids: list[str]  # the columns that may identify a row, best first
    columns: dict[str, Column]
    lines: list[int]  # of each row in its file, or 0

    def __len__(self) -> int:
        return len(self.lines)

    def identifiers(self) -> list[str]:
        cells = self.columns[self.ids[0]] if self.ids else [None] * len(self)
        return [cell or f"row {i}" for i, cell in enumerate(cells, 1)]

    def take(self, rows: list[int]) -> "Records":
        if rows == list(range(len(self))):
            return self
        columns = {name: [cells[i] for i in rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, lines=[self.lines[i] for i in rows])

    def with_columns(self, others: dict[str, Column]) -> "Records":
        """These records with further columns. One that only repeats the identifiers is left out."""
        known = [self.columns[name] for name in self.ids]
        new = {name: cells for name, cells in others.items() if cells not in known}
        return replace(self, columns=self.columns | new)
