"""One layer's map and legend in a bulletin picture."""

from dataclasses import replace
from typing import Any

import geopandas as gpd
import numpy as np
import shapely
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from rasterio.transform import array_bounds

from geohaz.inputs.geodata import WGS84
from geohaz.layers.flags import Flag
from geohaz.layers.layer import Layer
from geohaz.products.export.lettering import Lettering
from geohaz.products.export.peak import Levels
from geohaz.products.maps.legend import legend
from geohaz.products.maps.qgis import NEARBY_NOTE
from geohaz.spatial.region import Region

INK = "#17212b"
MAX_NUMBERED, MAX_NAMED = 200, 60  # places
LUMA, DARK_LUMA = (0.299, 0.587, 0.114), 0.28  # on a darker colour, ink cannot be seen
NEARBY_STYLE: dict[str, Any] = {"hatch": "/////", "edgecolor": INK, "linewidth": 0}
LABEL_STYLE: dict[str, Any] = {
    "size": 6.5,
    "ha": "center",
    "path_effects": [patheffects.withStroke(linewidth=2, foreground="white")],
}


def legend_entries(layer: Layer, levels: Levels, lettering: Lettering) -> list[Patch]:
    palette = layer.scheme.palette
    layer = layer if lettering.can_draw(layer.units) else replace(layer, units="")
    handles = [
        Patch(facecolor=palette[level], label=f"{level}  {lettering.say(words)}  {values}")
        for level, (words, values) in enumerate(legend(layer))
    ][::-1]
    if levels.estimated.any():
        handles.append(Patch(facecolor="white", label=lettering.say(NEARBY_NOTE), **NEARBY_STYLE))
    for flag, marked in levels.flags.items():
        if marked.any():
            beneath = palette[flag.only_level] if flag.only_level else "white"
            handles.append(Patch(facecolor=beneath, label=lettering.say(flag.title), **_flag_style(flag)))
    return handles


def _flag_style(flag: Flag) -> dict[str, Any]:
    return {"hatch": flag.hatch, "edgecolor": flag.colour, "linewidth": 0}


def draw_map(axes: Axes, region: Region, layer: Layer, levels: Levels, lettering: Lettering) -> None:
    colours = to_rgba_array(layer.scheme.palette)
    if region.municipalities.empty:
        _draw_cells(axes, region, colours, levels)
        _draw_stations(axes, region, lettering)
    else:
        _draw_municipalities(axes, region, colours, levels, lettering)
    _, south, _, north = region.grid.bounds_deg
    axes.set_aspect(1 / np.cos(np.radians((south + north) / 2)) if region.grid.crs.is_geographic else 1)
    axes.margins(0.01)
    axes.set_axis_off()


def _draw_cells(axes: Axes, region: Region, colours: np.ndarray, levels: Levels) -> None:
    grid = region.grid
    west, south, east, north = array_bounds(*grid.shape, grid.transform)
    extent = (west, east, south, north)
    axes.imshow(colours[region.raster(levels.level, 0).astype(int)], extent=extent, interpolation="nearest")
    for flag, marked in levels.flags.items():
        if marked.any():
            image = region.raster(marked, False).astype(float)
            pattern = axes.contourf(
                image, [0.5, 1.5], colors="none", hatches=[flag.hatch], extent=extent, origin="upper"
            )
            pattern.set(edgecolor=flag.colour, linewidth=0)


def _draw_stations(axes: Axes, region: Region, lettering: Lettering) -> None:
    """Without borders, only the stations show what is where."""
    stations = region.stations
    if len(stations) > MAX_NAMED:
        return
    points = gpd.points_from_xy(stations["lon"], stations["lat"], crs=WGS84).to_crs(region.grid.crs)
    axes.scatter(points.x, points.y, s=14, facecolor="none", edgecolor=INK, linewidth=0.6)
    for point, station, name in zip(points, stations.index, stations["name"], strict=True):
        label = next(filter(lettering.can_draw, [name, station]), "")
        axes.annotate(label, (point.x, point.y), (0, 4), textcoords="offset points", **LABEL_STYLE)


def _draw_municipalities(
    axes: Axes, region: Region, colours: np.ndarray, levels: Levels, lettering: Lettering
) -> None:
    shapes = region.municipalities.geometry.to_crs(region.grid.crs)
    order = np.argsort(levels.level, kind="stable")  # the worst on top, where shapes overlap
    shapes.iloc[order].plot(
        ax=axes,
        color=colours[levels.level[order]],
        edgecolor=INK,
        linewidth=0.4 if len(shapes) <= MAX_NUMBERED else 0.1,
        aspect=None,
    )
    flags = [(marked, _flag_style(flag)) for flag, marked in levels.flags.items()]
    is_dark = colours[levels.level, :3] @ LUMA < DARK_LUMA
    hatches = [
        (levels.estimated & ~is_dark, NEARBY_STYLE),
        (levels.estimated & is_dark, NEARBY_STYLE | {"edgecolor": "white"}),
    ]
    for marked, look in [*hatches, *flags]:
        if marked.any():
            shapes[marked].plot(ax=axes, facecolor="none", aspect=None, **look)
    if len(shapes) > MAX_NUMBERED:
        return
    centres = shapely.get_coordinates(shapes.representative_point())
    for (x, y), name, level in zip(centres, region.municipalities["name"], levels.level, strict=True):
        label = f"{name}\n{level}" if len(shapes) <= MAX_NAMED and lettering.can_draw(name) else str(level)
        axes.text(x, y, label, va="center", linespacing=1, **LABEL_STYLE)
