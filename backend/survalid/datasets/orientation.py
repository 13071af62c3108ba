"""Whether a table's genes are its rows or its columns."""

import re
from collections.abc import Collection

from survalid.datasets import names
from survalid.datasets.matching import loose_key
from survalid.datasets.records import Records
from survalid.datasets.table import Table, label_columns
from survalid.datasets.wording import listed

_PATIENT = re.compile(
    r"(tcga|target|gtex)[-._ ].+|(gsm|srr|err)\d+.*|(s|p|pt|pat|patient|sample|case|subject)"
    r"[-._ ]?\d+",
    re.IGNORECASE,
)
_GENE = re.compile(
    r"ens[a-z]*[gt]\d+.*|.+_at|ilmn_\d+|a_\d+_p\d+|rs\d+.*|cg\d{8}|hsa-.+|[nx][mr]_\d+.*"
    r"|(g|gene|probe|snp|feature|marker)[-._ ]?\d+",
    re.IGNORECASE,
)
_WELL_KNOWN = {"A1BG", "A2M", "ACTB", "BRCA1", "EGFR", "ERBB2", "ESR1", "GAPDH", "MYC", "TP53"}
_SURELY_GENES = 2000


def features_in_rows(table: Table, linked: list[Records]) -> bool:
    """Decide by the strongest evidence there is. The `linked` tables name the patients."""
    options = table.source.options
    if settled := table.features_in or options.features_in:
        return settled == "rows"
    known = {loose_key(c) for r in linked for name in r.ids for c in r.columns[name] if c}
    across, down = table.names[1:], table.as_written(0)
    # Numbered genes meet numbered patients by chance, so it is the share that counts.
    known_across = _share(table.names, known)
    known_down = max(
        _share(table.as_written(i), known) for i in label_columns(table.names, options)
    )
    if known_across != known_down and max(known_across, known_down) > 0.5:
        return known_across > known_down
    corner = table.names[0]
    for for_rows, for_columns in (
        (_has_outcome(down), _has_outcome(table.names)),
        (_mostly(_PATIENT, across), _mostly(_PATIENT, down)),
        (_are_genes(down), _are_genes(across)),
        (known_across > 0, known_down > 0),
        (names.is_gene_id(corner), _has_outcome(table.names, least=1)),
        (False, _has_clinical(table.names)),
        (False, names.is_patient_id(corner) or names.is_sample_id(corner)),
        (False, not table.words_in(0) and bool(corner) and not names.is_id(corner)),
    ):
        if for_rows != for_columns:
            return for_rows
    short, long = sorted((len(down), len(across)))
    if long >= max(_SURELY_GENES, 3 * short):
        side = "rows" if len(down) == long else "columns"
        table.warnings.append(
            f"{table.source.name}: the {long:,} {side} are taken to be the genes, as there are so "
            "many. Set features_in if they are the patients."
        )
        return side == "rows"
    raise table.source.error(
        f"it is not clear whether the genes are the rows ({listed(down, 3)}) or the columns "
        f'({listed(across, 3)}). Set features_in to "rows" or "columns".',
        "features_in",
    )


def plainly_in_rows(table: Table) -> bool:
    """Whether a table that should have patients in rows has genes there, by all their names."""
    if _has_outcome(table.names, least=1) or not table.words_in(0):
        return False
    return _are_genes(table.as_written(0)) and not _are_genes(table.names[1:])


def clinical_on_its_side(table: Table) -> bool:
    return _has_outcome(table.as_written(0)) and not _has_outcome(table.names, least=1)


def _share(labels: list[str], known: Collection[str]) -> float:
    sample = labels[:: max(1, len(labels) // 2000)] if known else []
    return sum(loose_key(label) in known for label in sample) / max(1, len(sample))


def _has_outcome(labels: list[str], least: int = 2) -> bool:
    found = {labels[i] for i in names.notable(labels) if names.is_outcome(labels[i])}
    return len(found) >= least


def _has_clinical(labels: list[str]) -> bool:
    few = labels[:100]
    return any(map(names.is_clinical, few)) and not _mostly(re.compile(r".*\d.*"), few[1:])


def _are_genes(labels: list[str]) -> bool:
    return _mostly(_GENE, labels) or not _WELL_KNOWN.isdisjoint(map(str.upper, labels))


def _mostly(pattern: re.Pattern[str], labels: list[str]) -> bool:
    sample = labels[:: max(1, len(labels) // 200)]
    return sum(bool(pattern.fullmatch(label)) for label in sample) > 0.6 * len(sample)
