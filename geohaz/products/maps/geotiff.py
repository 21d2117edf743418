"""Cloud Optimized GeoTIFFs whose overviews keep the highest value, so that zooming out hides no red."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import rasterio
import rasterio.shutil
import rioxarray  # noqa: F401 (adds the .rio accessor)
import xarray as xr
from numpy.typing import NDArray
from rasterio.io import MemoryFile

from geohaz.layers.flags import Flag, flags_of
from geohaz.layers.layer import Layer
from geohaz.products.content import Publication
from geohaz.products.marks import MADE_UP_NOTE
from geohaz.scheme import NO_DATA, NO_DATA_COLOUR
from geohaz.spatial.day import Day
from geohaz.spatial.grid import TILE_CELLS, overview_count

# The GTiff driver gives the COG layout when it copies overviews, without the COG driver's extra passes.
COG_OPTIONS = {
    "driver": "GTiff",
    "copy_src_overviews": True,
    "tiled": True,
    "blockxsize": TILE_CELLS,
    "blockysize": TILE_CELLS,
    "compress": "DEFLATE",
    "zlevel": 1,
    "sparse_ok": True,  # tiles of open sea are left out, and read as nodata
}


@dataclass(frozen=True)
class Band:
    """What one file holds: values of a layer, or with a palette its levels or a flag."""

    name: str  # of its array among a day's cells
    layer: Layer
    palette: Sequence[str] = ()
    flag: Flag | None = None

    @property
    def file_name(self) -> str:
        return f"{self.name}.tif"

    @property
    def nodata(self) -> float:
        return NO_DATA if self.palette else np.nan


class GeoTiffs:
    """rioxarray writes the raster to memory, and GDAL packs it with our overviews: it has no `max`."""

    def __init__(self, publication: Publication) -> None:
        self.publication, self.bands = publication, list(_bands(publication.layers))
        grid = publication.region.grid
        rows, columns = np.divmod(publication.region.cells, grid.shape[1])
        self.spare_rasters: dict[str, list[xr.DataArray]] = {"float32": [], "uint8": []}
        self.shapes = [
            (grid.shape[0] >> halvings, grid.shape[1] >> halvings)
            for halvings in range(overview_count(max(grid.shape)) + 1)
        ]
        self.places = [  # of each of the region's cells, at each resolution
            ((rows >> halvings) * width + (columns >> halvings)).astype("int32")
            for halvings, (_, width) in enumerate(self.shapes)
        ]

    @property
    def file_names(self) -> list[str]:
        """A day omits the raster of a flag that its stations lack."""
        return [band.file_name for band in self.bands]

    def day_files(self, day: Day) -> dict[str, bytes]:
        return {band.file_name: self._cog(day, band) for band in self.bands if band.name in day.cells}

    def _cog(self, day: Day, band: Band) -> bytes:
        values = day.cells[band.name].view("uint8") if band.flag else day.cells[band.name]
        nodata, transform = band.nodata, self.publication.region.grid.transform
        overviews = map(partial(_highest, values, nodata), self.places[1:], self.shapes[1:])
        with ExitStack() as stack:
            stack.enter_context(
                rasterio.Env(GDAL_PAM_ENABLED=False, GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR")
            )
            sources = [stack.enter_context(MemoryFile()) for _ in self.shapes]
            raster = stack.enter_context(self._spare_raster(values.dtype, nodata))
            raster.values.ravel()[self.places[0]] = values
            raster.rio.to_raster(
                sources[0].name, driver="GTiff", blockysize=TILE_CELLS, recalc_transform=False
            )
            for source, image in zip(sources[1:], overviews, strict=True):
                with source.open("GTiff", *image.shape[::-1], 1, None, transform, image.dtype) as overview:
                    overview.write(image[np.newaxis])
            packed = stack.enter_context(MemoryFile())
            description = self._description(day, band, [source.name for source in sources])
            rasterio.shutil.copy(description, packed.name, **COG_OPTIONS)
            return bytes(packed.getbuffer())

    @contextmanager
    def _spare_raster(self, dtype: np.dtype[Any], nodata: float) -> Iterator[xr.DataArray]:
        """Rasters are used again: rioxarray ties each into a cycle, so dropped ones would pile up."""
        spares, grid = self.spare_rasters[dtype.name], self.publication.region.grid
        try:
            raster = spares.pop()
        except IndexError:
            raster = xr.DataArray(np.full(grid.shape, nodata, dtype), dims=("y", "x"))
            raster.rio.write_transform(grid.transform, inplace=True)
        yield raster
        spares.append(raster)

    def _tags(self, day: Day, band: Band) -> dict[str, str]:
        made = day.forecast_made_in([band.layer])
        tags = {
            "DATE": day.date.isoformat(),
            "LAYER": band.layer.title.en,
            "FORECAST": str(day.ahead or made is not None).lower(),
        }
        if made:
            tags["FORECAST_MADE"] = made.isoformat()
        flags = [other.flag for other in self.bands if other.flag and other.name in day.cells]
        if band.flag:
            tags["FLAG"] = band.flag.caution.en
        elif names := [flag.raster_name for flag in flags if flag.name in band.layer.flags]:
            tags["FLAG_FILES"] = " ".join(names)
        if self.publication.made_up:
            tags["MADE_UP"] = MADE_UP_NOTE.en
        return tags

    def _description(self, day: Day, band: Band, sources: list[str]) -> str:
        """A VRT: the full resolution with its overviews, palette and tags."""
        grid, tags = self.publication.region.grid, self._tags(day, band)
        full, *smaller = (
            f"<SourceFilename>{source}</SourceFilename><SourceBand>1</SourceBand>" for source in sources
        )
        return "".join(
            [
                f'<VRTDataset rasterXSize="{grid.shape[1]}" rasterYSize="{grid.shape[0]}">',
                f"<SRS>{escape(grid.crs.srs)}</SRS>",
                f"<GeoTransform>{', '.join(map(repr, grid.transform.to_gdal()))}</GeoTransform><Metadata>",
                *(f'<MDI key="{key}">{escape(text)}</MDI>' for key, text in tags.items()),
                f'</Metadata><VRTRasterBand dataType="{"Byte" if band.palette else "Float32"}" band="1">',
                f"<Description>{band.name}</Description><NoDataValue>{band.nodata}</NoDataValue>",
                _palette(band.palette)
                if band.palette
                else f"<UnitType>{escape(band.layer.units)}</UnitType>",
                f"<SimpleSource>{full}</SimpleSource>",
                *(f"<Overview>{source}</Overview>" for source in smaller),
                "</VRTRasterBand></VRTDataset>",
            ]
        )


def _bands(layers: Sequence[Layer]) -> Iterator[Band]:
    for layer in layers:
        yield Band(layer.name, layer)
        yield Band(f"{layer.name}_level", layer, layer.scheme.palette)
        for flag in flags_of([layer]):
            yield Band(flag.name, layer, (NO_DATA_COLOUR, flag.veil), flag)


def _highest(
    values: NDArray[Any], nodata: float, places: NDArray[np.int32], shape: tuple[int, int]
) -> NDArray[Any]:
    image = np.full(shape, nodata, dtype=values.dtype)
    np.fmax.at(image.ravel(), places, values)
    return image


def _palette(colours: Sequence[str]) -> str:
    entries = (
        '<Entry c1="{}" c2="{}" c3="{}" c4="255"/>'.format(*bytes.fromhex(colour[1:])) for colour in colours
    )
    return f"<ColorInterp>Palette</ColorInterp><ColorTable>{''.join(entries)}</ColorTable>"
