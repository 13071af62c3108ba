import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.statistics import logrank_test

from survalid.signatures.features import standardise
from survalid.signatures.pipeline import Pipeline, held_out_scores, shuffles
from survalid.signatures.splits import Scheme, Splits
from survalid.signatures.top import Top
from survalid.survival.outcome import sort_outcome
from survalid.survival.permutation import permutation_p
from tests.signatures.studies import Study, plain_scores, study


def cohort(seed=0, n=90):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, n)) * 3 + 8
    time = np.floor(rng.exponential(9 * np.exp(-0.3 * (x[4] - x[9]))))
    return x, sort_outcome(time, rng.random(n) < 0.7), rng


@pytest.mark.parametrize(("scheme", "cut"), [(Scheme(folds=3), 0.5), (Scheme(train=0.6), 0.25)])
def test_statistic_matches_a_loop_over_lifelines(scheme, cut):
    x, outcome, rng = cohort()
    splits = scheme.draw(outcome.time, outcome.event, rng)
    z = Pipeline(Top(2), scheme, cut).statistics(standardise(x), [splits], outcome.order[None])[0]

    x, time, event = x[:, outcome.order], outcome.time, outcome.event
    high = np.zeros(len(time), bool)
    for k in range(splits.folds):
        trains = splits.fold != k
        genes = x[np.argsort(-plain_scores(x[:, trains], time[trains], event[trains]))[:2]].T
        table = pd.DataFrame(genes).assign(time=time, event=event)[trains]
        risk = genes @ CoxPHFitter().fit(table, "time", "event").params_.to_numpy()
        high[~trains] = risk[~trains] > np.quantile(risk[trains], cut)
    high, low = high & (splits.fold >= 0), ~high & (splits.fold >= 0)
    test = logrank_test(time[high], time[low], event[high], event[low])
    assert z == pytest.approx(np.sqrt(test.test_statistic), abs=1e-6)


def test_an_order_gives_the_same_statistic_alone_or_in_a_batch():
    x, outcome, rng = cohort()
    pipeline, features = Pipeline(Top(3), Scheme(folds=10)), standardise(x)
    repeats = [pipeline.scheme.draw(outcome.time, outcome.event, rng) for _ in range(2)]
    orders = shuffles(90, 30, rng)
    alone = [
        np.mean([pipeline.statistics(features, [splits], order[None]) for splits in repeats])
        for order in orders
    ]
    assert pipeline.statistics(features, repeats, orders) == pytest.approx(alone, abs=1e-12)


def test_held_out_patients_are_judged_against_training_patients_alone():
    splits = Splits(np.arange(6.0), np.ones(6, bool), np.array([-1, -1, -1, 0, 0, 0]), 1)
    risk = np.array([[[1.0, 2, 6, 2, 2.5, 100]]])
    assert held_out_scores(risk, splits, 0.5).tolist() == [[0, 0, 0, 0, 1, 1]]
    assert held_out_scores(risk, splits, 0.75).tolist() == [[0, 0, 0, 0, 0, 1]]
    spread = np.sqrt(14 / 3)
    assert held_out_scores(risk, splits, None)[0, 3:] == pytest.approx([-1, -0.5, 97] / spread)


@pytest.mark.parametrize("events", [7, 23, 50])
def test_folds_share_out_events_and_patients_evenly(events):
    event, rng = np.arange(53) < events, np.random.default_rng(events)
    fold = Scheme(folds=10).draw(np.arange(53.0), event, rng).fold
    assert np.ptp(np.bincount(fold)) == 1
    assert np.ptp(np.bincount(fold[event], minlength=10)) <= 1
    held_out = Scheme(train=0.7).draw(np.arange(53.0), event, rng).fold == 0
    assert (held_out.sum(), held_out[event].sum()) == (16, events - round(0.7 * events))


def test_least_events_leave_enough_to_train_on():
    schemes = [Scheme(folds=10), Scheme(folds=2), Scheme(train=0.5), Scheme()]
    assert [Pipeline(Top(3), scheme).least_events() for scheme in schemes] == [5, 8, 7, 5]


def test_ties_count_against_the_observed_statistic():
    assert permutation_p(0.1 + 0.2, np.array([0.3, 0.0, 1.0, -1.0])) == 3 / 5
    assert permutation_p(9.0, np.zeros(19)) == 0.05


@pytest.mark.parametrize("patients", [20, 100, 191, 196, 216, 1000])
def test_a_variant_carried_only_by_the_first_to_die_gets_firths_estimate(patients):
    time = np.arange(1.0, patients + 1)
    rare = Study(1.0 * (time == 1)[None], time, time < patients / 2, time)
    # Only the first event tells, and Firth's chance that it fell to the carrier is 1.5 / 2.
    assert rare.fit(Top(1))[1] == pytest.approx([np.log(3 * (patients - 1))])
    common = study(patients, patients, 2, effects=(1.0,))
    common.x[1] = common.time == common.time[common.event].min()
    assert (common.fit(Top(2))[1] > 0).all()
