"""Which files are stations, and what they are called."""

import pandas as pd
import pytest

from geohaz.errors import InputError
from geohaz.snowpack.features import read_features, read_headers
from geohaz.snowpack.folder import find_runs
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.slopes import without_virtual_slopes
from tests.snowpack.texts import profiles, smet, write

FLAT, SLOPE = smet({"SWE": 250}, slope_angle=0), smet({"SWE": 520}, slope_angle=38)
ELSEWHERE = smet({"SWE": 10}, longitude=141, slope_angle=0)
FORCING = smet({"TA": 270})
MADE_UP = smet({"SWE": 1}, source="made-up")


def loads(folder, **options):
    return read_features(folder, **options)["swe"].to_series().droplevel(1).dropna().to_dict()


@pytest.mark.parametrize(
    ("flat", "slope"),
    [("DAV", "DAV1"), ("DAV_exp", "DAV4_exp"), ("MST96", "MST963"), ("town", "north/town_roof")],
)
def test_the_flat_field_is_read_and_its_slopes_are_named(flat, slope, tmp_path, caplog):
    write(tmp_path, {f"{flat}.smet": FLAT, f"{slope}.smet": SLOPE})
    assert loads(tmp_path) == {flat: 250}
    assert caplog.messages == [f"Virtual slopes are left out, and their flat field is mapped: {slope}."]
    assert read_headers(tmp_path).index.tolist() == [flat]


def test_a_slope_under_the_flat_fields_id_is_left_out_too(tmp_path):
    write(tmp_path, {"7_flat.smet": FLAT, "7_north.smet": SLOPE})
    assert loads(tmp_path, known_ids=["7"]) == {"7": 250}


def test_a_slope_is_known_from_the_profiles_header(tmp_path):
    steep = profiles([1] * 24).replace("Altitude", "SlopeAngle= 38.00\nAltitude")
    write(tmp_path, {"a.smet": FLAT, "a_n.smet": smet({"SWE": 520}), "a_n.pro": steep})
    assert loads(tmp_path) == {"a": 250}


def test_where_no_slope_is_stated_the_name_and_position_show_it(tmp_path):
    texts = {
        "A.smet": smet({"SWE": 1}),
        "A1.smet": smet({"SWE": 2}),
        "A2.smet": smet({"SWE": 3}, latitude=41),
    }
    assert loads(write(tmp_path, texts)) == {"A": 1, "A2": 3}


def test_a_lone_sloped_station_stays_with_a_note(tmp_path, caplog):
    assert loads(write(tmp_path, {"A.smet": ELSEWHERE, "A1.smet": SLOPE})) == {"A": 10, "A1": 520}
    assert "not level ground: A1" in caplog.text


def test_several_slopes_without_a_flat_field_are_not_averaged(tmp_path):
    write(tmp_path, {"A1.smet": SLOPE, "A3.smet": SLOPE})
    with pytest.raises(InputError, match="A1, A3 are several slopes"):
        without_virtual_slopes(find_runs(tmp_path), {}, for_map=True)
    selection = without_virtual_slopes(find_runs(write(tmp_path, {"B.smet": ELSEWHERE})), {}, for_map=True)
    assert (list(selection.runs), selection.left_out) == (["B"], ["A1", "A3"])
    assert "no flat field" in selection.notes[0]


def test_a_slope_does_not_stand_in_for_an_unreadable_flat_field(tmp_path):
    assert loads(write(tmp_path, {"A.smet": "", "A1.smet": SLOPE, "B.smet": ELSEWHERE})) == {"B": 10}


def test_a_slope_of_another_name_is_left_off_a_map_unless_the_table_puts_it_elsewhere(tmp_path):
    runs = find_runs(write(tmp_path, {"town.smet": FLAT, "roof.smet": SLOPE}))
    assert loads(tmp_path) == {"town": 250, "roof": 520}
    assert without_virtual_slopes(runs, {}, for_map=True).left_out == ["roof"]
    assert without_virtual_slopes(runs, {"town": (140, 40), "roof": (141, 40)}, for_map=True).left_out == []


def table(**positions):
    rows = {station: (station.upper(), lon, lat, 5.0) for station, (lon, lat) in positions.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["name", "lon", "lat", "alt_m"])


def test_a_table_gives_ids_names_and_positions_and_other_runs_keep_their_own(tmp_path):
    write(tmp_path, {"a_res.smet": FLAT, "b.smet": ELSEWHERE})
    cube = read_features(str(tmp_path), stations=table(a=(139, 38), c=(139, 39)))
    assert cube["name"].to_series().to_dict() == {"a": "A", "b": "b"}
    assert cube["lon"].values.tolist() == [139, 141]


def test_a_table_gives_the_default_time_zone(tmp_path):
    write(tmp_path, {"a.smet": smet({"SWE": 1}, tz=0)})  # a whole day in London, and none in Aomori
    cube = read_features(tmp_path, stations=table(a=(0, 51.5)))
    assert cube["date"].dt.day.values.tolist() == [7]


def test_a_slope_that_the_table_puts_elsewhere_is_a_station(tmp_path):
    write(tmp_path, {"A.smet": FLAT, "A1.smet": SLOPE})
    assert loads(tmp_path, stations=table(A=(140, 40), A1=(141, 40))) == {"A": 250, "A1": 520}
    assert loads(tmp_path, stations=table(A=(140, 40))) == {"A": 250}


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        (("*_res.*",), ["2024/a_res", "b_res"]),
        (("a_*",), ["2024/a_res", "a_warm"]),
        (("2024/*", "b_res.met"), ["2024/a_res", "b_res"]),
    ],
)
def test_a_pattern_fits_a_name_or_a_path(pattern, keys, tmp_path):
    write(tmp_path, dict.fromkeys(["2024/a_res.met", "a_warm.met", "b_res.met.gz"], ""))
    assert sorted(run.key for runs in find_runs(tmp_path, None, pattern).values() for run in runs) == keys


def test_a_pattern_can_choose_a_slope(tmp_path):
    write(tmp_path, {"A.smet": FLAT, "A1.smet": SLOPE})
    assert loads(tmp_path, settings=ReadSettings(pattern=("A1.*",))) == {"A1": 520}


def test_a_pattern_that_fits_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"fits the pattern 'B\*'.* such as 'A.smet'"):
        read_headers(write(tmp_path, {"A.smet": FLAT}), pattern=("A*", "B*"))


def test_forcing_beside_output_is_passed_over_quietly(tmp_path, caplog):
    write(tmp_path, {"A_res.smet": FLAT, "A_res_forcing.smet": FORCING, "B_forcing.smet": ELSEWHERE})
    assert loads(tmp_path, known_ids=["A", "B"]) == {"A": 250, "B": 10}
    assert not caplog.messages


def test_forcing_alone_is_refused_as_what_it_is(tmp_path):
    with pytest.raises(InputError, match="weather input"):
        read_features(write(tmp_path, {"A_res_forcing.smet": FORCING}))


def test_a_folder_without_a_whole_day_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"has a whole day\. A day needs 80 %"):
        read_features(write(tmp_path, {"A.smet": smet({"SWE": 1}, 5)}))


def test_a_file_without_a_whole_day_is_named_beside_others(tmp_path, caplog):
    write(tmp_path, {"A.smet": smet({"SWE": 1}, 5), "B.smet": ELSEWHERE, "B.pro": profiles([1] * 5)})
    assert loads(tmp_path) == {"B": 10}
    assert "Station A: there is no whole day in the time series" in caplog.text
    assert "Station B: there is no whole day in the profiles" in caplog.text


@pytest.mark.parametrize("only", [None, ["A"]])
def test_made_up_and_real_stations_make_no_cube(only, tmp_path):
    with pytest.raises(InputError, match="A is made-up data and B is not"):
        read_features(write(tmp_path, {"A.smet": MADE_UP, "B.smet": ELSEWHERE}), only=only)


def test_a_made_up_series_does_not_cover_real_profiles(tmp_path):
    with pytest.raises(InputError, match=r"A\.smet is made-up data and .*A\.pro is not"):
        read_features(write(tmp_path, {"A.smet": MADE_UP, "A.pro": profiles([1] * 24)}))


@pytest.mark.parametrize(("text", "made_up"), [(MADE_UP, 1), (FLAT, 0)], ids=["made up", "real"])
def test_a_cube_says_whether_it_is_made_up(text, made_up, tmp_path):
    assert read_features(write(tmp_path, {"A.smet": text, "B.smet": ""})).attrs["made_up"] == made_up


JAPANESE = ["野辺地町", "むつ", "森", "鰺ヶ沢", "ｱｵﾓﾘ", "ﾅｶﾞｲ", "AMeDAS青森", "峠A", "酸ケ湯"]
WESTERN = ["Davos", "Kühroint", "Säntis", "Ål", "Pyhäjärvi", "Évolène", "Sodankylä", "Alp 38°"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [(name, "utf-8") for name in [*JAPANESE, *WESTERN, "Шамони"]]
    + [(name, "cp932") for name in JAPANESE]
    + [(name, "latin-1") for name in WESTERN],
)
def test_a_short_name_is_decoded_rightly(name, encoding, tmp_path):
    (tmp_path / "a.smet").write_bytes(smet({"SWE": 1}, station_name=name).encode(encoding))
    assert read_headers(tmp_path)["name"].item() == name
