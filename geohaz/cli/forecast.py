"""Forecast snow load."""

import re
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geohaz.cli.options import JobOption, job_or_defaults
from geohaz.errors import InputError

if TYPE_CHECKING:
    import xarray as xr

app = typer.Typer(no_args_is_help=True, help="Forecast snow load (SWE) 1 to 30 days ahead.")

PRINTED_SITES, PRINTED_LEADS = 6, (7, 14, 30)

Sites = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of sites that names each one's records.")
]
Records = Annotated[
    list[Path] | None,
    typer.Option(
        "--swe", metavar="FILE", help="A SNOTEL download, or geohaz's features or stations.nc. Repeatable."
    ),
]
Snowpack = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of SNOWPACK output.")]
Units = Annotated[
    str | None,
    typer.Option(
        metavar="in|cm|mm|m|ghcn",
        help="For files that state none; 'in' also means °F, and 'ghcn' native tenths.",
    ),
]
Dating = Annotated[
    str | None, typer.Option(metavar="start|end", help="The time of day of SWE, for files that state none.")
]
Method = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="ensemble, trees, pooled-mlp, transformer, arima, transfer, climatology, persistence, "
        "mlp or mlp-paths.",
    ),
]
TrainFrom = Annotated[
    int | None, typer.Option(min=1900, metavar="YEAR", help="The first water year to train on.")
]
Seed = Annotated[
    int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same model.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="The folder to write to.")]


@app.command()
def train(
    out: Out,
    sites: Sites = None,
    records: Records = None,
    snowpack: Snowpack = None,
    method: Method = "ensemble",
    train_from: TrainFrom = None,
    train_until: Annotated[
        int | None, typer.Option(min=1900, metavar="YEAR", help="The last water year to train on.")
    ] = None,
    for_weather: Annotated[
        bool, typer.Option("--for-weather", help="Also learn to use a weather forecast.")
    ] = False,
    seed: Seed = 0,
    units: Units = None,
    dating: Dating = None,
    job: JobOption = None,
) -> None:
    """Train a model on past winters."""
    from geohaz.forecast import store, training

    history = _marked(_history(sites, records, snowpack, job, units, dating), job)
    forecaster = training.train(
        history, method, first_year=train_from, last_year=train_until, for_weather=for_weather, seed=seed
    )
    store.save_forecaster(forecaster, out)
    made_up = ", made-up data" if forecaster.made_up else ""
    print(f"{forecaster.method}: {history.sizes['station']} sites, to {forecaster.last_year}{made_up}")
    if forecaster.method == "ensemble":
        print("Mean weights:", forecaster.blends[0].mean_weights().round(2).to_string(), sep="\n")
    print(f"Saved in {out}")


@app.command()
def predict(
    model: Annotated[Path, typer.Option(metavar="DIR", help="A folder from geohaz forecast train.")],
    out: Out,
    sites: Sites = None,
    records: Records = None,
    snowpack: Snowpack = None,
    origin: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], metavar="DATE", help="The day to forecast from. Default: the newest."
        ),
    ] = None,
    site: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Write only this site's forecast. Repeatable.")
    ] = None,
    weather: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Daily temperature and precipitation: a table or a JMA download."),
    ] = None,
    units: Units = None,
    dating: Dating = None,
    job: JobOption = None,
) -> None:
    """Forecast days 1 to 30, with 10, 50 and 90 % quantiles and a fan chart."""
    import numpy as np

    from geohaz.forecast import prediction, store
    from geohaz.inputs.swe import Conventions, read_weather
    from geohaz.products.forecast.files import write_prediction

    forecaster = store.load_forecaster(model)
    history = _history(sites, records, snowpack, job, units, dating)
    ahead = None
    if weather:
        places = history["station"].to_dataframe()
        conventions = Conventions(units, time_zone=job_or_defaults(job).time_zone)
        ahead = read_weather(weather, places.index.tolist(), conventions, places=places)
    day = np.datetime64(origin.date()) if origin else None
    forecasts = prediction.predict(forecaster, history, day, weather=ahead, sites=site)
    write_prediction(forecasts, _marked(history, job), out)
    shown = forecasts[forecasts["site"].isin(forecasts["site"].unique()[:PRINTED_SITES])]
    print(f"SWE in mm from {forecasts['origin'].iloc[0]:%Y-%m-%d}: median (10-90 % band)")
    print(prediction.summary(shown, PRINTED_LEADS).to_string())
    print(f"Wrote {out / 'forecast.csv'} ({forecasts['site'].nunique()} sites), baselines.csv and fan.png")


@app.command()
def hindcast(
    train_until: Annotated[
        int, typer.Option(min=1900, metavar="YEAR", help="The last water year to train on.")
    ],
    years: Annotated[str, typer.Option(metavar="FIRST-LAST", help="The water years to replay.")],
    out: Out,
    sites: Sites = None,
    records: Records = None,
    snowpack: Snowpack = None,
    method: Method = "ensemble",
    train_from: TrainFrom = None,
    true_weather: Annotated[
        bool,
        typer.Option("--true-weather", help="Reveal the weather that followed: a limit, not a forecast."),
    ] = False,
    seed: Seed = 0,
    units: Units = None,
    dating: Dating = None,
    job: JobOption = None,
) -> None:
    """Replay past winters, and score the forecasts beside climatology and persistence."""
    span = re.fullmatch(r"(\d{4})(?:-(\d{4}))?", years.strip())
    if not span or span[1] > (span[2] or span[1]):
        raise InputError(f"--years '{years}' is not a span of water years. Write it like 2022-2026.")
    from geohaz.forecast import hindcast as replaying
    from geohaz.products.forecast.files import write_hindcast

    history = _marked(_history(sites, records, snowpack, job, units, dating), job)
    tested = (int(span[1]), int(span[2] or span[1]))
    forecasts = replaying.hindcast(
        history, train_until, tested, method, train_from=train_from, true_weather=true_weather, seed=seed
    )
    write_hindcast(forecasts, history, out)
    print(replaying.scores(forecasts).round(2).to_string(index=False))
    print("pinball and mae in mm; cover in %, ideally 80; skill in % of loss below climatology's")
    if true_weather:
        print("'true weather' is a limit, not a forecast.")
    print(f"Wrote {out / 'report.html'}, forecasts.csv, baselines.csv and scores.csv")


def _marked(history: "xr.Dataset", job: Path | None) -> "xr.Dataset":
    """A job's `made_up` marks what is trained or written. It never lets a made-up model use real records."""
    return history.assign_attrs(made_up=1) if job and job_or_defaults(job).made_up else history


def _history(
    sites: Path | None,
    records: list[Path] | None,
    snowpack: Path | None,
    job: Path | None,
    units: str | None,
    dating: str | None,
) -> "xr.Dataset":
    from geohaz.inputs.swe import Conventions, read_records, read_sites

    if sum(map(bool, (sites, records, snowpack))) != 1:
        raise InputError("Give the SWE history in one way: --sites FILE, --swe FILE or --snowpack DIR.")
    if snowpack:
        from geohaz.snowpack.features import read_features

        return read_features(snowpack, settings=job_or_defaults(job).reading)
    conventions = Conventions(units, dating, job_or_defaults(job).time_zone)
    return read_sites(sites, conventions) if sites else read_records(records or [], conventions)
