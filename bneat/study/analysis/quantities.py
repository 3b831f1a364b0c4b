"""A table of runs, and the quantities that tables, figures and claims draw from it seed by seed."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import pandas as pd

from bneat.study.analysis.claims.statistics import Estimate, estimate, over_seeds
from bneat.study.analysis.names import bounds, in_reading_order, listed, method_label

JUDGED_NOISE = (0.1, 0.2, 0.3, 0.4)
# The GA paper trains on each half of its rows and scores on the other. Both count as one data set.
POOLED = {"credit_halves": ("credit_a", "credit_b")}

SplitKey = tuple[int, int]  # (part of a pooled data set, seed)


@dataclass(frozen=True)
class Quantity:
    """One number per seed: a method's metric, averaged over noise levels, less other such numbers."""

    method: str
    metric: str
    variant: str = "default"
    label_noise: tuple[float, ...] = (0.0,)
    attribute_noise: tuple[float, ...] = (0.0,)
    dataset: str | None = None  # set to measure on this data set, whichever is asked for
    minus: tuple["Quantity", ...] = ()

    @property
    def name(self) -> str:
        return self.method if self.variant == "default" else f"{self.method}:{self.variant}"

    def where(self, **changes: Any) -> "Quantity":
        """A copy with other fields. A noise level may be one number or several."""
        for key in {"label_noise", "attribute_noise"} & changes.keys():
            levels = changes[key] if isinstance(changes[key], Iterable) else [changes[key]]
            changes[key] = tuple(float(level) for level in levels)
        return replace(self, **changes)

    def less(self, other: "Quantity") -> "Quantity":
        return replace(self, minus=(*self.minus, other))

    def change_from(self, **changes: Any) -> "Quantity":
        return self.less(self.where(**changes))


def of(name: str, metric: str, **where: Any) -> Quantity:
    """The metric of `method` or `method:variant`, on clean data unless told otherwise."""
    method, _, variant = name.partition(":")
    return Quantity(method, metric, variant or "default").where(**where)


def each(names: Iterable[str], metric: str, **where: Any) -> dict[str, Quantity]:
    """One metric of several methods, by their labels."""
    return {method_label(name): of(name, metric, **where) for name in names}


def accuracy_change(names: Iterable[str]) -> dict[str, Quantity]:
    """Robustness: the mean accuracy over the judged noise levels, less that with clean labels."""
    noisy = each(names, "accuracy", label_noise=JUDGED_NOISE)
    return {label: quantity.change_from(label_noise=0) for label, quantity in noisy.items()}


def paired(first: dict[SplitKey, float], second: dict[SplitKey, float]) -> dict[SplitKey, float]:
    """Differences on the splits that both have."""
    return {split: value - second[split] for split, value in first.items() if split in second}


def by_seed(values: dict[SplitKey, float]) -> list[float]:
    """One value per seed: the mean of a pooled data set's parts."""
    seeds = defaultdict(list)
    for (_, seed), value in values.items():
        seeds[seed].append(value)
    return [sum(parts) / len(parts) for _, parts in sorted(seeds.items())]


class Runs:
    """Runs indexed by what they are, with the thesis's published values beside them."""

    def __init__(self, frame: pd.DataFrame, published: pd.DataFrame) -> None:
        self.frame = frame
        self._published = published.to_dict("records")
        self._rows: dict[tuple, dict[SplitKey, dict]] = defaultdict(dict)
        self._test_to_train: dict[str, float] = {}
        pools = {name: (pool, part) for pool, names in POOLED.items() for part, name in enumerate(names)}
        for row in frame.to_dict("records"):
            dataset, part = pools.get(row["dataset"], (row["dataset"], 0))
            key = (dataset, row["method"], row["variant"], row["label_noise"], row["attribute_noise"])
            self._rows[key][part, row["seed"]] = row
            self._test_to_train[dataset] = row["n_test"] / (row["n_fit"] + row["n_validation"])

    def datasets(self, quantities: Iterable[Quantity] | None = None) -> list[str]:
        """The data sets, or those on which one of `quantities` was measured."""
        names = in_reading_order(self._test_to_train)
        if quantities is None:
            return names
        wanted = list(quantities)
        return [name for name in names if any(self.values(name, quantity) for quantity in wanted)]

    def variants(self, method: str, prefix: str) -> list[str]:
        """`method:variant` for each variant of it whose name starts with `prefix`."""
        found = {key[2] for key in self._rows if key[1] == method and key[2].startswith(prefix)}
        return [f"{method}:{variant}" for variant in sorted(found)]

    def methods(self, first: Iterable[str] = ()) -> list[str]:
        """`first`, and then every other method that ran."""
        return [*first, *sorted({key[1] for key in self._rows} - set(first))]

    def levels(self, dataset: str, quantity: Quantity, noise: str) -> list[float]:
        """The levels of one kind of noise at which a method ran, without the other kind."""
        varied, other = (3, 4) if noise == "label_noise" else (4, 3)
        start = (dataset, quantity.method, quantity.variant)
        return sorted(key[varied] for key in self._rows if key[:3] == start and key[other] == 0)

    def values(self, dataset: str, quantity: Quantity) -> dict[SplitKey, float]:
        """The quantity on each split that has every run it needs."""
        start = (quantity.dataset or dataset, quantity.method, quantity.variant)
        groups = [
            self._rows.get((*start, labels, attributes), {})
            for labels in quantity.label_noise
            for attributes in quantity.attribute_noise
        ]
        values = {}
        for split in sorted(groups[0]):
            found = [group.get(split, {}).get(quantity.metric, math.nan) for group in groups]
            if not any(pd.isna(value) for value in found):
                values[split] = sum(found) / len(found)
        for other in quantity.minus:
            values = paired(values, self.values(dataset, other))
        return values

    def timing_caveat(self, datasets: Iterable[str], quantities: Iterable[Quantity]) -> str:
        """Which processor timed what, if the times among `quantities` come from several. Otherwise empty."""
        times = [quantity for quantity in quantities if quantity.metric == "seconds"]
        timed: dict[str, dict[str, None]] = defaultdict(dict)
        for time, dataset in product(times, datasets):
            for noise in product(time.label_noise, time.attribute_noise):
                for row in self._rows.get((dataset, time.method, time.variant, *noise), {}).values():
                    timed[row.get("processor", "")][method_label(time.name)] = None
        if len(timed) < 2:
            return ""
        if len({frozenset(methods) for methods in timed.values()}) == 1:
            return f"The times come from {len(timed)} types of processor, so they compare only roughly."
        parts = (f"{processor} ran {listed(methods)}" for processor, methods in sorted(timed.items()))
        return f"Times from different processors cannot be compared: {'; '.join(parts)}."

    def estimate(self, dataset: str, values: Quantity | dict[SplitKey, float]) -> Estimate:
        return over_seeds(by_seed(self.values(dataset, values) if isinstance(values, Quantity) else values))

    def interval(self, dataset: str, quantity: Quantity) -> tuple[float, float, float]:
        """The mean and the ends of its 95% interval, which stay within the values that are possible."""
        result, (least, most) = self.estimate(dataset, quantity), bounds(quantity.metric)
        if quantity.minus:
            least, most = -math.inf, math.inf
        return result.mean, max(result.low, least), min(result.high, most)

    def estimate_on_new_data(self, dataset: str, values: dict[SplitKey, float]) -> Estimate:
        return estimate(values.values(), self._test_to_train.get(dataset, math.nan))

    def published(self, dataset: str, quantity: Quantity, table: str | None = None) -> float:
        """The thesis's value, or NaN. Where two tables give it, the later one counts unless one is named."""
        if quantity.minus:
            parts = [
                self.published(dataset, part, table)
                for part in (replace(quantity, minus=()), *quantity.minus)
            ]
            return parts[0] - sum(parts[1:])
        if quantity != Quantity(quantity.method, quantity.metric):
            return math.nan
        method, metric = quantity.method, quantity.metric
        if metric == "chance_rate":
            method, metric = "random", "accuracy"
        matches = [
            row["value"]
            for row in self._published
            if (row["dataset"], row["method"], row["metric"]) == (dataset, method, metric)
            and table in (None, row["table"])
        ]
        return matches[-1] if matches else math.nan
