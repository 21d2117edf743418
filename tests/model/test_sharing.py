"""What a model folder gives away, and what works without its private files."""

import json
import shutil

import numpy as np
import pytest

from geohaz.errors import InputError
from geohaz.model.samples import samples_from_table
from geohaz.model.scoring import load_models
from geohaz.model.training import train_model, train_models
from tests.model import made_up
from tests.model.commands import geohaz


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharing")
    made_up.table(300).to_csv(folder / "days.csv", index=False)
    geohaz("train", "--table", folder / "days.csv", "--label", "event", "--out", folder / "model")
    return folder


@pytest.fixture
def passed_on(trained, tmp_path):
    return shutil.copytree(trained / "model", tmp_path / "model", ignore=shutil.ignore_patterns("private"))


@pytest.mark.parametrize(
    ("estimator", "dropped"), [("forest", []), ("blend", ["noise"]), ("boosted", ["b", "noise"])]
)
def test_no_check_row_is_near_a_training_day(estimator, dropped):
    samples = samples_from_table(made_up.table().drop(columns=["empty", *dropped]), "event")
    check_rows = train_model(samples, estimator, assess=False).ensemble.check_rows
    apart_sd = np.abs(check_rows[:, None] - samples.values) / samples.values.std(axis=0)
    assert np.nan_to_num(apart_sd).max(axis=2).min() > 0.05


@pytest.mark.parametrize("estimator", ["forest", "boosted"])
def test_check_rows_reach_most_leaves_and_lack_each_feature_somewhere(estimator):
    ensemble = train_model(samples_from_table(made_up.table(), "event"), estimator, assess=False).ensemble
    nodes, scaled = ensemble.members[0].nodes, ensemble.scaling.apply(ensemble.check_rows)
    at = np.tile(ensemble.members[0].roots[:, None], len(scaled))
    while (here := nodes[at])["left"].any():
        goes_left = scaled[np.arange(len(scaled)), here["feature"]] <= here["threshold"]
        at = np.where(here["left"] == 0, at, np.where(goes_left, here["left"], here["right"]))
    assert len(np.unique(at)) > 0.8 * (nodes["left"] == 0).sum()
    assert np.isnan(ensemble.check_rows).any(axis=0).all()


def test_only_the_card_and_the_trees_lie_outside_the_private_folder(trained):
    assert {path.name for path in (trained / "model").iterdir()} == {"card.json", "danger.npz", "private"}


def test_a_model_is_the_same_without_its_private_folder(trained, passed_on):
    assert load_models(passed_on).fingerprint == load_models(trained / "model").fingerprint


@pytest.mark.parametrize("command", [["evaluate"], ["compare"], ["explain"], ["explain", "--station", "S0"]])
def test_reports_name_the_private_folder_that_they_need(passed_on, command, tmp_path):
    with pytest.raises(InputError, match="Copy the subfolder private/"):
        geohaz(*command, "--model", passed_on, "--out", tmp_path)


def test_a_day_of_ones_own_is_explained_without_the_private_folder(trained, passed_on, tmp_path):
    day = ("--table", trained / "days.csv", "--station", "S0", "--date", "2010-12-05")
    geohaz("explain", "--model", passed_on, *day, "--out", tmp_path)
    assert json.loads((tmp_path / "case.json").read_text("utf-8"))["models"]["danger"]["date"] == "2010-12-05"
    assert "no accidents are marked" in (tmp_path / "case.html").read_text("utf-8")


def test_training_anew_leaves_nothing_of_the_old_model_and_keeps_other_files(tmp_path):
    (tmp_path / "private").mkdir()
    old = ("danger-days.parquet", "danger_dry-days.parquet", "accident-outcomes.csv")
    for name in (*old, *(f"private/{name}" for name in old), "danger_dry.npz", "notes.txt"):
        (tmp_path / name).write_text("old")
    train_models({"danger": samples_from_table(made_up.table(200), "event")}, tmp_path)
    left = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")}
    assert left == {"card.json", "danger.npz", "private/danger-days.parquet", "notes.txt"}
