"""Bayesian-NEAT as the thesis has it, its controls, its variants and the procedures of Appendix C."""

import dataclasses
from typing import Any

import numpy as np

from bneat.evolution.loop import State, evolve
from bneat.evolution.thesis import ThesisOperators
from bneat.genome import Genome
from bneat.learning import Fitted, Prediction, TrainingData
from bneat.network import kernel
from bneat.network.objective import SQUASHED, Rows
from bneat.network.sampling import noise_table, sample_in_chunks
from bneat.settings.thesis import Settings
from bneat.study.methods.sampled import N_SAMPLES, class_prediction
from bneat.training import FINE_TUNING_RATE, Adam, Descent
from bneat.workers import Workers

_SWITCHES = ("last_epoch", "clean_finetune", "squashed", "shared_noise", "untempered", "procedure")
_BACKPROP_EPOCHS = 5
# C.1 swaps the chances of adding and deleting. Its values move gently, as the default steps
# would undo the training in one generation.
_PRUNING = {
    "node_add_prob": 0.1,
    "node_delete_prob": 0.9,
    "connection_add_prob": 0.1,
    "connection_delete_prob": 0.9,
    "mutate_power": 0.02,
    "replace_rate": 0.0,
}


def bneat(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    switches = {name: settings.get(name) for name in _SWITCHES}
    algorithm = Settings(**{name: value for name, value in settings.items() if name not in _SWITCHES})
    seed = int(rng.integers(2**62))
    operators = _with_procedure(_with_variant(data, algorithm, switches), switches["procedure"], data, rng)
    with Workers(algorithm.n_processes if algorithm.parallel_evaluation else 1) as workers:
        state = evolve(operators, seed, workers)
        if switches["clean_finetune"] and data.clean_labels:
            fit, validation = map(Rows.of, (data.x_fit, data.x_validation), data.clean_labels)
            operators = dataclasses.replace(operators, fit=fit, validation=validation)
        champions = operators.finish(state.champions(), seed, workers)
    return _fitted(data, operators, state, champions, seed, rng)


def neat(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return bneat(data, {**settings, "fix_std": True}, rng)


def bneat_no_finetune(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return bneat(data, {**settings, "is_fine_tuning": False}, rng)


def bneat_no_evolution(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    return bneat(data, {**settings, "n_generations": 1}, rng)


def _with_variant(data: TrainingData, settings: Settings, switches: dict[str, Any]) -> ThesisOperators:
    if switches["untempered"]:
        settings = dataclasses.replace(settings, beta=1 / len(data.y_fit))
    operators = ThesisOperators.of(data, settings)
    objective = operators.objective._replace(shared_noise=bool(switches["shared_noise"]))
    if switches["squashed"] and data.n_classes:
        objective = objective._replace(likelihood=SQUASHED)
    return dataclasses.replace(operators, objective=objective)


@dataclasses.dataclass(frozen=True)
class _FromTrained(ThesisOperators):
    trained: Genome

    def first_genome(self, rng: np.random.Generator) -> Genome:
        return self.trained


class _BackpropMutation(ThesisOperators):
    def breed(
        self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], int]:
        children, next_key = super().breed(state, couples, rng, workers)
        objective = self.objective._replace(n_samples=self.settings.n_samples_fine_tuning)
        seed = int(rng.integers(2**62))

        def trained(child: Genome) -> Genome:
            descent = Descent(child, self.fit, objective, Adam(), seed)
            descent.step(np.full(_BACKPROP_EPOCHS, FINE_TUNING_RATE))
            return descent.genome()

        return workers.map(trained, children), next_key


def _with_procedure(
    operators: ThesisOperators, procedure: str | None, data: TrainingData, rng: np.random.Generator
) -> ThesisOperators:
    settings, fields = operators.settings, vars(operators)
    if procedure is None:
        return operators
    if procedure == "backprop_mutation":
        return _BackpropMutation(**fields)
    if procedure == "frozen_topology":
        # C.2: a third as many generations again, on values alone, in place of gradient descent.
        frozen = dataclasses.replace(
            settings,
            generation_fix_architecture=min(settings.n_generations, settings.generation_fix_architecture),
            n_generations=settings.n_generations + -(-settings.n_generations // 3),
            is_fine_tuning=False,
        )
        return dataclasses.replace(operators, settings=frozen)
    if procedure == "pruning":
        from bneat.baselines.mlp import best_mlp_weights  # torch is slow to import, and only C.1 needs it
        from bneat.genome import MIN_SIGMA, layered_genome

        layers = best_mlp_weights(
            data, rng, epochs=settings.epochs_fine_tuning, patience=settings.patience_fine_tuning
        )
        trained = layered_genome(layers, 0.0 if settings.fix_std else max(settings.std_init_mean, MIN_SIGMA))
        pruning = Settings(**{**vars(settings), **_PRUNING})
        return _FromTrained(**{**fields, "settings": pruning}, trained=trained)
    raise ValueError(f"unknown procedure {procedure!r}")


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
    table = noise_table(live, N_SAMPLES, rng)

    def chunks(x: np.ndarray) -> Any:
        return sample_in_chunks(live, x, table, data.n_classes > 0, objective.shared_noise)

    def sample(x: np.ndarray) -> np.ndarray:
        return np.concatenate(list(chunks(x)))

    def predict(x: np.ndarray) -> Prediction:
        if data.n_classes:
            return class_prediction(chunks(x))
        noise_variance = np.mean((sample(data.x_validation)[:, 0].mean(axis=1) - data.y_validation) ** 2)
        outputs = sample(x)[:, 0]
        return Prediction(outputs.mean(axis=1), np.sqrt(noise_variance + outputs.var(axis=1)))

    details: dict[str, Any] = {"beta": objective.beta}
    if genome.is_bayesian:
        loss, data_term = (kernel.loss(genome, operators.fit, objective._replace(beta=beta), seed) for beta in (objective.beta, 0.0))
        details |= {"kl_share": 1 - data_term / loss, "median_sigma": float(np.median(live.sigma))}
    if isinstance(operators, _FromTrained):
        details["start_elements"] = operators.trained.n_elements()
    return Fitted(
        predict,
        genome.size(),
        kernel.loss(genome, operators.validation, objective, seed),
        state.history,
        [each.pruned().to_json() for each in champions],
        details,
        sample if data.n_classes and genome.is_bayesian else None,
    )
