"""Figures of what a score costs: in generations, in stored numbers and in time."""

import numpy as np
from matplotlib.figure import Figure

from bneat.study.analysis.claims.across_tables import compare_across
from bneat.study.analysis.names import axis_label, method_label
from bneat.study.analysis.quantities import Runs, of
from bneat.study.analysis.report.plots.style import GREY, finish, grid, log_x, scale, styles


def against_work(
    runs: Runs, dataset: str, series: dict[str, dict[int, str]], levels: list[str], metrics: tuple[str, ...]
) -> Figure | None:
    """A panel per metric. `series` names a method for each amount of work, and `levels` are flat lines."""
    names = [name for by_work in series.values() for name in by_work.values()]
    if not any(runs.values(dataset, of(name, metrics[0])) for name in names):
        return None
    figure, axes = grid(1, len(metrics), height=2.7)
    looks = styles([names[0].partition(":")[0], *names[1 : len(series)]])
    for axis, metric in zip(axes[0], metrics, strict=True):
        for (label, by_work), look in zip(series.items(), looks, strict=True):
            found = [runs.interval(dataset, of(name, metric)) for name in by_work.values()]
            mean, low, high = scale(metric) * np.transpose(found)
            axis.plot(list(by_work), mean, **look, markersize=6, label=label)
            axis.vlines(list(by_work), low, high, color=look["color"], linewidth=1.2)
        for name, look in zip(levels, styles(levels), strict=True):
            if runs.values(dataset, of(name, metric)):
                mean, low, high = scale(metric) * np.array(runs.interval(dataset, of(name, metric)))
                axis.axhline(mean, color=look["color"], linewidth=1.2, label=method_label(name))
                axis.axhspan(low, high, color=look["color"], alpha=0.12, linewidth=0)
        log_x(axis)
        axis.set_xticks(sorted({work for by_work in series.values() for work in by_work}))
        axis.set_ylabel(axis_label(metric))
    return finish(figure, "Work, as a multiple of the thesis's search")


def loss_against_costs(runs: Runs, tables: list[str], names: list[str], reference: str) -> Figure | None:
    """Each method's loss as a multiple of `reference`'s across tables, against its median size and time."""
    found = {
        name: compare_across(runs, tables, of(name, "loss"), of(reference, "loss"), "") for name in names
    }
    names = [name for name in names if found[name].differences]
    if not names:
        return None
    figure, axes = grid(1, 2, height=3.0, sharey=True)
    for axis, cost in zip(axes[0], ("stored_numbers", "seconds"), strict=True):
        for name, look in zip(names, styles(names), strict=True):
            costs = np.array([runs.estimate(table, of(name, cost)).mean for table in tables])
            if (costs > 0).any():
                x, result = np.nanmedian(costs), found[name].estimate
                axis.plot([x, x], np.exp([result.low, result.high]), color=look["color"], linewidth=1.2)
                point = look | {"linestyle": "", "markersize": 7, "label": method_label(name)}
                axis.plot(x, np.exp(result.mean), **point)
        axis.axhline(1, color=GREY, linewidth=1, zorder=1)
        log_x(axis)
        axis.set_xlabel(f"{axis_label(cost)}, median over the tables")
    axes[0, 0].set_ylabel(f"Loss, as a multiple of {method_label(reference)}'s")
    return finish(figure)
