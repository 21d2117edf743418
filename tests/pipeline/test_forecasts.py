"""A forecast stays one until it is delivered anew."""

import shutil

import pandas as pd
import pytest
import xarray as xr

from tests.office import day, days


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


@pytest.mark.parametrize("end", ["first", "last"])
def test_a_file_that_loses_rows_and_gets_them_back_renews_no_forecast(end, office):
    path = office.loads("A", days(0, 5, 50))
    header, data = path.read_text().split("[DATA]\n")
    rows = data.splitlines(keepends=True)
    rows[0], rows[-1] = (row.replace("50.000", "52.000") for row in (rows[0], rows[-1]))
    shorter = rows[2:] if end == "first" else rows[:-2]
    for today, kept in ((0, rows), (4, shorter), (4, shorter), (4, rows)):
        path.write_text(f"{header}[DATA]\n{''.join(kept)}")
        office.run(today)
    assert office.column("snow_load_level", "A", 2, 5) == [1, 0, 0, 0]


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
