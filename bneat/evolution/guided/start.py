"""The first generation of `guided`: dense layered networks of many shapes, before they are trained."""

import itertools
import math

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer
from bneat.genome.genes import Genome, layered_genome

INITIAL_SIGMA = 0.02
_MOST_INPUTS = 100
_WIDEST = 80
_WIDTHS = (0.7, 1.0, 0.5, 0.85, 0.35)  # as shares of the widest layer, by species


def widest_layer(cap: int, n_rows: int) -> float:
    """The most hidden nodes that the size cap and the rows are likely to support."""
    return min(2 * math.sqrt(min(cap, n_rows / 4)), _WIDEST)


def first_network(
    trainer: ElboTrainer,
    n_outputs: int,
    cap: int,
    turn: int,
    species: int,
    activations: tuple[int, ...],
    rng: np.random.Generator,
) -> Genome:
    """A species' networks in turn: two with one or two hidden layers, the likeliest to be good first,
    and then a linear one."""
    width = _WIDTHS[(species + turn // 3) % len(_WIDTHS)] * widest_layer(cap, trainer.n_rows)
    depth = (2, 1 + species % 2, 0 if turn < 3 else 1)[turn % 3]
    widths = [max(2, round(each)) for each in (width, width / 2)[:depth]]
    return layered_network(trainer, n_outputs, widths, activations[(turn + species) % len(activations)], rng)


def with_keys_apart(genomes: list[Genome]) -> list[Genome]:
    """Unrelated genomes, each with hidden node keys of its own."""
    apart, offset = [], 0
    for genome in genomes:
        nodes, links = (
            np.where(keys < genome.n_outputs, keys, keys + offset) for keys in (genome.nodes, genome.links)
        )
        apart.append(genome._replace(nodes=nodes, links=links))
        offset += int(genome.nodes[-1]) + 1
    return apart


def layered_network(
    trainer: ElboTrainer, n_outputs: int, widths: list[int], activation: int, rng: np.random.Generator
) -> Genome:
    """A dense network on the inputs, or on the 100 that covary most with the targets."""
    n_inputs = trainer.rows.x.shape[1]
    columns = np.arange(n_inputs)
    if n_inputs > _MOST_INPUTS:
        columns = np.argsort(-_relevance(trainer, n_outputs), kind="stable")[:_MOST_INPUTS]
    shapes = itertools.pairwise([len(columns), *widths, n_outputs])
    layers = [(rng.normal(0, before**-0.5, (after, before)), np.zeros(after)) for before, after in shapes]
    _, _, nodes, activations, links, mu, sigma, _ = layered_genome(layers, INITIAL_SIGMA, activation)
    from_input = links[:, 0] < 0
    links[from_input, 0] = -1 - columns[-1 - links[from_input, 0]]
    genome = Genome.of(n_inputs, n_outputs, nodes, activations, links, mu, sigma, trainer.initial_noise)
    # Only the difference of two logits matters, so the first needs no links.
    return genome.keeping(np.ones(len(nodes), bool), (genome.links[:, 1] != 0) | (n_outputs != 2))


def _relevance(trainer: ElboTrainer, n_outputs: int) -> np.ndarray:
    x, y, present, _ = trainer.rows.blocks(0, 64)
    targets = (y[..., None] == np.arange(n_outputs) if n_outputs > 1 else y[..., None]) * present[..., None]
    return np.square((x @ targets).sum(axis=0), dtype=float).sum(axis=1)
