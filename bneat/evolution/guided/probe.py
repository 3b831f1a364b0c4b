"""Where the gradient points: what each link or unit that a genome lacks would add.

The gain of a link is a score test, gradient² / (2 × Fisher information), after the links that its
target already has have explained what they can. So a near copy of a present source gains nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer
from bneat.genome.genes import HYPERBOLA, RELU, TANH, Genome
from bneat.network.cpu import kernel
from bneat.network.cpu.simd import LANES

_CANDIDATES = 24
_FAN_INS = (1, 2, 2, 3, 4, 8)
_MOST_BLOCKS, _FEWEST_BLOCKS, _MOST_PRODUCTS = 64, 4, 10**9
_FUNCTIONS: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    TANH: np.tanh,
    RELU: lambda z: np.maximum(z, 0),
    HYPERBOLA: lambda z: np.sqrt(z * z + 1) - 1,
}


class Unit(NamedTuple):
    """A hidden node that is not in the genome yet."""

    columns: np.ndarray
    weights: np.ndarray
    bias: float
    activation: int


class Probe(NamedTuple):
    """Columns stand for sources: the inputs, then the nodes, then the candidate units."""

    genome: Genome
    units: list[Unit]
    gains: np.ndarray  # (nodes, columns): nats that a new link would add to the log-likelihood
    precisions: np.ndarray  # (nodes, columns): of that link's weight

    @classmethod
    def of(
        cls, genome: Genome, trainer: ElboTrainer, activations: tuple[int, ...], rng: np.random.Generator
    ) -> "Probe":
        n_inputs, n_nodes = genome.n_inputs, len(genome.nodes)
        n_columns = n_inputs + n_nodes + _CANDIDATES
        n_blocks = min(
            max(_MOST_PRODUCTS // (len(genome.mu) * n_columns * LANES), _FEWEST_BLOCKS), _MOST_BLOCKS
        )
        start = int(rng.integers(max(len(trainer.rows.y) - n_blocks, 0) + 1))
        rows = trainer.rows.blocks(start, start + n_blocks)
        values, slopes = kernel.trace(genome, rows, trainer.objective, int(rng.integers(2**62)))
        trainer.passes.append(len(genome.mu) * rows.n_rows)
        sources = np.ones((n_columns + 1, values.shape[1]), np.float32)  # the last is the bias's constant
        sources[:n_inputs] = rows.x.transpose(1, 0, 2).reshape(n_inputs, -1)
        sources[n_inputs : n_inputs + n_nodes] = values
        _, first, _, slots = genome.wiring()
        columns = np.where(genome.links[:, 0] < 0, slots, n_inputs + slots)
        units = _candidate_units(genome, columns, sources[:, : rows.n_rows], activations, rng)

        scale, curvature = trainer.n_rows / rows.n_rows, slopes * slopes
        prior = (len(genome.links) + 1) / (np.sum((genome.mu**2 + genome.sigma**2)[n_nodes:]) + 1)
        gradients = (slopes @ sources.T).astype(float) * scale
        precisions = (curvature @ (sources * sources).T).astype(float) * scale + prior
        gains = np.zeros_like(gradients)
        for node in range(n_nodes):
            own = np.append(columns[first[node] : first[node + 1]], n_columns)
            fisher = ((sources[own] * curvature[node]) @ sources.T).astype(float) * scale
            # The small ridge covers float32's error, which could make twin sources look indefinite.
            explained = np.linalg.solve(
                fisher[:, own] + np.diag(prior + 1e-4 * fisher[:, own].diagonal()), fisher
            )
            gradient = gradients[node] - gradients[node, own] @ explained
            gains[node] = gradient**2 / (
                2 * np.maximum(precisions[node] - (explained * fisher).sum(axis=0), prior)
            )
            gains[node, own] = 0
        gains[:, n_inputs : n_inputs + genome.n_outputs] = 0  # outputs feed nothing
        if genome.n_outputs == 2:
            gains[0] = 0  # only the difference of two logits matters
        return cls(genome, units, gains[:, :-1], precisions[:, :-1])


def _candidate_units(
    genome: Genome,
    columns: np.ndarray,
    sources: np.ndarray,
    activations: tuple[int, ...],
    rng: np.random.Generator,
) -> list[Unit]:
    """Random sparse units, each bending at a training row. Their values go into `sources`."""
    n_known = genome.n_inputs + len(genome.nodes)
    # Inputs are drawn half by how much they are in use already, and hidden nodes seldom.
    uses = np.bincount(columns, minlength=n_known).astype(float)
    uses[genome.n_inputs :] = np.minimum(uses[genome.n_inputs :], 0.5)
    uses[: genome.n_inputs] += (uses.sum() + 1) / genome.n_inputs
    units = []
    for index, picked in enumerate(rng.choice(n_known, (_CANDIDATES, max(_FAN_INS)), p=uses / uses.sum())):
        chosen = np.unique(picked[: _FAN_INS[rng.integers(len(_FAN_INS))]])
        weights = rng.standard_normal(len(chosen), np.float32)
        z = weights @ sources[chosen]
        steepness = rng.uniform(0.7, 2) / max(float(z.std()), 0.3)
        bias, activation = (
            -steepness * float(z[rng.integers(len(z))]),
            activations[rng.integers(len(activations))],
        )
        sources[n_known + index] = _FUNCTIONS[activation](steepness * z + bias)
        units.append(Unit(chosen, steepness * weights, bias, activation))
    return units
