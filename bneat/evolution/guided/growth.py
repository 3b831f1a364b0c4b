"""One child: its parent with new links and units where the probe points, at weights of zero."""

import math

import numpy as np

from bneat.evolution.guided.probe import Probe
from bneat.genome.genes import Genome

MOST_NEW_UNITS = 3
_UNIT_CHANCE = 0.5
_MOST_NEW_LINKS = 0.12  # of those the parent has
_GAIN_NOISE = 0.5  # log-normal, so that siblings differ
# The best of M useless links gains about log M by chance. A link must gain a fair share of that.
_SIGNIFICANCE = 0.4
_NEW_SIGMA = 0.05


def grown(probe: Probe, first_key: int, by_gradient: bool, rng: np.random.Generator) -> Genome:
    """A genome with the parent's mean function. Without `by_gradient`, as much grows at random."""
    parent, additions = probe.genome, _Additions(probe)
    n_known = parent.n_inputs + len(parent.nodes)
    significant = int(np.sum(probe.gains[:, :n_known] > _SIGNIFICANCE * math.log(probe.gains.size)))
    n_links = min(
        significant, int(np.exp(rng.uniform(-0.3, np.log(3 + _MOST_NEW_LINKS * len(parent.links)))))
    )
    gains = (probe.gains if by_gradient else probe.gains > 0) * rng.lognormal(
        0, _GAIN_NOISE, probe.gains.shape
    )

    if rng.random() < _UNIT_CHANCE:
        n_units = rng.integers(1, min(2 + len(parent.nodes) // 12, MOST_NEW_UNITS) + 1)
        fan_out = rng.integers(1, 2 + min(parent.n_outputs // 3, 3))
        targets, scores = _best_per_row(gains[:, n_known:].T, int(fan_out))
        for key, index in enumerate(np.argsort(-scores.sum(axis=1))[:n_units], first_key):
            additions.add_unit(index, key, targets[index][scores[index] > 0])

    # Few per node, since the gains of links into one node overlap.
    columns, scores = _best_per_row(gains[:, :n_known], max(2, 2 * n_links // len(gains)))
    for target, rank in zip(*np.unravel_index(np.argsort(-scores, axis=None), scores.shape), strict=True):
        if n_links <= 0 or scores[target, rank] <= 0:
            break
        n_links -= additions.add_link(columns[target, rank], target)
    return additions.genome()


def _best_per_row(gains: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    best = np.argsort(-gains, axis=1)[:, :count]
    return best, np.take_along_axis(gains, best, axis=1)


class _Additions:
    """New genes for a probed genome, which never close a cycle."""

    def __init__(self, probe: Probe) -> None:
        self._probe, parent = probe, probe.genome
        self._keys = np.concatenate([-1 - np.arange(parent.n_inputs), parent.nodes])  # per column
        self._nodes: list[tuple[int, int, float]] = []  # key, activation, bias
        self._links: list[tuple[int, int, float, float]] = []  # source, target, μ, σ
        self._feeds = np.eye(len(parent.nodes), dtype=bool)  # [a, b]: a path leads from node a to node b
        order, first, inner, slots = parent.wiring()
        for node in order:
            self._feeds[:, node] |= self._feeds[:, slots[inner[node] : first[node + 1]]].any(axis=1)

    def add_link(self, column: int, target: int) -> bool:
        allowed = self._claim_paths(np.array([column]), target)
        if allowed:
            self._link_at_zero(self._keys[column], column, target)
        return allowed

    def add_unit(self, index: int, key: int, targets: np.ndarray) -> None:
        unit = self._probe.units[index]
        allowed = [target for target in targets if self._claim_paths(unit.columns, target)]
        if allowed:
            self._nodes.append((key, unit.activation, unit.bias))
            for source, weight in zip(self._keys[unit.columns], unit.weights, strict=True):
                self._links.append((source, key, weight, _NEW_SIGMA))
        for target in allowed:
            self._link_at_zero(key, len(self._keys) + index, target)

    def genome(self) -> Genome:
        old, nodes, links = (
            self._probe.genome,
            np.reshape(self._nodes, (-1, 3)),
            np.reshape(self._links, (-1, 4)),
        )
        cut = len(old.nodes)
        return Genome.of(
            old.n_inputs,
            old.n_outputs,
            np.concatenate([old.nodes, nodes[:, 0]]),
            np.concatenate([old.activations, nodes[:, 1]]),
            np.concatenate([old.links, links[:, :2]]),
            np.concatenate([old.mu[:cut], nodes[:, 2], old.mu[cut:], links[:, 2]]),
            np.concatenate([old.sigma[:cut], np.full(len(nodes), _NEW_SIGMA), old.sigma[cut:], links[:, 3]]),
            old.noise,
        )

    def _claim_paths(self, columns: np.ndarray, target: int) -> bool:
        """Record that these sources feed `target`, unless it feeds one of them."""
        hidden = columns[columns >= self._probe.genome.n_inputs] - self._probe.genome.n_inputs
        if self._feeds[target, hidden].any():
            return False
        self._feeds[self._feeds[:, hidden].any(axis=1)] |= self._feeds[target]
        return True

    def _link_at_zero(self, source: int, column: int, target: int) -> None:
        sigma = min(self._probe.precisions[target, column] ** -0.5, 2 * _NEW_SIGMA)
        self._links.append((source, self._probe.genome.nodes[target], 0.0, sigma))
