"""Figures of the curves that runs trace: by generation, by epoch, by rows refused, by confidence, by size."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bneat.study.analysis.collect.uncertainty import reliability_bin
from bneat.study.analysis.names import in_reading_order, method_label
from bneat.study.analysis.report.plots.style import GREY, finish, log_x, panels, styles

FEWEST_IN_BIN = 20
POINTS_PER_DECADE = 15

Series = dict[str, tuple[str, str]]  # label -> (`method[:variant]`, curve)


def _by_dataset(
    points: pd.DataFrame, series: Series, draw: Callable[[Axes, pd.DataFrame, dict[str, Any]], None]
) -> Figure | None:
    """A panel per data set, in which `draw` gets each series' points."""
    groups = dict(iter(points.groupby(["dataset", "name", "curve"])))
    datasets = in_reading_order(str(key[0]) for key in groups if key[1:] in series.values())
    if not datasets:
        return None
    figure, axes = panels(datasets, height=2.15 if len(datasets) > 1 else 2.6)
    looks = styles(name for name, _ in series.values())
    for axis, dataset in zip(axes, datasets, strict=True):
        for (label, key), look in zip(series.items(), looks, strict=True):
            if (dataset, *key) in groups:
                draw(axis, groups[dataset, *key], look | {"label": label})
    return figure


def _same_curve(names: list[str], curve: str) -> Series:
    return {method_label(name): (name, curve) for name in names}


def curves(
    points: pd.DataFrame,
    series: Series | list[str],
    x_label: str,
    y_label: str,
    curve: str = "",
    diagonal: bool = False,
    log: bool = False,
) -> Figure | None:
    """Each curve's mean and quartiles over the seeds. `series` may list methods that share `curve`."""

    def draw(axis: Axes, found: pd.DataFrame, look: dict[str, Any]) -> None:
        # A run that stopped early keeps its last value, so that the mean is always over the same runs.
        table = found.pivot_table(index="x", columns="run", values="y").ffill().dropna()
        table = table.reset_index()
        if log:  # late points crowd together on this axis, so neighbours are averaged
            table = table.groupby(np.floor(POINTS_PER_DECADE * np.log10(table["x"].to_numpy()))).mean()
        x, y = table["x"].to_numpy(), table.drop(columns="x").to_numpy()
        axis.plot(x, y.mean(axis=1), **look, markersize=4, markevery=None if diagonal else 0.25)
        axis.fill_between(
            x, *np.percentile(y, [25, 75], axis=1), color=look["color"], alpha=0.13, linewidth=0
        )

    figure = _by_dataset(points, _same_curve(series, curve) if isinstance(series, list) else series, draw)
    for axis in figure.axes if figure else []:
        if diagonal:
            _diagonal(axis)
        if log:
            log_x(axis)
    return figure and finish(figure, x_label, y_label)


def reliability(points: pd.DataFrame, names: list[str]) -> Figure | None:
    """Accuracy against confidence, with the test rows of all seeds pooled."""

    def draw(axis: Axes, found: pd.DataFrame, look: dict[str, Any]) -> None:
        bins, weight = reliability_bin(found["x"].to_numpy()), found["weight"].to_numpy()
        bins = _merged(np.bincount(bins, weight))[bins]
        rows, confidence, right = (np.bincount(bins, weight * v) for v in (1, found["x"], found["y"]))
        axis.plot(confidence / rows, right / rows, **look)

    figure = _by_dataset(points, _same_curve(names, "reliability"), draw)
    for axis in figure.axes if figure else []:
        _diagonal(axis)
    return figure and finish(
        figure, "Probability given to the predicted class", "Share of predictions that are right"
    )


def fronts(points: pd.DataFrame, names: list[str]) -> Figure | None:
    """Each seed's lowest validation NLL up to each size."""

    def draw(axis: Axes, found: pd.DataFrame, look: dict[str, Any]) -> None:
        for _, front in found.sort_values("x").groupby("run"):
            thin: dict[str, Any] = {
                "linewidth": 0.9,
                "markersize": 2,
                "alpha": 0.7,
                "drawstyle": "steps-post",
            }
            axis.plot(front["x"], front["y"].cummin(), **look | thin)

    figure = _by_dataset(points, _same_curve(names, "front"), draw)
    for axis in figure.axes if figure else []:
        log_x(axis)
    return figure and finish(figure, "Size (nodes + connections)", "Validation NLL")


def _diagonal(axis: Axes) -> None:
    low = min(axis.dataLim.x0, axis.dataLim.y0, 0.5)
    axis.plot([low, 1], [low, 1], color=GREY, linestyle="--", linewidth=1, zorder=1, label="Calibrated")


def _merged(rows: np.ndarray) -> np.ndarray:
    """A group for each bin, such that neighbours join until each group has enough rows."""
    groups, group, held = [], 0, 0
    for index, count in enumerate(rows):
        if held >= FEWEST_IN_BIN and rows[index:].sum() >= FEWEST_IN_BIN:
            group, held = group + 1, 0
        groups.append(group)
        held += count
    return np.array(groups)
