"""The first generation of `guided`: sparse networks of many widths."""

import numpy as np

from bneat.evolution.guided.evidence import Evidence
from bneat.genome import IDENTITY, Genome

S = dict(rows=6, fan=8)
_SIGMA = 0.02


def sparse_genome(evidence: Evidence, n_outputs: int, cap: int, rank: float, activation: int, rng: np.random.Generator) -> Genome:
    """A linear model at `rank` 0, and up to rank 1 a wider hidden layer. Inputs are drawn by their relevance."""
    n_inputs = evidence.rows.x.shape[1]
    outputs = np.arange(n_outputs)[1 if n_outputs == 2 else 0 :]
    budget = min(cap, max(evidence.rows.n_rows // S["rows"], 30 + 5 * n_outputs)) - n_outputs
    fan_in, fan_out = min(n_inputs, int(rng.integers(S["fan"], 2 * S["fan"]))), min(len(outputs), 4)
    n_hidden = int(round(budget / (1 + fan_in + fan_out)) ** rank) if rank > 0.1 else 0
    n_hidden = min(n_hidden, budget // (2 + fan_out), 100)
    hidden = n_outputs + np.arange(n_hidden)
    links = [(node, outputs[(index * fan_out + step) % len(outputs)]) for index, node in enumerate(hidden) for step in range(fan_out)]
    first_layer = hidden if n_hidden else outputs
    count = min(n_inputs, 4 * fan_in, (budget - n_hidden - len(links)) // len(first_layer))
    relevance = _relevance(evidence, n_outputs)
    for target in first_layer:
        links += [(-1 - column, target) for column in rng.choice(n_inputs, count, replace=False, p=relevance)]
    nodes = np.arange(n_outputs + n_hidden)
    targets = np.array([target for _, target in links], int)
    spread = np.where(targets < n_outputs, 0.3, 1.0) / np.sqrt(np.bincount(targets)[targets])
    mu = np.concatenate([(nodes >= n_outputs) * rng.normal(0, 0.3, len(nodes)), rng.normal(0, spread)])
    activations = np.where(nodes < n_outputs, IDENTITY, activation)
    return Genome.of(n_inputs, n_outputs, nodes, activations, links, mu, np.full(len(mu), _SIGMA), evidence.initial_noise)


def _relevance(evidence: Evidence, n_outputs: int) -> np.ndarray:
    """Chances by each input's covariance with the targets, with a share for all."""
    x, y, present, _ = evidence.rows.blocks(0, 32)
    targets = (y[..., None] == np.arange(n_outputs) if n_outputs > 1 else y[..., None]) * present[..., None]
    strength = np.square((x @ targets).sum(axis=0), dtype=float).sum(axis=1)
    strength += 0.2 * strength.mean() + 1e-12
    return strength / strength.sum()
