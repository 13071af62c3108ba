import numpy as np
import pandas as pd
import pytest

import survalid

# Everybody is followed until their event.
DESIGN = {
    "baseline": {"median": "1 year"},
    "accrual": "0 years",
    "follow_up": "999 years",
    "seed": 1,
}


def test_searching_for_the_cut_costs_patients_beyond_schoenfelds():
    result = survalid.marker_size(hazard_ratio=2, **DESIGN)
    # 4 (1.95996 + 0.84162)^2 / log(2)^2 is 65.3.
    assert (result.schoenfeld.events, result.schoenfeld.n) == (66, 66)
    assert 80 < result.n < 115
    assert result.at_n.fixed_cut_power > 0.87


def test_with_no_effect_the_power_is_alpha():
    (point,) = survalid.marker_size(hazard_ratio=1, sizes=[60], studies=2000, **DESIGN).curve
    assert point.power.estimate == pytest.approx(0.05, abs=0.015)
    assert point.fixed_cut_power == pytest.approx(0.05)


def test_the_power_is_that_of_the_cut_point_job():
    rng, rejected = np.random.default_rng(0), []
    for _ in range(150):
        x = rng.normal(size=50)
        study = pd.DataFrame({"x": x, "time": rng.exponential(1.6**-x), "status": 1})
        fields = {"markers": "all", "permutations": 199, "event_value": 1, "seed": 1}
        rejected.append(survalid.cutpoint(study, **fields).markers[0].p <= 0.05)
    planned = survalid.marker_size(hazard_ratio=1.6, effect="slope", sizes=[50], **DESIGN)
    assert planned.curve[0].power.estimate == pytest.approx(np.mean(rejected), abs=0.1)


def test_groups_that_cannot_be_formed_are_refused():
    with pytest.raises(survalid.InputError, match="at least 16 patients"):
        survalid.marker_size(hazard_ratio=2, sizes=[12], **DESIGN)
