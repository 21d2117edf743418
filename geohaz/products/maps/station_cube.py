"""The content of a winter's `stations.nc`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from geohaz.cube import (
    DIMS,
    EPOCH,
    OBSERVED,
)
from geohaz.products.content import Publication, Season
from geohaz.products.netcdf import STATE_MEANINGS, flag_variable
from geohaz.scheme import cf_units


def winter_cube(
    publication: Publication, season: Season, observations: xr.Dataset, delivered: Mapping[str, np.ndarray]
) -> xr.Dataset:
    """What was read, with what was published from it. Days that were not published have no layers.

    `delivered` gives each source's days of delivery, as (day, station).
    """
    columns = observations.indexes["date"].get_indexer(pd.DatetimeIndex(season.dates))

    def spread(name: str, fill: float) -> np.ndarray:
        published = season.stations[name]
        values = np.full([observations.sizes[dim] for dim in DIMS], fill, dtype=published.dtype)
        values[:, columns] = published.T
        return values

    variables = {
        name: flag_variable(spread(name, 0), name, meanings) for name, meanings in STATE_MEANINGS.items()
    }
    for layer in publication.layers:
        units = cf_units(layer.units)
        variables[layer.name] = (
            DIMS,
            spread(layer.name, np.nan),
            {"long_name": layer.title.en, "units": units},
        )
        made = spread(f"{layer.name}_made", OBSERVED)
        variables[f"{layer.name}_made"] = _date_variable(
            made, "day on which the forecast was made, if it is one"
        )
        name = f"{layer.name}_level"
        variables[name] = flag_variable(spread(name, 0), name, [label.en for label in layer.scheme.legend])
    for name in {"dry_snow_unassessed", "spring_melt"} & season.stations.keys():
        variables[name] = flag_variable(spread(name, 0), name, ["no", "yes"])
    for source, days in delivered.items():
        variables[f"{source}_delivered"] = _date_variable(
            days.T, f"day of delivery from the source '{source}'"
        )
    codes = publication.region.stations["municipality"].fillna("").to_numpy(object)
    cube = observations.assign(dict(sorted(variables.items()))).assign_attrs(made_up=int(publication.made_up))
    return cube.assign_coords(municipality=("station", codes, {"long_name": "municipal code"}))


def _date_variable(days: np.ndarray, meaning: str) -> tuple[object, np.ndarray, Mapping[str, object]]:
    numbers = np.where(days == OBSERVED, np.float32("nan"), days.astype("float32"))
    return DIMS, numbers, {"long_name": meaning, "units": f"days since {EPOCH}", "calendar": "standard"}
