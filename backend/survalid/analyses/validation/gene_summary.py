"""Which genes the folds chose, and how far they agree."""

from collections import Counter, defaultdict

import numpy as np

from survalid.analyses.base import Output
from survalid.analyses.validation.design import Design
from survalid.analyses.validation.result import ClassCount, Frequency, Halves, Overlap, Stability
from survalid.analyses.validation.steps import STABILITY, gene_sets
from survalid.arrays import Floats
from survalid.schema import Interval
from survalid.signatures import ridge
from survalid.survival.permutation import permutation_p


def stability(
    design: Design, repeats: list[Output], final: Output, halves: list[Floats], null: Floats
) -> Stability:
    """`null` holds the permutations' indexes, NaN where one had none."""
    folds = [chosen.tolist() for chosen in gene_sets(repeats[0]["chosen"])]
    signature = gene_sets(final["chosen"])[0].tolist()
    if design.spec.model.method == "ridge":
        signature = signature[: ridge.LISTED]
    index = _mean(np.array([one["measures"][STABILITY] for one in repeats]))
    summary = Stability(
        index=index,
        null=None,
        p=None,
        frequencies=_frequencies(design, repeats, folds, set(signature)),
        overlap=_overlap(design, folds, signature),
        classes=_classes(design, folds, signature),
    )
    if len(defined := null[~np.isnan(null)]):
        low, high = np.quantile(defined, [0.025, 0.975])
        summary.null = Interval(estimate=defined.mean(), low=low, high=high)
    if len(null) and index is not None:
        summary.p = permutation_p(index, np.nan_to_num(null, nan=-np.inf))
    if halves and (summary.frequencies or design.spec.model.method != "custom"):
        summary.halves = _halves(np.vstack(halves), len(design.cohort.features))
    return summary


def _mean(values: Floats) -> float | None:
    """Of those that are defined."""
    return None if np.isnan(values).all() else float(np.nanmean(values))


def _frequencies(
    design: Design, repeats: list[Output], folds: list[list[int]], signature: set[int]
) -> list[Frequency]:
    chosen = [genes.tolist() for one in repeats for genes in gene_sets(one["chosen"])]
    counts = Counter(dict.fromkeys(signature, 0))
    counts.update(j for genes in chosen for j in genes)
    places = defaultdict(list)
    for k, genes in enumerate(folds):
        for j in genes:
            places[j].append(k)
    return [
        Frequency(
            feature=design.cohort.features[j],
            folds=places[j],
            share=counts[j] / len(chosen),
            final=j in signature,
        )
        for j in sorted(counts, key=lambda j: (-counts[j], places[j], j))
    ]


def _halves(rows: Floats, features: int) -> Halves:
    one, other, shared, index = rows.T
    return Halves(
        splits=len(rows),
        size=(one + other).mean() / 2,
        shared=shared.mean(),
        chance=(one * other).mean() / features,
        none_shared=(shared == 0).mean(),
        index=_mean(index),
    )


def _overlap(design: Design, folds: list[list[int]], signature: list[int]) -> Overlap | None:
    if design.listed is None:
        return None
    (listed, absent), names = design.listed, design.cohort.features
    *each, final = [[names[j] for j in genes if j in listed] for genes in [*folds, signature]]
    chance = len(signature) * len(listed) / len(names)
    return Overlap(measured=len(listed), absent=absent, folds=each, final=final, chance=chance)


def _classes(
    design: Design, folds: list[list[int]], signature: list[int]
) -> list[ClassCount] | None:
    if design.classes is None:
        return None
    anywhere, counts = set(signature).union(*folds), []
    for name, members in design.classes.items():
        if not members.isdisjoint(anywhere):
            *each, final = [len(members.intersection(genes)) for genes in [*folds, signature]]
            counts.append(ClassCount(name=name, folds=each, final=final))
    return sorted(counts, key=lambda c: (-np.count_nonzero(c.folds), -sum(c.folds), c.name))
