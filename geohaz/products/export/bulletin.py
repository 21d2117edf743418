"""A PNG map for a bulletin: a panel for each layer, with its legend, the dates and the credits."""

import logging
import textwrap
from collections.abc import Sequence
from pathlib import Path

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text

from geohaz.layers.layer import Layer
from geohaz.products.export.days import MappedDays
from geohaz.products.export.lettering import Lettering, installed_lettering
from geohaz.products.export.panel import INK, draw_map, legend_entries
from geohaz.products.export.peak import Peak, peak_levels
from geohaz.products.maps.legend import own_advice, own_notes
from geohaz.products.marks import MADE_UP_NOTE
from geohaz.scheme import Words

MUTED, ALERT = "#52606d", "#b00020"
PANEL_IN, LEGEND_IN, MARGIN_IN, DOTS_PER_INCH = 7.0, 2.5, 0.25, 150
PANELS_PER_ROW = 2
NOTE_CHARACTERS_PER_PANEL = 58

FORECAST = Words("Includes forecast days", "予測の日を含みます")
GREY_RULE = Words("Grey means unknown, not safe.", "灰色は不明を表し、安全を意味しません。")
ROOF_CAUTION = Words(
    f"A regional index, not a probability or a verdict on one roof. {GREY_RULE.en}",
    f"地域の目安であり、確率や個々の屋根の判定ではありません。{GREY_RULE.ja}",
)
RANGE_RULE = Words(
    "Level 1 is shown only where every mapped day has data.",
    "レベル1は、全日にデータがある場所にのみ表示します。",
)
CREDITS_ELSEWHERE = "Data credits that need a Japanese font are in this file's Copyright field."

log = logging.getLogger(__name__)


def write_bulletin(path: Path, days: MappedDays) -> None:
    """Over several days, each place shows the highest level that it reached."""
    peak = peak_levels(days)
    publication = peak.publication
    lettering = installed_lettering(publication.presentation.language)
    credits = publication.presentation.credits
    if not all(map(lettering.can_draw, credits)):
        log.warning(
            "No Japanese font is installed, so some credits are only in the PNG's Copyright field. "
            "Print them beside the map, or install a font such as Noto Sans CJK JP."
        )
    about = {
        "Title": f"{publication.presentation.title.en}, {_period(peak)}",
        "Copyright": "\n".join(credits) or None,
        "Warning": MADE_UP_NOTE.en if publication.made_up else None,
        "Software": None,
    }
    # Without parse_math, a name with two dollar signs would be read as a formula.
    settings = {"font.family": lettering.families, "text.parse_math": False, "hatch.linewidth": 0.4}
    with style.context(["default", settings | {"text.color": INK}]):
        figure = bulletin_figure(peak, lettering)
        figure.savefig(path, dpi=DOTS_PER_INCH, metadata=about, bbox_inches="tight", pad_inches=MARGIN_IN)


def bulletin_figure(peak: Peak, lettering: Lettering) -> Figure:
    publication = peak.publication
    layers = publication.layers
    rows, columns = -(-len(layers) // PANELS_PER_ROW), min(len(layers), PANELS_PER_ROW)
    row_in = PANEL_IN + LEGEND_IN
    figure = Figure(figsize=(PANEL_IN * columns, row_in * rows))
    for position, layer in enumerate(layers):
        row, column = divmod(position, PANELS_PER_ROW)
        top_in = row_in * (rows - row)
        left, bottom = column / columns, (top_in - PANEL_IN) / (row_in * rows)
        axes = figure.add_axes((left, bottom, 0.97 / columns, (PANEL_IN - 0.45) / (row_in * rows)))
        draw_map(axes, publication.region, layer, peak.layers[layer.name], lettering)
        title = figure.text(left, top_in / (row_in * rows), _title(layer, lettering), size=14, va="top")
        handles = legend_entries(layer, peak.layers[layer.name], lettering)
        key = figure.legend(handles=handles, loc="upper left", bbox_to_anchor=(left, bottom), frameon=False)
        _shrink_to_panel(title, [title])
        _shrink_to_panel(key, key.get_texts())

    dates = figure.text(0, 1 + 0.2 / (row_in * rows), _subtitle(peak, lettering), size=15, va="bottom")
    heading = _above(dates, lettering.say(publication.presentation.title), 20, INK)
    if publication.made_up:
        _above(heading, lettering.say(MADE_UP_NOTE, "\n"), 14, ALERT)
    notes = _notes(peak, lettering, NOTE_CHARACTERS_PER_PANEL * columns)
    figure.text(0, 0, notes, size=8.5, va="top", color=MUTED, linespacing=1.5)
    return figure


def _title(layer: Layer, lettering: Lettering) -> str:
    return " ".join(lettering.say(layer.title).splitlines()) or layer.name


def _shrink_to_panel(whole: Artist, texts: Sequence[Text]) -> None:
    """A user's long words must not run into the next panel."""
    width_in = whole.get_window_extent().width / texts[0].figure.dpi
    if width_in > PANEL_IN:
        for text in texts:
            text.set_fontsize(float(text.get_fontsize()) * 0.9 * PANEL_IN / width_in)


def _above(anchor: Text, text: str, size_pt: float, colour: str) -> Text:
    look = {"size": size_pt, "color": colour, "weight": "bold", "va": "bottom"}
    line = Annotation(text, (0, 1), (0, 8), anchor, "offset points")
    line.update(look)
    anchor.figure.add_artist(line)
    return line


def _period(peak: Peak) -> str:
    return " – ".join(dict.fromkeys(map(str, [peak.dates[0], peak.dates[-1]])))


def _subtitle(peak: Peak, lettering: Lettering) -> str:
    lines, count = [_period(peak)], len(peak.dates)
    if count > 1:
        lines.append(
            lettering.say(Words(f"Highest level on {count} mapped days", f"{count}日分の最高レベル"))
        )
    if made := peak.forecast_made:
        words = Words(
            f"Includes forecasts, the oldest made on {made}", f"予測を含みます（最も古いものは{made}時点）"
        )
        lines.append(lettering.say(words, "\n"))
    elif peak.forecast:
        lines.append(lettering.say(FORECAST))
    return "\n".join(lines)


def _own_lines(layer: Layer, lettering: Lettering) -> list[str]:
    """A user's advice, in the legend's order, and notes."""
    advice = [(level, lettering.say(words)) for level, words in reversed(own_advice(layer).items())]
    lines = [f"{level}  {text}" for level, text in advice if text]
    lines += [line for note in own_notes(layer) for line in lettering.say(note, "\n").splitlines()]
    return [_title(layer, lettering), *lines, ""] if lines else []


def _notes(peak: Peak, lettering: Lettering, width: int) -> str:
    presentation = peak.publication.presentation
    flags = [flag for levels in peak.layers.values() for flag, marked in levels.flags.items() if marked.any()]
    range_rule = [RANGE_RULE] if len(peak.dates) > 1 else []
    layers = peak.publication.layers
    caution = GREY_RULE if peak.publication.only_own_layers else ROOF_CAUTION
    said = [caution, *(flag.caution for flag in flags), *range_rule, *presentation.notes]
    lines = [line for layer in layers for line in _own_lines(layer, lettering)]
    lines += [line for words in said for line in lettering.say(words, "\n").splitlines()]
    lines += dict.fromkeys(
        text if lettering.can_draw(text) else CREDITS_ELSEWHERE for text in presentation.credits
    )
    return "\n".join(textwrap.fill(line, width * (2 if line.isascii() else 1)) for line in lines)
