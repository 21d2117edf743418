"""Each published day's station and municipal values, kept so that a night works out only its new days.

It is only a cache: if it is lost or damaged, the values are worked out again.
"""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from geohaz.files import replacing
from geohaz.pipeline.store import UNREADABLE
from geohaz.products.content import Day, Season

PARTS = ("stations", "municipalities")


@dataclass(frozen=True)
class KnownDay:
    day: Day
    input_digest: str  # of everything that its values were worked out from
    digest: str  # of the values themselves


def load_days(path: Path, publication_digest: str) -> dict[date, KnownDay]:
    try:
        with np.load(path) as saved:
            if saved["publication"] != publication_digest:
                return {}
            parts = [
                {key.partition(".")[2]: saved[key] for key in saved if key.startswith(f"{part}.")}
                for part in PARTS
            ]
            rows = zip(*(saved[key].tolist() for key in ("dates", "forecast", "digests")), strict=True)
    except UNREADABLE:
        return {}
    known = {}
    for row, (day, forecast, digests) in enumerate(rows):
        stations, areas = ({name: values[row] for name, values in part.items()} for part in parts)
        known[day] = KnownDay(Day(day, forecast, stations, areas, {}), *digests)
    return known


def save_days(path: Path, publication_digest: str, season: Season, days: dict[date, KnownDay]) -> None:
    arrays = {f"{part}.{name}": values for part in PARTS for name, values in getattr(season, part).items()}
    with replacing(path) as scratch:
        np.savez(
            scratch,
            publication=publication_digest,
            dates=np.array(season.dates, dtype="datetime64[D]"),
            forecast=season.ahead,
            digests=[(days[day].input_digest, days[day].digest) for day in season.dates],
            **arrays,
        )
