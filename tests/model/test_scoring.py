import numpy as np
import pytest
import xarray as xr

from geohaz.cube import GAPS
from geohaz.errors import InputError
from geohaz.model.labelling.labels import label_cube
from geohaz.model.runtime.saved import pack_folder, save_folder
from geohaz.model.samples import samples_from_table
from geohaz.model.scoring import (
    commonest_gaps,
    load_models,
    reason_words,
    score_cube,
    score_days,
    score_table,
    spring_melt,
)
from geohaz.model.training import train_model, train_models, train_study_models
from tests.model import made_up


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    cube = made_up.cube()
    return train_study_models(cube, made_up.accidents(cube), tmp_path_factory.mktemp("forest"))


@pytest.fixture(scope="module")
def with_history(tmp_path_factory):
    cube = made_up.cube()
    samples = label_cube(cube, made_up.accidents(cube)).samples
    return train_models(samples, tmp_path_factory.mktemp("boosted"), "boosted+changes")


@pytest.fixture
def cube():
    return made_up.cube(seed=1)


def test_warm_days_score_high_and_the_reasons_say_why(models, cube):
    result = score_cube(models, cube)
    warm, cold = cube["air_temp"].values > 3, cube["air_temp"].values < 0
    assert result["danger"].values[warm].min() > 0.4
    assert np.median(result["danger"].values[cold]) == 0
    assert {models.features[first] for first in result["reasons"].values[warm, 0]} <= {
        "air_temp",
        "top15_lwc",
    }
    assert (result["reasons"].values[result["danger"].values == 0] == -1).all()
    assert reason_words(models)[models.features.index("air_temp")].ja == "気温"


def test_reasons_are_the_three_largest_shares_in_order(models, cube):
    day = cube.isel(station=[0], date=[int(cube["air_temp"].values[0].argmax())])
    shares = models.main.ensemble.predict(np.array([[day[name].item() for name in models.features]]))[1][0]
    expected = [feature if shares[feature] > 0 else -1 for feature in np.argsort(-shares)[:3]]
    assert score_cube(models, day)["reasons"].values.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [("swe", np.nan), ("series_step_h", np.nan), ("profile_step_h", np.nan), ("profile_step_h", 6)],
)
def test_a_day_that_lacks_anything_has_no_score(models, cube, name, value):
    cube[name][2, 5] = value
    assert np.argwhere(np.isnan(score_cube(models, cube)["danger"].values)).tolist() == [[2, 5]]


def test_each_day_without_a_score_has_its_reason(models, cube):
    for values in cube.data_vars.values():
        values[0, 0] = np.nan
    cube["profile_step_h"][0, 1] = 6
    cube["swe"][0, 2] = np.nan
    cube["swe"][0, 3] = cube["snow_depth"][0, 3] = 0
    gaps = score_cube(models, cube)["danger_gap"].values
    assert [GAPS[gap] for gap in gaps[0, :4]] == ["not_delivered", "coarse_profiles", "lacks_features", None]
    assert (gaps.dtype, np.count_nonzero(gaps)) == ("uint8", 3)


def test_the_table_of_scores_leaves_out_days_without_features(models, cube):
    table = score_days(models, cube.where(cube["station"] != "S0"))
    assert (table.columns.tolist(), len(table)) == (["station", "date", "score"], 5 * 150)


def test_the_lacking_feature_can_be_named(models, cube):
    cube["swe"][2] = np.nan
    assert commonest_gaps(models, cube) == {"swe": 150}


def test_a_day_without_snow_scores_zero_however_warm(models, cube):
    for name, value in {"air_temp": 9, "swe": 0, "snow_depth": 0, "top15_lwc": np.nan}.items():
        cube[name][0, 0] = value
    assert score_cube(models, cube)["danger"][0, 0] == 0


def test_input_without_a_feature_is_refused_by_name(models, cube):
    with pytest.raises(InputError, match="lacks swe"):
        score_cube(models, cube.drop_vars("swe"))


def test_a_feature_that_is_only_empty_so_far_is_not_refused(models, cube):
    assert score_cube(models, cube.drop_vars("swe").assign_attrs(outputs="swe"))["danger"].isnull().all()


def test_a_cube_without_one_complete_profile_day_has_no_scores(models, cube):
    no_profiles = cube.drop_vars("profile_step_h").assign_attrs(outputs="profile_step_h")
    assert score_cube(models, no_profiles)["danger"].isnull().all()


def test_daily_profiles_are_refused(models, cube):
    with pytest.raises(InputError, match="24 h apart"):
        score_cube(models, cube.assign(profile_step_h=cube["profile_step_h"] * 24))


def test_a_made_up_model_scores_only_made_up_data(cube, tmp_path):
    invented = cube.assign_attrs(made_up=1)
    models = train_study_models(invented, made_up.accidents(cube), tmp_path)
    assert score_cube(models, invented).attrs["made_up"] == 1
    with pytest.raises(InputError, match="made-up"):
        score_cube(models, cube)


@pytest.mark.parametrize("which", ["models", "with_history"])
def test_a_days_result_does_not_depend_on_what_else_is_scored(which, request):
    models, cube = request.getfixturevalue(which), made_up.cube(stations=40, seed=2)
    part = cube.isel(station=[33, 4], date=slice(90 - models.history_days, 95))
    alone = score_cube(models, part).isel(date=slice(models.history_days, None))
    assert alone["danger"].notnull().all()
    xr.testing.assert_identical(alone, score_cube(models, cube).isel(station=[33, 4], date=slice(90, 95)))


def test_changes_across_a_missing_day_are_not_imputed(with_history, cube):
    cube["series_step_h"][0, 10] = np.nan
    unscored = np.flatnonzero(score_cube(with_history, cube)["danger"][0].isnull())
    assert unscored.tolist() == [0, 1, 2, 10, 11, 12, 13]


def test_spring_melt_is_wet_snow_from_march(models, cube):
    expected = (cube["top15_lwc_peak"] > 2) & (cube["date"] >= np.datetime64("2021-03-01"))
    assert expected.any()
    np.testing.assert_array_equal(spring_melt(models, cube), expected)


def test_a_march_that_training_saw_is_not_flagged(cube, tmp_path):
    models = train_study_models(cube, made_up.accidents(cube, until="2021-04-30"), tmp_path)
    assert not spring_melt(models, cube.sel(date="2021-03")).any()


def test_a_table_row_may_lack_only_what_matters_little(tmp_path):
    save_folder(
        *pack_folder({"danger": train_model(samples_from_table(made_up.table(), "event"), assess=False)}, {}),
        tmp_path,
    )
    rows = made_up.table(seed=1)[:4].copy()
    rows.loc[1, "noise"] = rows.loc[2, "a"] = rows.loc[3, ["a", "b", "noise"]] = np.nan
    assert score_table(load_models(tmp_path), rows)["score"].isna().tolist() == [False, False, True, True]
    with pytest.raises(InputError, match="lacks noise"):
        score_table(load_models(tmp_path), rows.assign(noise=np.nan))
