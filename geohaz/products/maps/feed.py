"""An Atom feed of the municipalities that reach a chosen level."""

from collections.abc import Iterable
from datetime import date, datetime, time
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from geohaz.layers.layer import Layer
from geohaz.products.content import Presentation
from geohaz.products.maps.legend import legend, own_advice
from geohaz.products.marks import MADE_UP_NOTE
from geohaz.scheme import Words

FEED_DAYS = 7
BASIS_NOTES = {
    "nearby": ", estimated from nearby stations",
    "stand_in": ", estimated at one of its stations that gave no value",
}


def atom_feed(
    levels: Iterable[pa.Table],
    layer: Layer,
    lowest_level: int,
    presentation: Presentation,
    newest: date,
    base_url: str,
) -> bytes:
    """`levels` are from `published_levels`, newest day first.

    An entry's id comes from its day, place and level, so a rerun repeats nothing and a rise is news.
    """
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    name = base_url or presentation.title.en
    zone = ZoneInfo(presentation.time_zone)
    _describe(
        feed,
        name,
        f"{presentation.title.ja} / {presentation.title.en}",
        newest,
        zone,
        f"{base_url}index.html",
    )
    SubElement(SubElement(feed, "author"), "name").text = "geohaz"
    labels, advice = legend(layer), own_advice(layer)
    for table in levels:
        rows = table.filter(pc.equal(table["layer"], layer.name))
        rows = rows.filter(pc.greater_equal(rows["level"].cast(pa.int8()), lowest_level))
        for row in rows.sort_by([("level", "descending"), ("code", "ascending")]).to_pylist():
            level = min(int(row["level"]), len(layer.scheme.labels))
            label, _ = labels[level]
            note = f" ({MADE_UP_NOTE.en})" if row["made_up"] == "True" else ""
            forecast = _forecast_note(row)
            if forecast:
                note = f" ({forecast.ja}){note}"
            _describe(
                entry := SubElement(feed, "entry"),
                "/".join([name, row["date"], row["code"], layer.name, row["level"]]),
                f"{row['date']} {row['name']}: {layer.title.ja} {row['level']} {label.ja}{note}",
                date.fromisoformat(row["date"]),
                zone,
                f"{base_url}days/{row['date']}/map.html#code={quote(row['code'])}",
            )
            basis = BASIS_NOTES.get(row["basis"], "")
            more = "".join(f" {words.en}" for words in (forecast, advice.get(level)) if words)
            SubElement(entry, "summary").text = (
                f"{row['name']} ({row['code']}), {row['date']}: {layer.title.en} is at level "
                f"{row['level']} ({label.en}){basis}.{more}"
            )
    return bytes(tostring(feed, encoding="utf-8", xml_declaration=True))


def _forecast_note(row: dict[str, str]) -> Words | None:
    if made := row.get("forecast_made"):
        return Words(f"This includes a forecast made on {made}.", f"{made}時点の予測を含む")
    return Words("This is a forecast.", "予測") if row["forecast"] == "True" else None


def _describe(element: Element, name: str, title: str, day: date, zone: ZoneInfo, link: str) -> None:
    SubElement(element, "id").text = uuid5(NAMESPACE_URL, name).urn
    SubElement(element, "title").text = title
    SubElement(element, "updated").text = datetime.combine(day, time(), zone).isoformat()
    SubElement(element, "link", href=link)
