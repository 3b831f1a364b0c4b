"""What a comparison sets side by side: each method at each point of the sweep, and their differences."""

from typing import Any, NamedTuple

import pandas as pd

from bneat.study import comparison
from bneat.study.analysis.claims.comparisons import MIN_SEEDS, SUPPORTS, Comparison, compare
from bneat.study.analysis.claims.rule import REVERSED, Criterion
from bneat.study.analysis.collect.gathering import gather
from bneat.study.analysis.collect.storage import with_published
from bneat.study.analysis.names import method_label
from bneat.study.analysis.quantities import Quantity
from bneat.study.methods import is_custom
from bneat.study.plan import Study

COMPETITIVE = 0.02  # the study's margin for accuracy


class Case(NamedTuple):
    method: str
    position: int  # of its point in the sweep
    point: comparison.Point

    @property
    def method_label(self) -> str:
        return ":".join(self.method.rsplit(".", 1)) if is_custom(self.method) else method_label(self.method)

    @property
    def label(self) -> str:
        return ", ".join([self.method_label, *(f"{key} = {value}" for key, value in self.point.items())])

    def of(self, metric: str) -> Quantity:
        return Quantity(self.method, metric, variant=str(self.position))


class Cases:
    """A run that this study has a record of is taken from it, and any other from the published ones."""

    def __init__(self, study: Study) -> None:
        self.methods, self.points = comparison.methods(study.config), comparison.points(study.config)
        self.cases = [Case(m, *point) for m in self.methods for point in enumerate(self.points)]
        runs = list(dict.fromkeys(entry.run for entry in study.compared))
        collection = gather(study, comparison.COMPARE, runs, set(filter(study.is_published, runs)))
        rows, recorded = (
            dict(zip(runs, collection.runs.to_dict("records"), strict=True)),
            study.recorded(runs),
        )
        self.n_recorded, self.n_published = len(recorded), len(runs) - len(recorded)
        self.environments: list[dict[str, Any]] = collection.about["environments"]
        # Each point stands as a variant on clean data, so that any two can be paired.
        placed = {"label_noise": 0.0, "attribute_noise": 0.0}
        self.runs = with_published(
            pd.DataFrame([rows[e.run] | placed | {"variant": str(e.point)} for e in study.compared])
        )
        self.datasets = self.runs.datasets()

    @property
    def pairs(self) -> list[tuple[Case, Case]]:
        """Each method with the first, at the same point. For one method, each point with the first."""
        if len(self.methods) == 1:
            return [(case, self.cases[0]) for case in self.cases[1:]]
        return [(case, self.cases[case.position]) for case in self.cases[len(self.points) :]]

    def score(self, dataset: str) -> str:
        return "accuracy" if self.runs.values(dataset, self.cases[0].of("accuracy")) else "rmse"

    def difference(self, dataset: str, case: Case, baseline: Case, metric: str) -> Comparison:
        pair = f"{case.label} against {baseline.label}"
        return compare(self.runs, dataset, case.of(metric), baseline.of(metric), pair=pair)


def outcome(difference: Comparison) -> str:
    """By the study's rule for one comparison, without any adjustment for the others on the page."""
    if difference.estimate.n < MIN_SEEDS:
        return "too few seeds" if difference.estimate.n else ""
    label = difference.label(Criterion("higher" if difference.metric == "accuracy" else "lower"))
    if label in (SUPPORTS, REVERSED):
        return "better" if label == SUPPORTS else "worse"
    if difference.metric == "accuracy" and difference.label(Criterion("within", COMPETITIVE)) == SUPPORTS:
        return f"within {100 * COMPETITIVE:g} points"
    return "open"
