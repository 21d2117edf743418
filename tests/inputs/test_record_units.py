"""A record is read in the unit that it states, and refused in one that it cannot be in."""

import logging

import pytest

from geohaz.errors import InputError
from geohaz.inputs.swe import Conventions, read_records, read_sites

GHCN = "STATION,PRCP,SNWD,TAVG,WESD"


@pytest.fixture
def saved(tmp_path):
    def saved(header, *rows, name="a.csv"):
        """Three days, unless `rows` has more. The last row is repeated to fill them."""
        rows += rows[-1:] * (3 - len(rows))
        lines = [f"2025-01-{day:02},{row}\n" for day, row in enumerate(rows, 1)]
        (tmp_path / name).write_text(f"date,{header}\n" + "".join(lines), "utf-8")
        return tmp_path / name

    return saved


def second_day(path, units=None):
    day = read_records([path], Conventions(units)).sel(date="2025-01-02")
    return {name: day[name].item() for name in day.data_vars}


def test_a_unit_column_gives_each_row_its_unit(saved):
    cube = read_records([saved("SWE,SWE_units", "10,in", "25.4,cm", "0.254,Meters")])
    assert cube["swe"].values.tolist() == [[254, 254, 254]]


def test_one_column_of_units_serves_the_lengths(saved):
    assert second_day(saved("swe,depth,temp_c,units", "30,100,-4,cm")) == {
        "swe": 300, "snow_depth": 100, "air_temp": -4,
    }  # fmt: skip


def test_a_setting_for_silent_files_leaves_the_others_their_own_unit(saved):
    paths = [saved("SWE,SWE_units", "10,in"), saved("swe", "300", name="b.csv")]
    assert read_records(paths, Conventions("mm"))["swe"].values[:, 0].tolist() == [254, 300]


def test_a_sites_own_unit_must_not_contradict_its_record(saved, tmp_path):
    saved("swe_in", "10")
    (tmp_path / "sites.csv").write_text("site,swe_file,units\na,a.csv,mm\n")
    with pytest.raises(InputError, match="SWE is in in, but units is set to mm"):
        read_sites(tmp_path / "sites.csv")


def test_metres_are_a_unit(saved):
    values = second_day(saved("TAVG,SNWD,WTEQ,PRCPSA", "-4,1.8,0.62,0.005"), "m")
    assert values == {"swe": 620, "snow_depth": 180, "air_temp": -4, "precipitation": 5}


@pytest.mark.parametrize(
    ("row", "units"),
    [
        ('USS0011J57S,"   25","  508","  -35"," 1270"', None),
        ("USS0011J57S,25,508,-35,1270", "mm"),
        ("a,25,508,-35,1270", "ghcn"),
        ("USS0011J57S,2.5,508.0,-3.5,127.0", "mm"),
        ("USS0011J57S,0.0984,20.0,25.7,5.0", "in"),
    ],
)
def test_ghcn_is_read_alike_in_tenths_and_converted(row, units, saved):
    expected = {"swe": 127, "snow_depth": 50.8, "air_temp": -3.5, "precipitation": 2.5}
    assert second_day(saved(GHCN, row), units) == pytest.approx(expected, abs=1e-3)


def test_many_whole_values_show_ghcns_tenths_without_a_depth(saved):
    path = saved("STATION,WESD", *(f"USS0011J57S,{1270 + 25 * day}" for day in range(10)))
    assert second_day(path, "mm")["swe"] == 127


@pytest.mark.parametrize(
    ("header", "row", "units", "message"),
    [
        ("SWE,SWE_units", "24,in", "mm", "SWE is in in, but units is set to mm"),
        ("SWE,SWE_units", "24,furlong", None, "row 2: SWE_units 'furlong' is no unit"),
        ("swe_mm,swe_units", "24,in", None, "row 2: swe_units 'in' contradicts"),
        ("WTEQ,SNWD", "0.62,1.8", "mm", "likely in metres"),
        ("WTEQ", "0.6", "mm", "likely in metres"),
        ("WTEQ", "0.6198", "in", "likely in metres"),
        ("WTEQ", "0.62", "cm", "likely in metres"),
        ("WTEQ", "620", "in", "15,748 mm or more. It is likely in mm"),
        ("WTEQ", "620", "m", "likely in mm"),
        ("swe,depth", "620,180", "mm", "3,444 kg/m³.*'depth' in cm"),
        ("swe_mm,depth_cm", "0.62,180", None, "'swe_mm' in metres"),
        ("swe,temp", "24.1,28", "mm", "28 °C, with snow on the ground. It is likely in °F"),
        ("swe,temp", "300,268", "mm", "likely in kelvin"),
        ("swe_mm,cloud", "300,75", None, "likely in pct"),
        ("STATION,WESD", "USS0011J57S,1270", "mm", "may be in GHCN's native tenths"),
        ("STATION,WESD", "USS0011J57S,127.5", "ghcn", "row 2: WESD '127.5' has decimals"),
    ],
)
def test_a_unit_that_cannot_be_right_is_refused_with_the_likely_one(header, row, units, message, saved):
    with pytest.raises(InputError, match=message):
        second_day(saved(header, row), units)


@pytest.mark.parametrize(("cell", "units"), [("0.1", "in"), ("0.254", "cm"), ("2.5", "mm"), ("2.54", "mm")])
def test_the_first_snow_of_a_winter_is_not_taken_for_metres(cell, units, saved):
    assert second_day(saved("swe", cell), units)["swe"] == pytest.approx(2.5, abs=0.05)


def test_the_mean_temperature_is_found_among_others(saved):
    path = saved("swe,temperature_max,temperature_min,temperature_mean", "400,0,-8,-4")
    assert second_day(path, "mm")["air_temp"] == -4


def test_weather_columns_that_are_passed_over_are_named(saved, caplog):
    with caplog.at_level(logging.INFO, "geohaz"):
        second_day(saved("swe_mm,Tair,wind_speed,county", "400,-4,3,x"))
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]
    assert "Tair" in caplog.messages[0] and caplog.messages[1].endswith(": wind_speed")


@pytest.mark.parametrize(("zone", "day"), [(None, "2025-01-06"), ("Asia/Tokyo", "2025-01-07")])
def test_a_time_in_utc_is_dated_in_the_given_zone_or_else_the_sites(zone, day, tmp_path):
    (tmp_path / "a.csv").write_text("datetime,swe_mm\n2025-01-07 03:00:00+00:00,300\n")
    (tmp_path / "sites.csv").write_text("site,lat,lon,swe_file\na,40.6,-111.6,a.csv\n")
    cube = read_sites(tmp_path / "sites.csv", Conventions(time_zone=zone))
    assert cube["swe"].sel(date=day).item() == 300
