"""What the writers are given: the publication, one day, or one winter.

Days and seasons hold plain arrays by name. A season's arrays have the date as their first axis.

Station arrays, in the order of `region.stations`:
    <layer>, <layer>_level     float32 (NaN is no data) and uint8
    <layer>_made               int32: the day (from 1970) on which a forecast value was made, or `OBSERVED`,
                               as for no value
    <layer>_gap                uint8: why there is no value, as an index into `cube.GAPS`
    status, snow_state         indices into `cube.STATUSES` and `cube.SNOW_STATES`
    dry_snow_unassessed        bool: danger is green, but heavy snow that may be dry lies there
    spring_melt                bool, with a model: a season that its training never saw
    reasons                    int16 (station, 3), with a model: indices into `reason_words`, or -1
    outlook_fan                float32 (station, lead, 3), with a forecaster: kg/m² at 10, 50 and 90 %,
                               for `FAN_LEADS_DAYS`
    outlook_days_to_clear      int16 (station, 2): days until the median and the 90 % case pass
                               `CLEAR_ROOF_KG_M2`; 0 if the load is past it now, -1 if not within 30 days
    outlook_method             uint8: index into `outlook_methods`

Municipal arrays, in the order of `region.municipalities`:
    <layer>, <layer>_level
    <layer>_basis              index into `summary.BASES`
    <layer>_station            row of the deciding station, or -1
    <layer>_area_share         float32 (municipality, level), level 0 included
    <layer>_made               the oldest `<layer>_made` of the forecasts that it rests on, or `OBSERVED`
    <layer>_stations_reporting how many of its stations have a value, excluded ones too
    <layer>_stand_in           float32: the highest estimate at a silent station of its own, or NaN
    <layer>_green_withheld     bool: no data, because level 1 would rest on too little of its area
    stations_reporting         the fewest over the main layers
    dry_snow_unassessed, and spring_melt with a model

A repaired day can hold municipal arrays that an earlier version published beside fresh ones.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geohaz.cube import EPOCH, OBSERVED
from geohaz.layers.flags import DRY_SNOW, FLAGS, Flag
from geohaz.scheme import NO_DATA, Layer, Words
from geohaz.spatial.region import Region
from geohaz.spatial.summary import (
    NONE,
    MunicipalValues,
    area_shares,
    cell_values,
    cells_reached,
    count_by_area,
    municipal_values,
    resting_on,
)

Arrays = dict[str, NDArray[Any]]
MadeOn = date | None  # the day on which a forecast was made, if there is one

FAN_LEADS_DAYS = (1, 2, 3, 5, 7, 10, 14, 21, 30)
CLEAR_ROOF_KG_M2 = 300


@dataclass(frozen=True)
class Presentation:
    """The job's choices for what people read."""

    title: Words = field(default=Words("Snow hazard map", "雪の危険度マップ"))
    language: Literal["ja", "en"] | None = None  # None follows the browser
    credits: tuple[str, ...] = ()
    base_tiles: Literal["gsi", "osm"] | None = None
    time_zone: str = "Asia/Tokyo"
    stale_after_days: int = 2  # the newest map is stale when it is older than this
    simplify_m: float = 0  # for the outlines in the daily GeoJSON
    notes: tuple[Words, ...] = ()  # shown with the map, such as why there is no danger layer


@dataclass(frozen=True)
class Publication:
    """What stays the same through one winter."""

    region: Region
    layers: tuple[Layer, ...]
    presentation: Presentation = field(default_factory=Presentation)
    made_up: bool = False
    reason_words: tuple[Words, ...] = ()
    outlook_methods: tuple[str, ...] = ()

    def flags_on(self, layer: Layer) -> list[Flag]:
        """Those that the layer may carry. Only a model brings `reason_words`."""
        return [
            flag for flag in FLAGS if flag.layer == layer.name and (self.reason_words or not flag.needs_model)
        ]


@dataclass(frozen=True)
class Day:
    date: date
    ahead: bool  # the date is after today
    stations: Arrays
    municipalities: Arrays
    cells: Arrays  # <layer>, <layer>_level and each flag, in the order of `region.cells`

    @property
    def forecast_made(self) -> MadeOn:
        """The day on which the oldest forecast among the day's values was made."""
        return first_made(days for name, days in self.stations.items() if name.endswith("_made"))

    @property
    def forecast(self) -> bool:
        return self.ahead or self.forecast_made is not None

    def forecast_made_in(self, layers: Iterable[Layer]) -> MadeOn:
        return first_made(self.stations[f"{layer.name}_made"] for layer in layers)

    def is_observed(self, layers: Sequence[Layer]) -> bool:
        """Whether some station has a value in a main layer that is no forecast."""
        return not self.ahead and bool(observed_stations(self.stations, layers).any())


@dataclass(frozen=True)
class Season:
    name: str  # "2024-25"
    dates: tuple[date, ...]  # the published days, in order; there can be gaps
    ahead: tuple[bool, ...]
    stations: Arrays
    municipalities: Arrays


def is_outlook(layer: Layer) -> bool:
    return layer.name.startswith("outlook_")


def main_layers(layers: Sequence[Layer]) -> Sequence[Layer]:
    """Those that are neither outlooks nor experimental, or all of them if there is no other."""
    return [layer for layer in layers if not (layer.experimental or is_outlook(layer))] or layers


def observed_stations(stations: Arrays, layers: Sequence[Layer]) -> NDArray[np.bool_]:
    """Of a day or a season: where a main layer has a value that is no forecast."""
    names = [layer.name for layer in main_layers(layers)]
    observed = [
        (stations[f"{name}_level"] != NO_DATA) & (stations[f"{name}_made"] == OBSERVED) for name in names
    ]
    return np.asarray(np.any(observed, axis=0))


def flags_in(arrays: Arrays, layers: Iterable[Layer]) -> list[Flag]:
    """The flags on these layers that the arrays hold."""
    names = [layer.name for layer in layers]
    return [flag for flag in FLAGS if flag.layer in names and flag.name in arrays]


def made_date(number: int) -> MadeOn:
    """One element of a `<layer>_made` array."""
    return None if number == OBSERVED else EPOCH + timedelta(number)


def oldest_made(made: ArrayLike) -> NDArray[np.int32]:
    """The oldest forecast along the first axis, or `OBSERVED` where there is none."""
    days, never = np.asarray(made, dtype="int32"), np.iinfo("int32").max
    oldest = days.min(axis=0, where=days != OBSERVED, initial=never)
    return np.where(oldest == never, OBSERVED, oldest).astype("int32")


def first_made(arrays: Iterable[NDArray[np.int32]]) -> MadeOn:
    """The day on which the oldest forecast anywhere in these `<layer>_made` arrays was made."""
    return made_date(int(oldest_made([oldest_made(made.ravel()) for made in arrays])))


def map_day(publication: Publication, day: date, stations: Mapping[str, NDArray[Any]], *, ahead: bool) -> Day:
    """Carries one day's station arrays to the cells and the municipalities."""
    region, stations = publication.region, dict(stations)
    cells: Arrays = {}
    areas: Arrays = {DRY_SNOW.name: np.zeros(len(region.municipalities), dtype=bool)}
    for layer in publication.layers:
        name = layer.name
        cells[name] = cell_values(region, layer, stations[name])
        cells[f"{name}_level"] = layer.scheme.levels(cells[name])
        shares = area_shares(region, layer, cells[f"{name}_level"])
        summary = municipal_values(region, layer, stations[name], cells[name], shares)
        areas |= {
            name: summary.values,
            f"{name}_level": layer.scheme.levels(summary.values),
            f"{name}_basis": summary.basis,
            f"{name}_station": summary.station,
            f"{name}_area_share": shares,
            f"{name}_made": _municipal_made(region, layer, summary, stations),
            f"{name}_stations_reporting": count_by_area(region, ~np.isnan(stations[name])),
            f"{name}_stand_in": summary.stand_in,
            f"{name}_green_withheld": summary.green_withheld,
        }
        for flag in flags_in(stations, [layer]):
            sources = flag.sources(stations)
            reached = cells_reached(region, layer, sources)
            resting = resting_on(region, layer, summary, sources, reached)
            cells[flag.name] = reached & flag.qualifies(cells[f"{name}_level"])
            areas[flag.name] = resting & flag.qualifies(areas[f"{name}_level"])
    counts = [areas[f"{layer.name}_stations_reporting"] for layer in main_layers(publication.layers)]
    areas["stations_reporting"] = np.min(counts, axis=0)
    return Day(day, ahead, stations, areas, cells)


def _municipal_made(
    region: Region, layer: Layer, summary: MunicipalValues, stations: Arrays
) -> NDArray[np.int32]:
    made = stations[f"{layer.name}_made"]
    days = np.unique(made[~np.isnan(stations[layer.name])])
    if len(days) == 1:  # every value is of one kind
        return np.where(summary.basis == NONE, OBSERVED, days[0]).astype("int32")
    oldest = np.full(len(summary.basis), OBSERVED, dtype="int32")
    for day in days[days != OBSERVED][::-1]:
        oldest[resting_on(region, layer, summary, made == day)] = day
    return oldest


def season_of(name: str, days: Iterable[Day]) -> Season:
    """Stacks days, which must be in order and at least one. Their cells are dropped as they come."""
    dates, ahead, stations, areas = zip(
        *((day.date, day.ahead, day.stations, day.municipalities) for day in days), strict=True
    )
    return Season(name, dates, ahead, _stacked(stations), _stacked(areas))


def _stacked(days: tuple[Arrays, ...]) -> Arrays:
    return {name: np.stack([day[name] for day in days]) for name in days[0]}
