"""A folder of SNOWPACK output as stations: which runs count, where they are, and on what clock.

The map and `read_features` both decide these here, so they cannot disagree.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from geohaz.cube import STATION_COORDS
from geohaz.errors import InputError
from geohaz.limits import MAX_STATIONS, check_limit
from geohaz.snowpack.folder import Run, common_folder, find_runs
from geohaz.snowpack.header import HeaderPlace
from geohaz.snowpack.origin import is_made_up
from geohaz.snowpack.run_warnings import grouped_warnings
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.slopes import RunChoice, without_virtual_slopes
from geohaz.snowpack.state import RunState
from geohaz.time_zones import time_zone_at

MAX_UNPLACED_SHARE = 0.1
POSITION_DECIMALS = 6  # as in a stations table


def map_time_zone(stations: pd.DataFrame) -> str:
    """The zone of a map whose job names none."""
    return time_zone_at(stations["lon"], stations["lat"]) or "UTC"


@dataclass(frozen=True)
class SnowpackOutput:
    """Nothing is opened until it is needed. Without a path there are no runs.

    A map can show neither a run that has no position nor a slope on a flat field's spot.
    """

    paths: Sequence[Path]  # folders or files
    given_settings: ReadSettings
    stations: pd.DataFrame | None = None
    for_map: bool = False
    known_ids: Collection[str] | None = None  # in place of a table's

    @cached_property
    def folder(self) -> Path:
        return self.paths[0] if len(self.paths) == 1 else common_folder(self.paths)

    @cached_property
    def choice(self) -> RunChoice:
        if not self.paths:
            return RunChoice({}, [], [], {})
        table = self.stations
        ids = self.known_ids if table is None else table.index
        runs = find_runs(self.paths if len(self.paths) > 1 else self.folder, ids, self.given_settings.pattern)
        if not runs:
            raise InputError(
                f"{self.folder} holds no .met, .pro or .smet file. Name the folder that SNOWPACK writes to."
            )
        check_limit(len(runs), MAX_STATIONS, f"{self.folder}, stations", "Split the job by region.")
        rows = () if table is None else table[["lon", "lat"]].itertuples()
        positions = {station: (lon, lat) for station, lon, lat in rows}
        return without_virtual_slopes(runs, positions, for_map=self.for_map)

    @property
    def runs_to_read(self) -> dict[str, list[Run]]:
        if not self.for_map or self.stations is None:
            return self.choice.runs
        listed = set(self.stations.index)
        return {station: runs for station, runs in self.choice.runs.items() if station in listed}

    @cached_property
    def time_zone(self) -> str:
        """The one zone of a map of these stations."""
        if self.given_settings.time_zone:
            return self.given_settings.time_zone
        if self.stations is not None:
            return map_time_zone(self.stations)
        positions = [(place.lon, place.lat) for place in self.choice.places.values() if place]
        return map_time_zone(pd.DataFrame(positions, columns=["lon", "lat"]))

    @property
    def settings(self) -> ReadSettings:
        """Files that share neither a map nor a table keep the zone at their own position."""
        if not self.for_map and self.stations is None:
            return self.given_settings
        return replace(self.given_settings, time_zone=self.time_zone)

    def places(self, ids: Collection[str]) -> pd.DataFrame:
        """`name`, `lon`, `lat` and `alt_m` of these stations: the table's, or else their headers'."""
        if self.stations is None:
            return self._described(ids, {})
        unlisted = [station for station in ids if station not in self.stations.index]
        parts = [self.stations[list(STATION_COORDS)], *([self._described(unlisted, {})] if unlisted else [])]
        return pd.concat(parts).loc[list(ids)]

    def mapped_stations(self, remembered: Mapping[str, HeaderPlace]) -> pd.DataFrame:
        """All that a map shows, with data or not. `remembered` places, by key, replace unreadable headers."""
        if self.stations is not None:
            return self.stations
        runs = self.choice.runs
        found = [station for station in runs if self.header_of(station, remembered)]
        stations = self._described(found, remembered)
        unplaced = stations.index[stations[["lon", "lat"]].isna().any(axis=1)]
        if len(unplaced) > MAX_UNPLACED_SHARE * len(runs):
            raise InputError(
                f"{len(unplaced)} of {len(runs)} stations have no latitude and longitude in their headers, "
                f"such as {next(iter(runs[unplaced[0]][0].files.values()))}. "
                "Name a stations table with --stations."
            )
        return stations.drop(unplaced)

    def refuse_unlisted(self, table_name: object, retired: Collection[str] = ()) -> None:
        """A few runs may be missing from the table. Many mean that the ids are of another kind."""
        if self.stations is None:
            return
        runs = self.choice.runs
        unlisted = sorted(runs.keys() - set(self.stations.index) - set(retired))
        if len(unlisted) > MAX_UNPLACED_SHARE * len(runs):
            raise InputError(
                f"{len(unlisted)} of the {len(runs)} stations in {self.folder} are not in {table_name}, "
                f"such as '{unlisted[0]}'. That table has ids such as {', '.join(self.stations.index[:3])}. "
                "Name the files after those ids, or add the stations to it."
            )

    def header_of(self, station: str, remembered: Mapping[str, HeaderPlace]) -> HeaderPlace | None:
        """Of its last run that has one, since a station may have moved between winters."""
        keys = (run.key for run in reversed(self.choice.runs[station]))
        return next(filter(None, (self.choice.places[key] or remembered.get(key) for key in keys)), None)

    def is_made_up(self, states: Mapping[str, RunState]) -> bool:
        """`states` are by key. Off a map, the headers of runs that were not read count too."""
        unread = {} if self.for_map else self.choice.places
        return is_made_up(unread | {key: state.place for key, state in states.items()})

    def warnings(self, states: Mapping[str, RunState]) -> list[str]:
        """What is doubtful about the runs that could be read."""
        station_of = {run.key: station for station, runs in self.choice.runs.items() for run in runs}
        read = ((station_of[key], state) for key, state in states.items() if state.files)
        return grouped_warnings(read, self.settings)

    def nothing_readable(self, problems: Sequence[str]) -> InputError:
        more = f"\n... and {len(problems) - 10} more" if len(problems) > 10 else ""
        return InputError(f"No station in {self.folder} can be read:\n" + "\n".join(problems[:10]) + more)

    def _described(self, ids: Collection[str], remembered: Mapping[str, HeaderPlace]) -> pd.DataFrame:
        rows = [
            (place.name(self.folder / station) or station, place.lon, place.lat, place.alt_m)
            if (place := self.header_of(station, remembered))
            else (station, np.nan, np.nan, np.nan)
            for station in ids
        ]
        index = pd.Index(list(ids), name="station", dtype="str")
        stations = pd.DataFrame(rows, columns=list(STATION_COORDS), index=index)
        return stations.round(dict.fromkeys(("lon", "lat"), POSITION_DECIMALS))
