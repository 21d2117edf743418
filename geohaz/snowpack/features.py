"""A folder of SNOWPACK output as a cube of daily features."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from geohaz.cube import DIMS, STATION_COORDS
from geohaz.errors import InputError
from geohaz.files import open_bytes
from geohaz.limits import MAX_DAYS, MAX_STATION_DAYS, MAX_STATIONS, check_limit
from geohaz.snowpack.catalogue import attributes, in_catalogue_order
from geohaz.snowpack.folder import Run, find_runs
from geohaz.snowpack.header import Place, first_step_h, read_header
from geohaz.snowpack.origin import is_made_up
from geohaz.snowpack.run_warnings import WHOLE_DAY_RULE, grouped_warnings
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.slopes import without_virtual_slopes
from geohaz.snowpack.state import StationFiles, StationReading
from geohaz.work import Threads, with_progress

log = logging.getLogger(__name__)


def read_features(
    folder: Path,
    *,
    settings: ReadSettings | None = None,
    known_ids: Collection[str] | None = None,
    only: Collection[str] | None = None,
    workers: int | None = None,
) -> xr.Dataset:
    """Daily features of every station in the folder and its subfolders, or of those in `only`.

    A station that cannot be read is logged and has no values. `attrs["outputs"]` names the features
    that the files have columns for. Virtual slopes are left out.
    """
    from geohaz.snowpack.station import read_station  # loads Numba, which most commands never need

    settings = settings or ReadSettings()
    selection = without_virtual_slopes(require_runs(Path(folder), known_ids, settings.pattern))
    stations = [
        StationFiles(station, files)
        for station, files in selection.runs.items()
        if only is None or station in only
    ]
    results = Threads(workers).map(read_station, settings, stations)
    readings = list(with_progress(results, len(stations), "Reading SNOWPACK"))
    problems = [problem for reading in readings for problem in reading.problems]
    states = {key: state for reading in readings for key, state in reading.states.items()}
    if problems and not states:
        raise nothing_readable(folder, problems)
    made_up = is_made_up(selection.places | {key: state.place for key, state in states.items()})
    for problem in problems:
        log.warning("Left out: %s", problem)
    if only is None and not any(file.span for state in states.values() for file in state.files.values()):
        raise InputError(f"No station in {folder} has a whole day. {WHOLE_DAY_RULE} Run SNOWPACK for longer.")
    of_stations = ((reading.station, state) for reading in readings for state in reading.states.values())
    for warning in (*selection.notes, *grouped_warnings(of_stations, settings)):
        log.warning("%s", warning)
    places = {
        reading.station: next((state.place for state in reading.states.values()), None)
        for reading in readings
    }
    return _cube(readings, place_table(places, folder), made_up=made_up)


def require_runs(
    folder: Path, known_ids: Collection[str] | None, pattern: tuple[str, ...] = ()
) -> dict[str, list[Run]]:
    runs = find_runs(folder, known_ids, pattern)
    if not runs:
        raise InputError(
            f"{folder} holds no .met, .pro or .smet file. Name the folder that SNOWPACK writes to."
        )
    check_limit(len(runs), MAX_STATIONS, f"{folder}, stations", "Split the job by region.")
    return runs


def nothing_readable(folder: Path, problems: Sequence[str]) -> InputError:
    more = f"\n... and {len(problems) - 10} more" if len(problems) > 10 else ""
    return InputError(f"No station in {folder} can be read:\n" + "\n".join(problems[:10]) + more)


def read_headers(
    folder: Path, known_ids: Collection[str] | None = None, pattern: tuple[str, ...] = ()
) -> pd.DataFrame:
    """`name`, `lon`, `lat`, `alt_m`, `made_up` and the output step `step_h` of each readable station."""
    places: dict[str, Place | None] = {}
    steps_h: dict[str, float] = {}
    for station, runs in without_virtual_slopes(require_runs(Path(folder), known_ids, pattern)).runs.items():
        for kind, path in ((kind, path) for run in runs for kind, path in run.files.items()):
            try:
                with open_bytes(path) as stream:
                    header = read_header(stream, path, profiles=kind == "profiles")
                    step_h = first_step_h(stream, header)
            except InputError:
                continue  # reading its features reports why
            places.setdefault(station, header.place)
            steps_h[station] = np.fmax(step_h, steps_h.get(station, np.nan))
    return place_table(places, folder).assign(step_h=pd.Series(steps_h, dtype="float64"))


def place_table(places: Mapping[str, Place | None], folder: Path) -> pd.DataFrame:
    rows = [
        (place.name(folder / station) or station, place.lon, place.lat, place.alt_m, place.made_up)
        if place
        else (station, np.nan, np.nan, np.nan, False)
        for station, place in places.items()
    ]
    index = pd.Index(list(places), name="station", dtype="str")
    return pd.DataFrame(rows, columns=[*STATION_COORDS, "made_up"], index=index)


def _cube(readings: Sequence[StationReading], places: pd.DataFrame, *, made_up: bool) -> xr.Dataset:
    parts = [(row, daily) for row, reading in enumerate(readings) for daily in reading.daily.values()]
    outputs = in_catalogue_order({name for _, daily in parts for name in daily.names})
    ends = [int(day) for _, daily in parts if len(daily.days) for day in daily.days[[0, -1]]]
    days = np.arange(min(ends), max(ends) + 1) if ends else np.empty(0, dtype="int64")
    check_limit(len(days), MAX_DAYS, "Days from the first to the last", "Look for a file with a wrong year.")
    check_limit(
        len(days) * len(readings), MAX_STATION_DAYS, "Stations times days", "Read a winter at a time."
    )
    values = np.full((len(outputs), len(readings), len(days)), np.nan, dtype="float32")
    column_of = {name: column for column, name in enumerate(outputs)}
    for row, daily in parts:
        if len(daily.days):
            columns = np.array([column_of[name] for name in daily.names])
            values[columns[:, np.newaxis], row, daily.days - days[0]] = daily.values.T
    cube = feature_cube(dict(zip(outputs, values, strict=True)), places, days)
    return cube.assign_attrs(made_up=int(made_up), outputs=" ".join(outputs))


def feature_cube(
    features: Mapping[str, NDArray[np.float32]], stations: pd.DataFrame, days: NDArray[np.int64]
) -> xr.Dataset:
    """From (station, day) arrays, a table of stations, and days counted from 1970."""
    coords = {name: ("station", stations[name].to_numpy()) for name in STATION_COORDS}
    return xr.Dataset(
        {name: (DIMS, values, attributes(name)) for name, values in features.items()},
        {
            "station": stations.index.to_numpy(object),
            "date": days.astype("datetime64[D]").astype("datetime64[ns]"),
        }
        | coords,
    )
