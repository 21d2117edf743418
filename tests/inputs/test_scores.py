"""Dry-type scores, skipped days, the source of each row, and times with an offset."""

import numpy as np
import pytest

from geohaz.errors import InputError
from geohaz.inputs.scores import read_scores


def before_2025(days):
    return days < np.datetime64("2025-01-01")


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.csv").write_text(text)
        return read_scores([tmp_path], ["a", "b"], **options).table

    return read


def test_dry_scores_are_read_beside_wet_ones(read):
    table = read("date,station,score,score_dry\n2025-01-07,a,0.25,0.5\n")
    assert table[["score", "score_dry"]].to_numpy().tolist() == [[0.25, 0.5]]


def test_a_table_of_dry_scores_alone_gives_no_wet_score(read):
    table = read("date,station,score_dry\n2025-01-07,a,0.5\n")
    assert (table["score_dry"].tolist(), "score" in table) == ([0.5], False)


def test_wet_and_dry_scores_may_come_in_separate_files(read):
    table = read("date,id,score\n2025-01-07,a,0.25\n", "date,id,score_dry\n2025-01-07,a,0.5\n")
    assert table[["score", "score_dry"]].to_numpy().tolist() == [[0.25, 0.5]]


def test_a_repeated_row_must_repeat_its_dry_score(read):
    with pytest.raises(InputError, match=r"row 3: station 'a' has the score_dry 0\.75"):
        read("date,id,score,score_dry\n2025-01-07,a,0,0.5\n2025-01-07,a,0,0.75\n")


def test_each_row_knows_its_file_and_whether_that_is_made_up(read):
    table = read(
        "date,id,score\n2025-01-07,a,0\n", "date,id,score,made_up\n2025-01-07,b,0,1\n2025-01-08,b,0,0\n"
    )
    assert table[["file", "made_up"]].to_numpy().tolist() == [[0, False], [1, True], [1, True]]


@pytest.mark.parametrize(
    "text",
    [
        "date,id,score\n2024-01-07,gone,85\n2024-01-07,,x\n2025-01-07,a,0.5\n",
        "date,a\n2024-01-07,85\n2025-01-07,0.5\n",
        "id,2024-01-07,2025-01-07\na,85,0.5\n",
    ],
)
def test_skipped_days_are_left_out_unchecked(text, read):
    assert read(text, skip=before_2025)["score"].tolist() == [0.5]


@pytest.mark.parametrize(
    "text", ["date,id,score\n2024-01-07,x,9\n", "date,x\n2024-01-07,9\n", "id,2024-01-07\nx,9\n"]
)
def test_a_table_with_nothing_left_is_empty(text, read):
    table = read(text, skip=before_2025)
    assert (len(table), len(table["station"].cat.categories)) == (0, 0)


def test_the_file_of_a_skipped_day_is_not_opened(tmp_path):
    (tmp_path / "2024-01-07.csv").write_bytes(bytes(9))
    assert read_scores([tmp_path], ["a"], skip=before_2025).table.empty


def test_a_date_in_a_name_that_the_job_gives_skips_nothing(tmp_path):
    (folder := tmp_path / "since-2024-01-07").mkdir()
    for file in (folder / "all.csv", tmp_path / "since-2024-01-07.csv"):
        file.write_text("date,id,score\n2025-01-07,a,0.5\n")
    assert [len(read_scores([path], ["a"], skip=before_2025).table) for path in (folder, file)] == [1, 1]


@pytest.mark.parametrize(
    ("stamp", "zone", "day"),
    [
        ("2025-01-06T15:00:00Z", "Asia/Tokyo", 7),
        ("2025-01-06 14:59:59.5+00:00", "Asia/Tokyo", 6),
        ("2025-01-06 3:00 PM UTC", "Asia/Tokyo", 7),
        ("2025-01-06T08:00-0700", "Asia/Tokyo", 7),
        ("2025-01-07T06:00+09:00", "America/Denver", 6),
        ("2025-01-07T06:00+09:00", None, 7),
        ("2025-01-07T00:00Z", "America/Denver", 7),
        ("2025-01-07 23:00:00", "Asia/Tokyo", 7),
    ],
)
def test_a_time_with_an_offset_counts_for_its_local_date(stamp, zone, day, read):
    assert read(f"date,id,score\n{stamp},a,0.5\n", time_zone=zone)["date"].dt.day.tolist() == [day]
