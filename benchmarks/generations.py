"""Generations 1–5 on Spambase beside neat-python and torch; then a whole run on one thread and two."""

import dataclasses
import math
import random
from functools import partial
from pathlib import Path
from typing import Any

import neat
import numpy as np
import torch

from benchmarks.common import THESIS, best_seconds, spambase
from bneat.evolution.loop import evolve
from bneat.evolution.thesis.operators import ThesisOperators
from bneat.genome.genes import Genome
from bneat.network.torch_module import GenomeModule
from bneat.supervised.interface import TrainingData
from bneat.support.workers import Workers

FIVE_GENERATIONS = dataclasses.replace(THESIS, n_generations=5)


def neat_python(data: TrainingData) -> None:
    """The same population, start and mutation rates, with plain weights and so one sample."""
    parts = (neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    config = neat.Config(*parts, str(Path(__file__).with_name("neat-python.ini")))
    rows = list(zip(data.x_fit.tolist(), data.y_fit.tolist(), strict=True))

    def assess(genomes: list[Any], config: Any) -> None:
        for _, genome in genomes:
            network, loss = neat.nn.FeedForwardNetwork.create(genome, config), 0.0
            for row, label in rows:
                logits = network.activate(row)
                margin = logits[1 - label] - logits[label]
                loss += max(margin, 0) + math.log1p(math.exp(-abs(margin)))
            genome.fitness = -loss / len(rows)

    random.seed(0)  # neat-python draws from the global generator
    neat.Population(config).run(assess, FIVE_GENERATIONS.n_generations)


def with_torch(data: TrainingData) -> ThesisOperators:
    x, y = torch.tensor(data.x_fit, dtype=torch.float32), torch.tensor(data.y_fit)
    generator = torch.Generator().manual_seed(0)

    class ScoredByTorch(ThesisOperators):
        def assess(self, elites: list[Genome], children: list[Genome], *_: Any) -> Any:
            modules, objective = [GenomeModule(each).float() for each in elites + children], self.objective
            with torch.no_grad():
                losses = [
                    each.loss(x, y, objective, each.draw_normals(objective.n_samples, len(x), generator))
                    for each in modules
                ]
            return elites + children, -np.array(losses, float)

    return ScoredByTorch.of(data, FIVE_GENERATIONS)


def whole_run(operators: ThesisOperators, n_threads: int) -> None:
    with Workers(n_threads) as workers:
        operators.finish(evolve(operators, 0, workers).champions(), 0, workers)


def compare_threads(operators: ThesisOperators) -> None:
    one, two = (best_seconds(partial(whole_run, operators, count), 3) for count in (1, 2))
    print(
        f"150 generations and fine-tuning: {one:.2f} s, on two threads {two:.2f} s, {one / two:.2f}× faster"
    )


def main() -> None:
    torch.set_num_threads(1)
    data = spambase()
    operators, in_torch = ThesisOperators.of(data, FIVE_GENERATIONS), with_torch(data)
    whole_run(operators, 1)  # compiles
    ours = best_seconds(lambda: evolve(operators, 0, Workers()), 10)
    print(f"Generations 1–5, {len(data.y_fit)} rows, 50 genomes, one core")
    print(f"  bneat, 100 samples         {ours:8.3f} s")
    for name, seconds in (
        ("neat-python, 1 sample", best_seconds(lambda: neat_python(data), 2)),
        ("torch module, 100 samples", best_seconds(lambda: evolve(in_torch, 0, Workers()), 1)),
    ):
        print(f"  {name:<27}{seconds:8.3f} s   {seconds / ours:.0f}× as long")
    compare_threads(ThesisOperators.of(data, THESIS))


if __name__ == "__main__":
    main()
