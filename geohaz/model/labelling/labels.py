"""From accidents to dangerous and safe days, with an account of every row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import geopandas as gpd
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from geohaz.cube import DIMS, SNOW_STATES, Winters, is_snow_free, snow_state, to_table, values_of
from geohaz.errors import InputError
from geohaz.inputs.accidents import with_every_role
from geohaz.model.labelling.days import as_cube, is_coarse, is_complete, made_up_rows
from geohaz.model.labelling.station_match import DEFAULT_MAX_KM, StationMatch, StationMatcher
from geohaz.model.runtime.card import LayerName
from geohaz.model.samples import Samples, make_samples
from geohaz.snowpack.catalogue import MODEL_FEATURES
from geohaz.spatial.distance import earth_points_m

HOURLY_H = 1.01
REGION_COUNT = 5
LAYER_OF_STATE: dict[str, LayerName] = {"wet": "danger", "dry": "danger_dry"}
UNSEEN = "no hourly output covers its day"


@dataclass(frozen=True)
class Labelled:
    """The samples of the wet-type and dry-type models, and what became of each accident."""

    samples: dict[LayerName, Samples]
    outcomes: pd.DataFrame

    @property
    def summary(self) -> str:
        kinds = self.outcomes["outcome"]
        counts = (f"{(kinds == kind).sum()} {kind}" for kind in ("wet", "dry", "repeat", "left out"))
        reasons = self.outcomes[kinds == "left out"].groupby("reason")["row"]
        lines = [f"  {len(rows)} left out (the first is row {rows.iloc[0]}): {why}" for why, rows in reasons]
        return "\n".join([f"{len(kinds)} accidents: {', '.join(counts)}.", *lines])


def label_cube(
    cube: xr.Dataset,
    accidents: pd.DataFrame,
    winters: Winters | None = None,
    municipalities: gpd.GeoDataFrame | None = None,
    max_km: float = DEFAULT_MAX_KM,
) -> Labelled:
    """Labels from features that are already in memory. `accidents` needs `date` and one kind of location."""
    stations = pd.DataFrame(
        {name: cube[name].values for name in ("name", "lon", "lat")}, cube.indexes["station"]
    )
    steps_h = values_of(cube, "series_step_h")
    stations["hourly"] = (steps_h <= HOURLY_H).any(axis=1) | np.isnan(steps_h).all(axis=1)
    accidents = with_every_role(accidents)
    matches = StationMatcher(stations, municipalities, max_km).match_all(accidents)
    days = days_of(cube)
    outcomes, made_up = accident_outcomes(accidents, matches, days), bool(made_up_rows(accidents).any())
    return label_days(days, outcomes, stations, winters or Winters(), made_up=made_up)


def days_of(cube: xr.Dataset) -> pd.DataFrame:
    return to_table(cube).assign(made_up=bool(cube.attrs.get("made_up")))


def accident_outcomes(
    accidents: pd.DataFrame, matches: Sequence[StationMatch], days: pd.DataFrame
) -> pd.DataFrame:
    """Each accident with its station, and its `outcome`: wet, dry, repeat, or left out for a `reason`."""
    states = _states(days)
    seen: dict[tuple[str, pd.Timestamp], object] = {}
    outcomes = []
    for row, date, match in zip(accidents.index, accidents["date"], matches, strict=True):
        covering = (choice for choice in match.choices if (choice[0], date) in states)
        station, distance_km = next(covering, match.choices[0] if match.choices else ("", np.nan))
        state = states.get((station, date), match.problem or UNSEEN)
        if state not in LAYER_OF_STATE:
            outcome, reason = "left out", state
        elif (station, date) in seen:
            outcome, reason = "repeat", f"same station and day as row {seen[station, date]}"
        else:
            outcome, reason, seen[station, date] = state, "", row
        outcomes.append((outcome, reason, station, distance_km, match.placed_by))
    columns = ["outcome", "reason", "station", "distance_km", "placed_by"]
    given = accidents[["station", "lon", "lat", "code", "prefecture", "place", "category"]].add_prefix(
        "given_"
    )
    table = pd.concat([accidents["date"], pd.DataFrame(outcomes, accidents.index, columns), given], axis=1)
    return table.rename_axis("row").reset_index()


def label_days(
    days: pd.DataFrame, outcomes: pd.DataFrame, stations: pd.DataFrame, winters: Winters, *, made_up: bool
) -> Labelled:
    """Each model gets the whole winters of the stations at which its kind of accident happened.

    `made_up` says that something other than the days is, such as the accidents.
    """
    made_up = made_up or bool(days["made_up"].any())
    inputs = [name for name in MODEL_FEATURES if name in days]
    if not inputs:
        raise InputError(f"No accident could be tied to SNOWPACK output. {Labelled({}, outcomes).summary}")
    accident_days = pd.MultiIndex.from_frame(outcomes[list(DIMS)])
    samples = {}
    for state, layer in LAYER_OF_STATE.items():
        events = outcomes[outcomes["outcome"] == state]
        last = events["date"].groupby([events["station"], winters.of(events["date"])]).max()
        until = last.reindex(
            pd.MultiIndex.from_arrays([days["station"], winters.of(days["date"])])
        ).to_numpy()
        mine = days[~pd.isna(until)]
        keys = pd.MultiIndex.from_frame(mine[list(DIMS)])
        # A day with an accident of the other kind is not this model's event, but nor was it safe.
        is_safe = (mine["date"] < until[~pd.isna(until)]) & ~keys.isin(accident_days)
        labels = np.select([keys.isin(pd.MultiIndex.from_frame(events[list(DIMS)])), is_safe], [1, 0], np.nan)
        mine = mine.assign(region=_regions(stations, mine["station"]))
        samples[layer] = replace(make_samples(mine, labels, inputs, winters, "snowpack"), made_up=made_up)
    return Labelled(samples, outcomes)


def _states(days: pd.DataFrame) -> dict[tuple[str, pd.Timestamp], str]:
    """For each hourly, complete station-day of the real run: wet, dry, or why it is neither."""
    if days.empty:
        return {}
    if "top15_lwc_peak" not in days:
        raise InputError("The accidents' stations have no profiles to tell wet from dry. Add the .pro files.")
    cube = as_cube(days)
    if is_coarse(cube).any() and is_coarse(cube)[days["profile_step_h"].notna()].all():
        raise InputError(
            "The profiles are over 3 h apart, so top15_lwc_peak cannot tell wet accidents from dry. "
            "Lower PROF_DAYS_BETWEEN in SNOWPACK."
        )
    covered = is_complete(cube, MODEL_FEATURES) & ~(values_of(cube, "series_step_h") > HOURLY_H)
    unknown = np.where(is_snow_free(cube), "no snow is modelled on its day", "no profile on its day has snow")
    states = np.where(snow_state(cube), np.array(SNOW_STATES)[snow_state(cube)], unknown)
    kept = covered.ravel() & np.asarray(days.get("rerun", 0) == 0)
    return dict(zip(pd.MultiIndex.from_frame(days.loc[kept, list(DIMS)]), states.ravel()[kept], strict=True))


def _regions(stations: pd.DataFrame, ids: pd.Series) -> NDArray[np.object_]:
    """Bands across the network's long axis, each with a like number of stations."""
    used = stations.reindex(ids.unique()).dropna(subset=["lon", "lat"])
    if len(used) < 2:
        return np.full(len(ids), "", dtype=object)
    points = earth_points_m(used["lon"], used["lat"])
    points -= points.mean(axis=0)
    axis = np.linalg.svd(points, full_matrices=False)[2][0]
    band = (points @ (axis if axis[2] >= 0 else -axis)).argsort().argsort() * REGION_COUNT // len(used)
    names = {station: f"band {number + 1}" for station, number in zip(used.index, band, strict=True)}
    return np.asarray(ids.map(names).fillna(""), dtype=object)
