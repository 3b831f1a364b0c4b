"""Which rows a run learns from and is scored on, and the noise and scaling that they get."""

import zlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bneat.supervised.interface import GivenScaling, TrainingData
from bneat.supervised.stratification import held_out, proportional_quotas

if TYPE_CHECKING:
    from bneat.study.data.arrays import Dataset

ROWS_IN_HALVES = 600  # the GA paper's sample of Credit Approval
ROW_STREAM, LABEL_STREAM, ATTRIBUTE_STREAM, METHOD_STREAM, GROUP_STREAM = range(5)


class Protocol(NamedTuple):
    """The config's `split` section."""

    train_percentage: float = 0.75
    validation_percentage: float = 0.2
    dataset_random_state: int = 42
    max_rows: int | None = None

    def rng(self, seed: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.dataset_random_state, seed, stream])


class RowIndices(NamedTuple):
    fit: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @property
    def training(self) -> np.ndarray:
        return np.concatenate([self.fit, self.validation])


@dataclass(frozen=True)
class Split:
    training: TrainingData
    x_test: np.ndarray
    y_test: np.ndarray  # never noisy, and in the target's own units
    x_unseen: np.ndarray | None
    target_mean: float
    target_scale: float


def method_rng(dataset: str, seed: int) -> np.random.Generator:
    """The same stream for every method, variant and noise level, so that their runs are paired."""
    return np.random.default_rng([zlib.crc32(dataset.encode()), seed, METHOD_STREAM])


def _set_aside(rows: np.ndarray, strata: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Divide shuffled rows into the rest and `count` of them, with every stratum in proportion."""
    return held_out(rows, strata, proportional_quotas(strata[rows], count))


def _share(rows: np.ndarray, fraction: float) -> int:
    """Rounded up, as in scikit-learn, but not for the last bit of a product such as 0.2 × 15."""
    return int(np.ceil(round(len(rows) * fraction, 6)))


def _standard_order(n_rows: int, split: int) -> np.ndarray:
    """The order behind the regression literature's splits, which the legacy generator defines.

    Seeds 0 and 1000 both take the first.
    """
    legacy = np.random.RandomState(1)
    return [legacy.choice(n_rows, n_rows, replace=False) for _ in range(split + 1)][-1]


def choose_rows(dataset: "Dataset", seed: int, protocol: Protocol) -> RowIndices:
    """The fit, validation and test rows that `seed` takes of `dataset`, in the shares of `protocol`."""
    if dataset.groups is None:
        return _choose_single_rows(dataset, seed, protocol)
    _, firsts, groups = np.unique(dataset.groups, return_index=True, return_inverse=True)
    one_each = replace(dataset, x=dataset.x[firsts], y=dataset.y[firsts], groups=None)
    rng = protocol.rng(seed, GROUP_STREAM)
    chosen = _choose_single_rows(one_each, seed, protocol)
    fit, validation, test = (np.flatnonzero(np.isin(groups, part)) for part in chosen)
    return RowIndices(rng.permutation(fit), rng.permutation(validation), test)


def _choose_single_rows(dataset: "Dataset", seed: int, protocol: Protocol) -> RowIndices:
    rng = protocol.rng(seed, ROW_STREAM)
    n_rows = len(dataset.y)
    strata = dataset.y if dataset.n_classes else np.zeros(n_rows, dtype=int)
    halves = dataset.protocol in ("first_half", "second_half")
    n_used = min(n_rows, protocol.max_rows or n_rows, ROWS_IN_HALVES if halves else n_rows)
    if dataset.protocol == "standard_splits":
        training, test = np.split(_standard_order(n_rows, seed % 1000)[:n_used], [round(0.9 * n_used)])
    else:
        used, _ = _set_aside(rng.permutation(n_rows), strata, n_rows - n_used)
        test_share = 0.5 if halves else 1 - protocol.train_percentage
        training, test = _set_aside(used, strata, _share(used, test_share))
        if dataset.protocol == "second_half":
            training, test = test, training
    training = rng.permutation(training)
    fit, validation = _set_aside(training, strata, _share(training, protocol.validation_percentage))
    if not (len(validation) and len(test)):
        raise ValueError(f"data set {dataset.name} has too few rows per class to set any aside")
    return RowIndices(rng.permutation(fit), rng.permutation(validation), np.sort(test))


def _flipped(labels: np.ndarray, n_classes: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    """The draws do not depend on the rate, so a higher one flips the same labels and some more."""
    flip = rng.random(len(labels)) < rate
    return np.where(flip, (labels + rng.integers(1, n_classes, len(labels))) % n_classes, labels)


def _centre_and_scale(x: np.ndarray, scaling: str) -> tuple[np.ndarray, np.ndarray]:
    if scaling == "none":
        return np.zeros(x.shape[1]), np.ones(x.shape[1])
    low, high = x.min(axis=0), x.max(axis=0)
    centre, scale = ((low + high) / 2, (high - low) / 2) if scaling == "range" else (x.mean(0), x.std(0))
    return centre, np.where(high > low, scale, 1.0)


def _filled(x: np.ndarray, training: np.ndarray) -> np.ndarray:
    """A copy with the training rows' median in every gap."""
    filled = np.array(x, dtype=float, order="C")
    gaps = np.isnan(filled)
    for column in np.flatnonzero(gaps.any(axis=0)):
        known = filled[training[~gaps[training, column]], column]
        filled[gaps[:, column], column] = np.median(known) if len(known) else 0.0
    return filled


def make_split(
    dataset: "Dataset",
    rows: RowIndices,
    seed: int,
    protocol: Protocol,
    label_noise: float = 0.0,
    attribute_noise: float = 0.0,
    reveal_clean_labels: bool = False,
    scaled: bool = True,
) -> Split:
    """Noise goes on the fit and validation rows alone, and all scaling is learnt from them.

    Unless `scaled`, all rows stay in their own units, and the training data carries the scaling.
    """
    x = _filled(dataset.x, rows.training)
    x_train, clean = x[rows.training], dataset.y[rows.training]
    if attribute_noise:
        normals = protocol.rng(seed, ATTRIBUTE_STREAM).standard_normal(x_train.shape)
        x_train = x_train + attribute_noise * x_train.std(axis=0) * normals
    scaling, y_train = GivenScaling(*_centre_and_scale(x_train, dataset.scaling)), clean
    if dataset.n_classes:
        y_train = _flipped(clean, dataset.n_classes, label_noise, protocol.rng(seed, LABEL_STREAM))
    elif label_noise:
        raise ValueError(f"label noise needs classes, and {dataset.name} is a regression data set")
    else:
        scaling = scaling._replace(target_mean=float(clean.mean()), target_scale=float(clean.std()) or 1.0)

    n_fit = len(rows.fit)
    training = TrainingData(
        x_train[:n_fit],
        y_train[:n_fit],
        x_train[n_fit:],
        y_train[n_fit:],
        dataset.n_classes,
        (clean[:n_fit], clean[n_fit:]) if reveal_clean_labels else None,
        scaling=scaling,
    )
    x_test, y_test = x[rows.test], dataset.y[rows.test]
    unseen = None if dataset.unseen is None else dataset.unseen[: len(rows.test)]
    if not scaled:
        return Split(training, x_test, y_test, unseen, 0.0, 1.0)
    unseen = None if unseen is None else scaling.apply(unseen)
    return Split(
        training.scaled(), scaling.apply(x_test), y_test, unseen, scaling.target_mean, scaling.target_scale
    )
