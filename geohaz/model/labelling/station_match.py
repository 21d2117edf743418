"""Which stations may speak for each accident, in order of preference."""

from dataclasses import dataclass
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from geohaz.errors import InputError
from geohaz.ids import match_ids
from geohaz.inputs.places import Gazetteer, Place, place_key
from geohaz.spatial.distance import earth_points_m

MAX_CHOICES = 3
DEFAULT_MAX_KM = 20.0


@dataclass(frozen=True)
class StationMatch:
    """What placed the accident, and stations with their distances in km. Without any, `problem` says why."""

    placed_by: str = ""
    choices: tuple[tuple[str, float], ...] = ()
    problem: str = ""


class StationMatcher:
    """`stations` has `name`, `lon`, `lat` and `hourly`, indexed by id."""

    def __init__(
        self, stations: pd.DataFrame, municipalities: gpd.GeoDataFrame | None, max_km: float = DEFAULT_MAX_KM
    ) -> None:
        self.stations = stations
        self.hourly = stations[stations["hourly"]].dropna(subset=["lon", "lat"]).sort_index()
        self.points_m = earth_points_m(self.hourly["lon"], self.hourly["lat"])
        has_shapes = municipalities is not None and len(municipalities)
        self.gazetteer = Gazetteer(municipalities) if has_shapes else None
        self.max_km = max_km

    def match_all(self, accidents: pd.DataFrame) -> list[StationMatch]:
        ids = match_ids(accidents["station"], self.stations.index)
        source = accidents.attrs.get("path", "The accident table")
        return [
            self._match(row, ids.get(row.station), f"{source}, row {row.Index}")
            for row in accidents.itertuples()
        ]

    def _match(self, row: Any, station: str | None, where: str) -> StationMatch:
        """The most exact of a row's locations decides."""
        if not row.wanted:
            return StationMatch(problem="its category was not asked for")
        if pd.isna(row.date):
            return StationMatch(problem="it has no date")
        if station := station or self._named(row.station, where):
            if self.stations.loc[station, "hourly"]:
                return StationMatch("station", ((station, 0.0),))
            return self._near("station", *self.stations.loc[station, ["lon", "lat"]])
        if not np.isnan(row.lon):
            return self._near("coordinates", row.lon, row.lat)
        if not (row.code or row.place):
            return StationMatch(
                problem="its station has no SNOWPACK output" if row.station else "it has no location"
            )
        place = self._place(row, where)
        if place is None:
            return StationMatch(problem="its place is not in the boundary file")
        centre = max(shapely.get_parts(place.shape), key=shapely.area).centroid
        return self._near(str(place), centre.x, centre.y, place)

    def _named(self, name: str, where: str) -> str | None:
        found = self.stations.index[self.stations["name"].map(place_key) == place_key(name)] if name else []
        if len(found) > 1:
            raise InputError(
                f"{where}: '{name}' is the name of the stations {', '.join(found)}. Give the id."
            )
        return next(iter(found), None)

    def _place(self, row: Any, where: str) -> Place | None:
        if self.gazetteer is None:
            raise InputError(
                f"{where}: '{row.place or row.code}' can be placed only with municipal boundaries. "
                "Give --municipalities FILE, or add a station or lon and lat to the row."
            )
        found = self.gazetteer.by_code(row.code or row.place) or self.gazetteer.by_name(
            row.place, row.prefecture
        )
        if len(found) > 1:
            raise InputError(
                f"{where}: '{row.place}' could be {' or '.join(map(str, found))}. "
                "Write it with its prefecture and county, or give its code."
            )
        return next(iter(found), None)

    def _near(self, placed_by: str, lon: float, lat: float, place: Place | None = None) -> StationMatch:
        """A municipality's own stations come first, led by one that bears its name: that one is in town."""
        km = np.linalg.norm(self.points_m - earth_points_m([lon], [lat]), axis=1) / 1000
        inside, namesake = np.zeros((2, len(km)), dtype=bool)
        if place:
            inside = shapely.intersects_xy(
                place.shape, self.hourly["lon"].to_numpy(), self.hourly["lat"].to_numpy()
            )
            namesake[inside] = [place.is_namesake(name) for name in self.hourly["name"][inside]]
        order = np.lexsort((km, ~inside, ~namesake))
        near = order[(inside | (km <= self.max_km))[order]][:MAX_CHOICES]
        choices = tuple(zip(self.hourly.index[near], km[near].round(1).tolist(), strict=True))
        return StationMatch(
            placed_by, choices, "" if choices else f"no hourly station lies within {self.max_km:g} km"
        )
