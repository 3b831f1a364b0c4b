"""B-NEAT with several times its generations and a free topology, and a random search of equal work."""

import math
from typing import Any

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.thesis.operators import ThesisOperators
from bneat.genome.genes import Genome
from bneat.study.grid import SEARCH_MULTIPLES
from bneat.study.methods import neat
from bneat.supervised.interface import Fitted, TrainingData
from bneat.support.workers import Workers


def bneat(data: TrainingData, settings: dict[str, Any], rng: np.random.Generator) -> Fitted:
    """Each multiple goes on from the one before, so that they are stages of one run."""
    generations = neat.algorithm_settings(settings).n_generations
    settings = settings | {"generation_fix_architecture": generations * max(SEARCH_MULTIPLES)}
    is_random = bool(settings.get("random_search"))

    def stage(kind: type[ThesisOperators], length: int, earlier: State | None, is_own_cost: bool) -> State:
        longer = settings | {"n_generations": length}
        return data.once(
            (kind.__name__, length),
            lambda: neat.search(data, longer, rng, lambda usual: kind(**vars(usual)), earlier),
            is_own_cost=is_own_cost,
        )

    evolved = state = None
    for multiple in (each for each in SEARCH_MULTIPLES if each <= settings["search_multiple"]):
        evolved = stage(ThesisOperators, multiple * generations, evolved, is_own_cost=not is_random)
        state = stage(RandomSearch, equal_generations(evolved), state, True) if is_random else evolved
    assert state is not None
    return neat.summarised(neat.finish(data, settings, rng, state))


def equal_generations(evolved: State) -> int:
    """How many generations of new starting genomes evaluate as many elements as this search has."""
    sizes = [row["mean_elements"] for row in evolved.history]
    return math.ceil(sum(sizes) / sizes[0])


class RandomSearch(ThesisOperators):
    """Each child is a new starting genome. The elites keep the best so far."""

    def breed(
        self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
    ) -> tuple[list[Genome], int]:
        return [self.first_genome(rng) for _ in couples], state.next_key
