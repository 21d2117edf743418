"""The region of a cube's stations. The last one is kept, since callers map the same places again."""

import logging

import geopandas as gpd
import pandas as pd
import shapely

from geohaz.pipeline.store.digests import file_digest
from geohaz.spatial.region import Region, RegionSettings, build_region

log = logging.getLogger(__name__)
_last: dict[object, Region] = {}


def region_of(stations: pd.DataFrame, areas: gpd.GeoDataFrame, settings: RegionSettings) -> Region:
    """It is known by what it is made from, so a file that has changed gives a new one."""
    key = (
        stations.to_csv(),
        areas.drop(columns="geometry").to_csv(),
        tuple(shapely.to_wkb(areas.geometry.to_numpy())),
        settings,
        settings.elevation and file_digest(settings.elevation),
    )
    if (region := _last.get(key)) is None:
        _last.clear()
        region = _last[key] = build_region(stations, areas, settings)
        for note in region.notes:
            log.warning("%s", note)
    return region
