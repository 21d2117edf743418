"""Ways in which the usual libraries give a wrong map. Each test publishes a tiny job."""

import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from rio_cogeo.cogeo import cog_validate

from geohaz.errors import InputError
from geohaz.pipeline.job_file import load_job
from geohaz.pipeline.run import run_job
from tests.island import contents, properties

WEST, EAST = shapely.box(140, 40, 141, 41, ccw=False), shapely.box(141, 40, 142, 41)


class Published:
    def __init__(self, folder):
        self.folder = folder
        self.stations = properties(folder / "stations.geojson", "station")
        if (folder / "municipalities.geojson").exists():
            self.areas = properties(folder / "municipalities.geojson", "code")

    def raster(self, name, **options):
        with rasterio.open(self.folder / f"{name}.tif", **options) as raster:
            return raster.read(1)

    def at(self, name, lon, lat):
        with rasterio.open(self.folder / f"{name}.tif") as raster:
            (x,), (y,) = rasterio.warp.transform(4326, raster.crs, [lon], [lat])
            return next(raster.sample([(x, y)]))[0]


@pytest.fixture
def publish(tmp_path):
    def publish(points, areas=None, out="out", heights_m=0, **settings):
        """`points` are (lon, lat, score), under the ids s0, s1 and so on."""
        areas = {"02201": WEST, "02202": EAST} if areas is None else areas
        table = pd.DataFrame(points, columns=["lon", "lat", "score"]).assign(
            date="2025-01-07", alt_m=heights_m
        )
        table.assign(station=[f"s{row}" for row in table.index], name="=1+1").to_csv(
            tmp_path / "a.csv", index=False
        )
        if areas:
            labels = {"code": list(areas), "name": "=cmd()"}
            gpd.GeoDataFrame(labels, geometry=list(areas.values()), crs=6668).to_file(tmp_path / "a.geojson")
        job = load_job(
            stations=tmp_path / "a.csv",
            scores=tmp_path / "a.csv",
            out=tmp_path / out,
            municipalities=tmp_path / "a.geojson" if areas else None,
            grid=settings.pop("grid", None),
        )
        run_job(job.model_copy(update={"municipalities": job.municipalities.model_copy(update=settings)}))
        return Published(tmp_path / out / "days/2025-01-07")

    return publish


def test_a_score_on_an_edge_has_the_same_level_in_every_format(publish):
    scores = [0, 0.02, 0.05, 0.10, 0.40, 1 - 0.95, 0.400001]
    points = [(140.05 + step / 10, 40.5, score) for step, score in enumerate(scores)]
    day = publish(
        points, {f"c{row}": shapely.Point(lon, lat).buffer(0.04) for row, (lon, lat, _) in enumerate(points)}
    )
    levels = [1, 1, 2, 3, 4, 2, 5]
    assert [station["danger_level"] for station in day.stations.values()] == levels
    assert [area["danger_level"] for area in day.areas.values()] == levels
    assert pd.read_csv(day.folder / "municipalities.csv")["danger_level"].tolist() == levels
    assert [day.at("danger_level", lon, lat) for lon, lat, _ in points] == levels
    assert [station["danger"] for station in day.stations.values()] == [
        0,
        0.02,
        0.05,
        0.1,
        0.4,
        0.05,
        0.400001,
    ]


def test_a_flat_field_stays_flat(publish):
    places = np.random.default_rng(0).uniform([140, 40], [142, 41], (200, 2))
    day = publish([(*place, 0.4) for place in places])
    assert set(np.unique(day.raster("danger_level"))) == {0, 4}
    assert np.nanmin(day.raster("danger")) == np.nanmax(day.raster("danger")) == np.float32(0.4)


@pytest.mark.parametrize("score", [-9999, 40])
def test_a_bad_score_is_refused_and_nothing_is_written(score, publish, tmp_path):
    with pytest.raises(InputError, match=r"a\.csv, row 3: score"):
        publish([(140.5, 40.5, 0.1), (141.5, 40.5, score)])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_a_station_on_a_border_counts_once_whatever_the_row_order(order, publish):
    day = publish([(141, 40.5, 0.3)], dict([("02201", WEST), ("02202", EAST)][::order]))
    assert day.stations["s0"]["municipality"] == "02201"
    assert [area["stations"] for area in day.areas.values()] == [1, 0]


def test_a_coastal_station_snaps_within_a_limit_in_metres_and_keeps_its_cell(publish):
    day = publish([(139.999, 40.5, 0.3), (139.9, 40.9, 0.5)], snap_m=500)
    assert [station["municipality"] for station in day.stations.values()] == ["02201", None]
    assert (day.at("danger_level", 139.999, 40.5), day.areas["02201"]["danger_level"]) == (4, 4)


def test_a_municipality_without_a_reporting_station_is_an_estimate_or_no_data(publish):
    areas = {
        "a": WEST,
        "near": EAST,
        "silent": shapely.box(143, 40, 144, 41),
        "none": shapely.box(144, 40, 145, 41),
    }
    day = publish([(140.95, 40.5, 0.3), (140.1, 40.5, 0.01), (143.5, 40.5, None)], areas)
    columns = ["stations", "stations_reporting", "danger_level", "danger_basis", "danger_station"]
    assert {code: [area[name] for name in columns] for code, area in day.areas.items()} == {
        "a": [2, 2, 4, "stations", "s0"],
        "near": [0, 0, 4, "nearby", None],
        "silent": [1, 0, 0, "none", None],
        "none": [0, 0, 0, "none", None],
    }
    assert (day.stations["s2"]["status"], day.stations["s2"]["danger_level"]) == ("missing", 0)


def test_a_municipality_smaller_than_a_cell_still_gets_an_estimate(publish):
    day = publish([(140.95, 40.5, 0.3)], {"a": WEST, "tiny": shapely.box(141.001, 40.501, 141.002, 40.502)})
    assert (day.areas["tiny"]["danger_basis"], day.areas["tiny"]["danger_level"]) == ("nearby", 4)


@pytest.mark.parametrize("setting", [{"exclude_above_m": 500}, {"exclude_stations": ("s0",)}])
def test_a_mountain_gauge_can_be_kept_from_colouring_the_town(setting, publish):
    day = publish([(140.9, 40.5, 0.9), (141.05, 40.5, 0.03)], heights_m=[900, 10], **setting)
    assert [area["danger_level"] for area in day.areas.values()] == [2, 2]
    assert day.stations["s0"]["danger_level"] == day.at("danger_level", 140.9, 40.5) == 5


def test_the_join_uses_the_full_geometry_however_simple_the_published_outlines(publish):
    spike = shapely.Polygon([(140.9, 40.5), (141.00008, 40.5), (141.00008, 40.50008), (140.9, 40.50008)])
    day = publish([(141.00004, 40.50004, 0.3)], {"z": WEST | spike, "a": EAST - spike}, simplify_m=500)
    assert gpd.read_file(day.folder / "municipalities.geojson").count_coordinates().tolist() == [5, 5]
    assert day.stations["s0"]["municipality"] == "z"


@pytest.mark.parametrize("method", ["idw", "nearest"])
def test_nothing_is_invented_beyond_reach_or_outside_the_inputs_range(method, publish):
    day = publish([(140.5, 40.5, 0.03), (140.55, 40.5, 0.39), (140.5, 40.66, None)], grid={"method": method})
    values = day.raster("danger")
    assert (np.nanmin(values), np.nanmax(values)) == (np.float32(0.03), np.float32(0.39))
    assert (len(np.unique(values)) == 3) == (method == "nearest")
    assert (
        day.at("danger_level", 140.5, 40.5 + 19 / 111) > 0,
        day.at("danger_level", 140.5, 40.5 + 21 / 111),
    ) == (True, 0)


def test_weights_fall_with_the_square_of_distance(publish):
    lon, lat = 140.5 + 1 / 160, 40.5 + 1 / 240  # the centre of a cell
    day = publish([(lon, lat + 0.03, 0.5), (lon, lat - 0.06, 0.0)])
    assert day.at("danger", lon, lat) == pytest.approx(0.5 * 4 / 5, abs=1e-4)


def test_a_cell_takes_the_highest_of_its_stations_even_on_a_mesh_line(publish):
    day = publish([(140.501, 40.501, 0.0), (140.503, 40.503, 0.41), (141.5, 40.5, 0.41), (141.52, 40.5, 0.0)])
    assert day.at("danger", 140.501, 40.501) == np.float32(0.41)
    assert {
        day.at("danger_level", 141.5 + east, 40.5 + north)
        for east in (-1e-4, 1e-4)
        for north in (-1e-4, 1e-4)
    } == {5}


def test_zooming_out_hides_no_red_and_invents_no_level(publish):
    places = [(lon, lat, 0.0) for lon in np.arange(140.1, 142, 0.2) for lat in np.arange(40.1, 41, 0.2)]
    day = publish([*places, (140.1051, 40.1041, 0.9)], grid={"cell_m": 125, "method": "nearest"})
    for name in ("danger", "danger_level"):
        assert cog_validate(day.folder / f"{name}.tif", strict=True) == (True, [], [])
        finer = day.raster(name)
        for overview in range(3):
            blocks = finer.reshape(len(finer) // 2, 2, -1, 2)
            finer = day.raster(name, overview_level=overview)
            np.testing.assert_array_equal(finer, np.fmax.reduce(blocks, axis=(1, 3)))
    assert set(np.unique(finer)) - {0} == {1, 5}


def test_tiles_that_are_left_out_read_as_no_data_and_not_as_a_score_of_zero(publish):
    day = publish([(140.5, 40.5, 0.3), (148.5, 40.5, 0.3)], {"a": WEST, "b": shapely.box(148, 40, 149, 41)})
    with rasterio.open(day.folder / "danger.tif") as raster:
        assert raster.get_tag_item("BLOCK_OFFSET_1_0", "TIFF", bidx=1) is None
    assert np.isnan(day.at("danger", 144.5, 40.5))


def test_rasters_are_north_up_on_mesh_lines_with_nodata_and_a_palette(publish):
    folder = publish([(140.5, 40.5, 0.0)]).folder
    with rasterio.open(folder / "danger.tif") as values, rasterio.open(folder / "danger_level.tif") as levels:
        assert (values.dtypes, levels.dtypes, levels.nodata) == (("float32",), ("uint8",), 0)
        assert np.isnan(values.nodata)
        assert (values.crs.to_epsg(), values.transform) == (6668, levels.transform)
        assert (values.transform.a, values.transform.e) == pytest.approx((1 / 80, -1 / 120))
        assert (values.transform.c * 80, values.transform.f * 120) == pytest.approx((11199, 4921))
        assert (levels.colormap(1)[0][:3], levels.colormap(1)[5]) == ((180, 180, 180), (215, 25, 28, 255))


def test_outside_japan_the_grid_is_utm_and_without_boundaries_there_is_no_mask(publish):
    day = publish([(-111.6, 40.6, 0.3)], areas={})
    with rasterio.open(day.folder / "danger_level.tif") as levels:
        assert (levels.crs.to_epsg(), levels.res) == (32612, (1000, 1000))
        assert (levels.read(1) == 4).sum() == pytest.approx(np.pi * 20**2, rel=0.02)
    assert not list(day.folder.parents[1].rglob("municipalities*"))


def test_a_cell_size_typed_in_degrees_is_refused(publish):
    with pytest.raises(InputError, match=r"cell_m under \[grid\] is in metres"):
        publish([(140.5, 40.5, 0.3)], grid={"cell_m": 0.01})


def test_geojson_follows_rfc_7946_and_levels_are_never_null(publish):
    day = publish([(140.123456789, 40.5, 0.1), (141.5, 40.5, None)])
    text = (day.folder / "municipalities.geojson").read_text()
    collection = json.loads(text, parse_constant=pytest.fail)
    assert "crs" not in collection
    assert '"danger":0.1,' in text
    assert all(
        shapely.geometry.shape(feature["geometry"]).exterior.is_ccw for feature in collection["features"]
    )
    assert "[140.123457,40.5]" in (day.folder / "stations.geojson").read_text()
    assert (day.areas["02202"]["danger"], day.areas["02202"]["danger_level"]) == (None, 0)
    assert gpd.read_file(day.folder / "municipalities.geojson")["danger_level"].dtype.kind == "i"


def test_names_stay_text_in_a_spreadsheet(publish):
    day = publish([(140.5, 40.5, 0.5)])
    for path in (day.folder / "municipalities.csv", day.folder.parents[1] / "winters/2024-25/issued.csv"):
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        assert set(pd.read_csv(path)["name"]) == {"'=cmd()"}
    assert day.areas["02201"]["name"] == "=cmd()"


def test_two_runs_give_the_same_bytes(publish):
    points = [(140.5, 40.5, 0.3), (141.5, 40.5, 0.01)]
    assert contents(publish(points).folder) == contents(publish(points, out="elsewhere").folder)
