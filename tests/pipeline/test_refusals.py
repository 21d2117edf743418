"""Likely mistakes are refused before they enter, and a refused run changes nothing."""

import pytest

from geohaz.errors import InputError
from geohaz.pipeline.check import check_job
from tests.office import day, days

GOOD = dict.fromkeys("ABC", days(-3, -1, 0.9))
NEWER = dict.fromkeys("ABC", days(-3, 0, 0.0))


def stray_date(office):
    office.scores(NEWER, extra=f"{day(-40)},A,0.0\n")


def date_far_ahead(office):
    office.scores({station: scores | {90: 0.0} for station, scores in NEWER.items()})


def files_far_ahead(office):
    office.loads("A", days(-3, -1, 800) | {90: 0})


def made_up_row(office):
    (office.folder / "scores.csv").write_text(f"date,station,score,made_up\n{day(-1)},A,0.0,1\n")


def other_stations(office):
    office.scores(NEWER)
    office.loads("D", days(-3, 0, 0), folder="other")


def no_scores(office):
    del office.settings["scores"]


def records_in_place_of_files(office):
    (office.folder / "a.csv").write_text(f"date,swe_mm\n{day(0)},20\n")
    (office.folder / "sites.csv").write_text(
        "site,lat,lon,swe_file\nA,40.6,140,a.csv\nB,40.6,140.1,a.csv\nC,40.6,140.2,a.csv\n"
    )
    office.settings |= {"snowpack": None, "swe": office.folder / "sites.csv"}


def unreadable_files(office):
    office.scores(NEWER)
    for path in office.folder.glob("snowpack/*"):
        path.write_text("oops")


def bad_grid(office):
    office.scores(NEWER)
    office.settings["grid"] = {"cell_m": 1}


def foreign_file(office):
    office.scores(NEWER)
    (office.out / f"days/{day(0)}").mkdir()
    (office.out / f"days/{day(0)}/map.html").write_text("mine")


def other_winter_start(office):
    office.settings["winter_start"] = "09-01"


def split_winter(office):
    office.settings |= {"first_day": day(-1), "schemes": {"danger": {"edges": [0.95]}}}


FORCEABLE = {
    stray_date: r"scores.csv, row 14: 2024-12-01 lies far from the table's other dates",
    date_far_ahead: "2025-04-10 is 90 days after today",
    files_far_ahead: "A.met: 2025-04-10 is 90 days after today",
    made_up_row: "row 2 is made-up data",
    other_stations: r"\(D\) share no id with those of winter 2024-25",
    no_scores: "would take danger off",
    records_in_place_of_files: "would take snow_load off",
}
FINAL = {
    unreadable_files: "can be read",
    bad_grid: "over the limit",
    foreign_file: "was not written by geohaz",
    other_winter_start: "Put winter_start back",
    split_winter: "The layers changed, and --from or --to leaves out 2 published days",
}


@pytest.fixture
def office(office):
    office.scores(GOOD)
    for station in "ABC":
        office.loads(station, days(-3, -1, 800))
    office.run()
    return office


@pytest.mark.parametrize("mistake", [*FORCEABLE, *FINAL], ids=lambda mistake: mistake.__name__)
def test_a_refused_run_changes_only_the_status_and_check_agrees(mistake, office):
    mistake(office)
    before = office.files()
    with pytest.raises(InputError, match=(FORCEABLE | FINAL)[mistake]) as refusal:
        office.run()
    assert office.files() == before
    assert str(refusal.value) in check_job(office.job(), day(0)).errors
    health = office.health()
    assert (health.status["state"], health.exit_status) == ("refused", 1)
    assert str(office.folder) not in health.status["error"]


@pytest.mark.parametrize("mistake", FORCEABLE, ids=lambda mistake: mistake.__name__)
def test_force_goes_ahead_and_is_needed_only_once(mistake, office):
    mistake(office)
    assert office.run(force=True).written
    assert office.run(rescan=True).written == []
    assert office.health().status["state"] != "refused"


def test_a_late_row_for_a_stored_day_and_one_stations_long_record_are_no_strays(office):
    office.scores(NEWER | {"A": days(-90, -50, 0.5) | NEWER["A"]})
    office.run()
    office.scores(NEWER, extra=f"{day(-70)},A,0.0\n")
    assert office.run().written == [day(-70)]


def test_a_job_file_with_a_mistake_shows_in_the_status(office, geohaz_cli):
    (office.folder / "job.toml").write_text('out = "out"\nscores = "scores.csv\n')
    assert geohaz_cli("run", office.folder / "job.toml").returncode == 2
    assert "Last run: refused: job.toml is not valid TOML" in geohaz_cli("status", office.out).stdout


def test_a_window_may_leave_out_days_that_still_fit(office):
    before = office.files(f"days/{day(-2)}")
    office.scores(NEWER)
    assert office.run(first_day=day(-1), site={"title": "New"}).written == [day(-1), day(0)]
    assert office.files(f"days/{day(-2)}") == before


def test_a_window_keeps_no_forecast_that_has_expired_or_been_replaced(office):
    office.scores(dict.fromkeys("ABC", days(-3, 5, 0.0)))
    office.run()
    office.run(5, first_day=day(5))
    assert office.column("danger_level", "A", 0, 5) == [1, 1, 1, 0, 0, 0]
    office.scores(dict.fromkeys("ABC", days(-3, 5, 0.9)))
    office.run(5, first_day=day(5))
    assert office.column("danger_level", "A", 0, 2) == [1, 5, 5]


def write_dry_scores(office, rows):
    lines = "".join(f"{day(number)},{station},0.0,{dry}\n" for number, station, dry in rows)
    (office.folder / "scores.csv").write_text("date,station,score,score_dry\n" + lines)


def test_a_table_that_drops_a_layers_column_is_refused(office):
    write_dry_scores(office, [(number, station, 0.9) for number in (-2, -1) for station in "ABC"])
    office.run()
    office.scores(NEWER)
    with pytest.raises(InputError, match="would take danger_dry off"):
        office.run()
    assert office.column("danger_dry_level", "A", -2, -1) == [5, 5]
    office.run(force=True)
    assert office.column("danger_dry_level", "A", -2, -1) == [0, 0]
    assert office.run(rescan=True).written == []


def test_withdrawing_the_only_row_that_has_a_layer_is_not_refused(office):
    others = [(-1, "B", ""), (-1, "C", "")]
    write_dry_scores(office, [(-1, "A", 0.0), *others])
    office.run()
    write_dry_scores(office, others)
    office.run()
    assert office.shown(-1)["A"]["danger_dry_level"] == 0
