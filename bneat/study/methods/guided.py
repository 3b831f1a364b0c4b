"""The preset `guided`, and its control: a dense network pruned to the same size with as much work."""

from typing import Any

import numpy as np

from bneat.baselines.dense_pruned import fit_dense_pruned
from bneat.evolution.guided.operators import GuidedOperators
from bneat.evolution.loop import evolve
from bneat.fitting.preparation import Prepared
from bneat.genome.genes import Genome
from bneat.settings.guided import GuidedSettings
from bneat.supervised.interface import Fitted, Prediction, TrainingData
from bneat.supervised.summaries import STUDY_SAMPLES, class_prediction
from bneat.support.workers import Workers


def bneat_guided(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return _fit(data, GuidedSettings(**settings), int(rng.integers(2**62)), as_control=False)


def dense_pruned(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    """It repeats `bneat_guided`'s fit to learn its size and work, so its seconds cover both fits."""
    return _fit(data, GuidedSettings(**settings), int(rng.integers(2**62)), as_control=True)


def _fit(data: TrainingData, settings: GuidedSettings, seed: int, as_control: bool) -> Fitted:
    with Workers(settings.n_threads) as workers:
        prepared = Prepared.of(*data.all_rows(), data.n_classes, settings, seed, workers)
        operators = prepared.operators
        assert isinstance(operators, GuidedOperators)
        shared_work = operators.search.work
        state = evolve(operators, seed, workers)
        champions, history, front = state.champions(), state.history, state.front
        search_work, unused = operators.search.work - shared_work, 0.0
        if as_control:
            champions = fit_dense_pruned(operators, champions[0].n_elements(), search_work, seed, workers)
            history, front, unused = [], operators.update_front([], champions), search_work
        genome = operators.finish(champions, seed, workers)[0]
        work = operators.search.work - unused
        front = operators.with_smaller(front, champions[0], seed, workers)
    details = {"front": front, "work": work, "sharpness": operators.pilot.sharpness}
    details |= operators.pilot.regularisation._asdict()
    return _fitted(prepared, genome, seed, history, details)


def _fitted(
    prepared: Prepared, genome: Genome, seed: int, history: list[dict[str, float]], details: dict[str, Any]
) -> Fitted:
    predictor = prepared.predictor(genome, seed, STUDY_SAMPLES)
    n_classes = predictor.n_classes

    def predict(x: np.ndarray) -> Prediction:
        return class_prediction(predictor.samples(x)) if n_classes else Prediction(*predictor.moments(x))

    if n_classes:
        details["flip_rate"] = predictor.random_label_share * (n_classes - 1) / n_classes
    return Fitted(
        predict,
        genome.size(),
        history=history,
        genomes=[predictor.genome.to_json()],
        details=details,
        sample=(lambda x: np.concatenate(list(predictor.samples(x)))) if n_classes else None,
    )
