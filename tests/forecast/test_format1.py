"""A forecaster that release c0c3769 wrote, from made-up data."""

import json

import pandas as pd

from geohaz.forecast.store import load_forecaster
from tests.model.commands import geohaz
from tests.model.test_format1 import STORED


def test_it_keeps_its_fingerprint():
    fingerprints = json.loads((STORED / "fingerprints.json").read_text())
    assert load_forecaster(STORED / "forecaster").fingerprint == fingerprints["forecaster"]


def test_it_gives_the_forecast_that_it_gave(tmp_path):
    record = ("--swe", STORED / "swe.csv", "--units", "mm", "--dating", "end")
    geohaz("forecast", "predict", *record, "--model", STORED / "forecaster", "--out", tmp_path)
    now, then = (pd.read_csv(folder / "forecast.csv") for folder in (tmp_path, STORED))
    assert set(now["method"]) == {"trees"}
    pd.testing.assert_frame_equal(now, then, rtol=0, atol=0.011)  # the file has two decimals
