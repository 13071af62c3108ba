"""Pairing the rows of two tables by their identifiers, and never by their order."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from survalid.datasets import barcodes, names
from survalid.datasets.records import Records
from survalid.datasets.wording import folded, listed, quoted


@dataclass(frozen=True)
class Pairing:
    left: str  # the two columns that were compared
    right: str
    rows: dict[int, int]  # the right row of each left row that has one
    respelled: int  # how many of those are written differently on the two sides


def loose_key(identifier: str) -> str:
    """An identifier without what R, Excel and scanners do to it: X1.a for 1-A, 7 for 007."""
    if code := barcodes.parse(identifier):
        return code.patient
    key = re.sub(r"\.(cel|bam)(\.gz)?$", "", folded(identifier))
    key = re.sub(r"^x(?=\d)", "", key)
    if whole := re.fullmatch(r"0*(\d+)(\.0)?", key):
        return whole[1]
    return re.sub(r"[\W_]+", ".", key)


def pair(left: Records, right: Records) -> Pairing:
    """The pair of identifier columns that matches the most rows."""
    for side in (left, right):
        if not side.ids:
            option = side.source.option("id_column")
            raise side.source.error(
                "no column or index identifies the patients, and rows are never matched by their "
                f"position. Add or name one, set {option}, or put everything in one table.",
                option,
            )
    pairings = [_pair(left, a, right, b) for a in left.ids[:8] for b in right.ids[:8]]
    best = max(pairings, key=lambda p: (len(p.rows), len(set(p.rows.values())), _alike(p)))
    if not best.rows:
        raise right.source.error(
            f"none of its identifiers ({listed(right.identifiers(), 3)}) is among those of "
            f"{left.source.name} ({listed(left.identifiers(), 3)}). If they are in another "
            "column, set id_column or clinical_id_column; if those are genes, features_in.",
            "clinical_id_column",
        )
    rivals = [p for p in pairings if 2 * len(p.rows) > len(best.rows) and _disagree(p, best)]
    if rivals:
        # Numbered samples meet numbered patients by chance; columns of one name settle it.
        alike = [p for p in (best, *rivals) if _alike(p)]
        if not alike or any(_disagree(p, alike[0]) for p in alike):
            ways = [f"{quoted(p.left)} with {quoted(p.right)}" for p in (best, rivals[0])]
            raise right.source.error(
                f"matching {ways[0]} pairs other rows than matching {ways[1]}. Set id_column and "
                "clinical_id_column.",
                "clinical_id_column",
            )
        best = alike[0]
    _refuse_conflicts(right, best)
    return best


def _alike(pairing: Pairing) -> bool:
    return names.plain(pairing.left) == names.plain(pairing.right)


def _disagree(one: Pairing, other: Pairing) -> bool:
    differing = sum(other.rows.get(i, row) != row for i, row in one.rows.items())
    return differing > len(one.rows) / 2


def _pair(left: Records, left_name: str, right: Records, right_name: str) -> Pairing:
    ours, theirs = left.columns[left_name], right.columns[right_name]
    exact = {cell: i for i, cell in reversed(list(enumerate(theirs))) if cell}
    rows = {i: exact[cell] for i, cell in enumerate(ours) if cell in exact}
    same = len(rows)
    if same < len(ours):
        distinct = list(exact)
        surplus = barcodes.surplus(distinct, right.source.options.sample_types)
        free = set(distinct).difference(ours, (distinct[i] for i in surplus))
        waiting = {cell for cell in ours if cell and cell not in exact}
        for key in (folded, loose_key):
            found = _one_to_one({cell: key(cell) for cell in waiting}, {c: key(c) for c in free})
            rows |= {i: exact[found[cell]] for i, cell in enumerate(ours) if cell in found}
            waiting -= found.keys()
            free -= set(found.values())
    respelled = sum(not barcodes.parse(ours[i] or "") for i in list(rows)[same:])
    return Pairing(left_name, right_name, dict(sorted(rows.items())), respelled)


def _one_to_one(ours: dict[str, str], theirs: dict[str, str]) -> dict[str, str]:
    """The identifiers whose key belongs to just one on each side."""
    here, there = Counter(ours.values()), Counter(theirs.values())
    owner = {key: cell for cell, key in theirs.items()}
    return {cell: owner[key] for cell, key in ours.items() if here[key] == there[key] == 1}


def _refuse_conflicts(right: Records, pairing: Pairing) -> None:
    """A patient may be listed twice, but not with two different records."""
    keys = right.columns[pairing.right]
    if len(set(keys)) == len(keys):
        return
    rows = defaultdict(list)
    for i, key in enumerate(keys):
        rows[key].append(i)
    for first in pairing.rows.values():
        for other in rows[keys[first]][1:]:
            for name, cells in right.columns.items():
                if cells[first] != cells[other] and name not in right.ids:
                    lines = right.lines[first], right.lines[other]
                    where = f" (lines {lines[0]} and {lines[1]})" if lines[0] else ""
                    raise right.source.error(
                        f"{quoted(keys[first] or '')} has two rows{where} "
                        f"that differ in {quoted(name)}. Keep one row for each patient."
                    )
