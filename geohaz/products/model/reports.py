"""The reports of `evaluate`, `compare` and `explain`. Each is a page and a JSON file beside it."""

from collections.abc import Callable, Mapping
from pathlib import Path

from geohaz.model.comparison import Comparison
from geohaz.model.evaluation import Evaluation
from geohaz.model.explanation import CaseStudy, DayExplanation
from geohaz.model.importance import Importance
from geohaz.model.runtime.card import LayerName
from geohaz.products.model.case import case_figure
from geohaz.products.model.figures import comparison_figure, permutation_figure, skill_figure
from geohaz.products.model.files import LAYER_TITLES, write_report
from geohaz.products.templating import render_report


def write_evaluation(evaluations: Mapping[LayerName, Evaluation], path: Path) -> None:
    _write("model_evaluation.html.j2", "How far to trust the model", evaluations, skill_figure, path)


def write_comparison(comparisons: Mapping[LayerName, Comparison], path: Path) -> None:
    _write("model_comparison.html.j2", "Estimators compared", comparisons, comparison_figure, path)


def write_importance(importances: Mapping[LayerName, Importance], path: Path) -> None:
    _write("model_importance.html.j2", "What the model leans on", importances, permutation_figure, path)


def write_case(case: CaseStudy, days: Mapping[LayerName, DayExplanation], path: Path) -> None:
    page = render_report(
        "model_case.html.j2",
        title=f"Station {case.station}, winter {case.winter}",
        made_up=case.made_up,
        titles=LAYER_TITLES,
        case=case,
        figure=case_figure(case),
        days=days,
    )
    series = case.days.set_axis(case.days.index.strftime("%Y-%m-%d")).reset_index(names="date")
    edges = {layer: scheme.edges for layer, scheme in case.schemes.items()}
    figures = {"made_up": case.made_up, "station": case.station, "edges": edges, "models": dict(days)}
    write_report(page, figures | {"days": series}, path)


def _write(
    template: str,
    title: str,
    results: Mapping[LayerName, Evaluation | Comparison | Importance],
    draw: Callable[..., object],
    path: Path,
) -> None:
    made_up = any(result.made_up for result in results.values())
    page = render_report(
        template, title=title, made_up=made_up, titles=LAYER_TITLES, results=results, draw=draw
    )
    write_report(page, {"made_up": made_up, "models": dict(results)}, path)
