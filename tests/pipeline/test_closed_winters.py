"""A closed winter's maps stay as they were published."""

import shutil

import geopandas as gpd
import pytest
import xarray as xr

from geohaz.errors import InputError
from geohaz.pipeline.reporting import export_days
from tests.office import NEXT_WINTER, Office, day, days

OLD = {"A": days(-3, -1, 0.9), "B": days(-3, -1, 0.3)}
NEW = {"A": {NEXT_WINTER: 0.9}, "C": {NEXT_WINTER: 0.0}}


@pytest.fixture
def office(office):
    """With last winter published, and the new one's stations, towns and colours in the job."""
    office.stations("AB")
    office.towns(west=(139.9, 140.05), east=(140.05, 140.3))
    office.scores(OLD)
    office.run(first_day=day(-2))
    office.stations("AC")
    office.towns(merged=(139.9, 140.4))
    office.scores(NEW)
    office.settings |= {"schemes": {"danger": {"edges": [0.95]}}, "first_day": day(-2)}
    return office


def test_new_stations_boundaries_and_colours_leave_it_alone(office):
    before = office.winter_files()
    for _ in range(2):
        assert office.run(NEXT_WINTER).closed == ["2024-25"]
    assert office.winter_files() == before
    assert office.shown(NEXT_WINTER, "municipalities")["merged"]["danger_level"] == 1


def test_republishing_works_it_out_again_and_counts_the_changes(office):
    office.run(NEXT_WINTER)
    office.scores(NEW | {"A": {-1: 0.99, NEXT_WINTER: 0.9}})
    office.run(NEXT_WINTER)
    assert office.shown(-1)["A"]["danger"] == 0.9
    report = office.run(NEXT_WINTER, republish="2024-25")
    assert office.shown(-1, "municipalities")["merged"]["danger"] == 0.99
    assert report.levels_changed == 8  # on each of two days, two stations and the two towns that are gone
    assert office.run(NEXT_WINTER, grid={"cell_m": 5000}).written == [day(NEXT_WINTER)]


@pytest.mark.parametrize("store", ["kept", "lost"])
@pytest.mark.parametrize(
    "name",
    [
        f"days/{day(-1)}/danger_level.tif",
        f"days/{day(-1)}/stations.geojson",
        f"days/{day(-1)}/provenance.json",
        f"days/{day(-1)}",
        "winters/2024-25/winter.js",
        "winters/2024-25/coverage.csv",
    ],
)
def test_a_lost_file_comes_back_as_it_was(name, store, office):
    office.run(NEXT_WINTER)
    before = office.winter_files()
    (shutil.rmtree if (office.out / name).is_dir() else type(office.out).unlink)(office.out / name)
    if store == "lost":
        shutil.rmtree(office.out / ".geohaz")
    office.run(NEXT_WINTER)
    assert office.winter_files() == before


def test_an_unpublished_day_is_added_in_the_winters_own_colours(office):
    office.run(NEXT_WINTER)
    before = office.files("days/")
    assert office.run(NEXT_WINTER, first_day=None).written == [day(-3)]
    assert [town["danger_level"] for town in office.shown(-3, "municipalities").values()] == [4, 5]
    assert before.items() < office.files("days/").items()
    assert xr.load_dataset(office.out / "winters/2024-25/stations.nc")["danger_level"].values.tolist() == [
        [5, 5, 5],
        [4, 4, 4],
    ]


def test_keep_days_removes_its_days_and_they_come_back_as_they_were(office):
    office.scores(NEW | {"A": {-2: 0.0, NEXT_WINTER: 0.9}}, extra=f"{day(-2)},C,0.0\n")
    office.run(NEXT_WINTER)
    before = office.files("days/")
    assert office.run(NEXT_WINTER, keep_days=NEXT_WINTER + 2).removed == [day(-2)]
    assert f"days/{day(-2)}" not in (office.out / "winters/2024-25/collection.json").read_text()
    office.run(NEXT_WINTER)
    assert office.files("days/") == before


@pytest.mark.parametrize("rows", [f"{day(-1)},A,90\n", f"{day(-1)},B,0.3\n", f"{day(-60)},A,0.3\n"])
def test_a_fault_in_its_rows_blocks_no_run(rows, office):
    office.scores(NEW, extra=rows)
    for _ in range(2):
        assert "rows of closed winters are left out" in office.run(NEXT_WINTER).problems[0]
    assert office.shown("latest")["A"]["date"] == str(day(NEXT_WINTER))


def test_the_same_fault_blocks_the_run_while_the_winter_is_open(office):
    office.scores({"A": {-1: 90}})
    with pytest.raises(InputError, match="outside 0 to 1"):
        office.run(NEXT_WINTER)


def test_the_files_of_its_retired_stations_block_no_run(tmp_path):
    office = Office(tmp_path)
    office.stations("AB")
    for station in "AB":
        office.loads(station, days(-1, -1, 800))
    office.run()
    office.stations("A")
    with pytest.raises(InputError, match="1 of the 2 stations"):
        office.run()
    office.loads("A", {NEXT_WINTER: 50})
    assert office.run(NEXT_WINTER).written == [day(NEXT_WINTER)]


def test_a_foreign_file_in_it_blocks_no_run(office):
    office.run(NEXT_WINTER)
    (office.out / f"days/{day(-3)}").mkdir()
    (office.out / f"days/{day(-3)}/map.html").write_text("mine")
    assert "was not written by geohaz" in office.run(NEXT_WINTER, first_day=None).problems[0]


def test_an_export_gives_what_was_published(office):
    office.run(NEXT_WINTER)
    export_days(office.job(), day(-1), day(-1), office.folder / "a.gpkg")
    towns = gpd.read_file(office.folder / "a.gpkg", layer="municipalities")
    assert dict(zip(towns["code"], towns["danger_level"], strict=True)) == {"east": 4, "west": 5}


def test_winters_published_together_stay_open_until_the_later_one_goes_on(tmp_path):
    office = Office(tmp_path)
    office.stations("A")
    office.scores({"A": {0: 0.9, NEXT_WINTER: 0.9}})
    office.run(NEXT_WINTER)
    report = office.run(NEXT_WINTER, schemes={"danger": {"edges": [0.95]}})
    assert (report.written, report.levels_changed) == ([day(0), day(NEXT_WINTER)], 2)
    office.scores({"A": {NEXT_WINTER + 1: 0.9}})
    assert office.run(NEXT_WINTER + 1).written == [day(NEXT_WINTER), day(NEXT_WINTER + 1)]


def test_a_day_that_was_published_ahead_closes_it_when_that_day_comes(tmp_path):
    office, october_1 = Office(tmp_path), 264
    office.stations("A")
    closed = []
    for today in range(october_1 - 2, october_1 + 1):
        office.scores({"A": days(260, today + 2, 0.9)})
        closed.append(office.run(today).closed)
    assert closed == [[], [], ["2024-25"]]
    office.run(october_1, schemes={"danger": {"edges": [0.95]}})
    assert office.column("danger_level", "A", october_1 - 1, october_1) == [5, 1]


@pytest.mark.parametrize("first_day", [day(-2), day(NEXT_WINTER)])
@pytest.mark.parametrize("store", ["kept", "without editions"])
def test_its_own_files_go_with_its_last_day_and_it_comes_back_closed(first_day, store, office):
    office.run(NEXT_WINTER)
    before = office.files("days/")
    if store == "without editions":
        shutil.rmtree(office.out / ".geohaz/editions")
    for _ in range(2):
        office.run(NEXT_WINTER, keep_days=5, first_day=first_day)
    folder = office.out / "winters/2024-25"
    assert sorted(path.name for path in folder.iterdir()) == ["issued.csv", "provenance.json"]
    assert office.run(NEXT_WINTER).closed == ["2024-25"]
    assert office.files("days/") == before
    assert f"days/{day(-2)}" in (folder / "collection.json").read_text()


def test_its_own_files_follow_keep_days_outside_the_window(office):
    office.run(NEXT_WINTER)
    office.run(NEXT_WINTER, keep_days=NEXT_WINTER + 2, first_day=day(NEXT_WINTER))
    collection = (office.out / "winters/2024-25/collection.json").read_text()
    assert [f"days/{day(number)}" in collection for number in (-2, -1)] == [False, True]


@pytest.mark.parametrize("settings", [{"first_day": day(NEXT_WINTER)}, {"keep_days": 5}])
def test_republishing_a_winter_that_the_job_leaves_out_is_refused(settings, office):
    office.run(NEXT_WINTER)
    with pytest.raises(InputError, match="maps no day of winter 2024-25"):
        office.run(NEXT_WINTER, republish="2024-25", **settings)
