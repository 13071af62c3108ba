import numpy as np
import pytest

from benchmarks.genotypes import genotypes
from survalid.planning.generators import Blocks, Factor, Multiplier
from survalid.planning.linkage import Linkage
from survalid.planning.pilot import read_pilot


def pilot_of(values):
    return read_pilot(values.__getitem__, len(values), np.arange(values.shape[1]))


def drawn(generator, patients=4000, seed=0, prognostic=(0,)):
    """Features x patients, on the pilot's own scale."""
    tiles = generator.draw(patients, np.array(prognostic), np.random.default_rng(seed))
    z = tiles.transpose(0, 2, 1).reshape(-1, patients)
    assert not z[len(generator.scale) :].any()
    return z[: len(generator.scale)] * generator.scale[:, None] + generator.centre[:, None]


def one_factor(features, patients, rng):
    """Every pair has correlation 0.5."""
    return rng.normal(size=patients) + rng.normal(size=(features, patients))


@pytest.mark.parametrize(("features", "patients"), [(600, 60), (5, 400), (2, 400), (5, 900)])
def test_factor_keeps_correlation_with_more_features_than_patients_or_fewer(features, patients):
    values = one_factor(features, patients, np.random.default_rng(1))
    generator, off = Factor(pilot_of(values)), ~np.eye(features, dtype=bool)
    assert generator.factors == 1
    assert np.corrcoef(drawn(generator))[off].mean() == pytest.approx(
        np.corrcoef(values)[off].mean(), abs=0.04
    )


def test_factor_finds_nothing_in_noise_and_keeps_at_most_half_the_patients():
    rng = np.random.default_rng(2)
    assert Factor(pilot_of(rng.normal(size=(900, 40)))).factors == 0
    steep = rng.normal(size=(900, 40)) * 0.8 ** np.arange(40) @ rng.normal(size=(40, 40))
    assert Factor(pilot_of(steep)).factors == 20


def test_factor_keeps_each_features_own_values_zeros_and_skew():
    rng = np.random.default_rng(3)
    values = np.floor(np.exp(one_factor(300, 50, rng) - 1))
    values[1], values[2], values[3, :20] = 4.5, np.nan, np.nan
    new = drawn(Factor(pilot_of(values))).round(3)
    assert (new[1] == 4.5).all()
    assert np.isfinite(new).all()
    assert set(new[3]) == set(values[3, 20:])
    assert (new[4:] == 0).mean(axis=1) == pytest.approx((values[4:] == 0).mean(axis=1), abs=0.035)
    assert new[4:].mean() == pytest.approx(values[4:].mean(), rel=0.05)


def test_independent_drops_the_correlation():
    pilot = pilot_of(one_factor(20, 60, np.random.default_rng(4)))
    correlation = np.corrcoef(drawn(Factor(pilot, independent=True)))
    assert np.abs(correlation - np.eye(20)).max() < 0.07


def test_multiplier_scales_whole_pilot_patients():
    pilot = pilot_of(one_factor(30, 12, np.random.default_rng(5)))
    tile = Multiplier(pilot).draw(3000, np.array([0]), np.random.default_rng(5))[0]
    donors = pilot.tiles[0] / np.linalg.norm(pilot.tiles[0], axis=1, keepdims=True)
    assert np.abs(tile @ donors.T).max(axis=1) == pytest.approx(np.linalg.norm(tile, axis=1), 1e-4)
    assert tile[:, :30].var() == pytest.approx(1, abs=0.08)


def test_blocks_are_autoregressive_across_tiles():
    new = drawn(Blocks(290, 20, 0.6), prognostic=(255, 257))
    correlation = np.corrcoef(new)
    pairs = [correlation[255, 256], correlation[255, 257], correlation[259, 260]]
    assert pairs == pytest.approx([0.6, 0.36, 0], abs=0.05)
    assert new.var(axis=1) == pytest.approx(np.ones(290), abs=0.1)


def test_linkage_keeps_calls_frequencies_and_neighbours_where_factors_do_not():
    calls = genotypes(50, 2000, missing=0.05)
    values = np.where(calls < 0, np.nan, calls)
    pilot = pilot_of(values)
    new = drawn(Linkage(pilot)).round(4)
    assert set(np.unique(new)) == {0, 1, 2}
    assert new.mean(axis=1) == pytest.approx(np.nanmean(values, axis=1), abs=0.05)

    def correlation(x, lag):
        z = np.nan_to_num((x - pilot.centre[:, None]) / np.maximum(pilot.scale, 1e-9)[:, None])
        return (z[lag:] * z[:-lag]).mean(axis=1)

    real = correlation(values, 1).mean()
    assert correlation(new, 1).mean() == pytest.approx(real, abs=0.04)
    assert correlation(drawn(Factor(pilot)), 1).mean() < real / 2
    # The pilot's chance correlations between distant SNPs are not passed on.
    assert correlation(new, 300).std() < correlation(values, 300).std() / 4
