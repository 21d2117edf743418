"""Rows grouped into days, and the rule for when a day is too incomplete to count."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from geohaz.snowpack.clock import DAY_S, HOUR_S, Clock
from geohaz.snowpack.scanner import TIME_S, Floats, Integers, daily_means
from geohaz.snowpack.state import MIN_SHARE_OF_STEPS, DailyValues


@dataclass(frozen=True)
class DayBounds:
    """Day `numbers[n]` holds rows `bounds[n]` to `bounds[n + 1]`."""

    numbers: Integers
    bounds: Integers
    step_h: Floats
    gap_h: Floats  # for each row, the time since the one before
    ends_at_midnight: bool
    end_hour: int

    def are_complete(self, row_counts: NDArray[np.number]) -> NDArray[np.bool_]:
        return np.asarray(row_counts * self.step_h >= MIN_SHARE_OF_STEPS * 24)

    def means(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each column's daily mean, and how many known values went into it."""
        means, counts = np.zeros((2, len(self.numbers), rows.shape[1]))
        daily_means(rows, self.bounds, means, counts)
        return means, counts

    def complete_days(
        self, names: tuple[str, ...], values: Floats, row_counts: Integers, *, looks_back: bool = False
    ) -> DailyValues:
        """With `looks_back`, the values also rest on the row before each day, so that row counts too."""
        covered_h = (row_counts * self.step_h).round(6)
        has_row_before = self.gap_h[self.bounds[:-1]] <= self.step_h
        # A day with a row or two takes its step from its neighbours, and their loss at least doubles it.
        is_stretched = covered_h >= 48
        return DailyValues(
            self.numbers,
            names,
            values.astype("float32"),
            row_counts=row_counts + (looks_back & has_row_before) - is_stretched,
            lacks_rows=(covered_h < 24) | (looks_back & ~has_row_before),
        ).only(self.are_complete(row_counts))


def split_days(rows: Floats, clock: Clock) -> DayBounds:
    """A stamp closes the interval before it, so midnight ends the previous day."""
    times_s = rows[:, TIME_S].astype("int64")
    clock_s = clock.on_map(times_s)
    day_of_row = (clock_s - 1) // DAY_S
    changes = np.flatnonzero(day_of_row[1:] != day_of_row[:-1]) + 1
    bounds = np.concatenate([[0], changes, [len(rows)]]) if len(rows) else np.zeros(1, dtype="int64")
    gap_h = np.full(len(rows), np.nan)
    gap_h[1:] = (times_s[1:] - times_s[:-1]) / HOUR_S
    return DayBounds(
        numbers=day_of_row[bounds[:-1]],
        bounds=bounds,
        step_h=_steps_h(gap_h, bounds),
        gap_h=gap_h,
        ends_at_midnight=bool(len(rows) and clock_s[-1] % DAY_S == 0),
        end_hour=-int(-clock_s[-1] // HOUR_S) if len(rows) else 0,
    )


def _steps_h(gap_h: Floats, bounds: Integers) -> Floats:
    """The usual gap among a day's rows and the row before them. Later days play no part."""
    if len(gap_h) > 1 and (gap_h[1:] == gap_h[1]).all():
        return np.full(len(bounds) - 1, gap_h[1])
    gaps, edges = gap_h.tolist(), bounds.tolist()
    windows = (gaps[max(first - 1, 1) : max(end, 2)] for first, end in pairwise(edges))
    return np.array([median_low(window) if window else np.nan for window in windows])
