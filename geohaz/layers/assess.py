"""From a winter's cube to the station arrays that `products.content` describes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from geohaz.cube import (
    MISSING,
    NO_GAP,
    NO_SNOW,
    NOT_DELIVERED,
    OBSERVED,
    OK,
    OLD_FORECAST,
    REASON_COUNT,
    is_snow_free,
    snow_state,
    values_of,
)
from geohaz.layers.flags import DRY_SNOW, has_heavy_dry_snow
from geohaz.pipeline.job.layers import GIVEN_VARIABLES, OUTLOOK_PERCENTILES
from geohaz.pipeline.store.ledger import PROFILES, SCORES, SERIES, SWE_RECORDS
from geohaz.pipeline.store.standing import Standing
from geohaz.products.content import CLEAR_ROOF_KG_M2, FAN_LEADS_DAYS, Arrays, Publication
from geohaz.scheme import DANGER, DANGER_DRY, GREEN, NO_DATA, outlook_layer, stored

if TYPE_CHECKING:
    from geohaz.forecast.outlook import Forecaster
    from geohaz.model.scoring import Models

ORIGINS_PER_BATCH = 16


@dataclass(frozen=True)
class Methods:
    """What works out the layers that are not given."""

    models: "Models | None"
    forecaster: "Forecaster | None"
    leads: Sequence[int]
    history: Callable[[], xr.Dataset]
    workers: int | None

    def sources_of(self, layer: str) -> tuple[str, ...]:
        if self.models and layer in self.models.layers:
            return SERIES, PROFILES
        return (SCORES,) if layer in (DANGER.name, DANGER_DRY.name) else (SERIES, SWE_RECORDS)


def blank_arrays(publication: Publication, *days: int) -> Arrays:
    """Every station array of a publication, with nothing known. Without `days`, those of one day."""

    def full(value: float, dtype: str, *inner: int) -> NDArray[np.generic]:
        return np.full((*days, len(publication.region.stations), *inner), value, dtype=dtype)

    arrays: Arrays = {name: full(0, "uint8") for name in ("status", "snow_state")}
    arrays[DRY_SNOW.name] = full(False, "bool")
    for name in (layer.name for layer in publication.layers):
        arrays |= {name: full(np.nan, "float32"), f"{name}_level": full(NO_DATA, "uint8")}
        arrays |= {f"{name}_made": full(OBSERVED, "int32"), f"{name}_gap": full(NOT_DELIVERED, "uint8")}
    if publication.reason_words:
        arrays |= {"reasons": full(-1, "int16", REASON_COUNT), "spring_melt": full(False, "bool")}
    if publication.outlook_methods:
        arrays["outlook_fan"] = full(np.nan, "float32", len(FAN_LEADS_DAYS), 3)
        arrays |= {"outlook_days_to_clear": full(-1, "int16", 2), "outlook_method": full(0, "uint8")}
    return arrays


def station_arrays(
    publication: Publication, standing: Standing, columns: NDArray[np.intp], methods: Methods
) -> Arrays:
    """For the cube's days at these positions, with the date as the first axis. No later day plays a part."""
    cube, models = standing.cube, methods.models
    days = cube.isel(date=slice(columns[0], columns[-1] + 1))
    wanted = columns - columns[0]

    def by_day(values: NDArray[np.generic]) -> NDArray[np.generic]:
        return np.ascontiguousarray(np.swapaxes(values, 0, 1)[wanted])

    found: Arrays = {"snow_state": by_day(snow_state(days))}
    found |= {
        name: stored(by_day(days[given].values)) for name, given in GIVEN_VARIABLES.items() if given in cube
    }
    if models:
        from geohaz.model.scoring import score_cube, spring_melt

        first = max(columns[0] - models.history_days, 0)
        scored = score_cube(models, cube.isel(date=slice(first, columns[-1] + 1)), methods.workers)
        scored = scored.isel(date=slice(columns[0] - first, None))
        found |= {str(name): by_day(values.values) for name, values in scored.data_vars.items()}
        found |= {name: stored(found[name]) for name in models.layers}
        found["spring_melt"] = by_day(spring_melt(models, days))
    if methods.forecaster and publication.outlook_methods:
        found |= _outlook(methods, publication, cube["date"].values[columns])
    arrays = {name: found.get(name, blank) for name, blank in blank_arrays(publication, len(columns)).items()}

    reporting = np.zeros(arrays["status"].shape, dtype=bool)
    for layer in publication.layers:
        name, is_known = layer.name, ~np.isnan(arrays[layer.name])
        made_on, expired = (cells[columns] for cells in standing.forecasts(methods.sources_of(name)))
        arrays[f"{name}_level"] = layer.scheme.levels(arrays[name])
        arrays[f"{name}_made"][is_known] = made_on[is_known]
        arrays[f"{name}_gap"][expired], arrays[f"{name}_gap"][is_known] = OLD_FORECAST, NO_GAP
        reporting |= is_known
    status = np.where(by_day(is_snow_free(days)), NO_SNOW, OK)
    arrays["status"] = np.where(reporting, status, MISSING).astype("uint8")
    arrays[DRY_SNOW.name] = has_heavy_dry_snow(arrays) & (arrays.get("danger_level", 0) == GREEN)
    return arrays


def _outlook(methods: Methods, publication: Publication, origins: NDArray[np.datetime64]) -> Arrays:
    from geohaz.forecast.outlook import outlook

    assert methods.forecaster
    history = methods.history()
    code_of = {method: code for code, method in enumerate(publication.outlook_methods)}
    ids, batches = publication.region.stations.index.to_numpy(object), []
    for start in range(0, len(origins), ORIGINS_PER_BATCH):
        batch = origins[start : start + ORIGINS_PER_BATCH]
        forecast = outlook(methods.forecaster, history, list(batch)).transpose("date", "station", ...)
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
        for lead in methods.leads:
            for place, case in enumerate(OUTLOOK_PERCENTILES):
                arrays[outlook_layer(lead, case).name] = stored(cases_mm.sel(lead=lead).values[..., place])
        batches.append(arrays)
    return {name: np.concatenate([arrays[name] for arrays in batches]) for name in batches[0]}
