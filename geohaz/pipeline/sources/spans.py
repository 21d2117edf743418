"""Putting what SNOWPACK's files gave into the store. New files replace their whole span."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from geohaz.cube import Winters
from geohaz.pipeline.store.delivery import Delivery, Doubts
from geohaz.pipeline.store.folder import Store
from geohaz.pipeline.store.ledger import NEVER, PROFILES, SERIES, Rows
from geohaz.snowpack.state import DailyValues, RunState, StationReading

BATCH_BYTES = 64 * 1024**2  # of values held before they are merged
BATCH_BYTES_OVER_WINTERS = 400 * 1024**2  # each merge then loads and saves every winter
FAR_DAY = 10**9
CUT_SHORT_HOURS = 12  # a file with no news may be in the middle of a restart, so a few rows replace no day


@dataclass(frozen=True)
class Span:
    """Days that no file stands behind any more."""

    station: str
    source: str
    first_day: int
    last_day: int
    only_forecasts: bool = False


@dataclass
class Merger:
    """Collects readings, and merges them a batch at a time."""

    store: Store
    winters: Winters
    today: int
    former_ids: Mapping[str, Sequence[str]]
    reread_until: Mapping[str, int]  # by key, as in `KnownRun`
    seen_on: Mapping[str, int]  # by key, for runs that were left out until now
    spans: list[Span] = field(default_factory=list)
    readings: list[StationReading] = field(default_factory=list)
    size_bytes: int = 0
    touched_winters: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._winter_of = cache(lambda day: int(self.winters.of(day)))

    def withdraw(
        self, station: str, state: RunState, *, only_forecasts: bool, kinds: Iterable[str] = ()
    ) -> None:
        for kind in kinds or state.files:
            if kind in state.files and (span := state.files[kind].span):
                self.spans.append(Span(station, kind, span[0], span[1], only_forecasts))

    def add(self, reading: StationReading) -> None:
        self.readings.append(reading)
        for (key, kind), daily in reading.daily.items():
            self.size_bytes += daily.values.nbytes
            if span := reading.states[key].files[kind].span:
                first_day = max(span[0], reading.since_day[key, kind])
                self.touched_winters |= {self._winter_of(first_day), self._winter_of(span[1])}
        if self.size_bytes > (BATCH_BYTES if len(self.touched_winters) < 2 else BATCH_BYTES_OVER_WINTERS):
            self.merge()

    def merge(self) -> None:
        self._withdraw(self.spans)
        first_news, reruns = self._put()
        self._withdraw(
            span
            for reading in self.readings
            for span in (*_holes(reading), *_replaced_ends(reading, first_news, reruns))
        )
        self.spans, self.readings, self.size_bytes = [], [], 0

    def _withdraw(self, spans: Iterable[Span]) -> None:
        by_ledger = defaultdict(list)
        for span in spans:
            for winter in range(self._winter_of(span.first_day), self._winter_of(span.last_day) + 1):
                by_ledger[winter, span.source].append(span)
        for (winter, source), inside in sorted(by_ledger.items()):
            if self.store.holds(winter, source):
                ledger = self.store.load(winter, source)
                marked = np.zeros((2, *ledger.held.shape), dtype=bool)
                for span, column in zip(
                    inside, ledger.columns_of(one.station for one in inside), strict=True
                ):
                    if column >= 0:
                        days = ledger.between(span.first_day, span.last_day)
                        marked[int(span.only_forecasts), days, column] = True
                if (gone := (marked[0] & ledger.held) | (marked[1] & ledger.forecasts)).any():
                    self.store.edit(winter, source).withdraw(gone)

    def _put(self) -> tuple[dict[str, int], set[str]]:
        """Returns each run's first day with news, and the runs that changed an observed value."""
        parts = defaultdict(list)
        for reading in self.readings:
            for (key, kind), daily in reading.daily.items():
                for winter, part in self._by_winter(daily):
                    made_up = reading.states[key].place.made_up
                    parts[winter, kind, daily.names].append((reading.station, key, made_up, part))
        delivery = Delivery(self.store, self.today)
        first_news: dict[str, int] = {}
        reruns = set()
        for (winter, kind, names), files in sorted(parts.items()):
            ids, keys, marks, dailies = zip(*files, strict=True)
            file = np.arange(len(files)).repeat([len(daily.days) for daily in dailies])
            days, values, row_counts, lacks_rows = (
                np.concatenate([getattr(one, part) for one in dailies])
                for part in ("days", "values", "row_counts", "lacks_rows")
            )
            if former := {station: self.former_ids[station] for station in ids if station in self.former_ids}:
                for source in (SERIES, PROFILES):
                    self.store.edit(winter, source).hand_over(former)
            rows = Rows(ids, names, file, days, file, np.array(marks)[file], values)
            doubts = Doubts(
                reread=days <= np.array([self.reread_until[key] for key in keys])[file],
                row_counts=row_counts,
                lacks_rows=lacks_rows,
                seen_on=np.array([self.seen_on.get(key, NEVER) for key in keys])[file],
            )
            is_new, is_correction = delivery.put(winter, kind, rows, doubts, keys)
            with_news, first_rows = np.unique(file[is_new], return_index=True)
            for number, day in zip(with_news.tolist(), days[is_new][first_rows].tolist(), strict=True):
                first_news[keys[number]] = min(day, first_news.get(keys[number], day))
            reruns |= {keys[number] for number in np.unique(file[is_correction]).tolist()}
        delivery.renew()
        return first_news, reruns

    def _by_winter(self, daily: DailyValues) -> Iterator[tuple[int, DailyValues]]:
        if not len(daily.days):
            return
        first, last = self._winter_of(int(daily.days[0])), self._winter_of(int(daily.days[-1]))
        if first == last:
            yield first, daily
            return
        winters = self.winters.of(daily.days)
        for winter in np.unique(winters).tolist():
            yield winter, daily.only(winters == winter)


def _holes(reading: StationReading) -> Iterator[Span]:
    """The days that were read and are not whole, between a file's first and last whole day."""
    for (key, kind), daily in reading.daily.items():
        if span := reading.states[key].files[kind].span:
            first_day = max(span[0], reading.since_day[key, kind])
            if len(daily.days) <= span[1] - first_day:
                for day in np.setdiff1d(np.arange(first_day, span[1] + 1), daily.days).tolist():
                    yield Span(reading.station, kind, day, day)


def _replaced_ends(
    reading: StationReading, first_news: Mapping[str, int], reruns: set[str]
) -> Iterator[Span]:
    """The days of each run that was read which lie outside the span of one kind of file.

    A run that changed an observed value replaces everything from its first whole day. One that only grew
    says nothing against the days before its news.
    """
    for key in dict.fromkeys(key for key, _ in reading.daily):
        files = reading.states[key].files
        starts = [file.span[0] for file in files.values() if file.span]
        for source in (SERIES, PROFILES) if starts else ():
            if key in first_news:
                first_day = min(starts) if key in reruns else first_news[key]
                last_hour = max(file.end_hour for file in files.values())
            elif (key, source) in reading.daily and files[source].span:
                first_day, last_hour = files[source].span[1], files[source].end_hour - CUT_SHORT_HOURS
            else:
                continue
            last_day = (last_hour - 1) // 24
            held = (state.files[source].span for state in reading.states.values() if source in state.files)
            for first_held, last_held in [*sorted(filter(None, held)), (FAR_DAY, FAR_DAY)]:
                if first_day <= (until := min(first_held - 1, last_day)):
                    yield Span(reading.station, source, first_day, until)
                first_day = max(first_day, last_held + 1)
