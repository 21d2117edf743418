"""An outlook starts from the load that stands on the map, whatever the SWE files hold tonight."""

from pathlib import Path

import pytest

from tests.office import Office, day, days, lon_of

HEAVY_CASE = "outlook_3d_q90_level"
PAST = Path(__file__).parents[1] / "format1/models/swe.csv"


@pytest.fixture(scope="module")
def forecaster(tmp_path_factory, geohaz_cli, openmp):
    folder = tmp_path_factory.mktemp("forecaster")
    rows = PAST.read_text().splitlines()
    (folder / "past.csv").write_text("".join(row.rpartition(",")[0] + "\n" for row in rows))
    command = "forecast train --swe past.csv --units mm --dating end --method trees --out trained"
    assert geohaz_cli(*command.split(), cwd=folder).returncode == 0
    return folder / "trained"


@pytest.fixture
def office(tmp_path, forecaster):
    return Office(tmp_path, outlook=forecaster, swe=tmp_path / "sites.csv")


def deliver(office, loads, sites="AB"):
    for site in sites:
        rows = "".join(f"{day(number)},{load}\n" for number, load in loads.items())
        (office.folder / f"{site}.csv").write_text("date,swe_mm\n" + rows)
    rows = "".join(f"{site},40.6,{lon_of(site):.1f},{site}.csv,end\n" for site in sites)
    (office.folder / "sites.csv").write_text("site,lat,lon,swe_file,dating\n" + rows)


def test_an_expired_forecast_of_the_load_gives_no_outlook(office):
    deliver(office, days(-5, 5, 50))
    office.run(0)
    assert office.shown(4)["A"][HEAVY_CASE] > 0
    office.run(4)
    shown = office.shown(4)["A"]
    assert (shown["snow_load_gap"], shown[HEAVY_CASE], shown["status"]) == ("old_forecast", 0, "missing")


def test_days_and_sites_that_leave_the_files_keep_their_outlooks(office):
    deliver(office, days(-5, 0, 800), "ABC")
    office.run(0)
    before = {site: office.shown(-4)[site][HEAVY_CASE] for site in "ABC"}
    deliver(office, days(-1, 1, 800))
    office.run(1)
    assert min(before.values()) >= 4
    assert {site: office.shown(-4)[site][HEAVY_CASE] for site in "ABC"} == before
