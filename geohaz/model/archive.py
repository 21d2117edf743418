"""Labelling from folders of SNOWPACK output, reading only the stations that accidents point to."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import geopandas as gpd
import pandas as pd
import xarray as xr

from geohaz.cube import MAX_PROFILE_STEP_H, Winters
from geohaz.errors import InputError
from geohaz.ids import match_ids
from geohaz.inputs.accidents import with_every_role
from geohaz.model.labelling.days import made_up_rows
from geohaz.model.labelling.labels import UNSEEN, Labelled, accident_outcomes, days_of, label_days
from geohaz.model.labelling.station_match import DEFAULT_MAX_KM, StationMatcher
from geohaz.model.samples import MIN_DAYS_PER_CLASS
from geohaz.snowpack.features import read_features, read_headers
from geohaz.snowpack.folder import find_runs
from geohaz.snowpack.profiles import read_water_content
from geohaz.snowpack.settings import ReadSettings


@dataclass(frozen=True)
class Archive:
    """A folder of SNOWPACK output, and what is needed to read it.

    `made_up` is a job's word. It marks a model trained here, but only the files' own mark goes on a cube:
    that mark is what lets a made-up model score it.
    """

    folder: Path | str
    stations: pd.DataFrame | None = None
    settings: ReadSettings = field(default_factory=ReadSettings)
    winters: Winters = field(default_factory=Winters)
    workers: int | None = None
    made_up: bool = False

    @property
    def known_ids(self) -> list[str] | None:
        return None if self.stations is None else list(self.stations.index)

    def places(self) -> pd.DataFrame:
        """The stations that have output. The stations table overrides their headers' names and positions."""
        places = read_headers(Path(self.folder), self.known_ids, self.settings.pattern)
        if self.stations is not None:
            places.update(self.stations)
        return places

    def features(self, only: Collection[str] | None = None, folder: Path | str | None = None) -> xr.Dataset:
        """`folder` is another run at the same stations."""
        return read_features(
            Path(folder or self.folder),
            settings=self.settings,
            stations=self.stations,
            only=only,
            workers=self.workers,
        )

    def station_days(self, station: str) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """One station's daily features and, if it has profiles, every snow element in them."""
        runs = find_runs(Path(self.folder), self.known_ids, self.settings.pattern)
        found = match_ids([station], runs).get(station)
        days = days_of(self.features([found])) if found else pd.DataFrame()
        if found is None or days.empty:
            raise InputError(
                f"{self.folder} has no complete day of the station '{station}'. "
                f"Its stations: {', '.join(list(runs)[:10]) or 'none'}."
            )
        parts = [read_water_content(run.profiles) for run in runs[found] if run.profiles]
        return days, pd.concat(parts, ignore_index=True) if parts else None


def label_archive(
    archive: Archive,
    accidents: pd.DataFrame,
    *,
    municipalities: gpd.GeoDataFrame | None = None,
    max_km: float = DEFAULT_MAX_KM,
    not_hourly: Sequence[str] = (),
    reruns: Sequence[Path | str] = (),
) -> Labelled:
    """`not_hourly` lists gauges that are read less often than hourly, which their output cannot reveal."""
    accidents = with_every_role(accidents)
    if (count := accidents["wanted"].sum()) < MIN_DAYS_PER_CLASS:
        raise InputError(
            f"{accidents.attrs.get('path', 'The accident table')}: too few accidents to learn from. It has "
            f"{count}, and a model needs at least {MIN_DAYS_PER_CLASS} of one kind, wet or dry "
            "(the study had 49 and 82). Add more winters."
        )
    stations = _with_hourly(archive, not_hourly)
    matches = StationMatcher(stations, municipalities, max_km).match_all(accidents)
    first_choices = {match.choices[0][0] for match in matches if match.choices}
    days = days_of(archive.features(first_choices))
    outcomes = accident_outcomes(accidents, matches, days)
    unseen = [match for match, reason in zip(matches, outcomes["reason"], strict=True) if reason == UNSEEN]
    if others := {station for match in unseen for station, _ in match.choices} - first_choices:
        days = pd.concat([days, days_of(archive.features(others))], ignore_index=True)
        outcomes = accident_outcomes(accidents, matches, days)
    used = set(outcomes["station"][outcomes["outcome"] != "left out"])
    perturbed = [
        _rerun(archive, folder, used).assign(rerun=number) for number, folder in enumerate(reruns, 1)
    ]
    days = pd.concat([days.assign(rerun=0), *perturbed], ignore_index=True)
    made_up = archive.made_up or bool(made_up_rows(accidents).any())
    return label_days(days, outcomes, stations, archive.winters, made_up=made_up)


def _with_hourly(archive: Archive, not_hourly: Sequence[str]) -> pd.DataFrame:
    stations = archive.places()
    passed_over = match_ids(not_hourly, stations.index)
    if unknown := set(not_hourly) - set(passed_over):
        raise InputError(f"{archive.folder} has no station '{min(unknown)}'. Correct --not-hourly.")
    # A header's step is the longer of the series' and the profiles'. Each day is checked for itself later.
    hourly = ~(stations["step_h"] > MAX_PROFILE_STEP_H) & ~stations.index.isin(list(passed_over.values()))
    if not hourly.any():
        raise InputError(
            f"{archive.folder} has no readable station with an hourly series and profiles at most "
            f"{MAX_PROFILE_STEP_H:g} h apart. Lower TS_DAYS_BETWEEN and PROF_DAYS_BETWEEN in SNOWPACK."
        )
    return stations.assign(hourly=hourly)


def _rerun(archive: Archive, folder: Path | str, stations: set[str]) -> pd.DataFrame:
    days = days_of(archive.features(stations, folder))
    if stations and days.empty:
        raise InputError(
            f"{folder} has none of the accidents' stations. Name a rerun's files as the real run's."
        )
    return days
