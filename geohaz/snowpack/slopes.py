"""SNOWPACK's virtual slopes are not stations. They repeat a flat field's position, on a steep slope."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from geohaz.errors import InputError
from geohaz.files import open_bytes
from geohaz.snowpack.folder import Run
from geohaz.snowpack.header import HeaderPlace, joined_place, read_header
from geohaz.snowpack.run_warnings import listed

POSITION_DECIMALS = 4  # about 10 m
SECTOR_DIGIT = re.compile(r"\d(?=_[^/]*$|$)")  # the 1 of DAV1 and of DAV1_res
CHOOSE = "Choose the files of one with `pattern` under [snowpack]."

LonLat = tuple[float, float]  # longitude and latitude


@dataclass(frozen=True)
class RunChoice:
    runs: dict[str, list[Run]]  # by station
    left_out: list[str]  # ids that have no run left
    notes: list[str]
    places: dict[str, HeaderPlace | None]  # of the kept runs, by key; None where no header can be read


def without_virtual_slopes(
    runs: Mapping[str, Sequence[Run]], positions: Mapping[str, LonLat], *, for_map: bool
) -> RunChoice:
    """Leaves out the slopes that are named after a flat field at their position.

    A map cannot have any slope on a flat field's spot. `positions` are those of a stations table, if any.
    """
    station_of = {run.key: station for station, files in runs.items() for run in files}
    places = {run.key: _place(run) for files in runs.values() for run in files}
    virtual, rivals, lone = _slopes(places, station_of, positions, for_map=for_map)
    dropped = {*virtual, *rivals}
    kept = {station: [run for run in files if run.key not in dropped] for station, files in runs.items()}
    if rivals and not any(kept.values()):
        raise InputError(
            f"The SNOWPACK runs {listed(rivals)} are several slopes at one position, with no flat field. "
            f"Add the flat field's files. Or, to map a slope: {CHOOSE}"
        )
    notes = (
        (virtual, "Virtual slopes are left out, and their flat field is mapped: {}."),
        (rivals, "Several slopes at one position with no flat field are left out: {}. " + CHOOSE),
        (lone, "Mapped as stations, but on a slope and not level ground: {}."),
    )
    return RunChoice(
        runs={station: files for station, files in kept.items() if files},
        left_out=[station for station, files in kept.items() if not files],
        notes=[text.format(listed(keys)) for keys, text in notes if keys],
        places={key: place for key, place in places.items() if key not in dropped},
    )


def _place(run: Run) -> HeaderPlace | None:
    places = []
    for kind, path in run.files.items():
        try:
            with open_bytes(path) as stream:
                places.append(read_header(stream, path, profiles=kind == "profiles").place)
        except InputError:
            continue  # reported when the file is read
        if places[-1].slope_deg is not None:
            break
    return joined_place(places) if places else None


def _slopes(
    places: Mapping[str, HeaderPlace | None],
    station_of: Mapping[str, str],
    positions: Mapping[str, LonLat],
    *,
    for_map: bool,
) -> tuple[list[str], list[str], list[str]]:
    """Keys of the slopes beside a flat field, of those beside other slopes only, and of those alone."""
    sites: dict[object, dict[str, HeaderPlace]] = defaultdict(dict)
    mapped_at = {}
    for key, place in places.items():
        if place:
            mapped_at[key] = _site(place, positions.get(station_of[key]))
            sites[(mapped_at[key] if for_map else _site(place, None)) or key][key] = place
    unreadable = {key for key, place in places.items() if place is None}
    virtual: list[str] = []
    rivals: list[str] = []
    lone: list[str] = []
    for site in sites.values():
        # Older .smet files state no slope, so only the name shows it.
        sloped = [
            key
            for key, place in site.items()
            if place.is_sloped or (place.slope_deg is None and _is_named_after(key, site))
        ]
        if not for_map:
            flat = site.keys() - set(sloped)
            stems, names = {station_of[key] for key in flat}, flat | unreadable
            for key in sloped:
                is_its_own = _is_named_after(key, names) or _starts_with_one(station_of[key], stems)
                is_moved = station_of[key] in positions and all(
                    mapped_at[key] != mapped_at[one] for one in flat
                )
                (virtual if is_its_own and not (flat and is_moved) else lone).append(key)
        elif len(sloped) < len(site) or any(_is_named_after(key, unreadable) for key in sloped):
            virtual += sloped
        else:
            (rivals if len({station_of[key] for key in sloped}) > 1 else lone).extend(sloped)
    return virtual, rivals, lone


def _site(place: HeaderPlace, position: LonLat | None) -> LonLat | str:
    lon, lat = position or (place.lon, place.lat)
    if math.isnan(lon + lat):
        return place.raw_name  # a virtual slope repeats the name too
    return round(lon, POSITION_DECIMALS), round(lat, POSITION_DECIMALS)


def _is_named_after(key: str, others: Collection[str]) -> bool:
    return any(name in others for name in _flat_field_keys(key))


def _starts_with_one(station: str, others: Collection[str]) -> bool:
    return any(station[:end] in others for end in range(1, len(station) + 1))


def _flat_field_keys(key: str) -> Iterator[str]:
    return (key[: digit.start()] + key[digit.end() :] for digit in SECTOR_DIGIT.finditer(key))
