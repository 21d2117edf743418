"""The clock that a file's sunlight shows.

Each row's sunlight is a vector that points to its time of day. Their sum points to the file's noon.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from geohaz.snowpack.clock import DAY_S, HOUR_S
from geohaz.snowpack.header import HeaderPlace

SUNLIGHT_SIZE = 4
MAX_STEP_H = 3
MAX_SHORTWAVE_W_M2 = 1500
MIN_SUNLIGHT_WH_M2 = 100
MIN_LIT_HOURS = 6
MIN_FOCUS = 0.3  # the sum's length over its parts' lengths; light that never varies gives 0
# Three hours or more, to the nearest hour. Clouds can move the noon of a few days, but less of many.
SUSPECT_H = 2.5
CLOUD_SHIFT_OF_ONE_DAY_H = 3.5
LIT_HOURS_OF_ONE_DAY = 8
UTC_WITHIN_H = 0.75


def sunlight_evidence(
    columns: Mapping[str, NDArray[np.float64]],
    times_s: NDArray[np.float64],
    gap_h: NDArray[np.float64],
    place: HeaderPlace,
) -> NDArray[np.int64]:
    """(SUNLIGHT_SIZE, row): the vector's two parts and its length in Wh/m², and the minutes of light."""
    found = np.zeros((SUNLIGHT_SIZE, len(gap_h)), dtype="int64")
    on_level_ground = None if place.is_sloped else columns.get("shortwave_in")
    shortwave = columns.get("shortwave_horizontal", on_level_ground)
    if shortwave is None or place.utc_offset_h is not None:
        return found
    shortwave = shortwave.copy()  # a column of wide rows is slow to pass over
    lit = np.flatnonzero((shortwave >= 1) & (shortwave < MAX_SHORTWAVE_W_M2) & (gap_h <= MAX_STEP_H))
    lit_h = gap_h[lit]
    energy_wh_m2 = shortwave[lit] * lit_h
    angle_rad = (times_s[lit] - lit_h * HOUR_S / 2) % DAY_S * (math.tau / DAY_S)
    parts = energy_wh_m2 * np.cos(angle_rad), energy_wh_m2 * np.sin(angle_rad), energy_wh_m2, lit_h * 60
    found[:, lit] = np.rint(parts)
    return found


def shown_offset_h(totals: Sequence[int], lon: float) -> float | None:
    """The offset from UTC that puts the file's noon at the sun's. None if its light shows no noon."""
    cosine, sine, energy_wh_m2, lit_minutes = totals
    is_clear = energy_wh_m2 >= MIN_SUNLIGHT_WH_M2 and math.hypot(cosine, sine) >= MIN_FOCUS * energy_wh_m2
    if not is_clear or lit_minutes < MIN_LIT_HOURS * 60 or math.isnan(lon):
        return None
    return _within_half_a_day(math.atan2(sine, cosine) / math.tau * 24 - (12 - lon / 15))


def likely_other_offset_h(
    totals: Sequence[int], days: int, shown_h: float, map_offset_h: float
) -> int | None:
    """The file's likely offset from UTC, if it is clearly not the map's."""
    margin_h = CLOUD_SHIFT_OF_ONE_DAY_H / min(days, totals[-1] / 60 / LIT_HOURS_OF_ONE_DAY)
    if abs(_within_half_a_day(shown_h - map_offset_h)) < SUSPECT_H + margin_h:
        return None
    return 0 if abs(shown_h) < UTC_WITHIN_H else round(shown_h)


def _within_half_a_day(hours: float) -> float:
    return (hours + 12) % 24 - 12
