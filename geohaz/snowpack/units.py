"""A .smet's values in the catalogue's units.

By the SMET format, value * units_multiplier + units_offset is in SI units. SNOWPACK stores the catalogue's
units and states the way from them to SI, so its own files need no conversion.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from geohaz.errors import InputError, line_error
from geohaz.snowpack.catalogue import FEATURES

SI_MULTIPLIERS = {"%": 0.01, "cm": 0.01, "mm": 0.001}
SI_OFFSETS = {"degC": 273.15}
# SNOWPACK states a multiplier of 1 for these, though they are in cm.
MISLABELLED = ("sdef_height", "sn38_height", "sk38_height", "ssi_height", "s5_height")
POSSIBLE = {"air_temp": (-120, 100), "relative_humidity": (-math.inf, 200), "snow_depth": (-math.inf, 3000)}
MIN_DENSITY_KG_M3 = 1


@dataclass(frozen=True)
class Conversion:
    """The catalogue's value is the stored one times `factor`, plus `shift`."""

    name: str
    factor: float
    shift: float


def conversions(
    fields: tuple[str | None, ...],
    multipliers: bytes,
    offsets: bytes,
    first_row: Mapping[str, float],
    path: Path,
) -> tuple[Conversion, ...]:
    """Without a usable row the values are SI, unless the first of them can only be in SNOWPACK's units."""
    try:
        as_si, as_snowpack = _both_readings(fields, multipliers, offsets)
    except ValueError as error:
        raise InputError(
            f"{path}: units_multiplier and units_offset must each hold one number for each of the "
            f"{len(fields) + 1} fields, timestamp included, and no multiplier may be 0. Correct the header."
        ) from error
    fits_si = not any(
        _is_impossible(step.name, first_row.get(step.name, math.nan) * step.factor + step.shift)
        for step in as_si
        if step.name in POSSIBLE
    )
    return as_si if fits_si else as_snowpack


def convert(
    columns: Mapping[str, NDArray[np.float64]],
    steps: tuple[Conversion, ...],
    lines: NDArray[np.float64],
    path: Path,
) -> None:
    """In place. An impossible result shows that the header is wrong about its own values."""
    for step in steps:
        columns[step.name][:] = columns[step.name] * step.factor + step.shift
    for step in steps:
        values, units = columns[step.name], FEATURES[step.name].units
        if step.name == "swe" and "snow_depth" in columns:
            wrong = (values > 0) & (values < MIN_DENSITY_KG_M3 * columns["snow_depth"] / 100)
        else:
            wrong = _is_impossible(step.name, values)
        if wrong.any():
            row = int(wrong.argmax())
            raise line_error(
                path,
                int(lines[row]),
                f"by the header's units, {step.name} is {values[row]:g} {units}, which is impossible. "
                f"The stored values are probably in {units}. Correct units_multiplier and units_offset.",
            )


def _is_impossible(name: str, values: float | NDArray[np.float64]) -> NDArray[np.bool_]:
    low, high = POSSIBLE.get(name, (-math.inf, math.inf))
    return np.asarray((values < low) | (values > high))


@lru_cache(maxsize=64)
def _both_readings(
    fields: tuple[str | None, ...], multiplier_row: bytes, offset_row: bytes
) -> tuple[tuple[Conversion, ...], tuple[Conversion, ...]]:
    """The conversions if a missing row means SI, and if it means SNOWPACK's units."""
    units = [FEATURES[name].units if name in FEATURES else "" for name in fields]
    own_multipliers = [SI_MULTIPLIERS.get(unit, 1.0) for unit in units]
    own_offsets = [SI_OFFSETS.get(unit, 0.0) for unit in units]
    multipliers = _stated(multiplier_row, len(fields), {1, *SI_MULTIPLIERS.values()})
    offsets = _stated(offset_row, len(fields), {0, *SI_OFFSETS.values()})
    if 0 in multipliers:
        raise ValueError(multiplier_row)
    return (
        _steps(fields, multipliers or [1.0] * len(fields), offsets or [0.0] * len(fields)),
        _steps(fields, multipliers or own_multipliers, offsets or own_offsets),
    )


def _stated(row: bytes, count: int, snowpacks_own: set[float]) -> list[float]:
    """Empty if the row is missing, or if it is miscounted but holds only numbers that SNOWPACK writes."""
    numbers = [float(word) for word in row.split()]
    if len(numbers) == count + 1 and all(map(math.isfinite, numbers)):
        return numbers[1:]
    if set(numbers) <= snowpacks_own:
        return []
    raise ValueError(row)


def _steps(
    fields: tuple[str | None, ...], multipliers: list[float], offsets: list[float]
) -> tuple[Conversion, ...]:
    steps = []
    for name, multiplier, offset in zip(fields, multipliers, offsets, strict=True):
        if name is None or name not in FEATURES or (name in MISLABELLED and multiplier == 1):
            continue
        units = FEATURES[name].units
        to_si = SI_MULTIPLIERS.get(units, 1.0)
        steps.append(Conversion(name, multiplier / to_si, (offset - SI_OFFSETS.get(units, 0.0)) / to_si))
    return tuple(step for step in steps if (step.factor, step.shift) != (1, 0))
