"""What a record's column names say: the quantity, its unit and the time of day."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from geohaz.errors import InputError
from geohaz.inputs.swe.ghcn import NATIVE_UNITS
from geohaz.inputs.swe.units import SPELLINGS, QuantityColumn, unit_key
from geohaz.inputs.tables.cells import name_key, plain
from geohaz.inputs.tables.reader import Table

UNITS = {
    "swe": "mm",
    "snow_depth": "cm",
    "air_temp": "°C",
    "precipitation": "mm/day",
    "cloud_cover": "fraction",
}
SNOW = ("swe", "snow_depth")
HOURLY_FALLS = ("snowfall", "rain")  # SNOWPACK's precipitation, in mm/h
WEATHER = ("air_temp", "precipitation", "cloud_cover")

# Where a file has several names of one quantity, the earliest wins.
NAMES = {
    "swe": ("swe", "wteq", "wesd", "snow water equivalent", "積雪水量", "積雪相当水量"),
    "snow_depth": ("snow_depth", "snwd", "depth", "積雪深"),
    "air_temp": (
        "air_temp", "tavg", "air temperature average", "temperature_mean", "mean temperature", "temp_mean",
        "mean temp", "tmean", "temp_avg", "avg temp", "avg air temp", "average temperature", "air_temp_mean",
        "temperature_2m_mean", "air temperature", "temperature", "temp", "平均気温", "気温", "tobs",
        "air temperature observed",
    ),
    "precipitation": (
        "precipitation", "prcp", "precipitation increment", "precip", "precipitation_sum", "prcpsa", "降水量",
        "降水量の合計",
    ),
    "cloud_cover": ("cloud_cover", "cloud", "cloudiness", "cloud_cover_mean"),
}  # fmt: skip
# What a column that is not read seems to hold, by its name without spaces and punctuation.
LOOKALIKES = {
    "air_temp": re.compile(
        r"temp(?!l|ora)|^t(a|air|max|min|avg|mean|obs|2m|[gmnx])?(c|f|k|degc|degf)?$|^air?t|気温|温度"
    ),
    "precipitation": re.compile(r"prec(?!is)|prcp|^rain|rainfall|^ppt|^psum|^rr|降水|雨量"),
    "cloud_cover": re.compile(r"cloud|雲"),
    "snow_depth": re.compile(r"depth|snwd|snowheight|^hs(cm|m)?$|最深積雪|^積雪(cm)?$"),
    "other": re.compile(r"wind|humid|^rh|radiat|solar|sunshine|snowfall|風|湿度|日照|日射|降雪"),
}
ABOUT_A_COLUMN = re.compile(r"(attributes|units?|uom|flags?|qc|単位)$")
EXAMPLE_NAMES = {
    "air_temp": "air_temp_c",
    "precipitation": "precipitation_mm",
    "cloud_cover": "cloud_cover_pct",
    "snow_depth": "snow_depth_cm",
}
FEATURE_TABLE_UNITS = {"swe": "mm", "snow_depth": "cm", "air_temp": "c"}
UNIT_CHOICES, DATING_CHOICES = ("in", "cm", "mm", "m", "ghcn"), ("start", "end")

TIME_OF_DAY = re.compile(r"(start|end) of day(?: values)?")
SITE_PREFIX = re.compile(r"^.*?\(\d+\)\s*(?=\w)")  # Report Generator: "Brighton (366) Snow Depth (in)"


@dataclass(frozen=True)
class Conventions:
    """What to take where a file is silent: `units` of UNIT_CHOICES, and `dating` start or end of day.

    A time with a UTC offset counts for its date in `time_zone`; without one, in the zone of the site.
    """

    units: str | None = None
    dating: str | None = None
    time_zone: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("units", UNIT_CHOICES), ("dating", DATING_CHOICES)):
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"{name} '{getattr(self, name)}' is not one of {', '.join(choices)}.")
        try:
            ZoneInfo(self.time_zone or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(f"'{self.time_zone}' is not a time zone. Write one like Asia/Tokyo.") from None

    def unit_of(self, variable: str) -> str | None:
        if variable == "cloud_cover":
            return "fraction"
        if self.units == "ghcn":
            return NATIVE_UNITS[variable]
        if variable == "air_temp" and self.units:
            return "f" if self.units == "in" else "c"
        return self.units


def is_feature_table(table: Table) -> bool:
    """As `geohaz features` writes it, so its units are known."""
    return table.columns[:2] == ["station", "date"] and {"swe", "snow_depth", *HOURLY_FALLS} <= set(
        table.columns
    )


def find_columns(table: Table) -> dict[str, QuantityColumn]:
    """The column of each quantity that the table has."""
    keys = {column: _key(column) for column in table.columns}
    known_units = FEATURE_TABLE_UNITS if is_feature_table(table) else {}
    found = {}
    for variable, names in NAMES.items():
        for name in map(name_key, names):
            spellings: dict[str, str | None] = {
                name + text: unit for text, unit in SPELLINGS[variable].items()
            }
            spellings[name] = known_units.get(variable)
            matches = [column for column, key in keys.items() if key in spellings]
            if len(matches) > 1:
                raise InputError(
                    f"{table.path} has both '{matches[0]}' and '{matches[1]}'. Keep one; "
                    "for several sites, stack their rows and add a station column."
                )
            if matches:
                unit, unit_column = spellings[keys[matches[0]]], table.unit_column(matches[0])
                if variable == "cloud_cover" and not unit_column:
                    unit = unit or "fraction"
                found[variable] = QuantityColumn(matches[0], unit, unit_column or table.unit_column(name))
                break
    if shared := table.find(("units", "unit", "uom", "単位")):
        # Beside other quantities, a single column of units is about the lengths that name none.
        for variable, column in found.items():
            is_meant = len(found) == 1 or (variable in (*SNOW, "precipitation") and not column.unit)
            if is_meant and not column.unit_column:
                found[variable] = replace(column, unit_column=shared)
    return found


def unread_columns(
    table: Table, read: Collection[QuantityColumn], variables: Collection[str]
) -> dict[str, str]:
    """The other columns that look like weather, each with the quantity of LOOKALIKES that it seems to be."""
    names, unread = {column.name for column in read}, {}
    for column in [] if is_feature_table(table) else table.columns:
        key = _key(column)
        kind = next((kind for kind, pattern in LOOKALIKES.items() if pattern.search(key)), None)
        if kind and kind in (*variables, "other") and column not in names and not ABOUT_A_COLUMN.search(key):
            unread[SITE_PREFIX.sub("", column)] = kind
    return unread


def is_dated_at_end_of_day(table: Table, conventions: Conventions) -> bool:
    if stated := TIME_OF_DAY.search(" ".join([*table.columns, *table.preamble]).casefold()):
        return stated[1] == "end"
    if conventions.dating:
        return conventions.dating == "end"
    return table.find(("wesd", "station_triplet")) is not None  # GHCN, and the AWDB web service


def _key(column: str) -> str:
    text = SITE_PREFIX.sub("", plain(column).casefold())
    return unit_key(TIME_OF_DAY.sub("", text))
