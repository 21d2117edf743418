"""Reading all of one station's runs, or only what has changed in them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from geohaz.errors import InputError
from geohaz.snowpack.folder import Run, signature
from geohaz.snowpack.header import HeaderPlace, joined_place
from geohaz.snowpack.origin import is_made_up
from geohaz.snowpack.resume import FileReading, read_profiles, read_series
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.state import (
    CHECKPOINT_DAY,
    FROM_THE_START,
    NO_CHECKPOINTS,
    FileState,
    RunState,
    StationFiles,
    StationReading,
)

NEVER_READ = FileState((), NO_CHECKPOINTS, (), ())


def read_station(settings: ReadSettings, files: StationFiles) -> StationReading:
    """A run with one unreadable file gives nothing: its other file may be just as far astray."""
    reading = StationReading(files.station)
    fresh: dict[str, dict[str, FileReading]] = {}
    for run in files.runs:
        try:
            reading.states[run.key], fresh[run.key] = _read_run(run, settings, files.known.get(run.key))
        except InputError as error:
            reading.problems.append(str(error))
    for earlier, later, day in _overlaps(reading.states):
        reading.problems.append(
            f"{earlier} and {later} both hold station '{files.station}' on {np.datetime64(day, 'D')}. "
            "Keep one run for each station and day in the folder."
        )
        for key in (earlier, later):
            fresh.pop(key, None)
    reading.states = {key: reading.states[key] for key in fresh}
    for key, by_kind in fresh.items():
        for kind, file in by_kind.items():
            reading.since_day[key, kind] = file.since_day
            reading.daily[key, kind] = file.daily
            reading.bytes_read[kind] = reading.bytes_read.get(kind, 0) + file.bytes_read
    return reading


def _read_run(
    run: Run, settings: ReadSettings, known: RunState | None
) -> tuple[RunState, dict[str, FileReading]]:
    now = {kind: signature(path) for kind, path in run.files.items()}  # before reading: files keep growing
    old = {kind: known.files.get(kind, NEVER_READ) if known else NEVER_READ for kind in now}
    changed = {kind for kind in now if not now[kind] or now[kind] != old[kind].signature}
    fresh = {}
    if run.series and "series" in changed:
        fresh["series"] = read_series(run.series, settings, old["series"].checkpoints, old["series"].evidence)
    utc_offset_h = known.place.utc_offset_h if known and run.series else None
    if fresh:
        utc_offset_h = fresh["series"].header.place.utc_offset_h
    if run.profiles and known and known.place.utc_offset_h != utc_offset_h:
        changed.add("profiles")  # they share the series' clock
        old["profiles"] = NEVER_READ
    if run.profiles and changed:
        # The small series is checked whole, and shows how far back a restart went. If it shows nothing,
        # or the profiles changed without growing or shrinking, nothing vouches for any earlier day.
        checkpoints = old["profiles"].checkpoints
        vouched_day = fresh["series"].since_day if fresh else FROM_THE_START
        if "profiles" in changed and now["profiles"][:1] == old["profiles"].signature[:1]:
            vouched_day = FROM_THE_START
        old["profiles"] = replace(
            old["profiles"], checkpoints=checkpoints[checkpoints[:, CHECKPOINT_DAY] <= vouched_day]
        )
        if "profiles" in changed:
            fresh["profiles"] = read_profiles(
                run.profiles, settings, old["profiles"].checkpoints, utc_offset_h
            )
    states = old | {kind: _state(now[kind], file, old[kind]) for kind, file in fresh.items()}
    return RunState(replace(_place(run, fresh, known), utc_offset_h=utc_offset_h), states), fresh


def _place(run: Run, fresh: Mapping[str, FileReading], known: RunState | None) -> HeaderPlace:
    places = {str(run.files[kind]): file.header.place for kind, file in fresh.items()}
    if known:
        places |= {str(path): known.place for kind, path in run.files.items() if kind not in fresh}
    return replace(joined_place(list(places.values())), made_up=is_made_up(places))


def _state(now: tuple[int, ...], file: FileReading, old: FileState) -> FileState:
    days = file.daily.days[[0, -1]].tolist() if len(file.daily.days) else []
    if old.span and old.span[0] < file.since_day:
        days += [old.span[0], min(old.span[1], file.since_day - 1)]
    return FileState(
        now, file.checkpoints, file.evidence, (min(days), max(days)) if days else (), file.end_hour
    )


def _overlaps(states: Mapping[str, RunState]) -> list[tuple[str, str, int]]:
    """Pairs of runs that cover the same day, with the first such day."""
    overlaps = {}
    for (one, one_state), (other, other_state) in combinations(states.items(), 2):
        for kind in one_state.files.keys() & other_state.files.keys():
            spans = one_state.files[kind].span, other_state.files[kind].span
            if all(spans) and (day := max(span[0] for span in spans)) <= min(span[1] for span in spans):
                overlaps[one, other] = day
    return [(*keys, day) for keys, day in overlaps.items()]
