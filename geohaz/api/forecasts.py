"""Snow-load forecasts, from the files of past winters to the files of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from geohaz.errors import InputError
from geohaz.forecast.prediction import predict
from geohaz.forecast.store import load_forecaster
from geohaz.inputs.swe import Conventions, read_records, read_sites, read_weather
from geohaz.pipeline.job.settings import Job


@dataclass(frozen=True)
class SweFiles:
    """Where the SWE history is, in one of three ways. `units` and `dating` are for files that state none."""

    job: Job
    sites: Path | None = None
    records: Sequence[Path] | None = None
    snowpack: Path | None = None
    units: str | None = None
    dating: str | None = None

    def read(self) -> xr.Dataset:
        if sum(map(bool, (self.sites, self.records, self.snowpack))) != 1:
            raise InputError("Give the SWE history in one way: --sites FILE, --swe FILE or --snowpack DIR.")
        if self.snowpack:
            from geohaz.api.archives import open_archive  # loads GeoPandas, which records never need

            return open_archive(self.snowpack, self.job).features()
        conventions = Conventions(self.units, self.dating, self.job.time_zone)
        return (
            read_sites(self.sites, conventions)
            if self.sites
            else read_records(self.records or [], conventions)
        )

    def read_marked(self) -> xr.Dataset:
        return _marked(self.read(), self.job)


def write_forecast(
    model: Path,
    files: SweFiles,
    out: Path,
    *,
    origin: date | None = None,
    sites: Sequence[str] | None = None,
    weather: Path | None = None,
) -> pd.DataFrame:
    """Writes one origin's forecast with its baselines and its chart, and returns the table of `predict`."""
    from geohaz.products.forecast.files import write_prediction  # loads Matplotlib

    forecaster, history, ahead = load_forecaster(model), files.read(), None
    if weather:
        places = history["station"].to_dataframe()
        conventions = Conventions(files.units, time_zone=files.job.time_zone)
        ahead = read_weather(weather, places.index.tolist(), conventions, places=places)
    day = np.datetime64(origin) if origin else None
    forecasts = predict(forecaster, history, day, weather=ahead, sites=sites)
    write_prediction(forecasts, _marked(history, files.job), out)
    return forecasts


def _marked(history: xr.Dataset, job: Job) -> xr.Dataset:
    """A job's `made_up` marks what is trained or written. It never lets a made-up model use real records."""
    return history.assign_attrs(made_up=1) if job.made_up else history
