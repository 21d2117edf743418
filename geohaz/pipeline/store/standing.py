"""A winter's ledgers as a cube of the values that stand today."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from geohaz.cube import OBSERVED
from geohaz.pipeline.store.digests import digest
from geohaz.pipeline.store.ledger import NEVER, PROFILES, SCORE, SCORE_DRY, SERIES, Ledger, Marks
from geohaz.snowpack.features import feature_cube

SCORE_NAMES = {SCORE: "danger score as given", SCORE_DRY: "dry-type danger score as given"}


@dataclass(frozen=True)
class SourceValues:
    """Arrays start with the day and end with the station."""

    names: list[str]
    values: NDArray[np.float32]
    delivered: NDArray[np.int32]
    made_on: NDArray[np.int32]  # of a forecast, or OBSERVED
    expired: Marks  # a forecast so old that it is no data


@dataclass(frozen=True)
class Standing:
    days: range
    cube: xr.Dataset
    sources: dict[str, SourceValues]

    def day_digests(self, start: str) -> list[str]:
        """Each day's covers the days before it too, since models and forecasts look back."""
        running, digests = digest(start, [one.names for one in self.sources.values()]), []
        for row, day in enumerate(self.days):
            arrays = {
                f"{source} {part}": getattr(one, part)[row]
                for source, one in self.sources.items()
                for part in ("values", "made_on", "expired")
            }
            digests.append(running := digest(running, day, arrays=arrays))
        return digests

    def forecasts(self, sources: Collection[str]) -> tuple[NDArray[np.int32], Marks]:
        """(day, station): when the oldest forecast among these sources was made, and whether one expired."""
        shape = len(self.days), self.cube.sizes["station"]
        made_on, expired = np.full(shape, OBSERVED, dtype="int32"), np.zeros(shape, dtype=bool)
        for one in (self.sources[source] for source in sources if source in self.sources):
            is_older = (one.made_on != OBSERVED) & ((made_on == OBSERVED) | (one.made_on < made_on))
            made_on, expired = np.where(is_older, one.made_on, made_on), expired | one.expired
        return made_on, expired


def standing_values(
    ledgers: Mapping[str, Ledger], days: range, stations: pd.DataFrame, today: int, stale_after_days: int
) -> Standing:
    """For these stations, which need not all have values."""
    ids, sources = stations.index.tolist(), {}
    for source, ledger in ledgers.items():
        values = ledger.aligned(ledger.values, days, ids, np.nan)
        expired = ledger.aligned(ledger.expired(today, stale_after_days), days, ids, False)
        sources[source] = SourceValues(
            names=ledger.names,
            values=np.where(expired[:, np.newaxis], np.float32("nan"), values) if expired.any() else values,
            delivered=ledger.aligned(ledger.entries["delivered"], days, ids, NEVER),
            made_on=ledger.aligned(ledger.made_on, days, ids, OBSERVED),
            expired=expired,
        )
    features = {
        name: one.values[:, place].T for one in sources.values() for place, name in enumerate(one.names)
    }
    cube = feature_cube(dict(sorted(features.items())), stations, np.array(days))
    for name in SCORE_NAMES.keys() & features.keys():
        cube[name].attrs = {"long_name": SCORE_NAMES[name], "units": "1"}
    # What lets a made-up model score the cube. Neither the job's word nor one made-up file is enough.
    files = [ledgers[source] for source in (SERIES, PROFILES) if source in ledgers]
    made_up = bool(files) and all(np.array_equal(one.entries["made_up"], one.held) for one in files)
    return Standing(
        days, cube.assign_attrs(made_up=int(made_up), outputs=" ".join(sorted(features))), sources
    )
