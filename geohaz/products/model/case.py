"""One station's winter, after the study's case plots: the snowpack, the weather, the score, the accidents."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.dates import ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from numpy.typing import NDArray

from geohaz.model.explanation import CaseStudy
from geohaz.model.runtime.colours import edges_text
from geohaz.model.scoring import SCORE_COLUMNS
from geohaz.products.model.figures import BLUE, GREY, ORANGE, tidy
from geohaz.scheme import Scheme, stored

HEIGHT_CELLS = 300
WATER_EDGES_PERCENT = (0, 1e-6, 1, 2, 4, 8, 100)
WATER_COLOURS = ("#dfe3e8", "#c6e2f5", "#86bde3", "#3b8bcb", "#14508c", "#3b1a6e")
HALF_DAY = pd.Timedelta(hours=12)
SCORES = {"danger": ("#17212b", "-"), "danger_dry": (GREY, "--")}
ACCIDENTS = {"danger": ("accident", "v", "#17212b"), "danger_dry": ("dry-type accident", "x", GREY)}


def case_figure(case: CaseStudy) -> Figure:
    """Panels for which the input has nothing are left out. Scores with other edges get their own panel."""
    panels: list[tuple[Callable[[Axes, CaseStudy], None], int]] = [
        *([(_draw_snowpack, 3)] if case.elements is not None or "snow_depth" in case.days else []),
        *([(_draw_weather, 2)] if "air_temp" in case.days else []),
        *((partial(_draw_scores, scheme), 2) for scheme in dict.fromkeys(case.schemes.values())),
    ]
    heights = [height for _, height in panels]
    figure = Figure(figsize=(10.5, 0.6 + 0.9 * sum(heights)), dpi=150, layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    column[-1].xaxis_date()
    for axes, (draw, _) in zip(column, panels, strict=True):
        draw(tidy(axes), case)
        for date in (date for dates in case.accidents.values() for date in dates):
            axes.axvline(date + HALF_DAY, color="#17212b", linewidth=0.6, linestyle=":")
    dates = column[-1].xaxis
    dates.set_major_formatter(ConciseDateFormatter(dates.get_major_locator()))  # type: ignore[no-untyped-call]
    column[-1].set_xlim(case.days.index[0], case.days.index[-1] + 2 * HALF_DAY)
    return figure


def water_image(elements: pd.DataFrame) -> tuple[pd.DatetimeIndex, float, NDArray[np.float64]]:
    """Even times, the top height, and water content by (height, time). NaN is air, or no profile."""
    times = pd.DatetimeIndex(elements["time"].unique()).sort_values()
    step = pd.Timedelta(times.diff().median()) if len(times) > 1 else 2 * HALF_DAY
    even = pd.date_range(times[0], times[-1] + step / 2, freq=step)
    top_cm = float(elements["top_cm"].max())
    heights_cm = (np.arange(HEIGHT_CELLS) + 0.5) * top_cm / HEIGHT_CELLS
    image = np.full((HEIGHT_CELLS, len(even)), np.nan)
    tops_cm, water = elements["top_cm"].to_numpy(), elements["lwc_percent"].to_numpy()
    for time, rows in elements.groupby("time").indices.items():
        rows = rows[tops_cm[rows].argsort()]
        column = min(round((time - times[0]) / step), len(even) - 1)
        image[:, column] = np.append(water[rows], np.nan)[np.searchsorted(tops_cm[rows], heights_cm)]
    return even, top_cm, image


def band_height(scores: NDArray[np.float64], scheme: Scheme) -> NDArray[np.float64]:
    """Level 1 runs from 0 to 1, level 2 from 1 to 2, and so on. Matched edges would crowd any even scale."""
    bounds, level = stored((0, *scheme.edges, 1)), scheme.levels(scores).clip(1)
    low, high = bounds[level - 1], bounds[level]
    return np.asarray(
        level - 1 + (stored(scores) - low) / np.where(high > low, high - low, 1), dtype="float64"
    )


def _draw_snowpack(axes: Axes, case: CaseStudy) -> None:
    axes.set_ylabel("snow height (cm)")
    if case.elements is None:
        axes.fill_between(case.days.index + HALF_DAY, case.days["snow_depth"], color=WATER_COLOURS[0])
        return
    times, top_cm, image = water_image(case.elements)
    first, last = date2num(times[[0, -1]])  # type: ignore[no-untyped-call]
    drawn = axes.imshow(
        image,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        extent=(first, max(last, first + 1), 0, top_cm),
        cmap=ListedColormap(WATER_COLOURS),
        norm=BoundaryNorm(WATER_EDGES_PERCENT, len(WATER_COLOURS)),
        zorder=1,
    )
    bar = axes.figure.colorbar(
        drawn, cax=axes.inset_axes((1.01, 0, 0.015, 1)), label="liquid water (% by volume)"
    )
    bar.set_ticks(WATER_EDGES_PERCENT[1:-1], labels=["> 0", *map(str, WATER_EDGES_PERCENT[2:-1])])
    axes.set_ylim(0, 1.05 * top_cm)


def _draw_weather(axes: Axes, case: CaseStudy) -> None:
    noon = case.days.index + HALF_DAY
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(noon, case.days["air_temp"], color=ORANGE)
    axes.set_ylabel("air temperature (°C)", color=ORANGE)
    if {"rain", "snowfall"} <= set(case.days):
        bars = axes.twinx()
        snow_mm, rain_mm = 24 * case.days["snowfall"], 24 * case.days["rain"]
        bars.bar(noon, snow_mm, width=0.8, color="#b8c2cc", label="snow")
        bars.bar(noon, rain_mm, width=0.8, bottom=snow_mm, color=BLUE, label="rain")
        bars.set_ylabel("precipitation (mm a day)")
        bars.spines["top"].set_visible(False)
        bars.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, frameon=False, borderpad=0)
        axes.set(zorder=bars.get_zorder() + 1, facecolor="none")


def _draw_scores(scheme: Scheme, axes: Axes, case: CaseStudy) -> None:
    top = len(scheme.colours)
    for low, colour in enumerate(scheme.colours):
        axes.axhspan(low, low + 1, color=colour, alpha=0.25, linewidth=0)
    for layer in (layer for layer, own in case.schemes.items() if own == scheme):
        colour, style = SCORES[layer]
        heights = band_height(case.days[SCORE_COLUMNS[layer]].to_numpy(), scheme)
        axes.plot(
            case.days.index + HALF_DAY, heights, style, marker=".", markersize=3, color=colour, label=layer
        )
        if dates := case.accidents.get(layer):
            label, marker, colour = ACCIDENTS[layer]
            noon = pd.DatetimeIndex(dates) + HALF_DAY
            axes.plot(noon, np.full(len(dates), top), marker, color=colour, label=label, clip_on=False)
    axes.set_yticks(range(top + 1), [edges_text((edge,)) for edge in (0, *scheme.edges, 1)], fontsize=8)
    axes.set(ylabel="score", ylim=(0, top))
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.15), ncols=4, frameon=False)
