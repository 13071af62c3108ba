"""Joining the samples of a features file to their clinical rows, and saying who is left out."""

from collections import Counter
from dataclasses import dataclass, replace

from survalid.datasets import barcodes, names
from survalid.datasets.dataset import Matching, by_reason
from survalid.datasets.matching import Pairing, pair
from survalid.datasets.records import Records
from survalid.datasets.wording import counted, listed, quoted


@dataclass(frozen=True)
class Matched:
    """The samples that have a row in every table."""

    rows: list[int]  # in the features file, rising
    patients: list[str]
    records: Records  # with the columns of every table
    patient_column: str | None  # where samples of one patient share a value
    report: Matching
    warnings: list[str]


def match_records(records: Records, others: list[Records]) -> Matched:
    """Join the features file's `records` to each of the `others` in turn."""
    identifiers = records.identifiers()
    _refuse_repeats(records, identifiers)
    # A matrix alone keeps every sample, as there is no outcome yet to count a patient twice in.
    alone = not others and not any(map(names.is_outcome, records.columns))
    reasons = {} if alone else barcodes.surplus(identifiers, records.source.options.sample_types)
    rows = [i for i in range(len(records)) if i not in reasons]
    if not rows:
        raise records.source.error(
            "no sample is a primary tumour. Set sample_types to the codes to use, such as 06.",
            "sample_types",
        )
    records = records.take(rows)

    report = Matching(samples=len(identifiers), matched=0)
    warnings: list[str] = []
    unused: list[tuple[str, str]] = []
    shared = None
    for other in others:
        pairing, name = pair(records, other), other.source.name
        reasons |= {row: f"no row in {name}" for i, row in enumerate(rows) if i not in pairing.rows}
        rows = [rows[i] for i in pairing.rows]
        records = _joined(records, other, pairing, warnings)
        keys = other.columns[pairing.right]
        used = {keys[i] for i in pairing.rows.values()}
        reason = f"in {name}, but with no sample to use"
        unused = [(key or "(blank)", reason) for key in keys if key not in used]
        report.clinical_rows, report.matched_on = len(other), [pairing.left, pairing.right]
        if len(used) < len(rows):
            shared = pairing.left
    report.matched = len(rows)
    report.dropped = by_reason([*((identifiers[i], r) for i, r in reasons.items()), *unused])
    return Matched(
        rows=rows,
        patients=[identifiers[i] for i in rows],
        records=records,
        patient_column=shared or next(filter(names.is_patient_id, records.columns), None),
        report=report,
        warnings=[*warnings, *map(str, report.dropped)],
    )


def _refuse_repeats(records: Records, identifiers: list[str]) -> None:
    if len(set(identifiers)) == len(identifiers):
        return
    repeated = [name for name, count in Counter(identifiers).items() if count > 1]
    lines = [n for n, i in zip(records.lines, identifiers, strict=True) if i == repeated[0]]
    where = f" (first on lines {lines[0]} and {lines[1]})" if lines[0] else ""
    raise records.source.error(
        f"these patients or samples occur more than once{where}: {listed(repeated)}. Keep one "
        "of each, or set id_column if another column identifies them.",
        "id_column",
    )


def _joined(left: Records, right: Records, pairing: Pairing, warnings: list[str]) -> Records:
    """The matched rows with the columns of both tables."""
    ours, theirs = left.take(list(pairing.rows)), right.take(list(pairing.rows.values()))
    if pairing.respelled:
        warnings.append(
            f"{counted(pairing.respelled, 'identifier')} matched those of {right.source.name} "
            "only apart from letter case, punctuation or leading zeros."
        )
    columns = dict(ours.columns)
    for name, cells in theirs.columns.items():
        if name in ours.ids and name in theirs.ids:
            continue
        if columns.get(name, cells) != cells:
            renamed = f"{name} ({left.source.role})"
            columns[renamed] = columns[name]
            warnings.append(
                f"Both files have a column {quoted(name)}, and they differ. That of "
                f"{left.source.name} is now called {quoted(renamed)}."
            )
        columns[name] = cells
    ids = list(dict.fromkeys([*ours.ids, *theirs.ids]))
    return replace(ours, ids=ids, columns=columns, lines=theirs.lines)
