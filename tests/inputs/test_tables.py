"""A file as people really save it gives the result of a clean one, or a message that names the cause."""

import gzip
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from geohaz.errors import InputError
from geohaz.inputs.scores import read_scores
from geohaz.inputs.tables.reader import read_table

IDS = ["00123", "NA"]
CLEAN = "date,station,score\n2025-01-07,00123,0.25\n2025-01-07,NA,0.5\n2025-01-13,00123,\n"
EXPECTED = [("00123", "2025-01-07", 0.25), ("00123", "2025-01-13", None), ("NA", "2025-01-07", 0.5)]


def rows(paths, **options):
    table = read_scores(paths, IDS, **options).table.sort_values(["station", "date"])
    return [
        (row.station, f"{row.date:%F}", None if np.isnan(row.score) else row.score)
        for row in table.itertuples()
    ]


@pytest.fixture
def read(tmp_path):
    def read(content, name="scores.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return rows([tmp_path / name], **options)

    return read


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.", "0,"),
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title rows": 'Scores, by date\n"made by: us"\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n2", "\n,,\n\n2") + " \n",
    "spaces and case": CLEAN.replace(",", " , ").replace("date", " Date").replace("score", "SCORE"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "an unnamed index": "," + CLEAN.replace("\n2", "\n7,2"),
    "joined files": CLEAN + CLEAN,
    "full width": CLEAN.translate(str.maketrans("0123456789.", "０１２３４５６７８９．")),
    "japanese names": CLEAN.replace("date,station,score", "日付,観測所番号,スコア"),
    "zeros lost": CLEAN.replace("00123", "123"),
    "ids as floats": CLEAN.replace("00123", "123.0"),
    "blank as NA": CLEAN.replace(",\n", ",NA\n"),
    "slashes": CLEAN.replace("2025-01-07", "2025/1/7"),
    "compact": CLEAN.replace("2025-01-07", "20250107"),
    "kanji": CLEAN.replace("2025-01-07", "2025年1月7日(火)"),
    "era": CLEAN.replace("2025-01-07", "令和7年1月7日").replace("2025-01-13", "R7.1.13"),
    "with a time": CLEAN.replace("2025-01-07", "2025-01-07 00:00:00"),
    "excel serial": CLEAN.replace("2025-01-07", "45664"),
    "month name": CLEAN.replace("2025-01-07", "7-Jan-2025"),
    "day first": CLEAN.replace("2025-01-07", "07/01/2025").replace("2025-01-13", "13/01/2025"),
    "month first, shown likewise": CLEAN.replace("2025-01-07", "1/7/2025").replace("2025-01-13", "1/13/2025"),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_ordinary_variations_give_the_same_scores(text, read):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_encodings_give_the_same_scores(encoding, read):
    assert read(SAME_TABLE["japanese names"].encode(encoding)) == EXPECTED


def test_packed_parquet_and_excel_files_give_the_same_scores(read, tmp_path):
    assert read(gzip.compress(CLEAN.encode()), "scores.csv.gz") == EXPECTED
    days = [datetime(2025, 1, 7), datetime(2025, 1, 7), datetime(2025, 1, 13)]
    table = pd.DataFrame({"date": days, "station": ["00123", "NA", "00123"], "score": [0.25, 0.5, None]})
    table.set_index("date").to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["this book"]}).to_excel(book, sheet_name="Notes")
        table.assign(station=[123, "NA", 123]).to_excel(book, startrow=3, startcol=1, index=False)
    assert rows([tmp_path / "a.parquet"]) == rows([tmp_path / "a.xlsx"]) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "date,123,NA\n2025-01-07,0.25,0.5\n2025-01-13,,\n",
        "id,name,2025/1/7,2025/1/13\n123,a,0.25,\nNA,b,0.5,\n",
    ],
)
def test_wide_tables_give_the_same_scores(text, read):
    assert read(text) == [*EXPECTED, ("NA", "2025-01-13", None)]


def test_a_file_for_each_day_takes_its_date_from_its_name(tmp_path):
    (tmp_path / "scores_20250107.csv").write_text("id,score\n00123,0.25\nNA,0.5\n")
    (tmp_path / "2025-01-13.csv").write_text("id,score\n00123,\n")
    assert rows([tmp_path]) == EXPECTED


def test_a_short_utf_8_file_is_never_taken_for_another_encoding(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,−3.5\n", "utf-8")
    assert read_table(tmp_path / "a.csv", ["a"]).numbers("b").tolist() == [-3.5]


def test_the_job_can_name_any_column(read):
    assert read(CLEAN.replace("score", "p_fall"), columns={"score": "p_fall"}) == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "40", "row 3: score '40' is outside 0 to 1. If the scores are percentages, divide"),
        ("0.5", "50%", "row 3: score '50%' is a percentage"),
        ("0.5", "-9999", "row 3: score '-9999' is outside 0 to 1. Leave the cell empty"),
        ("0.5", "inf", "row 3: score 'inf' is not finite"),
        ("0.5", "high", "row 3: score 'high' is not a number"),
        ("0.5", "0,5", "row 3: more cells than the header"),
        ("NA", "123", "row 3: station '00123' has the score 0.5 on 2025-01-07, but 0.25 in row 2"),
        ("NA", "", "row 3: station '' is empty"),
        ("NA", "999", "row 3: station '999' is not among the stations"),
        ("2025-01-13", "01/02/2025", "row 4: date '01/02/2025' could have the day or the month first"),
        ("2025-01-13", "2025-02-30", "row 4: date '2025-02-30' is not a date"),
        ("2025-01-13", "2205-01-13", "row 4: date '2205-01-13' is outside the years"),
        ("score", "p", "has no 'score' column"),
        ("score", "score,Score", "has two columns named"),
        (CLEAN, "", "is empty"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_file_row_and_fix(old, new, message, read):
    with pytest.raises(InputError, match=rf"scores\.csv,? {message}"):
        read(CLEAN.replace(old, new))


def test_a_few_unknown_ids_are_listed_and_left_out(tmp_path):
    lines = (f"{date(2025, 1, 7)},{station},0.1\n" for station in range(11))
    (tmp_path / "a.csv").write_text("date,id,score\n" + "".join(lines))
    scores = read_scores([tmp_path / "a.csv"], [str(station) for station in range(10)])
    assert (scores.unplaced, len(scores.table)) == (["10"], 10)


@settings(derandomize=True, deadline=None, max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 30),
    st.binary(max_size=6) | st.text('",;\t\n\r19.-/').map(str.encode),
)
def test_any_bytes_give_scores_or_an_input_error(read, start, length, piece):
    try:
        scores = [
            score for _, _, score in read(CLEAN[:start].encode() + piece + CLEAN[start + length :].encode())
        ]
    except InputError as error:
        assert "scores.csv" in str(error)
    else:
        assert all(score is None or 0 <= score <= 1 for score in scores)


@pytest.mark.parametrize(
    "text",
    [
        "Site,Aomori\ndate,123,NA\n2025-01-07,0.25,0.5\n",
        ",123,NA\n2025-01-07,0.25,0.5\n",
        ",2025-01-07,2025-01-08\n123,0.25,\nNA,0.5,\n",
        "\ufeffdate,id,score\n2025-01-07,123,0.25\n\ufeffdate,id,score\n2025-01-07,NA,0.5\n",
    ],
)
def test_titles_unnamed_indexes_and_seams_do_not_hide_the_header(text, read):
    assert [row for row in read(text) if row[2]] == [EXPECTED[0], EXPECTED[2]]


@pytest.mark.parametrize(
    ("name", "text", "columns", "message"),
    [
        ("a_20250107.csv", "valid,id,score\n2025-01-06,NA,0.5\n", {}, "but 'valid' holds dates"),
        ("a_20250107.csv", "id,score\nNA,0.5\n", {"date": "vaild"}, "has no 'vaild' column"),
        ("run20250105_valid20250107.csv", "id,score\nNA,0.5\n", {}, "two dates in its name"),
        ("a.csv", "date,id,score\n2025-01-06T15:00:00Z,NA,0.5\n", {}, "is a time in UTC"),
    ],
)
def test_a_score_is_never_put_on_a_guessed_day(name, text, columns, message, read):
    with pytest.raises(InputError, match=message):
        read(text, name, columns=columns)


@pytest.mark.parametrize(("cell", "made_up"), [("1", True), ("TRUE", True), ("0", False), ("False", False)])
def test_a_made_up_column_is_read_and_not_just_seen(cell, made_up, tmp_path):
    (tmp_path / "a.csv").write_text(f"date,id,score,made_up\n2025-01-07,NA,0.5,{cell}\n")
    assert read_scores([tmp_path / "a.csv"], IDS).made_up is made_up
