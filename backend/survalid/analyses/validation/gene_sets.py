"""A user's gene list and functional classes, matched to the features by their exact names."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence

from survalid.datasets.wording import listed
from survalid.errors import InputError


def _cleaned(text: str) -> str:
    return text.strip("\ufeff \t\r\n")


def match_list(names: Sequence[str], index: Mapping[str, int]) -> tuple[set[int], list[str]]:
    """(the listed features, the names that the data lack)."""
    wanted = list(dict.fromkeys(name if name in index else _cleaned(name) for name in names))
    found = {index[name] for name in wanted if name in index}
    if not found:
        raise _unmatched("gene_list", wanted, index)
    return found, [name for name in wanted if name and name not in index]


def match_classes(text: str, index: Mapping[str, int]) -> dict[str, set[int]]:
    """Each class's features, from a GMT file (class, description, genes...) or a table of gene and
    class. The table's genes are in whichever of its two columns names more features."""
    lines = _cleaned(text).splitlines()
    # A spreadsheet may have saved either kind with its own separator, in every line.
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    try:
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
    except csv.Error as error:
        raise InputError(f"gene_classes cannot be read: {error}", field="gene_classes") from None
    rows = [row for row in rows if any(row[1:])]
    if any(any(row[2:]) for row in rows):
        pairs = [(gene, row[0]) for row in rows for gene in row[2:]]
    else:
        pairs = max(
            ([(row[side], row[1 - side]) for row in rows] for side in (0, 1)),
            key=lambda pairs: len({gene for gene, _ in pairs if gene in index}),
        )
    if not pairs:
        raise InputError(
            "gene_classes must be the text of a GMT file, or of a table with a gene and its class "
            "on each line.",
            field="gene_classes",
        )
    classes = defaultdict(set)
    for gene, name in pairs:
        if gene in index and name:
            classes[name].add(index[gene])
    if not classes:
        raise _unmatched("gene_classes", [gene for gene, _ in pairs[:3]], index)
    return dict(classes)


def _unmatched(field: str, names: Sequence[str], index: Mapping[str, int]) -> InputError:
    return InputError(
        f"No gene in {field} is a feature of the data. It has names such as "
        f"{listed(names[:3])}, and the data have {listed(list(index)[:3])}.",
        field=field,
    )
