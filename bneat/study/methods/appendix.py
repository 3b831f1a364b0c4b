"""The three other procedures of the thesis's Appendix C, which `bneat` runs as variants."""

import dataclasses
import math
from typing import Any

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.thesis.operators import ThesisOperators
from bneat.genome.genes import MIN_SIGMA, Genome, layered_genome
from bneat.network.cpu.descent import FINE_TUNING_RATE, Adam, Descent
from bneat.study.methods import neat
from bneat.supervised.interface import Fitted, TrainingData
from bneat.support.workers import Workers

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
    return _PROCEDURES[settings["procedure"]](data, settings, rng)


def _pruning(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    """C.1: every genome starts as the trained MLP."""
    from bneat.baselines.mlp.grid import best_mlp_weights  # torch is slow to import, and only C.1 needs it

    chosen = neat.algorithm_settings(settings)
    layers = best_mlp_weights(
        data.scaled(), rng, epochs=chosen.epochs_fine_tuning, patience=chosen.patience_fine_tuning
    )
    trained = layered_genome(layers, 0.0 if chosen.fix_std else max(chosen.std_init_mean, MIN_SIGMA))
    fitted = neat.bneat(
        data, settings | _PRUNING, rng, lambda usual: _FromTrained(**vars(usual), trained=trained)
    )
    return dataclasses.replace(fitted, details=fitted.details | {"start_elements": trained.n_elements()})


def _frozen_topology(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    """C.2: a third as many generations again, on values alone, in place of gradient descent."""
    usual = neat.algorithm_settings(settings)
    frozen = {
        "generation_fix_architecture": min(usual.n_generations, usual.generation_fix_architecture),
        "n_generations": math.ceil(usual.n_generations * 4 / 3),
        "is_fine_tuning": False,
    }
    return neat.bneat(data, settings | frozen, rng)


def _backprop_mutation(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    """C.3: each child trains for a few epochs after its usual mutation."""
    return neat.bneat(data, settings, rng, lambda usual: _BackpropMutation(**vars(usual)))


_PROCEDURES = {
    "pruning": _pruning,
    "frozen_topology": _frozen_topology,
    "backprop_mutation": _backprop_mutation,
}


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
