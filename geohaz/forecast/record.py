"""A cube as plain arrays on the models' calendar."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.spatial import KDTree

from geohaz.cube import values_of
from geohaz.errors import InputError
from geohaz.forecast.days import YEAR_DAYS, day_numbers, is_leap_day
from geohaz.forecast.quantiles import Floats, Mask
from geohaz.inputs.swe.sites import forecast_variables

NEIGHBOURS = 8
NEIGHBOUR_RADIUS_KM = 200.0
EARTH_RADIUS_KM = 6371.0
# East and north. Storms of the middle latitudes pass these points a day or two before they arrive.
UPWIND_KM = ((-400, 0), (-900, -200), (-700, 700))

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class SweHistory:
    """Each series is (station, day) over whole water years. `place` is longitude, latitude, altitude."""

    stations: NDArray[np.str_]
    place: Floats
    first_year: int
    series: dict[str, Floats]

    @classmethod
    def of(cls, cube: xr.Dataset) -> "SweHistory":
        if "swe" not in cube or not cube["swe"].size:
            raise InputError("There is no SWE to forecast from. SNOWPACK has it in .met and .smet files.")
        cube = forecast_variables(cube)
        numbers, kept = day_numbers(cube["date"].values), ~is_leap_day(cube["date"].values)
        first_year, last_year = numbers.min() // YEAR_DAYS, numbers.max() // YEAR_DAYS
        shape = (cube.sizes["station"], (last_year - first_year + 1) * YEAR_DAYS)
        series = {str(name): np.full(shape, np.nan, dtype="float32") for name in cube.data_vars}
        for name, values in series.items():
            values[:, numbers[kept] - first_year * YEAR_DAYS] = values_of(cube, name)[:, kept]
        place = np.column_stack([cube[name].values for name in ("lon", "lat", "alt_m")]).astype("float32")
        return cls(np.array(cube["station"].values.tolist(), dtype=str), place, int(first_year), series)

    @property
    def swe_mm(self) -> Floats:
        return self.series["swe"]

    @property
    def by_year(self) -> Floats:
        """SWE as (station, water year, day of season)."""
        return self.swe_mm.reshape(len(self.stations), -1, YEAR_DAYS)

    @property
    def years(self) -> Indices:
        return self.first_year + np.arange(self.swe_mm.shape[1] // YEAR_DAYS)

    @property
    def first_day(self) -> int:
        return self.first_year * YEAR_DAYS

    def only_years(self, kept: Mask) -> "SweHistory":
        days = np.repeat(kept, YEAR_DAYS)
        return replace(
            self, series={name: np.where(days, values, np.nan) for name, values in self.series.items()}
        )

    def only_stations(self, kept: Mask) -> "SweHistory":
        series = {name: values[kept] for name, values in self.series.items()}
        return SweHistory(self.stations[kept], self.place[kept], self.first_year, series)

    def take(self, name: str, station: Indices, day: Indices) -> Floats:
        """Values at these positions, NaN outside the record."""
        if name not in self.series:
            return np.full(np.broadcast_shapes(station.shape, day.shape), np.nan, dtype="float32")
        inside = np.clip(day, 0, self.swe_mm.shape[1] - 1)
        return np.where(inside == day, self.series[name][station, inside], np.nan)

    @cached_property
    def season_so_far(self) -> dict[str, Floats]:
        """Running figures since 1 October, as (station, day)."""
        swe_mm, day = self.by_year, np.arange(YEAR_DAYS, dtype="float32")
        peak_mm = np.fmax.accumulate(swe_mm, axis=-1)
        figures = {
            "peak_mm": peak_mm,
            "days_since_peak": day - np.maximum.accumulate(np.where(swe_mm == peak_mm, day, 0), axis=-1),
            "lost_mm": np.cumsum(np.fmax(-np.diff(swe_mm, prepend=np.float32(0)), 0), axis=-1),
        }
        return {name: values.reshape(self.swe_mm.shape) for name, values in figures.items()}

    @cached_property
    def neighbours(self) -> Indices:
        """Each station's nearest, itself included."""
        return self._nearest(0, 0, NEIGHBOUR_RADIUS_KM)

    @cached_property
    def upwind(self) -> list[Indices]:
        return [self._nearest(east_km, north_km, np.inf) for east_km, north_km in UPWIND_KM]

    def _nearest(self, east_km: float, north_km: float, within_km: float) -> Indices:
        """The stations nearest to a point offset from each, which itself stands in for any that it lacks."""
        nearest = np.repeat(np.arange(len(self.stations))[:, None], NEIGHBOURS, axis=1)
        placed = np.flatnonzero(np.isfinite(self.place[:, :2]).all(axis=1))
        if len(placed):
            lon, lat = np.radians(self.place[placed, :2].T.astype("float64"))
            points = _in_space_km(
                lon + east_km / EARTH_RADIUS_KM / np.cos(lat), lat + north_km / EARTH_RADIUS_KM
            )
            tree = KDTree(_in_space_km(lon, lat))
            distance_km, found = tree.query(points, NEIGHBOURS, distance_upper_bound=within_km)
            nearest[placed] = np.where(np.isfinite(distance_km), placed[found % len(placed)], placed[:, None])
        return nearest


def _in_space_km(lon: NDArray[np.float64], lat: NDArray[np.float64]) -> NDArray[np.float64]:
    """A sphere: `earth_points_m` would pick other neighbours, and so change a saved model's forecasts."""
    unit = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    return np.asarray(EARTH_RADIUS_KM * unit)
