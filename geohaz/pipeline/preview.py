"""A job's maps without publishing them, for reports, exports and checks."""

from collections.abc import Iterator
from datetime import date

from geohaz.pipeline.ingest import Ingested, ingest
from geohaz.pipeline.inputs import Inputs
from geohaz.pipeline.job import Job
from geohaz.pipeline.resources import with_store
from geohaz.pipeline.store import Store
from geohaz.pipeline.winter import Winter, nothing_to_publish, winters_of
from geohaz.products.content import Day, Publication, map_day
from geohaz.work import Threads


def mapped_winters(
    job: Job, first: date | None = None, last: date | None = None
) -> Iterator[tuple[Publication, str, Iterator[Day]]]:
    """Each winter's publication, name and days, from the inputs and the store. Nothing is written."""
    inputs, first, last = Inputs(job, job.today()), first or job.first_day, last or job.last_day

    def read(store: Store) -> tuple[Store, Ingested]:
        ingested = ingest(inputs, store, Threads(job.workers))
        for year in winters_of(inputs, store, first, last):
            store.load(year)  # so that damage shows while it can still be mended
        return store, ingested

    store, ingested = with_store(inputs, read, writable=False)
    previous = None
    for year in winters_of(inputs, store, first, last):
        winter = Winter(year, inputs, store, ingested, previous)
        if dates := [day for day in winter.complete_dates if (first or day) <= day <= (last or day)]:
            previous = winter.publication
            yield previous, winter.name, _mapped_days(winter, dates)
    if previous is None:
        raise nothing_to_publish(first, last)


def _mapped_days(winter: Winter, dates: list[date]) -> Iterator[Day]:
    assessed = winter.assess(dates)

    def mapped(publication: Publication, day: date) -> Day:
        return map_day(publication, day, assessed[day], ahead=day > winter.inputs.today)

    yield from Threads(winter.inputs.job.workers).map(mapped, winter.publication, dates)
