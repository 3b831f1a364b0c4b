"""Species that keep their folds: the genome at position i always belongs to species i mod their number.

No genome moves to a species with another fold, since it has trained on the rows that it would be scored on.
"""

import math
from collections.abc import Sequence

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.speciation import Species
from bneat.settings.common import SearchSettings


def ranked_members(fitness: np.ndarray, n_species: int) -> list[list[int]]:
    """Per species its positions, the fittest first."""
    ranking = np.argsort(-fitness, kind="stable")
    return [ranking[ranking % n_species == index].tolist() for index in range(n_species)]


def n_elites(settings: SearchSettings) -> int:
    return min(settings.elitism * settings.n_species, settings.pop_size)


def by_position(
    fitness: np.ndarray, generation: int, settings: SearchSettings, earlier: Sequence[Species]
) -> list[Species]:
    """A species has improved when its fittest member is not an elite."""
    species = []
    for index, members in enumerate(ranked_members(fitness, settings.n_species)):
        improved_at = (
            earlier[index].improved_at if earlier and members[0] < n_elites(settings) else generation
        )
        species.append(Species(members, members[0], float(fitness[members[0]]), improved_at))
    return species


def species_at(state: State, position: int) -> Species:
    return next(each for each in state.species if position in each.members)


def select_within_folds(
    state: State, settings: SearchSettings, n_folds: int, rng: np.random.Generator
) -> tuple[list[int], list[tuple[int, int]]]:
    """The elites, and per child the winner and the loser of a tournament, in the order of their positions.

    The species at a child's position meets that at a random position with the same fold. Only members with
    that fold take part, which matters if a user's own rule has made the species.
    """
    n_species = settings.n_species
    folds, ranked = (
        np.arange(settings.pop_size) % n_species % n_folds,
        ranked_members(state.fitness, n_species),
    )

    def parent(position: int) -> int:
        members = [each for each in species_at(state, position).members if folds[each] == folds[position]]
        return members[rng.integers(max(1, math.ceil(settings.survival_threshold * len(members))))]

    elites = [ranked[at % n_species][at // n_species] for at in range(n_elites(settings))]
    couples = []
    for position in range(len(elites), settings.pop_size):
        own, rival = parent(position), parent(rng.choice(np.flatnonzero(folds == folds[position])))
        couples.append((own, rival) if state.fitness[own] >= state.fitness[rival] else (rival, own))
    return elites, couples
