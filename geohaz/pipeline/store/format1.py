"""Migrating a store of format 1, which kept a winter's sources in one file and no day of delivery."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geohaz.pipeline.store.digests import digest
from geohaz.pipeline.store.folder import Store, read_arrays
from geohaz.pipeline.store.formats import DamagedStoreError
from geohaz.pipeline.store.ledger import NEVER, PROFILES, SCORE, SCORES, SERIES
from geohaz.pipeline.store.manifest import KnownRun, place_of
from geohaz.pipeline.store.recovery import PastValues, restore
from geohaz.snowpack.state import NO_CHECKPOINTS, FileState, RunState


def migrate(store: Store, saved: Mapping[str, Any]) -> None:
    """Nothing on disk changes before the store is committed. Every input is then read from its start."""
    store.manifest.settings, store.manifest.places = saved["settings"], saved["places"]
    for key, (station, _, place, files) in saved["runs"].items():
        states = {
            kind: FileState(tuple(signature), NO_CHECKPOINTS, (), tuple(span))
            for kind, (signature, *_, span) in files.items()
        }
        store.manifest.runs[key] = KnownRun(station, RunState(place_of(place), states))
    for winter, content in saved["winters"].items():
        past = read_winter(store.folder / "winters" / f"{winter}-{content}.arrays")
        restore(
            store,
            int(winter),
            past,
            has_snowpack="series_step_h" in past.names or "swe" not in saved["tables"],
            made_up=partial(_is_made_up, saved["made_up"]),
            delivered=partial(_forecasts_made, saved, past),
        )


def read_winter(path: Path) -> PastValues:
    past = PastValues(*read_arrays(path, 4))
    if digest(past.first_day, past.names, past.stations, arrays={"values": past.values}) not in path.name:
        raise DamagedStoreError(f"{path.name}: its checksum is wrong")
    return past


def _is_made_up(marks: Mapping[str, bool], source: str) -> bool:
    return marks.get("snowpack" if source in (SERIES, PROFILES) else source, False) or "published" in marks


def _forecasts_made(saved: Mapping[str, Any], past: PastValues, source: str) -> NDArray[np.int64]:
    """Format 1 knew when each file last changed. Its days after that were forecasts."""
    made = np.full((len(past.days), len(past.stations)), NEVER)
    if source == SCORES and (changed_on := saved["tables"].get(SCORE, {}).get("observed_until")):
        has_score = ~np.isnan(past.values[:, past.names.index(SCORE)])
        made[(past.days > changed_on)[:, np.newaxis] & has_score] = changed_on
    column_of = {station: column for column, station in enumerate(past.stations)}
    for station, changed_on, _, files in saved["runs"].values():
        if source in files and (span := files[source][-1]) and station in column_of:
            made[(past.days > max(changed_on, span[0] - 1)) & (past.days <= span[1]), column_of[station]] = (
                changed_on
            )
    return made
