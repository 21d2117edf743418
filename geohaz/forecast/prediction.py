"""One origin's forecast as a table, beside the baselines."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
import xarray as xr

from geohaz.errors import InputError
from geohaz.forecast.days import YEAR_DAYS, day_numbers
from geohaz.forecast.forecaster import BASELINES, Forecaster
from geohaz.forecast.outlook import outlook
from geohaz.forecast.quantiles import DECIMALS, QUANTILE_COLUMNS
from geohaz.forecast.record import SweHistory

RECENT_DAYS = 7

log = logging.getLogger(__name__)


def predict(
    forecaster: Forecaster,
    history: xr.Dataset,
    origin: np.datetime64 | None = None,
    *,
    weather: xr.Dataset | None = None,
    sites: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Days 1 to 30 from `origin`, by the forecaster and both baselines.

    The default origin is the newest day with SWE from at least half of the sites that still report.
    A row for each `model`, `site` and `lead`, with `origin`, `date`, `q10`, `q50`, `q90` (mm) and the
    `method` really used. Sites without SWE on the origin day are logged and left out.
    `sites` keeps only these, while the others still serve as their neighbours.
    """
    is_chosen, origin = origin is not None, _checked_origin(history, origin)
    year = int(day_numbers(origin)) // YEAR_DAYS
    if is_chosen and year <= forecaster.last_year:
        log.warning(
            "The model was trained up to this winter or later, so this forecast is no test of its skill."
        )
    # The norms of new sites are the slow part, so all three models share them.
    forecaster = replace(
        forecaster, norms=forecaster.norms.for_record(SweHistory.of(history), before_year=year)
    )
    runs = {forecaster.method: outlook(forecaster, history, [origin], weather)}
    runs |= {
        name: outlook(forecaster.baseline(name), history, [origin]) for name in BASELINES if name not in runs
    }
    if sites:
        _check_sites(sites, runs[forecaster.method], origin)
        runs = {name: run.sel(station=list(dict.fromkeys(sites))) for name, run in runs.items()}
    methods = runs[forecaster.method]["method"].isel(date=0).to_series()
    if len(silent := methods.index[methods == ""]):
        log.warning(
            "No SWE on %s, so no forecast, for %d sites (the first: %s)", origin, len(silent), silent[0]
        )
    if weather is not None and not methods.str.endswith("+weather").any():
        raise InputError(
            f"The weather forecast does not cover the days from {origin} on. Start it on that day."
        )
    return pd.concat(
        [_rows(run.isel(date=0)).assign(model=name) for name, run in runs.items()], ignore_index=True
    )


def summary(forecasts: pd.DataFrame, leads: Sequence[int]) -> pd.DataFrame:
    """Medians and bands as text: a row for each site and method, a column for each lead."""
    rows = forecasts[forecasts["lead"].isin(leads)].drop_duplicates(["site", "method", "lead"])
    text = [f"{row.q50:.0f} ({row.q10:.0f}-{row.q90:.0f})" for row in rows.itertuples()]
    table = rows.assign(text=text).set_index(["site", "method", "lead"])["text"].unstack(sort=False)
    return table.loc[rows["site"].unique()].rename(columns="{} days".format).rename_axis(columns=None)


def _check_sites(sites: Sequence[str], forecast: xr.Dataset, origin: np.datetime64) -> None:
    served = forecast["station"].values[forecast["method"].values[:, 0] != ""].tolist()
    for site in sites:
        if site not in served:
            raise InputError(
                f"No site '{site}' has SWE on {origin}. Choose one that has, such as {served[0]}."
            )


def _days_with_swe(history: xr.Dataset) -> np.ndarray:
    if "swe" not in history or history["swe"].isnull().all():
        raise InputError("There is no SWE to forecast from. SNOWPACK has it in .met and .smet files.")
    return np.asarray(history["date"].values[history["swe"].notnull().any("station")], dtype="datetime64[D]")


def _checked_origin(history: xr.Dataset, origin: np.datetime64 | None) -> np.datetime64:
    days = _days_with_swe(history)
    if origin is None:
        reporting = history["swe"].sel(date=days[-RECENT_DAYS:]).count("station").values
        return cast(np.datetime64, days[-RECENT_DAYS:][2 * reporting >= reporting.max()][-1])
    day = np.datetime64(str(origin)[:10])
    if day not in days:
        raise InputError(f"No site has SWE on {day}. Choose a day that has, from {days[0]} to {days[-1]}.")
    return day


def _rows(forecast: xr.Dataset) -> pd.DataFrame:
    origin, leads = forecast["date"].values, forecast["lead"].values
    rows = pd.DataFrame({"site": forecast["station"].values.repeat(len(leads)), "origin": origin})
    rows["lead"] = np.tile(leads, forecast.sizes["station"])
    rows["date"] = rows["origin"] + pd.to_timedelta(rows["lead"], unit="D")
    rows[QUANTILE_COLUMNS] = forecast["swe"].values.reshape(len(rows), -1).astype("float64").round(DECIMALS)
    rows["method"] = forecast["method"].values.repeat(len(leads))
    return rows[rows["method"] != ""]
