"""What a run did, in words."""

import logging
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from geohaz.pipeline.monitoring.run_report import RunReport

LISTED_STATIONS = 20

log = logging.getLogger(__name__)


def warn_of_problems(report: "RunReport") -> None:
    for line in (*report.problems, *report.changes):
        log.warning("%s", line)
    if report.too_few_stations:
        log.warning(
            "Only %d of %d stations reported on %s.",
            report.stations_reporting,
            report.stations,
            report.newest_day,
        )


def summary(report: "RunReport", verb: str) -> str:
    lines = [f"{verb} {days_text(report.written)}."]
    if report.removed:
        lines.append(f"No longer shown: {days_text(report.removed)}.")
    if report.closed:
        lines.append(f"Closed, and only changed by --republish: {', '.join(report.closed)}.")
    if report.newest_day:
        lines.append(
            f"On {report.newest_day}, {report.stations_reporting} of {report.stations} stations reported."
        )
    lines += shortened([f"  missing {station}: {reason}" for station, reason in report.missing.items()])
    return "\n".join(lines + report.notes)


def days_text(days: Sequence[date]) -> str:
    if len(days) > 1:
        return f"{len(days)} days, from {days[0]} to {days[-1]}"
    return f"1 day, {days[0]}" if days else "no new or changed day"


def shortened(lines: list[str]) -> list[str]:
    more = len(lines) - LISTED_STATIONS
    return lines[:LISTED_STATIONS] + [f"... and {more} more in status.json"] * (more > 0)
