"""The generation loop's operators for `guided`."""

import math
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer, annealed
from bneat.evolution.guided.growth import MOST_NEW_UNITS, grown
from bneat.evolution.guided.held_out import (
    SHARPNESS_PRIOR,
    SHARPNESSES,
    extended_front,
    sharpened,
    summed_nll,
)
from bneat.evolution.guided.probe import Probe
from bneat.evolution.guided.pruning import (
    PruningSchedule,
    connected,
    signal_to_noise,
    thinned,
    train_and_prune,
)
from bneat.evolution.guided.start import INITIAL_SIGMA, activations_for, layered_founder, widest_layer
from bneat.evolution.guided.tuning import Tuning, tune_regularisation
from bneat.evolution.loop import State
from bneat.evolution.preset import Outcome, ScaledData
from bneat.genome.genes import Genome
from bneat.model.scaling import Scaling
from bneat.network.objective import GAUSSIAN, NOISY_LABELS, Objective
from bneat.settings.guided import GuidedSettings
from bneat.supervised.interface import TrainingData
from bneat.support.streams import Purpose, stream
from bneat.support.workers import Workers

_DEFAULT_CAP, _DEFAULT_CAP_PER_OUTPUT = 2000, 20
# Founders take these in turn: a width as a share of the widest, and a second layer's as a share of that.
# The first are the likeliest to be good, for fits that run out of time. A width of 0 is a linear model.
_SHAPES = (
    (0.6, 0),
    (0, 0),
    (0.6, 0),
    (0.6, 0.5),
    (1, 0),
    (0.4, 0),
    (0.8, 0.5),
    (1, 0.5),
    (0.3, 0),
    (0.4, 0.5),
)
FOUNDER_STEPS, _FURTHER_STEPS, _FINAL_STEPS = 8, 3, 5  # multiples of a child's steps
_RATES = (0.003, 0.02)
_DOUBTS = (0.1, 0.4)
_DROP_CHANCE = 0.15  # that a child loses its weakest hidden node
_HALVINGS = 4
_MOST_VALIDATION_ROWS = 1500

Scored = tuple[Genome, float]


@dataclass(frozen=True)
class GuidedOperators:
    settings: GuidedSettings
    n_outputs: int
    cap: int
    pilot: Tuning
    search: ElboTrainer  # on the rows to fit
    final: ElboTrainer  # on the validation rows too
    validation: tuple[np.ndarray, np.ndarray]
    _founded: list[Scored] = field(default_factory=list)  # in case the first generation is cut short
    search_share: ClassVar[float] = 0.92  # of a time limit; the rest is for `finish`

    @staticmethod
    def scalings(x: np.ndarray, y: np.ndarray, settings: GuidedSettings) -> tuple[Scaling, Scaling]:
        return Scaling.robust(x, settings.uses("transform")), Scaling.standard(y[:, None].astype(float))

    @staticmethod
    def validation_share(settings: GuidedSettings) -> float:
        return settings.validation_share

    @classmethod
    def for_rows(
        cls, data: TrainingData, settings: GuidedSettings, rng: np.random.Generator, workers: Workers
    ) -> Self:
        all_rows = data.all_rows()
        cap = settings.max_elements or max(_DEFAULT_CAP, _DEFAULT_CAP_PER_OUTPUT * data.n_outputs)
        if cap < data.n_outputs:
            raise ValueError(f"max_elements is {cap}, but the outputs alone are {data.n_outputs} elements")
        passes: list[float] = []
        pilot = tune_regularisation(*all_rows, data.n_classes, settings, cap, rng, workers, passes)
        search, final = (
            ElboTrainer.of(*rows, data.n_classes, settings, pilot.regularisation, rng, passes)
            for rows in ((data.x_fit, data.y_fit), all_rows)
        )
        validation = data.x_validation[:_MOST_VALIDATION_ROWS], data.y_validation[:_MOST_VALIDATION_ROWS]
        return cls(settings, data.n_outputs, cap, pilot, search, final, validation)

    @property
    def objective(self) -> Objective:
        return self.final.objective

    @property
    def n_steps(self) -> int:
        return self.search.scaled_steps(self.settings.training_steps)

    def founder(self, index: int, rng: np.random.Generator) -> Genome:
        share, second = _SHAPES[index % len(_SHAPES)]
        width = share * widest_layer(self.cap, self.search.n_rows)
        widths = [max(2, round(each)) for each in (width, second * width) if each]
        activations = activations_for(self.settings)
        return layered_founder(
            self.search, self.n_outputs, widths, activations[index % len(activations)], rng
        )

    def first_genome(self, rng: np.random.Generator) -> Genome:
        """The best there is before a first generation is whole."""
        if self._founded:
            return max(self._founded, key=lambda each: each[1])[0]
        linear = self.founder(1, rng)
        return self.pilot.genome or thinned(linear, signal_to_noise(linear), self.cap)

    def start(self, rng: np.random.Generator, workers: Workers) -> list[Genome]:
        """Founders are unrelated, so each gets node keys of its own."""
        population, offset = [], 0
        for index in range(self.settings.pop_size):
            genome = self.founder(index, rng)
            nodes, links = (
                np.where(keys < self.n_outputs, keys, keys + offset) for keys in (genome.nodes, genome.links)
            )
            population.append(genome._replace(nodes=nodes, links=links))
            offset += len(nodes)
        return population

    def breed(
        self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], int]:
        """A child has one parent, the fitter of its couple."""
        parents = sorted({fitter for fitter, _ in couples})

        def probe(parent: int, rng: np.random.Generator) -> Probe:
            return Probe.of(state.population[parent], self.search, activations_for(self.settings), rng)

        def child(index: int, rng: np.random.Generator) -> Genome:
            probe, first_key = probes[couples[index][0]], state.next_key + index * MOST_NEW_UNITS
            genome = grown(probe, first_key, self.settings.uses("gradient_growth"), rng)
            if rng.random() < _DROP_CHANCE and len(probe.genome.nodes) > self.n_outputs:
                weakest = _weakest_unit(probe.genome, rng)
                genome = genome.keeping(*connected(genome, genome.links[:, 0] != weakest))
            if self.settings.uses("inheritance"):
                return genome
            mu = rng.normal(0, 0.3, len(genome.mu))
            return genome._replace(
                mu=mu, sigma=np.full(len(mu), INITIAL_SIGMA), noise=self.search.initial_noise
            )

        probes = dict(zip(parents, workers.map(probe, parents, rng.spawn(len(parents))), strict=True))
        children = workers.map(child, range(len(couples)), rng.spawn(len(couples)))
        return children, state.next_key + len(couples) * MOST_NEW_UNITS

    def assess(
        self, elites: list[Genome], children: list[Genome], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], np.ndarray]:
        """Every child develops briefly, on a course of its own; the best third trains much longer."""
        seed, racing = int(rng.integers(2**62)), self.settings.uses("racing")
        courses, streams = [self._course(child, rng) for child in children], rng.spawn(len(children))

        def scored(genome: Genome) -> Scored:
            workers.check()
            return genome, self.search.fitness(genome, seed)

        def developed(index: int) -> Scored:
            result = scored(
                train_and_prune(children[index], self.search, courses[index], streams[index], workers)
            )
            if _is_founder(children[index]):
                self._founded.append(result)
            return result

        def trained_further(index: int) -> Scored:
            rates = annealed(0.7 * courses[index].rate, _FURTHER_STEPS * self.n_steps)
            further = scored(self.search.train(results[index][0], rates, streams[index], workers))
            return max(results[index], further, key=lambda each: each[1])

        results = workers.map(developed, range(len(children)))
        best = np.argsort([-fitness for _, fitness in results])[
            : math.ceil(len(results) / 3) if racing else 0
        ]
        for index, result in zip(best, workers.map(trained_further, best), strict=True):
            results[index] = result
        results = workers.map(scored, elites) + results
        return [genome for genome, _ in results], np.array([fitness for _, fitness in results])

    def _course(self, child: Genome, rng: np.random.Generator) -> PruningSchedule:
        by_posterior = self.settings.uses("posterior_pruning")
        if _is_founder(child):
            return PruningSchedule(self.cap, FOUNDER_STEPS * self.n_steps, by_posterior=by_posterior)
        n_steps = self.n_steps * (1 if self.settings.uses("racing") else 2)
        return PruningSchedule(
            self.cap, n_steps, math.exp(rng.uniform(*np.log(_RATES))), rng.uniform(*_DOUBTS), by_posterior
        )

    def update_front(self, front: list[dict[str, float]], population: list[Genome]) -> list[dict[str, float]]:
        (x, y), sharpness = self.validation, np.array([self.pilot.sharpness])
        points = [
            (
                genome.n_elements(),
                float(summed_nll(genome, self.objective.likelihood, x, y, sharpness)[0]) / len(y),
            )
            for genome in population
        ]
        return extended_front(front, points)

    def with_smaller(
        self, front: list[dict[str, float]], champion: Genome, seed: int, workers: Workers
    ) -> list[dict[str, float]]:
        """Add the champion at half its size, a quarter and so on: a population stays near one size."""
        rng = stream(seed, Purpose.SMALLER_NETWORKS)
        for _ in range(_HALVINGS):
            half = PruningSchedule(max(champion.n_elements() // 2, self.n_outputs), 2 * self.n_steps)
            champion = train_and_prune(champion, self.search, half, rng, workers)
            if workers.should_stop():
                break
            front = self.update_front(front, [champion])
        return front

    def finish(self, champions: list[Genome], seed: int, workers: Workers) -> list[Genome]:
        """The fittest champion, calibrated, and trained on all rows unless fine-tuning is off."""
        genome, rng = champions[0], stream(seed, Purpose.FINAL_TRAINING)
        sharpness = self.pilot.sharpness
        if self.n_outputs == 1 and self.settings.uses("calibration"):
            # An evolved regressor fits its rows more closely than a pilot, so its intervals only widen.
            losses = summed_nll(genome, self.objective.likelihood, *self.validation, SHARPNESSES)
            sharpness = min(sharpness, SHARPNESSES[(losses + SHARPNESS_PRIOR).argmin()], 1.0)
        if _is_founder(genome):
            genome = train_and_prune(
                genome, self.final, PruningSchedule(self.cap, self.n_steps), rng, workers
            )
        elif self.settings.is_fine_tuning:
            tuned = self.final.train(genome, annealed(0.01, _FINAL_STEPS * self.n_steps), rng, workers)
            genome = genome if workers.should_stop() else tuned  # cut short, its rate never fell
        return [sharpened(genome, sharpness)]

    def outcome(
        self,
        finished: list[Genome],
        state: State | None,
        data: ScaledData,
        seed: int,
        n_samples: int,
        workers: Workers,
    ) -> Outcome:
        genome, front = finished[0], []
        predictor = data.predictor(genome, seed, n_samples)
        if self.objective.likelihood == NOISY_LABELS:
            predictor = replace(predictor, random_label_share=1 / (1 + math.exp(-genome.noise)))
        if self.objective.likelihood == GAUSSIAN:
            predictor = replace(
                predictor, noise_variance=math.exp(2 * genome.noise), drift=1 / genome.n_inputs
            )
        try:
            if state:
                front = state.front
                front = self.with_smaller(front, state.champions()[0], seed, workers)
        except KeyboardInterrupt:
            workers.interrupted = True
        return Outcome(predictor, front)


def _is_founder(genome: Genome) -> bool:
    """Whether a genome is a founder that has not trained yet: only those have biases of exactly 0."""
    return not genome.mu[: len(genome.nodes)].any() and bool((genome.sigma == INITIAL_SIGMA).all())


def _weakest_unit(genome: Genome, rng: np.random.Generator) -> int:
    """The key of a hidden node whose outgoing links carry little signal for its size."""
    hidden = genome.nodes[genome.n_outputs :, None]
    signal = (genome.links[:, 0] == hidden) @ signal_to_noise(genome) ** 2
    sizes = 2 + (genome.links[:, 1] == hidden).sum(axis=1)
    return int(hidden[(signal / sizes * rng.lognormal(0, 1, len(hidden))).argmin(), 0])
