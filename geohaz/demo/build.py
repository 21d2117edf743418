"""The whole chain on the made-up island: SNOWPACK files, accidents, a model and the maps."""

from datetime import date
from importlib.resources import files
from pathlib import Path

import pandas as pd

from geohaz.compiled import offer_cache
from geohaz.demo import region, snow
from geohaz.demo.files import write_snowpack
from geohaz.errors import InputError
from geohaz.pipeline.job_file import load_job
from geohaz.pipeline.monitoring.run_report import RunReport
from geohaz.pipeline.run import run_job
from geohaz.work import with_progress

STATIONS = 40
DAYS = 45
PAST_WINTERS = (2020, 2021, 2022, 2023)
MAPPED_WINTER = 2024
SILENT_FROM_DAY = 30
MARK = "made-up.txt"


def run_demo(folder: Path) -> RunReport:
    """A folder that holds the demo already keeps its job file and inputs, edits included."""
    job_path, inputs = folder / "job.toml", folder / "inputs"
    if not (inputs / MARK).exists() and any(
        path.exists() for path in (job_path, inputs, folder / "status.json")
    ):
        raise InputError(
            f"{folder} holds a job, inputs or maps that are not the demo's. Name another with --out."
        )
    offer_cache(folder / ".geohaz" / "compiled")
    if not job_path.exists():
        write_inputs(inputs)
        job_path.write_bytes(files(__package__).joinpath("job.toml").read_bytes())
    return run_job(load_job(job_path))


def write_inputs(folder: Path) -> None:
    from geohaz.model.training import train_study_models
    from geohaz.snowpack.features import read_features

    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARK).write_text("Everything in this folder is made up by `geohaz demo`.\n")
    areas = region.municipalities()
    stations = region.stations(areas, STATIONS)
    areas.drop(columns="population").to_file(folder / "municipalities.geojson", COORDINATE_PRECISION=5)
    areas[["code", "name", "population"]].to_csv(folder / "population.csv", index=False)
    stations.to_csv(folder / "stations.csv")

    lists, watched = [], stations[::2]
    for year in with_progress(PAST_WINTERS, len(PAST_WINTERS), "Making up winters"):
        winter = snow.simulate(watched, date(year, 12, 10), DAYS, seed=year)
        write_snowpack(winter, watched, folder / "past" / str(year))
        lists.append(snow.accidents(winter, watched, seed=year))
    accidents = pd.concat(lists, ignore_index=True)
    accidents.assign(note="made-up").to_csv(folder / "accidents.csv", index=False)
    train_study_models(read_features(folder / "past"), accidents, folder / "model")

    winter = snow.simulate(stations, date(MAPPED_WINTER, 12, 10), DAYS, seed=MAPPED_WINTER)
    write_snowpack(winter, stations, folder / "snowpack")
    last_stamp = winter.times[24 * SILENT_FROM_DAY + 1].strftime("%d.%m.%Y %H").encode()
    for path in (folder / "snowpack").glob(f"{stations.index[-1]}.*"):  # one gauge falls silent, to show grey
        path.write_bytes(path.read_bytes().partition(last_stamp)[0].rpartition(b"\n")[0])
