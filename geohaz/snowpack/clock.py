"""Moving a file's time stamps to the map's clock."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from geohaz.errors import InputError
from geohaz.snowpack.header import HeaderPlace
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


def clock_of(place: HeaderPlace, settings: ReadSettings, path: Path) -> Clock:
    stated_h, set_h = place.utc_offset_h, settings.file_utc_offset_h
    if stated_h is not None and set_h is not None and abs(stated_h - set_h) > 0.01:
        raise InputError(
            f"{path} states tz = {stated_h:g}, but the job says utc_offset_hours = {set_h:g}. "
            "Remove utc_offset_hours from [snowpack], or correct the one that is wrong."
        )
    offset_h = set_h if stated_h is None else stated_h
    return Clock() if offset_h is None else Clock(offset_h, map_zone(place, settings))


def map_zone(place: HeaderPlace, settings: ReadSettings) -> str | None:
    return settings.time_zone or time_zone_at(place.lon, place.lat)


@lru_cache(maxsize=64)
def standard_offset_h(time_zone: str, hour: int) -> float:
    """The zone's offset without summer time, around this hour since 1970."""
    return min(_offset_s(time_zone, hour * HOUR_S - quarter * YEAR_S // 4) for quarter in range(4)) / HOUR_S


def _offsets_s(time_zone: str, utc_s: NDArray[np.int64]) -> NDArray[np.int64]:
    """`utc_s` rises, and a zone's offset changes at most once in a week."""
    weeks, row_counts = np.unique(utc_s // WEEK_S, return_counts=True)
    changes = np.array([_change_in(time_zone, week) for week in weeks.tolist()], dtype="int64").reshape(-1, 3)
    change_s, before_s, after_s = changes.T.repeat(row_counts, axis=1)
    return np.asarray(np.where(utc_s < change_s, before_s, after_s), dtype="int64")


@lru_cache(maxsize=4096)
def _change_in(time_zone: str, week: int) -> tuple[int, int, int]:
    """The second at which the week's last offset begins, and the offsets before and after it."""
    start_s = week * WEEK_S
    before_s, after_s = _offset_s(time_zone, start_s), _offset_s(time_zone, start_s + WEEK_S)
    seconds = range(start_s, start_s + WEEK_S)
    change_s = start_s + bisect_left(seconds, True, key=lambda at_s: _offset_s(time_zone, at_s) == after_s)
    return change_s, before_s, after_s


def _offset_s(time_zone: str, utc_s: int) -> int:
    # A mistyped year may lie outside the range of datetime.
    moment = datetime.fromtimestamp(min(max(utc_s, 0), 1000 * YEAR_S), ZoneInfo(time_zone))
    return (moment.utcoffset() or timedelta()) // timedelta(seconds=1)
