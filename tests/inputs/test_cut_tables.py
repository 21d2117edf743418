"""A table that is cut short, or is being written, gives no wrong value."""

import pytest

from geohaz.errors import InputError
from geohaz.inputs.tables import reader as tables
from geohaz.inputs.tables.reader import read_table

START = "date,station,score\n2025-01-07,a,0.85\n2025-01-07,b,0.125\n"
LAST_ROW = "2025-01-07,c,0.85"


def read(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    return read_table(tmp_path / "a.csv", ["date"])


@pytest.mark.parametrize("length", range(1, len(LAST_ROW)))
def test_a_last_row_cut_anywhere_is_refused(length, tmp_path):
    with pytest.raises(InputError, match=r"a\.csv, row 4: .* looks cut short.*add a line end"):
        read(tmp_path, START + LAST_ROW[:length])


@pytest.mark.parametrize(
    "text",
    [
        "date,score\n1,0.",
        "date;score\n1;0,85\n2;0,8",
        "date,swe\n1,598\n2,611\n3,615\n4,62",
        "score,date\n0.5,2025-01-11\n0.5,2025-01-1",
        "date,score,score_dry\n1,0.5,0.5\n2,0.5",
    ],
)
def test_other_cut_cells_are_refused(text, tmp_path):
    with pytest.raises(InputError, match="looks cut short"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (START + LAST_ROW, "0.85"),
        (START + "2025-01-07,c,0.8\n", "0.8"),
        (START + '2025-01-07,c,"0.8"', "0.8"),
        (START + "2025-01-07,c,NA", "NA"),
        (START + "# end", "0.125"),
        ("date,score\n1,0.5\n2,0.25\n3,0.1", "0.1"),
        ("date,score\n1,0\n2,0.25\n3,0", "0"),
        ("date,score\n1,\n2,0.25\n3,", ""),
        ("date,score\n1,0", "0"),
        ("date,alt\n1,1250.5\n2,98", "98"),
        ("date,swe\n1,110\n2,104\n3,101\n4,98", "98"),
        ("date,score,remark\n1,0.5,checked\n2,0.5\n3,0.5", ""),
    ],
)
def test_a_whole_table_needs_no_last_line_end(text, last, tmp_path):
    assert read(tmp_path, text).cells.iloc[-1, -1] == last


def grow_while_read(monkeypatch, pieces):
    read_once = tables.read_delimited

    def read_then_append(path, keys):
        rows = read_once(path, keys)
        path.write_text(path.read_text() + pieces.pop(0)) if pieces else None
        return rows

    monkeypatch.setattr(tables, "read_delimited", read_then_append)
    monkeypatch.setattr(tables, "PAUSE_S", 0)


@pytest.mark.parametrize("written", [0, len(LAST_ROW) - 2])
def test_a_table_that_changes_while_it_is_read_is_read_again(written, tmp_path, monkeypatch):
    grow_while_read(monkeypatch, [LAST_ROW[written:] + "\n"])
    assert read(tmp_path, START + LAST_ROW[:written]).numbers("score").tolist() == [0.85, 0.125, 0.85]


def test_a_table_that_keeps_changing_is_refused(tmp_path, monkeypatch):
    grow_while_read(monkeypatch, [LAST_ROW + "\n"] * 9)
    with pytest.raises(InputError, match="changed each time it was read"):
        read(tmp_path, START)
