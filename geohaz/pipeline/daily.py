"""One day's folder, from its station values. This is the work that threads or a cluster share."""

from dataclasses import replace
from pathlib import Path

from geohaz.pipeline.folders import RECORD, checksum, json_bytes, stage
from geohaz.pipeline.plan import DayTask
from geohaz.products.content import Day, Publication, map_day
from geohaz.products.geojson import Features
from geohaz.products.geotiff import GeoTiffs
from geohaz.products.marks import OUTPUT_FORMAT
from geohaz.products.qgis import style_files
from geohaz.products.site.pages import Site
from geohaz.products.stac import day_item


class DayWriter:
    def __init__(self, publication: Publication, provenance: dict[str, object], out: Path) -> None:
        self.publication, self.provenance, self.out = publication, provenance, out.absolute()
        self.site = Site(publication)
        self.writers = (GeoTiffs(publication), Features(publication), self.site)
        self.styles = style_files(publication)

    @property
    def file_names(self) -> list[str]:
        rasters = [f"{layer.name}{kind}.tif" for layer in self.publication.layers for kind in ("", "_level")]
        areas = ["municipalities.geojson", "municipalities.csv"] * bool(
            len(self.publication.region.municipalities)
        )
        return [*rasters, *areas, *self.styles, "stations.geojson", "map.html", "day.js", "item.json"]

    def files(self, day: Day, digest: str) -> dict[str, bytes]:
        files = dict(self.styles)
        for writer in self.writers:
            files |= writer.day_files(day)
        checksums = {name: checksum(content) for name, content in sorted(files.items())}
        sizes_and_hashes = {
            name: (len(files[name]), str(entry["sha256"])) for name, entry in checksums.items()
        }
        files["item.json"] = day_item(self.publication, day.date, day.forecast, sizes_and_hashes)
        record = {
            "format": OUTPUT_FORMAT,
            "date": day.date,
            "forecast": day.forecast,
            "made_up": self.publication.made_up,
            "digest": digest,
            **self.provenance,
            "files": checksums | {"item.json": checksum(files["item.json"])},
        }
        return files | {RECORD: json_bytes(record)}


def write_day(writer: DayWriter, task: DayTask) -> tuple[Day, Path | None]:
    """The day without its cells, and the staged folder that holds its files."""
    day = map_day(writer.publication, task.date, task.stations, ahead=task.forecast)
    return replace(day, cells={}), stage(writer.out, writer.files(day, task.digest)) if task.write else None
