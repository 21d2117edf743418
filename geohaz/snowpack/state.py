"""What reading a station gives, and what is remembered so that the next reading can be short."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geohaz.snowpack.folder import Run
from geohaz.snowpack.header import HeaderPlace

FROM_THE_START = -(10**9)
CHECKPOINT_DAY, CHECKPOINT_OFFSET, CHECKPOINT_SIZE = 0, 1, 10  # `resume` knows a checkpoint's other columns
NO_CHECKPOINTS = np.empty((0, CHECKPOINT_SIZE), dtype="int64")
EVIDENCE_SIZE = 10  # of a series: the sums of `switches`, then those of `sunlight`
MIN_SHARE_OF_STEPS = 0.8  # of a complete day


@dataclass(frozen=True)
class DailyValues:
    """One file's complete days. Days are counted from 1970."""

    days: NDArray[np.int64]
    names: tuple[str, ...]
    values: NDArray[np.float32]  # (day, name)
    row_counts: NDArray[np.int64]  # of the rows that each day's values rest on
    lacks_rows: NDArray[np.bool_]  # judged by the day's own time step

    def only(self, marked: NDArray[np.bool_]) -> "DailyValues":
        columns: tuple[Any, ...] = (self.values, self.row_counts, self.lacks_rows)
        return DailyValues(self.days[marked], self.names, *(cells[marked] for cells in columns))


@dataclass(frozen=True)
class FileState:
    signature: tuple[int, ...]  # size and times
    checkpoints: NDArray[np.int64]
    evidence: tuple[int, ...]
    span: tuple[int, ...]  # the first and last complete day, or empty
    end_hour: int = 0  # of the last whole row, from 1970 on the map's clock and rounded up; 0 without rows


@dataclass(frozen=True)
class RunState:
    place: HeaderPlace
    files: dict[str, FileState]  # by "series" and "profiles"


@dataclass(frozen=True)
class StationFiles:
    station: str
    runs: Sequence[Run]
    known: Mapping[str, RunState] = field(default_factory=dict)  # from the last reading, by key


@dataclass
class StationReading:
    """Runs that could not be read have a problem, and neither a state nor values."""

    station: str
    states: dict[str, RunState] = field(default_factory=dict)  # by the run's key
    since_day: dict[tuple[str, str], int] = field(default_factory=dict)  # by key and kind, for files read
    daily: dict[tuple[str, str], DailyValues] = field(default_factory=dict)  # likewise
    problems: list[str] = field(default_factory=list)
    bytes_read: dict[str, int] = field(default_factory=dict)  # by kind
