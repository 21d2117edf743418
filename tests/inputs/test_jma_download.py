"""JMA's downloads of past observations."""

import numpy as np
import pandas as pd
import pytest

from geohaz.errors import InputError
from geohaz.inputs.jma_download import HEADER_NAMES, as_jma_download
from geohaz.inputs.swe import read_weather
from geohaz.inputs.tables.reader import read_table

TWO_STATIONS = [
    ",北,北,南,南",
    "年月日,平均気温(℃),降水量の合計(mm),平均気温(℃),降水量の合計(mm)",
    "2025/1/7,-1.0 ),--,2.0 ],7.5",
]


@pytest.fixture
def saved(tmp_path):
    def saved(lines):
        text = "\r\n".join(["ダウンロードした時刻：2025/02/01 10:00:00", "", *lines, ""])
        (tmp_path / "data.csv").write_bytes(text.encode("cp932"))
        return tmp_path / "data.csv"

    return saved


def test_only_observations_of_usable_quality_are_read(saved):
    lines = [
        ",北,北,北,北,北,北",
        "年月日,平均気温(℃),平均気温(℃),平均気温(℃),平均気温(℃),降水量の合計(mm),降水量の合計(mm)",
        ",,,,平年値(℃),,",
        ",,品質情報,均質番号,,,品質情報",
        "2025/1/7,-3.0,8,1,9.9,4.5,4",
        "2025/1/8,-1.5,5,1,9.9,6.0,8",
        "2025/1/9,30.0,2,1,9.9,0,1",
    ]
    weather = read_weather(saved(lines), ["a"]).sel(station="a")
    np.testing.assert_equal(weather["air_temp"].values, [-3, -1.5, np.nan])
    np.testing.assert_equal(weather["precipitation"].values, [np.nan, 6, np.nan])


def test_stations_are_matched_by_name_and_marks_in_cells_are_heeded(saved):
    places = pd.DataFrame({"name": ["南", "北"]}, ["a", "b"])
    weather = read_weather(saved(TWO_STATIONS), ["a", "b"], places=places).isel(date=0)
    np.testing.assert_equal(weather["air_temp"].values, [np.nan, -1])
    assert weather["precipitation"].values.tolist() == [7.5, 0]


def test_a_name_that_fits_two_sites_is_refused(saved):
    with pytest.raises(InputError, match="北 could be any of the sites a, b"):
        read_weather(saved(TWO_STATIONS), ["a", "b"], places=pd.DataFrame({"name": "北"}, ["a", "b"]))


def test_hours_1_to_24_make_a_day_and_fewer_make_none(saved):
    hours = [f"2025,1,{day},{hour},{hour},0.5" for day in (7, 8) for hour in range(1, 25)]
    weather = read_weather(saved([",,,,北,北", "年,月,日,時,気温(℃),降水量(mm)", *hours[:-1]]), ["a"])
    np.testing.assert_equal(weather["air_temp"].values, [[12.5, np.nan]])
    np.testing.assert_equal(weather["precipitation"].values, [[12, np.nan]])


@pytest.mark.parametrize("layout", ["asahikawa-2020-21", "split-date", "web-format"])
def test_real_downloads_agree_in_every_layout(layout, shared):
    path = shared / f"data/japan/observations/obsdl-hourly-{layout}.csv.gz"
    download = as_jma_download(read_table(path, HEADER_NAMES))
    assert (download.stations, download.is_hourly) == (["旭川"], True)
    assert (np.diff(download.times) == np.timedelta64(1, "h")).all()
    assert (download.times[0], download.values("旭川", "気温(℃)")[0]) == (
        np.datetime64("2020-10-01T01"),
        12.1,
    )


def test_a_real_daily_download_of_many_stations(shared):
    path = shared / "data/japan/observations/obsdl-daily-toyama-2021-01.csv.gz"
    weather = read_weather(path, ["氷見", "伏木"]).sel(date="2021-01-01")
    assert weather["precipitation"].values.tolist() == [17.5, 19.5]
