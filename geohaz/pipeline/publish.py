"""Publishing one winter: its changed days, then its season-wide files, once."""

from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path

import numpy as np

from geohaz.cube import MISSING
from geohaz.files import replacing
from geohaz.pipeline.daily import DayWriter, write_day
from geohaz.pipeline.day_cache import KnownDay, save_days
from geohaz.pipeline.folders import (
    RECORD,
    Record,
    own_names,
    read_record,
    refuse_to_overwrite,
    swap_in,
    write_if_changed,
    write_record,
)
from geohaz.pipeline.plan import Plan, cache_path
from geohaz.pipeline.status import STATUS_FILE
from geohaz.pipeline.winter import Winter
from geohaz.products.content import Season, season_of
from geohaz.products.coverage.report import coverage_files
from geohaz.products.issued import record_issued, set_aside_if_damaged
from geohaz.products.netcdf import write_netcdf
from geohaz.products.site.pages import Site
from geohaz.products.stac import winter_collection
from geohaz.products.winter_cube import winter_cube
from geohaz.snowpack.folder import signature
from geohaz.work import Threads, Workers, with_progress

ISSUED, CUBE = "issued.csv", "stations.nc"
COVERAGE_FILES = ("coverage.html", "coverage.csv", "coverage.xlsx")
MUNICIPAL_FILES = (ISSUED, *COVERAGE_FILES)
WINTER_FILES = (CUBE, "collection.json", "winter.js", "curves.js")


def publish_winter(
    winter: Winter, plan: Plan, published: dict[date, str], key: str, workers: Workers
) -> None:
    """The winter's record gets `key` last of all, so a run that dies is never taken for complete."""
    out = winter.inputs.job.out
    folder = out / "winters" / winter.name
    winter.inputs.population  # noqa: B018 (a bad table is refused before anything is replaced)
    writer = DayWriter(winter.publication, winter.inputs.provenance, out)
    record = read_record(folder / RECORD) or {}
    recorded = record.get("days", {})
    _claim_day_folders(out, writer, plan, recorded)
    names = WINTER_FILES + (() if winter.inputs.municipalities.empty else MUNICIPAL_FILES)
    if record or not published:  # published days show that the folder is ours, should its record be lost
        refuse_to_overwrite(folder, (*names, RECORD), own_names(folder))
    write_record(folder, dict.fromkeys([*names, *record.get("files", ())]), record | {"key": ""})

    if signature(folder / ISSUED)[:1] != (record.get("files", {}).get(ISSUED, {}).get("size"),):
        set_aside_if_damaged(folder / ISSUED)
        recorded = {}
    # What a killed run left on show goes on record before it can be replaced.
    unrecorded = [day for day, digest in published.items() if digest and recorded.get(str(day)) != digest]
    record_issued(folder / ISSUED, _day_folders(out, unrecorded))

    days, published = dict(plan.settled), dict(published)
    results = with_progress(
        workers.map(write_day, writer, plan.tasks), len(plan.tasks), f"Mapping {winter.name}"
    )
    for task, (day, staged) in zip(plan.tasks, results, strict=True):
        days[day.date] = KnownDay(day, winter.input_digests[day.date], task.digest)
        if staged:
            swap_in(out, staged, *_day_folders(out, [day.date]))
            published[day.date] = task.digest

    season = season_of(winter.name, (days[day].day for day in sorted(days)))
    steps: list[Callable[[], None]] = [
        lambda: _write_coverage(winter, season, folder),
        lambda: _write_cube(winter, season, folder),
        lambda: record_issued(folder / ISSUED, _day_folders(out, plan.to_write)),
        lambda: _write_site_data(winter, writer.site, season, folder),
        lambda: save_days(cache_path(winter), winter.publication_digest, season, days),
    ]
    list(Threads(winter.inputs.job.workers).map(lambda _, step: step(), None, steps))
    sizes = {
        name: (folder / name).stat().st_size for name in own_names(folder)[:-1] if (folder / name).exists()
    }
    digests = {str(day): digest for day, digest in sorted(published.items())}
    write_record(folder, sizes, {"key": key, "days": digests} | _summary(winter, season))


def _day_folders(out: Path, days: Iterable[date]) -> list[Path]:
    return [out / "days" / str(day) for day in days]


def _claim_day_folders(out: Path, writer: DayWriter, plan: Plan, recorded: Iterable[str]) -> None:
    """Refuses any clash with other people's files before a day is replaced."""
    has_latest = (read_record(out / STATUS_FILE) or {}).get("newest_day")
    ours = {*recorded, *(["latest"] if has_latest else [])}
    folders = [folder for folder in (*_day_folders(out, plan.to_write), out / "latest") if folder.exists()]
    names = writer.file_names if plan.to_write and folders else []
    for folder in folders if names else ():
        if folder.name in ours and not read_record(folder / RECORD):
            write_record(folder, dict.fromkeys(names))  # stands in for one that was lost
        refuse_to_overwrite(folder, (*names, RECORD), own_names(folder))


def _write_coverage(winter: Winter, season: Season, folder: Path) -> None:
    has_areas = not winter.inputs.municipalities.empty
    files = coverage_files(winter.publication, season, winter.inputs.population) if has_areas else {}
    for name in COVERAGE_FILES:
        if name in files:
            write_if_changed(folder / name, files[name])
        elif name in own_names(folder):
            (folder / name).unlink(missing_ok=True)


def _write_cube(winter: Winter, season: Season, folder: Path) -> None:
    cube = winter_cube(winter.publication, season, winter.cube).assign_attrs(made_up=int(winter.made_up))
    with replacing(folder / CUBE) as scratch:
        write_netcdf(cube, scratch, f"Stations of winter {winter.name}")


def _write_site_data(winter: Winter, site: Site, season: Season, folder: Path) -> None:
    files = site.season_files(season) | {"collection.json": winter_collection(winter.publication, season)}
    for name, content in files.items():
        write_if_changed(folder / name, content)


def _summary(winter: Winter, season: Season) -> Record:
    """What `status.json` says if this winter holds the newest day."""
    reporting = season.stations["status"] != MISSING
    observed = np.flatnonzero(reporting.any(axis=1) & ~np.array(season.ahead))
    past = observed if len(observed) else np.flatnonzero(~np.array(season.ahead))
    summary: Record = {
        "layers": [layer.name for layer in winter.layers],
        "notes": [note.en for note in winter.publication.presentation.notes]
        + winter.inputs.municipalities.attrs.get("notes", []),
        "newest": None,
    }
    if len(past):
        row, ids = past[-1], winter.stations.index
        last_rows = [np.flatnonzero(days) for days in reporting[: row + 1, ~reporting[row]].T]
        summary["newest"] = {
            "date": season.dates[row].isoformat(),
            "stations": len(ids),
            "reporting": int(reporting[row].sum()),
            "reporting_by_layer": {
                layer.name: int((~np.isnan(season.stations[layer.name][row])).sum())
                for layer in winter.layers
            },
            "last_reported": {
                station: season.dates[rows[-1]].isoformat() if len(rows) else None
                for station, rows in zip(ids[~reporting[row]], last_rows, strict=True)
            },
        }
    return summary
