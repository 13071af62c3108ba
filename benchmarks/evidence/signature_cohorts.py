"""Signatures on real cohorts: Pittelkow and Wilson's finding, and a check in a second cohort."""

from itertools import combinations, product

import numpy as np

import survalid
from benchmarks.cohorts import frames
from benchmarks.pages import table

METHODS = ["top", "forward", "consensus", "lasso", "elastic_net", "ridge"]


def interval(value):
    return f"{value.estimate:.2f} ({value.low:.2f} to {value.high:.2f})"


def instability(name, level):
    """A column of the table, by the label of each row."""
    model = {"method": "forward", "screen_alpha": level, "entry_alpha": level}
    fields = {"model": model, "validation": {"permutations": 99}}
    result = survalid.validate(*frames(name), seed=1, horizon="5 years", workers=1, **fields)
    genes, stability, at = [set(f.features) for f in result.folds], result.stability, result.horizon
    halves = stability.halves
    counts = [len(row.folds) for row in stability.frequencies if row.folds]
    shared = np.mean([len(one & other) for one, other in combinations(genes, 2)])

    def rates(own):
        return f"{own.tpf:.2f}, {own.fpf:.2f}, {own.accuracy:.2f}"

    return {
        "Patients, genes": f"{result.patients}, {result.features:,}",
        "Genes in a signature": f"{min(map(len, genes))} to {max(map(len, genes))}",
        "Genes in just one of the ten": f"{counts.count(1)} of {len(counts)}",
        "Signatures holding the commonest gene": max(counts),
        "Genes that two signatures share": f"{shared:.1f}",
        "Nogueira's index": f"{stability.index:.2f}",
        "The same on permuted data": interval(stability.null),
        "Genes that disjoint halves share": f"{halves.shared:.2f} of {halves.size:.1f}",
        "Training TPF, FPF, accuracy": rates(at.training),
        "Validation TPF, FPF, accuracy": rates(at.validation),
        "Variance of the error": f"{at.error_variance:.0f}",
        "Permutation p": f"{result.p:.2f}",
    }


PAPER = {
    "Patients, genes": "209, 22,283",
    "Genes in a signature": "11 to 18",
    "Genes in just one of the ten": "70",
    "Signatures holding the commonest gene": "6",
    "Training TPF, FPF, accuracy": "0.95, 0.23, 0.89",
    "Validation TPF, FPF, accuracy": "0.83, 0.64, 0.67",
    "Variance of the error": "123",
}


def external(method):
    fields = {"model": {"method": method}, "validation": {"permutations": 99}, "halves": 0}
    trained = survalid.validate(*frames("lenz2008_chop"), seed=1, workers=1, **fields)
    scored = survalid.score(trained, *frames("lenz2008_rchop"))
    return [
        f"`{method}`",
        f"{len(trained.signature):,}",
        f"{trained.p:.2f}",
        interval(trained.c_index),
        f"{scored.p:.2g}",
        interval(scored.hazard_ratio),
        interval(scored.c_index),
    ]


def section():
    runs = list(product(["rosenwald2002", "nki_vandevijver"], [0.001, 0.01]))
    names, columns = [f"{name}, {level}" for name, level in runs], [instability(*r) for r in runs]
    rows = [[label, PAPER.get(label, ""), *(c[label] for c in columns)] for label in columns[0]]
    header = [
        "Model",
        "Genes",
        "CHOP p",
        "CHOP concordance",
        "R-CHOP p",
        "Hazard ratio",
        "R-CHOP concordance",
    ]
    return f"""
## Signatures on real cohorts

Pittelkow and Wilson (2009) found that the forward signatures of ten folds barely overlap, and
predict their training patients far better than others. Here is their method (10-fold, five years,
99 permutations) on a lymphoma cohort (Rosenwald et al., 2002) and a breast cancer cohort (van de
Vijver et al., 2002), beside their own figures for another. With a third of their genes or fewer,
their level of 0.001 gives much smaller signatures, which overlap more and overfit less than theirs.
So the level 0.01 is shown too, for screen and entry alike. Their Tables 2 and 3 are the rows for
training and validation, and cannot be repeated exactly without their cohort, GSE2034. Their Table 1
annotates the genes by function, which Survalid does not do.

{table(["", "The paper, 0.001", *names], rows)}

Each model with its defaults, trained on the 181 CHOP patients of Lenz et al. (2008) with 99
permutations, then exported and applied unchanged to their 233 R-CHOP patients. All p are one-sided,
and the hazard ratio is of high against low risk in R-CHOP.

{table(header, [external(method) for method in METHODS])}
"""
