"""Laying a table out with patients in rows, and telling its features from its clinical columns."""

import re
from collections import Counter

import numpy as np

from survalid.datasets import names
from survalid.datasets.cells import MISSING_NUMBER
from survalid.datasets.identifiers import gene_column, patient_columns
from survalid.datasets.orientation import clinical_on_its_side
from survalid.datasets.records import Records
from survalid.datasets.spelling import Column
from survalid.datasets.table import TEXT_COST, Table
from survalid.datasets.wording import counted, find, listed, quoted

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE_LIKE = re.compile(rf"\d\d?[-/ ]{_MONTH}|{_MONTH}[-/ ]\d\d?|\d{{4}}-\d\d-\d\d", re.IGNORECASE)
_DECORATED = re.compile(r"\W*\d+[.,]\d+\W*")  # a measurement such as <0.1, (2.5) or 1.5%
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
        ids, taken = patient_columns(table, table.source.options.id_column)
        _warn_of_unnamed(table, taken)
    clinical = _clinical_columns(table, in_rows, taken, next(iter(ids.values()), None))
    # A named column that counts 1, 2, 3 is probably no feature, but must stay within reach.
    clinical |= {i for i in taken if table.names[i] and table.names[i] not in ids}
    others = clinical | taken
    features = [i for i, name in enumerate(table.names) if name and i not in others]
    _tell_apart(table, [*sorted(clinical), *features])
    records = _records(table, ids, sorted(clinical))
    if about is not None:
        records = lay_out_clinical(about).with_columns(records.columns)
    return table, records, features


def lay_out_clinical(table: Table, id_column: str | None = None) -> Records:
    """The records of a table that holds no features."""
    table = table.about_samples or table
    table.source.check_values(table.numbers.size * (TEXT_COST if table.numbers.size > 1e6 else 1))
    if clinical_on_its_side(table):
        table, patients = _on_its_side(table)
        ids, taken = {"sample": patients}, set[int]()
    else:
        ids, taken = patient_columns(table, id_column)
        _warn_of_unnamed(table, taken)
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
    label = gene_column(table)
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
    wordy = [i for i in sorted(table.words.keys() - found - taken) if table.words_in(i)]
    for i in wordy:
        _refuse_stray_word(table, i, patients)
    if decorated := [
        header[i] for i in wordy if _DECORATED.fullmatch(min(table.words[i].values()))
    ]:
        table.warnings.append(
            f"{table.source.name}: these are no features, as they hold text such as < or % beside "
            f"their numbers: {listed(decorated)}."
        )
    found.update(wordy)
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
    # Codes mix words and whole numbers freely, but fractions are measurements however few.
    stray = len(words) <= len(numbers) and (len(words) == 1 or len(np.unique(numbers)) > 10)
    if not table.names[column] or not (stray or (numbers % 1 != 0).any()):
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
