"""Everything known of the stations' snow, for the forecaster."""

from collections.abc import Iterable
from itertools import chain

import pandas as pd
import xarray as xr

from geohaz.cube import DIMS, without_deliveries
from geohaz.layers.forecasts import forecast_days

HISTORY_VARIABLES = {"swe", "snow_depth", "air_temp", "snowfall", "rain"}


def snow_history(
    standing: xr.Dataset, earlier: Iterable[xr.Dataset], network: xr.Dataset | None
) -> xr.Dataset:
    """From a network of SWE records if there is one, and else from the earlier winters."""
    if network is None:
        winters = [
            without_deliveries(one[sorted(HISTORY_VARIABLES & set(one))]).copy(deep=True)
            for one in chain(earlier, [standing])
        ]
        history = xr.concat(winters, "date", coords="minimal", compat="override", join="override")
    else:
        history = _with_standing_load(network, standing)
    dates = history.indexes["date"]
    return history.reindex(date=pd.date_range(dates[0], dates[-1]))


def _with_standing_load(network: xr.Dataset, standing: xr.Dataset) -> xr.Dataset:
    """Outlooks start from the load on the map. One that has left the files stays; an expired one goes."""
    own = without_deliveries(standing[["swe"]])
    history = network.reset_coords().combine_first(own.reset_coords()).set_coords(list(network.coords))
    load_mm = own["swe"].reset_coords(drop=True).reindex_like(history).fillna(history["swe"])
    expired = xr.DataArray(forecast_days(standing, ["swe"])[1], [own.indexes[dim] for dim in DIMS])
    return history.assign(swe=load_mm.where(~expired.reindex_like(history, fill_value=False)))
