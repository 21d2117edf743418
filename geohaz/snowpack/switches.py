"""Which of SNOWPACK's unmarked output switches were on, judged from the snowpack's mass balance.

From row to row, SWE changes by precipitation less runoff plus vapour exchange. Only the right reading of
those columns makes that sum come out.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from geohaz.snowpack.scanner import Floats, Integers
from geohaz.snowpack.settings import ReadSettings

# Evidence is a count of rows for each of these, so it adds up as a file grows.
READINGS = [(cumsum, rates) for cumsum in (False, True) for rates in (True, False)]
RUNOFF_IS_RATE, RUNOFF_IS_ONE_STEP, SWITCH_EVIDENCE_SIZE = range(len(READINGS), len(READINGS) + 3)
BALANCE_TERMS = ("swe", "snowfall", "rain", "runoff", "sublimation", "evaporation")
TOLERANCE_KG_M2 = 0.004  # a .smet has three decimals
CLEAR_RUNOFF_KG_M2 = 10 * TOLERANCE_KG_M2
CONVINCING_ROWS = 3


@dataclass(frozen=True)
class Switches:
    cumsum_mass: bool
    precip_rates: bool
    one_step: bool  # the masses hold only a row's last model step
    runoff_is_rate: bool  # but runoff is per hour, as in operational mode with PRECIP_RATES


def switch_evidence(columns: Mapping[str, Floats], gap_h: Floats) -> Integers:
    """(SWITCH_EVIDENCE_SIZE, row): 1 where a reading balances; 1 for and -1 against each kind of runoff."""
    found = np.zeros((SWITCH_EVIDENCE_SIZE, len(gap_h)), dtype="int64")
    if any(name not in columns for name in BALANCE_TERMS):
        return found
    # Copies, since a column of wide rows is slow to pass over.
    swe, snowfall, rain, runoff, sublimation, evaporation = (columns[name].copy() for name in BALANCE_TERMS)
    snowy = (swe[1:] > 0) & (swe[:-1] > 0)
    fallen = (snowfall + rain)[1:]
    lost = runoff - sublimation - evaporation
    gained = swe[1:] - swe[:-1]
    unexplained = {False: gained + lost[1:], True: gained + lost[1:] - lost[:-1]}
    for place, (cumsum, rates) in enumerate(READINGS):
        residual = unexplained[cumsum] - (fallen * gap_h[1:] if rates else fallen)
        found[place, 1:] = snowy & (np.abs(residual) < TOLERANCE_KG_M2)
    runoff = runoff[1:]
    if "surface_mass_flux" in columns:  # equal to runoff under snow, unless that is a rate
        excess = runoff - columns["surface_mass_flux"][1:]
        agrees = (np.abs(excess) < TOLERANCE_KG_M2) & (runoff > CLEAR_RUNOFF_KG_M2)
        found[RUNOFF_IS_RATE, 1:] = snowy * ((excess > TOLERANCE_KG_M2).astype("int64") - agrees)
    # Where only runoff changes the snow, one step of it is far less than the loss. A sum or a rate is not.
    only_runoff = (
        snowy & (fallen == 0) & (runoff > np.fmax(CLEAR_RUNOFF_KG_M2, 10 * np.abs(lost[1:] - runoff)))
    )
    falls_short = -gained > 1.5 * runoff * np.fmax(gap_h[1:], 1)
    found[RUNOFF_IS_ONE_STEP, 1:] = only_runoff * np.where(falls_short, 1, -1)
    return found


def decide(totals: Integers, fields: tuple[str | None, ...], settings: ReadSettings) -> Switches:
    """SNOWPACK's defaults, unless the job or the evidence says otherwise."""
    balanced = totals[: len(READINGS)].tolist()
    best = max(balanced)
    cumsum, rates = next(
        reading for reading, rows in zip(READINGS, balanced, strict=True) if rows > best - CONVINCING_ROWS
    )
    rate_rows, one_step_rows = totals[[RUNOFF_IS_RATE, RUNOFF_IS_ONE_STEP]].tolist()
    cumsum = cumsum if settings.cumsum_mass is None else settings.cumsum_mass
    operational = "mass_change" in fields or rate_rows >= CONVINCING_ROWS
    if operational and not cumsum:  # the balance seldom comes out, but the runoff follows PRECIP_RATES
        rates = rate_rows >= CONVINCING_ROWS or (rates and max(-rate_rows, one_step_rows) < CONVINCING_ROWS)
    rates = rates if settings.precip_rates is None else settings.precip_rates
    return Switches(
        cumsum_mass=cumsum,
        precip_rates=rates,
        one_step=operational or one_step_rows >= CONVINCING_ROWS or not settings.avgsum_time_series,
        runoff_is_rate=operational and rates,
    )
