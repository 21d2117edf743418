"""Both ways of writing CSV give the same safe cells."""

import csv
import io

import pyarrow as pa

from geohaz.products.spreadsheet import csv_bytes, header_bytes, row_batches


def test_short_and_long_tables_have_a_bom_quotes_and_no_formulas():
    columns = {"=id": ["=1+1", '青森,"市"', None], "swe": [-1, 2, None]}
    long = b"".join([header_bytes(list(columns)), *row_batches(pa.table(columns))])
    for written in (csv_bytes(columns), long):
        rows = list(csv.reader(io.StringIO(written.decode())))
        assert rows == [["\ufeff'=id", "swe"], ["'=1+1", "-1"], ['青森,"市"', "2"], ["", ""]]
