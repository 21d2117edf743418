"""Station-days to forecast from. Methods see a record only through these."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geohaz.forecast.days import YEAR_DAYS
from geohaz.forecast.norms import Norms
from geohaz.forecast.quantiles import FITTED_LEADS, LEADS, Floats, Mask
from geohaz.forecast.record import Indices, SweHistory
from geohaz.inputs.swe.columns import WEATHER

WINDOW_DAYS = 60


@dataclass(frozen=True)
class Cases:
    """Origins, as positions in a record. `norms` is in the record's order.

    `weather` is (case, day from the origin on) by variable: a forecast, or the truth when training.
    """

    record: SweHistory
    norms: Norms
    station: Indices
    day: Indices
    weather: dict[str, Floats] | None = None

    def __len__(self) -> int:
        return len(self.day)

    def where(self, kept: Mask) -> "Cases":
        if kept.all():
            return self
        weather = self.weather and {name: values[kept] for name, values in self.weather.items()}
        return Cases(self.record, self.norms, self.station[kept], self.day[kept], weather)

    @property
    def day_of_season(self) -> Indices:
        return self.day % YEAR_DAYS

    @property
    def swe_mm(self) -> Floats:
        return self.record.take("swe", self.station, self.day)

    @property
    def usual_change_mm(self) -> Floats:
        """Climatology, as (case, fitted lead, quantile)."""
        return self.norms.change_mm[self.station, self.day_of_season]

    @property
    def smooth_change_mm(self) -> Floats:
        return self.norms.smooth_change_mm[self.station, self.day_of_season]

    def past(self, name: str, days: int) -> Floats:
        """The latest `days` values, oldest first. The origin's own weather is still to come."""
        last = self.day - (name in WEATHER)
        return self.record.take(name, self.station[:, None], last[:, None] + np.arange(1 - days, 1))

    def days_known(self, days: int) -> Indices:
        return np.asarray((~np.isnan(self.past("swe", days))).sum(axis=1))

    @cached_property
    def window_mm(self) -> Floats:
        """SWE up to the origin. Gaps are bridged, and days before the first value repeat it."""
        window = self.past("swe", WINDOW_DAYS)
        gappy = np.isnan(window).any(axis=1)
        rows, days = window[gappy], np.arange(WINDOW_DAYS)
        after = np.minimum.accumulate(np.where(np.isnan(rows), days[-1], days)[:, ::-1], axis=1)[:, ::-1]
        before = np.maximum.accumulate(np.where(np.isnan(rows), -1, days), axis=1)
        before = np.where(before < 0, after, before)
        left, right = np.take_along_axis(rows, before, 1), np.take_along_axis(rows, after, 1)
        window[gappy] = left + (right - left) * (days - before) / np.maximum(after - before, 1)
        return window

    def observed_mm(self, leads: Indices = FITTED_LEADS) -> Floats:
        """What happened: for fitting and scoring only."""
        return self.record.take("swe", self.station[:, None], self.day[:, None] + leads)

    def with_true_weather(self) -> "Cases":
        days = self.day[:, None] + LEADS - 1
        return replace(
            self, weather={name: self.record.take(name, self.station[:, None], days) for name in WEATHER}
        )
