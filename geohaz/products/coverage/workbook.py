"""The report as an Excel workbook, with a sheet for each table."""

import io
from datetime import datetime, time
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from geohaz.products.content import Publication
from geohaz.products.coverage.labels import Column, cells_of, columns_of, forecast_note
from geohaz.products.coverage.tables import Coverage
from geohaz.products.marks import MADE_UP_NOTE

HEADER_STYLE = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#f3f6f9", "bottom": 1}
HEADER_HEIGHT_PT = 92
TEXT_WIDTH, NUMBER_WIDTH = 20, 14


def coverage_workbook(publication: Publication, coverage: Coverage, tables: dict[str, pd.DataFrame]) -> bytes:
    """`tables` are by sheet name."""
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.combine(coverage.last, time())})  # the default is the clock
        for name, table in tables.items():
            if not table.empty:
                _write_sheet(book, name, table, coverage)
        about = book.add_worksheet("説明 About")
        for row, line in enumerate(_about(publication, coverage)):
            about.write_string(row, 0, line)
        if publication.made_up:
            about.activate()
    return stream.getvalue()


def _write_sheet(book: Any, name: str, table: pd.DataFrame, coverage: Coverage) -> None:
    sheet, header = book.add_worksheet(name), book.add_format(HEADER_STYLE)
    columns, cells = columns_of(coverage.layers), cells_of(coverage.layers)
    for position, key in enumerate(table.columns):
        column, values = columns[key], table[key].to_numpy(object, na_value=None).tolist()
        is_text = column.decimals is None
        style = book.add_format({"num_format": _number_format(column)})
        sheet.set_column(position, position, TEXT_WIDTH if is_text else NUMBER_WIDTH, style)
        sheet.write_string(0, position, f"{column.words.ja}\n{column.words.en}", header)
        if key in cells:
            said = {code: f"{words.ja} / {words.en}" for code, words in cells[key].items()}
            values = [said[value] for value in values]
        # Typed writers, because `write` would turn text that starts with "=" into a formula.
        write = sheet.write_string if is_text else sheet.write_number
        write = sheet.write_boolean if table[key].dtype == bool else write
        for row, value in enumerate(values, start=1):
            if value is not None and value != "":
                write(row, position, value)
    sheet.set_row(0, HEADER_HEIGHT_PT)
    sheet.freeze_panes(1, 2 if "name" in table else 1)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)


def _number_format(column: Column) -> str:
    if column.decimals is None:
        return "@"
    return "0.0%" if column.is_share else f"#,##0.{'0' * column.decimals}".rstrip(".")


def _about(publication: Publication, coverage: Coverage) -> list[str]:
    title, reach_km = publication.presentation.title, publication.region.settings.reach_m / 1e3
    notes = [forecast_note(coverage)] if coverage.forecast else []
    return [
        *([MADE_UP_NOTE.ja, MADE_UP_NOTE.en] if publication.made_up else []),
        f"{title.ja} / {title.en}",
        f"期間 / Period: {coverage.first} – {coverage.last}",
        *(text for note in notes for text in (note.ja, note.en)),
        f"状況・レベル・面積・人口の基準日 / States, levels, areas and people are for: {coverage.last}",
        f"圏内 / Within reach: {reach_km:g} km",
        *publication.presentation.credits,
    ]
