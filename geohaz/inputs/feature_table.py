"""Feature tables: `station`, `date`, numeric columns and, for training, a 0/1 label."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geohaz.errors import InputError
from geohaz.inputs.tables.cells import BLANKS, plain
from geohaz.inputs.tables.frames import read_file_or_frame
from geohaz.inputs.tables.reader import (
    DATE_NAMES,
    STATION_NAMES,
    UNNAMED_FIRST,
    Table,
    made_up_rows,
)
from geohaz.limits import MAX_COLUMNS, check_limit

LABEL_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
NUMBER_LIKE = r"[-+−]?[\d,]*\.?[\d,]*\d(?:[eE][-+]?\d+)?\s*%?"
LARGEST_VALUE = 1e30
log = logging.getLogger(__name__)


def read_feature_table(
    path: str | Path | pd.DataFrame, *, label: str | None = None, spelt: Collection[str] = ()
) -> pd.DataFrame:
    """`station`, `date` and every numeric column, indexed by the row number in the file.

    The label, and any column that matches a name in `spelt`, come back under exactly that name and must be
    numeric. `region` stays text. `made_up` is kept row by row, and any such row sets `attrs["made_up"]`.
    """
    table = read_file_or_frame(path, [*STATION_NAMES, *DATE_NAMES, *filter(None, [label])])
    check_limit(len(table.columns), MAX_COLUMNS, f"{table.path}, columns", "Keep fewer features.")
    station, date = table.require(STATION_NAMES), table.require(DATE_NAMES)
    if not len(table):
        raise InputError(f"{table.path} has a header and no rows. Add a row for each station-day.")
    columns = {"station": table.required_ids(station), "date": table.dates(date)}
    taken = {station, date, UNNAMED_FIRST}  # a row number is no feature
    if label:
        column = table.require([label], "Name the column of zeros and ones with --label.")
        if column in taken:
            raise InputError(
                f"{table.path}: '{column}' cannot be the label. Name a column of zeros and ones."
            )
        columns[label] = _labels(table, column)
        taken.add(column)
    if region := table.find(["region"]):
        columns["region"] = table.text(region)
        taken.add(region)
    if made_up := table.find(["made_up"]):
        columns["made_up"] = made_up_rows(table)
        taken.add(made_up)
    names = _spellings(table, [*spelt, "rerun"])
    rest = [column for column in table.columns if column not in taken]
    refuse_repeated_names(table, rest)
    numeric = {column: numeric_cells(table, column, required=column in names) for column in rest}
    columns |= {names.get(column, column): cells for column, cells in numeric.items() if cells is not None}
    if label and (texts := [column for column, cells in numeric.items() if cells is None]):
        log.info("%s: these columns hold text and are no features: %s", table.path.name, ", ".join(texts))
    frame = pd.DataFrame(columns, index=table.cells.index)
    if "rerun" in frame:
        frame["rerun"] = frame["rerun"].fillna(0)
    frame.attrs["made_up"] = int(made_up_rows(table).any())
    return frame


def refuse_repeated_names(table: Table, columns: Collection[str]) -> None:
    """The reader keeps repeated names apart with trailing spaces."""
    if repeated := next((column for column in columns if column != column.strip()), None):
        raise InputError(f"{table.path} has two columns named '{repeated.strip()}'. Remove or rename one.")


def _spellings(table: Table, names: Collection[str]) -> dict[str, str]:
    """The wanted name for each column that has one. Only case and width may differ: `t-1` is not `t+1`."""
    exact = {name: name for name in names if name in table.columns}
    loose = {plain(column).casefold(): column for column in table.columns if column not in exact}
    return exact | {
        loose[key]: name for name in names if name not in exact and (key := plain(name).casefold()) in loose
    }


def _labels(table: Table, column: str) -> NDArray[np.float64]:
    texts = [LABEL_WORDS.get(text.casefold(), text) for text in table.text(column)]
    digits = pd.DataFrame({column: texts}, index=table.cells.index, dtype="str")
    labels = replace(table, cells=digits).numbers(column)
    table.refuse(
        ~(np.isin(labels, (0, 1)) | np.isnan(labels)), column, "is not 0 or 1. Leave it empty if unknown."
    )
    return labels


def numeric_cells(table: Table, column: str, *, required: bool) -> NDArray[np.float64] | None:
    """None for a column of text. In a column that is mostly numbers, any other cell is an error."""
    try:
        numbers = table.numbers(column)
    except InputError:
        texts = pd.Series(table.text(column), dtype="str").map(plain)
        if required or texts[~texts.str.casefold().isin(BLANKS)].str.fullmatch(NUMBER_LIKE).mean() >= 0.5:
            raise
        return None
    table.refuse(
        np.abs(numbers) > LARGEST_VALUE, column, "is too large. Leave the cell empty if it is unknown."
    )
    return numbers
