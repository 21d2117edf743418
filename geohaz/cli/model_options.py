"""The options that the model's commands share, and the inputs that they name."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from geohaz.cli.options import job_or_defaults
from geohaz.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from geohaz.layers.layer import Layer
    from geohaz.model.archive import Archive
    from geohaz.model.runtime.card import LayerName
    from geohaz.model.runtime.colours import Colouring
    from geohaz.model.samples import Samples
    from geohaz.model.scoring import Models

log = logging.getLogger(__name__)

REPORTS = Path("outputs")
MADE_UP = "Made-up data: nothing here describes a real place."
ESTIMATORS = (
    "best, forest, extra-trees, boosted, boosted-blend or blend (to judge only: neighbours, svm). "
    "Add any of +weights, +undersample, +smote, +changes, +reruns, +tuned."
)
MODEL_HELP = "A folder that `geohaz train` wrote."

ModelFolder = Annotated[Path, typer.Option("--model", metavar="DIR", help=MODEL_HELP)]
SavedDays = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help=f"{MODEL_HELP} It holds its days.")
]
Snowpack = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of SNOWPACK output.")]
Accidents = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The accidents, each with a date and a place.")
]
FeatureTable = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Rows of station, date and features.")
]
Label = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The table's column with 1 on dangerous days.")
]
Stations = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Station positions. Default: the headers'.")
]
Municipalities = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="Boundaries, to place codes and names. Repeatable.")
]
Category = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="Use only this category. Repeatable.")
]
Column = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=NAME", help="An unusual column of the accident list. Repeatable."),
]
MaxKm = Annotated[
    float, typer.Option(min=0, metavar="KM", help="How far an accident may be from its station.")
]
NotHourly = Annotated[list[str] | None, typer.Option(metavar="ID", help="A gauge to pass over. Repeatable.")]
Reruns = Annotated[
    list[Path] | None, typer.Option(metavar="DIR", help="A perturbed run, for +reruns. Repeatable.")
]
HoldOut = Annotated[
    str | None,
    typer.Option(
        metavar="WHAT", help="winters, regions, stations or weeks. Default: the first that is possible."
    ),
]
TestWinter = Annotated[
    str | None, typer.Option(metavar="WINTER", help="Test on this one only, such as 2024-25.")
]
ReportOut = Annotated[Path, typer.Option(metavar="DIR", help="A folder for the report, or its .html file.")]


@dataclass(frozen=True)
class Source:
    """The options that say where labelled days come from."""

    model: Path | None
    snowpack: Path | None
    accidents: Path | None
    table: Path | None
    label: str | None
    stations: Path | None
    municipalities: list[Path] | None
    category: list[str] | None
    column: list[str] | None
    max_km: float
    not_hourly: list[str] | None
    reruns: list[Path] | None
    job: Path | None
    workers: int | None

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Source":
        return cls(**{field.name: options.get(field.name) for field in fields(cls)})  # type: ignore[arg-type]

    def read(self) -> "tuple[dict[LayerName, Samples], pd.DataFrame | None]":
        """The samples and, from an accident list, what became of each row."""
        from geohaz.inputs.feature_table import read_feature_table
        from geohaz.model.samples import samples_from_table
        from geohaz.model.training import load_samples

        of_accidents = any(
            (self.snowpack, self.accidents, self.category, self.column, self.not_hourly, self.reruns)
        )
        if sum(map(bool, (self.model, of_accidents, self.table or self.label))) == 1:
            if self.model:
                return load_samples(self.model), None
            if self.table and self.label:
                days, job = read_feature_table(self.table, label=self.label), job_or_defaults(self.job)
                samples = samples_from_table(days, self.label, job.winters)
                return {"danger": replace(samples, made_up=samples.made_up or job.made_up)}, None
            if self.snowpack and self.accidents:
                return self._label(self.snowpack, self.accidents)
        raise InputError(
            "Give one source of labelled days: --snowpack DIR with --accidents FILE, or --table FILE with "
            "--label COLUMN. evaluate and compare also take --model DIR alone."
        )

    def _label(self, snowpack: Path, accidents: Path) -> "tuple[dict[LayerName, Samples], pd.DataFrame]":
        from geohaz.inputs.accidents import read_accidents
        from geohaz.inputs.boundaries import read_boundaries
        from geohaz.model.archive import label_archive

        if not all("=" in pair for pair in self.column or ()):
            raise InputError("--column takes a role and a name, such as --column date=発生日.")
        columns = dict(pair.split("=", 1) for pair in self.column or ())
        labelled = label_archive(
            archive_at(snowpack, self.stations, self.job, self.workers),
            read_accidents(accidents, categories=self.category or (), columns=columns),
            municipalities=read_boundaries(self.municipalities)
            if self.municipalities
            else job_or_defaults(self.job).read_municipalities(),
            max_km=self.max_km,
            not_hourly=self.not_hourly or (),
            reruns=self.reruns or (),
        )
        log.info("%s", labelled.summary)
        return labelled.samples, labelled.outcomes


def archive_at(
    snowpack: Path, stations: Path | None, job_file: Path | None, workers: int | None
) -> "Archive":
    from geohaz.inputs.stations import read_stations
    from geohaz.model.archive import Archive

    job = job_or_defaults(job_file)
    places = read_stations(stations) if stations else job.read_stations()
    return Archive(snowpack, places, job.reading, job.winters, workers, job.made_up)


def colourings_of(job_file: Path | None) -> "dict[LayerName, Colouring]":
    """How the job's map colours each layer. Without a job, that is with matched edges."""
    from geohaz.layers.registry import DANGER, DANGER_DRY
    from geohaz.model.runtime.colours import MATCHED, Colouring
    from geohaz.pipeline.job.layers import own_scheme

    layers: dict[LayerName, Layer] = {"danger": DANGER, "danger_dry": DANGER_DRY}
    if job_file is None:
        return dict.fromkeys(layers, MATCHED)
    job = job_or_defaults(job_file)
    return {
        name: Colouring(job.model.matched_edges, own_scheme(layer, job)) for name, layer in layers.items()
    }


def features_for(path: Path, models: "Models") -> "pd.DataFrame":
    from geohaz.inputs.feature_table import read_feature_table

    cards = [model.card for model in models.by_layer.values()]
    return read_feature_table(path, spelt={one.name for card in cards for one in card.inputs if one.present})


def caveat(held_out: str) -> str:
    return "" if held_out == "winters" else " (not whole winters, so optimistic)"
