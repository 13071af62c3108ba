"""Small real results of every shape that a view must handle. Each is computed once."""

from functools import cache

import survalid
from survalid.datasets.example import frames

EXPRESSION, CLINICAL = frames()
TRUE = ["GENE0007", "GENE0123", "GENE0450"]
NOISE = list(EXPRESSION.columns[500:530])
HOSTILE = ["=1+1", "<b>x</b>", "$\\frac{$", "_hidden", "基因", "W" * 120]

_SCHEDULE = {"baseline": {"median": "2 years"}, "accrual": "2 years", "follow_up": "3 years"}
_SYNTHETIC = {"synthetic": {"features": 10}, "validation": {"folds": 3, "permutations": 100}}


def _cut(names, values=EXPRESSION, **fields):
    fields = {"permutations": 199, "bootstraps": 20} | fields
    return survalid.cutpoint(values[names], CLINICAL, seed=1, **fields)


def _validate(names=TRUE + NOISE, values=EXPRESSION, **fields):
    fields["validation"] = {"permutations": 39} | fields.get("validation", {})
    return survalid.validate(values[names], CLINICAL, seed=1, halves=2, **fields)


def _plan(**fields):
    return survalid.sample_size(seed=1, **_SCHEDULE | fields)


def _renamed():
    return EXPRESSION.rename(columns=dict(zip(TRUE + NOISE, HOSTILE, strict=False)))


class FirstGene:
    def fit(self, x, time, event):
        return self

    def predict(self, x):
        return x[:, 0]


_JOBS = {
    "marker": lambda: _cut(TRUE[:1]),
    "noise marker": lambda: _cut(NOISE[:1]),
    "three groups": lambda: _cut(TRUE[:1], groups=3, covariates=["age"], permutations=99),
    "fixed cut": lambda: _cut(TRUE[:1], cut=0.5, cut_scale="quantile"),
    "hostile markers": lambda: _cut(HOSTILE, _renamed(), bootstraps=0),
    "cohorts": lambda: _cut(TRUE[:1], cohort="centre"),
    "scan": lambda: _cut([*TRUE, *NOISE, "flat"], EXPRESSION.assign(flat=1.5), family_wise=True),
    "cohort scan": lambda: _cut(TRUE + NOISE, cohort="centre"),
    "nothing cut": lambda: _cut(NOISE, EXPRESSION * 0 + 1.5),
    "signature": lambda: _validate(
        gene_list=["GENE0007", "ABSENT"], gene_classes="GENE0007\tgrowth\nGENE0123\trepair\n"
    ),
    "noise signature": lambda: _validate(NOISE, validation={"repeats": 2}),
    "hostile signature": lambda: _validate(HOSTILE, _renamed(), model={"top": 6}),
    "empty signature": lambda: _validate(NOISE, model={"method": "lasso", "penalty": 10}),
    "covariates": lambda: _validate(covariates=["age", "stage"], validation={"folds": 3}),
    "hold-out": lambda: _validate(validation={"scheme": "holdout"}, model={"cut": "continuous"}),
    "leave-one-out": lambda: _validate(TRUE, validation={"scheme": "loo", "permutations": 19}),
    "own model": lambda: _validate(TRUE, model=FirstGene(), validation={"folds": 2}),
    "scored": lambda: survalid.score(result("signature"), EXPRESSION[TRUE + NOISE] + 0.1, CLINICAL),
    "own patients": lambda: survalid.score(result("signature"), EXPRESSION[TRUE + NOISE], CLINICAL),
    "scored backwards": lambda: survalid.score(
        {"GENE0007": -1.0}, EXPRESSION[TRUE], CLINICAL, sides=2
    ),
    "no outcomes": lambda: survalid.score(result("signature"), EXPRESSION[TRUE + NOISE]),
    "search": lambda: _plan(
        **_SYNTHETIC, hazard_ratios={"G1": 3}, model={"top": 1}, compare={"top": [2]}
    ),
    "out of reach": lambda: _plan(**_SYNTHETIC, hazard_ratios={"G1": 1.05}, max_n=40),
    "pilot": lambda: survalid.sample_size(
        EXPRESSION[TRUE + NOISE[:7]],
        CLINICAL,
        accrual="2 years",
        follow_up="3 years",
        sizes=[40, 80],
        studies=20,
        validation={"folds": 3},
        seed=1,
    ),
    "marker size": lambda: survalid.marker_size(hazard_ratio=4, seed=1, **_SCHEDULE),
}
NAMES = list(_JOBS)


@cache
def result(name):
    return _JOBS[name]()


def view(name):
    return survalid.view(result(name))
