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
    stations_reporting, dry_snow_unassessed, and spring_melt with a model
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from geohaz.cube import EPOCH, MISSING, OBSERVED
from geohaz.scheme import DANGER, GREEN, Layer, Words
from geohaz.spatial.region import Region
from geohaz.spatial.summary import area_shares, cell_values, count_by_area, municipal_values, touched_by

Arrays = dict[str, NDArray[Any]]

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


@dataclass(frozen=True)
class Day:
    date: date
    ahead: bool  # the date is after today
    stations: Arrays
    municipalities: Arrays
    cells: Arrays  # <layer> and <layer>_level, in the order of `region.cells`

    @property
    def forecast_made(self) -> date | None:
        """The day on which the oldest forecast among the day's values was made."""
        made = np.concatenate([days for name, days in self.stations.items() if name.endswith("_made")])
        return EPOCH + timedelta(int(made[made != OBSERVED].min())) if (made != OBSERVED).any() else None

    @property
    def forecast(self) -> bool:
        return self.ahead or self.forecast_made is not None


@dataclass(frozen=True)
class Season:
    name: str  # "2024-25"
    dates: tuple[date, ...]  # the published days, in order; there can be gaps
    ahead: tuple[bool, ...]
    stations: Arrays
    municipalities: Arrays


def map_day(publication: Publication, day: date, stations: Mapping[str, NDArray[Any]], *, ahead: bool) -> Day:
    """Carries one day's station arrays to the cells and the municipalities."""
    region = publication.region
    cells: Arrays = {}
    areas: Arrays = {"stations_reporting": count_by_area(region, stations["status"] != MISSING)}
    for layer in publication.layers:
        name = layer.name
        cells[name] = cell_values(region, layer, stations[name])
        cells[f"{name}_level"] = layer.scheme.levels(cells[name])
        summary = municipal_values(region, layer, stations[name], cells[name])
        areas[name], areas[f"{name}_level"] = summary.values, layer.scheme.levels(summary.values)
        areas[f"{name}_basis"], areas[f"{name}_station"] = summary.basis, summary.station
        areas[f"{name}_area_share"] = area_shares(region, layer, cells[f"{name}_level"])
    areas["dry_snow_unassessed"] = np.zeros(len(region.municipalities), dtype=bool)
    if DANGER.name in areas:
        basis, is_green = areas["danger_basis"], areas["danger_level"] == GREEN
        areas["dry_snow_unassessed"] = is_green & touched_by(region, stations["dry_snow_unassessed"], basis)
        if "spring_melt" in stations:
            areas["spring_melt"] = touched_by(region, stations["spring_melt"], basis)
    return Day(day, ahead, dict(stations), areas, cells)


def season_of(name: str, days: Iterable[Day]) -> Season:
    """Stacks days, which must be in order and at least one. Their cells are dropped as they come."""
    dates, ahead, stations, areas = zip(
        *((day.date, day.ahead, day.stations, day.municipalities) for day in days), strict=True
    )
    return Season(name, dates, ahead, _stacked(stations), _stacked(areas))


def _stacked(days: tuple[Arrays, ...]) -> Arrays:
    return {name: np.stack([day[name] for day in days]) for name in days[0]}
