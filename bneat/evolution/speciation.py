"""A fixed number of species (thesis §3.2.3)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bneat.genome.batch import Batch, genome_at
from bneat.genome.gene_ids import gene_id
from bneat.genome.genes import Genome
from bneat.support.compilation import compiled, compiled_inner

_VALUE_WEIGHT = 0.5


class Species(NamedTuple):
    members: list[int]  # indices into the population, fittest first
    representative: int
    best_fitness: float
    improved_at: int  # the generation that set `best_fitness`


SpeciationRule = Callable[
    [list[Genome], np.ndarray, int, int, Sequence[tuple[Species, Genome]]], list[Species]
]
Distances = Callable[[Batch, np.ndarray, np.ndarray], np.ndarray]


def speciate(
    population: list[Genome],
    fitness: np.ndarray,
    generation: int,
    n_species: int,
    earlier: Sequence[tuple[Species, Genome]] = (),
    measure: Distances | None = None,
) -> list[Species]:
    """Divide the population, continuing the `earlier` species, each given with its representative."""
    measure = measure or distances
    genes = Batch.of([*population, *(genome for _, genome in earlier)])
    everyone = np.arange(len(population))
    representatives: list[int] = []
    if earlier:
        for row in measure(genes, len(population) + np.arange(len(earlier)), everyone):
            row[representatives] = np.inf
            representatives.append(int(row.argmin()))
    else:
        remoteness = measure(genes, everyone, everyone).sum(axis=1)
        representatives = np.argsort(-remoteness, kind="stable")[:n_species].tolist()
    nearest = measure(genes, np.array(representatives), everyone).argmin(axis=0)
    nearest[representatives] = np.arange(n_species)
    ranking = np.argsort(-fitness, kind="stable")
    species = []
    for index, representative in enumerate(representatives):
        members = ranking[nearest[ranking] == index].tolist()
        record = (float(fitness[members[0]]), generation)
        if earlier and earlier[index][0].best_fitness >= record[0]:
            record = (earlier[index][0].best_fitness, earlier[index][0].improved_at)
        species.append(Species(members, representative, *record))
    return species


@compiled
def distances(genes: Batch, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(these, those): a node term plus a link term, each of value differences and unmatched genes."""
    # Each genome's nodes and then its links lie between consecutive bounds.
    ids, bounds = np.zeros(len(genes.mu), np.int64), np.zeros(2 * len(genes.starts) - 1, np.int64)
    for index in range(len(genes.starts) - 1):
        genome, start = genome_at(genes, index), bounds[2 * index]
        bounds[2 * index + 1], bounds[2 * index + 2] = start + len(genome.nodes), start + len(genome.mu)
        for gene in range(len(genome.mu)):
            ids[start + gene] = gene_id(genome.nodes, genome.links, gene)
    table = np.zeros((len(these), len(those)))
    for row in range(len(these)):
        for column in range(len(those)):
            for kind in range(2):
                one, other = 2 * these[row] + kind, 2 * those[column] + kind
                table[row, column] += _term(ids, genes.mu, genes.sigma, bounds, one, other)
    return table


@compiled_inner
def _term(
    ids: np.ndarray, mu: np.ndarray, sigma: np.ndarray, bounds: np.ndarray, one: int, other: int
) -> float:
    a, a_stop, b, b_stop = bounds[one], bounds[one + 1], bounds[other], bounds[other + 1]
    unmatched, larger, difference = a_stop - a + b_stop - b, max(a_stop - a, b_stop - b, 1), 0.0
    while a < a_stop and b < b_stop:
        id_a, id_b = ids[a], ids[b]
        if id_a == id_b:
            difference += math.sqrt((mu[a] - mu[b]) ** 2 + (sigma[a] - sigma[b]) ** 2)
            unmatched -= 2
        a, b = a + (id_a <= id_b), b + (id_b <= id_a)
    return (_VALUE_WEIGHT * difference + unmatched) / larger
