"""Figures of test scores."""

import math
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from bneat.study.analysis.names import axis_label, method_label
from bneat.study.analysis.quantities import Quantity, Runs, by_seed, of
from bneat.study.analysis.report.plots.forest import name_rows, point_range
from bneat.study.analysis.report.plots.style import (
    GREY,
    HOLLOW,
    PUBLISHED,
    finish,
    log_x,
    panels,
    scale,
    styles,
)

VIOLIN: dict[str, Any] = {"cut": 0, "linewidth": 0, "density_norm": "width"}


def _seeds(runs: Runs, dataset: str, quantities: list[Quantity]) -> list[np.ndarray]:
    return [scale(q.metric) * np.array(by_seed(runs.values(dataset, q))) for q in quantities]


def boxes(runs: Runs, series: dict[str, Quantity], published: str) -> Figure | None:
    """Accuracy over the seeds, beside guessing and the thesis's table `published`."""
    if not (datasets := runs.datasets(series.values())):
        return None
    figure, axes = panels(datasets)
    looks = styles(quantity.name for quantity in series.values())
    for axis, dataset in zip(axes, datasets, strict=True):
        seeds, colours = _seeds(runs, dataset, list(series.values())), [look["color"] for look in looks]
        sns.violinplot(
            seeds,
            palette=colours,
            **VIOLIN,
            width=0.6,
            saturation=1,
            inner_kws={"box_width": 4, "whis_width": 1},
            ax=axis,
        )
        for place, ((label, quantity), colour) in enumerate(zip(series.items(), colours, strict=True)):
            axis.plot([], [], "s", color=colour, markersize=7, label=label)
            if math.isfinite(theirs := 100 * runs.published(dataset, quantity, published)):
                axis.plot(place + 0.38, theirs, **PUBLISHED, markersize=4.5)
        method = next(q.method for q in series.values() if runs.values(dataset, q))
        for metric, label, line in (
            ("chance_rate", "Random guessing", ":"),
            ("majority_rate", "Majority class", "--"),
        ):
            level = 100 * runs.estimate(dataset, of(method, metric)).mean
            axis.axhline(level, color=GREY, linestyle=line, linewidth=1, label=label)
        axis.use_sticky_edges = False
        axis.set(
            xticks=[], xlim=(-0.5, len(series) - 0.4), ylim=(axis.get_ylim()[0], min(axis.get_ylim()[1], 101))
        )
    return finish(figure, y_label="Test accuracy (%)")


def intervals(
    runs: Runs, series: dict[str, Quantity], label: str | None = None, datasets: list[str] | None = None
) -> Figure | None:
    """Each quantity's seeds, mean and 95% interval, with the published value where there is one."""
    datasets = [name for name in runs.datasets(series.values()) if datasets is None or name in datasets]
    if not datasets:
        return None
    series = {key: q for key, q in series.items() if any(runs.values(name, q) for name in datasets)}
    figure, axes = panels(datasets, height=0.55 + 0.25 * len(series), sharey=True)
    quantities = list(series.values())
    factor = scale(quantities[0].metric)
    methods = list(dict.fromkeys(quantity.method for quantity in quantities))
    looks = [
        styles(methods)[methods.index(q.method)] for q in quantities
    ]  # variants are named beside their rows
    for axis, dataset in zip(axes, datasets, strict=True):
        seeds, colours = _seeds(runs, dataset, quantities), [look["color"] for look in looks]
        sns.violinplot(seeds, palette=colours, **VIOLIN, orient="h", alpha=0.25, inner=None, ax=axis)
        for place, (quantity, look) in enumerate(zip(quantities, looks, strict=True)):
            point_range(axis, place, factor * np.array(runs.interval(dataset, quantity)), look)
            if math.isfinite(theirs := factor * runs.published(dataset, quantity)):
                axis.plot(theirs, place, **PUBLISHED, markersize=6.5)
        if quantities[0].minus:
            axis.axvline(0, color=GREY, linewidth=1)
        name_rows(axis, list(series))
        axis.locator_params("x", nbins=4 if len(datasets) > 1 else 6)
    return finish(figure, label or axis_label(quantities[0].metric))


def accuracy_against_size(runs: Runs, methods: list[str], datasets: list[str]) -> Figure | None:
    """Mean accuracy against mean size. Boosting has no comparable size, so it is a line."""
    ran = runs.datasets([of(methods[0], "accuracy")])
    if not (datasets := [name for name in ran if name in datasets] or ran):
        return None
    figure, axes = panels(datasets, height=2.3 if len(datasets) > 4 else 2.8)
    for axis, dataset in zip(axes, datasets, strict=True):
        for order, (method, look) in enumerate(zip(methods, styles(methods), strict=True)):
            size, accuracy = (runs.estimate(dataset, of(method, key)) for key in ("n_elements", "accuracy"))
            if not (size.n and accuracy.n):
                continue
            ends = 100 * np.array(runs.interval(dataset, of(method, "accuracy"))[1:])
            axis.plot([size.mean] * 2, ends, color=look["color"], linewidth=1, alpha=0.6)
            axis.plot(
                size.mean,
                100 * accuracy.mean,
                **look,
                markersize=6.5 if order else 9,
                zorder=4 if order else 3,
                label=method_label(method),
            )[0].set_linestyle("")
        size_then, accuracy_then = (
            runs.published(dataset, of("bneat", k)) for k in ("n_elements", "accuracy")
        )
        colour = styles(["bneat"])[0]["color"]
        if math.isfinite(size_then):
            label = "B-NEAT as published"
            axis.plot(
                size_then, 100 * accuracy_then, **HOLLOW, marker="o", markersize=7, color=colour, label=label
            )
        elif math.isfinite(accuracy_then):
            label = "Published, without a size"
            axis.axhline(100 * accuracy_then, color=colour, linestyle=":", linewidth=1, label=label)
        if (boosting := runs.estimate(dataset, of("boosting", "accuracy"))).n:
            axis.axhline(100 * boosting.mean, color=GREY, linestyle="--", linewidth=1, label="Boosting")
        axis.margins(y=0.08)
        axis.set_ylim(top=min(axis.get_ylim()[1], 100.3))
        axis.set_xlim(axis.dataLim.x0 / 1.8, axis.dataLim.x1 * 1.8)
        log_x(axis)
    return finish(figure, "Size (nodes + connections)", "Test accuracy (%)")
