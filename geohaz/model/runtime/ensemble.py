"""A trained model without scikit-learn: impute, scale, and average one or more sets of trees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geohaz.compiled import kernel
from geohaz.model.runtime.trees import FlatTrees

CHECK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Scaling:
    """What a fitted SimpleImputer and StandardScaler do."""

    fill: NDArray[np.float64]
    mean: NDArray[np.float64]
    scale: NDArray[np.float64]

    def apply(self, values: NDArray[np.floating]) -> NDArray[np.float32]:
        """Ends in the float32 cast of scikit-learn's trees; without it, rows at a split would stray."""
        if values.shape[1:] != self.fill.shape:
            raise ValueError(f"expected {len(self.fill)} columns, found shape {values.shape}")
        scaled = np.empty(values.shape[::-1], dtype="float32")
        _scale(np.ascontiguousarray(values.T, dtype="float64"), self.fill, self.mean, self.scale, scaled)
        return scaled.T


@kernel
def _scale(
    columns: NDArray[np.float64],
    fill: NDArray[np.float64],
    mean: NDArray[np.float64],
    scale: NDArray[np.float64],
    scaled: NDArray[np.float32],
) -> None:
    for feature in range(len(columns)):
        filler, centre, spread = fill[feature], mean[feature], scale[feature]
        for row in range(columns.shape[1]):
            value = columns[feature, row]
            scaled[feature, row] = ((filler if np.isnan(value) else value) - centre) / spread


@dataclass(frozen=True)
class Ensemble:
    """`check_scores` are scikit-learn's own for `check_rows`. No ensemble exists that gives others."""

    scaling: Scaling
    members: tuple[FlatTrees, ...]
    check_rows: NDArray[np.float64]
    check_scores: NDArray[np.float64]

    def __post_init__(self) -> None:
        width = self.members[0].feature_count
        columns = (self.scaling.fill, self.scaling.mean, self.scaling.scale)
        if any(part.shape != (width,) or not np.isfinite(part).all() for part in columns):
            raise ValueError("the scaling does not fit the features")
        if not self.check_scores.size or self.check_rows.shape != (self.check_scores.size, width):
            raise ValueError("the check rows do not fit the features")
        if not (np.abs(self.predict(self.check_rows)[0] - self.check_scores) <= CHECK_TOLERANCE).all():
            raise ValueError("it does not give the scores that it gave when it was trained")

    def predict(self, values: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """Each row's score, and how far each feature moved it from the average score."""
        scaled = self.scaling.apply(values)
        scores, shares = self.members[0].predict(scaled)
        for member in self.members[1:]:
            more_scores, more_shares = member.predict(scaled)
            scores += more_scores
            shares += more_shares
        shares *= 1 / len(self.members)
        return (scores / len(self.members)).clip(0, 1), shares
