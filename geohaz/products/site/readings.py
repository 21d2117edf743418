"""A day's or a winter's arrays, packed for the page."""

import math
from collections.abc import Sequence

import numpy as np

from geohaz.products.content import Arrays, Day, Season
from geohaz.products.site import packing
from geohaz.scheme import DANGER, DECIMALS, NO_DATA, Layer, Scheme
from geohaz.spatial.summary import NEARBY

# A mark is a level plus these flags: all that the map needs to draw one place.
NEARBY_FLAG, DRY_SNOW_FLAG = 16, 32
STATION_DETAILS = (
    "status",
    "snow_state",
    "spring_melt",
    "reasons",
    "outlook_fan",
    "outlook_days_to_clear",
    "outlook_method",
)
MUNICIPAL_DETAILS = ("stations_reporting", "spring_melt")


def shown_decimals(scheme: Scheme) -> int:
    """Three figures at the size of the largest edge, and enough to write every edge."""
    largest = max(map(abs, scheme.edges)) or 1
    fewest = max(0, 3 - math.ceil(math.log10(largest)))
    exact = (n for n in range(fewest, DECIMALS) if all(round(edge, n) == edge for edge in scheme.edges))
    return next(exact, DECIMALS)


def calendar(days: Day | Season, layers: Sequence[Layer]) -> packing.Json:
    """The dates, and every place's mark on each."""
    dates, forecast = ((days.date,), (days.ahead,)) if isinstance(days, Day) else (days.dates, days.ahead)
    return {
        "dates": [day.isoformat() for day in dates],
        "forecast": [bool(flag) for flag in forecast],
        "springMelt": np.atleast_2d(days.stations.get("spring_melt", False)).any(axis=1).tolist(),
        "marks": {
            "stations": _marks(days.stations, layers),
            "municipalities": _marks(days.municipalities, layers),
        },
    }


def level_counts(season: Season, layers: Sequence[Layer]) -> packing.Json:
    """For the timeline: each day's municipalities at each level, or its stations if there are none."""
    counts = {}
    for layer in layers:
        levels = season.municipalities[f"{layer.name}_level"]
        levels = levels if levels.size else season.stations[f"{layer.name}_level"]
        counts[layer.name] = [np.bincount(day).tolist() for day in levels]
    return {"dailyCounts": counts}


def values(days: Day | Season, layers: Sequence[Layer]) -> packing.Json:
    return {
        "stations": {layer.name: _shown_values(days.stations, layer) for layer in layers},
        "municipalities": {layer.name: _shown_values(days.municipalities, layer) for layer in layers},
    }


def details(day: Day, layers: Sequence[Layer]) -> packing.Json:
    """Everything about a day but its marks."""
    areas = day.municipalities
    return {
        "values": values(day, layers),
        "stations": _columns(day.stations, STATION_DETAILS),
        "municipalities": _columns(areas, MUNICIPAL_DETAILS),
        "deciders": {layer.name: packing.column(areas[f"{layer.name}_station"]) for layer in layers},
        "covered": {layer.name: _percent_with_data(areas, layer) for layer in layers},
        "rasters": {layer.name: packing.runs(day.cells[f"{layer.name}_level"]) for layer in layers},
    }


def _columns(arrays: Arrays, names: Sequence[str]) -> packing.Json:
    return {name: packing.column(arrays[name]) for name in names if name in arrays}


def _marks(arrays: Arrays, layers: Sequence[Layer]) -> dict[str, str]:
    marks = {}
    for layer in layers:
        mark = arrays[f"{layer.name}_level"].astype("uint8")
        if f"{layer.name}_basis" in arrays:
            mark[arrays[f"{layer.name}_basis"] == NEARBY] += NEARBY_FLAG
        if layer.name == DANGER.name:
            mark[arrays["dry_snow_unassessed"]] += DRY_SNOW_FLAG
        marks[layer.name] = packing.digits(mark)
    return marks


def _shown_values(arrays: Arrays, layer: Layer) -> packing.Json:
    """Rounded, but never across an edge: 300.2 kg/m² shows as 301, since 300 is a level lower."""
    decimals = shown_decimals(layer.scheme)
    rounded = np.round(arrays[layer.name].astype("float64"), decimals)
    lost_levels = arrays[f"{layer.name}_level"].astype("int8") - layer.scheme.levels(rounded)
    return packing.column(rounded + np.sign(lost_levels) / 10**decimals, decimals)


def _percent_with_data(areas: Arrays, layer: Layer) -> packing.Json:
    """0 and 100 are kept for none and all."""
    share = 1 - areas[f"{layer.name}_area_share"][:, NO_DATA]
    return packing.column(np.where((share > 0) & (share < 1), (100 * share).clip(1, 99), 100 * share))
