"""Codes identify, no municipality vanishes without a word, and a file's coordinate system is heeded."""

import geopandas as gpd
import pytest
import shapely

from geohaz.errors import InputError
from geohaz.inputs.boundaries import read_boundaries

SQUARES = [shapely.box(140, 38 + north, 141, 39 + north) for north in range(3)]


@pytest.fixture
def saved(tmp_path):
    def saved(shapes=SQUARES, file="a.gpkg", crs=6668, **columns):
        gpd.GeoDataFrame(columns, geometry=shapes[: len(columns["name"])], crs=crs).to_file(tmp_path / file)
        return tmp_path / file

    return saved


@pytest.mark.parametrize(
    "labels", [{"name": ["北", "南"]}, {"name": ["池田", "池田"], "pref": ["甲県", "乙県"]}]
)
def test_different_places_that_share_a_code_are_refused(labels, saved):
    with pytest.raises(InputError, match=r"feature 1\) and .* feature 2\) share the code '201'"):
        read_boundaries(saved(code=["201", "201"], **labels))


def test_a_code_shared_between_files_is_refused_too(saved):
    with pytest.raises(InputError, match="share the code"):
        read_boundaries([saved(file=f"{name}.gpkg", code=["7"], name=[name]) for name in "ab"])


def test_a_prefecture_number_completes_a_code_that_repeats(saved):
    areas = read_boundaries(saved(code=[201, 201], KEN=[2, 5], name=["北", "南"]))
    assert areas.set_index("code")["name"].to_dict() == {"02201": "北", "05201": "南"}


def test_parts_of_one_place_are_joined_whatever_their_spelling(saved):
    areas = read_boundaries(saved(code=["02411"] * 3, name=["六ケ所村", "六ヶ所村", ""]))
    assert (areas["name"].item(), areas.geometry.item().area) == ("六ケ所村", pytest.approx(3))


@pytest.mark.parametrize("placeholder", ["0", "00000", "-", "NA", "999", "99999", "-1", ""])
def test_a_placeholder_is_no_code_and_its_places_are_named(placeholder, saved):
    areas = read_boundaries(saved(code=["2201", placeholder, placeholder], name=["北", "中", "南"]))
    assert areas["code"].tolist() == ["02201"]
    assert "中 (a.gpkg, feature 2); 南" in areas.attrs["problems"][0]


@pytest.mark.parametrize("codes", [["0", "1"], ["NA", "RM"], ["998", "999"]])
def test_a_real_code_may_look_like_a_placeholder(codes, saved):
    assert read_boundaries(saved(code=codes, name=["a", "b"]))["code"].tolist() == codes


def test_a_municipality_without_a_shape_is_named_but_a_lost_islet_is_not(saved):
    path = saved([SQUARES[0], None, None], code=["02201", "02201", "02301"], name=["北市", "北市", "小町"])
    attrs = read_boundaries(path).attrs
    (problem,) = attrs["problems"]
    assert "02301 小町" in problem and "北市" not in problem and problem in attrs["notes"]


def test_degrees_labelled_as_metres_are_refused_until_crs_is_set(saved):
    path = saved(crs=3857, code=["02201"], name=["北"])
    with pytest.raises(InputError, match=r"look like degrees\. Set crs"):
        read_boundaries(path)
    assert read_boundaries(path, crs="EPSG:4326").total_bounds.tolist() == [140, 38, 141, 39]


def test_a_crs_that_contradicts_the_file_is_refused(saved):
    path = saved(code=["02201"], name=["北"])
    assert len(read_boundaries(path, crs="EPSG:4326")) == 1
    with pytest.raises(InputError, match=r"states the coordinate system JGD2011, but crs .* says Tokyo"):
        read_boundaries(path, crs="EPSG:4301")


def test_geojson_states_no_datum_so_the_job_may(saved):
    path = saved(file="a.geojson", crs=4326, code=["02201"], name=["北"])
    assert read_boundaries(path, crs="EPSG:4301").total_bounds[1] == pytest.approx(38.003, abs=5e-4)
