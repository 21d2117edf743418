"""The command that turns SNOWPACK output into a table of daily features."""

from pathlib import Path
from typing import Annotated

import typer

from geohaz.cli.options import JobOption, WorkersOption

app = typer.Typer()


@app.command()
def features(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="SNOWPACK's output folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .parquet or .nc file.")],
    workers: WorkersOption = None,
    job: JobOption = None,
) -> None:
    """Write daily features of SNOWPACK output."""
    from geohaz.api.archives import open_archive
    from geohaz.products.feature_files import check_feature_path, write_features

    check_feature_path(out)
    write_features(open_archive(folder, job, workers=workers).features(), out, workers=workers)
