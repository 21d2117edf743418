"""JMA's downloads of past observations (過去の気象データ・ダウンロード), daily or hourly.

Above the row of elements stands a row of station names. Below it, further rows mark a column as a
normal, a quality mark or the like. The observation is the column that has no such mark.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geohaz.errors import InputError
from geohaz.inputs.tables.cells import name_key, plain
from geohaz.inputs.tables.reader import Table

HEADER_NAMES = (
    "年月日", "年月日時", "年", "月", "日", "時", "平均気温(℃)", "気温(℃)", "降水量の合計(mm)", "降水量(mm)",
    "最深積雪(cm)", "積雪(cm)",
)  # fmt: skip
FIRST_LINE, QUALITY = "ダウンロードした時刻", "品質情報"
USABLE_QUALITY = (8, 5)  # normal, and nearly complete
MOST_MARK_ROWS = 3
HOUR = r"(?:(?<=日)|[ T])\s*(\d\d?)(?:時|:00(?::00)?)$"


@dataclass(frozen=True)
class JmaDownload:
    """`times` are in Japan's time: the day, or the end of the hour."""

    table: Table  # the rows of data, each column named by its station, element and marks
    times: NDArray[np.datetime64]
    is_hourly: bool
    columns: dict[tuple[str, ...], str]  # (station, element, *marks) -> column

    @property
    def stations(self) -> list[str]:
        return list(dict.fromkeys(heading[0] for heading in self.columns))

    def values(self, station: str, element: str) -> NDArray[np.float64] | None:
        """NaN where JMA marks a value as missing, doubtful or too incomplete. None without the element."""
        heading = (station, name_key(element))
        if (column := self.columns.get(heading)) is None:
            return None
        # The display format puts its marks in the cell: -- none occurred, ) usable, ] and # not.
        cells = self.table.cells[column].map(plain).replace("--", "0").str.rstrip(" )")
        cells = cells.mask(cells.str.endswith(("]", "#")), "")
        values = replace(self.table, cells=cells.to_frame()).numbers(column)
        if quality := self.columns.get((*heading, QUALITY)):
            values[~np.isin(self.table.numbers(quality), USABLE_QUALITY)] = np.nan
        return values


def as_jma_download(table: Table) -> JmaDownload | None:
    """None for any other table. It must have been read with HEADER_NAMES among its header names."""
    if table.source is None:
        return None
    rows, above = table.source.rows, [row for row in table.source.rows_above if "".join(row).strip()]
    has_quality = rows[1 : 1 + MOST_MARK_ROWS].map(str.strip).eq(QUALITY).any(axis=None)
    if not (has_quality or FIRST_LINE in "".join(table.preamble)):
        return None
    names = [plain(name) for name in above[-1]] if above else []
    first = next((position for position, name in enumerate(names) if name), 0)
    if not first:
        raise InputError(f"{table.path} has no row of station names. Give the file as JMA provides it.")
    is_data = rows.iloc[:, :first].map(str.strip).ne("").any(axis=1).to_numpy() & (np.arange(len(rows)) > 0)
    if not is_data.any():
        raise InputError(f"{table.path} has no rows of observations. Download it again.")
    header, body = rows[: is_data.argmax()], rows[is_data]
    cells, columns = {}, {}
    for position, station in enumerate(names[: rows.shape[1]]):
        element, *marks = (cell.strip() for cell in header.iloc[:, position])
        if station and element:
            heading = (station, name_key(element), *filter(None, marks))
            if heading in columns and len(heading) == 2:
                raise InputError(f"{table.path} has two stations named {station}. Download them separately.")
            columns[heading] = " ".join([station, element, *heading[2:]])
            cells[columns[heading]] = body.iloc[:, position]
    times, is_hourly = _times(table, header.iloc[0, :first].map(str.strip).tolist(), body)
    return JmaDownload(replace(table, cells=pd.DataFrame(cells), source=None), times, is_hourly, columns)


def _times(table: Table, headings: list[str], body: pd.DataFrame) -> tuple[NDArray[np.datetime64], bool]:
    parts = {heading: body.iloc[:, position].map(plain) for position, heading in enumerate(headings)}
    if {"年", "月", "日"} <= set(parts):
        stamps = parts["年"] + "/" + parts["月"] + "/" + parts["日"]
        stamps += " " + parts["時"] + "時" if "時" in parts else ""
    else:
        stamps = body.iloc[:, 0].map(plain)
    hours = stamps.str.extract(HOUR)[0].astype("float64")
    days = replace(table, cells=stamps.str.replace(re.compile(HOUR), "", regex=True).to_frame("date")).dates(
        "date"
    )
    # A spreadsheet may save midnight as a bare date, or add 0:00 to every day.
    return days + hours.fillna(0).to_numpy("int64").astype("timedelta64[h]"), bool((hours > 0).any())
