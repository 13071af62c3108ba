"""An endpoint under a name that says nothing must not become a feature, and a marker must."""

import numpy as np
import pandas as pd
import pytest

from survalid.datasets.cohort import select
from survalid.datasets.frames import from_frames
from survalid.datasets.ref import DatasetRef


@pytest.fixture
def study():
    """Days to death and to relapse or death, each with its status, and a strong gene."""
    rng = np.random.default_rng(1)
    gene = rng.normal(8, 1, 120)
    death, seen = rng.exponential(2500 * np.exp(8 - gene)), rng.uniform(300, 3000, 120)
    relapse = np.minimum(death, rng.exponential(4000, 120))
    table = pd.DataFrame({"MYC": gene}, pd.Index([f"P{i}" for i in range(120)], name="id"))
    for number, end in (("1", death), ("2", relapse)):
        table[f"T{number}"], table[f"D{number}"] = np.ceil(np.minimum(end, seen)), 1 * (end <= seen)
    return table


def features(table, endpoint="1"):
    ref = DatasetRef(time=f"T{endpoint}", event=f"D{endpoint}")
    return select(from_frames(table), ref).features


@pytest.mark.parametrize(("days", "digits"), [(1, 0), (30.44, 0), (365.25, 2)])
@pytest.mark.parametrize(("used", "other"), ["12", "21"])
def test_the_unused_endpoint_is_no_feature_in_any_unit(study, used, other, days, digits):
    study[f"T{other}"] = (study[f"T{other}"] / days).round(digits)
    assert features(study, used) == ["MYC"]


def test_relapse_that_leaves_out_deaths_is_found_too(study):
    assert features(study.assign(D2=1 * (study.T2 < study.T1))) == ["MYC"]


def test_a_wrong_record_does_not_hide_it(study):
    study.loc[study.index[study.D1 == 1][0], "D2"] = 0
    study.loc[study.index[study.T2 < study.T1 / 2][0], "D2"] = 0
    assert features(pd.concat([study] * 2, ignore_index=True)) == ["MYC"]


def test_a_recoded_status_is_no_feature(study):
    assert features(study[["MYC", "T1", "D1"]].assign(Tod=2 - study.D1)) == ["MYC"]


def test_they_are_listed_and_can_still_be_named(study):
    data, ref = from_frames(study), DatasetRef(time="T1", event="D1")
    assert "repeat the outcome: 'T2', 'D2'" in select(data, ref).warnings[0]
    assert select(data, ref, markers=["T2"]).features == ["T2"]


def test_no_marker_is_lost_however_strong(study):
    rng, table = np.random.default_rng(2), study[["MYC", "T1", "D1"]]
    markers = {
        "near": study.T1 * rng.lognormal(0, 0.5, 120),
        "spared": (1 - study.D1) * rng.integers(2, size=120),
        "flat": 8.0,
    }
    noise = np.hstack([rng.lognormal(2, 1, (120, 20_000)), rng.integers(2, size=(120, 5000))])
    table = table.assign(**markers).join(pd.DataFrame(noise, table.index).add_prefix("G"))
    assert len(features(table)) == 25_004
