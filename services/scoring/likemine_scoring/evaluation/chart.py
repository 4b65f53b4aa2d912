"""A report as a chart: a panel for each metric, a bar for each method, and a whisker for its interval."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from likemine.api.evaluation import MethodReport, Report

MEASURED, BEST, BASELINE, INK = "#7fb0d8", "#1b6ca8", "#c4c9cf", "#22272e"
LOWER_IS_BETTER = {"median_rank"}


def draw(report: Report, file: Path) -> None:
    methods, metrics = report.methods, list(report.methods[0].metrics)
    # Text stays text in an SVG file, and a $ in a name is not mathematics.
    with rc_context({"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}):
        width = 0.07 * max(len(method.name) for method in methods) + max(2.5 * len(metrics), 5)
        figure = Figure(figsize=(width, 0.28 * len(methods) + 1.3), layout="constrained")
        figure.suptitle(f"{report.title}\n{report.seeds:,} patients, 95% bootstrap intervals")
        panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
        for panel, metric in zip(panels, metrics, strict=True):
            values, lows, highs = np.array([[*method.metrics[metric].model_dump().values()] for method in methods]).T
            best = values.min() if metric in LOWER_IS_BETTER else values.max()
            places = np.arange(len(methods))
            panel.barh(places, values, 0.7, color=[*map(_colour, methods, values == best)])
            panel.hlines(places, lows, highs, color=INK, linewidth=1)
            for place, value, high in zip(places, values, highs, strict=True):
                text = f"{value:g}" if metric in LOWER_IS_BETTER else f"{value:.3f}"
                panel.annotate(text, (high, place), (4, 0), textcoords="offset points", va="center", fontsize=8)
            panel.set_xlim(0, 1.3 * highs.max() or 1)
            panel.locator_params(axis="x", nbins=4, prune="upper")
            panel.set_title(metric.replace("_", " "))
            panel.spines[["top", "right"]].set_visible(False)
            panel.tick_params(axis="y", length=0)
        panels[0].set_yticks(range(len(methods)), [method.name for method in methods])
        panels[0].invert_yaxis()
        figure.savefig(file, dpi=150)


def _colour(method: MethodReport, is_best: bool) -> str:
    return BASELINE if method.measure is None else BEST if is_best else MEASURED
