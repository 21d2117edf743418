"""Options that several commands share. Nothing heavy is imported until a command runs."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from geohaz.pipeline.job.settings import Job

JobOption = Annotated[
    Path | None,
    typer.Option(
        "--job", metavar="FILE", help="A job file, for settings that the input files cannot reveal."
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Cores to use. Default: all.")
]


def job_or_defaults(path: Path | None) -> "Job":
    from geohaz.pipeline.job_file import load_job

    return load_job(path)


def parse_date(text: str) -> date:
    """Any spelling that a table may use."""
    from geohaz.inputs.tables.cells import CellError, parse_dates

    try:
        day = parse_dates([text])[0].item()
    except CellError as error:
        raise typer.BadParameter(f"'{text}' {error}") from error
    if not isinstance(day, date):
        raise typer.BadParameter("it is empty. Write a date like 2025-01-07.")
    return day
