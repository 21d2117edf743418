"""One source's values in one winter, and the day on which each was delivered. Days count from 1970."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from geohaz.cube import OBSERVED
from geohaz.pipeline.store.digests import digest

SERIES, PROFILES, SCORES, SWE_RECORDS = SOURCES = ("series", "profiles", "scores", "swe")
SCORE, SCORE_DRY = "score", "score_dry"

NEVER = 0
ANY_CONTENT = 0  # the checksum of a value that came from an older store, or from the maps
# A withdrawn value keeps its entry, so that it is no new delivery if it comes back unchanged.
ENTRY = np.dtype([("delivered", "<i4"), ("checksum", "<u4"), ("held", "?"), ("made_up", "?")])
CHECKSUM_ROWS = 4096

Integers = NDArray[np.int64]
Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class Rows:
    """What some files hold. Each row is one station's day, and `station` is a position in `ids`."""

    ids: Sequence[str]
    names: Sequence[str]
    station: Integers
    day: Integers
    file: Integers
    made_up: Marks
    values: NDArray[np.float32]  # (row, name)

    def only(self, marked: Marks) -> "Rows":
        columns: tuple[Any, ...] = (self.station, self.day, self.file, self.made_up, self.values)
        return self if marked.all() else Rows(self.ids, self.names, *(cells[marked] for cells in columns))

    @property
    def present_ids(self) -> list[str]:
        return [self.ids[place] for place in np.flatnonzero(np.bincount(self.station)).tolist()]


@dataclass
class Ledger:
    """`values` is (day, name, station), so that a day is contiguous. `entries` is (day, station)."""

    first_day: int = 0
    names: list[str] = field(default_factory=list)
    stations: list[str] = field(default_factory=list)
    values: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 0, 0), dtype="float32"))
    entries: NDArray[Any] = field(default_factory=lambda: np.empty((0, 0), dtype=ENTRY))

    @property
    def days(self) -> Integers:
        return self.first_day + np.arange(len(self.values))

    @property
    def held(self) -> Marks:
        return np.asarray(self.entries["held"])

    @property
    def forecasts(self) -> Marks:
        """Values that were delivered before their day, and not since."""
        return np.asarray(self.held & (self.entries["delivered"] < self.days[:, np.newaxis]))

    @property
    def made_on(self) -> NDArray[np.int32]:
        return np.where(self.forecasts, self.entries["delivered"], OBSERVED).astype("int32")

    def expired(self, today: int, stale_after_days: int) -> Marks:
        """Forecasts made too long before their own day or today, whichever is earlier."""
        age_days = np.minimum(self.days, today)[:, np.newaxis] - self.entries["delivered"]
        return np.asarray(self.forecasts & (age_days > stale_after_days))

    def between(self, first_day: int, last_day: int) -> slice:
        return slice(max(first_day - self.first_day, 0), max(last_day + 1 - self.first_day, 0))

    def columns_of(self, ids: Iterable[str]) -> Integers:
        """-1 for a station that the ledger lacks."""
        column_of = {station: column for column, station in enumerate(self.stations)}
        return np.array([column_of.get(station, -1) for station in ids], dtype="int64")

    def digest(self) -> str:
        arrays = {"values": self.values, "entries": self.entries.view("uint8")}
        return digest(self.first_day, self.names, self.stations, arrays=arrays)

    def make_room(self, days: Collection[int], names: Iterable[str], stations: Iterable[str]) -> None:
        """Grows to hold these too. Names and stations stay sorted, so equal content gives equal bytes."""
        span = [*days, *self.days[[0, -1]].tolist()] if len(self.values) else list(days)
        all_names, all_stations = sorted({*self.names, *names}), sorted({*self.stations, *stations})
        if all_names != self.names:
            values = np.full((len(self.values), len(all_names), len(self.stations)), np.nan, dtype="float32")
            values[:, np.searchsorted(all_names, self.names)] = self.values
            self.names, self.values = all_names, values
        self._rearrange(range(min(span), max(span) + 1), all_stations)

    def aligned(
        self, cells: NDArray[Any], days: range, stations: Sequence[str], blank: object
    ) -> NDArray[Any]:
        """An array over this ledger's days and stations (its first and last axes), over those given."""
        own_days = range(self.first_day, self.first_day + len(cells))
        if days == own_days and list(stations) == self.stations:
            return cells
        result = np.full((len(days), *cells.shape[1:-1], len(stations)), blank, dtype=cells.dtype)
        shared = cells[self.between(days.start, days.stop - 1)]
        target = result[max(self.first_day - days.start, 0) :][: len(shared)]
        if list(stations) == self.stations:
            target[:] = shared
        elif shared.size:
            columns = self.columns_of(stations)
            np.take(shared, columns, axis=-1, out=target, mode="wrap")
            target[..., columns < 0] = blank
        return result

    def _rearrange(self, days: range, stations: list[str]) -> None:
        self.values = self.aligned(self.values, days, stations, np.nan)
        self.entries = self.aligned(self.entries, days, stations, np.zeros((), ENTRY))
        self.first_day, self.stations = days.start, stations

    def put(self, rows: Rows, today: int, *, reread: bool = False) -> tuple[Marks, Marks]:
        """Returns which rows are new, and which of those correct an observed value.

        `reread` says that the same files now read differently, so a changed value is no news.
        """
        self.make_room((int(rows.day.min()), int(rows.day.max())), rows.names, rows.present_ids)
        day, column = rows.day - self.first_day, self.columns_of(rows.ids)[rows.station]
        entries, checksums = self.entries[day, column], _checksums(rows)
        delivered, held = entries["delivered"], ~np.isnan(rows.values).all(axis=1)
        differs = (entries["checksum"] != ANY_CONTENT) & (entries["checksum"] != checksums) & (not reread)
        is_new, was_forecast = held & (differs | (delivered == NEVER)), delivered < rows.day
        delivered[is_new | _renewed(rows, is_new, was_forecast, delivered)] = today
        entries["checksum"][held] = checksums[held]
        entries["held"], entries["made_up"] = held, rows.made_up & held
        self.entries[day, column] = entries
        places = np.searchsorted(self.names, rows.names)
        values = rows.values
        if not np.array_equal(places, range(len(self.names))):  # no other column may be left standing
            values = np.full((len(day), len(self.names)), np.nan, dtype="float32")
            values[:, places] = rows.values
        self.values[day, :, column] = values
        return is_new, is_new & ~was_forecast

    def restore(self, rows: Rows, delivered: Integers) -> None:
        """Takes values whose delivery is past, and whose content is not known exactly."""
        self.put(rows, NEVER)
        cells = rows.day - self.first_day, self.columns_of(rows.ids)[rows.station]
        self.entries["delivered"][cells], self.entries["checksum"][cells] = delivered, ANY_CONTENT

    def withdraw(self, marked: Marks) -> None:
        day, column = np.nonzero(marked & self.held)
        self.values[day, :, column] = np.nan
        self.entries["held"][day, column] = self.entries["made_up"][day, column] = False

    def erase(self, marked: Marks) -> None:
        """As if these values had never been delivered."""
        self.withdraw(marked)
        self.entries[marked] = np.zeros((), ENTRY)
        known = self.entries["delivered"] != NEVER
        days = self.days[known.any(axis=1)].tolist()
        stations = np.array(self.stations, dtype=object)[known.any(axis=0)].tolist()
        self._rearrange(range(days[0], days[-1] + 1) if days else range(0), stations)

    def hand_over(self, former_ids: Mapping[str, Sequence[str]]) -> None:
        """Each id that is new here takes the place of one of its former ids."""
        stations = list(self.stations)
        for new in former_ids.keys() - set(stations):
            if old := next((old for old in former_ids[new] if old in stations), None):
                stations[stations.index(old)] = new
        self.stations = stations
        self._rearrange(range(self.first_day, self.first_day + len(self.values)), sorted(stations))


def _checksums(rows: Rows) -> NDArray[np.uint32]:
    factors = np.array([xxh3_64_intdigest(name.encode()) | 1 for name in rows.names], dtype="uint64")
    sums = np.empty(len(rows.day), dtype="uint64")
    for start in range(0, len(sums), CHECKSUM_ROWS):
        values = rows.values[start : start + CHECKSUM_ROWS]
        bits = np.where(np.isnan(values), np.uint32(0), ~values.view("uint32"))
        sums[start : start + CHECKSUM_ROWS] = bits @ factors
    return np.asarray(sums >> np.uint64(32) | np.uint64(1), dtype="uint32")


def _renewed(rows: Rows, is_new: Marks, was_forecast: Marks, delivered: NDArray[np.int32]) -> Marks:
    """Forecasts that stand unchanged beside news of their station. Mending an older day renews none."""
    unchanged = was_forecast & ~is_new & (delivered != NEVER)
    if not unchanged.any():
        return np.asarray(unchanged)
    _, part = np.unique(rows.file * len(rows.ids) + rows.station, return_inverse=True)
    last_new_day = np.full(part.max() + 1, NEVER)
    np.maximum.at(last_new_day, part[is_new], rows.day[is_new])
    return np.asarray(unchanged & (last_new_day[part] >= delivered))
