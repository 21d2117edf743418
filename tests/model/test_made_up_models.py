"""Anything made up makes a model made up, and such a model scores only what says that it is made up."""

import shutil
from datetime import date

import pandas as pd
import pytest

from geohaz.demo import region, snow
from geohaz.demo.files import write_snowpack
from geohaz.errors import InputError
from geohaz.model.archive import Archive, label_archive
from geohaz.model.labelling.labels import label_cube
from geohaz.model.samples import samples_from_table
from geohaz.model.scoring import load_models, score_table
from tests.model import made_up
from tests.model.commands import geohaz
from tests.model.test_format1 import STORED

REFUSAL = "trained on made-up data"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """One winter twice: in `marked` the files say that they are made up, and in `real` they do not."""
    folder = tmp_path_factory.mktemp("runs")
    stations = region.stations(region.municipalities(), 4)
    write_snowpack(snow.simulate(stations, date(2020, 12, 10), 30, seed=1), stations, folder / "marked")
    for path in shutil.copytree(folder / "marked", folder / "real").iterdir():
        path.write_bytes(path.read_bytes().replace(b"made-up", b"real"))
    days = pd.MultiIndex.from_product([stations.index, pd.date_range("2020-12-15", periods=8, freq="3D")])
    days.to_frame(name=["station", "date"]).to_csv(folder / "accidents.csv", index=False)
    (folder / "job.toml").write_text("made_up = true\n")
    return folder


def train(runs, out, *options):
    geohaz(
        "train", "--snowpack", runs / "real", "--accidents", runs / "accidents.csv", "--out", out, *options
    )
    return load_models(out)


def test_real_files_give_a_real_model(runs, tmp_path):
    assert not train(runs, tmp_path).made_up


@pytest.mark.parametrize(("option", "name"), [("--reruns", "marked"), ("--job", "job.toml")])
def test_a_model_that_is_partly_made_up_does_not_explain_its_real_days(runs, tmp_path, option, name):
    assert train(runs, tmp_path, option, runs / name).made_up
    with pytest.raises(InputError, match=REFUSAL):
        geohaz("explain", "--model", tmp_path, "--station", "M001", "--out", tmp_path)


def test_made_up_accidents_make_the_samples_made_up(runs):
    accidents, cube = pd.read_csv(runs / "accidents.csv").assign(made_up=1), made_up.cube()
    assert label_archive(Archive(runs / "real"), accidents).samples["danger"].made_up
    assert label_cube(cube, made_up.accidents(cube).assign(made_up=1)).samples["danger"].made_up


def test_a_jobs_word_makes_a_tables_model_made_up(runs, tmp_path):
    made_up.table(200).to_csv(tmp_path / "t.csv", index=False)
    geohaz(
        "train",
        "--table",
        tmp_path / "t.csv",
        "--label",
        "event",
        "--job",
        runs / "job.toml",
        "--out",
        tmp_path,
    )
    assert load_models(tmp_path).made_up


@pytest.mark.parametrize("command", [["score"], ["explain", "--station", "M001"]])
def test_a_jobs_word_does_not_let_a_made_up_model_score_real_files(runs, tmp_path, command):
    options = ("--snowpack", runs / "real", "--job", runs / "job.toml", "--out", tmp_path / "s.csv")
    with pytest.raises(InputError, match=REFUSAL):
        geohaz(*command, "--model", STORED / "forest", *options)


def test_a_jobs_word_marks_a_real_models_scores(runs, tmp_path):
    train(runs, tmp_path)
    options = ("--snowpack", runs / "real", "--job", runs / "job.toml", "--out", tmp_path / "s.csv")
    geohaz("score", "--model", tmp_path, *options)
    assert pd.read_csv(tmp_path / "s.csv")["made_up"].all()


def test_one_made_up_row_marks_the_samples_and_is_no_feature():
    samples = samples_from_table(made_up.table().assign(made_up=[1] + [0] * 599), "event")
    assert (samples.made_up, samples.inputs) == (True, ("empty", "a", "b", "noise"))


def test_one_made_up_row_does_not_let_a_made_up_model_score_the_others():
    table = pd.read_csv(STORED / "new-days.csv", parse_dates=["date"]).assign(made_up=[1] + [0] * 49)
    table.attrs["made_up"] = 1
    with pytest.raises(InputError, match=REFUSAL):
        score_table(load_models(STORED / "forest"), table)


def test_one_made_up_row_of_a_file_does_not_let_a_made_up_model_score_the_others(tmp_path):
    pd.read_csv(STORED / "new-days.csv").assign(made_up=[1] + [0] * 49).to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match=REFUSAL):
        geohaz(
            "score", "--model", STORED / "forest", "--table", tmp_path / "t.csv", "--out", tmp_path / "s.csv"
        )


def test_a_made_up_accident_file_makes_the_model_made_up(runs, tmp_path):
    pd.read_csv(runs / "accidents.csv").assign(made_up=1).to_csv(tmp_path / "a.csv", index=False)
    geohaz("train", "--snowpack", runs / "real", "--accidents", tmp_path / "a.csv", "--out", tmp_path)
    assert load_models(tmp_path).made_up
