"""What works on a user's own table: the methods paired, robustness, calibration and the network."""

from html import escape
from typing import NamedTuple

import pandas as pd

from bneat.study.analysis.claims.comparisons import Comparison, compare
from bneat.study.analysis.collect.storage import Collection
from bneat.study.analysis.names import axis_label, listed, method_label, metric_style, number
from bneat.study.analysis.quantities import JUDGED_NOISE, Runs, accuracy_change, of
from bneat.study.analysis.report import plots, tables
from bneat.study.analysis.report.exhibits import Exhibits

MOST_CURVES = 5


class OwnTable(NamedTuple):
    name: str
    html: str


def own_table(name: str, frame: pd.DataFrame, collections: dict[str, Collection], place: int) -> OwnTable:
    """`place` keeps the ids of several tables' exhibits apart."""
    runs = Runs(frame[frame["dataset"] == name], pd.DataFrame())
    is_regression = bool(runs.frame["rmse"].notna().any())
    loss = "rmse" if is_regression else "nll"
    names = [method for method in runs.methods() if runs.values(name, of(method, loss))]
    if not names:
        return OwnTable(name, "<p>No method that gives probabilities has run on this table.</p>")
    names.sort(key=lambda method: runs.estimate(name, of(method, loss)).mean)
    metrics = [
        *(["rmse", "nll", "coverage"] if is_regression else ["accuracy", "nll", "ece"]),
        "n_elements",
        "seconds",
    ]
    against_best = [
        compare(runs, name, of(other, loss), of(names[0], loss), pair=method_label(other))
        for other in names[1:]
    ]
    exhibits, prefix = Exhibits(), f"own_{place}"
    curves = _curves(name, collections)
    drawn = [method for method in names if method in set(curves["name"])][:MOST_CURVES]
    under_noise = [m for m in names if runs.values(name, of(m, "accuracy", label_noise=JUDGED_NOISE[0]))]
    calibration = (
        plots.curves(
            curves, drawn, "Nominal coverage", "Share of test rows covered", "coverage", diagonal=True
        )
        if is_regression
        else plots.reliability(curves, drawn)
    )
    networks = [(t, c.about["networks"][name]) for t, c in collections.items() if name in c.about["networks"]]
    parts = [
        f"<p>{escape(_summary(runs, name, names, loss, against_best))}</p>",
        exhibits.table(
            f"{prefix}_methods",
            tables.by_method(runs, name, names, metrics),
            f"Every method on {name}, from the lowest test {metric_style(loss).name} up. “No evolution” and "
            "“No fine-tuning” are B-NEAT without that stage, and elements are a network's nodes and links.",
        ),
        exhibits.figure(
            f"{prefix}_paired",
            plots.forest(against_best, x_label=f"{axis_label(loss)}, less {method_label(names[0])}'s"),
            "Each method against the best, on the same splits. Right of the line is worse. Lines are 95% "
            "intervals.",
        ),
        exhibits.figure(
            f"{prefix}_robustness",
            plots.against_noise(runs, under_noise, band=False),
            "Robustness: test accuracy when some training labels are wrong. Lines are means over the seeds.",
        ),
        exhibits.table(
            f"{prefix}_kept",
            tables.means_by_row(runs, accuracy_change(names)),
            "What 10–40% wrong labels cost on average, in points of test accuracy.",
        ),
        exhibits.figure(
            f"{prefix}_calibration",
            calibration,
            "Calibration of the best methods. Below the diagonal, a model is too sure of itself.",
        ),
    ]
    for target, network in networks[-1:]:
        preset = "guided" if target == "guided" else "thesis"
        parts.append(
            exhibits.network(
                f"{prefix}_network", network, f"The first seed's network, by the {preset} preset."
            )
        )
    return OwnTable(name, "\n".join(parts))


def _summary(runs: Runs, name: str, names: list[str], loss: str, against_best: list[Comparison]) -> str:
    best = runs.estimate(name, of(names[0], loss))
    text = (
        f"{method_label(names[0])} has the lowest mean test {metric_style(loss).name}, "
        f"{number(best.mean, loss)}, over {best.n} {'split' if best.n == 1 else 'splits'}."
    )
    behind = [c.pair for c in against_best if c.estimate.low > 0]
    if close := [c.pair for c in against_best if c.pair not in behind]:
        text += f" These splits cannot tell it from {listed(close)}."
    if behind:
        general = [c.pair for c in against_best if c.pair in behind and c.new_data.low > 0]
        text += f" It is ahead of {listed(behind)} on this table. On new rows from the same source, "
        text += (
            f"that lead is established over {listed(general)}." if general else "no such lead is established."
        )
    return text


def _curves(name: str, collections: dict[str, Collection]) -> pd.DataFrame:
    """The table's curves. Targets share runs, so each curve comes from the first target that has it."""
    found: dict[object, pd.DataFrame] = {}
    for collection in collections.values():
        own = collection.curves[collection.curves["dataset"] == name]
        found = dict(iter(own.groupby(["name", "curve"]))) | found
    return pd.concat(found.values()) if found else own
