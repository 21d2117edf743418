"""Cloud Optimized GeoTIFFs whose overviews keep the highest value, so that zooming out hides no red."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import rasterio
import rasterio.shutil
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
    """Each resolution is written to memory and GDAL packs them, since its own overviews have no `max`."""

    def __init__(self, publication: Publication) -> None:
        self.publication, self.bands = publication, list(_bands(publication.layers))
        grid = publication.region.grid
        rows, columns = np.divmod(publication.region.cells, grid.shape[1])
        self.overviews = []  # the place of each of the region's cells in one, and its shape
        for halvings in range(1, overview_count(max(grid.shape)) + 1):
            height, width = (count >> halvings for count in grid.shape)
            places = (rows >> halvings) * width + (columns >> halvings)
            self.overviews.append((places.astype("int32"), (height, width)))

    @property
    def file_names(self) -> list[str]:
        """A day omits the raster of a flag that its stations lack."""
        return [band.file_name for band in self.bands]

    def day_files(self, day: Day) -> dict[str, bytes]:
        return {band.file_name: self._cog(day, band) for band in self.bands if band.name in day.cells}

    def _cog(self, day: Day, band: Band) -> bytes:
        values = day.cells[band.name].view("uint8") if band.flag else day.cells[band.name]
        transform = self.publication.region.grid.transform
        with ExitStack() as stack:
            stack.enter_context(
                rasterio.Env(GDAL_PAM_ENABLED=False, GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR")
            )
            sources = []
            for image in self._images(values, band.nodata):
                sources.append(stack.enter_context(MemoryFile()))
                layout = ("GTiff", *image.shape[::-1], 1, None, transform, image.dtype)
                with sources[-1].open(*layout, blockysize=TILE_CELLS) as raster:
                    raster.write(image[np.newaxis])
            packed = stack.enter_context(MemoryFile())
            description = self._description(day, band, [source.name for source in sources])
            rasterio.shutil.copy(description, packed.name, **COG_OPTIONS)
            return bytes(packed.getbuffer())

    def _images(self, values: NDArray[Any], nodata: float) -> Iterator[NDArray[Any]]:
        yield self.publication.region.raster(values, nodata)
        for places, shape in self.overviews:
            image = np.full(shape, nodata, dtype=values.dtype)
            np.fmax.at(image.ravel(), places, values)
            yield image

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


def _palette(colours: Sequence[str]) -> str:
    entries = (
        '<Entry c1="{}" c2="{}" c3="{}" c4="255"/>'.format(*bytes.fromhex(colour[1:])) for colour in colours
    )
    return f"<ColorInterp>Palette</ColorInterp><ColorTable>{''.join(entries)}</ColorTable>"
