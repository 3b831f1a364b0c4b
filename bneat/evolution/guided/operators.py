"""The generation loop's operators for `guided`."""

import math
from dataclasses import dataclass

import numpy as np

from bneat.evolution.guided.evidence import T, Evidence, annealed
from bneat.evolution.guided.pilot import Pilot, fly_pilot, sharpened
from bneat.evolution.guided.probe import Probe
from bneat.evolution.guided.start import layered_founder
from bneat.evolution.guided.development import develop
from bneat.evolution.guided.variation import MOST_NEW_UNITS, vary
from bneat.evolution.loop import State
from bneat.genome import HYPERBOLA, RELU, TANH, Genome
from bneat.learning import TrainingData
from bneat.network import kernel
from bneat.network.objective import Objective, Rows
from bneat.settings.guided import GuidedSettings
from bneat.workers import Workers

O = dict(acts=(RELU, TANH, HYPERBOLA, RELU), lin=1, nar=0.25, first=8, final=5, over=0.2, doubt=0.7, wide=2.0, flr=0.01, fkl=1.0, race=3, more=3, pow=0.5)
_DEFAULT_CAP = 2000


@dataclass(frozen=True)
class GuidedOperators:
    settings: GuidedSettings
    n_outputs: int
    search: Evidence  # on the rows to fit
    final: Evidence  # on all rows
    validation: Rows
    pilot: Pilot

    @classmethod
    def of(cls, data: TrainingData, all_rows: tuple[np.ndarray, np.ndarray], settings: GuidedSettings, rng, workers) -> "GuidedOperators":
        if settings.max_elements is not None and settings.max_elements < data.n_outputs:
            raise ValueError(
                f"max_elements is {settings.max_elements}, but the outputs alone are {data.n_outputs} elements"
            )
        passes = []
        pilot = fly_pilot(*all_rows, data.n_classes, settings, rng, workers, passes)
        search, final = (Evidence.of(*rows, data.n_classes, settings, pilot.jitter, rng, passes) for rows in ((data.x_fit, data.y_fit), all_rows))
        O['last'] = pilot
        return cls(settings, data.n_outputs, search, final, Rows.of(data.x_validation, data.y_validation), pilot)

    @property
    def objective(self) -> Objective:
        return self.final.objective

    @property
    def cap(self) -> int:
        return self.settings.max_elements or max(_DEFAULT_CAP, 20 * self.n_outputs)

    @property
    def activations(self) -> tuple[int, ...]:
        return O["acts"] if self.settings.uses("activation_gene") else (TANH,)

    @property
    def n_steps(self) -> int:
        return math.ceil(self.settings.training_steps * max(1, self.search.n_rows / 4000) ** O["pow"])

    def first_genome(self, rng: np.random.Generator, rank: float = 0.0) -> Genome:
        widest = min(O["wide"] * math.sqrt(min(self.cap, self.search.n_rows / 4)), 80)
        width = max(2, round(widest * O['nar'] ** (1 - rank)))
        deep = rng.random() < 0.4
        widths = [] if rank == 0 and O['lin'] else [width, max(2, width // 2)] if deep else [width]
        activation = self.activations[round(rank * (self.settings.pop_size - 1)) % len(self.activations)]
        return layered_founder(self.search, self.n_outputs, widths, activation, rng)

    def start(self, rng: np.random.Generator, workers: Workers) -> list[Genome]:
        """From linear models to the widest that the rows and the cap allow, each with node keys of its own."""
        population, offset = [], 0
        for rank in np.linspace(0, 1, self.settings.pop_size):
            genome = self.first_genome(rng, rank)
            nodes, links = (np.where(keys < self.n_outputs, keys, keys + offset) for keys in (genome.nodes, genome.links))
            population.append(genome._replace(nodes=nodes, links=links))
            offset += len(nodes)
        return population

    def breed(
        self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], int]:
        """A child has one parent, the fitter of its couple."""
        parents = sorted({fitter for fitter, _ in couples})

        def probe(parent: int, stream: np.random.Generator) -> Probe:
            return Probe.of(state.population[parent], self.search, self.activations, stream)

        def child(index: int, stream: np.random.Generator) -> Genome:
            first_key = state.next_key + index * MOST_NEW_UNITS
            genome = vary(probes[couples[index][0]], self.settings, int(self.cap * (1 + O['over'])) + 4, first_key, stream)
            if self.settings.uses("inheritance"):
                return genome
            fresh = stream.normal(0, 0.3, len(genome.mu))
            return genome._replace(mu=fresh, sigma=np.full(len(fresh), 0.02), noise=self.search.initial_noise)

        probes = dict(zip(parents, workers.map(probe, parents, rng.spawn(len(parents))), strict=True))
        children = workers.map(child, range(len(couples)), rng.spawn(len(couples)))
        return children, state.next_key + len(couples) * MOST_NEW_UNITS

    def assess(
        self, elites: list[Genome], children: list[Genome], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], np.ndarray]:
        """Every child trains a little, at a rate of its own; the best third trains much more."""
        seed, n_steps = int(rng.integers(2**62)), self.n_steps * (1 if elites else O["first"])
        peaks = np.exp(rng.uniform(math.log(T["lo"]), math.log(T["hi"]), len(children)))
        if not elites:
            peaks[:] = O.get("f0",0.01)

        def trained(genome: Genome, peak: float, steps: int) -> tuple[Genome, float]:
            if steps:
                genome = self.search.train(genome, annealed(peak, steps), seed + steps, workers)
            workers.check()
            return genome, self.search.fitness(genome, seed)

        def developed(genome: Genome, peak: float, stream: np.random.Generator) -> tuple[Genome, float]:
            doubt = stream.uniform(0.3, 1) * O["doubt"] * (1 if elites else 0.6)
            genome = develop(genome, self.search, self.cap, n_steps * (1 if racing else 2), peak, doubt, stream, workers, self.settings.uses("posterior_pruning"))
            return trained(genome, 0, 0)

        racing = self.settings.uses("racing")
        scored = workers.map(developed, children, peaks, rng.spawn(len(children)))
        best = np.argsort([-fitness for _, fitness in scored])[: racing * -(-len(scored) // O["race"])]
        further = workers.map(lambda index: trained(scored[index][0], peaks[index] * O.get("sec", 0.7), O["more"] * self.n_steps), best)
        for index, result in zip(best, further, strict=True):
            scored[index] = max(scored[index], result, key=lambda each: each[1])
        scored = workers.map(lambda genome: trained(genome, 0.0, 0), elites) + scored
        return [genome for genome, _ in scored], np.array([fitness for _, fitness in scored])

    def update_front(self, front: list[dict[str, float]], population: list[Genome]) -> list[dict[str, float]]:
        return front

    def finish(self, champions: list[Genome], seed: int, workers: Workers) -> list[Genome]:
        """The fittest champion, trained on all rows unless fine-tuning is off."""
        if not self.settings.is_fine_tuning:
            return champions[:1]
        genome = self.final.train(champions[0], annealed(O["flr"], O["final"] * self.n_steps), seed, workers)
        return [sharpened(genome, self.pilot.sharpness ** O.get('sh', 1))]
