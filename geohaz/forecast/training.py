"""From a cube of past winters to a forecaster."""

import logging
from collections.abc import Iterable

import numpy as np
import xarray as xr

from geohaz.errors import InputError
from geohaz.forecast.blend import Blend, fit_blend
from geohaz.forecast.cases import Cases
from geohaz.forecast.days import YEAR_DAYS, phase_of
from geohaz.forecast.forecaster import BASELINES, Forecaster
from geohaz.forecast.members import IMPLEMENTATIONS, is_installed, member_class
from geohaz.forecast.members.base import Member, has_recent_days
from geohaz.forecast.norms import Norms
from geohaz.forecast.quantiles import FITTED_LEADS, Floats
from geohaz.forecast.record import SweHistory

METHODS = ("ensemble", *(name for name in IMPLEMENTATIONS if name != "weather"))
ENSEMBLE_MEMBERS = ("trees", "pooled-mlp", "transformer", "arima", "transfer", "climatology")
MIN_CASES, MAX_CASES = 30, 120_000
BARE_GROUND_SHARE = 0.1
LONG_RECORD_WINTERS = 12

log = logging.getLogger(__name__)


def train(
    history: xr.Dataset,
    method: str = "ensemble",
    *,
    first_year: int | None = None,
    last_year: int | None = None,
    for_weather: bool = False,
    seed: int = 0,
) -> Forecaster:
    """Fit `method` and its fallbacks on these water years, by default all.

    `for_weather` also learns how SWE answers to temperature and precipitation, so that a weather
    forecast can be given later.
    """
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. Choose from {', '.join(METHODS)}.")
    record = SweHistory.of(history)
    years = record.years
    record = record.only_years((years >= (first_year or years[0])) & (years <= (last_year or years[-1])))
    cases = training_cases(record, Norms.of(record), seed)
    if len(cases) < MIN_CASES:
        raise InputError(
            f"Too little SWE to train on: the record covers water years {years[0]} to {years[-1]}, and "
            f"the chosen ones have under {MIN_CASES} station-days with the next 30 days known. "
            "Give more winters."
        )
    members = _fitted(BASELINES, cases, seed, at_least=0)
    if for_weather:
        members |= _fitted_for_weather(cases, seed)
    blends = _ensemble_blends(cases, seed) if method == "ensemble" else [Blend.alone(method)]
    needed = dict.fromkeys(name for blend in blends for name in blend.weights if name not in members)
    members |= _fitted(needed, cases, seed)
    if missing := needed.keys() - members.keys():
        raise InputError(
            f"The record is too short for the {min(missing)} method. "
            "Give more winters, or use --method climatology."
        )
    blends += [Blend.alone(name) for name in BASELINES if name != blends[0].name]
    last_trained = int(years[cases.day.max() // YEAR_DAYS])
    return Forecaster(
        tuple(blends), members, cases.norms, last_trained, bool(history.attrs.get("made_up", 0))
    )


def training_cases(record: SweHistory, norms: Norms, seed: int) -> Cases:
    """A sample of the origins whose targets are known. Few are kept where nothing happens."""
    station, day = np.nonzero(~np.isnan(record.swe_mm))
    random = np.random.default_rng(seed)
    kept = random.random(len(day)) < 4 * MAX_CASES / max(len(day), 1)  # bounds the memory of what follows
    cases = Cases(record, norms, station[kept], day[kept])
    most_mm = np.maximum(cases.observed_mm().max(axis=1), cases.swe_mm)
    # Thinning goes by what is known at the origin; going by the outcome would bias the quantiles.
    dormant = (cases.swe_mm == 0) & (cases.usual_change_mm[:, -1, -1] == 0)
    kept = ~np.isnan(most_mm) & (~dormant | (random.random(len(cases)) < BARE_GROUND_SHARE))
    return cases.where(kept & (random.random(len(cases)) < MAX_CASES / max(kept.sum(), 1)))


def _fitted(names: Iterable[str], cases: Cases, seed: int, at_least: int = MIN_CASES) -> dict[str, Member]:
    """Those of the methods for which there are enough cases."""
    members = {}
    for name in names:
        kind = member_class(name)
        supported = cases.where(kind.supports(cases))
        if len(supported) >= at_least:
            members[name] = kind.fit(supported, seed)
    return members


def _fitted_for_weather(cases: Cases, seed: int) -> dict[str, Member]:
    from geohaz.forecast.members.trees import weather_reach_days

    informed = cases.with_true_weather()
    members = _fitted(["weather"], informed.where(weather_reach_days(informed) == FITTED_LEADS[-1]), seed)
    if not members:
        raise InputError(
            "The training years have too little temperature and precipitation to learn their effect. "
            "Give records that have both, or a weather_file for some sites."
        )
    return members


def _ensemble_blends(cases: Cases, seed: int) -> list[Blend]:
    """The ensemble, then the calibrated fallback for sites without a past.

    Winters take turns to be held out, so that every one helps to calibrate. Two turns are quick but
    leave the bands a little wide, since the members then learn from half the record.
    """
    record = cases.record
    winters = np.unique(record.years[cases.day // YEAR_DAYS])
    names = [name for name in ENSEMBLE_MEMBERS if is_installed(name)]
    if len(names) < len(ENSEMBLE_MEMBERS):
        log.info("Without the 'forecast' extra, the ensemble has only trees and climatology.")
    folds, turns = [], 4 if len(winters) >= LONG_RECORD_WINTERS else 2
    for turn in range(turns if len(winters) > 1 else 0):
        log.info("Fitting the members with winters held out, turn %d of %d", turn + 1, turns)
        held_out = np.isin(record.years, winters[turn::turns])
        seen = record.only_years(~held_out)
        norms, is_held_out = Norms.of(seen), held_out[cases.day // YEAR_DAYS]
        fitting = Cases(seen, norms, cases.station, cases.day).where(~is_held_out)
        fitting = fitting.where(~np.isnan(fitting.observed_mm().sum(axis=1)))
        checking = Cases(record, norms, cases.station, cases.day).where(is_held_out)
        folds.append(_held_out_forecasts(_fitted(names, fitting, seed), checking))
    names = [name for name in names if folds and all(name in fold for fold in folds)]
    if "transfer" not in names:
        simplest = "transfer" if has_recent_days(cases).sum() >= MIN_CASES else "climatology"
        log.warning("No winter can be held out, so the model is the %s method, uncalibrated.", simplest)
        return [Blend.alone(simplest)]
    held = {name: np.concatenate([fold[name] for fold in folds]) for name in (*names, "observed", "phase")}
    log.info("Fitting the members on all %d winters", len(winters))
    blends = [_blend_of("ensemble", names, held), _blend_of("transfer", ["transfer"], held)]
    return [blend for blend in blends if blend]


def _held_out_forecasts(members: dict[str, Member], cases: Cases) -> dict[str, Floats]:
    """Each member's forecasts at the fitted leads, NaN where it makes none, with what happened."""
    results = {"observed": cases.observed_mm(), "phase": phase_of(cases.day_of_season).astype("float32")}
    for name, member in members.items():
        supported = member.supports(cases)
        if supported.sum() >= MIN_CASES:
            results[name] = np.full((len(cases), len(FITTED_LEADS), 3), np.nan, dtype="float32")
            results[name][supported] = member.forecast_mm(cases.where(supported))[:, FITTED_LEADS - 1]
    return results


def _blend_of(name: str, members: list[str], held: dict[str, Floats]) -> Blend | None:
    common = ~np.isnan([held[member][:, 0, 0] for member in members]).any(axis=0)
    if not common.any():
        return None
    forecasts_mm = {member: held[member][common] for member in members}
    return fit_blend(name, forecasts_mm, held["observed"][common], held["phase"][common].astype(int))
