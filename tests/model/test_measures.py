import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from geohaz.model.verification.intervals import Estimate, at_least_binomial, estimate
from geohaz.model.verification.measures import ContingencyTable, Ranking, count


@pytest.mark.parametrize(
    ("published", "detection", "cleared", "false_alarm_ratio"),
    [
        ((47, 2, 139, 3279), 0.959, 0.959, 0.747),
        ((78, 4, 312, 5059), 0.951, 0.942, 0.800),
        ((6, 1, 59, 371), 0.857, 0.863, 0.908),
        ((3, 3, 200, 146), 0.500, 0.422, 0.985),
    ],
)
def test_the_studys_four_rows(published, detection, cleared, false_alarm_ratio):
    labels = np.repeat([True, True, False, False], published)
    alarms = np.repeat([True, False, True, False], published)
    counts = count(labels, alarms)
    assert counts == ContingencyTable(*published)
    assert counts.detection_rate == pytest.approx(detection, abs=5e-4)
    assert counts.cleared_rate == pytest.approx(cleared, abs=5e-4)
    assert counts.false_alarm_ratio == pytest.approx(false_alarm_ratio, abs=5e-4)


def test_without_alarms_the_false_alarm_ratio_is_unknown():
    assert np.isnan(ContingencyTable(0, 3, 0, 10).false_alarm_ratio)


def test_the_crossing_catches_as_large_a_share_as_it_clears():
    scores = np.array([0.0, 0.1, 0.2, 0.6, 0.15, 0.5, 0.7, 0.9])
    assert Ranking(np.arange(8) >= 4, scores).crossing() == 0.2  # three of four on either side


def test_ranking_measures_equal_scikit_learns_with_ties_and_weights():
    random = np.random.default_rng(1)
    labels, weights = random.random(500) < 0.2, random.integers(0, 4, 500)
    scores = (0.3 * labels + random.random(500)).round(1)
    ranking = Ranking(labels, scores)
    assert ranking.average_precision(weights) == pytest.approx(
        average_precision_score(labels, scores, sample_weight=weights)
    )
    assert ranking.roc_auc(weights) == pytest.approx(roc_auc_score(labels, scores, sample_weight=weights))


def test_copies_of_a_day_within_a_week_do_not_narrow_the_interval():
    values, weeks = np.random.default_rng(2).random(40), np.arange(40)
    once = estimate(lambda weights: np.average(values, weights=weights), weeks)
    tenfold = estimate(lambda weights: np.average(values.repeat(10), weights=weights), weeks.repeat(10))
    assert once.low < once.value < once.high
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))


def test_nine_hits_out_of_nine_are_no_certainty():
    assert at_least_binomial(Estimate(1, 1, 1), 9, 0).low == pytest.approx(0.70, abs=0.005)
