from dataclasses import replace
from datetime import date

import numpy as np
import pyogrio
import pytest
import rasterio
import xarray as xr
from matplotlib.text import Text
from PIL import Image

from geohaz.errors import InputError
from geohaz.layers.registry import DANGER, SNOW_LOAD
from geohaz.products.content import Presentation
from geohaz.products.export import lettering
from geohaz.products.export.bulletin import CREDITS_ELSEWHERE, bulletin_figure, write_bulletin
from geohaz.products.export.geopackage import write_geopackage
from geohaz.products.export.gridded import write_gridded
from geohaz.products.export.peak import peak_levels
from tests.products.gis import small
from tests.products.gis.small import NAN

WRITERS = {".gpkg": write_geopackage, ".nc": write_gridded, ".png": write_bulletin}


def pairs(publication, *arguments, **options):
    return [(publication, day) for day in small.mapped_days(publication, *arguments, **options)]


@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("suffix", WRITERS)
def test_an_export_is_repeatable_and_says_that_it_is_made_up(suffix, boundaries, tmp_path):
    days = pairs(small.publication(boundaries=boundaries, made_up=True), dry_snow=True)
    one, other = tmp_path / f"one{suffix}", tmp_path / f"other{suffix}"
    WRITERS[suffix](one, days)
    WRITERS[suffix](other, days)
    assert one.read_bytes() == other.read_bytes()
    assert b"Made-up data" in one.read_bytes()


def test_the_geopackage_has_a_row_for_each_day_and_place(tmp_path):
    path = tmp_path / "days.gpkg"
    write_geopackage(path, pairs(small.publication(), {date(2024, 12, 31): [NAN] * 4} | small.SCORES))
    west = pyogrio.read_dataframe(path, layer="municipalities", where="code = '02201'").sort_values("date")
    assert west["date"].dt.day.tolist() == [31, 1, 2, 4]
    np.testing.assert_equal(west["danger"].to_numpy(), [NAN, 0.02, 0.05, 0.4])
    assert west["danger_level"].tolist() == [0, 1, 2, 4]
    assert west["danger_station"].tolist()[1:] == ["w1"] * 3
    assert west.geom_equals(small.AREAS.geometry[0]).all()
    stations = pyogrio.read_dataframe(path, layer="stations", where="date = '2025-01-04'")
    assert stations["status"].tolist() == ["ok", "ok", "missing", "ok"]


@pytest.mark.parametrize("crs", [None, "EPSG:6691"])
def test_gdal_and_xarray_find_each_station_in_its_cell(crs, tmp_path):
    path, publication = tmp_path / "days.nc", small.publication(crs=crs, load=True)
    write_gridded(path, pairs(publication, forecast_from=date(2025, 1, 4), dry_snow=True))
    grid = publication.region.grid
    with rasterio.open(f'netcdf:"{path}":danger') as raster:
        assert raster.crs.to_epsg() == grid.crs.to_epsg()
        assert raster.transform.almost_equals(grid.transform)
        at_w1 = raster.read().reshape(3, -1)[:, grid.cell_of([140.021], [40.051])[0]]
        assert at_w1.tolist() == np.float32([0.02, 0.05, 0.4]).tolist()
    with xr.open_dataset(path) as days:
        assert days["time"].dt.day.values.tolist() == [1, 2, 4]
        assert days["forecast"].values.tolist() == [0, 0, 1]
        assert np.array_equal(days["danger_level"], DANGER.scheme.levels(days["danger"]))
        assert days["danger_level"].attrs["flag_meanings"].split()[:2] == ["no_data", "very_low"]
        assert np.array_equal(days["dry_snow_unassessed"], days["danger_level"] == 1)


def test_winters_that_do_not_fit_one_file_are_refused(tmp_path):
    fine = pairs(small.publication())
    with pytest.raises(InputError, match="extent"):
        write_gridded(tmp_path / "a.nc", fine + pairs(small.publication(cell_m=2000)))
    with pytest.raises(InputError, match="layers change on 2025-01-01"):
        peak_levels([*fine, (replace(fine[0][0], layers=(SNOW_LOAD,)), fine[0][1])])


@pytest.mark.parametrize(
    ("west_scores", "level"), [([0, 0, 0], 1), ([0, NAN, 0], 0), ([NAN, 0, 0], 0), ([0, NAN, 0.05], 2)]
)
def test_a_range_is_green_only_if_every_day_was(west_scores, level):
    scores = {date(2025, 1, day + 1): [score, NAN, NAN, NAN] for day, score in enumerate(west_scores)}
    assert peak_levels(pairs(small.publication(), scores)).layers["danger"].level[0] == level


def test_a_peak_is_an_estimate_only_if_no_station_of_its_own_reached_it():
    peak = peak_levels(pairs(small.publication())).layers["danger"]
    assert peak.level.tolist() == [4, 5, 5, 0]
    assert peak.estimated.tolist() == [False, False, True, False]


def test_the_picture_fills_areas_with_their_levels_colours(tmp_path):
    write_bulletin(tmp_path / "map.png", pairs(small.publication(), {date(2025, 1, 1): [0.02, 0, 0.41, 0]}))
    with Image.open(tmp_path / "map.png") as image:
        counts = {"#{:02x}{:02x}{:02x}".format(*rgba): count for count, rgba in image.getcolors(1 << 20)}
    beyond_legend = [level for level, colour in enumerate(DANGER.scheme.palette) if counts[colour] > 2000]
    assert beyond_legend == [0, 1, 5]


@pytest.mark.filterwarnings("error:Glyph")
def test_without_a_japanese_font_the_picture_is_in_english(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(lettering, "JAPANESE_FONTS", ())
    presentation = Presentation(language="ja", credits=("気象庁", "USGS"))
    days = pairs(small.publication(made_up=True, presentation=presentation), forecast_from=date(2025, 1, 4))
    write_bulletin(tmp_path / "map.png", days)
    with Image.open(tmp_path / "map.png") as image:
        assert image.text["Copyright"] == "気象庁\nUSGS"
    assert "No Japanese font" in caplog.text
    figure = bulletin_figure(peak_levels(days), lettering.installed_lettering("ja"))
    text = "\n".join(label.get_text() for label in figure.findobj(Text))
    for expected in ("Made-up", "2025-01-01 – 2025-01-04", "forecast", "no data", "USGS", CREDITS_ELSEWHERE):
        assert expected in text
