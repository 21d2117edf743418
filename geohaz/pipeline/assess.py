"""From a winter's cube to the station arrays that `products.content` describes."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from geohaz.cube import (
    MISSING,
    NO_SNOW,
    NOT_DELIVERED,
    OK,
    WET,
    day_number,
    is_snow_free,
    snow_state,
    values_of,
)
from geohaz.pipeline.inputs import Inputs
from geohaz.pipeline.observations import SCORE
from geohaz.pipeline.styling import OUTLOOK_PERCENTILES
from geohaz.products.content import CLEAR_ROOF_KG_M2, FAN_LEADS_DAYS, Arrays, Publication
from geohaz.scheme import GREEN, outlook_layer, stored

HEAVY_DRY_SNOW_KG_M2 = 100
ORIGINS_PER_BATCH = 16


def station_arrays(
    inputs: Inputs,
    publication: Publication,
    cube: xr.Dataset,
    columns: NDArray[np.intp],
    history: Callable[[], xr.Dataset],
) -> Arrays:
    """For the cube's days at these positions, with the date as the first axis. No later day plays a part."""
    days = cube.isel(date=slice(columns[0], columns[-1] + 1))
    wanted = columns - columns[0]

    def by_day(values: NDArray[np.generic]) -> NDArray[np.generic]:
        return np.ascontiguousarray(np.swapaxes(values, 0, 1)[wanted])

    load = stored(by_day(values_of(days, "swe")))
    arrays: Arrays = {"snow_state": by_day(snow_state(days))}
    names = [layer.name for layer in publication.layers]
    if SCORE in cube:
        arrays["danger"] = stored(by_day(values_of(days, SCORE)))
    if "snow_load" in names:
        arrays["snow_load"] = load
    if inputs.models and set(cube.data_vars) - {SCORE}:
        from geohaz.model.scoring import score_cube, spring_melt

        first = max(columns[0] - inputs.models.history_days, 0)
        scored = score_cube(inputs.models, cube.isel(date=slice(first, columns[-1] + 1)), inputs.job.workers)
        scored = scored.isel(date=slice(columns[0] - first, None))
        arrays |= {name: stored(by_day(scored[name].values)) for name in inputs.models.layers}
        if "danger" in inputs.models.layers:
            arrays["reasons"] = by_day(scored["reasons"].values)
            arrays["spring_melt"] = by_day(spring_melt(inputs.models, days))
    if publication.outlook_methods:
        arrays |= _outlook(inputs, publication, history(), cube["date"].values[columns])

    reporting = np.zeros(load.shape, dtype=bool)
    for layer in publication.layers:
        arrays[f"{layer.name}_level"] = layer.scheme.levels(arrays[layer.name])
        is_known = ~np.isnan(arrays[layer.name])
        is_ahead = cube["date"].values[columns, np.newaxis] > np.datetime64(inputs.today)
        arrays[f"{layer.name}_made"] = (is_known * is_ahead * day_number(inputs.today)).astype("int32")
        arrays[f"{layer.name}_gap"] = (~is_known * NOT_DELIVERED).astype("uint8")
        reporting |= ~np.isnan(arrays[layer.name])
    status = np.where(by_day(is_snow_free(days)), NO_SNOW, OK)
    arrays["status"] = np.where(reporting, status, MISSING).astype("uint8")
    # Snow that is not known to be wet may be dry.
    may_be_dry = (load >= HEAVY_DRY_SNOW_KG_M2) & (arrays["snow_state"] != WET)
    arrays["dry_snow_unassessed"] = may_be_dry & (arrays.get("danger_level", 0) == GREEN)
    return arrays


def _outlook(
    inputs: Inputs, publication: Publication, history: xr.Dataset, origins: NDArray[np.datetime64]
) -> Arrays:
    from geohaz.forecast.outlook import outlook

    assert inputs.forecaster
    code_of = {method: code for code, method in enumerate(publication.outlook_methods)}
    ids, batches = publication.region.stations.index.to_numpy(object), []
    for start in range(0, len(origins), ORIGINS_PER_BATCH):
        batch = origins[start : start + ORIGINS_PER_BATCH]
        forecast = outlook(inputs.forecaster, history, list(batch)).transpose("date", "station", ...)
        forecast = forecast.reindex(station=ids, fill_value={"method": ""})
        swe_mm = forecast["swe"].round(1)
        cases_mm = swe_mm.sel(quantile=[case / 100 for case in OUTLOOK_PERCENTILES], method="nearest")
        now_mm = values_of(history.sel(date=batch).reindex(station=ids), "swe").T
        passed = np.concatenate([np.repeat(now_mm[:, :, None, None], 2, axis=3), cases_mm.values], axis=2)
        passed = passed > CLEAR_ROOF_KG_M2
        arrays = {
            "outlook_fan": stored(swe_mm.sel(lead=list(FAN_LEADS_DAYS)).values),
            "outlook_days_to_clear": np.where(passed.any(axis=2), passed.argmax(axis=2), -1).astype("int16"),
            "outlook_method": np.vectorize(code_of.__getitem__, ["uint8"])(forecast["method"].values),
        }
        for lead in inputs.job.outlook.leads:
            for place, case in enumerate(OUTLOOK_PERCENTILES):
                arrays[outlook_layer(lead, case).name] = stored(cases_mm.sel(lead=lead).values[..., place])
        batches.append(arrays)
    return {name: np.concatenate([arrays[name] for arrays in batches]) for name in batches[0]}
