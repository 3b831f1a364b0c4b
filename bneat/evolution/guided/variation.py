"""One child: a random amount of pruning and growth, each where the probe points."""

import numpy as np

from bneat.evolution.guided.probe import Probe
from bneat.evolution.guided.surgery import Surgery
from bneat.genome import Genome
from bneat.settings.guided import GuidedSettings

V = dict(unit=0.5, drop=0.15, frac=0.12, prune=0.0, thr=3.0, noise=0.5, mu=3, per=2, gate=1.0)
MOST_NEW_UNITS = 8


def vary(probe: Probe, settings: GuidedSettings, cap: int, first_key: int, rng: np.random.Generator) -> Genome:
    parent, surgery = probe.genome, Surgery(probe)
    n_nodes, n_known = len(parent.nodes), parent.n_inputs + len(parent.nodes)
    gains = probe.gains * rng.lognormal(0, V["noise"], probe.gains.shape)
    if not settings.uses("gradient_growth"):
        gains = (gains > 0) * rng.random(gains.shape)
    if parent.n_outputs == 2:
        gains[0] = 0  # only the difference of two logits matters
    most = 2 + V["frac"] * len(parent.links)
    n_links = int(np.exp(rng.uniform(-0.3, np.log(most + 1))))
    n_units = int(rng.integers(1, min(2 + n_nodes // 12, V["mu"]) + 1)) if rng.random() < V["unit"] else 0

    unit_gains = gains[:, n_known:-1]
    fan_out = int(rng.integers(1, 2 + min(parent.n_outputs // 3, 3)))
    best_targets = np.argsort(-unit_gains, axis=0)[:fan_out]
    units = np.argsort(-np.take_along_axis(unit_gains, best_targets, axis=0).sum(axis=0))[:n_units]
    sizes = [1 + len(probe.units[index].sources) + fan_out for index in units]
    room = min(n_links + sum(sizes), (cap - parent.n_outputs) // 2)

    if rng.random() < V["drop"]:
        weakest = surgery.weakest_unit(rng.lognormal(0, 1, n_nodes))
        if weakest is not None:
            surgery.remove_unit(weakest)
    threshold = rng.uniform(-2, V["thr"]) if rng.random() < V["prune"] else -np.inf
    _prune(surgery, threshold, int(most), cap - room, settings, rng)

    for key, (index, size) in enumerate(zip(units, sizes, strict=True), first_key):
        if surgery.n_elements + size <= cap:
            targets = best_targets[:, index]
            surgery.add_unit(index, key, targets[unit_gains[targets, index] > 0])
    _grow_links(surgery, (gains * (probe.gains > V["gate"] * np.log(gains.size)))[:, :n_known], min(n_links, cap - surgery.n_elements), V["per"])
    return surgery.genome()


def _prune(surgery: Surgery, threshold: float, most: int, limit: int, settings: GuidedSettings, rng: np.random.Generator) -> None:
    """Remove up to `most` links that cost less than `threshold`, and more until `limit` elements remain."""
    while True:
        costs = surgery.removal_costs()
        lowest = costs.min(initial=np.inf)
        if lowest == np.inf or (surgery.n_elements <= limit and (lowest >= threshold or most <= 0)):
            return
        guided = settings.uses("posterior_pruning")
        surgery.remove_link(int(costs.argmin() if guided else rng.choice(np.flatnonzero(costs < np.inf))))
        most -= 1


def _grow_links(surgery: Surgery, gains: np.ndarray, count: int, per: int) -> None:
    """The best links, but few per node: gains of links into one node overlap."""
    best = np.argsort(-gains, axis=1)[:, : max(per, 2 * count // len(gains))]
    scores = np.take_along_axis(gains, best, axis=1)
    for target, rank in zip(*np.unravel_index(np.argsort(-scores, axis=None), scores.shape), strict=True):
        if count <= 0 or scores[target, rank] <= 0:
            return
        count -= surgery.add_link(best[target, rank], target)
