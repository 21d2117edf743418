"""What is doubtful about a run that could be read. Its saved state is enough, so no file is opened."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from geohaz.snowpack.clock import map_zone, standard_offset_h
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.state import EVIDENCE_SIZE, MIN_SHARE_OF_STEPS, RunState
from geohaz.snowpack.sunlight import SUNLIGHT_SIZE, likely_other_offset_h, shown_offset_h

WHOLE_DAY_RULE = f"A day needs {MIN_SHARE_OF_STEPS * 100:g} % of its time steps."
LISTED = 10
FILE_WORDS = {"series": "time series", "profiles": "profiles"}


def station_warnings(station: str, state: RunState, settings: ReadSettings) -> list[str]:
    """Each is a whole message that names the station."""
    found = (_without_whole_day(state), _on_another_clock(state, settings))
    return [f"Station {station}: {warning}" for warning in found if warning]


def grouped_warnings(runs: Iterable[tuple[str, RunState]], settings: ReadSettings) -> list[str]:
    """Stations with the same warning share a line, so that hundreds of them cannot hide another."""
    by_wording: dict[str, dict[str, str]] = defaultdict(dict)
    for station, state in runs:
        for warning in station_warnings(station, state, settings):
            by_wording[warning.partition(f"{station}: ")[2]][station] = warning
    return [
        by_station[first] + (f" The same holds for {listed(others)}." if others else "")
        for by_station in by_wording.values()
        for first, *others in [by_station]
    ]


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(sorted(names)[:LISTED]) + more


def _without_whole_day(state: RunState) -> str | None:
    short = " and ".join(FILE_WORDS[kind] for kind, file in state.files.items() if not file.span)
    if not short:
        return None
    return (
        f"there is no whole day in the {short} of a SNOWPACK run. {WHOLE_DAY_RULE} Run SNOWPACK for longer."
    )


def _on_another_clock(state: RunState, settings: ReadSettings) -> str | None:
    series, place = state.files.get("series"), state.place
    is_known = place.utc_offset_h is not None or settings.file_utc_offset_h is not None
    if is_known or series is None or not series.span or len(series.evidence) != EVIDENCE_SIZE:
        return None
    sunlight = series.evidence[-SUNLIGHT_SIZE:]
    shown_h = shown_offset_h(sunlight, place.lon)
    if shown_h is None or (zone := map_zone(place, settings)) is None:
        return None
    days = series.span[1] - series.span[0] + 1
    likely_h = likely_other_offset_h(sunlight, days, shown_h, standard_offset_h(zone, series.end_hour))
    if likely_h is None:
        return None
    return (
        f"its files state no clock, and their sunlight fits UTC{likely_h:+d}, not the map's {zone}. "
        f"Its days are cut at the wrong hour. If the files are in UTC{likely_h:+d}, set "
        f"utc_offset_hours = {likely_h} under [snowpack]."
    )
