"""Station lists: a table, JMA's own tables, or points in a vector file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from geohaz.errors import InputError
from geohaz.files import read_text, unpacked_name
from geohaz.inputs.geodata import VECTOR_SUFFIXES, attribute_table, parse_crs, read_geodata
from geohaz.inputs.positions import (
    ALTITUDE_NAMES,
    LAT_NAMES,
    LON_NAMES,
    PART_NAMES,
    Positions,
    read_heights_m,
    read_positions,
)
from geohaz.inputs.tables.reader import STATION_NAMES, Table, column_names, read_table
from geohaz.limits import MAX_STATIONS, check_limit

USUAL_NAMES = {
    "station": (*STATION_NAMES, "code"),
    "name": ("name", "station_name", "観測所名", "地点名", "観測点名", "名称", "名前", "site_name"),
    "lon": LON_NAMES,
    "lat": LAT_NAMES,
    "alt_m": ALTITUDE_NAMES,
}
SAME_PLACE_DEG = 0.001
FIX = 'Rename it, or name it under [stations], for example columns = { lat = "north" }.'


def read_stations(
    path: Path,
    *,
    columns: Mapping[str, str] | None = None,
    crs: str | None = None,
    encoding: str | None = None,
    layer: str | None = None,
) -> pd.DataFrame:
    """`name`, `lon`, `lat` (WGS 84) and `alt_m`, indexed by station id in sorted order."""
    names = column_names(USUAL_NAMES, columns or {})
    suffix = unpacked_name(path).suffix.lower()
    table = _read_jma_json(path) if suffix == ".json" else None
    if table is None and suffix in VECTOR_SUFFIXES:
        shapes = read_geodata(path, "stations", crs=crs, encoding=encoding, layer=layer).explode(
            ignore_index=True
        )
        table = attribute_table(path, shapes)
        if not (is_point := (shapes.geom_type == "Point").to_numpy()).all():
            raise table.error(int(is_point.argmin()), "the shape is not a point. Name a file of points.")
        lon, lat = shapes.geometry.x.to_numpy(), shapes.geometry.y.to_numpy()
    else:
        table = table or read_table(path, [name for usual in names.values() for name in usual])
        lon, lat = _positions(table, names, crs, columns or {})
    if not len(table):
        raise InputError(f"{path} lists no stations. Add a row for each.")
    check_limit(len(table), MAX_STATIONS, f"{path}, stations", "Split the job by region.")

    table.require_chosen(columns)
    id_column = table.require(names["station"], FIX)
    ids = table.ids(id_column)
    table.refuse(ids == "", id_column, "is empty. Give every station an id.")
    name_column, height_column = table.find(names["name"]), table.find(names["alt_m"])
    labels = table.text(name_column) if name_column else ids
    stations = pd.DataFrame(
        {
            "name": np.where(labels == "", ids, labels),
            "lon": lon.round(6),
            "lat": lat.round(6),
            "alt_m": read_heights_m(table, height_column) if height_column else np.nan,
        },
        index=pd.Index(ids, name="station", dtype="str"),
    )
    return _one_row_each(stations, table, id_column)


def _read_jma_json(path: Path) -> Table | None:
    """JMA's amedastable.json, or None for any other JSON."""
    try:
        rows = [
            (station, entry["kjName"], *entry["lon"], *entry["lat"], entry["alt"])
            for station, entry in orjson.loads(read_text(path)).items()
        ]
        columns = ["観測所番号", "name", "lon", "経度(分)", "lat", "緯度(分)", "alt_m"]
        return Table(path, pd.DataFrame(rows, columns=columns, index=range(1, len(rows) + 1)))
    except (ValueError, AttributeError, TypeError, KeyError):
        return None


def _positions(
    table: Table, names: Mapping[str, Sequence[str]], crs: str | None, chosen: Mapping[str, str]
) -> Positions:
    found = {axis: table.require(names[axis], FIX) for axis in ("lon", "lat")}
    positions = read_positions(
        table,
        found,
        parse_crs(crs) if crs else None,
        roles_chosen=bool(found.keys() & chosen.keys()),
        fix="Give decimal degrees, or set crs under [stations] in the job file.",
    )
    unknown = np.isnan(positions).any(axis=0)
    for column in found.values():
        table.refuse(
            unknown & (table.text(column) == ""), column, "is empty. Give the position, or remove the row."
        )
    if unknown.any():
        raise table.error(int(unknown.argmax()), "the position is incomplete. Give it, or remove the row.")
    return positions


def _one_row_each(stations: pd.DataFrame, table: Table, id_column: str) -> pd.DataFrame:
    # JMA lists a station twice when its instruments stand apart; the first row has the thermometer.
    if id_column != "観測所番号" or not table.find(PART_NAMES["lat"][60]):
        first = stations.groupby("station")[["lon", "lat"]].transform("first")
        moved = ((stations[["lon", "lat"]] - first).abs() > SAME_PLACE_DEG).any(axis=1).to_numpy()
        table.refuse(moved, id_column, "is listed earlier at another position. Keep one row for it.")
    return stations[~stations.index.duplicated()].sort_index()
