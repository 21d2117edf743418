"""Green needs evidence: what a municipality takes from its stations, its silent ones and the raster."""

from datetime import date

import numpy as np
import pytest

from geohaz.layers.forecasts import made_date
from geohaz.layers.registry import DANGER, DANGER_DRY, SNOW_LOAD, outlook_layers
from geohaz.products.content import Publication
from geohaz.scheme import GREEN
from geohaz.spatial.summary import BASES, ESTIMATES, NEARBY, NONE, STAND_IN, STATIONS, cell_values
from tests.products.gis.small import NAN, layer_arrays, mapped_day
from tests.products.site.scenery import region_of

DAY, MADE, OLDER = date(2025, 1, 7), date(2025, 1, 6), date(2025, 1, 5)
AREAS = {"town": ("Town", (140.0, 40.0, 140.4, 40.1)), "next": ("Next", (140.4, 40.0, 140.5, 40.1))}
# `east` lies 5 km from `over`, in the next town. Both are beyond the reach of `west`.
PLACES = {
    "west": ("", 140.021, 40.051, 0),
    "east": ("", 140.371, 40.051, 0),
    "over": ("", 140.431, 40.051, 900),
}


def mapped(region, scores, made=None, **more):
    return mapped_day(Publication(region, (DANGER,)), DAY, layer_arrays(DANGER, scores, made) | more)


def verdict(region, day, row=0):
    """A municipality's level, basis and deciding station."""
    level, basis, station = (
        day.municipalities[f"danger_{name}"][row] for name in ("level", "basis", "station")
    )
    return level, BASES[basis], [*region.stations.index, None][station]


def test_a_silent_station_is_stood_in_for_by_the_estimate_at_its_position():
    region = region_of(PLACES, AREAS)
    day = mapped(region, [0.01, NAN, 0.3])
    assert verdict(region, day) == (4, "stand_in", "east")
    assert day.municipalities["danger"][0] == np.float32(0.3)


@pytest.mark.parametrize("score", [0.3, 0.5])
def test_a_stand_in_decides_only_if_it_is_higher(score):
    region = region_of(PLACES, AREAS)
    day = mapped(region, [score, NAN, 0.3])
    assert verdict(region, day)[1:] == ("stations", "west")
    assert day.municipalities["danger_stand_in"][0] == np.float32(0.3)


def test_a_station_that_is_left_out_neither_has_a_stand_in_nor_feeds_one():
    for left_out in ("east", "over"):
        region = region_of(PLACES, AREAS, excluded_ids=(left_out,))
        assert verdict(region, mapped(region, [0.01, NAN, 0.3])) == (1, "stations", "west")


def test_without_a_reporting_station_a_low_stand_in_hides_no_red_cell():
    region = region_of(PLACES | {"east": ("", 140.1, 40.051, 0), "west": ("", 139.9, 40.051, 0)}, AREAS)
    day = mapped(region, [0.0, NAN, 0.5])
    assert day.municipalities["danger_stand_in"][0] == 0
    assert verdict(region, day) == (5, "nearby", None)


@pytest.mark.parametrize(
    ("reach_m", "score", "expected"),
    [(18_000, 0.01, (0, "none")), (22_000, 0.01, (1, "nearby")), (18_000, 0.03, (2, "nearby"))],
)
def test_an_estimated_green_needs_data_on_half_of_the_area(reach_m, score, expected):
    region = region_of({"over": PLACES["over"]}, AREAS, reach_m=reach_m)  # half the town lies within 20 km
    day = mapped(region, [score])
    assert verdict(region, day)[:2] == expected
    assert day.municipalities["danger_green_withheld"][0] == (expected[0] == 0)


def test_a_reporting_station_is_evidence_enough_for_green():
    region = region_of(PLACES, AREAS, reach_m=3000)
    assert verdict(region, mapped(region, [0.01, NAN, NAN])) == (1, "stations", "west")


def test_leaving_out_a_low_gauge_lifts_no_estimate_above_the_raster():
    places = {"low": ("", 140.45, 40.051, 900), "high": ("", 140.35, 40.051, 0)}
    region = region_of(places, AREAS, excluded_above_m=500)
    day = mapped(region, [0.0, 0.5])
    highest_cell = day.cells["danger"][region.member_cells[region.member_areas == 1]].max()
    assert day.municipalities["danger"][1] == highest_cell < 0.3


def test_a_gauge_that_is_left_out_gives_its_town_no_level_by_itself():
    region = region_of(PLACES, AREAS, excluded_above_m=500)
    assert verdict(region, mapped(region, [NAN, NAN, 0.9]), row=1) == (0, "none", None)


def test_stations_are_counted_by_layer_and_the_plain_count_is_the_fewest_of_the_main_layers():
    rows = {
        DANGER: [0, NAN, 0],
        SNOW_LOAD: [9, 9, NAN],
        DANGER_DRY: [NAN] * 3,
        outlook_layers([7])[0]: [NAN] * 3,
    }
    stations = {
        name: values for layer, row in rows.items() for name, values in layer_arrays(layer, row).items()
    }
    areas = mapped_day(Publication(region_of(PLACES, AREAS), tuple(rows)), DAY, stations).municipalities
    assert areas["danger_stations_reporting"].tolist() == [1, 1]
    assert areas["snow_load_stations_reporting"].tolist() == [2, 0]
    assert areas["stations_reporting"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("scores", "made", "expected"),
    [
        ([0.5, 0.1, 0.1], [None, None, MADE], [None, MADE]),  # a neighbour's forecast plays no part
        ([0.5, 0.1, 0.1], [None, MADE, None], [MADE, None]),  # its own does, even if it does not decide
        ([0.5, NAN, 0.1], [MADE, None, OLDER], [OLDER, OLDER]),  # and so does one behind a stand-in
        ([0.5, 0.1, NAN], [OLDER, MADE, None], [OLDER, MADE]),  # or behind its cells
        ([0.5, NAN, NAN], MADE, [MADE, None]),  # no value is no forecast
    ],
)
def test_a_municipality_has_the_date_of_the_oldest_forecast_that_it_rests_on(scores, made, expected):
    day = mapped(region_of(PLACES, AREAS), scores, made)
    assert list(map(made_date, day.municipalities["danger_made"].tolist())) == expected


def test_dry_snow_behind_a_stand_in_flags_the_green():
    day = mapped(region_of(PLACES, AREAS), [0, NAN, 0], dry_snow_unassessed=np.array([False, False, True]))
    assert day.municipalities["dry_snow_unassessed"].tolist() == [True, True]


def random_case(seed):
    random = np.random.default_rng(seed)
    areas = {
        f"{column}{row}": ("", (140 + column / 8, 40 + row / 10, 140 + (column + 1) / 8, 40 + (row + 1) / 10))
        for column in range(4)
        for row in range(3)
    }
    points = random.uniform([139.98, 39.98, 0], [140.52, 40.32, 1000], (random.integers(2, 20), 3))
    region = region_of(
        {f"s{number}": ("", *point) for number, point in enumerate(points)},
        areas,
        reach_m=random.uniform(4000, 20_000),
        method=random.choice(["idw", "nearest"]),
        excluded_above_m=random.choice([400, 700, 2000]),
    )
    scores = np.float32(random.random(len(points)) ** 5).round(4)
    return region, np.where(random.random(len(points)) < 0.35, np.float32(NAN), scores)


@pytest.mark.parametrize("seed", range(40))
def test_every_municipal_value_has_its_evidence(seed):
    region, scores = random_case(seed)
    day, excluded = mapped(region, scores), region.stations["excluded"].to_numpy()
    cells = day.cells["danger"]
    without_excluded = cell_values(region, DANGER, np.where(excluded, np.float32(NAN), scores))
    for row in range(len(region.municipalities)):
        value, level, basis, station = (
            day.municipalities[f"danger{end}"][row] for end in ("", "_level", "_basis", "_station")
        )
        own = np.flatnonzero((region.stations["area"] == row) & ~excluded)
        reporting, silent = own[~np.isnan(scores[own])], own[np.isnan(scores[own])]
        members = region.member_cells[region.member_areas == row]
        beneath = region.held_cells[np.isin(region.held_stations, silent)]

        assert (basis == NONE) == np.isnan(value) == (level == 0)
        assert all(value >= score for score in scores[reporting])
        if basis == STATIONS:
            assert station in reporting and value == scores[station]
        assert (station in silent) == (basis == STAND_IN)
        if basis in ESTIMATES:
            published = cells[members if basis == NEARBY else np.append(members, beneath)]
            assert np.nanmin(published) <= value <= np.nanmax(published)
            assert not np.isnan(without_excluded[np.append(members, beneath)]).all()
        if level == GREEN and not len(reporting):
            assert np.mean(~np.isnan(without_excluded[members])) > 0.49
        if not excluded.any() and basis != NONE:
            estimates = cells[beneath if len(reporting) else np.append(members, beneath)]
            assert value == np.nanmax([*scores[reporting], *estimates])


@pytest.mark.parametrize("seed", range(20))
def test_a_municipality_that_a_forecast_can_change_says_that_it_rests_on_one(seed):
    region, scores = random_case(seed)
    is_forecast = np.arange(len(scores)) % 3 == 0
    day = mapped(region, scores, np.where(is_forecast, MADE, None))
    other = mapped(region, np.where(is_forecast, scores + 0.5, scores)).municipalities["danger"]
    observed = (day.municipalities["danger_made"] == 0) & (day.municipalities["danger_basis"] != NONE)
    np.testing.assert_equal(day.municipalities["danger"][observed], other[observed])
