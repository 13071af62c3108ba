"""Which columns name a table's rows, and which only count them."""

import re
from itertools import takewhile

import numpy as np

from survalid.datasets import names
from survalid.datasets.table import Table, label_columns
from survalid.datasets.wording import find

# With what R and pandas call an unnamed column when they read it back.
_ROW_NUMBERS = re.compile(r"(x|unnamed 0)( \d)?|n|no|nr|row|index|level 0|row ?names")


def gene_column(table: Table) -> int:
    """The column that names the genes: the first, unless that holds values or row numbers."""
    source, header = table.source, table.names
    if source.role == "features" and source.options.id_column is not None:
        return find(source.options.id_column, header, "column", "dataset.id_column")
    named = names.is_id(header[0]) or names.is_gene_id(header[0])
    if table.leading or named or table.words_in(0):
        return 0
    texts = [i for i in sorted(table.words) if len(table.words_in(i)) > len(table.numbers) / 2]
    if not texts and not _distinct_integers(table, 0):
        raise source.error("no column names the genes. Add one, or set id_column.", "id_column")
    return texts[0] if texts and (header[0] or _counts_rows(table, 0)) else 0


def patient_columns(table: Table, chosen: str | None) -> tuple[dict[str, list[str]], set[int]]:
    """(the columns that identify rows, best first, every column that is one or numbers the rows).

    A `chosen` column is the only one that identifies.
    """
    header = table.names
    numbered = _row_numbers(table)
    if chosen is not None:
        found = [find(chosen, header, "column", f"dataset.{table.source.option('id_column')}")]
    else:
        # Row numbers pair rows by position, which is no match at all. The old numbers of a sorted
        # or filtered table, which R and pandas keep, serve only where there is nothing better.
        old = [i for i in numbered if not _counts_rows(table, i)]
        found = _naming_columns(table, len(numbered))
        if not found:
            found = [i for i in old if not header[i] or names.is_id(header[i])]
            numbered = [i for i in numbered if i not in old]
    cells = {i: table.as_written(i) for i in found}
    if len(found) > 1:
        found.sort(key=lambda i: (len(set(cells[i])) < len(cells[i]), header[i].upper() == "FID"))
    ids: dict[str, list[str]] = {}
    for i in found:
        ids.setdefault(header[i] or "row name", cells[i])
    return ids, {*found, *numbered}


def _row_numbers(table: Table) -> list[int]:
    """The columns at the left that number the rows: one for each time that the table was saved."""

    def numbers_rows(column: int) -> bool:
        name = names.plain(table.names[column])
        if not name:  # they repeat in tables that were stacked
            return bool((table.numbers[:, column] % 1 == 0).all())
        return bool(_ROW_NUMBERS.fullmatch(name)) and _distinct_integers(table, column)

    return list(takewhile(numbers_rows, range(len(table.names))))


def _naming_columns(table: Table, first: int) -> list[int]:
    """From column `first` on: those that are identifiers by name, and that one if it can be."""
    header = table.names
    labelled = sorted(label_columns(header, table.source.options))
    found = [i for i in labelled if i >= first and names.is_id(header[i])]
    if first < len(header) and first not in found and _could_name_rows(table, first, bool(found)):
        found.append(first)
    if "title" in header and "geo_accession" in header:
        found.append(header.index("title"))
    return found


def _distinct_integers(table: Table, column: int) -> bool:
    numbers = table.numbers[:, column]
    return bool((numbers % 1 == 0).all()) and len(np.unique(numbers)) == len(numbers)


def _counts_rows(table: Table, column: int) -> bool:
    numbers = table.numbers[:, column]
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _could_name_rows(table: Table, column: int, others: bool) -> bool:
    """Beside `others` that identify the rows, it may hold no repeats at all."""
    name, cells = table.names[column], table.as_written(column)
    if not name:
        return True
    wordy = len(table.words_in(column)) > len(cells) / 2
    named = names.mentions_outcome(name) or names.is_clinical(name)
    distinct = len(set(cells))
    return (
        wordy and not named and (distinct == len(cells) if others else distinct > 0.8 * len(cells))
    )
