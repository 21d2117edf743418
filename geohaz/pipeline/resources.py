"""What a run holds while it works: the lock, the workers and the store."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from filelock import FileLock, Timeout

from geohaz.errors import InputError, LockedError
from geohaz.pipeline.inputs import Inputs
from geohaz.pipeline.job import Job
from geohaz.pipeline.publish.folders import day_folders
from geohaz.pipeline.store.folder import Store
from geohaz.pipeline.store.format1 import migrate
from geohaz.pipeline.store.formats import DamagedStoreError
from geohaz.pipeline.store.rebuild import rebuilt_store
from geohaz.work import Threads, Workers

Result = TypeVar("Result")

log = logging.getLogger(__name__)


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


@contextmanager
def workers_for(job: Job) -> Iterator[Workers]:
    if not job.scheduler:
        yield Threads(job.workers)
        return
    from geohaz.pipeline.cluster import connect

    with connect(job.scheduler) as cluster:
        yield cluster


def with_store(inputs: Inputs, work: Callable[[Store], Result], *, writable: bool) -> Result:
    """Damage can show at any read; the work then starts again on a rebuilt store."""
    job = inputs.job
    store = Store(job.store_folder, writable=writable)
    try:
        match store.read_manifest():
            case 1, saved:
                migrate(store, saved)
            case _, saved:
                store.adopt(saved)
            case None if any(day_folders(job.out)):
                raise DamagedStoreError("store.json is missing")
        return work(store)
    except DamagedStoreError as error:
        log.warning("The store in %s is damaged (%s), so it is being rebuilt.", job.store_folder, error)
    return work(rebuilt_store(job.store_folder, job.out, job.winters, writable=writable))
