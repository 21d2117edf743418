"""Daily features from the rows of a .met or .smet."""

from collections.abc import Mapping

import numpy as np

from geohaz.snowpack.catalogue import FEATURES
from geohaz.snowpack.clock import HOUR_S
from geohaz.snowpack.days import DayBounds
from geohaz.snowpack.scanner import FIRST_VALUE, Floats
from geohaz.snowpack.settings import ReadSettings
from geohaz.snowpack.state import DailyValues
from geohaz.snowpack.switches import Switches

STABILITY_INDICES = ("sdef", "sn38", "sk38", "ssi")
NO_LAYER_QUALIFIED = 999
SNOW_AMOUNTS = ("snow_depth", "swe")
UNSET_WHEN_NEGATIVE = ("profile_type", "stability_class", *SNOW_AMOUNTS)
UNSET_UNLESS_POSITIVE = ("new_snow_density", "new_snow_density_measured")
KINDS = {
    kind: [name for name, feature in FEATURES.items() if feature.kind == kind]
    for kind in ("sum", "phase_change", "energy", "precipitation")
}
NEED_THE_ROW_BEFORE = {"ground_heat_flux", "internal_energy_change"}.union(*KINDS.values())


def series_days(
    rows: Floats,
    columns: Mapping[str, Floats],
    days: DayBounds,
    file_format: str,
    switches: Switches,
    settings: ReadSettings,
) -> DailyValues:
    """`columns` are views of `rows`, and are changed in place."""
    # A row after a gap covers one step, and a file's first row covers an unknown time.
    duration_h = np.minimum(days.gap_h, days.step_h.repeat(np.diff(days.bounds)))
    if file_format == "smet" and {"internal_energy_change", "ground_heat_flux"} <= columns.keys():
        columns["internal_energy_change"][:] -= columns["ground_heat_flux"] * duration_h * HOUR_S / 1000
    _blank_stand_ins(columns)
    _to_amounts_per_hour(columns, duration_h, days.gap_h, switches, settings)
    means, counts = (daily[:, FIRST_VALUE:] for daily in days.means(rows))
    for place in (place for place, name in enumerate(columns) if name in SNOW_AMOUNTS):
        means[~days.are_complete(counts[:, place]), place] = np.nan  # a few stray values make no load
    if "wind_direction" in columns:
        means[:, list(columns).index("wind_direction")] = _mean_direction_deg(columns["wind_direction"], days)
    return days.complete_days(
        (*columns, "series_step_h"),
        np.column_stack([means, days.step_h]),
        np.diff(days.bounds),
        looks_back=not NEED_THE_ROW_BEFORE.isdisjoint(columns),
    )


def _blank_stand_ins(columns: Mapping[str, Floats]) -> None:
    def blank(name: str, where: np.ndarray) -> None:
        if name in columns:
            columns[name][where] = np.nan

    for name in columns.keys() & UNSET_WHEN_NEGATIVE:
        blank(name, columns[name] < 0)
    for name in columns.keys() & UNSET_UNLESS_POSITIVE:
        blank(name, columns[name] <= 0)
    amounts = [columns[name] for name in SNOW_AMOUNTS if name in columns]
    if not amounts:
        return
    bare = np.fmax.reduce(amounts) == 0
    for name in columns.keys() & STABILITY_INDICES:
        unset = bare | ~(columns[name] < NO_LAYER_QUALIFIED)
        blank(name, unset)
        blank(f"{name}_height", unset)
    # Without soil, SNOWPACK averages its nodata into any row that began or ended bare.
    spoilt = bare.copy()
    spoilt[1:] |= bare[:-1]
    if "soil_runoff" in columns:
        spoilt &= np.isnan(columns["soil_runoff"])
    blank("ground_heat_flux", spoilt)
    blank("internal_energy_change", spoilt | bare)


def _to_amounts_per_hour(
    columns: Mapping[str, Floats],
    duration_h: Floats,
    gap_h: Floats,
    switches: Switches,
    settings: ReadSettings,
) -> None:
    masses = columns.keys() & {*KINDS["sum"], *KINDS["phase_change"]}
    if switches.cumsum_mass:
        restarted = np.diff(columns.get("runoff", duration_h * 0), prepend=np.nan) < 0
        for total in (columns[name] for name in masses & {*KINDS["sum"]}):
            total[:] = np.where(restarted, total / duration_h, np.diff(total, prepend=np.nan) / gap_h)
        masses -= {*KINDS["sum"]}
    if switches.runoff_is_rate:
        masses -= {"runoff"}
    for name in masses:
        columns[name][:] /= settings.model_step_minutes / 60 if switches.one_step else duration_h
    per_row = KINDS["energy"] + ([] if switches.precip_rates else KINDS["precipitation"])
    for name in columns.keys() & per_row:
        columns[name][:] /= duration_h


def _mean_direction_deg(direction_deg: Floats, days: DayBounds) -> Floats:
    angle_rad = np.radians(direction_deg)
    east, north = days.means(np.column_stack([np.sin(angle_rad), np.cos(angle_rad)]))[0].T
    return np.asarray(np.degrees(np.arctan2(east, north)).round(4) % 360)
