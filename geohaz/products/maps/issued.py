"""The record of what the map showed: municipal levels as first published and at each revision.

Rows are taken from the published files themselves, so the record holds even for a run that was killed.
"""

import logging
import shutil
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv

from geohaz.files import replacing
from geohaz.products.spreadsheet import header_bytes, row_batches

KEYS = ["date", "code", "layer"]
SHOWN = ["level", "basis", "forecast"]
COLUMNS = ["issued_at", "date", "code", "name", "layer", "level", "basis", "forecast", "revision", "made_up"]
READ_COLUMNS = [*(name for name in COLUMNS if name != "revision"), "forecast_made"]
FORGOTTEN = ("forgotten", "0", "forgotten", "False", "0", "False")  # the columns from layer on
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

log = logging.getLogger(__name__)


def published_levels(day_folder: Path) -> pa.Table:
    """A row of text for each municipality and layer in a published day; none without boundaries."""
    path = day_folder / "municipalities.csv"
    if not path.exists():
        return pa.table({name: pa.array([], pa.string()) for name in READ_COLUMNS})
    table = _read_text_table(path)
    issued_at = datetime.fromtimestamp(path.stat().st_mtime, UTC).strftime(TIME_FORMAT)
    layers = [name.removesuffix("_level") for name in table.column_names if name.endswith("_level")]
    has_made = "forecast_made" in table.column_names
    return pa.concat_tables(
        pa.table(
            {
                "issued_at": pa.repeat(issued_at, len(table)),
                **{name: table[name] for name in ("date", "code", "name")},
                "layer": pa.repeat(layer, len(table)),
                **{name: table[f"{layer}_{name}"] for name in ("level", "basis")},
                **{name: table[name] for name in ("forecast", "made_up")},
                "forecast_made": table["forecast_made"] if has_made else pa.repeat("", len(table)),
            }
        )
        for layer in layers
    )


def record_issued(path: Path, day_folders: Sequence[Path]) -> None:
    """Appends whatever these days show that the record does not yet end with."""
    if not day_folders or not len(shown := pa.concat_tables(map(published_levels, day_folders))):
        return
    shown = shown.append_column("revision", pa.repeat("0", len(shown)))
    if path.exists():
        dates = pa.array([folder.name for folder in day_folders])
        earlier = _read_text_table(path, [*KEYS, *SHOWN, "revision"])
        earlier = earlier.filter(pyarrow.compute.is_in(earlier["date"], dates))
        shown = _revisions(shown, earlier) if len(earlier) else shown
    if len(shown):
        _append(path, shown.select(COLUMNS))


def record_forgotten(path: Path, station_days: Sequence[tuple[date, str]], names: Mapping[str, str]) -> None:
    """Appends a row for each, with the station's id and name in place of a municipality's."""
    issued_at = datetime.now(UTC).strftime(TIME_FORMAT)
    rows = [
        (issued_at, str(day), station, names.get(station, station), *FORGOTTEN)
        for day, station in station_days
    ]
    _append(path, pa.table(list(zip(*rows, strict=True)), names=COLUMNS))


def _revisions(shown: pa.Table, earlier: pa.Table) -> pa.Table:
    last = earlier.to_pandas().drop_duplicates(KEYS, keep="last")
    rows = shown.to_pandas().merge(last, how="left", on=KEYS, suffixes=("", "_before"))
    rows["revision"] = (pd.to_numeric(rows["revision_before"]).fillna(-1) + 1).astype("int64").astype("str")
    changed = (rows[SHOWN].to_numpy() != rows[[f"{name}_before" for name in SHOWN]].to_numpy()).any(axis=1)
    return pa.Table.from_pandas(rows.loc[changed, COLUMNS], preserve_index=False)


def _append(path: Path, rows: pa.Table) -> None:
    """Through a copy, so that no reader and no crash meets half a row."""
    with replacing(path) as scratch:
        if path.exists():
            shutil.copyfile(path, scratch)
        else:
            scratch.write_bytes(header_bytes(COLUMNS))
        with scratch.open("ab") as stream:
            stream.writelines(row_batches(rows.combine_chunks()))


def set_aside_if_damaged(path: Path) -> None:
    """A damaged record must not hold up the maps, nor be lost: it moves to a new name beside the old."""
    try:
        _read_text_table(path, COLUMNS)
        is_whole = path.read_bytes().endswith(b"\n")
    except FileNotFoundError:
        return
    except (pa.ArrowException, UnicodeDecodeError):
        is_whole = False
    if not is_whole:
        aside = path.rename(path.with_stem(f"{path.stem}-damaged-{datetime.now(UTC):%Y%m%dT%H%M%S}"))
        log.warning(
            "%s was damaged. It is now %s, and a new record starts from today's maps.", path, aside.name
        )


def _read_text_table(path: Path, columns: Sequence[str] = ()) -> pa.Table:
    with path.open(encoding="utf-8-sig") as stream:
        names = stream.readline().strip().split(",")
    return pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), include_columns=columns),
    )
