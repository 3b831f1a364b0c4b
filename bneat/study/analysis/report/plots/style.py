"""The look that all figures share, and their layout in panels."""

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from PIL import Image

from bneat.study.analysis.names import dataset_label, metric_style

WIDTH = 9.0  # inches
DPI = 140
INK, GREY, MARGIN = "#222222", "#8a8a8a", "#ececec"
HOLLOW: dict[str, Any] = {"markerfacecolor": "none", "linestyle": "", "zorder": 4}
PUBLISHED: dict[str, Any] = HOLLOW | {"marker": "D", "color": INK, "label": "As published"}
# Okabe and Ito's colours, and Paul Tol's, which colour-blind readers can tell apart. No two methods share a
# marker either.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6b5b00"]
MARKERS = "s^vDPX*"
METHOD_STYLES = {
    "mlp": ("#0072B2", "s"),
    "bmlp": ("#56B4E9", "D"),
    "neat": ("#E69F00", "^"),
    "bneat": ("#D55E00", "o"),
    "bneat_no_finetune": ("#CC79A7", "v"),
    "bneat_no_evolution": ("#6b5b00", "P"),
    "linear": ("#777777", "X"),
    "ga": ("#332288", "*"),
    "bneat_guided": ("#009E73", "p"),
    "dense_pruned": ("#882255", "d"),
    "boosting": ("#AA4499", "<"),
    "forest": ("#999933", ">"),
    "catboost": ("#000000", "h"),
    "linear_tuned": ("#555555", "x"),
    "mlp_tuned": ("#004488", "H"),
    "mlp_ensemble": ("#6699CC", "+"),
    "posterior": ("#CC3311", "8"),
}
# A variant has its method's marker and a shade of its colour: mixed with this much of white or black.
VARIANT_STYLES: list[tuple[str, float, dict[str, Any]]] = [
    ("white", 0.15, {"linestyle": "--", "markerfacecolor": "white"}),
    ("white", 0.5, {"linestyle": "-."}),
    ("black", 0.65, {"linestyle": ":"}),
]

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a user's `$` is a dollar sign
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.6,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "figure.constrained_layout.hspace": 0.06,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}
matplotlib.rcParams.update(SETTINGS)


def styles(names: Iterable[str]) -> list[dict[str, Any]]:
    """A look for each `method[:variant]`. A method has the same colour and marker in every figure."""
    spare = cycle(zip(reversed(PALETTE), reversed(MARKERS), strict=True))
    known, variants = dict(METHOD_STYLES), defaultdict[str, Iterator](lambda: cycle(VARIANT_STYLES))
    chosen, seen = [], set()
    for name in names:
        method, _, variant = name.partition(":")
        if method not in known:
            known[method] = next(spare)
        look: dict[str, Any] = dict(zip(("color", "marker"), known[method], strict=True))
        if variant not in ("", "default") or name in seen:
            tint, share, line = next(variants[method])
            mixed = np.average([to_rgb(look["color"]), to_rgb(tint)], axis=0, weights=[1 - share, share])
            look |= line | {"color": to_hex(tuple(mixed))}
        chosen.append(look)
        seen.add(name)
    return chosen


def scale(metric: str) -> int:
    return 100 if metric_style(metric).percent else 1


def title(dataset: str) -> str:
    return "\n".join(textwrap.wrap(dataset_label(dataset), 24, max_lines=2, placeholder="…"))


def grid(rows: int, columns: int, height: float = 2.15, **shared: Any) -> tuple[Figure, Any]:
    figure = Figure(
        figsize=(min(WIDTH, 2.2 + 3.2 * columns), 0.7 + height * rows), dpi=DPI, layout="constrained"
    )
    axes = figure.subplots(rows, columns, squeeze=False, **shared)
    for axis in axes.flat:
        for ticks in (axis.xaxis, axis.yaxis):
            ticks.set_major_locator(MaxNLocator(6 if ticks is axis.yaxis else 5, steps=[1, 2, 5, 10]))
    return figure, axes


def panels(datasets: list[str], height: float = 2.15, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A titled panel per data set, in rows of at most four."""
    rows = math.ceil(len(datasets) / 4)
    figure, axes = grid(rows, math.ceil(len(datasets) / rows), height, **shared)
    for axis in axes.flat[len(datasets) :]:
        axis.remove()
    for axis, dataset in zip(axes.flat, datasets, strict=False):
        axis.set_title(title(dataset))
    return figure, list(axes.flat[: len(datasets)])


def log_x(axis: Axes) -> None:
    """A logarithmic x axis with plain numbers. Call it after drawing."""
    axis.set_xscale("log")
    low, high = axis.get_xlim()
    if high / low < 4:
        axis.xaxis.set_major_locator(MaxNLocator(3, integer=low > 3))
    else:
        subs = (1,) if high / low > 150 else (1, 3) if high / low > 25 else (1, 2, 5)
        axis.xaxis.set_major_locator(LogLocator(subs=subs))
    axis.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.8g}"))
    axis.xaxis.set_minor_locator(NullLocator())


def finish(figure: Figure, x_label: str = "", y_label: str = "") -> Figure:
    """Label the axes once, and gather one legend: in a spare panel's place if there is one, else on top."""
    entries: dict[str, Any] = {}
    for axis in figure.axes:
        handles, labels = axis.get_legend_handles_labels()
        entries |= {
            label: handle for label, handle in zip(labels, handles, strict=True) if label not in entries
        }
    rows, columns = figure.axes[0].get_gridspec().get_geometry()  # type: ignore[union-attr]
    if len(figure.axes) == 1:
        figure.axes[0].set(xlabel=x_label, ylabel=y_label or figure.axes[0].get_ylabel())
    else:
        for label, write in ((x_label, figure.supxlabel), (y_label, figure.supylabel)):
            if label:
                write(label, fontsize=9)
    if entries and len(figure.axes) < rows * columns:
        centre = ((columns - 0.45) / columns, 0.56 / rows)
        figure.legend(entries.values(), entries, loc="center", bbox_to_anchor=centre)
    elif entries:
        fits = int(figure.get_figwidth() / (0.55 + 0.07 * sum(map(len, entries)) / len(entries)))
        per_row = math.ceil(len(entries) / math.ceil(len(entries) / max(fits, 1)))
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=per_row)
    return figure


def no_runs() -> Figure:
    figure = Figure(figsize=(4, 0.6), dpi=DPI)
    figure.text(0.5, 0.5, "This study has no runs for this figure.", ha="center", va="center")
    return figure


def render(figure: Figure) -> tuple[bytes, bytes]:
    """The figure as PNG and as PDF, each the same bytes for the same results."""
    # Placing a label measures every tick, even for an empty one. That is a quarter of the drawing time.
    for ticks in (ticks for axis in figure.axes for ticks in (axis.xaxis, axis.yaxis)):
        if not ticks.get_label_text():
            ticks.set_label_coords(0, 0)
    if engine := figure.get_layout_engine():
        # Laying out is the slow step, and `savefig` would repeat it for each format.
        engine.execute(figure)
        figure.set_layout_engine(None)
    pixels, png, pdf = io.BytesIO(), io.BytesIO(), io.BytesIO()
    figure.savefig(pixels, format="rgba", dpi=DPI)
    image = Image.frombytes("RGBA", figure.canvas.get_width_height(), pixels.getvalue())
    # A palette takes a third of the bytes, and the published results hold each figure twice.
    # `kmeans` is how many pixels may still move when refining stops: one pass keeps flat colours true.
    image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=10**8).save(
        png, "png", dpi=(DPI, DPI)
    )
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()
