"""The thesis's operators, with a user's fitness function in place of the loss."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bneat.evolution.thesis.start import starting_genome
from bneat.evolution.thesis.values import value_rules
from bneat.evolution.thesis.variation import BlindVariation
from bneat.genome.genes import Genome
from bneat.model.network import Network
from bneat.settings.evolve import EvolveSettings
from bneat.support.workers import Workers

FitnessFunction = Callable[[Network], Any]


@dataclass(frozen=True)
class FitnessOperators(BlindVariation):
    settings: EvolveSettings
    fitness: FitnessFunction
    n_inputs: int
    n_outputs: int

    @classmethod
    def of(cls, fitness: FitnessFunction, n_inputs: int, n_outputs: int, settings: EvolveSettings) -> Self:
        if not settings.n_samples and not settings.fix_std:  # nothing selects σ, which would only drift
            rule = value_rules(settings)[1]
            sigma = min(max(rule.init_mean, rule.low), rule.high)
            settings = replace(settings, std_min_value=sigma, std_max_value=sigma)
        return cls(settings, fitness, n_inputs, n_outputs)

    def first_genome(self, rng: np.random.Generator) -> Genome:
        return starting_genome(self.n_inputs, self.n_outputs, self.settings, rng)

    def assess(
        self, elites: list[Genome], children: list[Genome], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], np.ndarray]:
        population = elites + children
        seeds = rng.integers(2**62, size=len(population)).tolist()
        return population, np.array(workers.map(self._score, population, seeds))

    def _score(self, genome: Genome, seed: int) -> float:
        """Eq. 3.2 with the sign turned: the expected fitness, less β × KL."""
        network, settings = Network(genome), self.settings
        if settings.n_samples and not settings.fix_std:
            rng = np.random.default_rng(seed)
            score = sum(self._fitness_of(network.sampled(rng)) for _ in range(settings.n_samples))
            score /= settings.n_samples
        else:
            score = self._fitness_of(network)
        if settings.beta and not settings.fix_std:
            score -= settings.beta * _kl(genome, settings.mean_prior, settings.std_prior)
        return score

    def _fitness_of(self, network: Network) -> float:
        value = self.fitness(network)
        if isinstance(value, numbers.Real):
            return float(value)
        array = np.asarray(value)
        if array.size != 1 or array.dtype.kind not in "biuf":
            found = f"an array of shape {array.shape}" if array.size != 1 else repr(value)
            raise ValueError(f"the fitness function must return one number, and returned {found}")
        return float(array.item())


def _kl(genome: Genome, prior_mean: float, prior_std: float) -> float:
    offsets, ratios = (genome.mu - prior_mean) / prior_std, genome.sigma / prior_std
    return float(np.sum((offsets**2 + ratios**2 - 1) / 2 - np.log(ratios)))
