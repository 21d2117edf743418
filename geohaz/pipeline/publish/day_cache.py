"""Each published day's station and municipal values, kept so that a night works out only its new days.

It is only a cache: if it is lost or damaged, the values are worked out again or read from the maps.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from geohaz.cube import arrays_by_date
from geohaz.files import replacing
from geohaz.pipeline.store.formats import UNREADABLE_ARRAYS
from geohaz.spatial.day import Day
from geohaz.spatial.season import season_of

PARTS = ("stations", "municipalities")


@dataclass(frozen=True)
class KnownDay:
    day: Day
    input_digest: str  # of everything that its values were worked out from
    digest: str  # of the values themselves


def load_days(path: Path) -> tuple[str | None, dict[date, KnownDay]]:
    """The digest of their edition, and the days."""
    try:
        with np.load(path) as saved:
            parts = [
                {key.partition(".")[2]: saved[key] for key in saved if key.startswith(f"{part}.")}
                for part in PARTS
            ]
            rows = zip(*(saved[key].tolist() for key in ("dates", "forecast", "digests")), strict=True)
            edition = saved["edition"].item() if "edition" in saved else None
    except UNREADABLE_ARRAYS:
        return None, {}
    known = {}
    for row, (day, is_ahead, digests) in enumerate(rows):
        stations, areas = ({name: values[row] for name, values in part.items()} for part in parts)
        known[day] = KnownDay(Day(day, is_ahead, stations, areas, {}), *digests)
    return edition, known


def save_days(path: Path, edition: str | None, days: Mapping[date, KnownDay]) -> None:
    """Days whose arrays are not those of the newest are left out."""
    names = days[max(days)].day.stations.keys()
    alike = [days[day] for day in sorted(days) if days[day].day.stations.keys() == names]
    season = season_of("", (known.day for known in alike))
    arrays: dict[str, Any] = {
        f"{part}.{name}": values
        for part in PARTS
        for name, values in arrays_by_date(getattr(season, part)).items()
    }
    arrays |= {"edition": edition} if edition else {}
    with replacing(path) as scratch:
        np.savez(
            scratch,
            dates=np.array(season.dates, dtype="datetime64[D]"),
            forecast=season.ahead,
            digests=[(known.input_digest, known.digest) for known in alike],
            **arrays,
        )
