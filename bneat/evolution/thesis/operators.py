"""The operators of the preset `thesis`: blind variation, then fine-tuning of each species' best."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.preset import Outcome, ScaledData
from bneat.evolution.reproduction import select
from bneat.evolution.speciation import speciate
from bneat.evolution.thesis.beta import five_percent_beta
from bneat.evolution.thesis.crossover import crossover
from bneat.evolution.thesis.mutation import MutationRules, Splits, mutate
from bneat.evolution.thesis.start import starting_genome
from bneat.evolution.thesis.values import value_rules
from bneat.genome.batch import Batch, genome_at, joined
from bneat.genome.genes import Genome
from bneat.model.scaling import Scaling
from bneat.network.backend import Backend, FineTuning
from bneat.network.cpu.backend import CpuBackend
from bneat.network.cpu.descent import Adam
from bneat.network.cpu.sampling import sample_in_chunks
from bneat.network.devices import backend_for
from bneat.network.objective import CROSS_ENTROPY, SQUARED_ERROR, Objective, Rows
from bneat.settings.thesis import Settings
from bneat.supervised.interface import TrainingData
from bneat.supervised.summaries import residual_variance
from bneat.support.compilation import compiled
from bneat.support.workers import Workers

_VALIDATION_SHARE = 0.2
_MOST_RESIDUAL_ROWS = 5000


@dataclass(frozen=True)
class ThesisOperators:
    settings: Settings
    objective: Objective
    fit: Rows
    validation: Rows
    n_outputs: int
    backend: Backend = field(default_factory=CpuBackend, kw_only=True)
    search_share: ClassVar[float] = 0.8  # of a time limit; the rest is for `finish`
    speciate = staticmethod(speciate)

    @staticmethod
    def scalings(x: np.ndarray, y: np.ndarray, settings: Settings) -> tuple[Scaling, Scaling]:
        return Scaling.standard(x), Scaling.standard(y[:, None].astype(float))

    @staticmethod
    def validation_share(settings: Settings) -> float:
        return _VALIDATION_SHARE

    @classmethod
    def for_rows(
        cls, data: TrainingData, settings: Settings, rng: np.random.Generator, workers: Workers
    ) -> Self:
        return cls.of(data, settings, workers.should_stop)

    @classmethod
    def of(
        cls, data: TrainingData, settings: Settings, should_stop: Callable[[], bool] = lambda: False
    ) -> Self:
        beta = 0.0 if settings.fix_std else settings.beta
        if beta is None:
            beta = five_percent_beta(data, should_stop)
        likelihood = CROSS_ENTROPY if data.n_classes else SQUARED_ERROR
        objective = Objective(likelihood, beta, settings.n_samples, settings.mean_prior, settings.std_prior)
        fit = Rows.of(data.x_fit, data.y_fit, data.fit_weights)
        validation = Rows.of(data.x_validation, data.y_validation, data.validation_weights)
        return cls(settings, objective, fit, validation, data.n_outputs, backend=backend_for(settings.device))

    def first_genome(self, rng: np.random.Generator) -> Genome:
        return starting_genome(self.fit.x.shape[1], self.n_outputs, self.settings, rng)

    def start(self, rng: np.random.Generator, workers: Workers) -> list[Genome]:
        return [self.first_genome(rng) for _ in range(self.settings.pop_size)]

    def select(self, state: State, rng: np.random.Generator) -> tuple[list[int], list[tuple[int, int]]]:
        return select(state.species, state.fitness, state.generation, self.settings, rng)

    def breed(
        self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], int]:
        if not couples:
            return [], state.next_key
        rules = MutationRules.of(self.settings, state.generation + 1)
        splits = Splits(state.next_key, np.zeros(len(couples) * rules.rounds + 1, np.int64))
        parents, pairs = np.unique(couples, return_inverse=True)
        genes = Batch.of([state.population[index] for index in parents.tolist()])
        return _children(genes, pairs.reshape(-1, 2), rules, splits, rng).genomes(), splits.next_key

    def assess(
        self, elites: list[Genome], children: list[Genome], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], np.ndarray]:
        population, seed = elites + children, int(rng.integers(2**62))
        return population, -self.backend.losses(population, self.fit, self.objective, seed, workers)

    def update_front(self, front: list[dict[str, float]], population: list[Genome]) -> list[dict[str, float]]:
        return front

    def from_format_1(self, state: State, seed: int, workers: Workers) -> State:
        return state

    def champions(self, state: State) -> list[Genome]:
        return state.champions()

    def finish(self, champions: list[Genome], seed: int, workers: Workers) -> list[Genome]:
        """The champions, fine-tuned unless that is off, from the lowest validation loss up."""
        if workers.should_stop():
            return champions
        if self.settings.is_fine_tuning:
            champions = self.backend.fine_tuned(champions, self.fine_tuning, seed, workers)
        # Without a deadline, since the training that time allowed is worth nothing until it is compared.
        losses = self.backend.losses(champions, self.validation, self.objective, seed, Workers())
        return [champions[index] for index in np.argsort(losses, kind="stable")]

    @property
    def fine_tuning(self) -> FineTuning:
        settings, sigma = self.settings, value_rules(self.settings)[1]
        return FineTuning(
            self.fit,
            self.validation,
            self.objective._replace(n_samples=settings.n_samples_fine_tuning),
            settings.epochs_fine_tuning,
            settings.patience_fine_tuning,
            Adam() if settings.fix_std else Adam(min_sigma=sigma.low, max_sigma=sigma.high),
        )

    def outcome(
        self,
        finished: list[Genome],
        state: State | None,
        data: ScaledData,
        seed: int,
        n_samples: int,
        workers: Workers,
    ) -> Outcome:
        """The best genome. A regressor's noise variance comes from its validation residuals."""
        shared_noise, rows = self.objective.shared_noise, data.rows
        predictor = replace(data.predictor(finished[0], seed, n_samples), shared_noise=shared_noise)
        if not rows.n_classes:
            used = slice(_MOST_RESIDUAL_ROWS)
            weights = None if rows.validation_weights is None else rows.validation_weights[used]
            outputs = sample_in_chunks(
                predictor.genome, rows.x_validation[used], predictor.table, False, shared_noise
            )
            variance = residual_variance(outputs, rows.y_validation[used], weights)
            predictor = replace(predictor, noise_variance=variance)
        return Outcome(predictor, [])


@compiled
def _children(
    parents: Batch, couples: np.ndarray, rules: MutationRules, splits: Splits, rng: np.random.Generator
) -> Batch:
    children = []
    for index in range(len(couples)):
        child = crossover(genome_at(parents, couples[index, 0]), genome_at(parents, couples[index, 1]), rng)
        children.append(mutate(child, rules, splits, rng))
    return joined(children)
