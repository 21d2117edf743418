"""Accident lists: a date on each row, and a station, coordinates, a municipal code or a place name."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from geohaz.errors import InputError
from geohaz.inputs.positions import LAT_NAMES, LON_NAMES, Positions, read_positions
from geohaz.inputs.tables.cells import BLANKS, name_key
from geohaz.inputs.tables.frames import read_file_or_frame
from geohaz.inputs.tables.reader import DATE_NAMES, Table, column_names, says_made_up
from geohaz.time_zones import time_zone_at

# In an accident list, `id` and 番号 number the accidents, so they are no names for the station.
USUAL_NAMES = {
    "date": (*DATE_NAMES, "発生日時", "事故日", "accident_date"),
    "station": ("station", "station_id", "観測所番号", "地点番号", "観測点番号", "観測所", "観測点"),
    "lon": LON_NAMES,
    "lat": LAT_NAMES,
    "code": (
        "code", "municipal_code", "municipality_code", "市区町村コード", "市町村コード", "団体コード",
        "行政区域コード", "全国地方公共団体コード", "自治体コード", "コード",
    ),
    "place": (
        "place", "municipality", "市区町村", "市町村", "市区町村名", "市町村名", "発生場所", "場所", "発生地",
        "住所", "地名", "place_name", "location", "address", "city", "town",
    ),
    "prefecture": ("prefecture", "都道府県", "都道府県名", "道府県", "県", "県名", "pref"),
    "category": ("category", "種別", "分類", "区分", "事故種別", "原因", "cause", "type"),
}  # fmt: skip
TEXT_ROLES = ("station", "code", "place", "prefecture", "category")
FIX = "Rename the column that holds it, or name it, for example with --column date=発生日."


def read_accidents(
    path: str | Path | pd.DataFrame,
    *,
    categories: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """One column for each role in USUAL_NAMES, indexed by the row number in the file.

    `wanted` is false on rows outside `categories`, if any are given. `attrs["path"]` is the file.
    """
    if unknown := set(columns or ()) - set(USUAL_NAMES):
        raise InputError(
            f"An accident list has no role '{min(unknown)}'. Give one of {', '.join(USUAL_NAMES)}."
        )
    names = column_names(USUAL_NAMES, columns or {})
    table = read_file_or_frame(path, [name for usual in names.values() for name in usual])
    for role in (*(columns or ()), *(["category"] if categories else [])):
        table.require(names[role], FIX)
    if not any(table.find(names[role]) for role in ("station", "lon", "lat", "code", "place")):
        table.require(names["place"], f"It needs a station, lon and lat, a code or a place. {FIX}")
    date, (lon, lat) = table.require(names["date"], FIX), _positions(table, names)
    zone = time_zone_at(lon, lat) if table.has_times(date) else None
    accidents = pd.DataFrame(
        {"date": table.dates(date, allow_blank=True, time_zone=zone)}
        | {role: _texts(table, table.find(names[role])) for role in TEXT_ROLES}
        | {"lon": lon, "lat": lat},
        index=table.cells.index.rename("row"),
    )
    accidents["wanted"] = _in_categories(table.path, accidents["category"], categories)
    accidents.attrs["path"] = str(table.path)
    accidents.attrs["made_up"] = int(says_made_up(table))
    return accidents


def with_every_role(accidents: pd.DataFrame) -> pd.DataFrame:
    """A table built in Python, filled out to the columns of `read_accidents`."""
    blanks = dict.fromkeys(TEXT_ROLES, "") | {"lon": np.nan, "lat": np.nan, "wanted": True}
    full = accidents.assign(**{role: blank for role, blank in blanks.items() if role not in accidents})
    texts = {role: full[role].astype("str").fillna("") for role in TEXT_ROLES}
    return full.assign(date=pd.to_datetime(full["date"]).dt.normalize(), **texts)


def _texts(table: Table, column: str | None) -> list[str]:
    cells = table.ids(column) if column else [""] * len(table)
    return ["" if cell.casefold() in BLANKS else cell for cell in cells]


def _positions(table: Table, names: Mapping[str, Sequence[str]]) -> Positions:
    if not (table.find(names["lon"]) or table.find(names["lat"])):
        return np.full(len(table), np.nan), np.full(len(table), np.nan)
    found = {axis: table.require(names[axis], FIX) for axis in ("lon", "lat")}
    lon, lat = read_positions(table, found)
    for column, own, other in ((found["lon"], lon, lat), (found["lat"], lat, lon)):
        table.refuse(
            np.isnan(own) & ~np.isnan(other), column, "is unknown. Give both coordinates, or neither."
        )
    return lon, lat


def _in_categories(path: Path, found: pd.Series, categories: Sequence[str]) -> pd.Series | bool:
    keys = found.map(name_key)
    for category in categories:
        if not (keys == name_key(category)).any():
            listed = ", ".join(found[found != ""].unique()[:20]) or "none"
            raise InputError(
                f"{path} has no row of the category '{category}'. Give one of its own: {listed}."
            )
    return keys.isin([name_key(category) for category in categories]) if categories else True
