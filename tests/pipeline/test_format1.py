"""A folder that release c0c3769 wrote: last winter's two days, and days -1 to 3 as delivered on day 0."""

import shutil
import tarfile
from pathlib import Path

import pytest

from geohaz.errors import InputError
from geohaz.pipeline.store.folder import Store
from tests.office import Office, day, days

LAST_WINTER = -366


@pytest.fixture
def office(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "format1/folders/folders.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return Office(tmp_path, path=tmp_path / "job.toml")


@pytest.mark.parametrize("loss", [[], ["store.json"], ["store.json", "winters", "cache"]], ids=str)
def test_its_days_stay_and_its_forecasts_stay_forecasts(loss, office):
    for path in (office.out / ".geohaz" / name for name in loss):
        (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    last_winter, issued = (
        office.winter_files("2023-24"),
        (office.out / "winters/2024-25/issued.csv").read_bytes(),
    )
    assert office.run(3).closed == ["2023-24"]
    assert office.column("forecast_made", "B", -1, 2) == [None, None, str(day(0)), str(day(0))]
    for layer in ("danger", "snow_load"):
        assert office.column(f"{layer}_level", "B", -1, 3) == [1, 1, 1, 1, 0]
    assert office.winter_files("2023-24") == last_winter
    assert (office.out / "winters/2024-25/issued.csv").read_bytes().startswith(issued)
    assert office.record(".geohaz/store.json")["format"] == 2

    assert office.run(3, republish="2023-24").written == [day(LAST_WINTER), day(LAST_WINTER + 1)]
    assert [(row["danger"], row["snow_load"]) for row in office.shown(LAST_WINTER).values()] == [
        (0.9, 800),
        (0, 50),
    ]


def test_a_refused_run_or_a_dry_one_leaves_it_at_format_1(office):
    before = office.files()
    assert office.run(dry_run=True).written
    with pytest.raises(InputError):
        office.run(grid={"cell_m": 1})
    assert office.files() == before


def test_a_migration_that_dies_before_its_commit_is_done_again(office, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Store, "commit", lambda _: 1 / 0)
        office.run()
    assert office.record(".geohaz/store.json")["format"] == 1
    office.run(republish=2023)
    assert office.shown(LAST_WINTER)["A"]["snow_load"] == 800


def test_a_nightly_window_keeps_working(office):
    before = office.files(f"days/{day(-1)}")
    assert office.run(first_day=day(0)).written == [day(number) for number in range(4)]
    assert office.files(f"days/{day(-1)}") == before


@pytest.mark.parametrize("has_cache", [True, False])
def test_its_closed_winter_is_mended_with_the_old_towns_and_colours(has_cache, office):
    before = office.winter_files("2023-24")
    office.towns(merged=(139.9, 140.4))
    if not has_cache:
        shutil.rmtree(office.out / ".geohaz/cache")
    for name in (f"days/{day(LAST_WINTER)}/municipalities.geojson", "winters/2023-24/stations.nc"):
        (office.out / name).write_text("")
    office.run(schemes={"danger": {"edges": [0.95]}})
    after = office.winter_files("2023-24")
    towns = office.shown(LAST_WINTER, "municipalities")
    assert {code: town["danger_level"] for code, town in towns.items()} == {"east": 1, "west": 5}
    changed = {Path(name).name for name in before | after if before.get(name) != after.get(name)}
    assert changed == {"municipalities.geojson", "item.json", "stations.nc", "provenance.json"}


def test_a_correction_on_the_night_of_the_upgrade_is_a_delivery(office):
    path = office.folder / "scores.csv"
    path.write_text(path.read_text().replace("B,0.0", "B,0.9"))
    office.run(3)
    assert office.column("danger_level", "B", 1, 3) == [5, 5, 5]
    assert office.column("danger_level", "A", 1, 3) == [5, 5, 0]


def test_a_rerun_on_the_night_of_the_upgrade_leaves_no_old_load(office):
    (office.folder / "snowpack/B.smet").unlink()
    office.loads("B", days(-1, 0, 800), hours={0: 3})
    office.run(0)
    assert office.column("snow_load_level", "B", -1, 0) == [5, 0]
