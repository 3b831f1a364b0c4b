"""What the gradient and the posterior say about each link that a genome has, or could have.

Each node's incoming weights get a Gaussian posterior with a full covariance, from the Fisher
information of its input. That tells what removing a link would cost once its neighbours have made
up for it, and what a new link would add beyond them.
"""

from dataclasses import dataclass

import numpy as np

from bneat.evolution.guided.evidence import Evidence
from bneat.genome import RELU, TANH, Genome
from bneat.network import kernel

P = dict(blocks=64, cands=24)


@dataclass(frozen=True)
class Unit:
    """A hidden node that is not in the genome yet."""

    sources: np.ndarray
    weights: np.ndarray
    bias: float
    activation: int


@dataclass(frozen=True)
class Probe:
    """Columns of the matrices are sources: inputs, nodes, candidate units, and last the bias's constant."""

    genome: Genome
    columns: np.ndarray  # per link, its source's column
    units: list[Unit]
    gains: np.ndarray  # (nodes, columns): nats that a new link would add to the log-likelihood
    precisions: np.ndarray  # (nodes, columns): of that link's weight, the others held fixed
    covariances: list[np.ndarray]  # per node: of its incoming weights and, last, its bias
    prior_variance: np.ndarray  # per node, of its incoming weights

    @classmethod
    def of(cls, genome: Genome, evidence: Evidence, activations: tuple[int, ...], rng: np.random.Generator) -> "Probe":
        n_blocks, n_inputs, n_nodes = len(evidence.rows.y), genome.n_inputs, len(genome.nodes)
        start = int(rng.integers(max(n_blocks - P["blocks"], 0) + 1))
        rows = evidence.rows.blocks(start, start + P["blocks"])
        values, slopes = kernel.trace(genome, rows, evidence.objective, int(rng.integers(2**62)))
        sources = np.empty((n_inputs + n_nodes + P["cands"] + 1, values.shape[1]), np.float32)
        sources[:n_inputs].reshape(n_inputs, -1, 64)[:] = rows.x.transpose(1, 0, 2)
        sources[n_inputs : n_inputs + n_nodes], sources[-1] = values, 1
        _, first, _, slots = genome.wiring()
        columns = np.where(genome.links[:, 0] < 0, slots, n_inputs + slots)
        units = _candidate_units(genome, columns, sources, rows.n_rows, activations, rng)

        scale = evidence.n_rows / rows.n_rows
        prior_variance = _prior_variance(genome, first)
        curvature = slopes * slopes
        gradients = (slopes @ sources.T).astype(float) * scale
        precisions = (curvature @ (sources * sources).T).astype(float) * scale + 1 / prior_variance[:, None]
        gains, covariances = np.zeros_like(gradients), []
        for node in range(n_nodes):
            links = slice(first[node], first[node + 1])
            own = np.append(columns[links], len(sources) - 1)
            fisher = ((sources[own] * curvature[node]) @ sources.T).astype(float) * scale
            # The small ridge covers float32's error, which could make twin sources look indefinite.
            block = fisher[:, own]
            covariance = np.linalg.inv(block + np.diag(1 / prior_variance[node] + 1e-4 * block.diagonal()))
            explained = covariance @ fisher
            pull = np.append(genome.mu[n_nodes:][links], 0) / prior_variance[node]
            gradient = gradients[node] - (gradients[node, own] + pull) @ explained
            precision = np.maximum(precisions[node] - (explained * fisher).sum(axis=0), 1 / prior_variance[node])
            gains[node] = gradient**2 / (2 * precision)
            gains[node, own] = 0
            covariances.append(covariance)
        gains[:, n_inputs : n_inputs + genome.n_outputs] = 0
        return cls(genome, columns, units, gains, precisions, covariances, prior_variance)


def _prior_variance(genome: Genome, first: np.ndarray) -> np.ndarray:
    squares = (genome.mu**2 + genome.sigma**2)[len(genome.nodes) :]
    groups = np.split(squares, [first[genome.n_outputs]])
    of_outputs, of_hidden = ((group.sum() + 1) / (len(group) + 1) for group in groups)
    return np.where(genome.nodes < genome.n_outputs, of_outputs, of_hidden)


def _candidate_units(
    genome: Genome, columns: np.ndarray, sources: np.ndarray, n_rows: int, activations: tuple[int, ...], rng: np.random.Generator
) -> list[Unit]:
    """Random sparse units, each bending at a training row. Their values go into `sources`."""
    n_known = genome.n_inputs + len(genome.nodes)
    # Half of the chance goes to sources that have proved useful.
    uses = np.bincount(columns, minlength=n_known).astype(float)
    uses[genome.n_inputs :] = np.minimum(uses[genome.n_inputs :], 0.5)
    uses[: genome.n_inputs] += (uses.sum() + 1) / genome.n_inputs
    picks = rng.choice(n_known, (P["cands"], 8), p=uses / uses.sum())
    units = []
    for index, picked in enumerate(picks):
        chosen = np.unique(picked[: rng.choice([1, 2, 2, 3, 4, 8])])
        weights = rng.normal(size=len(chosen)).astype(np.float32)
        z = weights @ sources[chosen]
        gain = rng.uniform(0.7, 2) / max(float(z[:n_rows].std()), 0.3)
        bias, activation = -gain * float(z[rng.integers(n_rows)]), activations[rng.integers(len(activations))]
        z = gain * z + bias
        sources[n_known + index] = np.tanh(z) if activation == TANH else np.maximum(z, 0) if activation == RELU else np.sqrt(z * z + 1) - 1
        units.append(Unit(chosen, gain * weights, bias, activation))
    return units
