import pandas as pd
import pytest

from geohaz.errors import InputError
from geohaz.inputs.accidents import read_accidents
from geohaz.inputs.boundaries import read_boundaries
from geohaz.inputs.feature_table import read_feature_table
from geohaz.inputs.places import Gazetteer
from geohaz.model.samples import BOOKKEEPING


@pytest.fixture(scope="module")
def japan(shared):
    return Gazetteer(read_boundaries(shared / "data/japan/municipalities-n03-2021.geojson.gz"))


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_text(text, encoding)
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize(
    ("text", "prefecture", "codes"),
    [
        ("弘前市", "", ["02202"]),
        ("青森県 弘前市", "", ["02202"]),
        ("弘前", "", ["02202"]),
        ("弘前市大字元寺町1", "", ["02202"]),
        ("南津軽郡藤崎町", "", ["02361"]),
        ("鯵ケ沢町", "", ["02321"]),
        ("十日町市本町", "", ["15210"]),
        ("札幌市 中央区", "", ["01101"]),
        ("札幌市", "", ["01100"]),
        ("中央区", "北海道", ["01101"]),
        ("池田町", "長野", ["20481"]),
        ("池田町", "", ["01644", "18382", "20481", "21404"]),
        ("北海道泊村", "", ["01403", "01696"]),
        ("秋田県弘前市", "", []),
        ("弘前市", "秋田県", []),
    ],
)
def test_place_names(japan, text, prefecture, codes):
    assert [place.code for place in japan.by_name(text, prefecture)] == codes


@pytest.mark.parametrize("text", ["02202", "2202", "022021"])
def test_codes_in_every_form(japan, text):
    assert [place.name for place in japan.by_code(text)] == ["弘前市"]


def test_a_japanese_list_as_excel_saves_it(saved):
    text = "雪害一覧\n番号,発生日,市町村,種別\n1,令和7年1月7日,弘前市,屋根\n2,2025/1/8,青森市,樹木\n"
    accidents = read_accidents(saved(text, "cp932"), categories=["屋根"])
    assert accidents.index.tolist() == [3, 4]
    assert accidents["date"].tolist() == [pd.Timestamp("2025-01-07"), pd.Timestamp("2025-01-08")]
    assert accidents[["station", "place", "wanted"]].values.tolist() == [
        ["", "弘前市", True],
        ["", "青森市", False],
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("date,lat,lon\n2025-01-07,140.4,40.6", {}, "row 2.*swapped"),
        ("date,lat,lon\n2025-01-07,40.6,", {}, "row 2.*both"),
        ("date,victims\n2025-01-07,1", {}, "needs a station"),
        ("date,place,category\n2025-01-07,弘前市,roof", {"categories": ["rooof"]}, "its own: roof"),
        ("date,place\n2025-01-07,弘前市", {"columns": {"station": "gauge"}}, "no 'gauge' column"),
    ],
)
def test_bad_accident_lists(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        read_accidents(saved(text), **options)


def test_a_feature_table_keeps_numbers_and_drops_text(saved):
    text = "Station;Date;Y;t;note;region\n007;2025/1/7;TRUE;1,5;mild;north\n007;2025/1/8;;;;north"
    table = read_feature_table(saved(text), label="y", spelt=["T"])
    assert table.columns.tolist() == ["station", "date", "y", "region", "T"]
    assert table.iloc[0].tolist() == ["007", pd.Timestamp("2025-01-07"), 1, "north", 1.5]
    assert table.iloc[1][["y", "T"]].isna().all()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,2025-01-07,2,1", "row 2: y '2' is not 0 or 1"),
        ("A,2025-01-07,0,1\nA,2025-01-08,0,2\nA,2025-01-09,0,l.5", "row 4: t 'l.5' is not a number"),
        (",2025-01-07,0,1", "row 2: station '' is empty"),
        ("A,2025-01-07,0,1e300", "too large"),
    ],
)
def test_bad_feature_tables(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_feature_table(saved(f"station,date,y,t\n{rows}"), label="y")


def test_a_saved_row_number_is_no_feature(tmp_path):
    (tmp_path / "a.csv").write_text(",station,date,fall,swe\n0,a,2025-01-07,1,300\n")
    assert read_feature_table(tmp_path / "a.csv", label="fall").columns.tolist() == [
        "station",
        "date",
        "fall",
        "swe",
    ]


def test_only_the_catalogues_bookkeeping_is_kept_from_a_model():
    assert sorted(BOOKKEEPING) == ["profile_step_h", "series_step_h", "snow_cover_fraction"]
