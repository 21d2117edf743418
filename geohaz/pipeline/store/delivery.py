"""Which of the rows that were read are news, and which forecasts that news renews."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from geohaz.pipeline.store.folder import Store
from geohaz.pipeline.store.ledger import NEVER, UNCOUNTED, Integers, Ledger, Marks, Rows, checksums_of


@dataclass(frozen=True)
class Doubts:
    """Why a row may be new to the store without being news. Each has an item for each row, or one for all."""

    reread: Marks | bool = False  # the settings have changed, and the file may not have
    row_counts: Integers | int = UNCOUNTED  # a day with fewer than were delivered may only have lost some
    lacks_rows: Marks | bool = False  # decides in their place, where the delivered rows were not counted
    seen_on: Integers | int = NEVER  # the day on which it was in the inputs and left out


@dataclass(frozen=True)
class _Unchanged:
    """Forecasts of one ledger that the files still hold."""

    winter: int
    source: str
    rows: Rows
    part: Integers
    delivered: Integers
    row_counts: Integers


@dataclass
class Delivery:
    """One reading of some files, put winter by winter, oldest first. A part is a file's rows of a station."""

    store: Store
    today: int
    _parts: dict[tuple[str, Hashable, str], int] = field(default_factory=dict)
    _last_news: dict[int, int] = field(default_factory=dict)  # the day that it is dated, by part
    _unchanged: list[_Unchanged] = field(default_factory=list)
    _last_delivered: dict[tuple[str, str], int] = field(default_factory=dict)  # by source and station

    def put(
        self, winter: int, source: str, rows: Rows, doubts: Doubts, files: Sequence[Hashable] = ()
    ) -> tuple[Marks, Marks]:
        """Returns which rows are new or changed, and which of those correct an observed value.

        `files` names the files, unless `rows.file` numbers them alike in every winter.
        """
        ledger = self.store.edit(winter, source)
        cells = ledger.cells_for(rows)
        entries, checksums, held = ledger.entries[cells], checksums_of(rows), rows.held
        before = entries["delivered"].astype("int64")
        reread, counts = (
            np.broadcast_to(doubts.reread, held.shape),
            np.broadcast_to(doubts.row_counts, held.shape),
        )
        is_first, was_forecast = held & (before == NEVER), before < rows.day
        differs = held & ~is_first & ~reread & ledger.differs(rows, cells, checksums)
        had = entries["row_count"]
        cut = np.where(had == UNCOUNTED, differs & doubts.lacks_rows, counts < had)
        is_fresh = (is_first | (differs & ~cut)) & ~reread
        is_news = is_fresh & (doubts.seen_on == NEVER)

        delivered = np.where(is_fresh, np.maximum(before, doubts.seen_on), before)
        if reread.any():
            inherited = self._inherited(ledger, source)[cells[1]]
            delivered = np.where(
                is_first & reread, np.where(doubts.seen_on, doubts.seen_on, inherited), delivered
            )
        delivered[is_news] = self.today
        # A cut day keeps the delivered checksum and count, so that it is no news when it is whole again.
        is_kept = ~held | cut
        is_changed = is_first | (differs & ~ledger.holds_same(rows, cells, differs & cut))
        checksums = np.where(is_kept, entries["checksum"], checksums)
        ledger.put(rows, cells, delivered, checksums, np.where(is_kept, had, counts))

        unchanged = ~is_news & (delivered != NEVER) & (delivered < rows.day)
        news_parts = self._parts_of(source, rows, is_news, files)
        last_days = np.full(len(self._parts), NEVER)
        np.maximum.at(last_days, news_parts, rows.day[is_news])
        for part in np.flatnonzero(last_days).tolist():
            self._last_news[part] = max(int(last_days[part]), self._last_news.get(part, NEVER))
        if unchanged.any():
            parts = self._parts_of(source, rows, unchanged, files)
            self._unchanged.append(
                _Unchanged(
                    winter, source, rows.only(unchanged), parts, delivered[unchanged], counts[unchanged]
                )
            )
        return is_changed, is_changed & ~was_forecast

    def renew(self) -> None:
        """Delivers again the forecasts that stand beside news. Mending an older day renews none."""
        last_days = np.array([self._last_news.get(part, NEVER) for part in range(len(self._parts))])
        for one in self._unchanged:
            if (renewed := last_days[one.part] >= one.delivered).any():
                rows = one.rows.only(renewed)
                ledger = self.store.edit(one.winter, one.source)
                cells = ledger.cells_for(rows)
                ledger.entries["delivered"][cells] = self.today
                ledger.entries["checksum"][cells] = checksums_of(rows)
                ledger.entries["row_count"][cells] = one.row_counts[renewed]

    def _parts_of(self, source: str, rows: Rows, marked: Marks, files: Sequence[Hashable]) -> Integers:
        codes, distinct = pd.factorize(rows.file[marked] * len(rows.ids) + rows.station[marked])
        keys = (
            (source, files[file] if files else file, rows.ids[station])
            for file, station in (divmod(code, len(rows.ids)) for code in distinct.tolist())
        )
        numbers = [self._parts.setdefault(key, len(self._parts)) for key in keys]
        return np.asarray(np.take(numbers, codes), dtype="int64")

    def _inherited(self, ledger: Ledger, source: str) -> Integers:
        """By column, the delivery of its last day. A day that new settings bring out came with that one."""
        delivered = ledger.entries["delivered"][::-1]
        last = delivered[(delivered != NEVER).argmax(axis=0), np.arange(len(ledger.stations))]
        for station, day in zip(ledger.stations, last.tolist(), strict=True):
            if day != NEVER:
                self._last_delivered[source, station] = day
        return np.array([self._last_delivered.get((source, one), self.today) for one in ledger.stations])
