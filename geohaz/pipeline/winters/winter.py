"""One winter of a job, worked out lazily: a run with nothing new stops at `key`."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import xarray as xr

from geohaz.cube import STATION_COORDS, date_of, day_number, winter_name
from geohaz.layers.assess import Methods, station_arrays
from geohaz.pipeline.job.inputs import Inputs
from geohaz.pipeline.job.layers import (
    edges_given_with,
    layers_from,
    notes_on,
    presentation_of,
    region_settings,
)
from geohaz.pipeline.publish.edition import Edition, Terms
from geohaz.pipeline.publish.published import PublishedWinter
from geohaz.pipeline.publish.restore import published_edition
from geohaz.pipeline.sources.intake import Intake
from geohaz.pipeline.store.digests import cube_digest, digest
from geohaz.pipeline.store.ledger import PROFILES, SCORES, SERIES, SWE_RECORDS, Ledger
from geohaz.pipeline.store.manifest import Selection, Summary
from geohaz.pipeline.store.standing import Standing, standing_values
from geohaz.products.content import Arrays, Publication
from geohaz.scheme import DANGER, Layer, Words
from geohaz.spatial.region import within_reach

SOURCES_OF_SECTION = {"snowpack": (SERIES, PROFILES), "scores": (SCORES,), "swe": (SWE_RECORDS,)}
HISTORY_VARIABLES = {"swe", "snow_depth", "air_temp", "snowfall", "rain"}


@dataclass
class Winter:
    """A `frozen` winter keeps the edition and the days that were published. An open one follows the job."""

    year: int
    intake: Intake
    frozen: bool = False
    previous: Edition | None = None  # of another open winter, whose region may serve again

    @property
    def name(self) -> str:
        return winter_name(self.year)

    @property
    def inputs(self) -> Inputs:
        return self.intake.inputs

    @cached_property
    def published(self) -> PublishedWinter:
        return self.intake.published.get(self.year) or PublishedWinter(self.year, self.inputs.job.out, {})

    @cached_property
    def forgotten(self) -> list[Selection]:
        """What `geohaz forget` has taken from the store, and may still be on this winter's maps."""
        days = [day_number(day) for day in self.published.days]
        selections = self.intake.store.manifest.forgotten
        return [one for one in selections if days and one.first_day <= days[-1] and days[0] <= one.last_day]

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """Of the stored sources that this winter is mapped from."""
        provenance = self.published.newest_record if self.frozen else self.inputs.provenance
        sections = provenance.get("inputs", {}).get("sources", SOURCES_OF_SECTION)
        stored = self.intake.store.summaries.get(self.year, {})
        return {name: stored[name] for one in sections for name in SOURCES_OF_SECTION[one] if name in stored}

    @property
    def made_up(self) -> bool:
        return self.inputs.job.made_up or any(summary.made_up for summary in self.summaries.values())

    @cached_property
    def job_layers(self) -> tuple[Layer, ...]:
        return layers_from(self.inputs, self._variables)

    @property
    def _variables(self) -> set[str]:
        return {name for summary in self.summaries.values() for name in summary.names}

    @cached_property
    def stored_dates(self) -> list[date]:
        """From the first day on which some station has a value to the last."""
        ends = [day for summary in self.summaries.values() for day in summary.span]
        return (
            list(map(date_of, range(min(ends), max(ends) + 1)))
            if ends and (self.frozen or self.job_layers)
            else []
        )

    @cached_property
    def key(self) -> str:
        """Changes whenever anything that an open winter's maps rest on may have."""
        intake, summaries = self.intake, self.summaries.values()
        stations = intake.stations.index.tolist(), sorted(intake.supplied), intake.store.manifest.places
        too_old = intake.today - self.inputs.job.monitoring.stale_after_days
        stored = [(one.digest, [day < too_old for day in one.forecasts_made]) for one in summaries]
        return digest(self.inputs.provenance, self.made_up, stations, stored, self._history_key)

    @cached_property
    def _history_key(self) -> object:
        if not self.inputs.forecaster:
            return None
        if (network := self.inputs.swe_network) is not None:
            return cube_digest(
                network.sel(date=slice(None, str(self.inputs.job.winters.last_day(self.year))))
            )
        return [summary.digest for year, summary in self._series_by_winter.items() if year < self.year]

    @property
    def _series_by_winter(self) -> dict[int, Summary]:
        stored = self.intake.store.summaries.items()
        return {
            year: sources[SERIES] for year, sources in stored if SERIES in sources and sources[SERIES].span
        }

    @cached_property
    def edition(self) -> Edition:
        inputs = self.inputs
        if self.frozen:
            return published_edition(self.published, inputs)
        scores = self.intake.store.load(self.year, SCORES) if SCORES in self.summaries else Ledger()
        layers = layers_from(inputs, self._variables, edges_given_with(scores))
        reason_words: tuple[Words, ...] = ()
        methods: tuple[str, ...] = ()
        if inputs.models and DANGER.name in inputs.models.layers and self._has_features:
            from geohaz.model.scoring import reason_words as words_of

            reason_words = words_of(inputs.models)
        if inputs.forecaster and "swe" in self._variables:
            from geohaz.forecast.training import METHODS

            methods = ("", *METHODS)
        presentation = presentation_of(inputs.job, inputs.time_zone, notes_on(inputs, layers))
        settings, stations = region_settings(inputs.job), self._job_stations()
        terms = Terms(layers, presentation, self.made_up, reason_words, methods, settings, inputs.provenance)
        same = self.previous if self.previous and self.previous.stations.equals(stations) else None
        return Edition(
            terms, stations, inputs.municipalities, other_region=same.publication.region if same else None
        )

    @property
    def edition_digest(self) -> str | None:
        return self.published.edition if self.frozen else self.edition.digest

    @property
    def publication(self) -> Publication:
        return self.edition.publication

    def _job_stations(self) -> pd.DataFrame:
        """The job's stations, and those that reported this winter but have since lost their position."""
        current, places = self.intake.stations, self.intake.store.manifest.places
        ledgers = [self.intake.store.load(self.year, source) for source in self.summaries]
        reported = {str(name) for one in ledgers for name in np.array(one.stations)[one.held.any(axis=0)]}
        retired = sorted((reported & places.keys()) - set(current.index))
        if retired:
            rows = pd.DataFrame([places[station] for station in retired], retired, STATION_COORDS)
            current = pd.concat([current, rows.astype(current.dtypes)]).sort_index().rename_axis("station")
        # A national table may serve one prefecture: far stations without data are no part of the job.
        job = self.inputs.job
        near = within_reach(current, self.inputs.municipalities, 1000 * job.grid.reach_km)
        in_inputs = current.index.isin([*self.intake.supplied, *retired]) & (not job.municipalities.only)
        return current[near | in_inputs] if near.any() else current

    @cached_property
    def standing(self) -> Standing:
        """Over the stored days and those that are on show."""
        dates = [
            *self.stored_dates,
            *(() if self.forgotten else (*self.published.days, *self.published.day_records)),
        ]
        return self._standing(
            self.year, self.summaries, range(day_number(min(dates)), day_number(max(dates)) + 1)
        )

    def _standing(self, year: int, sources: Mapping[str, Summary], days: range) -> Standing:
        ledgers = {source: self.intake.store.load(year, source) for source in sources}
        stale_after_days = self.edition.terms.presentation.stale_after_days
        return standing_values(ledgers, days, self.edition.stations, self.intake.today, stale_after_days)

    @cached_property
    def input_digests(self) -> dict[date, str]:
        digests = self.standing.day_digests(digest(self.edition_digest, self._history_key))
        return dict(zip(map(date_of, self.standing.days), digests, strict=True))

    def release(self) -> None:
        """Lets go of the stored values, so that a run over many winters holds one at a time."""
        vars(self).pop("standing", None)

    @property
    def _has_features(self) -> bool:
        return SERIES in self.summaries or PROFILES in self.summaries

    @cached_property
    def methods(self) -> Methods:
        """A frozen winter's colours were set for its own models, so it is never given another's values."""
        inputs, provenance = self.inputs, self.edition.terms.provenance
        is_same = {key: provenance[key] == inputs.provenance[key] for key in ("model", "forecast_model")}
        return Methods(
            models=inputs.models if is_same["model"] and self._has_features else None,
            forecaster=inputs.forecaster if is_same["forecast_model"] else None,
            leads=provenance["settings"]["outlook"]["leads"],
            history=self._history,
            workers=inputs.job.workers,
        )

    def assess(self, dates: list[date]) -> dict[date, Arrays]:
        """The station arrays of these days, which must be in order."""
        if not dates:
            return {}
        columns = np.array([day_number(day) for day in dates]) - self.standing.days.start
        arrays = station_arrays(self.publication, self.standing, columns, self.methods)
        return {day: {name: values[row] for name, values in arrays.items()} for row, day in enumerate(dates)}

    def _history(self) -> xr.Dataset:
        """Everything known of the stations' snow, for the forecaster."""
        cube, history = self.standing.cube, self.inputs.swe_network
        if history is None:
            earlier = (
                self._standing(year, {SERIES: one}, range(one.span[0], one.span[1] + 1)).cube
                for year, one in self._series_by_winter.items()
                if year < self.year
            )
            winters = [
                one[sorted(HISTORY_VARIABLES & set(one))].copy(deep=True) for one in chain(earlier, [cube])
            ]
            history = xr.concat(winters, "date", coords="minimal", compat="override", join="override")
        dates = history.indexes["date"].union(cube.indexes["date"])
        return history.reindex(date=pd.date_range(dates[0], dates[-1]))
