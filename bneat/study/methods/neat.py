"""Bayesian-NEAT as the thesis has it, with its controls and its variants."""

import dataclasses
from typing import Any

import numpy as np

from bneat.evolution.loop import State, evolve
from bneat.evolution.thesis.operators import ThesisOperators
from bneat.genome.genes import Genome
from bneat.network.cpu import kernel
from bneat.network.cpu.sampling import noise_table, sample_in_chunks
from bneat.network.objective import SQUASHED, Rows
from bneat.settings.thesis import Settings
from bneat.supervised.interface import Fitted, Prediction, TrainingData
from bneat.supervised.summaries import (
    STUDY_SAMPLES,
    Chunks,
    class_prediction,
    regression_prediction,
    residual_variance,
)
from bneat.support.workers import Workers

_SWITCHES = ("last_epoch", "clean_finetune", "squashed", "shared_noise", "untempered", "procedure")


def bneat(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return search(data, operators_for(data, settings), rng, settings.get("clean_finetune", False))


def neat(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return bneat(data, {**settings, "fix_std": True}, rng)


def bneat_no_finetune(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return bneat(data, {**settings, "is_fine_tuning": False}, rng)


def bneat_no_evolution(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return bneat(data, {**settings, "n_generations": 1}, rng)


def operators_for(data: TrainingData, settings: dict[str, Any]) -> ThesisOperators:
    algorithm = {name: value for name, value in settings.items() if name not in _SWITCHES}
    if settings.get("untempered"):
        algorithm["beta"] = 1 / len(data.y_fit)
    operators = ThesisOperators.of(data, Settings(**algorithm))
    objective = operators.objective._replace(shared_noise=bool(settings.get("shared_noise")))
    if settings.get("squashed") and data.n_classes:
        objective = objective._replace(likelihood=SQUASHED)
    return dataclasses.replace(operators, objective=objective)


def search(
    data: TrainingData, operators: ThesisOperators, rng: np.random.Generator, clean_finetune: bool = False
) -> Fitted:
    seed, settings = int(rng.integers(2**62)), operators.settings
    with Workers(settings.n_threads) as workers:
        state = evolve(operators, seed, workers)
        if clean_finetune and data.clean_labels:
            fit, validation = map(Rows.of, (data.x_fit, data.x_validation), data.clean_labels)
            operators = dataclasses.replace(operators, fit=fit, validation=validation)
        champions = operators.finish(state.champions(), seed, workers)
    return _fitted(data, operators, state, champions, seed, rng)


def _fitted(
    data: TrainingData,
    operators: ThesisOperators,
    state: State,
    champions: list[Genome],
    seed: int,
    rng: np.random.Generator,
) -> Fitted:
    genome, objective = champions[0], operators.objective
    live = genome.pruned()
    table = noise_table(live, STUDY_SAMPLES, rng)

    def chunks(x: np.ndarray) -> Chunks:
        return sample_in_chunks(live, x, table, data.n_classes > 0, objective.shared_noise)

    def sample(x: np.ndarray) -> np.ndarray:
        return np.concatenate(list(chunks(x)))

    def predict(x: np.ndarray) -> Prediction:
        if data.n_classes:
            return class_prediction(chunks(x))
        return regression_prediction(
            chunks(x), residual_variance(chunks(data.x_validation), data.y_validation)
        )

    loss = kernel.loss(genome, operators.validation, objective, seed)
    details = {"beta": objective.beta}
    if genome.is_bayesian:
        data_term = kernel.loss(genome, operators.validation, objective._replace(beta=0.0), seed)
        details |= {"kl_share": 1 - data_term / loss, "median_sigma": float(np.median(live.sigma))}
    return Fitted(
        predict,
        genome.size(),
        loss,
        state.history,
        [each.pruned().to_json() for each in champions],
        details,
        sample if data.n_classes and genome.is_bayesian else None,
    )
