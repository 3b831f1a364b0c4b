"""compare.html, with its figure and its numbers as files."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bneat.study.analysis.claims.comparisons import MIN_SEEDS
from bneat.study.analysis.compare.cases import Cases, outcome
from bneat.study.analysis.names import axis_label, dataset_label, number
from bneat.study.analysis.report.markup import picture_html
from bneat.study.analysis.report.plots import forest, style
from bneat.study.analysis.report.templates import fill
from bneat.study.analysis.result_table import Cell, ResultTable
from bneat.study.plan import Study
from bneat.study.running.provenance import machine_name
from bneat.support.files import write_atomically
from bneat.support.spreadsheets import csv_text

COSTS = ("n_elements", "seconds")
FIELDS = [
    *("dataset", "case", "baseline", "metric", "mean", "baseline_mean"),
    *("difference", "low", "high", "n_seeds", "outcome"),
]


def write_comparison(study: Study) -> str:
    """Returns the main differences as text."""
    cases = Cases(study)
    differences, (figure, caption) = _differences(cases), _figure(cases)
    png, pdf = style.render(figure)
    html = fill(
        "compare.html",
        cases=cases,
        is_quick=study.is_quick,
        min_seeds=MIN_SEEDS,
        datasets=list(map(dataset_label, cases.datasets)),
        machines=sorted(set(map(machine_name, cases.environments))),
        figure=picture_html(figure, caption),
        differences=differences.html(),
        means=_means(cases).html(),
    )
    files: dict[str, str | bytes] = {"png": png, "pdf": pdf, "csv": csv_text(differences.data), "html": html}
    for suffix, content in files.items():
        write_atomically(study.results / f"compare.{suffix}", content)
    return "\n".join(
        f"{dataset.text}: {case.text} against {baseline.text}: {score.text} ({verdict.text})"
        for dataset, case, baseline, _, score, verdict, *_ in differences.body
    )


def _score_heading(cases: Cases) -> str:
    return " or ".join(map(axis_label, dict.fromkeys(map(cases.score, cases.datasets))))


def _differences(cases: Cases) -> ResultTable:
    body, rows = [], []
    for dataset in cases.datasets:
        for case, baseline in cases.pairs:
            metrics = (cases.score(dataset), "nll", *COSTS)
            found = [cases.difference(dataset, case, baseline, metric) for metric in metrics]
            texts = [dataset_label(dataset), case.label, baseline.label, str(found[0].estimate.n)]
            texts += [text for each in found[:2] for text in (each.shown, outcome(each))]
            body.append(list(map(Cell, texts)))
            for each in found:
                means = [cases.runs.estimate(dataset, side.of(each.metric)).mean for side in (case, baseline)]
                result = each.estimate
                numbers = [*means, float(result.mean), result.low, result.high, result.n]
                rows.append([dataset, case.label, baseline.label, each.metric, *numbers, outcome(each)])
    header = ["Data set", "Case", "Against", "Seeds", _score_heading(cases), "", "NLL", ""]
    return ResultTable(header, body, pd.DataFrame(rows, columns=FIELDS), text_columns=3)


def _means(cases: Cases) -> ResultTable:
    body = []
    for dataset in cases.datasets:
        for case in cases.cases:
            metrics = (cases.score(dataset), "nll", *COSTS)
            means = [number(cases.runs.estimate(dataset, case.of(each)).mean, each) for each in metrics]
            body.append(list(map(Cell, [dataset_label(dataset), case.label, *means])))
    header = ["Data set", "Case", _score_heading(cases), "NLL", *map(axis_label, COSTS)]
    return ResultTable(header, body, text_columns=2)


def _figure(cases: Cases) -> tuple[Figure, str]:
    values = [value for point in cases.points for value in point.values()]
    if len(values) == len(cases.points) > 1 and all(type(value) in (int, float) for value in values):
        return _curves(cases, np.array(values)), "Means over the seeds, with their 95% intervals."
    scores = set(map(cases.score, cases.datasets))
    metric = "accuracy" if scores == {"accuracy"} else "nll"  # RMSE has each data set's own units
    found = [cases.difference(dataset, *pair, metric) for pair in cases.pairs for dataset in cases.datasets]
    return forest(found) or style.no_runs(), "Paired differences, with their 95% intervals."


def _curves(cases: Cases, x: np.ndarray) -> Figure:
    """A column per data set: its score, size and cost against the swept value."""
    figure, axes = style.grid(1 + len(COSTS), len(cases.datasets), height=1.7, sharex=True)
    order = np.argsort(x)
    for column, dataset in zip(axes.T, cases.datasets, strict=True):
        column[0].set_title(style.title(dataset))
        for axis, metric in zip(column, (cases.score(dataset), *COSTS), strict=True):
            axis.set_ylabel(axis_label(metric))
            for method, look in zip(cases.methods, style.styles(cases.methods), strict=True):
                line = [case for case in cases.cases if case.method == method]
                intervals = [cases.runs.interval(dataset, line[i].of(metric)) for i in order]
                mean, low, high = style.scale(metric) * np.array(intervals).T
                axis.plot(x[order], mean, label=line[0].method_label, **look)
                axis.fill_between(x[order], low, high, color=look["color"], alpha=0.15, linewidth=0)
            if x.min() > 0 and x.max() / x.min() >= 8:
                axis.set_xscale("log")
            axis.set_xticks(x, [f"{value:g}" for value in x])
            axis.minorticks_off()
    return style.finish(figure, next(iter(cases.points[0])))
