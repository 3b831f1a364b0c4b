"""Growing and pruning a copy of a probed genome, with as little change to its function as can be."""

import numpy as np

from bneat.evolution.guided.probe import Probe
from bneat.genome import Genome

_NEW_SIGMA = 0.05


class Surgery:
    """Removals come first, then additions; `genome` gives the result."""

    def __init__(self, probe: Probe) -> None:
        genome = self._parent = probe.genome
        self._probe, self._n_nodes, self._first = probe, len(genome.nodes), genome.wiring().first
        self._targets = np.repeat(np.arange(self._n_nodes), np.diff(self._first))
        self._biases, self._weights = np.split(genome.mu.copy(), [self._n_nodes])
        self._covariances = list(probe.covariances)
        self._variances = np.concatenate([each.diagonal()[:-1] for each in probe.covariances])
        self._kept = np.ones(len(genome.links), bool)
        self._alive = np.ones(self._n_nodes, bool)
        self._new_nodes: list[tuple[int, int, float]] = []  # key, activation, bias
        self._new_links: list[tuple[int, int, float, float]] = []  # source, target, μ, σ
        # feeds[a, b]: a path leads from node a to node b. Removed links stay in it, which is merely cautious.
        self._feeds = np.eye(self._n_nodes, dtype=bool)
        for column, target in zip(probe.columns.tolist(), self._targets.tolist(), strict=True):
            if column >= genome.n_inputs:
                self._note_path(column - genome.n_inputs, target)

    @property
    def n_elements(self) -> int:
        return int(self._alive.sum() + self._kept.sum()) + len(self._new_nodes) + len(self._new_links)

    def removal_costs(self) -> np.ndarray:
        """Per link, the nats of evidence that its removal would lose (Bayesian model reduction)."""
        sigma, prior = self._parent.sigma[self._n_nodes :], self._probe.prior_variance[self._targets]
        costs = self._weights**2 / (2 * self._variances) - np.log(prior / sigma**2) / 2
        return np.where(self._kept, costs, np.inf)

    def weakest_unit(self, noise: np.ndarray) -> int | None:
        """The hidden node whose outgoing links matter least, for its size."""
        n_inputs, n_outputs = self._parent.n_inputs, self._parent.n_outputs
        if not self._alive[n_outputs:].any():
            return None
        signal = np.where(self._kept, self._weights**2 / self._variances, 0)
        worth = np.bincount(self._probe.columns, signal, n_inputs + self._n_nodes)[n_inputs:]
        sizes = 2 + np.bincount(self._targets, self._kept, self._n_nodes)
        return n_outputs + int(np.where(self._alive, noise * worth / sizes, np.inf)[n_outputs:].argmin())

    def remove_link(self, link: int) -> None:
        """Condition the target's posterior on that weight being 0, and drop what is left dangling."""
        if not self._kept[link]:
            return
        target, source = self._targets[link], self._probe.columns[link] - self._parent.n_inputs
        own, index = slice(self._first[target], self._first[target + 1]), link - self._first[target]
        covariance = self._covariances[target]
        share = covariance[index] / max(covariance[index, index], 1e-30)
        self._biases[target] -= self._weights[link] * share[-1]
        self._weights[own] -= self._weights[link] * share[:-1]
        self._covariances[target] = covariance - np.outer(share, covariance[index])
        self._variances[own] = np.maximum(self._covariances[target].diagonal()[:-1], 1e-30)
        self._kept[link] = False
        if source >= 0 and not self._outgoing(source).size:
            self.remove_unit(source)
        if target >= self._parent.n_outputs and not self._kept[own].any():
            self.remove_unit(target)

    def remove_unit(self, node: int) -> None:
        if self._alive[node]:
            self._alive[node] = False
            for link in [*self._outgoing(node), *range(self._first[node], self._first[node + 1])]:
                self.remove_link(link)

    def add_link(self, column: int, target: int) -> bool:
        """Add it with weight 0, unless an end is gone or it would close a cycle."""
        source = column - self._parent.n_inputs
        if not self._alive[target] or (source >= 0 and (not self._alive[source] or self._feeds[target, source])):
            return False
        if source >= 0:
            self._note_path(source, target)
        self._link_at_zero(self._key(column), column, target)
        return True

    def add_unit(self, index: int, key: int, targets: np.ndarray) -> bool:
        """Add a candidate unit, with weights of 0 to those of `targets` that it may feed."""
        unit, n_inputs = self._probe.units[index], self._parent.n_inputs
        hidden = unit.sources[unit.sources >= n_inputs] - n_inputs
        targets = targets[self._alive[targets] & ~self._feeds[targets][:, hidden].any(axis=1)]
        if not len(targets) or not self._alive[hidden].all():
            return False
        self._new_nodes.append((key, unit.activation, unit.bias))
        for column, weight in zip(unit.sources, unit.weights, strict=True):
            self._new_links.append((self._key(column), key, weight, _NEW_SIGMA))
        for target in targets:
            self._link_at_zero(key, n_inputs + self._n_nodes + index, target)
            for source in hidden:
                self._note_path(source, target)
        return True

    def genome(self) -> Genome:
        mu = np.concatenate([self._biases, self._weights])
        old = self._parent._replace(mu=mu).keeping(self._alive, self._kept)
        nodes, links, cut = np.reshape(self._new_nodes, (-1, 3)), np.reshape(self._new_links, (-1, 4)), len(old.nodes)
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

    def _outgoing(self, node: int) -> np.ndarray:
        return np.flatnonzero(self._kept & (self._probe.columns == self._parent.n_inputs + node))

    def _key(self, column: int) -> int:
        n_inputs = self._parent.n_inputs
        return -1 - column if column < n_inputs else self._parent.nodes[column - n_inputs]

    def _link_at_zero(self, source_key: int, column: int, target: int) -> None:
        sigma = min(self._probe.precisions[target, column] ** -0.5, 2 * _NEW_SIGMA)
        self._new_links.append((source_key, self._parent.nodes[target], 0.0, sigma))

    def _note_path(self, source: int, target: int) -> None:
        self._feeds[self._feeds[:, source]] |= self._feeds[target]
