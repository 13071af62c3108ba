"""The tables of Pang and Jung (2013), from the planner."""

from benchmarks.cohorts import frames
from benchmarks.genotypes import genotype_pilot
from benchmarks.pages import table
from benchmarks.plans import (
    BEER,
    BEER_EFFECTS,
    BLOCKS,
    FOLLOW_UP,
    SCHEMES,
    every_scheme,
    plan,
    shown,
)

# By genes kept and censoring, in the order of SCHEMES.
TABLE_1 = {
    (3, "15%"): [0.06, 0.04, 0.03, 0.03, 0.05, 0.06],
    (3, "30%"): [0.09, 0.05, 0.05, 0.09, 0.05, 0.11],
    (3, "50%"): [0.07, 0.08, 0.08, 0.08, 0.05, 0.06],
    (6, "15%"): [0.03, 0.05, 0.05, 0.03, 0.05, 0.06],
    (6, "30%"): [0.04, 0.05, 0.08, 0.03, 0.03, 0.07],
    (6, "50%"): [0.05, 0.06, 0.10, 0.02, 0.06, 0.08],
}
TABLE_2 = {
    (3, "15%"): [0.63, 0.63, 0.86, 0.95, 0.95, 0.92],
    (3, "30%"): [0.62, 0.63, 0.71, 0.88, 0.83, 0.46],
    (3, "50%"): [0.38, 0.39, 0.52, 0.66, 0.62, 0.22],
    (6, "15%"): [0.51, 0.59, 0.81, 0.90, 0.88, 0.62],
    (6, "30%"): [0.54, 0.50, 0.71, 0.87, 0.79, 0.44],
    (6, "50%"): [0.33, 0.35, 0.47, 0.57, 0.57, 0.21],
}
TRUE_SELECTED = {
    (3, "15%"): [1.81, 2.23, 1.83, 2.50, 2.61, 2.74],
    (3, "30%"): [1.69, 2.07, 1.55, 2.28, 2.43, 2.54],
    (3, "50%"): [1.15, 1.72, 1.18, 1.84, 2.00, 2.20],
    (6, "15%"): [2.22, 2.74, 2.33, 2.79, 2.87, 2.94],
    (6, "30%"): [2.11, 2.51, 2.11, 2.67, 2.78, 2.83],
    (6, "50%"): [1.84, 2.30, 1.78, 2.42, 2.55, 2.68],
}
TABLE_3 = {100: 0.45, 150: 0.69, 172: 0.81, 200: 0.94}
TABLE_4 = [0.46, 0.38, 0.69, 0.77, 0.81, 0.44]
TABLE_5 = {100: 0.30, 200: 0.70, 212: 0.88, 218: 0.90, 240: 0.95}
SNPS = 20_000
PAPER_TEST = {"permutations": 100, "sides": 2}
INDEPENDENT = BEER | {
    "synthetic": {"features": 4966},
    "effects": dict(zip(["G1", "G2", "G3"], BEER_EFFECTS, strict=True)),
}
BARE = {"pilot_uncertainty": None}


def by_scheme(spec, pilot=None):
    return [scenario.curve[0] for scenario in plan(spec, pilot).scenarios]


def blocks(top, censoring, **changes):
    spec = BLOCKS | every_scheme(permutations=200, sides=2) | {"model": {"top": top}}
    seed = 10 * top + list(FOLLOW_UP).index(censoring)
    return by_scheme(spec | {"follow_up": FOLLOW_UP[censoring], "seed": seed} | changes)


def beside(ours, papers, digits=2):
    return [f"{our:.{digits}f} ({paper:.2f})" for our, paper in zip(ours, papers, strict=True)]


def powers(points):
    return [point.power.estimate for point in points]


def simulation_tables():
    header = ["Genes", "Censored", *SCHEMES]
    null = {cell: blocks(*cell, effects={}) for cell in TABLE_1}
    effect = {cell: blocks(*cell) for cell in TABLE_2}
    level = [[*cell, *beside(powers(null[cell]), TABLE_1[cell], 3)] for cell in null]
    power = [[*cell, *beside(powers(effect[cell]), TABLE_2[cell])] for cell in effect]
    selected = [
        [*cell, *beside([point.true_selected for point in points], TRUE_SELECTED[cell])]
        for cell, points in effect.items()
    ]
    return table(header, level), table(header, power), table(header, selected)


def beer_tables():
    pilot, sizes = frames("beer2002")[0], {"sizes": list(TABLE_3)} | BARE
    runs = {
        "Independent normal genes": (INDEPENDENT, None),
        "Beer pilot, `factor`": (BEER, pilot),
        "Beer pilot, `multiplier`": (BEER | {"generator": "multiplier"}, pilot),
    }
    third, fourth = [["Paper", *TABLE_3.values()]], [["Paper", *TABLE_4]]
    for label, (spec, data) in runs.items():
        curve = plan(spec | sizes | {"validation": PAPER_TEST}, data).curve
        third.append([label, *(shown(point.power) for point in curve)])
        points = by_scheme(spec | BARE | every_scheme(**PAPER_TEST) | {"sizes": [172]}, data)
        fourth.append([label, *(shown(point.power) for point in points)])
    one_sided = plan(INDEPENDENT | sizes).curve
    third.append(["Independent normal genes, one-sided", *(shown(p.power) for p in one_sided)])
    return table(["N", *TABLE_3], third), table(["N = 172", *SCHEMES], fourth)


def genotype_table():
    pilot, common = genotype_pilot(50, SNPS)
    rows = [["Paper", *TABLE_5.values(), ""]]
    for unit, per in [("year", "sd"), ("month", "sd"), ("year", "allele")]:
        spec = BARE | {
            "effects": dict(zip(common, [-1.241, 1.892, 1.974], strict=True)),
            "effects_per": per,
            "baseline": {"hazard": 0.03373, "per": unit},
            "accrual": "2 years",
            "follow_up": "5 years",
            "validation": PAPER_TEST,
            "sizes": list(TABLE_5),
        }
        curve = plan(spec, pilot).curve
        label = f"Hazard per {unit}, effects per {per.replace('sd', 'SD')}"
        rows.append([label, *(shown(point.power) for point in curve), round(curve[2].events)])
    return table(["N", *TABLE_5, "Events at 212"], rows)


def section():
    level, power, selected = simulation_tables()
    third, fourth = beer_tables()
    return f"""
## The sample-size paper (Pang and Jung, 2013)

Every cell has 1,000 studies, the pooled null, and the paper's two-sided test. The paper's figures
are in brackets or in their own row; with 100 studies each, they are good to about ±0.10 for power
and ±0.04 for a level. Its folds are not stratified by event, and it screens by the likelihood
ratio; ours are stratified and screen by the score.

### Table 1: rejections with no effect (ours ±0.014)

{level}

### Table 2: power (ours ±0.03)

{power}

The one clear disagreement is leave-one-out with three genes and 15% censoring, where the paper's
0.92 is also far from its own 0.46 at 30%.

True genes selected:

{selected}

### Tables 3 and 4: the Beer design

The paper does not name its three genes, so its own rows cannot be repeated. The pilot rows give
its coefficients to `L34838_at`, `K03195_at` and `U33017_at`. The first has a long upper tail
(skewness 4.5), so a protective effect of −1.157 per SD separates only a few patients, and the
power is far below that of normal genes with the same coefficients. With normal genes the paper's
10-fold figures are matched, but hold-out and fewer folds do better than in its Table 4, and 5-fold
best of all.

{third}

{fourth}

### Table 5: genotypes

The paper's myeloma pilot is not available. This is its design on a synthetic pilot of 50 patients
and {SNPS:,} SNPs, with the effects on three unlinked common SNPs and censoring on U(5, 7) years.
The paper does not give the hazard's unit. Our power is like its own at N = 100 and higher from 200
on; that depends on the allele frequencies of its 500,000 SNPs, which it does not report.

{genotype_table()}
"""
