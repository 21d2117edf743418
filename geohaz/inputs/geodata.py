"""Vector files in any format that GDAL reads, with whole Japanese text and a known coordinate system."""

import re
import warnings
import zipfile
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, Transformer
from pyproj.exceptions import CRSError

from geohaz.errors import InputError
from geohaz.files import decode, open_bytes, read_text, unpacked_name
from geohaz.inputs.tables.formats import flat_cells
from geohaz.inputs.tables.frames import frame_label, index_as_columns
from geohaz.inputs.tables.reader import Table
from geohaz.limits import MAX_WHOLE_FILE_BYTES, check_limit

WGS84 = "EPSG:4326"
# A loose outline that leaves out Korea, Taiwan, the Russian mainland and Sakhalin.
JAPAN = shapely.Polygon(
    [(122.5, 20), (122.5, 26), (128.9, 34.5), (132.5, 37), (140, 45.7), (149.5, 45.7), (154.5, 24), (137, 20)]
)
SAME_PLACE_DEG = 0.0001  # about 10 m: WGS 84 and JGD2011 agree, and the Tokyo datum does not
JSON_SUFFIXES = (".geojson", ".json", ".topojson")
VECTOR_SUFFIXES = (*JSON_SUFFIXES, ".gpkg", ".shp", ".zip", ".fgb")


def parse_crs(text: str) -> CRS:
    try:
        crs = CRS.from_user_input(text)
    except CRSError as error:
        raise InputError(f"'{text}' is not a coordinate system. Write one like \"EPSG:6668\".") from error
    if not (crs.is_geographic or crs.is_projected):
        raise InputError(f"'{text}' is not a coordinate system for maps. Write one like \"EPSG:6668\".")
    return crs


def read_geodata(
    path: Path, section: str, *, crs: str | None = None, encoding: str | None = None, layer: str | None = None
) -> gpd.GeoDataFrame:
    """In WGS 84. `section` is the part of the job file whose settings would mend a fault."""
    with open_bytes(path):
        pass  # a missing file gets the usual message
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # GDAL's remarks on rings that are mended later
            parts = [_read(source, path, section, encoding, layer) for source in _sources(path)]
    except (DataSourceError, DataLayerError, zipfile.BadZipFile, ValueError, LookupError) as error:
        cause = re.sub(r"'?/vsi\w+/\S+|; It might help.*", "", str(error)).strip()
        raise InputError(
            f"{path} cannot be read as GeoJSON, TopoJSON, GeoPackage or a shapefile ({cause}). "
            "Export it again; a shapefile needs its .shx and .dbf beside it."
        ) from error
    if not parts or not all(isinstance(part, gpd.GeoDataFrame) and len(part) for part in parts):
        raise InputError(f"{path} holds no shapes. Name a file with geometry.")
    return pd.concat([_in_wgs84(part, path, section, crs) for part in parts], ignore_index=True)


def checked_geodata(shapes: gpd.GeoDataFrame, section: str, *, crs: str | None = None) -> gpd.GeoDataFrame:
    """Loaded shapes, as `read_geodata` would give them from a file. Their index becomes a column."""
    label, name = frame_label(shapes), shapes.active_geometry_name
    if name not in shapes or shapes.empty:
        raise InputError(f"{label} holds no shapes. Give one with geometry.")
    attributes = index_as_columns(pd.DataFrame(shapes).drop(columns=[name, "geometry"], errors="ignore"))
    return _in_wgs84(gpd.GeoDataFrame(attributes, geometry=shapes.geometry.array), label, section, crs)


def attribute_table(path: Path, shapes: gpd.GeoDataFrame) -> Table:
    """Its rows count from 1, so that an error names the feature."""
    return Table(path, flat_cells(pd.DataFrame(shapes.drop(columns="geometry"))))


def _sources(path: Path) -> list[str | bytes]:
    if unpacked_name(path).suffix.lower() in JSON_SUFFIXES:
        return [read_text(path).encode()]
    if path.suffix.lower() != ".zip":
        return [str(path)]
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if "__MACOSX" not in member.filename]
    unpacked_bytes = sum(member.file_size for member in members)
    check_limit(unpacked_bytes, 4 * MAX_WHOLE_FILE_BYTES, f"{path}, bytes when unpacked", "Split it.")
    # N03 archives hold the same shapes in several formats, and newer ones add prefecture outlines.
    for suffix in (".shp", ".gpkg", *JSON_SUFFIXES):
        names = sorted(member.filename for member in members if member.filename.lower().endswith(suffix))
        names = [name for name in names if "prefecture." not in name] or names
        if names:
            return [f"/vsizip/{{{path.resolve()}}}/{name}" for name in names]
    return []


def _read(
    source: str | bytes, path: Path, section: str, encoding: str | None, layer: str | None
) -> gpd.GeoDataFrame:
    if layer is None and (
        path.suffix.lower() == ".gpkg"
        or (b'"Topology"' in source[:200] if isinstance(source, bytes) else False)
    ):
        layers = [name for name, geometry in pyogrio.list_layers(source) if geometry]
        if len(layers) > 1:
            raise InputError(f"{path} has the layers {', '.join(layers)}. Set layer under [{section}].")
        layer = next(iter(layers), None)
    if isinstance(source, str) and source.lower().endswith(".shp"):
        encoding = encoding or _shapefile_encoding(source, path)
        return gpd.read_file(source, encoding=encoding)
    return gpd.read_file(source, layer=layer)


def _shapefile_encoding(source: str, path: Path) -> str:
    """Judged from the text itself: the .cpg and the language byte are often absent or wrong."""
    table = pyogrio.read_dataframe(source, encoding="ISO-8859-1", read_geometry=False)
    cells = (cell for _, column in table.items() for cell in column.unique() if isinstance(cell, str))
    raw = "\n".join([*table.columns, *cells]).encode("latin-1")
    text = decode(raw, path)
    return next(name for name in ("utf-8", "cp932", "cp1252") if raw.decode(name, "replace") == text)


def _in_wgs84(shapes: gpd.GeoDataFrame, path: Path, section: str, crs: str | None) -> gpd.GeoDataFrame:
    fix = f'Set crs under [{section}] in the job file, for example "EPSG:6677".'
    west, south, east, north = shapes.total_bounds
    if np.isnan(west):
        raise InputError(f"{path} holds no shapes. Name a file with geometry.")
    fits_degrees = max(abs(west), abs(east)) <= 180 and max(abs(south), abs(north)) <= 90
    if crs:
        # A label that the coordinates belie states nothing, and nor does GeoJSON's default.
        is_default = shapes.crs == WGS84 and unpacked_name(path).suffix.lower() in JSON_SUFFIXES
        if shapes.crs and shapes.crs.is_geographic == fits_degrees and not is_default:
            _refuse_contradiction(path, section, shapes.crs, parse_crs(crs), (west, north))
        shapes = shapes.set_crs(parse_crs(crs), allow_override=True)
    if shapes.crs and shapes.crs.is_projected and fits_degrees:
        raise InputError(
            f"{path} is {'set to' if crs else 'labelled'} {shapes.crs.name}, which is measured in lengths, "
            f"but its coordinates, such as ({west:g}, {north:g}), look like degrees. "
            f'Set crs = "EPSG:4326" under [{section}] in the job file.'
        )
    if shapes.crs is None and fits_degrees:
        shapes = shapes.set_crs(WGS84).assign(crs_assumed=True)
    if shapes.crs is None or (shapes.crs.is_geographic and not fits_degrees):
        raise InputError(
            f"{path} has coordinates such as ({west:g}, {north:g}), which are not longitude and latitude "
            f"in that order. Swap them if they are latitude first. Otherwise: {fix}"
        )
    shapes = shapes.to_crs(WGS84)
    if not np.isfinite(shapes.total_bounds).all():
        raise InputError(f"{path} has coordinates that do not fit its coordinate system. {fix}")
    return shapes


def _refuse_contradiction(
    path: Path, section: str, stated: CRS, chosen: CRS, point: tuple[float, float]
) -> None:
    places = [Transformer.from_crs(crs, WGS84, always_xy=True).transform(*point) for crs in (stated, chosen)]
    if not np.allclose(places[0], places[1], rtol=0, atol=SAME_PLACE_DEG):
        raise InputError(
            f"{path} states the coordinate system {stated.name}, but crs under [{section}] says "
            f"{chosen.name}. Remove crs from the job file, or correct the file's own."
        )
