"""One run at a time writes to a folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from geohaz.errors import InputError, LockedError
from geohaz.pipeline.job.settings import Job


@contextmanager
def locked(job: Job) -> Iterator[None]:
    """The lock dies with its process. A first run that is refused leaves no folder behind."""
    store = job.store_folder
    absent = [folder for top in (store, job.out) for folder in (top, *top.parents) if not folder.exists()]
    try:
        store.mkdir(parents=True, exist_ok=True)
        job.out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(store / "lock", blocking=False)
        lock.acquire()
    except Timeout:
        raise LockedError(f"Another run is publishing to {job.out}. This one changed nothing.") from None
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(
            f"{error.filename} cannot be used as a folder ({error.strerror}). Name another."
        ) from error
    try:
        try:
            yield
        finally:
            lock.release()
    except InputError:
        if store in absent and not (job.out / "days").exists():
            shutil.rmtree(store, ignore_errors=True)
            for folder in sorted(absent, key=lambda folder: -len(folder.parts)):
                with suppress(OSError):
                    folder.rmdir()
        raise
