"""A winter's ledgers as a cube of the values that stand today."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from geohaz.cube import DIMS, OBSERVED, Arrays, arrays_by_date
from geohaz.pipeline.store.digests import digest
from geohaz.pipeline.store.ledger import NEVER, PROFILES, SCORE, SCORE_DRY, SERIES, Ledger
from geohaz.snowpack.features import feature_cube

SCORE_NAMES = {SCORE: "danger score as given", SCORE_DRY: "dry-type danger score as given"}


def standing_cube(
    ledgers: Mapping[str, Ledger],
    days: range,
    stations: pd.DataFrame,
    today: int,
    stale_after_days: int,
    new_ids: Mapping[str, Mapping[str, str]],
) -> xr.Dataset:
    """For these stations, which need not all have values. `geohaz.layers.forecasts` reads its coordinates.

    `new_ids` gives, by source, the ids that some of the stations have there now.
    """
    variables: Arrays = {}
    sources: dict[str, str] = {}
    coords: dict[str, tuple[object, ...]] = {}
    for source, ledger in ledgers.items():
        ids = [new_ids.get(source, {}).get(station, station) for station in stations.index]
        values = ledger.aligned(ledger.values, days, ids, np.nan)
        expired = ledger.aligned(ledger.expired(today, stale_after_days), days, ids, False)
        if expired.any():
            values = np.where(expired[:, np.newaxis], np.float32("nan"), values)
        variables |= {name: values[:, place].T for place, name in enumerate(ledger.names)}
        sources |= dict.fromkeys(ledger.names, source)
        coords |= {
            f"{source}_delivered": (DIMS, ledger.aligned(ledger.entries["delivered"], days, ids, NEVER).T),
            f"{source}_forecast_day": (DIMS, ledger.aligned(ledger.made_on, days, ids, OBSERVED).T),
            f"{source}_expired": (DIMS, expired.T),
        }
    cube = feature_cube(dict(sorted(variables.items())), stations, np.array(days))
    for name, source in sources.items():
        variable = cube.variables[name]
        known = {"long_name": SCORE_NAMES[name], "units": "1"} if name in SCORE_NAMES else variable.attrs
        variable.attrs = known | {"source": source}
    # What lets a made-up model score the cube. Neither the job's word nor one made-up file is enough.
    files = [ledgers[source] for source in (SERIES, PROFILES) if source in ledgers]
    made_up = bool(files) and all(np.array_equal(one.entries["made_up"], one.held) for one in files)
    return cube.assign_coords(coords).assign_attrs(made_up=int(made_up), outputs=" ".join(sorted(variables)))


def day_digests(cube: xr.Dataset, start: str) -> list[str]:
    """Each day's covers the days before it too, since models and forecasts look back."""
    marks = [name for name in cube.coords if str(name).endswith(("_forecast_day", "_expired"))]
    arrays = arrays_by_date(cube.reset_coords(marks))
    running, digests = digest(start, list(arrays)), []
    for row, day in enumerate(cube.indexes["date"].date):
        values = np.array([values[row] for values in arrays.values()], dtype="float32")
        digests.append(running := digest(running, day, arrays={"values": values}))
    return digests
