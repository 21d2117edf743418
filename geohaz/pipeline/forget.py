"""Taking values that should never have entered out of the store and the maps."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import product

import numpy as np

from geohaz.cube import date_of, day_number
from geohaz.errors import InputError
from geohaz.ids import match_ids
from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.job.settings import Job
from geohaz.pipeline.monitoring.run_report import RunReport
from geohaz.pipeline.publish.folders import RECORD, claim, own_names, read_record, refuse_to_overwrite
from geohaz.pipeline.publish.published import PublishedWinter, published_winters
from geohaz.pipeline.publish.read_back import ISSUED
from geohaz.pipeline.publish.restore import published_edition
from geohaz.pipeline.run import carry_out, with_job
from geohaz.pipeline.sources.ingest import read_again, read_inputs
from geohaz.pipeline.sources.intake import successors
from geohaz.pipeline.store.folder import Store
from geohaz.pipeline.store.ledger import NEVER, Ledger, Marks
from geohaz.pipeline.store.manifest import Selection
from geohaz.pipeline.winters.night import plan_night
from geohaz.products.maps.issued import record_forgotten, set_aside_if_damaged
from geohaz.work import Workers

StationDay = tuple[date, str]


@dataclass(frozen=True)
class Forgotten:
    station_days: list[StationDay]
    report: RunReport  # of the run that took them off the maps


def forget_values(
    job: Job,
    *,
    stations: str | Collection[str] = (),
    first: date | None = None,
    last: date | None = None,
    dry_run: bool = False,
    today: date | None = None,
) -> Forgotten:
    """Removes these stations' values, or everyone's, from `first` to `last`. Then it publishes."""
    ids = [stations] if isinstance(stations, str) else list(stations)
    if not (ids or first or last):
        raise InputError("Say what to forget: give --station, --from or --to.")

    def work(inputs: Inputs, store: Store, workers: Workers) -> Forgotten:
        selection = Selection(
            _stored_ids(store, ids), day_number(first or date.min), day_number(last or date.max)
        )
        selections = [selection, *_under_other_ids(selection, inputs, store)]
        by_winter = _erase(store, selections)
        if not by_winter:
            raise InputError(f"The store of {job.out} has no value for those stations and days. Check them.")
        read_again(store.manifest, [station for one in selections for station in one.stations])
        intake = read_inputs(inputs, store, workers)
        for _, source, ledger, marked in _selected(store, selections):
            for day, station in _station_days(ledger, marked & ledger.held)[:1]:
                raise InputError(
                    f"The inputs still hold station '{station}' on {day} ({source}), so the next run would "
                    "bring it back. Take it out of them first."
                )
        store.manifest.forgotten += selections
        night = plan_night(intake)
        folders = {year: PublishedWinter(year, job.out, {}).folder for year in by_winter}
        for folder in folders.values():
            refuse_to_overwrite(folder, [ISSUED] * (folder / RECORD).exists(), own_names(folder))
        for year, folder in folders.items() if store.writable else ():
            claim(folder, [ISSUED], read_record(folder / RECORD) or {})
            set_aside_if_damaged(folder / ISSUED)
            names = {station: place[0] for station, place in store.manifest.places.items()}
            record_forgotten(folder / ISSUED, by_winter[year], names)
        return Forgotten([one for days in by_winter.values() for one in days], carry_out(night, RunReport()))

    return with_job(job, work, today, writable=not dry_run, reports_refusals=False)


def _stored_ids(store: Store, ids: list[str]) -> list[str]:
    stored = {
        name for sources in store.summaries.values() for one in sources.values() for name in one.stations
    }
    found = match_ids(ids, store.manifest.places) | match_ids(ids, stored)  # places has former ids too
    if unknown := [station for station in ids if station not in found]:
        examples = ", ".join(sorted(stored)[:3]) or "(none)"
        raise InputError(f"The store has no station '{unknown[0]}'. It has ids such as {examples}.")
    return sorted(set(found.values()))


def _under_other_ids(selection: Selection, inputs: Inputs, store: Store) -> Iterator[Selection]:
    """A closed winter's maps keep a renamed station's old id, and its ledgers may not. Either means both."""
    winters, named = inputs.job.winters, set(selection.stations)
    for year, published in published_winters(inputs.job.out, winters).items() if named else ():
        first_day = max(selection.first_day, day_number(winters.first_day(year)))
        last_day = min(selection.last_day, day_number(winters.last_day(year)))
        for summary in store.summaries.get(year, {}).values() if first_day <= last_day else ():
            with suppress(InputError):  # planning reports a lost edition
                shown = published_edition(published, inputs).stations
                for ids in successors(shown, summary.stations, store.manifest.places).items():
                    if named.intersection(ids):
                        yield Selection(sorted(ids), first_day, last_day)


def _erase(store: Store, selections: list[Selection]) -> dict[int, list[StationDay]]:
    """Returns what was erased, by winter."""
    erased: dict[int, set[StationDay]] = {}
    for year, source, ledger, marked in _selected(store, selections):
        if days := _station_days(ledger, marked & (ledger.entries["delivered"] != NEVER)):
            erased.setdefault(year, set()).update(days)
            store.edit(year, source).erase(marked)
    for year in [year for year in erased if not any(one.span for one in store.summaries[year].values())]:
        store.drop(year)
    return {year: sorted(days) for year, days in erased.items()}


def _selected(store: Store, selections: list[Selection]) -> Iterator[tuple[int, str, Ledger, Marks]]:
    for year, sources in store.summaries.items():
        for source, selection in product(list(sources), selections):
            ledger = store.load(year, source)
            days = (ledger.days >= selection.first_day) & (ledger.days <= selection.last_day)
            yield (
                year,
                source,
                ledger,
                np.outer(days, np.isin(ledger.stations, selection.stations or ledger.stations)),
            )


def _station_days(ledger: Ledger, marked: Marks) -> list[StationDay]:
    rows, columns = np.nonzero(marked)
    return [
        (date_of(day), ledger.stations[column])
        for day, column in zip(ledger.days[rows].tolist(), columns.tolist(), strict=True)
    ]
