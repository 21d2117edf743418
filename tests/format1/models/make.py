"""Made the files in this folder from made-up data, with release c0c3769."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from geohaz.cli.main import app
from geohaz.forecast.members.trees import Trees
from geohaz.forecast.store import load_forecaster
from geohaz.model.scoring import load_models

random = np.random.default_rng(0)
Trees.rounds = 4  # keeps the forecaster small


def geohaz(command):
    app(command.split(), standalone_mode=False)


def days(winters):
    dates = np.concatenate([pd.date_range(f"{winter}-01-01", periods=50) for winter in winters])
    swe, air_temp = random.uniform(20, 400, len(dates)), random.normal(-2, 3, len(dates))
    wind = np.where(random.random(len(dates)) < 0.2, np.nan, random.uniform(0, 9, len(dates)))
    event = swe / 100 + air_temp + random.normal(size=len(dates)) > 4
    columns = {"swe": swe, "air_temp": air_temp, "wind": wind, "event": event.astype(int)}
    return pd.DataFrame({"station": "A", "date": dates, **columns, "made_up": 1}).round(
        dict.fromkeys(columns, 2)
    )


def swe_record():
    dates = pd.date_range("2016-10-01", "2020-01-31")
    season = np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - 15) / 365)
    total_mm = np.cumsum(random.exponential(3, len(dates)) + 6 * season - 4.5)
    swe_mm = (total_mm - np.minimum.accumulate(total_mm)).round()
    return pd.DataFrame({"station": "A", "date": dates, "swe": swe_mm, "made_up": 1})


with TemporaryDirectory() as scratch:
    days([2020, 2021, 2022]).to_csv(f"{scratch}/days.csv", index=False)
    days([2023]).to_csv("new-days.csv", index=False)
    for name in ("forest", "boosted"):
        geohaz(f"train --table {scratch}/days.csv --label event --estimator {name} --out {name}")
        geohaz(f"score --model {name} --table new-days.csv --out {name}-scores.csv")
    swe_record().to_csv("swe.csv", index=False)
    geohaz("forecast train --swe swe.csv --units mm --dating end --method trees --out forecaster")
    geohaz(f"forecast predict --swe swe.csv --units mm --dating end --model forecaster --out {scratch}")
    Path("forecast.csv").write_bytes(Path(scratch, "forecast.csv").read_bytes())

fingerprints = {name: load_models(Path(name)).fingerprint for name in ("forest", "boosted")}
fingerprints["forecaster"] = load_forecaster(Path("forecaster")).fingerprint
Path("fingerprints.json").write_text(json.dumps(fingerprints, indent=1) + "\n")
