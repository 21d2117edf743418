"""What is usual at each site, from its past winters."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geohaz.forecast.days import APRIL_5, DECEMBER_22, YEAR_DAYS
from geohaz.forecast.quantiles import FITTED_LEADS, Floats, known_mean, known_quantiles
from geohaz.forecast.record import SweHistory

POOLED_DAYS = 15
SWE_SMOOTHING_DAYS, RATE_SMOOTHING_DAYS, CHANGE_SMOOTHING_DAYS = 3, 13, 25
MIN_SAMPLES = 10
MIN_WINTER_DAYS = 60
MIN_PEAK_MM = 20.0
LYING_SNOW_MM = 10.0


@dataclass(frozen=True)
class Norms:
    """Arrays whose first axis is the station, NaN where its past does not say."""

    stations: NDArray[np.str_]
    winters: Floats
    peak_mm: Floats  # the mean of the winters' peaks
    swe_mm: Floats  # (day of season): the mean
    rate_mm: Floats  # (day of season): the mean daily change while snow lies
    change_mm: Floats  # (day of season, fitted lead, quantile)
    winter_change_mm: Floats  # (fitted lead, quantile), over 22 December to 5 April

    @classmethod
    def of(cls, record: SweHistory) -> "Norms":
        swe_mm = record.by_year
        observed = (~np.isnan(swe_mm[..., DECEMBER_22 : APRIL_5 + 1])).sum(-1) >= MIN_WINTER_DAYS
        peaks_mm = np.where(observed, np.fmax.reduce(swe_mm, axis=-1), np.nan)
        next_mm = _later(record.swe_mm, 1).reshape(swe_mm.shape)
        step_mm = np.where(np.minimum(swe_mm, next_mm) > LYING_SNOW_MM, next_mm - swe_mm, np.nan)
        change_mm, winter_change_mm = zip(*map(_change_quantiles, record.swe_mm), strict=True)
        return cls(
            record.stations,
            observed.sum(-1).astype("float32"),
            np.maximum(known_mean(peaks_mm), MIN_PEAK_MM),
            _seasonal_mean(swe_mm, SWE_SMOOTHING_DAYS),
            _seasonal_mean(step_mm, RATE_SMOOTHING_DAYS),
            np.stack(change_mm),
            np.stack(winter_change_mm),
        )

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def smooth_change_mm(self) -> Floats:
        """Even forty winters leave bumps in a climatology that are only storms. Models would learn them."""
        by_day = np.moveaxis(self.change_mm, 1, -1)[..., None, :]
        return np.ascontiguousarray(np.moveaxis(_seasonal_mean(by_day, CHANGE_SMOOTHING_DAYS), -1, 1))

    def for_record(self, record: SweHistory, before_year: int) -> "Norms":
        """In the record's order. A station that is new here gets the norms of its own earlier years."""
        position = pd.Index(self.stations).get_indexer(pd.Index(record.stations))
        new, earlier = position < 0, record.years < before_year
        own = Norms.of(record.only_stations(new).only_years(earlier)) if new.any() and earlier.any() else None
        arrays = {name: values[position] for name, values in self.arrays.items() if name != "stations"}
        for name, values in arrays.items():
            values[new] = getattr(own, name) if own else np.nan
        return Norms(record.stations, **arrays)


def _later(swe_mm: Floats, days: int) -> Floats:
    later = np.full_like(swe_mm, np.nan)
    later[..., :-days] = swe_mm[..., days:]
    return later


def _change_quantiles(swe_mm: Floats) -> tuple[Floats, Floats]:
    """One station's quantiles of change: around each day of the season, and over the winter."""
    leads = len(FITTED_LEADS)
    change_mm = np.stack([_later(swe_mm, lead) - swe_mm for lead in FITTED_LEADS]).reshape(
        leads, -1, YEAR_DAYS
    )
    around = (np.arange(YEAR_DAYS)[:, None] + np.arange(-POOLED_DAYS, POOLED_DAYS + 1)) % YEAR_DAYS
    pooled = change_mm.transpose(0, 2, 1)[:, around].reshape(leads, YEAR_DAYS, -1)
    winter = change_mm[..., DECEMBER_22 : APRIL_5 + 1].reshape(leads, -1)
    return known_quantiles(pooled, MIN_SAMPLES).transpose(1, 0, 2), known_quantiles(winter, MIN_SAMPLES)


def _seasonal_mean(by_year: Floats, sigma_days: int) -> Floats:
    """From (..., year, day) to (..., day) with a Gaussian window; NaN far from any value."""
    apart = np.abs(np.arange(YEAR_DAYS)[:, None] - np.arange(YEAR_DAYS))
    sigmas = np.minimum(apart, YEAR_DAYS - apart) / sigma_days
    window = np.where(sigmas < 4, np.exp(-(sigmas**2) / 2), 0).astype("float32")
    total, weight = (
        values.sum(axis=-2, dtype="float32").reshape(-1, YEAR_DAYS) @ window
        for values in (np.nan_to_num(by_year), ~np.isnan(by_year))
    )
    return np.asarray(total / np.where(weight >= 1, weight, np.nan)).reshape(*by_year.shape[:-2], YEAR_DAYS)
