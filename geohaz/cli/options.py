"""Options that several commands share. Nothing heavy is imported until a command runs."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

JobOption = Annotated[
    Path | None,
    typer.Option(
        "--job", metavar="FILE", help="A job file, for settings that the input files cannot reveal."
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Cores to use. Default: all.")
]
SnowpackOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of SNOWPACK output.")]
StationsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Ids, names and positions. Default: the headers'.")
]
MunicipalitiesOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Boundaries, to map or to place codes and names. Repeatable."),
]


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


def date_option(flag: str, meaning: str) -> Any:
    return typer.Option(flag, parser=parse_date, metavar="DATE", help=meaning)


FIRST_DAY, LAST_DAY = date_option("--from", "The first day."), date_option("--to", "The last day.")
