"""Daily features as CSV, Parquet or NetCDF."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr

from geohaz.cube import (
    MISSING,
    NO_SNOW,
    OK,
    SNOW_STATES,
    STATUSES,
    has_values,
    is_snow_free,
    snow_state,
    to_table,
)
from geohaz.errors import InputError
from geohaz.files import replacing
from geohaz.products.netcdf import STATE_MEANINGS, flag_variable, write_netcdf
from geohaz.products.spreadsheet import header_bytes, row_batches

FEATURE_SUFFIXES = (".csv", ".parquet", ".nc")


def check_feature_path(path: Path) -> None:
    if path.suffix.lower() not in FEATURE_SUFFIXES or path.is_dir():
        raise InputError(f"{path} cannot hold the features. Name a file ending in .csv, .parquet or .nc.")


def write_features(cube: xr.Dataset, path: str | Path, *, workers: int | None = None) -> None:
    """A table has a row for each station-day with a value; NetCDF holds the whole cube."""
    path = Path(path)
    check_feature_path(path)
    known = has_values(cube)
    codes = {
        "status": np.where(known, np.where(is_snow_free(cube), NO_SNOW, OK), MISSING),
        "snow_state": snow_state(cube),
    }
    with replacing(path) as scratch:
        if path.suffix.lower() == ".nc":
            flags = {
                name: flag_variable(values, name, STATE_MEANINGS[name]) for name, values in codes.items()
            }
            return write_netcdf(cube.assign(flags), scratch, "Daily SNOWPACK features")
        table = to_table(cube)
        table["status"] = pd.array(STATUSES, dtype="str").take(codes["status"][known])
        table["snow_state"] = pd.array(SNOW_STATES, dtype="str").take(codes["snow_state"][known])
        if cube.attrs.get("made_up"):
            table["made_up"] = 1
        arrow = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
        if path.suffix.lower() == ".csv":
            return _write_csv(arrow.set_column(1, "date", arrow["date"].cast(pa.date32())), scratch, workers)
        import pyarrow.parquet

        pyarrow.parquet.write_table(arrow, scratch, use_dictionary=["station", "status", "snow_state"])


def _write_csv(table: pa.Table, path: Path, workers: int | None) -> None:
    with path.open("wb") as stream:
        stream.write(header_bytes(table.column_names))
        stream.writelines(row_batches(table, workers))
