"""Speed of the roof-snow model, on made-up features. Run: python benchmarks/model.py"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy.signal import lfilter
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from geohaz.model.comparison import compare
from geohaz.model.evaluation import evaluate
from geohaz.model.fitting.learners import SEED
from geohaz.model.importance import importance
from geohaz.model.samples import samples_from_table
from geohaz.model.scoring import load_models, score_cube, score_table
from geohaz.model.training import train_models

STATIONS, DAYS = 1762, 180
DRIVERS = 8


def made_up_days(series: int, days: int, width: int, event_share: float, seed: int) -> pd.DataFrame:
    """Features that persist from day to day and echo a few drivers. Events follow three drivers, noisily."""
    mixing = np.random.default_rng(0).normal(size=(DRIVERS, width))
    random = np.random.default_rng(seed)
    weather = lfilter([0.7], [1, -0.7], random.normal(size=(series, days, DRIVERS + width)), axis=1)
    drivers, own = np.split(weather.reshape(series * days, -1), [DRIVERS], axis=1)
    features = drivers @ mixing + 2 * own
    features[:, :3] = drivers[:, :3] + 0.2 * own[:, :3]
    risk = drivers[:, 0] + drivers[:, 1] + drivers[:, 2].clip(0) + 0.3 * random.normal(size=len(drivers))
    number, day = np.divmod(np.arange(len(risk)), days)
    first_days = pd.to_datetime([f"{2001 + winter}-11-01" for winter in range(20)])
    table = pd.DataFrame(features.astype("float32")).add_prefix("x")
    table = table.assign(
        station=number.astype(str),
        date=first_days[number % 20] + pd.to_timedelta(day, "D"),
        event=(risk > np.quantile(risk, 1 - event_share)).astype(int),
    )
    table.attrs["made_up"] = 1
    return table


def seconds(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The least CPU time and the least wall time."""
    times = []
    for _ in range(repeats):
        start = np.array([time.process_time(), time.perf_counter()])
        work()
        times.append([time.process_time(), time.perf_counter()] - start)
    cpu_s, wall_s = np.min(times, axis=0)
    return cpu_s, wall_s


def study_forest() -> object:
    return make_pipeline(SimpleImputer(), StandardScaler(), RandomForestClassifier(100, random_state=SEED))


def national_winter(folder: Path) -> None:
    """A forest of the size of the study's wet-type one."""
    training = made_up_days(49, 70, 67, 49 / 3430, seed=1)
    models = train_models({"danger": samples_from_table(training, "event")}, folder)
    names = list(models.features)
    forest = study_forest().fit(training[names].to_numpy("float64"), training["event"])
    values = made_up_days(STATIONS, DAYS, 67, 0.01, seed=2)[names]
    cube = xr.Dataset(
        {name: (("station", "date"), values[name].to_numpy().reshape(STATIONS, DAYS)) for name in names},
        {"station": np.arange(STATIONS).astype(str), "date": pd.date_range("2024-11-01", periods=DAYS)},
        {"made_up": 1},
    )
    rows = np.ascontiguousarray(values, dtype="float64")
    scaled = forest[:-1].transform(rows).astype("float32")
    gap = np.abs(score_cube(models, cube)["danger"].values.ravel() - forest.predict_proba(rows)[:, 1]).max()
    print(f"Scoring {STATIONS} x {DAYS} station-days (largest difference in score: {gap:.1e})")
    for name, work in {
        "geohaz score_cube, with reasons": lambda: score_cube(models, cube),
        "scikit-learn, the pipeline": lambda: forest.predict_proba(rows),
        "scikit-learn, the forest alone": lambda: forest[-1].predict_proba(scaled),
    }.items():
        print("  {:<34}CPU {:.2f} s, wall {:.2f} s".format(name, *seconds(work, 5)))


def reports(folder: Path) -> None:
    """About as many days as the study's wet-type model had."""
    samples = samples_from_table(made_up_days(49, 70, 67, 49 / 3430, seed=1), "event")
    print(f"{len(samples.days)} days of {len(samples.inputs)} features, five folds")
    for name, work in {
        "train": lambda: train_models({"danger": samples}, folder),
        "evaluate": lambda: evaluate(samples),
        "explain": lambda: importance(load_models(folder).main, samples),
        "compare": lambda: compare(samples),
    }.items():
        print("  {:<34}CPU {:.0f} s, wall {:.0f} s".format(name, *seconds(work, 1)))


def best(folder: Path) -> None:
    training, unseen = made_up_days(100, 37, 82, 0.11, seed=3), made_up_days(100, 60, 82, 0.11, seed=4)
    samples, trained = {"danger": samples_from_table(training, "event")}, []
    cpu_s, wall_s = seconds(lambda: trained.append(train_models(samples, folder, "best")), 1)
    chosen, names = trained[0].main.card.chosen, list(trained[0].features)
    print(f"best on {len(training)} rows of {len(names)} features: CPU {cpu_s:.0f} s, wall {wall_s:.0f} s")
    scores = {f"best ({chosen})": score_table(trained[0], unseen)["score"]}
    with threadpool_limits(1):
        for name, model in {"forest": study_forest(), "boosted": HistGradientBoostingClassifier()}.items():
            scores[name] = model.fit(training[names], training["event"]).predict_proba(unseen[names])[:, 1]
    for name, score in scores.items():
        print(f"  {name:<34}average precision {average_precision_score(unseen['event'], score):.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        national_winter(Path(scratch))
        best(Path(scratch))
        reports(Path(scratch))
