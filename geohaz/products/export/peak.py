"""The highest level that each place reached over a range of days."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from geohaz.layers.flags import Flag, flags_of
from geohaz.layers.layer import Layer
from geohaz.products.content import Publication
from geohaz.products.export.days import MappedDays, alike
from geohaz.scheme import GREEN, NO_DATA
from geohaz.spatial.day import Day
from geohaz.spatial.summary import ESTIMATES


@dataclass(frozen=True)
class Levels:
    """For each municipality, or each cell where the job has no boundaries."""

    level: NDArray[np.uint8]
    estimated: NDArray[np.bool_]
    flags: dict[Flag, NDArray[np.bool_]]


@dataclass(frozen=True)
class Peak:
    publication: Publication
    dates: list[date]
    forecast: bool
    forecast_made: date | None  # of the oldest forecast
    layers: dict[str, Levels]


def peak_levels(days: MappedDays) -> Peak:
    """A place is green only if it was green on every day: a day without data may have been the worst."""
    dates: list[date] = []
    ahead = False
    made: list[date | None] = []
    layers: dict[str, Levels] = {}
    for publication, day in alike(days):
        for layer in publication.layers:
            today = _levels(publication, layer, day)
            layers[layer.name] = _higher(layers.get(layer.name, today), today)
        dates.append(day.date)
        ahead |= day.ahead
        made.append(day.forecast_made_in(publication.layers))
    oldest = min(filter(None, made), default=None)
    return Peak(publication, dates, ahead or oldest is not None, oldest, layers)


def _levels(publication: Publication, layer: Layer, day: Day) -> Levels:
    arrays = day.cells if publication.region.municipalities.empty else day.municipalities
    level = arrays[f"{layer.name}_level"]
    basis = arrays.get(f"{layer.name}_basis", np.zeros_like(level))  # cells have none
    flags = {flag: arrays[flag.name] for flag in flags_of([layer])}
    return Levels(level, np.isin(basis, ESTIMATES), flags)


def _higher(one: Levels, other: Levels) -> Levels:
    level = np.maximum(one.level, other.level)
    level[(level == GREEN) & (one.level != other.level)] = NO_DATA
    # An estimate only if no station of its own ever showed that level.
    measured = ((one.level == level) & ~one.estimated) | ((other.level == level) & ~other.estimated)
    flags = {flag: (marked | other.flags[flag]) & flag.qualifies(level) for flag, marked in one.flags.items()}
    return Levels(level, ~measured & (level != NO_DATA), flags)
