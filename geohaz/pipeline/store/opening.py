"""Opening a job's store, whatever its format or its state."""

import logging
from collections.abc import Callable
from typing import TypeVar

from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.publish.folders import day_folders
from geohaz.pipeline.store.folder import Store
from geohaz.pipeline.store.format1 import migrate
from geohaz.pipeline.store.formats import DamagedStoreError
from geohaz.pipeline.store.rebuild import rebuilt_store

Result = TypeVar("Result")

log = logging.getLogger(__name__)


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
    return work(rebuilt_store(inputs, writable=writable))
