"""Changes over one to three days, as added features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LAGS_DAYS = (1, 2, 3)


def change_name(name: str, lag_days: int) -> str:
    return f"{name}_change_{lag_days}d"


def names_with_changes(names: Sequence[str]) -> tuple[str, ...]:
    return (*names, *(change_name(name, lag) for lag in LAGS_DAYS for name in names))


def earlier_rows(keys: pd.DataFrame) -> NDArray[np.intp]:
    """Shape (lag, row): the row with the same keys that many days earlier, or -1."""
    distinct = np.flatnonzero(~keys.duplicated())
    index = pd.MultiIndex.from_frame(keys.iloc[distinct])
    wanted = (keys.assign(date=keys["date"] - np.timedelta64(lag, "D")) for lag in LAGS_DAYS)
    found = np.array([index.get_indexer(pd.MultiIndex.from_frame(shifted)) for shifted in wanted])
    return np.where(found < 0, -1, distinct[found])


def feature_rows(
    columns: Sequence[NDArray[np.floating]], rows: NDArray[np.intp], earlier: NDArray[np.intp] | None
) -> NDArray[np.float64]:
    """Shape (row, feature): these rows' values and, given `earlier`, their rise since each earlier row."""
    lags = () if earlier is None else earlier[:, rows]
    features = np.empty((1 + len(lags), len(columns), len(rows)))
    for number, column in enumerate(columns):
        features[0, number] = column[rows]
        for lag, before in enumerate(lags, 1):
            features[lag, number] = np.where(before < 0, np.nan, features[0, number] - column[before])
    return features.reshape(len(features) * len(columns), len(rows)).T
