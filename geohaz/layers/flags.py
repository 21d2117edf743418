"""Flags: caveats that lie over a layer's level, and how every writer shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geohaz.cube import WET
from geohaz.scheme import DANGER, GREEN, NO_DATA, SNOW_LOAD, Layer, Words

HEAVY_DRY_SNOW_KG_M2 = 100


def has_heavy_dry_snow(stations: Mapping[str, NDArray[Any]]) -> NDArray[np.bool_]:
    """Snow that is not known to be wet may be dry."""
    is_heavy = stations.get(SNOW_LOAD.name, 0) >= HEAVY_DRY_SNOW_KG_M2
    return np.asarray(is_heavy & (stations["snow_state"] != WET))


@dataclass(frozen=True)
class Flag:
    """Stations carry it under `name`. Cells and municipalities take it from the stations they rest on."""

    name: str
    layer: str  # whose level it qualifies
    title: Words
    caution: Words
    days_title: Words  # for a count of flagged days
    colour: str  # of its pattern
    veil: str  # its raster's colour, which must make no level look greener or lighter
    opacity: float  # of the veil
    brush: str  # QGIS's name for its pattern over an area
    marker: str  # QGIS's name for its shape on a station
    hatch: str  # Matplotlib's
    only_level: int | None = None
    needs_layer: str | None = None  # without this layer, no station can have it
    needs_model: bool = False
    condition: Callable[[Mapping[str, NDArray[Any]]], NDArray[np.bool_]] | None = None

    @property
    def raster_name(self) -> str:
        return f"{self.name}.tif"

    def has_raster(self, layers: Sequence[Layer]) -> bool:
        return {self.layer, self.needs_layer or self.layer} <= {layer.name for layer in layers}

    def sources(self, stations: Mapping[str, NDArray[Any]]) -> NDArray[np.bool_]:
        """The stations that pass it on. One without a level does too, since an estimate stands in for it."""
        if self.condition is None:
            return stations[self.name]
        is_silent = stations[f"{self.layer}_level"] == NO_DATA
        return np.asarray(stations[self.name] | (is_silent & self.condition(stations)))

    def qualifies(self, levels: NDArray[Any]) -> NDArray[np.bool_]:
        """Where these levels can carry the flag."""
        return np.asarray(levels != NO_DATA if self.only_level is None else levels == self.only_level)


DRY_SNOW = Flag(
    name="dry_snow_unassessed",
    layer=DANGER.name,
    title=Words("dry snow not assessed", "乾雪は評価対象外"),
    caution=Words(
        "This score cannot assess dry snow. Where heavy dry snow lies, level 1 does not mean safe.",
        "この指標は乾いた雪を評価できません。乾雪が多く積もっている場所では、レベル1でも安全とは限りません。",
    ),
    days_title=Words("Level 1 days, dry snow not assessed", "乾雪が評価対象外の日数"),
    colour="#ffffff",
    veil="#3d2a8c",
    opacity=0.8,
    brush="dense5",
    marker="circle",
    hatch="...",
    only_level=GREEN,
    needs_layer=SNOW_LOAD.name,
    condition=has_heavy_dry_snow,
)
SPRING_MELT = Flag(
    name="spring_melt",
    layer=DANGER.name,
    title=Words("spring melt, score less certain", "融雪期（指数の確かさが低い）"),
    caution=Words(
        "The model never saw the spring melt. Where it has begun, the score is less certain.",
        "モデルは融雪期を学習していません。融雪期に入った場所では、指数の確かさが下がります。",
    ),
    days_title=Words("Days of spring melt", "融雪期の日数"),
    colour="#a0149b",
    veil="#a0149b",
    opacity=0.2,
    brush="horizontal",
    marker="cross",
    hatch="---",
    needs_model=True,
)
FLAGS = (DRY_SNOW, SPRING_MELT)
