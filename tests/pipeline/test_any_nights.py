"""Random nights, compared with a plain model of the record's rules."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from geohaz.errors import InputError
from tests.office import NEXT_WINTER, Office, day

IDS = "ABC"
STALE_AFTER_DAYS = 2
VALUES = {"danger": (0.0, 0.3, 0.9), "snow_load": (50, 400, 800)}
EDGES = ((0.1, 0.5), (0.5, 0.95))
LOAD_EDGES = (100, 300, 500, 700, 1000)

layers, stations, choices = st.sampled_from(list(VALUES)), st.sampled_from(IDS), st.integers(0, 2)


@dataclass
class Value:
    amount: float
    delivered: int
    stands: bool = True


class Model:
    """The rules, one value at a time. `kept[layer][station, day]` is all that was ever delivered."""

    def __init__(self):
        self.kept = {layer: {} for layer in VALUES}

    def deliver(self, layer, station, amounts, today):
        """Returns whether it was news."""
        kept = self.kept[layer]
        news = [n for n in amounts if (station, n) not in kept or kept[station, n].amount != amounts[n]]
        for n, amount in amounts.items():
            old = kept.get((station, n))
            is_renewed = n in news or (old.delivered < n and any(new >= old.delivered for new in news))
            kept[station, n] = Value(amount, today if is_renewed else old.delivered)
        return bool(news)

    def withdraw(self, layer, is_gone):
        for (station, n), value in self.kept[layer].items():
            value.stands &= not is_gone(station, n, value.delivered < n)

    def read_file(self, station, rows, today):
        """`rows` has None for a day that stops early."""
        whole = {n: load for n, load in rows.items() if load is not None}
        span = range(min(whole), max(rows) + 1) if whole else ()
        self.withdraw(
            "snow_load", lambda other, n, is_forecast: other == station and (is_forecast or n in span)
        )
        self.deliver("snow_load", station, whole, today)

    def read_table(self, table, today):
        standing = [cell for cell, value in self.kept["danger"].items() if value.stands]
        current_from = min(max((n for _, n in standing), default=today), today)

        def is_gone(station, n, is_forecast):
            has_most = 2 * sum(n in rows for rows in table.values()) > sum(
                n == other for _, other in standing
            )
            return is_forecast or (has_most and (bool(table[station]) or n >= current_from))

        self.withdraw("danger", is_gone)
        for station, rows in table.items():
            self.deliver("danger", station, rows, today)

    def shown(self, layer, station, n, today, edges):
        """The level, and the day on which its forecast was made."""
        value = self.kept[layer].get((station, n))
        if not (value and value.stands) or min(n, today) - value.delivered > STALE_AFTER_DAYS:
            return 0, None
        level = 1 + sum(value.amount > edge for edge in (edges if layer == "danger" else LOAD_EDGES))
        return level, value.delivered if value.delivered < n else None


class Nights(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.office, self.model = Office(Path(tempfile.mkdtemp())), Model()
        self.office.stations(IDS)
        self.today, self.edges, self.closed = 0, EDGES[0], {}
        self.start_winter()

    def teardown(self):
        shutil.rmtree(self.office.folder)

    def start_winter(self):
        self.first = self.today - 3
        self.inputs = {
            layer: {station: dict.fromkeys(range(self.first, self.today + 2), amounts[0]) for station in IDS}
            for layer, amounts in VALUES.items()
        }
        self.night(written=VALUES)

    def night(self, written=(), run=None):
        """Writes these layers' inputs, runs, and compares every published day with the model."""
        if "danger" in written:
            self.office.scores(self.inputs["danger"])
            self.model.read_table(self.inputs["danger"], self.today)
        for station, rows in self.inputs["snow_load"].items() if "snow_load" in written else ():
            short = {n: 18 for n, load in rows.items() if load is None}
            self.office.loads(station, {n: load or 999 for n, load in rows.items()}, short)
            self.model.read_file(station, rows, self.today)
        self.office.settings["schemes"] = {"danger": {"edges": self.edges}}
        (run or self.office.run)(self.today)

        published = self.office.day_numbers()
        standing = {n for kept in self.model.kept.values() for (_, n), value in kept.items() if value.stands}
        assert standing <= set(published)
        assert {n: self.found(n) for n in published} == {
            n: self.closed[n] if n < self.first else self.expected(n) for n in published
        }
        assert self.office.shown("latest")["A"]["date"] == str(
            day(max(n for n in published if n <= self.today))
        )

    def expected(self, n):
        rows = {}
        for station in IDS:
            levels, made = zip(
                *(self.model.shown(one, station, n, self.today, self.edges) for one in VALUES), strict=True
            )
            oldest = min((day_made for day_made in made if day_made is not None), default=None)
            rows[station] = *levels, None if oldest is None else str(day(oldest))
        return rows

    def found(self, n):
        names = "danger_level", "snow_load_level", "forecast_made"
        return {station: tuple(row[name] for name in names) for station, row in self.office.shown(n).items()}

    @rule(
        who=st.sets(st.tuples(layers, stations), min_size=1),
        ahead=st.integers(0, 4),
        choice=choices,
        is_rerun=st.booleans(),
    )
    def deliver(self, who, ahead, choice, is_rerun):
        self.today += 1
        for layer, station in who:
            rows = {
                n: amount
                for n, amount in self.inputs[layer][station].items()
                if n < self.today or not is_rerun
            }
            days = range(max(rows, default=self.today - 1) + 1, self.today + ahead + 1)
            self.inputs[layer][station] = rows | dict.fromkeys(days, VALUES[layer][choice])
        self.night({layer for layer, _ in who})

    @rule(layer=layers, station=stations, choice=choices, data=st.data())
    def correct(self, layer, station, choice, data):
        if rows := self.inputs[layer][station]:
            rows[data.draw(st.sampled_from(sorted(rows)))] = VALUES[layer][choice]
            self.night([layer])

    @rule(station=stations, data=st.data())
    def leave_a_day_incomplete(self, station, data):
        rows = self.inputs["snow_load"][station]
        rows[data.draw(st.sampled_from(sorted(rows)))] = None
        self.night(["snow_load"])

    @rule(layer=layers, station=stations, start=choices, count=st.integers(0, 5))
    def truncate(self, layer, station, start, count):
        rows = self.inputs[layer][station]
        kept = dict(sorted(rows.items())[start:][:count])
        if kept or (layer == "danger" and station != "A"):
            self.inputs[layer][station] = kept
            self.night([layer])

    @rule(days=st.integers(1, 4))
    def stall(self, days):
        self.today += days
        self.night()

    @rule(rescan=st.booleans())
    def recopy(self, rescan):
        self.night(VALUES, lambda today: self.office.run(today, rescan=rescan))

    @rule(mistake=st.sampled_from(["stray", "ahead", "range", "no layer"]))
    def refuse(self, mistake):
        row = {"stray": (self.first - 40, 0.0), "ahead": (self.today + 90, 0.0), "range": (self.today, 7)}
        table = {station: {self.today: 0.77} for station in IDS}
        self.office.scores(
            table, extra=f"{day(row[mistake][0])},A,{row[mistake][1]}\n" if mistake in row else ""
        )
        before = self.office.files()
        with pytest.raises(InputError):
            self.office.run(self.today, **({} if mistake in row else {"snowpack": None}))
        assert self.office.files() == before
        self.night(["danger"])

    @rule(edges=st.sampled_from(EDGES))
    def change_settings(self, edges):
        self.edges = edges
        self.night()

    @precondition(lambda self: self.today < NEXT_WINTER)
    @rule()
    def roll_over(self):
        self.closed = {n: self.found(n) for n in self.office.day_numbers()}
        self.today += NEXT_WINTER
        self.start_winter()

    @rule(station=stations, data=st.data())
    def forget(self, station, data):
        cells = sorted({n for kept in self.model.kept.values() for other, n in kept if other == station})
        n = data.draw(st.sampled_from(cells)) if cells else None
        in_inputs = any(self.inputs[layer][station].get(n) is not None for layer in VALUES)
        if n is None or in_inputs:
            with pytest.raises(InputError):
                self.office.forget(self.today, stations=station, first=n, last=n)
            return
        for kept in self.model.kept.values():
            kept.pop((station, n), None)
        if n in self.closed:
            self.closed[n][station] = 0, 0, None
        self.night(VALUES, lambda today: self.office.forget(today, stations=station, first=n, last=n))


TestNights = Nights.TestCase
TestNights.settings = settings(
    max_examples=12,
    stateful_step_count=14,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
