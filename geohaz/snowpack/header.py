"""The text above [DATA]: what kind of file this is, where its station lies, and what its columns are."""

import io
import logging
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from geohaz.errors import InputError, line_error
from geohaz.files import open_bytes
from geohaz.limits import MAX_COLUMNS, MAX_LINE_BYTES
from geohaz.snowpack.catalogue import feature_name
from geohaz.snowpack.names import decode_name
from geohaz.snowpack.units import POSSIBLE, Conversion, conversions

MADE_UP_MARK = b"made-up"
USUAL_HEADER_BYTES = 16384
DATA_MARK = re.compile(rb"\[DATA\][ \t\r]*(\n|$)")
SETTING = re.compile(rb"\n[ \t]*([A-Za-z_]+)[ \t]*=(.*)")
FIRST_ROW = re.compile(rb"\S.*")
MET_NAMES = re.compile(rb"\nID,Date,(.*)")
SMET_FIELDS = re.compile(rb"\n[ \t]*fields[ \t]*=(.*)\n")
FIRST_STAMPS = re.compile(rb"^(?:0203,|0500,)?([-.\d]{10}[ T]\d\d:\d\d)", re.MULTILINE)
STAMP_FORMATS = ("%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M")
# With OUT_MASS off, SNOWPACK 3.7.0 still names these columns but writes no fields for them.
DROPPED_WITHOUT_MASS = ("surface_mass_flux", "soil_water", "soil_ice")
LEVEL_UP_TO_DEG = 3  # SNOWPACK's own limit for a flat field
MAX_UTC_OFFSET_H = 14

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HeaderPlace:
    raw_name: str  # the name's bytes as Latin-1, since few runs need it decoded
    lon: float
    lat: float
    alt_m: float
    made_up: bool
    slope_deg: float | None = None  # None where the header states none
    utc_offset_h: float | None = None  # a .smet's tz

    @property
    def is_sloped(self) -> bool:
        return (self.slope_deg or 0) > LEVEL_UP_TO_DEG

    def name(self, path: Path) -> str:
        name = decode_name(self.raw_name.encode("latin-1"))
        if name is None:
            log.warning("%s: the station's name is not UTF-8, cp932 or cp1252, so its id is shown.", path)
        return (name or "").strip()


def joined_place(places: Sequence[HeaderPlace]) -> HeaderPlace:
    """The first of one run's places, with a slope that only another states."""
    slope_deg = next((place.slope_deg for place in places if place.slope_deg is not None), None)
    return replace(places[0], slope_deg=slope_deg)


@dataclass(frozen=True)
class Header:
    file_format: str  # "met", "smet" or "pro"
    place: HeaderPlace
    data_offset: int
    data_line: int
    fields: tuple[str | None, ...] = ()  # the feature in each field after the time stamp
    nodata: float = -999.0
    conversions: tuple[Conversion, ...] = ()


def read_header(stream: io.BufferedIOBase, path: Path, *, profiles: bool) -> Header:
    head = stream.read(USUAL_HEADER_BYTES)
    if not re.search(rb"\[DATA\].*\n.*\S.*\n", head):
        head += stream.read(MAX_LINE_BYTES)
    mark = DATA_MARK.search(head)
    text = head[: mark.start()] if mark else head
    if head.lstrip().startswith(b"[File]"):
        raise InputError(f"{path} is a snow-pit record, not SNOWPACK output. Move it out of the folder.")
    is_smet = b"SMET " in text[:16]
    if not mark or not (is_smet or b"[STATION_PARAMETERS]" in text):
        raise line_error(
            path,
            text.count(b"\n") + 1 if mark is None and len(head) < MAX_LINE_BYTES else 1,
            "no SNOWPACK header ending in [DATA]. The file is empty, cut short, saved as UTF-16 or "
            "something else. Put SNOWPACK's own output here.",
        )
    settings = {key.lower(): value.strip() for key, value in SETTING.findall(text)}
    slope_deg = _number(settings.get(b"slope_angle", settings.get(b"slopeangle")), limit=90)
    place = HeaderPlace(
        raw_name=settings.get(b"station_name", settings.get(b"stationname", b"")).decode("latin-1"),
        lon=_number(settings.get(b"longitude"), limit=180),
        lat=_number(settings.get(b"latitude"), limit=90),
        alt_m=_number(settings.get(b"altitude"), limit=9000),
        made_up=MADE_UP_MARK in text,
        slope_deg=None if math.isnan(slope_deg) else slope_deg,
        utc_offset_h=_utc_offset_h(settings, path),
    )
    start = (mark.end(), text.count(b"\n") + 2)
    if profiles:
        _check_is_land_profile(text, path)
        return Header("pro", place, *start)
    first_row = found[0] if (found := FIRST_ROW.search(head, mark.end())) else b""
    if not is_smet:
        return Header("met", place, *start, _met_fields(text, first_row, path))
    nodata = _number(settings.get(b"nodata"), limit=math.inf)
    fields = _smet_fields(_uncommented(settings.get(b"fields")), path)
    words = dict(zip(fields, first_row.split()[1:], strict=False))
    values = {name: _number(words.get(name), math.inf) for name in POSSIBLE}
    multipliers, offsets = (_uncommented(settings.get(key)) for key in (b"units_multiplier", b"units_offset"))
    known_values = {name: value for name, value in values.items() if value != nodata}
    steps = conversions(fields, multipliers, offsets, known_values, path)
    return Header("smet", place, *start, fields, nodata, steps)


def is_forcing(path: Path) -> bool:
    """Whether a .smet is weather input for SNOWPACK, and not its output."""
    try:
        with open_bytes(path) as stream:
            names = SMET_FIELDS.search(stream.read(USUAL_HEADER_BYTES))
    except InputError:
        return False
    return names is not None and not _is_output(names[1].split())


def _is_output(smet_names: Sequence[bytes]) -> bool:
    return b"HS_mod" in smet_names or b"SWE" in smet_names


def _uncommented(text: bytes | None) -> bytes:
    return (text or b"").partition(b"#")[0].partition(b";")[0].strip()


def _utc_offset_h(settings: Mapping[bytes, bytes], path: Path) -> float | None:
    text = _uncommented(settings.get(b"tz"))
    if not text or text.startswith(b"-999"):
        return None
    if math.isnan(offset_h := _number(text, MAX_UTC_OFFSET_H)):
        raise InputError(
            f"{path}: tz = {text.decode('latin-1')[:40]} is not a number of hours from UTC. "
            "Correct the header, for example to tz = 9."
        )
    return offset_h


def _number(text: bytes | None, limit: float) -> float:
    try:
        value = float(_uncommented(text))
    except ValueError:
        return math.nan
    return value if abs(value) <= limit and value != -999 else math.nan


def _check_is_land_profile(text: bytes, path: Path) -> None:
    if b"\n0501," not in text:
        raise line_error(path, 1, "the header lists no record 0501, so this is not a SNOWPACK profile file.")
    if re.search(rb"\n054[01],.*salinity", text):
        raise InputError(
            f"{path} is a sea-ice simulation (it has salinity records), not snow on land. "
            "Move it out of the folder."
        )


def _smet_fields(names: bytes, path: Path) -> tuple[str | None, ...]:
    first, *others = names.split() or [b""]
    if not _is_output(others):
        raise InputError(
            f"{path} is weather input for SNOWPACK (a forcing file without HS_mod), not its output. "
            "Point to the folder that SNOWPACK writes to."
        )
    if first != b"timestamp":
        raise InputError(f"{path}: the first of its fields is not 'timestamp'. Use SNOWPACK's own output.")
    return _checked(_features(b",".join(others), "smet"), path)


def _met_fields(text: bytes, first_line: bytes, path: Path) -> tuple[str | None, ...]:
    names = MET_NAMES.search(text)
    if not names:
        raise line_error(path, 1, "the header has no row of names (ID,Date,...). Use SNOWPACK's own output.")
    fields = _checked(_features(names[1], "met"), path)
    first_row = first_line.split(b",")[2:]
    shorter = len(first_row) == len(fields) - len(DROPPED_WITHOUT_MASS)
    if shorter and "swe" in fields[: len(first_row)] and not first_row[fields.index("swe")]:
        return tuple(name for name in fields if name not in DROPPED_WITHOUT_MASS)
    return fields


@lru_cache(maxsize=64)
def _features(names: bytes, file_format: str) -> tuple[str | None, ...]:
    features = [feature_name(name.strip(), file_format) for name in names.decode("latin-1").split(",")]
    first_field = {name: field for field, name in reversed(list(enumerate(features)))}
    return tuple(name if first_field[name] == field else None for field, name in enumerate(features))


def _checked(fields: tuple[str | None, ...], path: Path) -> tuple[str | None, ...]:
    if len(fields) > MAX_COLUMNS:
        raise InputError(f"{path} names over {MAX_COLUMNS:,} columns. Use SNOWPACK's own output.")
    return fields


def first_step_h(stream: io.BufferedIOBase, header: Header) -> float:
    """The output step near the start of the file, or NaN. The very first row may be off the grid."""
    stream.seek(header.data_offset)
    stamps = FIRST_STAMPS.findall(stream.read(MAX_LINE_BYTES))[:3]
    try:
        times = [datetime.strptime(text.decode(), STAMP_FORMATS[b"T" in text]) for text in stamps[-2:]]
        return (times[1] - times[0]).total_seconds() / 3600
    except (ValueError, IndexError):
        return math.nan
