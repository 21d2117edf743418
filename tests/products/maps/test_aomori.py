"""The main job on real files, through the command."""

import json

import geopandas as gpd
import pandas as pd
import pytest
import rasterio
import xarray as xr

from tests.island import contents, properties

FLAGS = [
    "--snowpack",
    "snowpack/",
    "--stations",
    "stations.csv",
    "--municipalities",
    "N03-21_02_210101.topojson",
]


@pytest.fixture(scope="module")
def out(aomori, geohaz_cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("published")
    done = geohaz_cli("run", *FLAGS, "--scores", "stand-in-scores.csv", "--out", out, cwd=aomori)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    return out


def stations(out, day):
    return properties(out / "days" / day / "stations.geojson", "station")


def test_only_complete_days_are_published(out):
    assert sorted(path.name for path in (out / "days").iterdir()) == list(
        pd.date_range("2024-12-01", "2025-01-12").strftime("%F")
    )


def test_the_thaw_of_7_january_shows_in_the_towns_but_not_the_mountains(out):
    assert [stations(out, f"2025-01-0{day}")["31461"]["snow_state"] for day in (5, 6, 7)] == [
        "dry",
        "wet",
        "wet",
    ]
    day = stations(out, "2025-01-07")
    assert [day["31461"][key] for key in ("name", "municipality", "danger_level")] == ["弘前", "02202", 5]
    assert [day["31482"][key] for key in ("snow_state", "danger_level", "dry_snow_unassessed")] == [
        "dry",
        1,
        True,
    ]
    assert (day["31001"]["status"], day["31001"]["snow_load"]) == ("no_snow", 0)


def test_the_station_whose_solver_failed_is_missing_from_then_on(out):
    assert stations(out, "2024-12-08")["31111"]["status"] != "missing"
    later = stations(out, "2024-12-10")["31111"]
    assert [later[key] for key in ("status", "danger_level", "snow_load_level")] == ["missing", 0, 0]


@pytest.mark.parametrize("layer", ["danger", "snow_load"])
def test_a_station_has_the_same_level_in_every_format(layer, out):
    cube = xr.load_dataset(out / "winters/2024-25/stations.nc")
    for folder in (out / "days").iterdir():
        points = gpd.read_file(folder / "stations.geojson").dropna(subset=layer).set_index("station")
        levels = points[f"{layer}_level"]
        with rasterio.open(folder / f"{layer}_level.tif") as raster:
            assert [cell[0] for cell in raster.sample(points.get_coordinates().to_numpy())] == levels.tolist()
        assert (
            cube[f"{layer}_level"].sel(date=folder.name, station=levels.index.tolist()).values.tolist()
            == levels.tolist()
        )
        areas = pd.read_csv(folder / "municipalities.csv", dtype={"code": str}).set_index("code")
        measured = areas[areas[f"{layer}_basis"] == "stations"]
        highest = levels.groupby(points["municipality"]).max()
        assert measured[f"{layer}_level"].tolist() == highest[measured.index].tolist()
        assert set(areas.loc[highest.index, f"{layer}_basis"]) <= {"stations", "stand_in"}


def test_the_cube_follows_the_cf_conventions_for_time_series(out):
    cube = xr.load_dataset(out / "winters/2024-25/stations.nc", decode_times=False)
    assert (cube.attrs["featureType"], cube["station"].attrs["cf_role"]) == ("timeSeries", "timeseries_id")
    assert all({"units", "flag_meanings"} & variable.attrs.keys() for variable in cube.data_vars.values())
    assert (
        len(cube["danger_level"].attrs["flag_meanings"].split())
        == len(cube["danger_level"].attrs["flag_values"])
        == 6
    )


def test_nothing_published_holds_an_absolute_path(out, aomori):
    for name, content in contents(out).items():
        assert name.startswith(".geohaz") or str(aomori.parent).encode() not in content, name


def test_without_scores_or_a_stations_table_snow_load_is_published_and_the_status_says_why(
    aomori, geohaz_cli, tmp_path
):
    done = geohaz_cli(
        "run", "--snowpack", aomori / "snowpack", "--out", tmp_path, "--from", "2025/1/7", "--to", "20250107"
    )
    assert done.returncode == 0
    hirosaki = stations(tmp_path, "2025-01-07")["31461"]
    assert (hirosaki["name"], hirosaki["snow_load_level"], "danger" in hirosaki) == ("弘前", 3, False)
    assert "no danger layer" in json.loads((tmp_path / "status.json").read_bytes())["notes"][0]
