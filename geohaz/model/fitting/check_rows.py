"""Invented rows that prove a saved model's trees. They are passed on with it, so none is a training day."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from geohaz.model.runtime.ensemble import Scaling
from geohaz.model.runtime.trees import FlatTrees

ROW_COUNT = 256
DRAWS = 8 * ROW_COUNT
MISSING_SHARE = 0.1
# In standard deviations of each feature.
SCATTER_SD, NEAR_SD, BEYOND_ANY_DAY_SD = 0.5, 0.05, 1e4


def invent_check_rows(
    scaling: Scaling, members: Sequence[FlatTrees], training_rows: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Rows scattered about the trees' splits, each feature on its own. `training_rows` only rule rows out."""
    nodes = np.concatenate([member.nodes for member in members])
    splits, random = nodes[nodes["left"] > 0], np.random.default_rng(0)
    drawn = random.normal(0, SCATTER_SD, (DRAWS, len(scaling.mean)))
    for feature in np.unique(splits["feature"]):
        drawn[:, feature] += random.choice(splits["threshold"][splits["feature"] == feature], DRAWS)
    drawn[random.random(drawn.shape) < MISSING_SHARE] = np.nan
    days = (training_rows - scaling.mean) / scaling.scale
    apart = islice((row for row in drawn if not _is_near_any(row, days)), ROW_COUNT)
    outermost = np.outer([-1, 1], np.full(len(scaling.mean), BEYOND_ANY_DAY_SD))
    return np.asarray(np.vstack([outermost, *apart]) * scaling.scale + scaling.mean)


def _is_near_any(row: NDArray[np.float64], days: NDArray[np.float64]) -> bool:
    """A missing value tells no two rows apart."""
    near = np.arange(len(days))
    for feature, value in enumerate(row):
        near = near[~(np.abs(days[near, feature] - value) > NEAR_SD)]
        if not near.size:
            return False
    return True
