"""Which columns of a table are identifiers, which are features and which are clinical."""

import re
from collections import Counter

import numpy as np

from survalid.datasets import names
from survalid.datasets.cells import MISSING_NUMBER
from survalid.datasets.orientation import clinical_on_its_side
from survalid.datasets.records import Records
from survalid.datasets.spelling import Column
from survalid.datasets.table import TEXT_COST, Table, label_columns
from survalid.datasets.wording import counted, find, listed, quoted

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE_LIKE = re.compile(rf"\d\d?[-/ ]{_MONTH}|{_MONTH}[-/ ]\d\d?|\d{{4}}-\d\d-\d\d", re.IGNORECASE)
_ROW_NUMBERS = {"", "x", "n", "no", "nr", "row", "index", "unnamed 0", "row names", "rownames"}
_GENOME_WIDE = 200


def lay_out_features(table: Table, in_rows: bool) -> tuple[Table, Records, list[int]]:
    """The table with patients in rows, their records, and the columns that are features."""
    if in_rows:
        about = table.about_samples
        table, patients = _on_its_side(table)
        ids: dict[str, list[str]] = {"sample": patients}
        taken: set[int] = set()
    else:
        about = None
        ids, taken = _identifiers(table)
    clinical = _clinical_columns(table, in_rows, taken, next(iter(ids.values()), None))
    # A named column that counts 1, 2, 3 is probably no feature, but must stay within reach.
    clinical |= {i for i in taken if table.names[i] and table.names[i] not in ids}
    others = clinical | taken
    features = [i for i, name in enumerate(table.names) if name and i not in others]
    _tell_apart(table, [*sorted(clinical), *features])
    records = _records(table, ids, sorted(clinical))
    if about is not None:
        records = lay_out_clinical(about, chosen=False).with_columns(records.columns)
    return table, records, features


def lay_out_clinical(table: Table, chosen: bool = True) -> Records:
    """A table's records. Only if it is `chosen` does the option of an id column apply."""
    table = table.about_samples or table
    table.source.check_values(table.numbers.size * (TEXT_COST if table.numbers.size > 1e6 else 1))
    if clinical_on_its_side(table):
        table, patients = _on_its_side(table)
        ids, taken = {"sample": patients}, set[int]()
    else:
        ids, taken = _identifiers(table, chosen and table.source.role != "samples")
    columns = [i for i, name in enumerate(table.names) if name and i not in taken]
    _tell_apart(table, columns)
    return _records(table, ids, columns)


def _records(table: Table, ids: dict[str, list[str]], columns: list[int]) -> Records:
    cells: dict[str, Column] = {name: [cell or None for cell in ids[name]] for name in ids}
    cells |= {table.names[i]: table.text(i) for i in columns}
    lines = table.lines or [0] * len(table.numbers)
    return Records(table.source, list(ids), cells, lines)


def _on_its_side(table: Table) -> tuple[Table, list[str]]:
    """Turn genes in rows into columns, without the columns that only describe the genes."""
    source, header = table.source, table.names
    label = _label_column(table)
    described = {*range(table.leading), label}
    if not table.leading:
        described |= {i for i in names.notable(header) if names.is_annotation(header[i])}
        described |= {i for i in table.words if table.words_in(i) and not table.count_numbers(i)}
    columns = [i for i, name in enumerate(header) if name and i not in described]
    if not columns:
        raise source.error("no column holds a sample's values.")
    if extra := [header[i] for i in sorted(described - {label}) if not table.leading and header[i]]:
        table.warnings.append(f"{source.name}: these columns are not samples: {listed(extra)}.")
    _warn_of_unnamed(table, described)
    turned = table.transposed(label, columns)
    # cBioPortal leaves the symbol blank where it knows only the Entrez id.
    spare = next((i for i in sorted(described - {label}) if names.is_gene_id(header[i])), None)
    others = [""] * len(turned.names) if spare is None else table.as_written(spare)
    for i in (i for i, name in enumerate(turned.names) if not name):
        turned.names[i] = others[i] or f"row {i + 1}"
    return turned, [header[i] for i in columns]


def _label_column(table: Table) -> int:
    """The column that names the genes: the first, unless that holds values or row numbers."""
    source, header = table.source, table.names
    if source.role == "features" and source.options.id_column is not None:
        return find(source.options.id_column, header, "column", "dataset.id_column")
    named = names.is_id(header[0]) or names.is_gene_id(header[0])
    if table.leading or named or table.words_in(0):
        return 0
    texts = [i for i in sorted(table.words) if len(table.words_in(i)) > len(table.numbers) / 2]
    first = table.numbers[:, 0]
    distinct = (first % 1 == 0).all() and len(np.unique(first)) == len(first)
    if not texts and not distinct:
        raise source.error("no column names the genes. Add one, or set id_column.", "id_column")
    return texts[0] if texts and (header[0] or _counts_rows(table)) else 0


def _identifiers(table: Table, chosen: bool = True) -> tuple[dict[str, list[str]], set[int]]:
    """The columns that identify rows, best first, and every column that is one or counts rows."""
    source, header = table.source, table.names
    found = [i for i in sorted(label_columns(header, source.options)) if names.is_id(header[i])]
    taken = set(found)
    if names.plain(header[0]) in _ROW_NUMBERS and _counts_rows(table):
        # Row numbers pair rows by position, which is no match at all.
        found, taken = [i for i in found if i], taken | {0}
    first = int(0 in taken and 0 not in found)
    if first < len(header) and first not in found and _could_name_rows(table, first, bool(found)):
        found.append(first)
    if len(found) > 1 and not header[0] and not table.words_in(0):
        # R and pandas keep the old row numbers of a sorted or filtered table.
        found, taken = [i for i in found if i], taken | {0}
    if "title" in header and "geo_accession" in header:
        found.append(header.index("title"))
    cells = {i: table.as_written(i) for i in found}
    found.sort(key=lambda i: (len(set(cells[i])) < len(cells[i]), header[i].upper() == "FID"))
    taken.update(found)
    option = source.option("id_column")
    if chosen and (name := getattr(source.options, option)) is not None:
        found = [find(name, header, "column", f"dataset.{option}")]
        taken = {*found, *(i for i in taken if names.plain(header[i]) in _ROW_NUMBERS)}
    _warn_of_unnamed(table, taken)
    ids: dict[str, list[str]] = {}
    for i in found:
        ids.setdefault(header[i] or "row name", table.as_written(i))
    return ids, taken


def _counts_rows(table: Table) -> bool:
    first = table.numbers[:, 0]
    return len(first) > 1 and first[0] in (0, 1) and bool((np.diff(first) == 1).all())


def _could_name_rows(table: Table, column: int, others: bool) -> bool:
    name, cells = table.names[column], table.as_written(column)
    if not name:
        return True
    wordy = len(table.words_in(column)) > len(cells) / 2
    named = names.mentions_outcome(name) or names.is_clinical(name)
    return (
        wordy and not named and len(set(cells)) > (len(cells) - 1 if others else 0.8 * len(cells))
    )


def _warn_of_unnamed(table: Table, used: set[int]) -> None:
    unnamed = [i for i, name in enumerate(table.names) if not name and i not in used]
    if count := sum(bool(table.count_numbers(i) or table.words_in(i)) for i in unnamed):
        table.warnings.append(f"{table.source.name}: left out {counted(count, 'unnamed column')}.")


def _clinical_columns(
    table: Table, in_rows: bool, taken: set[int], patients: list[str] | None
) -> set[int]:
    """The columns that are no features: outcomes, text, and what is clinical by its name."""
    header, options = table.names, table.source.options
    given = options.clinical_columns
    found = {find(name, header, "column", "dataset.clinical_columns") for name in given}
    found |= {*range(table.leading), *(i for i, n in enumerate(header) if n in table.categorical)}
    named = [i for i in names.notable(header) if _sounds_clinical(header[i], in_rows)]
    outcomes = [i for i in named if names.mentions_outcome(header[i])]
    genes = [i for i in outcomes if names.is_also_gene(header[i])]
    endpoints = Counter(names.endpoint_of(header[i]) for i in outcomes)
    # As endpoints, EFS and TTR come with a second column, or in a table that is mostly clinical.
    if len(header) > _GENOME_WIDE or genes == outcomes:
        genes = [i for i in genes if endpoints[names.endpoint_of(header[i])] == 1]
        named = [i for i in named if i not in genes]
    found.update(named)
    for i in table.words.keys() - found - taken:
        if table.words_in(i):
            _refuse_stray_word(table, i, patients)
            found.add(i)
    return {i for i in found - taken if header[i]}


def _sounds_clinical(name: str, in_rows: bool) -> bool:
    # Rows are often named by descriptions, such as "programmed cell death 1".
    if in_rows and len(names.words(name)) > 1:
        return names.is_outcome(name)
    return names.mentions_outcome(name) or names.is_clinical(name) or names.is_id(name)


def _refuse_stray_word(table: Table, column: int, patients: list[str] | None) -> None:
    """A word among measurements must not quietly turn a gene into a clinical column."""
    words = {r: w for r, w in table.words[column].items() if w.casefold() not in MISSING_NUMBER}
    numbers = table.numbers[:, column]
    numbers = numbers[~np.isnan(numbers)]
    measured = len(np.unique(numbers)) > 10 or (numbers % 1 != 0).any()
    if not table.names[column] or len(numbers) < len(words) or not (measured or len(words) == 1):
        return
    row, word = min(words.items())
    line = f" on line {table.line_of(row, column)}" if table.line_of(row, column) else ""
    if re.fullmatch(r"-?\d+[.,]\d+", word):
        raise table.source.error(
            f"{quoted(word)}{line} has another decimal mark than the numbers before it. Correct "
            'it, or set decimal to "point" or "comma".',
            "decimal",
        )
    who = quoted(patients[row]) if patients else f"row {row + 1}"
    raise table.source.error(
        f"{quoted(word)}{line} is not a number ({quoted(table.names[column])} of {who}). Correct "
        "it, add it to missing, or name the column in clinical_columns if it is no feature.",
        "missing",
    )


def _tell_apart(table: Table, columns: list[int]) -> None:
    """Number the names that repeat, so that none can be taken for another."""
    source, header = table.source, table.names
    if dates := [header[i] for i in columns if _DATE_LIKE.fullmatch(header[i])]:
        table.warnings.append(
            f"{source.name}: a spreadsheet seems to have turned gene names into dates: "
            f"{listed(dates, 30)}. They are kept as written."
        )
    counts = Counter(header[i] for i in columns)
    if len(counts) == len(columns):
        return
    repeated = [name for name, count in counts.items() if count > 1]
    table.warnings.append(
        f"{source.name}: these names occur more than once: {listed(repeated)}. Each is kept "
        f"apart, numbered in the file's order, as in {quoted(repeated[0] + ' [1]')}."
    )
    seen: Counter[str] = Counter()
    for i in columns:
        if counts[name := header[i]] > 1:
            while header[i] in counts:
                seen[name] += 1
                header[i] = f"{name} [{seen[name]}]"
