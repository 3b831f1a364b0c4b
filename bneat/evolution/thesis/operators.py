"""The operators of the preset `thesis`: blind variation, then fine-tuning of each species' best."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.thesis.beta import five_percent_beta
from bneat.evolution.thesis.crossover import crossover
from bneat.evolution.thesis.mutation import MutationRules, Splits, mutate
from bneat.evolution.thesis.start import starting_genome
from bneat.evolution.thesis.values import value_rules
from bneat.genome.batch import Batch, genome_at
from bneat.genome.genes import Genome
from bneat.network.cpu import kernel
from bneat.network.cpu.descent import Adam, fine_tune
from bneat.network.objective import CROSS_ENTROPY, SQUARED_ERROR, Objective, Rows
from bneat.settings.thesis import Settings
from bneat.supervised.interface import TrainingData
from bneat.support.compilation import compiled
from bneat.support.workers import Workers


@dataclass(frozen=True)
class ThesisOperators:
    settings: Settings
    objective: Objective
    fit: Rows
    validation: Rows
    n_outputs: int
    search_share: ClassVar[float] = 0.8  # of a time limit; the rest is for `finish`

    @classmethod
    def of(
        cls, data: TrainingData, settings: Settings, should_stop: Callable[[], bool] = lambda: False
    ) -> "ThesisOperators":
        beta = 0.0 if settings.fix_std else settings.beta
        if beta is None:
            beta = five_percent_beta(data, should_stop)
        likelihood = CROSS_ENTROPY if data.n_classes else SQUARED_ERROR
        objective = Objective(likelihood, beta, settings.n_samples, settings.mean_prior, settings.std_prior)
        fit, validation = Rows.of(data.x_fit, data.y_fit), Rows.of(data.x_validation, data.y_validation)
        return cls(settings, objective, fit, validation, data.n_outputs)

    def first_genome(self, rng: np.random.Generator) -> Genome:
        return starting_genome(self.fit.x.shape[1], self.n_outputs, self.settings, rng)

    def start(self, rng: np.random.Generator, workers: Workers) -> list[Genome]:
        return [self.first_genome(rng) for _ in range(self.settings.pop_size)]

    def breed(
        self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], int]:
        rules = MutationRules.of(self.settings, state.generation + 1)
        splits = Splits(state.next_key, np.zeros(len(couples) * rules.rounds + 1, np.int64))
        pairs = np.array(couples, np.int64).reshape(-1, 2)
        children = _children(Batch.of(state.population), pairs, rules, splits, rng)
        return children, splits.next_key

    def assess(
        self, elites: list[Genome], children: list[Genome], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], np.ndarray]:
        population, seed = elites + children, int(rng.integers(2**62))
        losses = workers.map(lambda genome: kernel.loss(genome, self.fit, self.objective, seed), population)
        return population, -np.array(losses)

    def update_front(self, front: list[dict[str, float]], population: list[Genome]) -> list[dict[str, float]]:
        return front

    def with_smaller(
        self, front: list[dict[str, float]], champion: Genome, seed: int, workers: Workers
    ) -> list[dict[str, float]]:
        return front

    def finish(self, champions: list[Genome], seed: int, workers: Workers) -> list[Genome]:
        """The champions, fine-tuned unless that is off, from the lowest validation loss up."""
        settings, sigma = self.settings, value_rules(self.settings)[1]
        adam = Adam() if settings.fix_std else Adam(min_sigma=sigma.low, max_sigma=sigma.high)

        def finished(genome: Genome) -> tuple[float, Genome]:
            if workers.should_stop() and genome is not champions[0]:
                return np.inf, genome
            if settings.is_fine_tuning:
                genome = fine_tune(
                    genome,
                    self.fit,
                    self.validation,
                    self.objective._replace(n_samples=settings.n_samples_fine_tuning),
                    seed,
                    epochs=settings.epochs_fine_tuning,
                    patience=settings.patience_fine_tuning,
                    adam=adam,
                    should_stop=workers.should_stop,
                )
            return kernel.loss(genome, self.validation, self.objective, seed), genome

        return [
            genome for _, genome in sorted(workers.map_all(finished, champions), key=lambda each: each[0])
        ]


@compiled
def _children(
    parents: Batch, couples: np.ndarray, rules: MutationRules, splits: Splits, rng: np.random.Generator
) -> list[Genome]:
    children = []
    for index in range(len(couples)):
        child = crossover(genome_at(parents, couples[index, 0]), genome_at(parents, couples[index, 1]), rng)
        children.append(mutate(child, rules, splits, rng))
    return children
