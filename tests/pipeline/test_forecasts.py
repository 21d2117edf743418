"""A forecast stays one until it is delivered anew."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from tests.office import MET_COLUMNS, day, days, stamps


@pytest.fixture(params=["danger", "snow_load"])
def feed(request, office):
    """Delivers a station's green values to one kind of source. Its `layer` shows them."""
    office.stations("ABC")
    table = {}

    def deliver(ids, first, last):
        for station in ids:
            if request.param == "danger":
                table[station] = days(first, last, 0.0)
                office.scores(table)
            else:
                office.loads(station, days(first, last, 50))

    deliver.layer = request.param
    deliver("ABC", -4, 5)
    office.run(0)
    return deliver


def recopy(office):
    for path in [*office.folder.glob("*.csv"), *office.folder.glob("snowpack/*")]:
        path.write_bytes(path.read_bytes())


def test_a_forecast_whose_day_has_come_says_when_it_was_made(feed, office):
    office.run(1)
    assert office.column("forecast_made", "A", 0, 2) == [None, str(day(0)), str(day(0))]
    assert (office.shown("latest")["A"]["date"], office.shown("latest")["A"]["forecast"]) == (
        str(day(1)),
        True,
    )
    made = xr.load_dataset(office.out / "winters/2024-25/stations.nc")[f"{feed.layer}_made"]
    assert made.sel(station="A", date=str(day(1))) == pd.Timestamp(day(0))


def test_an_old_forecast_is_no_data(feed, office):
    office.run(2)
    assert office.column(f"{feed.layer}_level", "A", 0, 5) == [1, 1, 1, 1, 1, 1]
    report = office.run(3)
    assert office.column(f"{feed.layer}_level", "A", 0, 5) == [1, 1, 1, 0, 0, 0]
    assert report.missing["A"] == f"no {feed.layer}: its forecast is too old; no value since {day(2)}"
    assert (report.newest_day, report.observed_day, office.health(3).exit_status) == (day(3), day(0), 1)


def test_news_of_one_station_renews_its_forecasts_and_no_others(feed, office):
    feed("AB", -4, 6)
    report = office.run(3)
    assert office.column("forecast", "A", 1, 4) == [False, False, False, True]
    assert office.column(f"{feed.layer}_level", "C", 2, 4) == [1, 0, 0]
    assert any(f"of C have stalled: nothing new since {day(0)}" in problem for problem in report.problems)


@pytest.mark.parametrize("event", ["copy", "rescan", "vanish", "shorten", "lose store", "new settings"])
def test_nothing_but_news_renews_a_forecast(event, feed, office):
    office.run(3)
    settings = {"time_zone": "Asia/Seoul"} if event == "new settings" else {}
    if event == "vanish":
        feed("A", -4, 0)
        office.run(3)
        feed("A", -4, 5)
    elif event == "shorten":
        feed("ABC", -2, 4)
    elif event == "lose store":
        shutil.rmtree(office.out / ".geohaz")
    recopy(office)
    report = office.run(3, rescan=event == "rescan", **settings)
    assert office.column(f"{feed.layer}_level", "A", 2, 3) == [1, 0]
    assert (office.shown(1)["A"]["forecast_made"], report.observed_day) == (str(day(0)), day(0))


def test_a_correction_of_an_older_day_renews_no_forecast(office):
    office.stations("A")
    office.scores({"A": days(-4, 5, 0.0)})
    office.run(0)
    office.scores({"A": days(-4, 5, 0.0) | {-3: 0.5}})
    office.run(3)
    assert office.column("danger_level", "A", -3, 3) == [5, 1, 1, 1, 1, 1, 0]


def test_a_new_file_for_another_day_renews_no_forecast(office):
    office.stations("A")
    office.scores({"A": days(0, 1, 0.0)}, "scores/first.csv")
    office.run(0)
    office.scores({"A": {2: 0.0}}, "scores/second.csv")
    office.run(2)
    assert office.column("forecast", "A", 0, 2) == [False, True, False]


def test_a_source_that_stalls_is_a_problem_while_another_goes_on(office):
    office.scores({"A": days(-1, 0, 0.0)})
    office.loads("A", days(-1, 0, 50))
    assert office.run(0).problems == []
    office.loads("A", days(-1, 3, 50))
    assert f"The scores have stalled: nothing new since {day(0)}." in office.run(3).problems
    assert office.health(3).exit_status == 3


def test_an_archive_has_not_stalled(office):
    office.loads("A", days(-1, 0, 50))
    office.run(365)
    assert office.run(375).problems == []


def varied_rows(kind, last=5, step_h=1):
    """From day 0, and uneven enough that a lost row shifts its day's mean."""
    times = [stamp for number in range(last + 1) for stamp in stamps(number, step_h=step_h)]
    form = {
        "met": "0203,{0},20.00,5{1}.000\n",
        "runoff": "0203,{0},20.00,5{1}.000,0.{1}00\n",
        "pro": "0500,{0}\n0501,1,25.00\n0502,1,300.0\n0503,1,0.00\n0506,1,0.{1}\n",
    }[kind]
    return [form.format(stamp, place % 7) for place, stamp in enumerate(times)]


def read_rows(office, today, kind, rows):
    """Returns the day on which day 5 now counts as delivered."""
    path = office.loads("A", days(0, 5, 50))
    if kind == "pro":
        path = office.water("A", {})
    header = path.read_text().partition("[DATA]")[0]
    if kind == "runoff":
        header = header.replace(MET_COLUMNS, f"{MET_COLUMNS},Snowpack runoff (virtual lysimeter)")
    path.write_text(f"{header}[DATA]\n{''.join(rows)}")
    office.run(today)
    cube = xr.load_dataset(office.out / "winters/2024-25/stations.nc")
    delivered = cube["profiles_delivered" if kind == "pro" else "series_delivered"].sel(station="A")
    return (delivered.sel(date=str(day(5))).values - np.datetime64(day(0))) // np.timedelta64(1, "D")


@pytest.mark.parametrize(
    ("kind", "step_h", "lost"),
    [
        ("met", 1, [0, 1]),
        ("met", 1, [80, 81]),
        ("met", 1, [142, 143]),
        ("met", 1, range(0, 144, 2)),
        ("met", 24, [1]),
        ("runoff", 1, range(24)),
        ("pro", 1, [80, 81]),
    ],
    ids=["start", "middle", "end", "every other", "daily", "the row before a day", "profiles"],
)
def test_a_file_that_loses_rows_and_gets_them_back_renews_no_forecast(kind, step_h, lost, office):
    rows = varied_rows(kind, step_h=step_h)
    shorter = [row for place, row in enumerate(rows) if place not in lost]
    for today, kept in ((0, rows), (4, shorter), (4, shorter), (4, rows)):
        assert read_rows(office, today, kind, kept) == 0
    assert office.column("snow_load_level", "A", 2, 5) == [1, 0, 0, 0]


def test_a_file_that_gets_some_lost_rows_back_renews_no_forecast(office):
    rows = varied_rows("met")
    for today, lost in ((0, 0), (4, 3), (4, 1)):
        assert read_rows(office, today, "met", rows[:80] + rows[80 + lost :]) == 0


@pytest.mark.parametrize(("change", "delivered"), [([], 0), (["59.000"], 4)])
def test_on_the_night_of_a_rebuild_only_a_whole_day_can_be_news(change, delivered, office):
    rows = varied_rows("met")
    read_rows(office, 0, "met", rows)
    shutil.rmtree(office.out / ".geohaz")
    rows[77:78] = [rows[77].replace("50.000", load) for load in change]
    assert read_rows(office, 4, "met", rows) == delivered


def test_a_change_to_only_the_first_day_is_a_delivery(office):
    office.loads("A", days(0, 5, 50))
    office.run(0)
    office.loads("A", days(0, 5, 50) | {0: 60})
    office.run(4)
    assert office.column("snow_load_level", "A", 2, 5) == [1, 1, 1, 1]


def test_a_coarser_rerun_with_a_new_day_is_a_delivery_and_so_is_its_correction(office):
    read_rows(office, 0, "met", varied_rows("met"))
    rows = varied_rows("met", last=6, step_h=3)
    assert read_rows(office, 3, "met", rows) == 3
    rows[35] = rows[35].replace("50.000", "59.000")
    assert read_rows(office, 4, "met", rows) == 4


@pytest.mark.parametrize("event", ["none", "absent", "lose store"])
def test_a_new_clock_renews_no_forecast(event, office):
    for station in "AB":
        path = office.loads(station, days(-1, 5, 50), hours={5: 15})
    office.run(0)
    clock = {"path": path.parent, "utc_offset_hours": 0}
    if event == "absent":
        aside = path.rename(office.folder / "aside")
        office.run(4, snowpack=clock)
        aside.rename(path)
    elif event == "lose store":
        shutil.rmtree(office.out / ".geohaz")
    office.run(4, snowpack=clock)
    assert office.column("snow_load_level", "B", 2, 4) == [1, 0, 0]
    office.loads("B", days(-1, 6, 50))
    office.run(4, snowpack=clock)
    assert office.column("snow_load_level", "B", 2, 4) == [1, 1, 1]


def test_a_time_zone_that_moves_the_dates_of_a_table_renews_no_forecast(office):
    office.stations("A")
    office.scores({}, extra="".join(f"{day(number)}T20:00Z,A,0.0\n" for number in range(-1, 5)))
    office.run(0, time_zone="UTC")
    office.run(4, time_zone="Asia/Tokyo")
    assert office.column("danger_level", "A", 2, 4) == [1, 0, 0]


def test_a_rebuild_from_the_maps_renews_no_forecast(feed, office):
    office.run(4)
    shutil.rmtree(office.out / ".geohaz")
    (office.out / "winters/2024-25/stations.nc").unlink()
    office.run(4)
    assert office.column(f"{feed.layer}_level", "A", 2, 5) == [1, 0, 0, 0]
    assert office.column("forecast_made", "A", 0, 2) == [None, str(day(0)), str(day(0))]


@pytest.mark.parametrize(("last", "levels"), [(5, [1, 0, 0]), (6, [1, 1, 1])])
def test_a_station_that_gets_a_position_has_news_only_if_its_input_grew(last, levels, feed, office):
    office.stations("ABCDEFGHIJK")
    feed("ABCDEFGHIJKL", -4, 5)
    office.run(0)
    office.stations("ABCDEFGHIJKL")
    feed("L", -4, last)
    office.run(4)
    assert office.column(f"{feed.layer}_level", "L", 2, 4) == levels


def test_news_in_october_renews_the_forecasts_for_september(feed, office):
    feed("ABC", 260, 265)
    office.run(260)
    feed("ABC", 260, 266)
    office.run(263)
    shown = office.shown(263)["A"]
    assert (shown["date"], shown[f"{feed.layer}_level"], shown["forecast"]) == ("2025-09-30", 1, False)


def test_a_correction_on_the_night_of_a_rebuild_is_a_delivery(office):
    office.stations("A")
    office.scores({"A": days(0, 3, 0.01)})
    office.run(0)
    shutil.rmtree(office.out / ".geohaz")
    office.scores({"A": days(0, 3, 0.9)})
    office.run(3)
    assert office.column("danger_level", "A", 0, 3) == [5, 5, 5, 5]
