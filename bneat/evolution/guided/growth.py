"""One child: its parent with new links and units where the probe points, at weights of zero."""

import math

import numpy as np

from bneat.evolution.guided.probe import Probe
from bneat.genome.genes import STEEPNESS, THRESHOLD, Genome

MOST_NEW_UNITS = 24  # with the candidates that they read
_MOST_CHOSEN_UNITS = 8
_UNIT_CHANCE = 0.75
_MOST_NEW_LINKS = 0.12  # of those the parent has
_GAIN_NOISE = 0.5  # log-normal, so that siblings differ
# The best of M useless links gains about log M by chance. A link must gain a fair share of that.
_SIGNIFICANCE = 0.4
_NEW_SIGMA = 0.05
_HIDDEN_SHARE = 1.0


def grown(probe: Probe, first_key: int, rng: np.random.Generator) -> Genome:
    """A genome with the parent's mean function."""
    parent, additions = probe.genome, _Additions(probe, first_key)
    n_known, chance_level = parent.n_inputs + len(parent.nodes), _SIGNIFICANCE * math.log(probe.gains.size)
    gains = probe.gains * rng.lognormal(0, _GAIN_NOISE, probe.gains.shape)
    gains[parent.n_outputs :, n_known:] *= _HIDDEN_SHARE

    if rng.random() < _UNIT_CHANCE:
        n_units = _log_uniform(min(2 + len(parent.links) / 10, _MOST_CHOSEN_UNITS + 1), rng)
        targets, scores = _best_per_row(gains[:, n_known:].T, int(rng.integers(1, 5)))
        scores[:, 1:] *= scores[:, 1:] > chance_level
        sizes = np.array([additions.n_elements_of(index) for index in range(len(probe.units))])
        worth = scores.sum(axis=1) / np.sqrt(sizes + (scores > 0).sum(axis=1))
        for index in np.argsort(-worth)[:n_units]:
            additions.add_unit(index, targets[index][scores[index] > 0])

    significant = int(np.sum(probe.gains[:, :n_known] > chance_level))
    n_links = min(significant, _log_uniform(3 + _MOST_NEW_LINKS * len(parent.links), rng))
    # Few per node, since the gains of links into one node overlap.
    columns, scores = _best_per_row(gains[:, :n_known], max(2, 2 * n_links // len(gains)))
    for target, rank in zip(*np.unravel_index(np.argsort(-scores, axis=None), scores.shape), strict=True):
        if n_links <= 0 or scores[target, rank] <= 0:
            break
        n_links -= additions.add_link(columns[target, rank], target)
    return additions.genome()


def _log_uniform(limit: float, rng: np.random.Generator) -> int:
    return int(limit ** rng.random())


def _best_per_row(gains: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    best = np.argsort(-gains, axis=1)[:, :count]
    return best, np.take_along_axis(gains, best, axis=1)


class _Additions:
    """New genes for a probed genome, which never close a cycle."""

    def __init__(self, probe: Probe, first_key: int) -> None:
        self._probe, self._first_key, parent = probe, first_key, probe.genome
        self._n_known = parent.n_inputs + len(parent.nodes)
        self._keys = dict(enumerate([*range(-1, -1 - parent.n_inputs, -1), *parent.nodes]))  # by column
        self._nodes: list[tuple[int, int, float, float]] = []  # key, activation, μ, σ
        self._links: list[tuple[int, int, float, float]] = []  # source, target, μ, σ
        self._feeds = np.eye(len(parent.nodes), dtype=bool)  # [a, b]: a path leads from node a to node b
        order, first, inner, slots = parent.wiring()
        for node in order:
            self._feeds[:, node] |= self._feeds[:, slots[inner[node] : first[node + 1]]].any(axis=1)

    def add_link(self, column: int, target: int) -> bool:
        allowed = self._claim_paths(np.array(self._origins(column)), target)
        if allowed:
            sigma = min(self._probe.precisions[target, column] ** -0.5, 2 * _NEW_SIGMA)
            self._links.append((self._key(column), self._probe.genome.nodes[target], 0.0, sigma))
        return allowed

    def add_unit(self, index: int, targets: np.ndarray) -> None:
        for target in targets:
            self.add_link(self._n_known + index, target)

    def n_elements_of(self, index: int) -> int:
        """Of a candidate and the candidates that it reads."""
        columns = self._probe.units[index].columns
        earlier = columns[columns >= self._n_known] - self._n_known
        return 1 + len(columns) + sum(map(self.n_elements_of, earlier))

    def genome(self) -> Genome:
        old, nodes, links = (
            self._probe.genome,
            np.reshape(self._nodes, (-1, 4)),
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
            np.concatenate([old.sigma[:cut], nodes[:, 3], old.sigma[cut:], links[:, 3]]),
            old.noise,
        )

    def _claim_paths(self, columns: np.ndarray, target: int) -> bool:
        """Record that these sources feed `target`, unless it feeds one of them."""
        hidden = columns[columns >= self._probe.genome.n_inputs] - self._probe.genome.n_inputs
        if self._feeds[target, hidden].any():
            return False
        self._feeds[self._feeds[:, hidden].any(axis=1)] |= self._feeds[target]
        return True

    def _origins(self, column: int) -> list[int]:
        """The parent's own columns that this one is computed from."""
        if column < self._n_known:
            return [column]
        columns = self._probe.units[column - self._n_known].columns
        return [origin for each in columns for origin in self._origins(each)]

    def _key(self, column: int) -> int:
        """A column's node key. A candidate joins the genome when its key is first asked for."""
        if column not in self._keys:
            unit, key = self._probe.units[column - self._n_known], self._first_key + len(self._nodes)
            sigma = _NEW_SIGMA / (STEEPNESS / 4 if unit.activation == THRESHOLD else 1)
            self._keys[column] = key
            self._nodes.append((key, unit.activation, unit.bias, sigma))
            for source, weight in zip(unit.columns, unit.weights, strict=True):
                self._links.append((self._key(source), key, weight, sigma))
        return self._keys[column]
