import numpy as np
import pandas as pd
import pytest

from geohaz.errors import InputError
from geohaz.inputs.boundaries import merge_wards, read_boundaries
from geohaz.inputs.population import read_population


@pytest.fixture
def read(tmp_path):
    def read(text, codes, encoding="utf-8", **options):
        (tmp_path / "people.csv").write_text(text, encoding=encoding)
        return read_population(tmp_path / "people.csv", pd.DataFrame({"code": codes}), **options).tolist()

    return read


def test_the_census_counts_everyone_once_with_wards_apart_or_merged(shared):
    wards = read_boundaries(shared / "data/japan/municipalities-n03-2021.geojson.gz")
    for areas in (wards, merge_wards(wards)):
        people = read_population(shared / "data/japan/population-census-2020.csv", areas)
        assert people.sum() == 126_146_099
        assert np.isnan(people["07546"])  # printed as a dash


@pytest.mark.parametrize(
    "codes",
    [
        ("02201", "13101"),
        ("2201", "13101"),
        ("022012", "131016"),
        ("22012", "131016"),
        ("２２０１", "13101.0"),
    ],
)
def test_codes_are_read_as_people_save_them(read, codes):
    text = '人口一覧\n\n団体コード,人口\n{},"275,192"\n{},66680\n'.format(*codes)
    assert read(text, ["02201", "13101"], "cp932") == [275_192, 66_680]


def test_the_column_shows_whether_12203_is_ichikawa_or_shibetsu(read):
    known = ["01202", "01220", "12203", "12204"]
    five_digits = read("code,population\n1202,1\n12203,2\n12204,3\n", known)
    six_digits = read("code,population\n12025,1\n12203,2\n122041,3\n", known)
    np.testing.assert_equal(five_digits, [1, np.nan, 2, 3])
    np.testing.assert_equal(six_digits, [1, 2, np.nan, 3])


def test_wards_add_up_to_a_merged_city_that_has_no_row(read):
    text = "code,population\n14101,1\n14118,2\n14131,10\n14137,20\n22138,100\n22140,200\n"
    assert read(text, ["14100", "14130", "22130"]) == [3, 30, 300]


def test_other_countries_codes_and_named_columns(read):
    columns = {"code": "Gemeinde", "population": "Einwohner"}
    assert read("Gemeinde;Einwohner\n261;421.878\nGR7;10\n", ["0261", "GR7"], columns=columns) == [
        421_878,
        10,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("code,population\n02201,5\n02201,6\n", "row 3: code '02201' is listed again"),
        ("code,population\n02201,-5\n", "row 2: population '-5' is negative"),
        ("code,population\n02201,many\n", "row 2: population 'many' is not a number"),
        ("code,population\n13101,5\n", "no population for any mapped municipality"),
        ("code,population\n", "no population for any mapped municipality"),
        ("name,population\n青森市,5\n", "has no 'code' column"),
    ],
)
def test_bad_tables_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, ["02201"])
