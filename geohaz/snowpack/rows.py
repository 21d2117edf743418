"""Feeds a file to the scanner piece by piece, and leaves out a last row that is still being written.

Files are read, never mapped: SNOWPACK truncates them in place, which kills a process that maps one.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from geohaz.errors import line_error
from geohaz.limits import MAX_ELEMENTS, MAX_LINE_BYTES, MAX_PROFILE_FILE_BYTES, MAX_ROWS, check_limit
from geohaz.snowpack import scanner
from geohaz.snowpack.header import Header
from geohaz.snowpack.scanner import (
    AT,
    BASE_OFFSET,
    FIRST_VALUE,
    HAS_SNOW,
    LINE,
    RECORDS,
    ROWS,
    Floats,
    Integers,
)
from geohaz.snowpack.tokens import SLACK_BYTES, Bytes

PIECE_BYTES = 1024**2  # small enough to stay in the processor's cache between the read and the scan
FIRST_ROWS = 128


@dataclass(frozen=True)
class TextOffset:
    offset: int
    line: int


class _Scan:
    """One pass over a file. `kernel` is called again and again with the bytes that have arrived."""

    def __init__(
        self, path: Path, start: TextOffset, rows: Floats, kernel: Callable[["_Scan", Bytes, int], int]
    ) -> None:
        self.path, self.rows, self.kernel = path, rows, kernel
        self.kept = np.empty((0, 3))
        self.state = np.zeros(scanner.STATE_SIZE, dtype="int64")
        self.state[BASE_OFFSET], self.state[LINE] = start.offset, start.line

    def whole_lines(self, stream: io.BufferedIOBase) -> tuple[bytes, bytes]:
        """Scans them all. Returns the last whole line and the unfinished one after it."""
        offset = stream.seek(int(self.state[BASE_OFFSET]))
        buffer = np.empty(MAX_LINE_BYTES + PIECE_BYTES + SLACK_BYTES, dtype="uint8")
        view, rest, last_line = buffer.data, b"", b""
        while arrived := stream.readinto(view[len(rest) : len(rest) + PIECE_BYTES]):
            view[: len(rest)] = rest
            filled = len(rest) + arrived
            ending = _last_lines(view[:filled])
            lines, newline, rest = ending.rpartition(b"\n")
            last_line = lines.rpartition(b"\n")[2] if newline else last_line
            self.state[BASE_OFFSET] = offset
            self.raise_on(self.piece(buffer, filled - len(rest) if newline else 0))
            if len(rest) > MAX_LINE_BYTES:
                self.raise_on(scanner.LONG_LINE)
            offset += filled - len(rest)
            check_limit(
                offset, MAX_PROFILE_FILE_BYTES, f"{self.path}, bytes", "Keep one file for each winter."
            )
        self.state[BASE_OFFSET] = offset
        return last_line, rest

    def last_line(self, line: bytes) -> int:
        text = bytearray(line + b"\n" + bytes(SLACK_BYTES))
        return self.piece(np.frombuffer(text, dtype="uint8"), len(line) + 1)

    def piece(self, text: Bytes, end: int) -> int:
        self.state[AT] = 0
        while (outcome := self.kernel(self, text, end)) == scanner.FULL:
            check_limit(
                self.state[ROWS], MAX_ROWS, f"{self.path}, time steps", "Keep one file for each winter."
            )
            if self.state[ROWS] == len(self.rows):
                self.rows = _enlarged(self.rows)
            else:
                self.kept = _enlarged(self.kept)
        return outcome

    def raise_on(self, fault: int) -> None:
        if fault:
            problem = (
                f"{scanner.FAULTS[fault]}. Run SNOWPACK again from before that time, or restore the file."
            )
            raise line_error(self.path, int(self.state[LINE]), problem)


def _last_lines(text: memoryview) -> bytes:
    """Enough of the end to hold a series' last whole line and whatever follows it."""
    for size in (4096, 32 * 1024):
        ending = bytes(text[-size:])
        if b"\n" in ending[size // 2 :]:
            return ending
    return bytes(text)


def _enlarged(array: Floats) -> Floats:
    larger = np.empty((4 * len(array), array.shape[1]))
    larger[: len(array)] = array
    return larger


@lru_cache(maxsize=64)
def series_columns(fields: tuple[str | None, ...]) -> tuple[dict[str, int], Integers]:
    """The column of each feature in the scanned rows, and of each field (-1 for none)."""
    by_name = {name: column for column, name in enumerate(filter(None, fields), FIRST_VALUE)}
    return by_name, np.array([by_name.get(name or "", -1) for name in fields], dtype="int64")


def series_rows(data: bytes, header: Header, path: Path, start: TextOffset) -> Floats:
    by_name, columns = series_columns(header.fields)
    is_met = header.file_format == "met"
    expected_rows = (len(data) - start.offset) // (4 * len(columns) + 20)
    scan = _Scan(
        path,
        start,
        np.empty((FIRST_ROWS + max(expected_rows, 0), FIRST_VALUE + len(by_name))),
        lambda scan, text, end: scanner.scan_series(
            text, end, scan.state, scan.rows, columns, is_met, header.nodata
        ),
    )
    previous, last = scan.whole_lines(io.BytesIO(data))
    whole_rows = scan.state[ROWS]
    if _ends_like(last, previous, b"," if is_met else None) and not scan.last_line(last):
        whole_rows = scan.state[ROWS]
    return scan.rows[:whole_rows]


def _ends_like(line: bytes, previous: bytes, separator: bytes | None) -> bool:
    """A finished file has no final newline, so only its decimals show that the last number is whole."""
    last, above = ((text.strip().split(separator) or [b""])[-1] for text in (line, previous))
    has_decimals = len(last.partition(b".")[2]) >= len(above.partition(b".")[2])
    return last == b"-999" or (has_decimals and bool(last) >= bool(above))


def profile_rows(
    stream: io.BufferedIOBase, path: Path, start: TextOffset, *, keep_elements: bool = False
) -> tuple[Floats, Floats]:
    """A row for each whole profile and, on request, (row, top_cm, lwc_percent) for each snow element."""
    records = np.empty((4, MAX_ELEMENTS))
    scan = _Scan(
        path,
        start,
        np.empty((FIRST_ROWS, scanner.PROFILE_COLUMNS)),
        lambda scan, text, end: scanner.scan_profiles(text, end, scan.state, scan.rows, records, scan.kept),
    )
    if keep_elements:
        scan.kept = np.empty((2 * MAX_ELEMENTS, 3))
    _, last = scan.whole_lines(stream)
    finished = True
    if last.strip() and not b"0500,".startswith(last[:5]):
        finished = _is_whole_record(last) and not scan.last_line(last)
    rows = scan.rows[: scan.state[ROWS]]
    if len(rows) > 1 and rows[-1, HAS_SNOW] and rows[-2, HAS_SNOW]:
        finished &= bool(rows[-1, RECORDS] >= rows[-2, RECORDS])
    if not finished or scan.state[scanner.AWAITED]:
        rows = rows[:-1]
    elements = scan.kept[: scan.state[scanner.KEPT_ELEMENTS]]
    return rows, elements[elements[:, 0] < len(rows)]


def _is_whole_record(line: bytes) -> bool:
    code, declared, *values = [*line.strip().split(b","), b""]
    if code == b"0905":  # has a count but no values
        return True
    if code == b"0506" and len(values) > 1 and not values[-2].partition(b".")[2]:
        return False
    return declared == b"%d" % max(len(values) - 1, 0) and all(values[:-1])
