"""Reading all of a job's sources into the store."""

from dataclasses import asdict
from typing import Any

from geohaz.errors import InputError
from geohaz.pipeline.sources.intake import Intake
from geohaz.pipeline.sources.runs import trusted_until
from geohaz.pipeline.sources.snowpack import check_placed, header_stations, mark_rereads, take_snowpack
from geohaz.pipeline.sources.tables import take_scores, take_swe_records
from geohaz.pipeline.store.digests import digest
from geohaz.pipeline.store.manifest import Manifest
from geohaz.snowpack.state import FROM_THE_START


def ingest(intake: Intake, *, rescan: bool = False) -> None:
    inputs, manifest = intake.inputs, intake.store.manifest
    job = inputs.job
    if (winter_start := manifest.settings.get("winter_start", job.winter_start)) != job.winter_start:
        raise InputError(
            f"{job.out} holds winters that start on {winter_start}, and the job says {job.winter_start}. "
            "Put winter_start back, or publish to a new folder."
        )
    sections = {
        name: getattr(job, name).model_dump(mode="json", exclude={"path", "only"})
        | {"time_zone": inputs.time_zone}
        for name in ("snowpack", "scores", "swe")
    }
    if job.swe.path:
        from geohaz.inputs.swe.sites import read_site_conventions

        sections["swe"] |= {f"site {site}": own for site, own in read_site_conventions(job.swe.path).items()}
    settings = {
        "winter_start": job.winter_start,
        "reading": digest(asdict(inputs.reading)),
        "sections": sections,
    }
    intake.reread = _changed_sections(intake, sections)
    if manifest.settings != settings:
        mark_rereads(intake)
    if rescan or manifest.settings != settings:
        read_again(manifest)
    manifest.settings = settings

    intake.stations = header_stations(intake) if inputs.stations is None else inputs.stations
    intake.supplied |= inputs.runs.keys()
    intake.unplaced |= inputs.runs.keys() - set(intake.stations.index)
    check_placed(intake)
    if inputs.stations is not None:
        intake.check_ids(inputs.stations.index.tolist(), job.stations.path or job.swe.path)
    if job.made_up:
        intake.admit_made_up("The job's input, as its made_up says,")
    if job.scores.path and len(intake.stations):  # before SNOWPACK, so that a bad table is refused at once
        take_scores(intake)
    if job.swe.path:
        take_swe_records(intake)
    if job.snowpack.path:
        take_snowpack(intake)
    intake.unplaced -= intake.unreadable.keys()

    rows = intake.stations.astype(object).where(intake.stations.notna(), None).to_numpy().tolist()
    manifest.places |= dict(zip(intake.stations.index.tolist(), rows, strict=True))


def _changed_sections(intake: Intake, sections: dict[str, dict[str, Any]]) -> set[str]:
    """A migrated or rebuilt store does not know its settings, but the newest map does."""
    before = intake.store.manifest.settings.get("sections")
    if before is None:
        newest = intake.published[max(intake.published)].newest_record if intake.published else {}
        shown = newest.get("settings", {})
        before = {name: shown | shown.get(name, {}) for name in sections}
    return {
        name
        for name, section in sections.items()
        if any(before[name].get(key, value) != value for key, value in section.items())
    }


def read_again(manifest: Manifest, stations: list[str] | None = None) -> None:
    """Makes the next reading start from the beginning of every table, and of these stations' files or all."""
    manifest.tables = {}
    for key, run in manifest.runs.items():
        if not stations or run.station in stations:
            manifest.runs[key] = trusted_until(run, FROM_THE_START)
