import json

import geopandas as gpd
import pandas as pd
import pytest

from geohaz.api.models import evaluate, load_model, train
from geohaz.cube import to_table
from geohaz.errors import InputError
from geohaz.model.scoring import score_table
from tests.model import made_up

TABLE = made_up.table(rows=300, event_share=0.2, winters=2)
CUBE = made_up.cube(stations=3, days=90)
ACCIDENTS = made_up.accidents(CUBE)


@pytest.fixture(scope="module")
def in_memory():
    return train(TABLE, label="event")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    TABLE.to_parquet(folder / "table.parquet")
    train(str(folder / "table.parquet"), label="event", out=str(folder / "model"))
    return folder / "model"


def test_a_frame_in_memory_gives_the_model_that_its_file_saves(in_memory, saved):
    loaded = load_model(str(saved))
    assert in_memory.fingerprint == loaded.fingerprint
    pd.testing.assert_frame_equal(score_table(in_memory, TABLE), score_table(loaded, TABLE))
    assert load_model(loaded) is loaded


def test_a_model_its_folder_and_its_data_have_the_same_skill(in_memory, saved, tmp_path):
    first, *others = (
        evaluate(given, test_winter="2011-12", **more)["danger"].headline
        for given, more in (
            (in_memory, {"out": str(tmp_path)}),
            (load_model(saved), {}),
            (str(saved), {}),
            (TABLE, {"label": "event"}),
        )
    )
    assert others == [first] * 3
    written = json.loads((tmp_path / "evaluation.json").read_text())["models"]["danger"]
    assert written["headline"]["counts"]["hits"] == first.counts.hits


def test_a_cube_and_its_table_learn_from_the_same_accidents():
    stations = CUBE["station"].to_dataframe()
    placed = ACCIDENTS.join(stations[["lon", "lat"]], on="station").drop(columns="station")
    of_cube = train(CUBE, ACCIDENTS.rename(columns={"date": "day of fall"}), columns={"date": "day of fall"})
    of_table = train(to_table(CUBE), placed, stations=stations)
    assert of_cube.cards["danger"].dangerous_days == len(ACCIDENTS)
    assert of_table.cards == of_cube.cards
    assert set(of_table.accident_outcomes["placed_by"]) == {"coordinates"}


def test_a_cube_may_hold_its_own_label_and_keeps_its_made_up_mark():
    cube = CUBE.assign(fall=CUBE["air_temp"] > 2).assign_attrs(made_up=1)
    card = train(cube, label="fall").cards["danger"]
    assert card.made_up
    assert card.features == ("air_temp", "snow_depth", "swe", "top15_lwc", "top15_lwc_peak")


def test_a_folder_that_was_trained_again_does_not_speak_for_the_old_model(tmp_path):
    old = train(TABLE, label="event", out=tmp_path)
    train(TABLE.drop(columns="noise"), label="event", out=tmp_path)
    with pytest.raises(InputError, match="holds another model"):
        evaluate(old)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": TABLE}, "give accidents, or name the column"),
        ({"data": CUBE, "accidents": ACCIDENTS, "label": "event"}, "in one way"),
        ({"data": 3, "label": "event"}, "data must be a path or a cube or a DataFrame, not int"),
        ({"data": None, "accidents": ACCIDENTS}, "data must be a path"),
        ({"data": TABLE, "label": 1}, "label must be a string"),
        ({"data": TABLE, "label": "fall"}, "^The DataFrame has no 'fall' column"),
        ({"data": TABLE.assign(date="soon"), "label": "event"}, "^The DataFrame, row 1"),
        ({"data": pd.DataFrame(), "label": "event"}, "The DataFrame has no"),
        ({"data": TABLE, "label": "event", "estimator": None}, "estimator must be a string"),
        ({"data": TABLE, "label": "event", "out": 3}, "out must be a path"),
        ({"data": TABLE, "label": "event", "job": 3}, "job must be a path"),
        ({"data": TABLE, "label": "event", "workers": "all"}, "workers must be"),
        ({"data": TABLE, "label": "event", "max_km": 5}, "max_km is about accidents"),
        ({"data": TABLE, "lable": "event"}, "no option 'lable'"),
        ({"data": CUBE, "accidents": ["2021-01-01"]}, "accidents must be a path or a DataFrame"),
        ({"data": CUBE, "accidents": ACCIDENTS[["station"]]}, "^The DataFrame has no 'date' column"),
        ({"data": CUBE, "accidents": ACCIDENTS[:0]}, "Too few events"),
        ({"data": CUBE.isel(date=0), "accidents": ACCIDENTS}, "no numbers by station and date"),
        ({"data": pd.concat([TABLE, TABLE]), "accidents": ACCIDENTS}, "two rows for station S0"),
        ({"data": CUBE, "accidents": ACCIDENTS, "max_km": "far"}, "max_km must be"),
        ({"data": CUBE, "accidents": ACCIDENTS, "columns": ["date"]}, "columns must"),
        ({"data": CUBE, "accidents": ACCIDENTS, "reruns": "warm"}, "need a SNOWPACK folder"),
        ({"data": CUBE, "accidents": ACCIDENTS, "stations": 3}, "stations must be"),
        ({"data": CUBE, "accidents": ACCIDENTS, "municipalities": gpd.GeoDataFrame()}, "GeoDataFrame"),
    ],
)
def test_train_refuses_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        train(**arguments)


def test_load_model_and_evaluate_refuse_bad_arguments(in_memory, tmp_path):
    for call, message in (
        (lambda: load_model(None), "model must be a path or a model"),
        (lambda: load_model(str(tmp_path)), "has no card.json"),
        (lambda: evaluate(TABLE), "Without accidents or label"),
        (lambda: evaluate(in_memory, label="event"), "data must be"),
        (lambda: evaluate(in_memory, estimator=3), "estimator must be a string"),
        (lambda: evaluate(in_memory, hold_out=["winters"]), "cannot be held out"),
        (lambda: evaluate(in_memory, test_winter="last"), "is not a winter"),
    ):
        with pytest.raises(InputError, match=message):
            call()
