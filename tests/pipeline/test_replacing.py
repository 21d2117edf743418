"""New files replace their span, and tables replace by row."""

import pytest

from geohaz.errors import InputError
from geohaz.pipeline.sources import runs
from tests.office import day, days, lon_of


def test_no_older_value_survives_in_a_rerun(office):
    office.loads("A", days(-6, -1, 50))
    office.loads("B", days(-6, -1, 50))
    office.run()
    office.loads("A", days(-5, -1, 800), hours={-3: 18, -1: 3})
    office.run()
    assert office.column("snow_load", "A", -6, -1) == [50, 800, 800, None, 800, None]


def test_a_rerun_without_profiles_takes_the_old_profiles_away(office):
    office.loads("A", days(-3, -1, 50))
    path = office.water("A", days(-3, -1, 0))
    office.run()
    path.unlink()
    office.loads("A", days(-3, 0, 50))
    office.run()
    assert office.column("snow_state", "A", -3, 0) == ["dry", "dry", "dry", None]
    office.loads("A", days(-2, 0, 800))
    office.run()
    assert office.column("snow_state", "A", -3, 0) == ["dry", None, None, None]


def test_a_rerun_whose_series_stops_before_its_profiles_leaves_no_old_load(office):
    office.loads("A", days(-3, -1, 50))
    office.water("A", days(-3, -1, 0))
    office.run()
    office.loads("A", days(-3, -2, 800))
    office.run()
    assert office.column("snow_load", "A", -3, -1) == [800, 800, None]


def test_a_new_id_at_the_position_of_one_that_left_replaces_it(office):
    path = office.loads("A", days(-4, -1, 50))
    office.run()
    path.unlink()
    office.loads("A2", days(-3, -1, 800), hours={-2: 6})
    office.run()
    assert list(office.shown(-1)) == ["A2"]
    assert office.column("snow_load", "A2", -4, -1) == [50, 800, None, 800]


def test_a_station_that_is_renamed_in_the_tables_keeps_its_days(office):
    office.stations(["A", "B"])
    office.scores({"A": days(-2, -1, 0.5), "B": days(-2, -1, 0.0)})
    office.run()
    office.stations(["A2", "B"])
    office.scores({"A2": {0: 0.3}, "B": {0: 0.0}})
    office.run()
    assert (list(office.shown(-2)), office.column("danger", "A2", -2, 0)) == (["A2", "B"], [0.5, 0.5, 0.3])


def test_two_stations_on_one_spot_stay_two_when_one_is_absent(office):
    path = office.loads("A", days(-2, -1, 800))
    office.loads("A_low", days(-2, -1, 50))
    office.run()
    path.unlink()
    office.loads("A_low", days(-2, 0, 50))
    office.run()
    assert [station["snow_load"] for station in office.shown(-1).values()] == [800, 50]


def test_a_station_that_leaves_the_table_loses_its_newest_day_and_keeps_the_others(office):
    office.stations("ABC")
    office.scores(dict.fromkeys("ABC", days(-3, -1, 0.0)))
    office.run()
    office.scores(dict.fromkeys("AB", days(-3, -1, 0.0)))
    office.run()
    assert office.column("danger_level", "C", -3, -1) == [1, 1, 0]


def test_a_virtual_slope_that_was_mapped_alone_gives_way_to_its_flat_field(office):
    office.loads("B", days(-2, -1, 50))
    slope = office.loads("A1", days(-2, -1, 800))
    slope.write_text(slope.read_text().replace("SlopeAngle= 0.00", "SlopeAngle= 38.00"))
    office.run()
    office.loads("A", days(-1, -1, 250))
    assert any("Virtual slopes" in note for note in office.run().notes)
    assert (list(office.shown(-1)), office.column("snow_load", "A", -2, -1)) == (["A", "B"], [None, 250])


@pytest.mark.parametrize(("budget_bytes", "wet_each_night"), [(10**9, [3, 3, 3]), (1, [1, 2, 3])])
def test_old_profiles_are_verified_in_turn(budget_bytes, wet_each_night, office, monkeypatch):
    monkeypatch.setattr(runs, "VERIFIED_BYTES_PER_RUN", budget_bytes)
    found = []
    for today in range(4):
        for station in "ABC":
            office.loads(station, days(-8, today, 80))
            office.water(station, days(-8, today, 0) | {-6: 6 * (today > 0)})
        report = office.run(today)
        found.append([station["snow_state"] for station in office.shown(-6).values()].count("wet"))
    assert found == [0, *wet_each_night]
    assert report.verification["round_runs"] == wet_each_night.index(3) + 1


def write_swe(office, by_site, dating="start", extra=""):
    """`extra` goes into A's record."""
    sites = "site,lat,lon,swe_file,dating\n"
    for site, by_day in by_site.items():
        rows = "".join(f"{day(number)},{swe}\n" for number, swe in by_day.items())
        (office.folder / f"{site}.csv").write_text("date,swe_mm\n" + rows + extra * (site == "A"))
        sites += f"{site},40.6,{lon_of(site):.1f},{site}.csv,{dating}\n"
    office.settings["swe"] = office.folder / "sites.csv"
    office.settings["swe"].write_text(sites)


@pytest.mark.parametrize(("dating", "first"), [("start", 0), ("end", 1)])
def test_an_empty_cell_withdraws_swe_and_a_day_that_left_stays(dating, first, office):
    write_swe(office, dict.fromkeys("ABC", days(0, 3, 50)), dating)
    office.run(4)
    write_swe(office, {"A": {1: 50, 2: "", 3: ""}, "B": {1: 50, 2: "", 3: 50}, "C": {3: 50}}, dating)
    office.run(4)
    assert office.column("snow_load", "A", first, first + 3) == [50, 50, None, None]


@pytest.mark.parametrize("cell", ["70", "deep"])
def test_a_bad_swe_row_blocks_a_run_only_in_an_open_winter(cell, office):
    for today in (2, 365):
        write_swe(office, dict.fromkeys("AB", days(0, 2, 50) | {today: 50}))
        office.run(today)
    records = dict.fromkeys("AB", days(0, 2, 50) | {365: 50, 366: 800})
    write_swe(office, records, extra=f"{day(365)},{cell}\n")
    with pytest.raises(InputError, match=r"A\.csv"):
        office.run(366)
    write_swe(office, records, extra=f"{day(1)},{cell}\n")
    assert any("closed winters are left out" in problem for problem in office.run(366).problems)
    assert (office.shown(1)["A"]["snow_load"], office.shown(366)["A"]["snow_load"]) == (50, 800)


def test_a_site_that_joins_the_map_keeps_its_forecasts_old(office):
    write_swe(office, dict.fromkeys("AB", days(0, 5, 50)))
    office.run(0, swe={"path": office.settings["swe"], "only": ["A"]})
    office.run(4)
    assert office.column("snow_load_level", "B", 2, 4) == [1, 0, 0]


def test_a_new_dating_of_the_sites_renews_no_forecast(office):
    for today, dating in ((0, "start"), (4, "end")):
        write_swe(office, {"A": days(0, 5, 50)}, dating)
        office.run(today)
    assert office.column("snow_load_level", "A", 2, 4) == [1, 0, 0]
