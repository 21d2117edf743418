"""Loading a job and publishing it."""

import os
from collections.abc import Collection
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from geohaz.api.arguments import PathLike, as_job
from geohaz.errors import InputError
from geohaz.pipeline import job_file
from geohaz.pipeline.job.settings import Job

if TYPE_CHECKING:
    from geohaz.pipeline.monitoring.run_report import RunReport


def load_job(job: PathLike | Job | None = None, **settings: object) -> Job:
    """Read and check a job file, with any changes.

    Parameters
    ----------
    job : path or Job, optional
        Without one, `settings` are the whole job.
    **settings
        A top-level key, a section's path as in ``scores="a.csv"``, or a dictionary of some of a section's
        keys. Paths in the file are relative to it, and those given here to the working folder.

    Returns
    -------
    Job

    Examples
    --------
    >>> geohaz.load_job("job.toml", grid={"cell_m": 500}).grid.cell_m
    500.0
    """
    return job_file.load_job(as_job(job), **settings)


def run(
    job: PathLike | Job | None = None,
    *,
    rescan: bool = False,
    dry_run: bool = False,
    force: bool = False,
    republish: str | int | Collection[str | int] = (),
    today: date | None = None,
    **settings: object,
) -> "RunReport":
    """Publish every day that is new or has changed, as `geohaz run` does.

    Parameters
    ----------
    job : path or Job, optional
    rescan : bool
        Read every file from its start.
    dry_run : bool
        Work everything out, and write nothing.
    force : bool
        Accept inputs that look like a mistake.
    republish : str or list of str
        Closed winters to work out again, such as "2024-25".
    today : datetime.date, optional
        By default, today in the job's time zone.
    **settings
        Changes to the job, as in `load_job`.

    Returns
    -------
    RunReport
        `written` lists the days, and `problems` what needs attention. A refusal raises `InputError`.

    Examples
    --------
    >>> report = geohaz.run("job.toml", out="maps", to="2024-12-11")
    >>> [str(day) for day in report.written]
    ['2024-12-10', '2024-12-11']
    """
    from geohaz.pipeline.run import run_job

    if today is not None and type(today) is not date:
        raise InputError(f"today must be a datetime.date, not {type(today).__name__}.")
    out = settings.get("out")
    named = [Path(one) if isinstance(one, str | os.PathLike) else None for one in (job, out)]
    with nullcontext() if dry_run or isinstance(job, Job) else job_file.showing_refusals(*named):
        loaded = load_job(job, **settings)
    return run_job(loaded, rescan=rescan, dry_run=dry_run, force=force, republish=republish, today=today)
