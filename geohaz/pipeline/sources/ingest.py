"""Reading all of a job's sources into the store."""

from dataclasses import asdict

from geohaz.errors import InputError
from geohaz.pipeline.sources.intake import Intake
from geohaz.pipeline.sources.runs import trusted_until
from geohaz.pipeline.sources.snowpack import check_placed, header_stations, take_snowpack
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
    settings = {"winter_start": job.winter_start, "reading": digest(asdict(inputs.reading))}
    reread = manifest.settings != settings
    if rescan or reread:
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
        take_snowpack(intake, reread=reread)
    intake.unplaced -= intake.unreadable.keys()

    rows = intake.stations.astype(object).where(intake.stations.notna(), None).to_numpy().tolist()
    manifest.places |= dict(zip(intake.stations.index.tolist(), rows, strict=True))


def read_again(manifest: Manifest, stations: list[str] | None = None) -> None:
    """Makes the next reading start from the beginning of every table, and of these stations' files or all."""
    manifest.tables = {}
    for key, run in manifest.runs.items():
        if not stations or run.station in stations:
            manifest.runs[key] = trusted_until(run, FROM_THE_START)
