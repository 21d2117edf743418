"""A DataFrame as a table, so that it meets the checks that a file meets."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from geohaz.errors import InputError
from geohaz.inputs.tables.formats import flat_cells
from geohaz.inputs.tables.reader import UNNAMED_FIRST, Table, read_table


def frame_label(frame: object) -> Path:
    """What messages show in place of a file's name."""
    return Path(f"The {type(frame).__name__}")


def index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """With text for every column's name. An index without a name comes first, as `to_csv` would write it."""
    flat = frame.set_axis([str(name).strip() for name in frame.columns], axis="columns")
    if flat.columns.has_duplicates:
        twice = flat.columns[flat.columns.duplicated()][0]
        raise InputError(f"{frame_label(frame)} has two columns named '{twice}'. Remove or rename one.")
    for level, name in reversed(list(enumerate(frame.index.names))):
        column, cells = UNNAMED_FIRST if name is None else str(name), frame.index.get_level_values(level)
        # Numbers without a name are row numbers, perhaps those that a filter has left.
        if column not in flat and not (name is None and pd.api.types.is_numeric_dtype(cells)):
            flat.insert(0, column, cells)
    return flat.reset_index(drop=True)


def frame_table(frame: pd.DataFrame, label: Path | None = None) -> Table:
    """Its rows count from 1."""
    return Table(label or frame_label(frame), flat_cells(index_as_columns(pd.DataFrame(frame))))


def read_file_or_frame(source: str | Path | pd.DataFrame, header_names: Collection[str]) -> Table:
    """A frame that is marked as made up says so in every row."""
    if not isinstance(source, pd.DataFrame):
        return read_table(source, header_names)
    is_marked = source.attrs.get("made_up") and "made_up" not in source
    return frame_table(source.assign(made_up=1) if is_marked else source)


def with_index_as(table: Table, names: Sequence[str]) -> Table:
    """Where no column has one of these names, an index without a name is that column."""
    if table.find(names):
        return table
    return replace(table, cells=table.cells.rename(columns={UNNAMED_FIRST: names[0]}))
