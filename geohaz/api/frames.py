"""DataFrames under the rules for files: the same column names, spellings and refusals."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from geohaz.api.arguments import PathLike, as_path
from geohaz.errors import InputError


def read_path_or_frame(
    read: Callable[[Path], pd.DataFrame], given: PathLike | pd.DataFrame, name: str
) -> pd.DataFrame:
    """The readers take only files, so a frame passes through one. Messages call it `name`."""
    if not isinstance(given, pd.DataFrame):
        return read(as_path(given, name, "a DataFrame"))
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.parquet"
        _plain_columns(given, name).to_parquet(path, index=False)
        try:
            table = read(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    if "path" in table.attrs:
        table.attrs["path"] = name
    return table


def _plain_columns(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    keys = [level for level in frame.index.names if level is not None and level not in frame.columns]
    plain = pd.DataFrame(frame.reset_index(keys) if keys else frame).rename(columns=str)
    if (repeated := plain.columns[plain.columns.duplicated()]).size:
        raise InputError(f"{name} has two columns named '{repeated[0]}'. Remove or rename one.")
    if frame.attrs.get("made_up") and "made_up" not in plain:
        plain["made_up"] = 1
    plain.attrs = {}
    return plain.astype(
        {column: "string" for column, cells in plain.items() if cells.dtype.kind not in "biufM"}
    )
