"""Which values are forecasts, and when they were made.

A variable's `source` attribute names where it came from. For each source, a cube from the store has the
coordinates `<source>_delivered`, `<source>_forecast_day` and `<source>_expired` over station and date.
"""

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from geohaz.cube import DIMS, OBSERVED, Arrays, date_of
from geohaz.layers.layer import Layer, main_layers
from geohaz.scheme import NO_DATA

MadeOn = date | None  # the day on which a forecast was made, if there is one


def forecast_days(cube: xr.Dataset, variables: Iterable[str]) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """(station, date): when the oldest forecast behind these variables was made, and whether one expired."""
    shape = [cube.sizes[dim] for dim in DIMS]
    made, expired = [np.full(shape, OBSERVED, dtype="int32")], np.zeros(shape, dtype=bool)
    for source in {cube.variables[name].attrs.get("source") for name in variables if name in cube.variables}:
        if f"{source}_expired" in cube.variables:
            made.append(cube.variables[f"{source}_forecast_day"].transpose(*DIMS).values)
            expired |= cube.variables[f"{source}_expired"].transpose(*DIMS).values
    return oldest_made(made), expired


def observed_stations(stations: Arrays, layers: Sequence[Layer]) -> NDArray[np.bool_]:
    """Where a main layer has a value that is no forecast."""
    names = [layer.name for layer in main_layers(layers)]
    observed = [
        (stations[f"{name}_level"] != NO_DATA) & (stations[f"{name}_made"] == OBSERVED) for name in names
    ]
    return np.asarray(np.any(observed, axis=0))


def made_date(number: int) -> MadeOn:
    """One element of a `<layer>_made` array."""
    return None if number == OBSERVED else date_of(number)


def oldest_made(made: ArrayLike) -> NDArray[np.int32]:
    """The oldest forecast along the first axis, or `OBSERVED` where there is none."""
    days, never = np.asarray(made, dtype="int32"), np.iinfo("int32").max
    oldest = days.min(axis=0, where=days != OBSERVED, initial=never)
    return np.where(oldest == never, OBSERVED, oldest).astype("int32")


def first_made(arrays: Iterable[NDArray[np.int32]]) -> MadeOn:
    """The day on which the oldest forecast anywhere in these `<layer>_made` arrays was made."""
    return made_date(int(oldest_made([oldest_made(made.ravel()) for made in arrays])))
