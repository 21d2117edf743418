"""The command that watches the published maps."""

from pathlib import Path
from typing import Annotated

import typer

from geohaz.cli.run_summary import shortened

app = typer.Typer()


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
    for line in shortened(lines) + shortened([text for text in last["problems"] if text not in reasons]):
        print(f"  {line}")
    raise typer.Exit(health.exit_status)
