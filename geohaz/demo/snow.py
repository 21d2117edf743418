"""Made-up winters: weather with storms and thaws, and a toy snowpack under it. Not snow science."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Hourly = NDArray[np.float64]  # (hour, station)

LAYER_TOPS = np.array([0.35, 0.6, 0.8, 0.92, 1.0])  # as shares of the depth
MELT_KG_M2_PER_DEGREE_HOUR = 0.14
FUSION_KJ_PER_KG = 334
HELD_WATER_KG_M2 = 14


@dataclass(frozen=True)
class MadeUpWinter:
    times: pd.DatetimeIndex
    series: dict[str, Hourly]  # by feature name; sums are per row
    layers: dict[str, NDArray[np.float64]]  # by record code: (hour, station, layer), bottom first


def simulate(stations: pd.DataFrame, first_day: date, days: int, seed: int = 0) -> MadeUpWinter:
    """Storms come every few days, and a thaw with rain after each heavy spell; the last is near the end."""
    random = np.random.default_rng(seed)
    day = np.arange(24 * days + 1)[:, np.newaxis] / 24
    east, north = ((stations[axis] - stations[axis].mean()).to_numpy() for axis in ("lon", "lat"))
    height_km = stations["alt_m"].to_numpy() / 1000

    def spells(centres: NDArray[np.float64], length_days: float) -> Hourly:
        strengths = random.uniform(0.7, 1.2, len(centres))
        bells = (np.exp(-(((day - east - centre) / length_days) ** 2)) for centre in centres)
        return np.asarray(np.tensordot(strengths, list(bells), 1))

    storm = spells(np.arange(1, days + 5, 5) + random.uniform(-1, 1, len(range(1, days + 5, 5))), 1.1)
    thaw = spells(np.arange(days, -5, -random.uniform(16, 22)), 1.5)
    local = random.normal(0, 0.7, (days + 1, len(stations))).repeat(24, axis=0)[: len(day)]
    air_temp = (
        -2 - 5 * height_km - 3 * north + 7 * thaw - 2 * storm - 1.5 * np.cos(2 * np.pi * (day - 0.1)) + local
    )
    precipitation = (0.7 * storm + 0.25 * thaw) * (1 + 1.2 * height_km - 1.2 * east).clip(0.2)
    rain = precipitation * ((air_temp - 0.5) / 2).clip(0, 1)

    swe, water, runoff, melt = (np.zeros_like(air_temp) for _ in range(4))
    for hour in range(1, len(day)):
        ice = swe[hour - 1] - water[hour - 1] + precipitation[hour] - rain[hour]
        melt[hour] = (MELT_KG_M2_PER_DEGREE_HOUR * air_temp[hour]).clip(-water[hour - 1], ice)
        liquid = water[hour - 1] + melt[hour] + rain[hour]
        water[hour] = np.minimum(liquid, np.minimum(0.1 * (ice - melt[hour]), HELD_WATER_KG_M2))
        runoff[hour], swe[hour] = liquid - water[hour], ice - melt[hour] + water[hour]

    density = 170 + 110 * np.tanh(swe / 250) + 3 * water
    depth_cm = np.where(swe > 0.5, 100 * swe / density, 0)
    soaked = (water / HELD_WATER_KG_M2)[..., np.newaxis]
    lwc = (9 * (soaked - 0.9 * (1 - LAYER_TOPS))).clip(0, 7).round(1)
    series = {
        "air_temp": air_temp,
        "relative_humidity": (75 + 25 * precipitation).clip(0, 100),
        "wind_speed": 2 + 6 * storm + np.abs(local),
        "wind_direction": (300 - 110 * thaw + 20 * local) % 360,
        "snowfall": precipitation - rain,
        "rain": rain,
        "snow_depth": depth_cm,
        "swe": np.where(depth_cm > 0, swe, 0),
        "runoff": runoff,
        "liquid_water": water,
        "melt_freeze_energy": FUSION_KJ_PER_KG * melt,
        "internal_energy_change": FUSION_KJ_PER_KG * melt + 20 * local,
    }
    layers = {
        "0501": depth_cm[..., np.newaxis] * LAYER_TOPS,
        "0502": density[..., np.newaxis] * (1.35 - 0.55 * LAYER_TOPS),
        "0503": np.where(lwc > 0, 0, np.minimum(air_temp, 0)[..., np.newaxis] * LAYER_TOPS**2),
        "0506": lwc,
    }
    return MadeUpWinter(pd.date_range(first_day, periods=len(day), freq="h"), series, layers)


def accidents(winter: MadeUpWinter, stations: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A made-up rule: heavy snow falls on some days when its top is wet, and on a few when it is dry."""
    days = len(winter.times) // 24
    load = winter.series["swe"][1:].reshape(days, 24, -1).mean(axis=1)
    is_wet = winter.layers["0506"][1:, :, -1].reshape(days, 24, -1).max(axis=1) > 2
    chance = np.where(is_wet, 0.2 * (load / 200).clip(0, 1.5) ** 2, 0.012 * (load > 200))
    day, station = np.nonzero(np.random.default_rng(seed).random(chance.shape) < chance)
    return pd.DataFrame({"date": winter.times[24 * day].date, "station": stations.index[station]})
