"""The commands as cron and people call them."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

import geohaz
from geohaz.errors import InputError
from geohaz.pipeline.check import check_job
from geohaz.pipeline.status import read_health
from tests.island import Island, contents, day, properties
from tests.office import Office


@pytest.fixture(scope="module")
def demo(geohaz_cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = geohaz_cli("demo", "--out", folder)
    assert done.returncode == 0, done.stderr
    assert (folder / "index.html").as_uri() in done.stdout
    return folder


def test_the_demo_shows_a_storm_and_a_thaw(demo):
    cube = xr.load_dataset(demo / "winters/2024-25/stations.nc")
    assert set(cube["danger_level"].values.ravel()) == {0, 1, 2, 3, 4, 5}
    assert (
        cube["danger"].where(cube["snow_state"] == 2).mean()
        > 5 * cube["danger"].where(cube["snow_state"] == 1).mean()
    )


def made_up_marks(out):
    """For each product, whether it says that it is made up. A key that is there and false does not count."""
    names = ("*.tif", "*.geojson", "*.csv", "*.html", "*.json", "*.qml", "*.nc", "*.xml")
    files = [
        path for place in ("", "latest/", "winters/*/") for name in names for path in out.glob(place + name)
    ]
    return {
        str(path.relative_to(out)): says_made_up(path)
        for path in files
        if path.parent.name + path.name != "2024-25provenance.json"
    }


def says_made_up(path):
    if path.suffix == ".csv":
        return pd.read_csv(path)["made_up"].any()
    return bool(re.search(rb'made-up data|made_up": ?true', path.read_bytes(), re.IGNORECASE))


def test_every_product_of_made_up_data_says_so_and_none_of_real_data_does(demo, tmp_path):
    assert [name for name, is_marked in made_up_marks(demo).items() if not is_marked] == []
    office = Office(tmp_path)
    office.towns(town=(139.9, 140.1))
    office.loads("A", {0: 800})
    office.run()
    assert set(made_up_marks(office.out).values()) == {False}


def test_the_demos_job_can_be_edited_and_run_again(demo, geohaz_cli, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "moved")
    (copy / "job.toml").write_text(
        (copy / "job.toml").read_text("utf-8") + "\n[grid]\ncell_m = 2000\n", "utf-8"
    )
    assert geohaz_cli("check", copy / "job.toml").returncode == 0
    done = geohaz_cli("run", copy / "job.toml", "--verbose")
    assert (done.returncode, done.stdout[:17]) == (0, "Published 45 days")
    assert "published levels in winter 2024-25" in done.stderr


def test_the_demos_model_never_scores_real_data(demo, aomori, geohaz_cli, tmp_path):
    done = geohaz_cli(
        "run", "--snowpack", aomori / "snowpack", "--model", demo / "inputs/model", "--out", tmp_path / "a"
    )
    assert (done.returncode, (tmp_path / "a").exists()) == (2, False)
    assert "trained on made-up data" in done.stderr


def test_the_demos_job_does_not_unlock_its_model_for_real_files(demo, aomori, geohaz_cli, tmp_path):
    model = ["--model", demo / "inputs/model", "--job", demo / "job.toml"]
    done = geohaz_cli("score", *model, "--snowpack", aomori / "snowpack", "--out", tmp_path / "a.csv")
    assert (done.returncode, "trained on made-up data" in done.stderr) == (2, True)


def test_a_model_scores_night_by_night_as_it_does_from_scratch(demo, tmp_path):
    island, model = Island(tmp_path, days=38), demo / "inputs/model"
    island.run(model=model)
    island.grow(2)
    assert island.run(model=model).written == [day(38), day(39)]
    island.run(model=model, out=tmp_path / "scratch")
    assert contents(island.out / "days") == contents(tmp_path / "scratch/days")
    assert {"danger_level", "danger_dry_level", "spring_melt"} < island.stations_on(day(39))["M001"].keys()


def test_another_estimator_is_coloured_by_matched_edges_even_through_a_table_of_scores(
    demo, geohaz_cli, tmp_path
):
    source = ["--snowpack", demo / "inputs/past", "--accidents", demo / "inputs/accidents.csv"]
    model, island = tmp_path / "model", Island(tmp_path, days=40)
    assert geohaz_cli("train", *source, "--estimator", "boosted", "--out", model).returncode == 0
    scoring = ["--model", model, "--snowpack", island.snowpack, "--out", tmp_path / "scores.csv"]
    assert geohaz_cli("score", *scoring).returncode == 0

    def notes_and_levels(**settings):
        notes = " ".join(island.run(**settings).notes)
        return notes, xr.load_dataset(island.out / "winters/2024-25/stations.nc")["danger_level"]

    notes, matched = notes_and_levels(model=model)
    assert "edges are matched" in notes
    notes, study = notes_and_levels(model={"path": model, "matched_edges": False})
    assert "Dangerous days may be green" in notes
    assert (matched == 1).sum() < (study == 1).sum()
    assert notes_and_levels(scores=tmp_path / "scores.csv")[1].equals(matched)


def test_a_station_whose_profiles_are_too_coarse_for_the_model_is_told_why(demo, tmp_path):
    island = Island(tmp_path, days=20)
    header, title, *profiles = island.path("M002", ".pro").read_text().split("\n0500,")
    island.path("M002", ".pro").write_text("\n0500,".join([header, title, *profiles[::6]]))
    report = island.run(model=demo / "inputs/model")
    assert island.stations_on(day(19))["M002"]["danger_gap"] == "coarse_profiles"
    assert list(report.missing) == ["M002"]
    assert report.missing["M002"].startswith("no danger: its profiles are over 3 h apart")


def test_a_station_with_values_before_the_window_is_not_said_to_have_none(tmp_path):
    island = Island(tmp_path, days=6)
    island.write("M002", 48, 48)
    assert island.run(first_day=day(4)).missing == {"M002": "no value since 2024-12-02"}


def test_the_time_zone_is_that_of_the_stations_unless_the_job_names_one(tmp_path):
    office = Office(tmp_path)
    path = office.loads("A", {0: 800})
    path.write_text(path.read_text().replace("140.0", "-111.6"))
    zones = []
    for settings in ({}, {"time_zone": "UTC"}):
        office.run(**settings)
        zones.append(office.health().status["time_zone"])
    assert zones == ["America/Denver", "UTC"]


def test_made_up_and_real_files_cannot_share_a_job(tmp_path):
    island = Island(tmp_path, days=2)
    for path in island.snowpack.glob("M002.*"):
        path.write_bytes(path.read_bytes().replace(b"made-up", b"real"))
    with pytest.raises(InputError, match="is made-up data and M002 is not"):
        island.run()


def test_too_few_stations_exit_3_after_publishing(geohaz_cli, tmp_path):
    island = Island(tmp_path, days=2)
    island.write("M001", 48, 72)
    done = geohaz_cli("run", *island.flags())
    assert (done.returncode, "Only 1 of 4 stations" in done.stderr) == (3, True)
    assert properties(island.out / "latest/stations.geojson", "station")["M001"]["date"] == "2024-12-03"
    assert read_health(island.out, day(3)).exit_status == 3


def test_an_unreadable_station_is_reported_and_the_run_goes_on(geohaz_cli, tmp_path):
    island = Island(tmp_path, days=2)
    path = island.path("M002", ".pro")
    path.write_bytes(path.read_bytes().replace(b"02.12.2024 01", b"02.13.2024 01"))
    done = geohaz_cli("run", *island.flags())
    assert (done.returncode, island.stations_on(day(0))["M002"]["status"]) == (0, "missing")
    assert "M002.pro, line" in done.stderr
    assert "missing M002: M002.pro, line" in geohaz_cli("status", island.out).stdout


def test_status_minds_a_stale_map_only_in_season(tmp_path):
    island = Island(tmp_path, days=2)
    island.run()
    days = (day(2), day(3), day(4), date(2025, 4, 30), date(2025, 5, 1))
    assert [read_health(island.out, today).exit_status for today in days] == [0, 0, 1, 1, 0]


def test_check_lists_every_bad_input_and_publishes_nothing(tmp_path):
    island = Island(tmp_path, days=2)
    (tmp_path / "stations.csv").write_text("id,lat,lon\nM001,139,40\n")
    (tmp_path / "scores.csv").write_text("date,id,score\n2024-12-01,M001,40\n")
    (tmp_path / "areas.geojson").write_text("{")
    errors = check_job(island.job(stations=tmp_path / "stations.csv", scores=tmp_path / "scores.csv")).errors
    assert [Path(error.split()[0].rstrip(",")).name for error in errors] == [
        "stations.csv",
        "areas.geojson",
        "scores.csv",
    ]
    assert not island.out.exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["run"],
        ["run", "absent.toml"],
        ["run", "--scores", "a.csv"],
        ["run", "--snowpack", ".", "--from", "soon"],
        ["features", ".", "--out", "a.csv"],
        ["features", ".", "--out", "a.doc"],
        ["status", "."],
    ],
    ids=" ".join,
)
def test_bad_usage_exits_2_without_a_traceback_and_writes_nothing(arguments, geohaz_cli, tmp_path):
    done = geohaz_cli(*arguments, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr, list(tmp_path.iterdir())) == (2, False, [])


def test_features_are_the_same_in_each_format(geohaz_cli, tmp_path):
    island = Island(tmp_path, days=3)
    for suffix in ("csv", "parquet", "nc"):
        assert geohaz_cli("features", island.snowpack, "--out", tmp_path / f"a.{suffix}").returncode == 0
    csv, parquet = pd.read_csv(tmp_path / "a.csv"), pd.read_parquet(tmp_path / "a.parquet")
    assert csv.columns.tolist() == parquet.columns.tolist()
    assert csv.iloc[0, :2].to_dict() == {"station": "M001", "date": "2024-12-01"}
    swe = xr.load_dataset(tmp_path / "a.nc")["swe"].values.ravel().tolist()
    assert csv["swe"].astype("float32").tolist() == parquet["swe"].tolist() == swe


def test_help_imports_nothing_heavy():
    code = "import sys, geohaz.cli.main; print(sorted({'numpy', 'pandas', 'xarray'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_it_runs_quietly_under_cron_from_a_read_only_installation_without_a_home(tmp_path):
    island = Island(tmp_path, days=2)
    package = shutil.copytree(
        Path(geohaz.__file__).parent, tmp_path / "site/geohaz", ignore=lambda *_: ["__pycache__"]
    )
    for folder in (package, *package.glob("*/")):  # a file of that name blocks the cache even for root
        (folder / "__pycache__").touch()
    bare = {"PYTHONPATH": str(package.parent), "HOME": os.devnull, "LC_ALL": "C", "PATH": "/usr/bin:/bin"}
    command = [sys.executable, "-m", "geohaz", "run", "--quiet", *island.flags()]
    done = subprocess.run(command, env=bare, cwd=tmp_path / "site", capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert json.loads((island.out / "status.json").read_bytes())["state"] == "ok"
    assert any((island.out / ".geohaz/compiled").rglob("*.nbi"))
