import numpy as np
import pandas as pd
import pytest

from benchmarks.cohorts import SHARED
from survalid.signatures.features import WIDTH, standardise
from survalid.signatures.null_model import null_models
from survalid.signatures.pipeline import shuffles
from survalid.signatures.score_bound import score_bounds
from survalid.signatures.score_screen import score_z, top_by_score
from survalid.signatures.splits import Scheme, whole
from survalid.survival.outcome import sort_outcome
from tests.signatures.studies import plain_scores


def plain_by_fold(x, splits, order):
    for k in range(splits.folds):
        trains = splits.fold != k
        yield plain_scores(x[:, order[trains]], splits.time[trains], splits.event[trains])


def assert_same_genes(x, time, event, scheme, m, permutations=2):
    outcome, rng = sort_outcome(time, event), np.random.default_rng(0)
    splits = scheme.draw(outcome.time, outcome.event, rng)
    orders = np.vstack([outcome.order, shuffles(len(time), permutations, rng)])
    for order, chosen in zip(orders, top_by_score(standardise(x), splits, orders, m), strict=True):
        for scores, genes in zip(plain_by_fold(x, splits, order), chosen, strict=True):
            expected = np.argsort(-scores.round(8), kind="stable")[:m]
            assert genes.tolist() == np.where(scores[expected] < 0, -1, expected).tolist()


def awkward_cohort(seed, n=60, p=600):
    """Ties, times of zero, skew, rare alleles, huge offsets, constants and missing values."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(p, n))
    x[100:200] = np.exp(2 * x[100:200])
    x[200:300] = rng.binomial(2, 0.02, (100, n))
    x[300:320] = x[300:320] * 1e-3 + 1e3
    x[320:330] = 7.1
    x[520:][rng.random((p - 520, n)) < np.linspace(0, 0.9, p - 520)[:, None]] = np.nan
    time = np.floor(rng.exponential(4 * np.exp(-x[0])))
    return x, time, rng.random(n) < 0.6


def test_score_matches_a_hand_calculation():
    # Two events tie at time 0 among five, then one among three: Efron means 2/5, 3/8 and 1/3.
    outcome = sort_outcome([2.0, 0, 5, 0, 2], [1, 1, 0, 1, 0])
    means = np.array([2 / 5, 3 / 8, 1 / 3])
    z = score_z(standardise(np.array([[1.0, 1, 0, 0, 0]])), whole(outcome), outcome.order)
    assert z[0, 0] == pytest.approx((2 - means.sum()) / np.sqrt(means @ (1 - means)), abs=1e-12)


@pytest.mark.parametrize("scheme", [Scheme(folds=10), Scheme(folds=2), Scheme(train=0.5), Scheme()])
@pytest.mark.parametrize("m", [1, 6, 40])
def test_picks_what_a_plain_screen_picks(scheme, m):
    assert_same_genes(*awkward_cohort(m), scheme, m)


@pytest.mark.parametrize("seed", range(5))
def test_no_bound_is_below_its_score(seed):
    x, time, event = awkward_cohort(seed)
    outcome, features = sort_outcome(time, event), standardise(x)
    splits = Scheme(folds=5).draw(outcome.time, outcome.event, np.random.default_rng(seed))
    bounds = np.empty((len(features.high), 5, WIDTH), np.float32)
    score_bounds(features, splits.fold, null_models(splits), outcome.order[None], bounds)
    bounds = bounds.transpose(1, 0, 2).reshape(5, -1)[:, : len(x)]
    scores = np.array(list(plain_by_fold(x, splits, outcome.order)))
    assert (bounds >= scores).all()
    assert np.median(bounds[:, :100] / scores[:, :100]) < 2.5


def test_the_first_of_equal_genes_wins_and_constants_are_never_picked():
    x, time, event = awkward_cohort(0)
    outcome = sort_outcome(time, event)
    features = standardise(np.array([x[320], 5 - 3 * x[0], x[0], x[321]]))
    chosen = top_by_score(features, whole(outcome), outcome.order[None], 3)
    assert chosen.tolist() == [[[1, 2, -1]]]


COHORTS = [
    "beer2002/expression",
    "seqc_neuroblastoma/expression",
    "scanb_gse96058/expression",
    "rosenwald2002/expression",
    "lenz2008_chop/expression",
    "lenz2008_rchop/expression",
    "nki_vandevijver/expression",
    "multicohort_breast/expression",
    "multicohort_ovarian/expression",
    "gse2034/expression",
    "gse2034/expression_966x121",
]


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize("name", COHORTS)
def test_picks_what_a_plain_screen_picks_on_real_cohorts(name):
    path = SHARED / "data" / f"{name}.tsv.gz"
    expression = pd.read_csv(path, sep="\t", index_col=0)
    clinical = pd.read_csv(path.with_name("clinical.csv"), index_col=0).loc[expression.columns]
    time, event = clinical.iloc[:, 0].to_numpy(float), clinical["status"].to_numpy() == 1
    assert_same_genes(expression.to_numpy(float), time, event, Scheme(folds=10), 6, permutations=1)
