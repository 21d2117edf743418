import numpy as np
import pandas as pd
import pytest
import rasterio
from affine import Affine

from geohaz.errors import InputError
from geohaz.layers.registry import SNOW_LOAD
from geohaz.scheme import LOAD_COLOURS
from geohaz.spatial.summary import cell_values
from geohaz.spatial.validation import interpolation_errors, leave_one_out
from tests.products.gis import small


def on_a_meridian(north_km, alt_m):
    return pd.DataFrame({"lon": 140.0, "lat": 40 + np.array(north_km) / 111.035, "alt_m": alt_m})


def test_a_station_is_estimated_from_the_others_only():
    estimates = leave_one_out(on_a_meridian([0, 1, 2, 100], 0.0), np.array([[999.0, 10, 60, 5]]))
    assert estimates["nearest"][0, 0] == 10
    assert estimates["idw"][0, 0] == pytest.approx((10 + 60 / 4) / (1 + 1 / 4), rel=1e-4)
    assert all(np.isnan(estimate[0, 3]) for estimate in estimates.values())


def test_height_lowers_a_weight_without_shortening_the_reach():
    stations = on_a_meridian([0, 19, -19], [0, 0, 190.0])
    estimate = leave_one_out(stations, np.array([[0.0, 30, 90]]))["height_aware"]
    assert estimate[0, 0] == pytest.approx((30 + 90 / 2) / (1 + 1 / 2), rel=1e-3)


def test_methods_are_compared_on_the_same_cases():
    stations = on_a_meridian([0, 2, 1], [0, 0, 900.0])
    errors = interpolation_errors(stations, np.array([[90.0, 110, 800]]), scheme=LOAD_COLOURS)
    assert errors["cases"].tolist() == [2, 2, 2]  # nothing at its height can estimate the mountain gauge
    assert errors["answered_share"].tolist() == pytest.approx([1, 1, 2 / 3])
    assert errors.loc["nearest", ["mae", "bias", "too_low_share"]].tolist() == [700, 700, 0]
    assert errors.loc["height_aware", ["mae", "bias", "too_low_share"]].tolist() == pytest.approx(
        [20, 0, 0.5]
    )


def test_without_heights_there_is_no_height_aware_method():
    errors = interpolation_errors(on_a_meridian([0, 1], np.nan), np.array([[1.0, 3]]))
    assert errors["mae"].to_dict() == pytest.approx({"nearest": 2, "idw": 2})


def terrain(path, heights_m):
    """Strips of 0.1 degrees from 139.9 E: the sea, West, Middle, East and so on."""
    place = {"crs": "EPSG:4326", "transform": Affine(0.1, 0, 139.9, 0, -1, 40.5), "nodata": -1}
    with rasterio.open(path, "w", "GTiff", len(heights_m), 1, 1, dtype="int16", **place) as raster:
        raster.write(np.array([heights_m], dtype="int16"), 1)
    return path


def loads_in(area, elevation):
    region = small.publication(elevation=elevation).region
    cells = cell_values(region, SNOW_LOAD, np.array([50, 50, 900, 50], dtype="float32"))
    return cells[region.member_cells[region.member_areas == area]]


def test_a_mountain_gauge_does_not_paint_the_town_below(tmp_path):
    plateau = terrain(tmp_path / "dem.tif", [-1, -1, 900, *[-1] * 10])  # mostly sea, as islands are
    assert loads_in(0, None).max() > 400
    assert set(loads_in(0, plateau)) == {50}


def test_ground_beyond_the_raster_is_not_taken_for_sea_level(tmp_path):
    short = terrain(tmp_path / "dem.tif", [0, 0, 900])
    np.testing.assert_equal(loads_in(2, short), loads_in(2, None))


def test_a_raster_of_somewhere_else_is_refused(tmp_path):
    with pytest.raises(InputError, match="covers under half"):
        loads_in(0, terrain(tmp_path / "dem.tif", [0]))
