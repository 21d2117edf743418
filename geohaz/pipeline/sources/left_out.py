"""When the input of stations that are not mapped arrived. Adding such a station later delivers nothing.

The manifest keeps, by source and id, steps of how far the input reached and the day on which it first did.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from geohaz.ids import match_ids
from geohaz.pipeline.sources.intake import Intake
from geohaz.pipeline.store.ledger import NEVER, Integers, Rows
from geohaz.snowpack.folder import signature

SNOWPACK = "snowpack"


def note_rows(intake: Intake, source: str, left_out: pd.DataFrame, mapped: Collection[str]) -> None:
    """`left_out` has the `station`, `date` and `file` of each row. Their reach is their last day."""
    noted = intake.store.manifest.left_out.setdefault(source, {})
    for station in match_ids(list(noted), mapped):
        del noted[station]
    for name, rows in left_out.groupby("station", observed=True):
        last_day = int(rows["date"].to_numpy("datetime64[D]").astype("int64").max())
        steps = noted.get(str(name), [])
        if not steps or last_day > steps[-1][0]:
            # News renews the forecasts of its own file only.
            forecasts = [step for step in steps if step[0] > step[1] and rows["file"].nunique() > 1]
            noted[str(name)] = [*forecasts, [last_day, intake.today]]


def rows_seen_on(intake: Intake, source: str, rows: Rows) -> Integers | int:
    """For each row, the day on which it was left out, or NEVER."""
    noted = intake.store.manifest.left_out.get(source, {})
    placed = match_ids(list(noted), rows.ids) if noted else {}
    if not placed:
        return NEVER
    seen_on = np.full(len(rows.day), NEVER)
    for name, station in placed.items():
        own = rows.station == rows.ids.index(station)
        last_days, days = zip(*noted[name], strict=True)
        seen_on[own] = np.array([*days, NEVER])[np.searchsorted(last_days, rows.day[own])]
    return seen_on


def files_seen_on(intake: Intake, read: Collection[str]) -> dict[str, int]:
    """By key, the day of each run in `read` that has not grown since it was left out. It notes the others.

    Their files are not read, so their reach is their size.
    """
    noted, seen_on = intake.store.manifest.left_out.setdefault(SNOWPACK, {}), {}
    for run in (run for runs in intake.inputs.runs.values() for run in runs):
        if run.key in noted or run.key not in read:
            size = sum(sum(signature(path)[:1]) for path in run.files.values())
            if run.key not in noted or size > noted[run.key][-1][0]:
                noted[run.key] = [[size, intake.today]]
            if run.key in read and noted[run.key][-1][1] < intake.today:
                seen_on[run.key] = noted[run.key][-1][1]
    return seen_on
