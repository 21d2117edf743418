import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from geohaz.errors import InputError
from geohaz.model.labelling.labels import label_cube
from tests.model import made_up

WET_DAYS = [3, 6]


@pytest.fixture
def cube():
    """Ten days from 1 December. The 4th and the 7th are wet; on the others the peak is exactly 2 %."""
    cube = made_up.cube(stations=4, days=10)
    cube["top15_lwc_peak"][:] = 2.0
    cube["top15_lwc_peak"][:, WET_DAYS] = 2.1
    return cube


def rows(days, **columns):
    return pd.DataFrame({"date": [f"2020-12-{day:02d}" for day in days], **columns})


def pattern(samples):
    """One character a day: ! dangerous, . safe, ? unknown."""
    return "".join(samples.days["label"].map({1: "!", 0: "."}).fillna("?"))


def test_days_before_an_accident_are_safe_and_later_ones_unknown(cube):
    labelled = label_cube(cube, rows([4], station="S1"))
    assert pattern(labelled.samples["danger"]) == "...!??????"
    assert pattern(labelled.samples["danger_dry"]) == ""


def test_with_several_accidents_no_day_counts_twice_or_both_ways(cube):
    labelled = label_cube(cube, rows([7, 4, 4, 5], station="S1"))
    assert labelled.outcomes["outcome"].tolist() == ["wet", "wet", "repeat", "dry"]
    assert pattern(labelled.samples["danger"]) == "...!?.!???"
    assert pattern(labelled.samples["danger_dry"]) == "...?!?????"


def test_safe_days_stay_within_the_accidents_winter():
    cube = made_up.cube(stations=1, days=10, first="2020-09-27").assign(top15_lwc_peak=lambda c: c["swe"])
    samples = label_cube(cube, pd.DataFrame({"date": ["2020-10-03"], "station": "S0"})).samples["danger"]
    assert pattern(samples) == "..!???"


def test_an_incomplete_day_is_not_a_safe_day(cube):
    cube["profile_step_h"][1, 0] = np.nan
    assert pattern(label_cube(cube, rows([4], station="S1")).samples["danger"]) == "..!??????"


def test_the_nearest_station_that_reported_hourly_that_day_is_used(cube):
    cube["series_step_h"][0] = 24
    cube["series_step_h"][3, 3] = np.nan
    outcomes = label_cube(cube, rows([4, 4, 7, 7], lon=140.0, lat=[40.01, 40.29, 40.29, 40.6])).outcomes
    assert outcomes["station"].tolist() == ["S1", "S2", "S3", ""]
    assert outcomes["distance_km"][:3].tolist() == [10.0, 10.0, 1.1]
    assert outcomes["reason"][3] == "no hourly station lies within 20 km"


def test_every_row_that_is_left_out_says_why(cube):
    cube["swe"][0, 1] = cube["snow_depth"][0, 1] = 0
    cube["top15_lwc_peak"][0, 1] = np.nan
    accidents = rows([2, 20, 4, 4, 4], station=["S0", "S0", "X", "", "S0"], wanted=[True] * 4 + [False])
    assert label_cube(cube, accidents).outcomes["reason"].tolist() == [
        "no snow is modelled on its day",
        "no hourly output covers its day",
        "its station has no SNOWPACK output",
        "it has no location",
        "its category was not asked for",
    ]


def areas(*records):
    columns = ["code", "name", "prefecture", "county", "geometry"]
    return gpd.GeoDataFrame(records, columns=columns, crs=4326).assign(city="")


def test_a_town_prefers_its_namesake_to_the_station_at_its_centre(cube):
    town = areas(("02202", "弘前市", "青森県", "", shapely.box(139.9, 39.95, 140.1, 40.25)))
    accidents = rows([4], place="弘前市")
    assert label_cube(cube, accidents, municipalities=town).outcomes["station"][0] == "S1"
    named = cube.assign_coords(name=("station", ["弘前", "岳", "黒石", "青森"]))
    assert label_cube(named, accidents, municipalities=town).outcomes["station"][0] == "S0"


def test_an_ambiguous_name_lists_its_candidates(cube):
    box = shapely.box(139.9, 40, 140.1, 40.1)
    towns = areas(
        ("18382", "池田町", "福井県", "今立郡", box), ("20481", "池田町", "長野県", "北安曇郡", box)
    )
    with pytest.raises(InputError, match=r"福井県今立郡池田町 \(18382\) or 長野県北安曇郡池田町 \(20481\)"):
        label_cube(cube, rows([4], place="池田町"), municipalities=towns)


def test_a_place_without_boundaries_asks_for_them(cube):
    with pytest.raises(InputError, match="--municipalities"):
        label_cube(cube, rows([4], place="弘前市"))
