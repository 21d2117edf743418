"""Which origins a hindcast replays."""

import numpy as np
import pandas as pd

from geohaz.forecast.cases import WINDOW_DAYS
from geohaz.forecast.days import APRIL_5, DECEMBER_22, YEAR_DAYS
from geohaz.forecast.record import SweHistory

SCORED_LEADS = np.array([1, 3, 7, 14, 30])
WINTER_DAYS = np.arange(DECEMBER_22, APRIL_5 + 1, 7)
DAYS_AFTER_PEAK = np.array([1, 8, 15])
OCTOBER_TO_JUNE_DAYS = 273
MIN_SEASON_SHARE = 0.9


def protocol_origins(record: SweHistory, first_year: int, last_year: int) -> pd.DataFrame:
    """Rows of `station` and `day` (positions in the record) and `phase`, winter or melt.

    Winter origins are weekly. Melt origins follow each site's peak, which is known only in hindsight.
    Each has the 60 days up to it and all its targets. One day can be in both phases.
    """
    rows = []
    for year in np.flatnonzero((record.years >= first_year) & (record.years <= last_year)):
        for station, season_mm in enumerate(record.by_year[:, year, :OCTOBER_TO_JUNE_DAYS]):
            rows += [(station, year * YEAR_DAYS + day, "winter") for day in WINTER_DAYS]
            if (~np.isnan(season_mm)).mean() > MIN_SEASON_SHARE and np.nanmax(season_mm) > 0:
                peak = np.flatnonzero(season_mm == np.nanmax(season_mm))[-1]
                rows += [(station, year * YEAR_DAYS + day, "melt") for day in peak + DAYS_AFTER_PEAK]
    origins = pd.DataFrame(rows, columns=["station", "day", "phase"])
    station_of, day_of = (origins[name].to_numpy("int64")[:, None] for name in ("station", "day"))
    needed_mm = record.take("swe", station_of, day_of + np.r_[1 - WINDOW_DAYS : 1, SCORED_LEADS])
    return origins[~np.isnan(needed_mm).any(axis=1)].sort_values(["station", "day"], ignore_index=True)
