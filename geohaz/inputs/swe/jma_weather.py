"""Daily weather out of a JMA download."""

import numpy as np
import pandas as pd

from geohaz.inputs.jma_download import JmaDownload

# Quantity -> JMA's daily element, its hourly one, and the factor to the cube's unit.
ELEMENTS = {
    "air_temp": ("平均気温(℃)", "気温(℃)", 1.0),
    "precipitation": ("降水量の合計(mm)", "降水量(mm)", 1.0),
    "cloud_cover": ("平均雲量(10分比)", None, 0.1),  # the hourly one has codes, and gaps at night
}
HOURS_PER_DAY = 24


def jma_weather_rows(download: JmaDownload) -> pd.DataFrame:
    """Indexed by the station's name and the date. From hours, a day needs all 24."""
    times = pd.DatetimeIndex(download.times, name="date")
    if times.has_duplicates:
        raise download.table.error(
            int(times.duplicated().argmax()), "its time comes twice. Keep one row for it."
        )
    parts = {}
    for station in download.stations:
        rows = pd.DataFrame(index=times)
        for variable, (daily, hourly, factor) in ELEMENTS.items():
            element = hourly if download.is_hourly else daily
            if element and (values := download.values(station, element)) is not None:
                rows[variable] = values * factor
        parts[station] = _days_of(rows) if download.is_hourly else rows
    return pd.concat(parts, names=["station"])


def _days_of(hours: pd.DataFrame) -> pd.DataFrame:
    days = hours.groupby((pd.DatetimeIndex(hours.index) - np.timedelta64(1, "h")).normalize())
    totals = days.sum(min_count=HOURS_PER_DAY)
    return totals / [1 if variable == "precipitation" else HOURS_PER_DAY for variable in totals.columns]
