"""A day's stations and municipalities as RFC 7946 GeoJSON, and the municipalities as CSV."""

from collections.abc import Sequence
from typing import Any

import orjson
import shapely
from numpy.typing import NDArray

from geohaz.products.content import Publication
from geohaz.products.maps.tables import Columns, DayTables
from geohaz.products.spreadsheet import csv_bytes
from geohaz.spatial.day import Day
from geohaz.spatial.distance import METRES_PER_DEGREE

COORDINATE_DECIMALS = 6


class Features(DayTables):
    """Geometry is serialised once; each day only adds properties."""

    def __init__(self, publication: Publication) -> None:
        super().__init__(publication)
        stations, areas = publication.region.stations, publication.region.municipalities
        self.points = _geometry_json(shapely.points(stations[["lon", "lat"]].to_numpy()))
        outlines, tolerance_deg = (
            areas.geometry.to_numpy(),
            publication.presentation.simplify_m / METRES_PER_DEGREE,
        )
        self.polygons = _geometry_json(
            shapely.simplify(outlines, tolerance_deg) if tolerance_deg else outlines
        )

    @property
    def file_names(self) -> list[str]:
        return [
            "stations.geojson",
            *(["municipalities.geojson", "municipalities.csv"] if self.polygons else []),
        ]

    def day_files(self, day: Day) -> dict[str, bytes]:
        files = {"stations.geojson": _collection(self.station_table(day), self.points)}
        if self.polygons:
            table = self.municipal_table(day)
            files["municipalities.geojson"] = _collection(table, self.polygons)
            files["municipalities.csv"] = csv_bytes(table)
        return files


def _geometry_json(shapes: NDArray[Any]) -> list[bytes]:
    rounded = shapely.transform(shapes, lambda points: points.round(COORDINATE_DECIMALS))
    broken = ~shapely.is_valid(rounded)
    rounded[broken] = shapely.set_precision(shapes[broken], 10.0**-COORDINATE_DECIMALS)
    return [text.encode() for text in shapely.to_geojson(shapely.orient_polygons(rounded))]


def _collection(columns: Columns, geometries: Sequence[bytes]) -> bytes:
    pieces = [b'{"type":"FeatureCollection","features":[']
    opening = b'\n{"type":"Feature","properties":'
    for row, geometry in zip(zip(*columns.values(), strict=True), geometries, strict=True):
        pieces += (opening, orjson.dumps(dict(zip(columns, row, strict=True))), b',"geometry":', geometry)
        opening = b'},\n{"type":"Feature","properties":'
    pieces.append(b"}\n]}\n")
    return b"".join(pieces)
