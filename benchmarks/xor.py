"""XOR by `bneat.evolve` with its defaults, beside neat-python with the values of its own XOR example."""

import time
from contextlib import suppress
from statistics import median
from typing import Any

import neat
import numpy as np
from scipy.special import expit

import bneat
from benchmarks.neat_python import configured
from bneat.settings.evolve import EvolveSettings

SEEDS = range(20)  # the defaults were chosen on seeds from 100
ROWS, TARGETS = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
DEFAULTS = EvolveSettings()
THEIR_GENERATIONS = 300
THEIR_EXAMPLE = {
    "pop_size": 150, "num_inputs": 2, "num_outputs": 1, "initial_connection": "full_direct",
    "activation_default": "sigmoid", "activation_options": "sigmoid", "enabled_mutate_rate": 0.01,
    "conn_add_prob": 0.5, "conn_delete_prob": 0.5, "node_add_prob": 0.2, "node_delete_prob": 0.2,
    "bias_min_value": -30, "bias_max_value": 30, "weight_min_value": -30, "weight_max_value": 30,
    "bias_mutate_rate": 0.7, "max_stagnation": 20,
}  # fmt: skip


def is_right(outputs: list[float]) -> bool:
    return [each > 0.5 for each in outputs] == TARGETS


class SolvedError(Exception):
    pass


class Judge:
    """The fitness of both libraries. It notes the first generation whose fittest gets all rows right."""

    def __init__(self) -> None:
        self.generation: list[tuple[float, list[float]]] = []
        self.n_evaluations, self.started = 0, time.process_time()
        self.solved: tuple[int, float] | None = None  # evaluations and seconds until then

    def fitness(self, outputs: list[float]) -> float:
        value = -sum((output - target) ** 2 for output, target in zip(outputs, TARGETS, strict=True))
        self.generation.append((value, outputs))
        return value

    def end_generation(self) -> None:
        self.n_evaluations += len(self.generation)
        if not self.solved and is_right(max(self.generation)[1]):
            self.solved = (self.n_evaluations, time.process_time() - self.started)
        self.generation.clear()


def with_bneat(seed: int, squash: Any) -> tuple[int, float] | None:
    """A whole default run, which counts only if its result is right."""
    judge, x = Judge(), np.array(ROWS, float)

    def fitness(network: Any) -> float:
        value = judge.fitness(squash(network(x)[:, 0]).tolist())
        if len(judge.generation) == DEFAULTS.pop_size:
            judge.end_generation()
        return value

    best = bneat.evolve(fitness, 2, 1, seed).best
    return judge.solved if is_right(squash(best(x)[:, 0]).tolist()) else None


def with_neat_python(seed: int) -> tuple[int, float] | None:
    config, judge = configured(**THEIR_EXAMPLE), Judge()

    def assess(genomes: list[Any], config: Any) -> None:
        for _, genome in genomes:
            network = neat.nn.FeedForwardNetwork.create(genome, config)
            genome.fitness = 4 + judge.fitness([network.activate(row)[0] for row in ROWS])
        judge.end_generation()
        if judge.solved:
            raise SolvedError

    with suppress(SolvedError):
        neat.Population(config, seed=seed).run(assess, THEIR_GENERATIONS)
    return judge.solved


def main() -> None:
    bneat.evolve(lambda network: network(ROWS).sum(), 2, 1, 0, n_generations=2)  # loads the kernels
    print("XOR: the median and, in brackets, the worst of the solved seeds")
    for name, search in (
        ("bneat, sigmoid output", lambda seed: with_bneat(seed, expit)),
        ("bneat, linear output", lambda seed: with_bneat(seed, np.asarray)),
        ("neat-python, sigmoid output", with_neat_python),
    ):
        evaluations, seconds = zip(*filter(None, map(search, SEEDS)), strict=True)
        print(
            f"  {name:<29}{len(seconds)} of {len(SEEDS)} solved, {median(evaluations):,.0f} evaluations"
            f" ({max(evaluations):,}), {median(seconds):.3f} s of CPU ({max(seconds):.2f})"
        )


if __name__ == "__main__":
    main()
