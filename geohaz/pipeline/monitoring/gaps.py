"""In words: which stations lack a value on the newest day, and which sources have stalled."""

from collections.abc import Collection
from datetime import date

from geohaz.cube import (
    COARSE_PROFILES,
    GAPS,
    LACKS_FEATURES,
    MAX_PROFILE_STEP_H,
    NOT_DELIVERED,
    OLD_FORECAST,
    date_of,
)
from geohaz.pipeline.publish.folders import Record
from geohaz.pipeline.sources.intake import Intake
from geohaz.pipeline.status import is_in_season
from geohaz.pipeline.winters.winter import Winter
from geohaz.snowpack.run_warnings import listed

GAP_REASONS = {
    GAPS[NOT_DELIVERED]: "nothing was delivered for that day",
    GAPS[OLD_FORECAST]: "its forecast is too old",
    GAPS[COARSE_PROFILES]: f"its profiles are over {MAX_PROFILE_STEP_H:g} h apart, too coarse for the model",
    GAPS[LACKS_FEATURES]: "it lacks a feature that the model needs",
}


def missing_reasons(newest: Record, intake: Intake) -> dict[str, str]:
    """By station, for each that lacks a value in any layer."""
    reasons = {}
    silent, gaps = newest["last_reported"], newest.get("gaps", {})
    for station in sorted({*silent, *gaps}):
        parts = [] if station in intake.supplied else ["not in the inputs"]
        for layer, gap in gaps.get(station, {}).items():
            if station not in silent or gap != GAPS[NOT_DELIVERED]:
                parts.append(f"no {layer}: {GAP_REASONS[gap]}")
        if station in silent:
            parts.append(f"no value since {silent[station]}" if silent[station] else "no value this winter")
        reasons[station] = " ".join(intake.unreadable.get(station, ["; ".join(parts)]))
    return reasons


def newest_day_problems(newest: Record, min_reporting_share: float) -> list[str]:
    day, stations, problems = newest["date"], newest["stations"], []
    for layer, forecast in newest.get("forecasts", {}).items():
        expired = (
            f" At {forecast['expired']} it is too old, and shows as no data." if forecast["expired"] else ""
        )
        problems.append(
            f"On {day}, {layer} rests on old forecast weather at {len(forecast['stations'])} of {stations} "
            f"stations ({listed(forecast['stations'])}), made on {forecast['made']} or later.{expired}"
        )
    return problems + [
        f"{layer} has values at only {count} of {stations} stations on {day}."
        for layer, count in newest["reporting_by_layer"].items()
        if count < min_reporting_share * stations <= newest["reporting"]
    ]


def stalls(intake: Intake, newest_day: date) -> list[str]:
    """Sources and stations that have delivered nothing new for too long, in the winter that is running."""
    job, today = intake.inputs.job, intake.inputs.today
    year = int(job.winters.of(newest_day))
    if year != job.winters.of(today) or not is_in_season(job.monitoring.season, today):
        return []
    too_old, problems = intake.today - job.monitoring.stale_after_days, []
    expected: Collection[str] = (
        intake.stations.index if intake.inputs.stations is not None else intake.ids_in([year])
    )
    winter = Winter(year, intake)
    for source, summary in winter.summaries.items():
        late = {
            station: day
            for station, day in summary.stations.items()
            if 0 < day < too_old and station in expected
        }
        if late:
            who = "have" if max(summary.stations.values()) < too_old else f"of {listed(list(late))} have"
            problems.append(
                f"The {winter.sources[source]} {who} stalled: "
                f"nothing new since {date_of(max(late.values()))}."
            )
    return problems
