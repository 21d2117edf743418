"""Where a table's rows are: for stations, sites and accidents alike."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pyproj import CRS, Transformer

from geohaz.errors import InputError
from geohaz.inputs.geodata import WGS84
from geohaz.inputs.tables.cells import name_key
from geohaz.inputs.tables.reader import Table

PART_NAMES = {
    "lon": {60: ("経度(分)", "lon_min"), 3600: ("経度(秒)", "lon_sec")},
    "lat": {60: ("緯度(分)", "lat_min"), 3600: ("緯度(秒)", "lat_sec")},
}
X_NAMES, Y_NAMES = (tuple(axis + end for end in ("", "座標", "(m)", "座標(m)", "_coord")) for axis in "xy")
LAT_NAMES = ("lat", "latitude", "緯度", "北緯", "lat_deg", "緯度(度)", "northing", *Y_NAMES)
LON_NAMES = ("lon", "longitude", "lng", "long", "経度", "東経", "lon_deg", "経度(度)", "easting", *X_NAMES)
ALTITUDE_NAMES = (
    "alt_m", "alt", "altitude", "altitude_m", "elevation", "elevation_m", "elev", "elev_m", "height", "標高",
    "標高(m)", "海面上の高さ(m)",
    "elevation_ft", "elevation_feet", "elev_ft", "altitude_ft", "altitude_feet", "alt_ft", "height_ft",
)  # fmt: skip
METRES_PER_FOOT = 0.3048
HEIGHT_UNITS_M = dict.fromkeys(("m", "meter", "meters", "metre", "metres"), 1.0) | dict.fromkeys(
    ("ft", "foot", "feet"), METRES_PER_FOOT
)
HIGHEST_GROUND_M = 9_000
ZONE_MARGIN_DEG = 0.5

Positions = tuple[NDArray[np.float64], NDArray[np.float64]]


def read_positions(
    table: Table,
    columns: Mapping[str, str],
    crs: CRS | None = None,
    *,
    roles_chosen: bool = False,
    fix: str = "Give degrees.",
) -> Positions:
    """Longitude and latitude in WGS 84 from the `lon` and `lat` of `columns`, NaN where blank.

    Columns named X and Y are the axes that `crs` calls so, unless the user chose their roles.
    """
    if columns["lon"] == columns["lat"]:
        raise InputError(f"{table.path}: '{columns['lon']}' cannot be both lon and lat. Name both columns.")
    if crs and crs.is_projected:
        lon, lat = _unprojected(table, columns, crs, roles_chosen)
    else:
        lon, lat = (_degrees(table, columns[axis], axis) for axis in ("lon", "lat"))
        _refuse_off_earth(table, columns, lon, lat, fix)
        if crs:
            lon, lat = Transformer.from_crs(crs, WGS84, always_xy=True).transform(lon, lat)
    _refuse_off_earth(table, columns, lon, lat, fix)
    return lon, lat


def read_heights_m(table: Table, column: str) -> NDArray[np.float64]:
    """Lists write an unknown height in many ways; any cell without a digit counts as one."""
    cells = table.cells[column]
    units = np.full(len(table), "ft" if name_key(column).endswith(("ft", "feet")) else "m", dtype=object)
    if unit_column := table.unit_column(column):
        stated = np.array([name_key(unit) for unit in table.text(unit_column)], dtype=object)
        table.refuse(
            ~np.isin(stated, ["", *HEIGHT_UNITS_M]), unit_column, "is no unit of height. Write m or ft."
        )
        units = np.where(stated == "", units, stated)
    if not pd.api.types.is_numeric_dtype(cells):
        parts = cells.astype("str").str.normalize("NFKC").str.extract(r"(?s)^(.*?)\s*(m|ft|feet)?\s*$")
        cells = parts[0].where(parts[0].str.contains("[0-9]"), "")
        units = np.where(parts[1].isna(), units, parts[1])
    heights = replace(table, cells=cells.to_frame(column)).numbers(column)
    is_unknown = (heights <= -999) | np.isin(heights, (9999, 99999)) & (units == "m")
    heights_m = np.where(is_unknown, np.nan, heights * [HEIGHT_UNITS_M[unit] for unit in units])
    problem = "is higher than any ground. If the heights are in feet, name the column elevation_ft."
    table.refuse(heights_m > HIGHEST_GROUND_M, column, problem)
    return heights_m


def _degrees(table: Table, column: str, axis: str) -> NDArray[np.float64]:
    degrees = table.degrees(column, axis)
    for per_degree, names in PART_NAMES[axis].items():
        if part := table.find(names):
            degrees += np.copysign(table.numbers(part), degrees) / per_degree
    return degrees


def _refuse_off_earth(
    table: Table, columns: Mapping[str, str], lon: NDArray[np.float64], lat: NDArray[np.float64], fix: str
) -> None:
    swapped = (np.abs(lat) > 90) & (np.abs(lat) <= 180) & (np.abs(lon) <= 90)
    table.refuse(
        swapped, columns["lat"], "is not a latitude. Latitude and longitude look swapped: swap them."
    )
    table.refuse(np.abs(lat) > 90, columns["lat"], f"is not a latitude. {fix}")
    table.refuse(np.abs(lon) > 180, columns["lon"], f"is not a longitude. {fix}")


def _unprojected(table: Table, columns: Mapping[str, str], crs: CRS, roles_chosen: bool) -> Positions:
    east_column, north_column = columns["lon"], columns["lat"]
    is_x_and_y = east_column == table.find(X_NAMES) and north_column == table.find(Y_NAMES)
    x_points_north = any(axis.abbrev == "X" and axis.direction == "north" for axis in crs.axis_info)
    # At the poles both axes point north or south, and X comes first as elsewhere.
    if (
        is_x_and_y
        and x_points_north
        and not roles_chosen
        and crs.axis_info[0].direction != crs.axis_info[1].direction
    ):
        east_column, north_column = north_column, east_column
    east, north = table.numbers(east_column), table.numbers(north_column)
    if len(table) and (np.abs(east) <= 180).all() and (np.abs(north) <= 180).all() and (east * north).any():
        raise InputError(
            f"{table.path}: '{east_column}' and '{north_column}' hold degrees, but crs is {crs.name}, "
            "which is measured in lengths. Remove crs, or name the columns that hold its coordinates."
        )
    transform = Transformer.from_crs(crs, WGS84, always_xy=True).transform
    lon, lat = transform(east, north)
    if _share_in_zone(crs, lon, lat) < 0.5 and _share_in_zone(crs, *transform(north, east)) == 1:
        raise InputError(
            f"{table.path}: with '{east_column}' as east and '{north_column}' as north, the positions lie "
            f"outside {crs.name}; the other way round they fit. Name the columns easting and northing."
        )
    return lon, lat


def _share_in_zone(crs: CRS, lon: NDArray[np.float64], lat: NDArray[np.float64]) -> float:
    if crs.area_of_use is None or not len(lon):
        return 1
    west, south, east, north = crs.area_of_use.bounds + ZONE_MARGIN_DEG * np.array([-1, -1, 1, 1])
    return float(((west <= lon) & (lon <= east) & (south <= lat) & (lat <= north)).mean())
