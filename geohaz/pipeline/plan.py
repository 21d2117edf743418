"""Which days of a winter need working out again, and which need writing. Nothing is changed here."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from geohaz.pipeline.day_cache import KnownDay, load_days
from geohaz.pipeline.digests import digest
from geohaz.pipeline.folders import whole_record
from geohaz.pipeline.winter import Winter
from geohaz.products.content import Arrays


@dataclass(frozen=True)
class Window:
    first: date
    last: date
    keep_from: date  # earlier days are removed

    def __contains__(self, day: date) -> bool:
        return max(self.first, self.keep_from) <= day <= self.last


@dataclass(frozen=True)
class DayTask:
    date: date
    forecast: bool
    stations: Arrays
    digest: str
    write: bool  # otherwise only its municipal values are wanted


@dataclass(frozen=True)
class Plan:
    settled: dict[date, KnownDay]
    tasks: list[DayTask]

    @property
    def to_write(self) -> list[date]:
        return [task.date for task in self.tasks if task.write]


def published_digests(folders: dict[date, Path]) -> dict[date, str]:
    """Empty for a day that has lost a file, so that it is written again."""
    return {day: (whole_record(folder) or {}).get("digest", "") for day, folder in folders.items()}


def cache_path(winter: Winter) -> Path:
    return winter.store.folder / "cache" / f"{winter.year}.npz"


def plan_winter(winter: Winter, published: dict[date, str], window: Window) -> Plan:
    """A published day outside the window stays as it is."""
    today, inputs = winter.inputs.today, winter.input_digests
    kept = {day for day in published if day in inputs and day >= window.keep_from}
    dates = sorted({day for day in winter.complete_dates if day in window} | kept) if winter.layers else []
    if not dates:
        return Plan({}, [])
    known = load_days(cache_path(winter), winter.publication_digest)
    stale = [
        day for day in dates if day not in known or (day in window and known[day].input_digest != inputs[day])
    ]
    fresh = winter.assess(stale)
    settled, tasks = {}, []
    for day in dates:
        old = known.get(day)
        forecast = old.day.ahead if old and day not in window else day > today
        if old and day not in fresh and forecast == old.day.ahead:
            stations, values_digest = old.day.stations, old.digest
        else:
            stations = fresh[day] if day in fresh else known[day].day.stations
            values_digest = _values_digest(winter, day, forecast, stations)
        write = day in window and published.get(day) != values_digest
        if old and old.digest == values_digest and not write:
            settled[day] = KnownDay(old.day, inputs[day] if day in fresh else old.input_digest, old.digest)
        else:
            tasks.append(DayTask(day, forecast, stations, values_digest, write))
    return Plan(settled, tasks)


def _values_digest(winter: Winter, day: date, forecast: bool, stations: Arrays) -> str:
    return digest(winter.publication_digest, day, forecast, arrays=stations)
