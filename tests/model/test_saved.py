import hashlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from geohaz.errors import InputError
from geohaz.model.fitting.learners import SEED
from geohaz.model.fitting.recipes import saved_recipe
from geohaz.model.fitting.trials import Trials, predict
from geohaz.model.runtime.saved import pack_folder, save_folder
from geohaz.model.samples import samples_from_table
from geohaz.model.scoring import load_models, score_table
from geohaz.model.training import load_samples, train_model, train_models
from tests.model import made_up


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    train_models({"danger": samples_from_table(made_up.table(), "event")}, folder)
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "model")


def edit_card(folder, change):
    card = json.loads((folder / "card.json").read_text())
    change(card)
    (folder / "card.json").write_text(json.dumps(card))


def test_the_default_is_the_studys_pipeline_even_at_its_split_points(saved):
    training, columns = made_up.table(), ["empty", "a", "b", "noise"]
    study = make_pipeline(
        SimpleImputer(keep_empty_features=True),
        StandardScaler(),
        RandomForestClassifier(100, random_state=SEED),
    ).fit(training[columns], training["event"])
    trees = [tree.tree_ for tree in study[-1].estimators_]
    splits = np.concatenate([tree.threshold[tree.feature == 1] for tree in trees])
    on_splits = splits * study[1].scale_[1] + study[1].mean_[1]
    fresh = made_up.table(3 * len(splits), seed=1).assign(
        a=np.r_[on_splits - 1e-9, on_splits, on_splits + 1e-9]
    )
    scores = score_table(load_models(saved), fresh)["score"]
    np.testing.assert_array_equal(scores, study.predict_proba(fresh[columns])[:, 1])


@pytest.mark.parametrize(
    "estimator", ["extra-trees+smote", "boosted+weights", "blend", "forest+undersample+changes"]
)
def test_every_tree_model_scores_as_scikit_learn_does_once_loaded(estimator, tmp_path):
    training = made_up.table(300)
    training.loc[::9, "b"] = np.nan
    samples = samples_from_table(training, "event")
    save_folder(*pack_folder({"danger": train_model(samples, estimator, assess=False)}, {}), tmp_path)
    recipe, fresh = saved_recipe(estimator), made_up.table(seed=1)
    fresh.loc[::7, "b"] = np.nan
    unseen = samples_from_table(fresh, "event")
    expected = predict(
        unseen, Trials(samples).fit(recipe, samples.labelled), recipe.preprocessing, unseen.labelled
    )
    scores = score_table(load_models(tmp_path), fresh)["score"]
    # Each station's first three days have no changes.
    assert scores.isna().sum() == (3 * 12 if recipe.preprocessing.changes else 0)
    np.testing.assert_allclose(scores.dropna(), expected[scores.notna()], rtol=0, atol=1e-12)


@pytest.mark.parametrize("estimator", ["forest", "boosted"])
def test_shares_add_up_to_the_distance_from_one_average_score(estimator):
    samples = samples_from_table(made_up.table(), "event")
    scores, shares = train_model(samples, estimator, assess=False).ensemble.predict(samples.values)
    assert np.ptp(scores) > 0.9
    assert np.ptp(scores - shares.sum(axis=1)) < 1e-4


def test_an_empty_column_does_not_shift_the_names(saved):
    card = load_models(saved).main.card
    importance = dict(zip(card.features, card.importance, strict=True))
    assert importance["empty"] == 0
    assert min(importance["a"], importance["b"]) > 3 * importance["noise"]


def test_training_twice_gives_the_same_model(saved, tmp_path):
    assert (
        train_models(load_samples(saved), tmp_path, workers=1).fingerprint == load_models(saved).fingerprint
    )


def test_loading_imports_neither_scikit_learn_nor_matplotlib(saved):
    code = (
        "import sys, pathlib, geohaz.model.scoring as s; s.load_models(pathlib.Path(sys.argv[1]));"
        "assert not {'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, saved], check=True)


def test_arrays_of_another_model_are_refused(folder):
    (folder / "danger.npz").write_bytes((folder / "danger.npz").read_bytes()[:-1])
    with pytest.raises(InputError, match="checksum"):
        load_models(folder)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda arrays: arrays["nodes_0"]["left"].put(0, 10**9), "backwards or nowhere"),
        (lambda arrays: arrays["nodes_0"]["right"].put(0, 0), "backwards or nowhere"),
        (lambda arrays: arrays["roots_0"].put(0, 10**9), "backwards or nowhere"),
        (lambda arrays: arrays["nodes_0"]["feature"].put(0, 4), "does not have"),
        (lambda arrays: arrays["mean"].put(1, 3.0), "scores that it gave"),
        (lambda arrays: arrays.update(scale=np.ones(2)), "scaling"),
        (lambda arrays: arrays.update(roots_0=np.array([-1])), "array types"),
        (lambda arrays: arrays.update(fill=np.array([{}])), "allow_pickle"),
        (lambda arrays: arrays.pop("check_rows"), "check_rows"),
    ],
)
def test_damage_is_caught_even_under_a_matching_checksum(folder, damage, message):
    with np.load(folder / "danger.npz") as stored:
        arrays = dict(stored)
    damage(arrays)
    np.savez(folder / "danger.npz", **arrays)
    digest = hashlib.sha256((folder / "danger.npz").read_bytes()).hexdigest()
    edit_card(folder, lambda card: card["sha256"].update({"danger.npz": digest}))
    with pytest.raises(InputError, match=message):
        load_models(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda card: card.update(format_version=2), "format version 2"),
        (lambda card: card["models"]["danger"]["inputs"].reverse(), "do not follow"),
        (lambda card: card["models"]["danger"].pop("threshold"), "threshold"),
    ],
)
def test_a_card_that_does_not_fit_is_refused(folder, change, message):
    edit_card(folder, change)
    with pytest.raises(InputError, match=message):
        load_models(folder)
