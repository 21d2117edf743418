"""Commands that say how far to trust a model, and why it scored as it did."""

import datetime
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geohaz.cli.model_options import (
    ESTIMATORS,
    MADE_UP,
    REPORTS,
    Accidents,
    Category,
    Column,
    FeatureTable,
    HoldOut,
    Label,
    MaxKm,
    ModelFolder,
    Municipalities,
    NotHourly,
    ReportOut,
    Reruns,
    SavedDays,
    Snowpack,
    Source,
    Stations,
    TestWinter,
    archive_at,
    caveat,
    colourings_of,
    features_for,
)
from geohaz.cli.options import JobOption, WorkersOption, job_or_defaults, parse_date
from geohaz.errors import InputError

if TYPE_CHECKING:
    from geohaz.model.runtime.card import Card, LayerName
    from geohaz.model.samples import Samples
    from geohaz.model.scoring import Models
    from geohaz.model.verification.intervals import Estimate

app = typer.Typer()


@app.command()
def evaluate(
    model: SavedDays = None,
    out: ReportOut = REPORTS,
    estimator: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Default: the model's, or forest. {ESTIMATORS}")
    ] = None,
    hold_out: HoldOut = None,
    test_winter: TestWinter = None,
    snowpack: Snowpack = None,
    accidents: Accidents = None,
    table: FeatureTable = None,
    label: Label = None,
    stations: Stations = None,
    municipalities: Municipalities = None,
    category: Category = None,
    column: Column = None,
    max_km: MaxKm = 20,
    not_hourly: NotHourly = None,
    reruns: Reruns = None,
    job: JobOption = None,
    workers: WorkersOption = None,
) -> None:
    """Report the model's skill on winters that it never saw."""
    from geohaz.model import evaluation
    from geohaz.model.training import for_each_layer
    from geohaz.products.model.files import report_path
    from geohaz.products.model.reports import write_evaluation

    path, winter = report_path(out, "evaluation"), _winter(test_winter)
    samples, _ = Source.among(locals()).read()
    cards, colourings = _cards(model), colourings_of(job)
    estimator = estimator or next((card.estimator for card in cards.values()), "forest")
    results = for_each_layer(
        samples,
        lambda layer, days: evaluation.evaluate(
            days,
            estimator,
            hold_out=hold_out,
            test_winter=winter,
            workers=workers,
            colouring=colourings[layer],
            card=cards.get(layer),
        ),
    )
    write_evaluation(results, path)
    for layer, result in results.items():
        print(f"{layer} ({estimator}), on held-out {result.held_out}{caveat(result.held_out)}:")
        print(f"  detection rate     {_interval(result.headline.detection_rate)}")
        print(f"  safe days cleared  {_interval(result.headline.cleared_rate)}")
        print(f"  false-alarm ratio  {_interval(result.headline.false_alarm_ratio)}")
        print(
            f"  average precision  {_interval(result.ranks.average_precision)}"
            f"; guessing gives {result.ranks.chance:.2g}"
        )
        dangerous = result.colours["dangerous_days"]
        print(f"  green on the map   {dangerous[0]} of {dangerous.sum()} dangerous days")
    _print_written(path, any(days.made_up for days in samples.values()))


@app.command()
def compare(
    model: SavedDays = None,
    out: ReportOut = REPORTS,
    estimator: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"Repeatable. Default: all the usual. {ESTIMATORS}"),
    ] = None,
    hold_out: HoldOut = None,
    test_winter: TestWinter = None,
    snowpack: Snowpack = None,
    accidents: Accidents = None,
    table: FeatureTable = None,
    label: Label = None,
    stations: Stations = None,
    municipalities: Municipalities = None,
    category: Category = None,
    column: Column = None,
    max_km: MaxKm = 20,
    not_hourly: NotHourly = None,
    reruns: Reruns = None,
    job: JobOption = None,
    workers: WorkersOption = None,
) -> None:
    """Try other estimators against the study's forest, on the same held-out days."""
    from geohaz.model import comparison
    from geohaz.model.training import for_each_layer
    from geohaz.products.model.files import report_path
    from geohaz.products.model.reports import write_comparison

    path, winter = report_path(out, "comparison"), _winter(test_winter)
    samples, _ = Source.among(locals()).read()
    cards, colourings = _cards(model), colourings_of(job)
    results = for_each_layer(
        samples,
        lambda layer, days: comparison.compare(
            days,
            estimator or (),
            hold_out=hold_out,
            test_winter=winter,
            workers=workers,
            colouring=colourings[layer],
            card=cards.get(layer),
        ),
    )
    write_comparison(results, path)
    for layer, result in results.items():
        print(f"{layer}, average precision on held-out {result.held_out}{caveat(result.held_out)}:")
        for entry in result.entries:
            print(f"  {entry.estimator:<22}{_interval(entry.ranks.average_precision)}")
    _print_written(path, any(days.made_up for days in samples.values()))


@app.command()
def explain(
    model: ModelFolder,
    out: ReportOut = REPORTS,
    station: Annotated[str | None, typer.Option(metavar="ID", help="Draw this station's winter.")] = None,
    date: Annotated[
        datetime.date | None,
        typer.Option("--date", parser=parse_date, metavar="DATE", help="Explain its score on this day."),
    ] = None,
    winter: Annotated[
        str | None,
        typer.Option("--winter", metavar="WINTER", help="Default: the date's, or the station's last."),
    ] = None,
    snowpack: Snowpack = None,
    table: FeatureTable = None,
    stations: Stations = None,
    job: JobOption = None,
    workers: WorkersOption = None,
) -> None:
    """Show what the model leans on or, with --station, why a station scored as it did."""
    import pandas as pd

    from geohaz.model.explanation import at_station, explain_day, station_case, training_table
    from geohaz.model.runtime.saved import MissingDaysError
    from geohaz.model.scoring import load_models
    from geohaz.model.training import load_samples
    from geohaz.products.model.files import report_path
    from geohaz.products.model.reports import write_case

    if (date and not station) or (winter and not station) or (snowpack and table):
        raise InputError("--date and --winter need --station, and its days come from --snowpack or --table.")
    models = load_models(model)
    try:
        samples = load_samples(model)
    except MissingDaysError:
        if not (station and (snowpack or table)):
            raise
        samples = {}
    if not station:
        _explain_model(models, samples, report_path(out, "importance"), workers)
        return
    path, day, elements = report_path(out, "case"), pd.Timestamp(date) if date else None, None
    if snowpack:
        days, elements = archive_at(snowpack, stations, job, workers).station_days(station)
    else:
        days = at_station(features_for(table, models) if table else training_table(samples), station)
    reasons = {layer: explain_day(one, days, day) for layer, one in models.by_layer.items()} if day else {}
    case = station_case(models, samples, days, _winter(winter) or day, elements, colourings_of(job))
    case = replace(case, made_up=case.made_up or job_or_defaults(job).made_up)
    write_case(case, reasons, path)
    for layer, reason in reasons.items():
        print(f"{layer} at {reason.station} on {reason.date}: {reason.score:.3g}")
        for row in reason.features.query("share > 0").head(5).itertuples():
            print(
                f"  {row.share:<+8.2g}  {row.words} ({row.feature} = {row.value:.4g} {row.units}".rstrip()
                + ")"
            )
    _print_written(path, case.made_up)


def _explain_model(
    models: "Models", samples: "dict[LayerName, Samples]", path: Path, workers: int | None
) -> None:
    from geohaz.model.importance import importance
    from geohaz.products.model.reports import write_importance

    results = {layer: importance(one, samples[layer], workers) for layer, one in models.by_layer.items()}
    write_importance(results, path)
    for layer, result in results.items():
        print(f"{layer}, the top ten by split importance:")
        for row in result.features.head(10).itertuples():
            words = "" if row.words == row.feature else row.words
            print(f"  {row.split_importance:.3f}  {row.feature:<28}{words}")
    _print_written(path, models.made_up)


def _cards(model: Path | None) -> "dict[LayerName, Card]":
    from geohaz.model.runtime.saved import read_cards

    return read_cards(model).models if model else {}


def _winter(text: str | None) -> int | None:
    from geohaz.cube import parse_winter

    return None if text is None else parse_winter(text)


def _print_written(path: Path, made_up: bool) -> None:
    if made_up:
        print(MADE_UP)
    print(f"Wrote {path} and {path.with_suffix('.json').name}.")


def _interval(estimate: "Estimate") -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"
