"""Intervals by resampling whole weeks: days close in time share their weather, at every station at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from geohaz.model.verification.measures import Labels, Ranking, Scores

RESAMPLES = 1000
TAIL_PERCENT = 2.5


@dataclass(frozen=True)
class Estimate:
    """A measure and its 95 % interval."""

    value: float
    low: float
    high: float


def estimate(
    measure: Callable[[NDArray[np.int64]], float], weeks: NDArray[np.int64], rivals: int = 1
) -> Estimate:
    """`measure` takes a weight for each day: how often its week was drawn.

    With several `rivals`, the interval widens (after Bonferroni) so that luck is unlikely to favour any.
    """
    if not len(weeks):
        return Estimate(np.nan, np.nan, np.nan)
    distinct, week = np.unique(weeks, return_inverse=True)
    evenly = np.full(len(distinct), 1 / len(distinct))
    draws = np.random.default_rng(0).multinomial(len(distinct), evenly, RESAMPLES)
    values = np.array([measure(drawn[week]) for drawn in draws])
    values = values[~np.isnan(values)]
    tail = TAIL_PERCENT / rivals
    low, high = np.percentile(values, (tail, 100 - tail)) if len(values) else (np.nan, np.nan)
    return Estimate(measure(np.ones(len(weeks), dtype="int64")), float(low), float(high))


def at_least_binomial(share: Estimate, part: float, rest: float) -> Estimate:
    """Widened to Wilson's interval. Resampling alone would call 9 hits out of 9 a certainty."""
    if not part + rest:
        return share
    wilson = binomtest(int(part), int(part + rest)).proportion_ci(method="wilson")
    return Estimate(share.value, float(min(share.low, wilson.low)), float(max(share.high, wilson.high)))


def precision_gain(
    labels: Labels, scores: Scores, reference: Scores, weeks: NDArray[np.int64], rivals: int = 1
) -> Estimate:
    """Average precision minus the reference's, with both judged on the same weeks in every draw."""
    new, old = Ranking(labels, scores), Ranking(labels, reference)
    return estimate(
        lambda weights: new.average_precision(weights) - old.average_precision(weights), weeks, rivals
    )
