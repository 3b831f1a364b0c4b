"""Figures of scores against the level of noise in the training data."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bneat.study.analysis.names import axis_label, method_label, variant_label
from bneat.study.analysis.quantities import JUDGED_NOISE, Quantity, Runs, of
from bneat.study.analysis.report.plots.style import finish, grid, panels, scale, styles, title

NOISE_LABELS = {
    "label_noise": "Share of wrong labels",
    "attribute_noise": "Attribute noise (standard deviations)",
}


def against_noise(
    runs: Runs,
    names: list[str],
    metrics: tuple[str, ...] = ("accuracy",),
    noise: str = "label_noise",
    band: bool = True,
) -> Figure | None:
    """Mean and standard deviation over the seeds: a panel per data set and metric."""
    if not (datasets := _noisy_datasets(runs, names, noise)):
        return None
    if len(metrics) == 1:
        figure, axes = panels(datasets, height=2.5)
        cells: list[Any] = [axes]
    elif len(datasets) <= 5:
        figure, table = grid(len(metrics), len(datasets), sharex=True)
        cells = list(table)
    else:
        figure, table = grid(len(datasets), len(metrics), sharex=True)
        cells = list(table.T)
    for metric, row in zip(metrics, cells, strict=True):
        for dataset, axis in zip(datasets, row, strict=True):
            for name, look in zip(names, styles(names), strict=True):
                _draw(axis, runs, dataset, of(name, metric), noise, look, method_label(name), band)
            axis.set_title(title(dataset))
            if len(metrics) > 1 and (axis is row[0] or len(datasets) > 5):
                axis.set_ylabel(axis_label(metric))
            if noise == "label_noise" and (end := axis.get_xlim()[1]) > max(JUDGED_NOISE) + 0.1:
                axis.axvspan(max(JUDGED_NOISE) + 0.05, end, color="#f3f3f3", zorder=0, label="Not judged")
                axis.set_xlim(right=end)
    return finish(figure, NOISE_LABELS[noise], axis_label(metrics[0]) if len(metrics) == 1 else "")


def variants_against_noise(runs: Runs, methods: list[str], variants: list[str]) -> Figure | None:
    """A row per data set and a column per variant. A method that a variant leaves alone is drawn faint."""
    names = [f"{method}:{variant}" for method in methods for variant in variants]
    if not (datasets := _noisy_datasets(runs, names, "label_noise")):
        return None
    figure, axes = grid(len(datasets), 1 + len(variants), height=1.75, sharex=True, sharey="row")
    for dataset, row in zip(datasets, axes, strict=True):
        for variant, axis in zip(["default", *variants], row, strict=True):
            for method, look in zip(methods, styles(methods), strict=True):
                quantity, label = of(f"{method}:{variant}", "accuracy"), method_label(method)
                look = look | {"markersize": 3, "linewidth": 1.2}
                if not runs.levels(dataset, quantity, "label_noise"):
                    quantity, look = of(method, "accuracy"), look | {"alpha": 0.35, "marker": ""}
                _draw(axis, runs, dataset, quantity, "label_noise", look, label, band=False)
            axis.locator_params("x", nbins=3)
            if dataset == datasets[0]:
                axis.set_title("our protocol" if variant == "default" else variant_label(variant), fontsize=9)
        row[0].set_ylabel(title(dataset))
    return finish(figure, NOISE_LABELS["label_noise"], "Test accuracy (%)")


def _noisy_datasets(runs: Runs, names: list[str], noise: str) -> list[str]:
    quantities = [of(name, "accuracy") for name in names]
    return [d for d in runs.datasets() if any(any(runs.levels(d, q, noise)) for q in quantities)]


def _draw(
    axis: Axes,
    runs: Runs,
    dataset: str,
    quantity: Quantity,
    noise: str,
    look: dict[str, Any],
    label: str,
    band: bool,
) -> None:
    levels = runs.levels(dataset, quantity, noise)
    by_level = [runs.values(dataset, quantity.where(**{noise: level})) for level in levels]
    # Clean runs have more seeds, and levels that are not judged have fewer. The judged part of a curve uses
    # the same splits throughout, and the rest those of them that it has.
    last = max(JUDGED_NOISE) if noise == "label_noise" else math.inf
    judged = [set(values) for level, values in zip(levels, by_level, strict=True) if level <= last]
    shared = sorted(set.intersection(*judged or [set()]))
    if not shared:
        return
    scores = scale(quantity.metric) * pd.DataFrame(
        [[v.get(split) for split in shared] for v in by_level], dtype=float
    )
    mean, deviation = scores.mean(axis=1), scores.std(axis=1)
    axis.plot(levels, mean, **look, label=label)
    if band:
        low, high = ((mean + side * deviation).clip(0, scale(quantity.metric)) for side in (-1, 1))
        axis.fill_between(levels, low, high, color=look["color"], alpha=0.11, linewidth=0)
