"""Commands that make and watch the maps."""

import logging
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geohaz.cli.options import JobOption, WorkersOption, job_or_defaults, parse_date

if TYPE_CHECKING:
    from geohaz.pipeline.monitoring.run_report import RunReport

LISTED_STATIONS = 20

app = typer.Typer()
log = logging.getLogger(__name__)

JobArgument = Annotated[Path | None, typer.Argument(help="A job file. Flags override it, or stand alone.")]
Snowpack = Annotated[Path | None, typer.Option(metavar="DIR", help="SNOWPACK's output folder.")]
Scores = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Scores: a table or a folder.")]
Model = Annotated[Path | None, typer.Option(metavar="DIR", help="A model from `geohaz train`.")]
Stations = Annotated[Path | None, typer.Option(metavar="FILE", help="Ids, names and positions.")]
Municipalities = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Boundaries; repeatable.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Where to publish. Default: outputs.")]
First = Annotated[date | None, typer.Option("--from", parser=parse_date, metavar="DATE", help="First day.")]
Last = Annotated[date | None, typer.Option("--to", parser=parse_date, metavar="DATE", help="Last day.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change; write nothing.")]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put it.")] = Path("outputs/demo"),
) -> None:
    """Run the whole chain on a made-up region."""
    from geohaz.demo.build import run_demo

    print(_summary(run_demo(out), "Published"))
    print(f"Everything here is made up. The job is {out / 'job.toml'}; edit it and pass it to `geohaz run`.")
    print(f"Open {(out / 'index.html').absolute().as_uri()}")


@app.command()
def init(job: Annotated[Path, typer.Argument(help="The file to write.")] = Path("job.toml")) -> None:
    """Write a commented job file."""
    from geohaz.pipeline.job_file import write_job_template

    write_job_template(job)
    print(f"Wrote {job}. Set its paths, then run: geohaz check {job}")


@app.command()
def check(job: Annotated[Path, typer.Argument(help="The job file.")]) -> None:
    """Find every problem in a job's inputs without publishing."""
    from geohaz.pipeline.check import check_job

    findings = check_job(job_or_defaults(job))
    for kind, lines in (("note", findings.notes), ("warning", findings.warnings), ("error", findings.errors)):
        for line in lines:
            print(f"{kind}: {line}", file=sys.stderr if kind == "error" else sys.stdout)
    if findings.errors:
        raise typer.Exit(2)
    print(f"{job} is ready to run.")


@app.command()
def run(
    job: JobArgument = None,
    snowpack: Snowpack = None,
    scores: Scores = None,
    model: Model = None,
    stations: Stations = None,
    municipalities: Municipalities = None,
    out: Out = None,
    first: First = None,
    last: Last = None,
    workers: WorkersOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")
    ] = None,
    rescan: Annotated[bool, typer.Option("--rescan", help="Read every file again from its start.")] = False,
    republish: Annotated[
        list[str] | None, typer.Option(metavar="WINTER", help="Work out a closed winter again. Repeatable.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Go ahead with what looks like a mistake.")] = False,
    dry_run: DryRun = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Print the summary without a terminal too.")
    ] = False,
    quiet: Annotated[
        bool, typer.Option("--quiet", help="Print only problems, however long it takes.")
    ] = False,
    job_option: JobOption = None,
) -> None:
    """Publish every day that is new or has changed."""
    from geohaz.pipeline.job_file import load_job, showing_refusals

    sections = {"snowpack": snowpack, "scores": scores, "model": model, "stations": stations}
    others = {"out": out, "first_day": first, "last_day": last, "workers": workers, "scheduler": scheduler}
    with nullcontext() if dry_run else showing_refusals(job or job_option, out):
        loaded = load_job(job or job_option, municipalities=municipalities, **sections, **others)
    if quiet:
        logging.getLogger("geohaz").setLevel(logging.WARNING)

    from geohaz.pipeline.run import run_job

    report = run_job(loaded, rescan=rescan, dry_run=dry_run, force=force, republish=republish or ())
    _warn(report)
    if dry_run:
        print(_summary(report, "Would publish"))
    elif verbose or (sys.stdout.isatty() and not quiet):
        print(_summary(report, "Published"))
        print(f"Open {(loaded.out / 'index.html').resolve().as_uri()}")
    raise typer.Exit(report.exit_status)


@app.command()
def forget(
    job: JobArgument = None,
    station: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A station; repeatable. Default: all.")
    ] = None,
    first: First = None,
    last: Last = None,
    dry_run: DryRun = False,
    snowpack: Snowpack = None,
    scores: Scores = None,
    model: Model = None,
    stations: Stations = None,
    municipalities: Municipalities = None,
    out: Out = None,
) -> None:
    """Remove values from the store and the maps, once they have left the inputs."""
    from geohaz.pipeline.forget import forget_values
    from geohaz.pipeline.job_file import load_job

    sections = {"snowpack": snowpack, "scores": scores, "model": model, "stations": stations}
    loaded = load_job(job, municipalities=municipalities, out=out, **sections)
    done = forget_values(loaded, stations=station or (), first=first, last=last, dry_run=dry_run)
    _warn(done.report)
    days, ids = (sorted(set(part)) for part in zip(*done.station_days, strict=True))
    verb = "Would forget" if dry_run else "Forgot"
    which = ", ".join(ids[:LISTED_STATIONS]) + ", ..." * (len(ids) > LISTED_STATIONS)
    print(f"{verb} {len(done.station_days)} station-days of {which}: {_days(days)}.")
    print(_summary(done.report, "Would publish" if dry_run else "Published"))


@app.command()
def status(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of published maps.")],
) -> None:
    """Show the last run's health. In season, exit with 1 if it is stale or stopped, 3 if too few reported."""
    from geohaz.pipeline.status import read_health

    health = read_health(folder)
    last = health.status
    verdict = ("STALE" if health.is_stale else "fresh") if health.in_season else "out of season"
    timings = ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in last["timings_s"].items())
    by_layer = ", ".join(f"{layer} {count}" for layer, count in last["reporting_by_layer"].items())
    print(f"Newest day: {last['newest_day']}")
    print(f"Newest observed day: {last['observed_day']} (age in days: {health.age_days}; {verdict})")
    print(f"Last run: {last['state']}{': ' + last['error'] if 'error' in last else ''}")
    print(f"Last finished: {last['finished_at']}; days written: {last['days_written']}; {timings}")
    print(f"Stations reporting: {last['stations_reporting']} of {last['stations']} ({by_layer})")
    if runs := last.get("verification", {}).get("round_runs"):
        print(f"Old profiles are verified in turn; a full round takes {runs} run{'s' * (runs > 1)}.")
    if closed := last.get("closed_winters"):
        print(f"Closed winters: {', '.join(closed)}")
    lines = [f"missing {gap['station']}: {gap['reason']}" for gap in last["missing"]]
    reasons = {gap["reason"] for gap in last["missing"]}
    for line in _shortened(lines) + _shortened([text for text in last["problems"] if text not in reasons]):
        print(f"  {line}")
    raise typer.Exit(health.exit_status)


@app.command()
def features(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="SNOWPACK's output folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .parquet or .nc file.")],
    workers: WorkersOption = None,
    job: JobOption = None,
) -> None:
    """Write daily features of SNOWPACK output."""
    from geohaz.products.feature_files import check_feature_path, write_features
    from geohaz.snowpack.features import read_features

    check_feature_path(out)
    loaded = job_or_defaults(job)
    known_ids = None if (stations := loaded.read_stations()) is None else stations.index
    cube = read_features(folder, settings=loaded.reading, known_ids=known_ids, workers=workers)
    write_features(cube, out, workers=workers)


def _warn(report: "RunReport") -> None:
    for line in (*report.problems, *report.changes):
        log.warning("%s", line)
    if report.too_few_stations:
        log.warning(
            "Only %d of %d stations reported on %s.",
            report.stations_reporting,
            report.stations,
            report.newest_day,
        )


def _summary(report: "RunReport", verb: str) -> str:
    lines = [f"{verb} {_days(report.written)}."]
    if report.removed:
        lines.append(f"No longer shown: {_days(report.removed)}.")
    if report.closed:
        lines.append(f"Closed, and only changed by --republish: {', '.join(report.closed)}.")
    if report.newest_day:
        lines.append(
            f"On {report.newest_day}, {report.stations_reporting} of {report.stations} stations reported."
        )
    lines += _shortened([f"  missing {station}: {reason}" for station, reason in report.missing.items()])
    return "\n".join(lines + report.notes)


def _days(days: Sequence[date]) -> str:
    if len(days) > 1:
        return f"{len(days)} days, from {days[0]} to {days[-1]}"
    return f"1 day, {days[0]}" if days else "no new or changed day"


def _shortened(lines: list[str]) -> list[str]:
    more = len(lines) - LISTED_STATIONS
    return lines[:LISTED_STATIONS] + [f"... and {more} more in status.json"] * (more > 0)
