"""Verification measures for yes-or-no warnings. A day is an alarm when its score is above the threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Labels = NDArray[np.bool_]
Scores = NDArray[np.float64]


@dataclass(frozen=True)
class ContingencyTable:
    hits: float
    misses: float
    false_alarms: float
    correct_negatives: float

    @property
    def detection_rate(self) -> float:
        """The share of dangerous days caught."""
        return _share(self.hits, self.misses)

    @property
    def cleared_rate(self) -> float:
        """The share of safe days without an alarm."""
        return _share(self.correct_negatives, self.false_alarms)

    @property
    def false_alarm_ratio(self) -> float:
        """The share of alarms that were false. Not the false-alarm rate, which is 1 - cleared_rate."""
        return _share(self.false_alarms, self.hits)

    @property
    def peirce_skill(self) -> float:
        """0 for guessing, 1 for no mistake, however rare the events."""
        return self.detection_rate + self.cleared_rate - 1


def count(labels: Labels, alarms: Labels, weights: NDArray[np.int64] | None = None) -> ContingencyTable:
    return ContingencyTable(*np.bincount(2 * ~labels + ~alarms, weights, minlength=4).tolist())


class Ranking:
    """Days in order of score, sorted once so that the measures are cheap under any weights."""

    def __init__(self, labels: Labels, scores: Scores) -> None:
        self.thresholds, rank = np.unique(scores, return_inverse=True)
        self._cell = 2 * rank + labels

    def sweep(self) -> pd.DataFrame:
        """The outcome with each distinct score as the threshold."""
        safe, dangerous = self._by_score(None)
        hits, false_alarms = dangerous.sum() - dangerous.cumsum(), safe.sum() - safe.cumsum()
        rates = {
            "detection_rate": hits / dangerous.sum(),
            "cleared_rate": safe.cumsum() / safe.sum(),
            "precision": hits / np.where(hits + false_alarms > 0, hits + false_alarms, np.nan),
        }
        return pd.DataFrame({"threshold": self.thresholds} | rates)

    def crossing(self) -> float:
        """The study's operating point: as many dangerous days caught as safe days cleared, in shares."""
        sweep = self.sweep()
        gaps = (sweep["detection_rate"] - sweep["cleared_rate"]).abs()
        # Where scores tie so much that no threshold comes near, never settle on one that raises no alarm.
        return float(self.thresholds[gaps.iloc[: max(len(gaps) - 1, 1)].argmin()])

    def average_precision(self, weights: NDArray[np.int64] | None = None) -> float:
        safe, dangerous = self._by_score(weights)[:, ::-1]
        precision = dangerous.cumsum() / (dangerous + safe).cumsum().clip(1)
        return min(float(precision @ dangerous / dangerous.sum()), 1.0) if dangerous.any() else np.nan

    def roc_auc(self, weights: NDArray[np.int64] | None = None) -> float:
        safe, dangerous = self._by_score(weights)
        pairs = safe.sum() * dangerous.sum()
        return float((safe.cumsum() - safe / 2) @ dangerous / pairs) if pairs else np.nan

    def _by_score(self, weights: NDArray[np.int64] | None) -> NDArray[np.float64]:
        """The numbers of safe and of dangerous days at each distinct score, rising."""
        cells = np.bincount(self._cell, weights, minlength=2 * len(self.thresholds))
        return cells.astype("float64").reshape(-1, 2).T


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan
