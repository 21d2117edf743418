"""Reading one file from where its last reading can be trusted.

A mark lets a read begin with the two rows before some day, which give that day its context. It holds a
digest of those rows and, for the small series file, a hash of every byte before them.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from xxhash import xxh3_64, xxh3_64_intdigest

from geohaz.errors import InputError
from geohaz.files import open_bytes, read_bytes
from geohaz.snowpack.clock import clock_of
from geohaz.snowpack.days import Days, split_days
from geohaz.snowpack.header import Header, read_header
from geohaz.snowpack.profiles import profile_days
from geohaz.snowpack.rows import Position, profile_rows, series_columns, series_rows
from geohaz.snowpack.scanner import OFFSET, ROW_LINE, TIME_S, Floats, Integers
from geohaz.snowpack.series import series_days
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.state import (
    EVIDENCE_SIZE,
    FROM_THE_START,
    MARK_DAY,
    MARK_OFFSET,
    MARK_SIZE,
    NO_MARKS,
    DailyValues,
)
from geohaz.snowpack.sunlight import sunlight_evidence
from geohaz.snowpack.switches import decide, switch_evidence
from geohaz.snowpack.units import convert

MARK_LINE, MARK_ROWS_DIGEST, MARK_BYTES_HASH, MARK_EVIDENCE = range(2, 6)
EVIDENCE_TYPE = "<i4"  # two sums share each of a mark's last columns, which keeps the saved marks small
CONTEXT_ROWS = 2
# Restarts reach back a few days, so recent days each have a mark and older ones share one.
RECENT_DAYS = 12
OLDER_EVERY_DAYS = 16


@dataclass(frozen=True)
class FileReading:
    header: Header
    since_day: int  # days before this were not read again
    daily: DailyValues
    marks: Integers
    evidence: tuple[int, ...]
    bytes_read: int
    end_hour: int


def read_series(
    path: Path, settings: ReadSettings, marks: Integers, old_evidence: tuple[int, ...]
) -> FileReading:
    data = read_bytes(path)
    header = read_header(io.BytesIO(data), path, profiles=False)
    clock = clock_of(header.place, settings, path)
    if len(old_evidence) != EVIDENCE_SIZE:
        marks = NO_MARKS
    hashes = _prefix_hashes(data, marks[:, MARK_OFFSET])
    marks = marks[np.fromiter(hashes, "int64", len(marks)) == marks[:, MARK_BYTES_HASH]]
    rows = series_rows(data, header, path, _start(header, marks))
    days = split_days(rows, clock)
    columns = {name: rows[:, column] for name, column in series_columns(header.fields)[0].items()}
    convert(columns, header.conversions, rows[:, ROW_LINE], path)
    sunlight = sunlight_evidence(columns, rows[:, TIME_S], days.gap_h, header.place)
    found = np.vstack([switch_evidence(columns, days.gap_h), sunlight])
    if len(marks):
        if not _continues(rows, days, marks[-1]):
            return read_series(path, settings, marks[:-1], old_evidence)
        found[:, :CONTEXT_ROWS] = 0
        found[:, 0] = marks[-1, MARK_EVIDENCE:].astype("<i8").view(EVIDENCE_TYPE)
    totals = found.sum(axis=1)
    switches = decide(totals, header.fields, settings)
    if len(marks) and switches != decide(np.array(old_evidence), header.fields, settings):
        return read_series(path, settings, NO_MARKS, old_evidence)  # earlier days now read differently

    new, first_rows = _new_marks(rows, days)
    new[:, MARK_BYTES_HASH] = list(_prefix_hashes(data, new[:, MARK_OFFSET]))
    before = _sums_before(found, first_rows)
    new[:, MARK_EVIDENCE:] = before.astype(EVIDENCE_TYPE, order="C").view("<i8")
    daily = series_days(rows, columns, days, header.file_format, switches, settings)
    return _reading(header, daily, days, marks, new, tuple(totals.tolist()), len(data))


def read_profiles(
    path: Path, settings: ReadSettings, marks: Integers, utc_offset_h: float | None
) -> FileReading:
    """`utc_offset_h` is the clock that the run's series states, since a .pro states none."""
    with open_bytes(path) as stream:
        header = read_header(stream, path, profiles=True)
        start = _start(header, marks)
        try:
            rows, _ = profile_rows(stream, path, start)
        except InputError:
            if not len(marks):
                raise
            rows = np.empty((0, 1))  # the mark may point into the middle of rewritten text
        bytes_read = header.data_offset + max(stream.tell() - start.offset, 0)
    days = split_days(rows, clock_of(replace(header.place, utc_offset_h=utc_offset_h), settings, path))
    if len(marks) and not _continues(rows, days, marks[-1]):
        return read_profiles(path, settings, NO_MARKS, utc_offset_h)
    return _reading(header, profile_days(rows, days), days, marks, _new_marks(rows, days)[0], (), bytes_read)


def _start(header: Header, marks: Integers) -> Position:
    if len(marks):
        return Position(int(marks[-1, MARK_OFFSET]), int(marks[-1, MARK_LINE]))
    return Position(header.data_offset, header.data_line)


def _sums_before(found: Integers, first_rows: Integers) -> Integers:
    """(mark, sum): the evidence of all rows before each mark's first."""
    if not len(first_rows):
        return found[:, :0].T
    between_marks = np.add.reduceat(found[:, : first_rows[-1]], [0, *first_rows[:-1]], axis=1)
    return np.asarray(between_marks.cumsum(axis=1).T)


def _digest(rows: Floats) -> int:
    return xxh3_64_intdigest(rows.tobytes()) >> 1


def _prefix_hashes(data: bytes, offsets: Integers) -> Iterator[int]:
    running, view, done = xxh3_64(), memoryview(data), 0
    for offset in offsets.tolist():
        running.update(view[done:offset])
        done = offset
        yield running.intdigest() >> 1


def _continues(rows: Floats, days: Days, mark: Integers) -> bool:
    """The context rows are as they were, and the next row, if any, is not from before the mark's day."""
    earlier_rows = days.bounds[np.searchsorted(days.numbers, mark[MARK_DAY])]
    return bool(earlier_rows == CONTEXT_ROWS and _digest(rows[:CONTEXT_ROWS]) == mark[MARK_ROWS_DIGEST])


def _is_worth_keeping(mark_days: Integers, last_day: int) -> np.ndarray:
    return np.asarray((mark_days > last_day - RECENT_DAYS) | (mark_days % OLDER_EVERY_DAYS == 0))


def _new_marks(rows: Floats, days: Days) -> tuple[Integers, Integers]:
    """Marks for the days just read, and the first row of each."""
    if not len(rows):
        return NO_MARKS.copy(), np.empty(0, dtype="int64")
    count = len(days.numbers) + days.ends_at_midnight  # after a finished day, the next can have a mark
    numbers, first_rows = np.append(days.numbers, days.numbers[-1] + 1)[:count], days.bounds[:count]
    wanted = (first_rows > CONTEXT_ROWS) & _is_worth_keeping(numbers, numbers[-1])
    first_rows = first_rows[wanted]
    marks = np.zeros((len(first_rows), MARK_SIZE), dtype="int64")
    marks[:, MARK_DAY] = numbers[wanted]
    marks[:, MARK_OFFSET] = rows[first_rows - CONTEXT_ROWS, OFFSET]
    marks[:, MARK_LINE] = rows[first_rows - CONTEXT_ROWS, ROW_LINE]
    marks[:, MARK_ROWS_DIGEST] = [
        _digest(rows[first - CONTEXT_ROWS : first]) for first in first_rows.tolist()
    ]
    return marks, first_rows


def _reading(
    header: Header,
    daily: DailyValues,
    days: Days,
    old: Integers,
    new: Integers,
    totals: tuple[int, ...],
    bytes_read: int,
) -> FileReading:
    since_day = int(old[-1, MARK_DAY]) if len(old) else FROM_THE_START
    fresh = daily.days >= since_day
    marks = np.concatenate([old, new])
    if len(marks):
        marks = marks[_is_worth_keeping(marks[:, MARK_DAY], marks[-1, MARK_DAY])]
    daily = DailyValues(daily.days[fresh], daily.names, daily.values[fresh])
    return FileReading(header, since_day, daily, marks, totals, bytes_read, days.end_hour)
