"""Commands that train and apply the roof-snow model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geohaz.cli.model_options import (
    ESTIMATORS,
    MADE_UP,
    Accidents,
    Category,
    Column,
    FeatureTable,
    Label,
    MaxKm,
    ModelFolder,
    Municipalities,
    NotHourly,
    Reruns,
    Snowpack,
    Source,
    Stations,
    archive_at,
    caveat,
    colourings_of,
    features_for,
)
from geohaz.cli.options import JobOption, WorkersOption, job_or_defaults
from geohaz.errors import InputError

if TYPE_CHECKING:
    from geohaz.model.runtime.card import LayerName
    from geohaz.model.runtime.colours import Colouring, Edges
    from geohaz.model.scoring import Models

app = typer.Typer()


@app.command()
def train(
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="The folder for the model.")],
    snowpack: Snowpack = None,
    accidents: Accidents = None,
    table: FeatureTable = None,
    label: Label = None,
    estimator: Annotated[str, typer.Option(metavar="NAME", help=ESTIMATORS)] = "forest",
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
    """Train the roof-snow model on accidents, or on a labelled table."""
    from geohaz.model.runtime.saved import OUTCOMES_FILE, PRIVATE_FOLDER
    from geohaz.model.training import check_trainable, train_models
    from geohaz.products.model.files import write_table

    check_trainable(estimator)
    colourings = colourings_of(job)
    samples, outcomes = Source.among(locals()).read()
    models = train_models(samples, out, estimator, workers)
    _print_cards(models, colourings)
    private = out / PRIVATE_FOLDER
    if outcomes is not None:
        write_table(outcomes.assign(made_up=1) if models.made_up else outcomes, private / OUTCOMES_FILE)
        print(f"What became of each accident: {private / OUTCOMES_FILE}")
    print(
        f"{private} lists the dangerous days. Leave it out when you pass the model on.\n"
        "Someone who has the same stations' features can still find those days by their high scores."
    )
    print(f"Saved in {out}. To learn how far to trust it: geohaz evaluate --model {out}")


@app.command()
def score(
    model: ModelFolder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or .parquet file.")],
    table: FeatureTable = None,
    snowpack: Snowpack = None,
    stations: Stations = None,
    job: JobOption = None,
    workers: WorkersOption = None,
) -> None:
    """Score each station-day with a trained model."""
    from geohaz.model.labelling.days import as_cube
    from geohaz.model.runtime.colours import edges_text
    from geohaz.model.scoring import SCORE_COLUMNS, commonest_gaps, load_models, score_days, score_table
    from geohaz.products.model.files import check_table_path, write_table

    check_table_path(out)
    models = load_models(model)
    if table and not snowpack:
        days = features_for(table, models)
        scores, cube = score_table(models, days), as_cube(days)
    elif snowpack and not table:
        cube = archive_at(snowpack, stations, job, workers).features()
        scores = score_days(models, cube)
    else:
        raise InputError("Give either --table FILE or --snowpack DIR.")
    edges = _own_edges(models)
    marks = {"made_up": 1} if job and job_or_defaults(job).made_up else {}
    scores = scores.assign(
        **{f"{SCORE_COLUMNS[layer]}_edges": edges_text(own, " ") for layer, own in edges.items()}, **marks
    )
    write_table(scores, out)
    if "made_up" in scores:
        print(MADE_UP)
    print(f"Wrote {len(scores):,} station-days to {out}.")
    if unscored := scores.filter(SCORE_COLUMNS.values()).isna().any(axis=1).sum():
        print(f"{unscored:,} have no score: they are incomplete, or lack something that the model needs.")
        for name, count in commonest_gaps(models, cube).items():
            print(f"  {count:,} lack {name}")
    for layer in edges:
        print(f"{layer} has its own colour edges. Keep the column {SCORE_COLUMNS[layer]}_edges for `run`.")


def _own_edges(models: "Models") -> "dict[LayerName, Edges]":
    """A table of scores leaves its model behind, so it must carry any edges that are not the study's."""
    from geohaz.scheme import FIVE_COLOURS

    edges = {layer: models.edges(layer) for layer in models.by_layer}
    return {layer: own for layer, own in edges.items() if own and own != FIVE_COLOURS.edges}


def _print_cards(models: "Models", colourings: "dict[LayerName, Colouring]") -> None:
    if models.made_up:
        print(MADE_UP)
    for layer, model in models.by_layer.items():
        card = model.card
        print(f"{layer}: {card.chosen}, from {card.dangerous_days} dangerous and {card.safe_days} safe days.")
        if skill := card.skill:
            print(
                f"  Average precision {skill.average_precision:.2f} (guessing {skill.chance:.2g}) "
                f"on held-out {skill.held_out}{caveat(skill.held_out)}."
            )
        if note := colourings[layer].note_on(card):
            print(f"  {note.en}")
