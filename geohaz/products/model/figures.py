"""The charts of the model reports."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geohaz.model.comparison import Comparison
from geohaz.model.evaluation import Evaluation

BLUE, ORANGE, GREY = "#14508c", "#c2570c", "#7b8794"


def tidy(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e4e8ec", linewidth=0.6)
    axes.set_axisbelow(True)
    return axes


def skill_figure(evaluation: Evaluation) -> Figure:
    """The threshold sweep, the ROC curve and the precision-recall curve, all on held-out days."""
    figure = Figure(figsize=(10.5, 3.9), layout="constrained")
    sweep_axes, roc, precision = map(tidy, figure.subplots(1, 3))
    _draw_sweep(sweep_axes, evaluation)
    sweep, chance = evaluation.sweep, evaluation.ranks.chance
    detection = np.r_[1, sweep["detection_rate"]]  # below the lowest score, every day is an alarm
    roc.plot(np.r_[1, 1 - sweep["cleared_rate"]], detection, color=BLUE)
    roc.plot([0, 1], [0, 1], ":", color=GREY, label="guessing")
    roc.set(title="ROC", xlabel="safe days with an alarm", ylabel="dangerous days caught")
    precision.step(detection, np.r_[chance, sweep["precision"].ffill()], color=BLUE, where="post")
    precision.axhline(chance, linestyle=":", color=GREY, label="guessing")
    precision.set(
        title="Precision and recall", xlabel="dangerous days caught", ylabel="alarms that were right"
    )
    for outcome, label, marker, colour in (
        (evaluation.headline, "model", "o", BLUE),
        (evaluation.rule, "plain rule", "s", ORANGE),
    ):
        if outcome:
            counts = outcome.counts
            roc.plot(1 - counts.cleared_rate, counts.detection_rate, marker, color=colour, label=label)
            precision.plot(
                counts.detection_rate, 1 - counts.false_alarm_ratio, marker, color=colour, label=label
            )
    for axes in (sweep_axes, roc, precision):
        axes.set_ylim(-0.02, 1.02)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, frameon=False, columnspacing=0.8)
    return figure


def _draw_sweep(axes: Axes, evaluation: Evaluation) -> None:
    sweep, crossing = evaluation.sweep, evaluation.post_hoc.threshold or 0.0
    thresholds = np.r_[0, sweep["threshold"], 1]
    axes.step(thresholds, np.r_[1, sweep["detection_rate"], 0], where="post", color=BLUE, label="caught")
    axes.step(thresholds, np.r_[0, sweep["cleared_rate"], 1], where="post", color=ORANGE, label="cleared")
    axes.axvline(crossing, linestyle="--", color=GREY, label=f"crossing {crossing:.2g}")
    # Crossings lie near 0, where a linear axis would hide them.
    axes.set_xscale("function", functions=(lambda value: np.sqrt(np.abs(value)), np.square))
    axes.set_xticks([0, 0.02, 0.1, 0.4, 1], ["0", "0.02", "0.1", "0.4", "1"])
    axes.set(
        title="Threshold sweep", xlabel="threshold (square-root scale)", ylabel="share of days", xlim=(0, 1)
    )


def comparison_figure(comparison: Comparison) -> Figure:
    entries = comparison.entries
    figure = Figure(figsize=(9, 0.9 + 0.28 * len(entries)), layout="constrained")
    own, gain = map(tidy, figure.subplots(1, 2, sharey=True))
    for row, entry in enumerate(entries):
        for axes, estimate in ((own, entry.ranks.average_precision), (gain, entry.gain)):
            colour = BLUE if row else ORANGE
            axes.plot([estimate.low, estimate.high], [row, row], color=colour)
            axes.plot(estimate.value, row, "o", color=colour)
    own.set_yticks(range(len(entries)), [entry.estimator for entry in entries])
    own.set(xlabel="average precision", ylim=(len(entries) - 0.5, -0.5))
    gain.axvline(0, color=ORANGE, linewidth=0.8)
    gain.set_xlabel("gain over the study's forest")
    return figure


def permutation_figure(top: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(8, 0.8 + 0.28 * len(top)), layout="constrained")
    axes = tidy(figure.subplots())
    axes.barh(range(len(top)), top["permutation"], xerr=top["permutation_sd"], color=BLUE, ecolor=GREY)
    axes.set_yticks(range(len(top)), top["words"], parse_math=False)
    axes.set(xlabel="fall in held-out average precision when shuffled", ylim=(len(top) - 0.4, -0.6))
    return figure
