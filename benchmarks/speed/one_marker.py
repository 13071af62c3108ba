"""One marker, searched or at a fixed cut, beside R's maxstat and survival."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import survalid
from benchmarks.pages import table
from benchmarks.speed.cutpoint import cohort
from benchmarks.timing import against, rscript, seconds, show

PEER = Path(__file__).with_suffix(".R")
SPEC = {"kind": "cutpoint", "markers": ["G0"], "seed": 1}


def frame(n, effect=0.0):
    (marker,), time, event = cohort(n, 1, effect)
    return pd.DataFrame({"years": time, "status": event * 1, "G0": marker}).add_prefix("p", axis=0)


def variants(n):
    """Cohorts of noise that are awkward in one way each."""
    plain = frame(n)
    return {
        "Every patient has an event": plain.assign(status=1),
        "Few events": plain.assign(status=plain.status * (np.arange(n) % 8 == 0)),
        "Tied times and markers": plain.round({"years": 1, "G0": 0}),
        "A fifth of the values missing": plain.assign(G0=plain.G0.mask(np.arange(n) % 5 == 0)),
    }


def ours(data, **fields):
    """(seconds, the marker's row)."""
    rows = []

    def work():
        rows.append(survalid.run(SPEC | fields, data, workers=1).markers[0])

    return seconds(work, 5 if len(data) < 1000 else 1), rows[-1]


def beside(task, what, data, **fields):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        data.to_csv(file.name, index=False)
        (peer,) = rscript(PEER, task, file.name)
    took, row = ours(data, **fields)
    p = "< 1e-9" if row.p_is_bound else f"{row.p:.1g}"
    return [what, f"{len(data):,}", p, show(took), show(peer), against(peer / took, 2)]


def unmatched(n):
    """The seconds of the searches that no peer offers."""
    rng = np.random.default_rng(n)
    data = frame(n).assign(age=rng.normal(60, 10, n), centre=rng.choice(list("ABCD"), n))
    options = {
        "Adjusted for age": {"covariates": ["age"]},
        "Within four strata": {"strata": "centre"},
        "Pooled over four cohorts": {"cohort": "centre"},
        "Three groups": {"groups": 3},
        "Three groups at fixed cuts": {"groups": 3, "cut": -0.4, "upper_cut": 0.4},
    }
    return {what: ours(data, **fields)[0] for what, fields in options.items()}


def section():
    effects = [("Noise", n, 0) for n in (20, 393, 5000)]
    effects += [("Prognostic", 393, 0.35), ("Strong", 393, 1), ("Strong", 5000, 1)]
    cases = [(what, frame(n, effect)) for what, n, effect in effects]
    searched = [beside("searched", *case) for case in [*cases, *variants(393).items()]]
    fixed = [beside("fixed", *case, cut=0) for case in cases]
    small, large = unmatched(100), unmatched(1000)
    growth = [[w, show(small[w]), show(large[w]), f"{large[w] / small[w]:.0f}×"] for w in small]
    header = ["Marker", "Patients", "p", "Survalid", "R", "Faster by"]
    return f"""
## One marker

From a DataFrame to the result, with 10,000 permutations, beside maxstat with as many. Survalid's
time also holds four estimates, 500 bootstrap searches and the data for every figure. It follows a
small p down to 1e-9, where maxstat stops at 1e-4, and that tail is most of a strong marker's time.

{table(header, searched)}

At a fixed cut, [R](../benchmarks/speed/one_marker.R) fits the same curves and models, but takes the
chi-square p. Survalid permutes unless the cohort is large enough for that p to hold, since it
[can be many times too small](evidence.md#cut-points-large-cohorts).

{table(header, fixed)}

No peer has these searches. Three groups have a hundred times the pairs of cuts at ten times the
patients.

{table(["Noise marker", "100 patients", "1,000 patients", "Growth"], growth)}
"""
