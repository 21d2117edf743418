"""Positions and heights, as stations, sites and accident lists write them."""

import pytest

from geohaz.errors import InputError
from geohaz.inputs.accidents import read_accidents
from geohaz.inputs.stations import read_stations
from geohaz.inputs.swe import read_sites


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="a.csv"):
        (tmp_path / name).write_text(text + "\n", "utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    ("cell", "degrees"),
    [
        ("40度30分36秒", 40.51),
        ("北緯４０度３０．６分", 40.51),
        ("40°30′36″N", 40.51),
        ("40º 30’ 36.0” S", -40.51),
        ("S 40°30'36''", -40.51),
        ("40°30'36S", -40.51),
        ("40d30m36s", 40.51),
        ("40d30m36sS", -40.51),
        ("40:30:36", 40.51),
        ("40 30 36 s", -40.51),
        ("40,51°", 40.51),
        ("40.51S", -40.51),
        ("-0°30′", -0.5),
    ],
)
def test_a_latitude_may_be_in_degrees_minutes_and_seconds(cell, degrees, saved):
    stations = read_stations(saved(f"id\tlat\tlon\na\t{cell}\t140\nb\t41.5\t140"))
    assert stations["lat"].tolist() == [degrees, 41.5]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("40°61′", "minutes or seconds"),
        ("40.5°30′", "minutes or seconds"),
        ("40°30′E", "look swapped"),
        ("-40°N", "disagree"),
        ("north", "Write decimal degrees"),
    ],
)
def test_an_angle_that_cannot_be_right_is_refused(cell, message, saved):
    with pytest.raises(InputError, match=f"row 2: lat .*{message}"):
        read_stations(saved(f"id,lat,lon\na,{cell},140"))


def test_sites_and_accidents_read_angles_too(saved):
    saved("date,swe_mm\n2025-01-07,1", "record.csv")
    path = saved("site,date,lat,lon,swe_file\na,2025-01-07,40°30′N,111°15′W,record.csv")
    assert read_sites(path)["lon"].item() == read_accidents(path)["lon"].item() == -111.25


def test_an_accident_in_utc_falls_on_its_local_date(saved):
    assert read_accidents(saved("date,lat,lon\n2025-01-06T22:00Z,40.8,140.7"))["date"].item().day == 7


@pytest.mark.parametrize(
    ("text", "crs", "columns"),
    [
        ("id,X,Y\na,55514,0", "EPSG:6678", {}),
        ("id,Y座標,X座標\na,0,55514", "EPSG:6678", {}),
        ("id,easting,northing\na,0,55514", "EPSG:6678", {}),
        ("id,X,Y\na,0,55514", "EPSG:6678", {"lon": "X", "lat": "Y"}),
        ("id,X,Y\na,485878,4483268", "EPSG:6691", {}),
        ("id,X,Y\na,140.8333,40.5", "EPSG:6668", {}),
    ],
)
def test_x_and_y_are_the_axes_that_the_coordinate_system_calls_so(text, crs, columns, saved):
    station = read_stations(saved(text), crs=crs, columns=columns).loc["a"]
    assert (station["lon"], station["lat"]) == pytest.approx((140.8333, 40.5), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [("id,lon,lat\na,140.8,40.5", "hold degrees"), ("id,X,Y\na,0,-200000", "the other way round they fit")],
)
def test_positions_that_contradict_the_coordinate_system_are_refused(text, message, saved):
    with pytest.raises(InputError, match=message):
        read_stations(saved(text), crs="EPSG:6678")


@pytest.mark.parametrize(
    ("header", "cells"), [("elevation (ft)", "1000"), ("alt", "1000 ft"), ("alt,alt_units", "1000,feet")]
)
def test_heights_stated_in_feet_become_metres(header, cells, saved):
    assert read_stations(saved(f"id,lat,lon,{header}\na,40,-111,{cells}"))["alt_m"].item() == 304.8


def test_a_height_above_any_ground_is_refused(saved):
    with pytest.raises(InputError, match=r"row 2: .* in feet"):
        read_stations(saved("id,lat,lon,elevation\na,40,-111,9640"))
