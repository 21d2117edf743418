"""Moving a file's time stamps to the map's clock."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from geohaz.errors import InputError
from geohaz.snowpack.header import Place
from geohaz.snowpack.settings import ReadSettings
from geohaz.time_zones import time_zone_at

HOUR_S = 3600
DAY_S = 24 * HOUR_S
WEEK_S = 7 * DAY_S
YEAR_S = 365 * DAY_S


@dataclass(frozen=True)
class Clock:
    """A file's offset from UTC and the map's zone. Unless both are known, stamps stay as they are."""

    utc_offset_h: float | None = None
    time_zone: str | None = None

    def on_map(self, times_s: NDArray[np.int64]) -> NDArray[np.int64]:
        if self.utc_offset_h is None or self.time_zone is None:
            return times_s
        utc_s = times_s - round(self.utc_offset_h * HOUR_S)
        local_s = utc_s + _offsets_s(self.time_zone, utc_s)
        return np.asarray(np.maximum.accumulate(local_s))  # summer time ends by repeating an hour


def clock_of(place: Place, settings: ReadSettings, path: Path) -> Clock:
    stated_h, set_h = place.utc_offset_h, settings.file_utc_offset_h
    if stated_h is not None and set_h is not None and abs(stated_h - set_h) > 0.01:
        raise InputError(
            f"{path} states tz = {stated_h:g}, but the job says utc_offset_hours = {set_h:g}. "
            "Remove utc_offset_hours from [snowpack], or correct the one that is wrong."
        )
    offset_h = set_h if stated_h is None else stated_h
    return Clock() if offset_h is None else Clock(offset_h, map_zone(place, settings))


def map_zone(place: Place, settings: ReadSettings) -> str | None:
    return settings.time_zone or time_zone_at(place.lon, place.lat)


def standard_offset_h(time_zone: str, hour: int) -> float:
    """The zone's offset without summer time, around this hour since 1970."""
    start_s = hour * HOUR_S // WEEK_S * WEEK_S
    return min(_offset_s(time_zone, start_s - quarter * YEAR_S // 4) for quarter in range(4)) / HOUR_S


def _offsets_s(time_zone: str, utc_s: NDArray[np.int64]) -> NDArray[np.int64]:
    """Only the rows of a week in which the offset changes are looked up one by one."""
    weeks, row_counts = np.unique(utc_s // WEEK_S, return_counts=True)
    at_start_s, at_end_s = (
        np.array([_offset_s(time_zone, week * WEEK_S) for week in edges.tolist()], dtype="int64")
        for edges in (weeks, weeks + 1)
    )
    offsets_s, changing = at_start_s.repeat(row_counts), (at_start_s != at_end_s).repeat(row_counts)
    offsets_s[changing] = [_offset_s(time_zone, time_s) for time_s in utc_s[changing].tolist()]
    return offsets_s


@lru_cache(maxsize=16384)
def _offset_s(time_zone: str, utc_s: int) -> int:
    # A mistyped year may lie outside the range of datetime.
    moment = datetime.fromtimestamp(min(max(utc_s, 0), 1000 * YEAR_S), ZoneInfo(time_zone))
    return (moment.utcoffset() or timedelta()) // timedelta(seconds=1)
