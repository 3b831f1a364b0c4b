"""Forest plots: a row per comparison or data set, with a mean and its 95% interval."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bneat.study.analysis.claims.comparisons import SUPPORTS, Comparison
from bneat.study.analysis.claims.rule import OPEN, REVERSED, TOO_SMALL, UNTESTED, Criterion
from bneat.study.analysis.names import axis_label, dataset_label
from bneat.study.analysis.quantities import Quantity, Runs
from bneat.study.analysis.report.plots.style import (
    GREY,
    INK,
    MARGIN,
    PUBLISHED,
    finish,
    grid,
    log_x,
    scale,
    styles,
    title,
)

LABEL_STYLES: dict[str, dict[str, Any]] = {
    SUPPORTS: {"color": "#00785a", "marker": "o"},
    REVERSED: {"color": "#b8420a", "marker": "X"},
    TOO_SMALL: {"color": "#8a6100", "marker": "s"},
    OPEN: {"color": "#666666", "marker": "o", "markerfacecolor": "white"},
    UNTESTED: {"color": "#999999", "marker": ""},
}


class Panel(NamedTuple):
    """A panel of `by_dataset`. `published` pairs a quantity with the thesis's own value of it."""

    heading: str
    x_label: str
    series: dict[str, Quantity]
    log: bool = False
    margin: float = 0.0  # shaded either side of zero
    published: Quantity | None = None
    neutral: float | None = None  # where a line marks no effect; for differences, at zero anyway


def forest(
    comparisons: Sequence[Comparison],
    criterion: Criterion | None = None,
    labels: Sequence[str] | None = None,
    x_label: str = "",
) -> Figure | None:
    """Comparisons of one metric. A `criterion` shades its margin, and gives each row its label's look."""
    if not any(comparison.differences for comparison in comparisons):
        return None
    first = comparisons[0]
    if labels is None and criterion is not None:
        labels = [comparison.label(criterion) for comparison in comparisons]

    def shown(values: Any) -> Any:
        return np.exp(values) if first.is_ratio else scale(first.metric) * np.asarray(values)

    figure, axes = grid(1, 1, height=0.45 + 0.24 * len(comparisons))
    figure.set_figwidth(7.5)
    axis = axes[0, 0]
    for place, comparison in enumerate(comparisons):
        look = (
            LABEL_STYLES[labels[place]] | {"label": labels[place]}
            if labels
            else {"color": INK, "marker": "o"}
        )
        result = comparison.estimate
        if result.n:
            point_range(axis, place, shown([result.mean, result.low, result.high]), look)
    axis.axvline(shown(0), color=GREY, linewidth=1)
    if criterion is not None and criterion.margin:
        axis.axvspan(*shown(criterion.band), color=MARGIN, zorder=0, label="Margin")
    if first.is_ratio:
        log_x(axis)
    has_one_pair, has_one_case = (len({getattr(c, k) for c in comparisons}) == 1 for k in ("pair", "case"))
    rows = [
        c.case if has_one_pair else c.pair if has_one_case else f"{c.pair}, {c.case}" for c in comparisons
    ]
    name_rows(axis, rows)
    if has_one_pair or has_one_case:
        axis.set_title(first.pair if has_one_pair else first.case)
    kind = "ratio" if first.is_ratio else "difference"
    return finish(figure, x_label or f"{axis_label(first.metric)}: {kind}")


def by_dataset(runs: Runs, panels: list[Panel], datasets: list[str] | None = None) -> Figure | None:
    """Panels side by side, with a row per data set and a point per series. One without runs is left out."""
    measured = runs.datasets(quantity for panel in panels for quantity in panel.series.values())
    shown = [name for name in measured if datasets is None or name in datasets]
    panels = [panel for panel in panels if set(runs.datasets(panel.series.values())) & set(shown)]
    if not panels:
        return None
    figure, axes = grid(1, len(panels), height=0.9 + 0.4 * len(shown), sharey=True)
    for axis, panel in zip(axes[0], panels, strict=True):
        series = {label: q for label, q in panel.series.items() if runs.datasets([q])}
        looks = styles(quantity.name for quantity in series.values())
        first = next(iter(series.values()))
        for order, ((label, quantity), look) in enumerate(zip(series.items(), looks, strict=True)):
            offset = (order - (len(series) - 1) / 2) * 0.2
            for row, dataset in enumerate(shown):
                ends = scale(quantity.metric) * np.array(runs.interval(dataset, quantity))
                if math.isfinite(ends[0]):
                    point_range(axis, row + offset, ends, look | {"label": label})
                if quantity == panel.published and math.isfinite(theirs := runs.published(dataset, quantity)):
                    axis.plot(scale(quantity.metric) * theirs, row + offset, **PUBLISHED, markersize=5)
        if first.minus or panel.neutral is not None:
            axis.axvline(panel.neutral or 0, color=GREY, linewidth=1)
        if panel.margin:
            axis.axvspan(
                *(scale(first.metric) * panel.margin * side for side in (-1, 1)), color=MARGIN, zorder=0
            )
        if panel.log:
            log_x(axis)
        for row in range(1, len(shown)):
            axis.axhline(row - 0.5, color="#dddddd", linewidth=0.6, zorder=1)
        name_rows(axis, [title(name) if len(shown) > 1 else dataset_label(name) for name in shown])
        axis.set(title=panel.heading, xlabel=panel.x_label)
    return finish(figure, panels[0].x_label if len(panels) == 1 else "")


def point_range(axis: Axes, place: float, mean_and_ends: Any, look: dict[str, Any]) -> None:
    mean, *ends = mean_and_ends
    axis.plot(ends, [place] * 2, color=look["color"], linewidth=1.3)
    axis.plot(mean, place, **look, markersize=5.5, zorder=3)[0].set_linestyle("")


def name_rows(axis: Axes, names: Sequence[str]) -> None:
    axis.set_yticks(range(len(names)), names)
    axis.set_ylim(len(names) - 0.5, -0.5)
    axis.tick_params("y", length=0)
    axis.grid(False, axis="y")
