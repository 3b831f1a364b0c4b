"""From a numeric table to a predictor: scale, evolve, fine-tune."""

import math
import os
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from bneat.evolution.checkpoint import Checkpoint
from bneat.evolution.loop import Operators, State, generations
from bneat.fitting.preparation import Prepared
from bneat.genome.genes import Genome
from bneat.model.predictor import Predictor
from bneat.settings.guided import GuidedSettings
from bneat.settings.thesis import Settings
from bneat.supervised.interface import TrainingData
from bneat.support.workers import OutOfTimeError, Workers

# When each stage must end: the pilot as a share of the time limit, later ones of what it leaves.
_PILOT_SHARE, _TRAINING_SHARE = 0.25, 0.97
_SECONDS_BETWEEN_SAVES = 1.0

Report = Callable[[dict[str, float]], None]


class Fit(NamedTuple):
    predictor: Predictor
    history: list[dict[str, float]]  # per generation
    front: list[dict[str, float]]  # `guided` only: the best validation NLL seen at each size
    interrupted: bool


def fit_network(
    x: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    settings: Settings | GuidedSettings,
    rng: np.random.Generator | None,
    *,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    report: Report | None = None,
) -> Fit:
    """Fit finite, unscaled rows to class indices or, if `n_classes` is 0, to numbers.

    Without `rng` the seed is the checkpoint's, or else a fresh one. Ctrl-C returns the best so far.
    """
    started, limit = time.monotonic(), math.inf if time_limit is None else time_limit
    _check(x, y, n_classes)
    store = None if checkpoint is None else Checkpoint(checkpoint, x, y, settings)
    given = None if rng is None else int(rng.integers(2**62))
    saved = store.load(given) if store else None
    seed, state = saved or (int(np.random.default_rng().integers(2**62)) if given is None else given, None)
    n_jobs = settings.n_threads if n_jobs is None else n_jobs
    # One BLAS thread: the matrices are small, and sums must not depend on how many threads share them.
    with ThreadpoolController().limit(limits=1, user_api="blas"), Workers(n_jobs) as workers:
        workers.deadline = started + _PILOT_SHARE * limit
        prepared = Prepared.of(x, y, n_classes, settings, seed, workers)
        operators, now = prepared.operators, time.monotonic()
        time_left = started + limit - now
        workers.deadline = now + operators.search_share * time_left
        state = _search(operators, state, seed, workers, store, report)
        workers.deadline = now + _TRAINING_SHARE * time_left
        champions = state.champions() if state else [operators.first_genome(np.random.default_rng(seed))]
        genome, history, front = champions[0], state.history if state else [], state.front if state else []
        try:
            genome = operators.finish(champions, seed, workers)[0]
            if front:
                front = operators.with_smaller(front, champions[0], seed, workers)
        except KeyboardInterrupt:
            workers.interrupted = True
        predictor = prepared.predictor(_or_constant(genome, prepared.data), seed)
    return Fit(predictor, history, front, workers.interrupted)


def _search(
    operators: Operators,
    state: State | None,
    seed: int,
    workers: Workers,
    store: Checkpoint | None,
    report: Report | None,
) -> State | None:
    """The last whole generation when the budget or the time is spent, or at Ctrl-C."""
    saved_at = time.monotonic()
    try:
        for state in generations(operators, seed, workers, state):  # noqa: B020
            if store and time.monotonic() > saved_at + _SECONDS_BETWEEN_SAVES:
                store.save(seed, state)
                saved_at = time.monotonic()
            if report:
                report(state.history[-1])
    except OutOfTimeError:
        pass
    except KeyboardInterrupt:
        workers.interrupted = True
    if store and state:
        store.save(seed, state)
    return state


def _or_constant(genome: Genome, data: TrainingData) -> Genome:
    """If no input varies, the best answer is known: the class priors, or the mean."""
    if any(np.ptp(x, axis=0).any() for x in (np.vstack([data.x_fit[:100], data.x_validation]), data.x_fit)):
        return genome
    outputs, y = np.arange(data.n_outputs), np.concatenate([data.y_fit, data.y_validation])
    mu = (
        np.log(np.maximum(np.bincount(y, minlength=data.n_classes), 1e-9) / len(y))
        if data.n_classes
        else [y.mean()]
    )
    noise = -30.0 if data.n_classes else math.log(y.std() + 1e-9)
    return Genome.of(genome.n_inputs, len(outputs), outputs, 0 * outputs, [], mu, 0.0 * outputs, noise)


def _check(x: np.ndarray, y: Any, n_classes: int) -> None:
    if x.ndim != 2 or not x.size or y.shape != (len(x),):
        raise ValueError(f"expected rows of inputs and one target each, got shapes {x.shape} and {y.shape}")
    if not np.isfinite(x).all():
        raise ValueError("the inputs hold a missing or infinite value")
    if not np.isfinite(y).all():
        raise ValueError("the target holds a missing or infinite value")
    if n_classes and not np.isin(y, np.arange(n_classes)).all():
        raise ValueError(f"classes must be numbered from 0 to {n_classes - 1}")
    if n_classes and y.min() == y.max():
        raise ValueError("the target has only one class; a classifier needs two or more")
