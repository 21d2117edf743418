"""Turning what a caller has into what the machinery takes."""

import os
from pathlib import Path

from geohaz.errors import InputError
from geohaz.pipeline.job.settings import Job
from geohaz.pipeline.job_file import load_job

PathLike = str | os.PathLike[str]


def as_path(given: object, name: str, other_kind: str = "") -> Path:
    """`other_kind` is the loaded object that the argument `name` could have been instead."""
    if not isinstance(given, str | os.PathLike):
        kinds = f"a path or {other_kind}" if other_kind else "a path"
        raise InputError(f"{name} must be {kinds}, not {type(given).__name__}.")
    return Path(os.fspath(given))


def as_job(job: PathLike | Job | None) -> Job:
    """Without one, every setting has its default."""
    return job if isinstance(job, Job) else load_job(None if job is None else as_path(job, "job", "a job"))
