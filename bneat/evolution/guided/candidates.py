"""Hidden nodes that a genome might gain: random ones, and those that its residuals point to."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bneat.genome.genes import RELU, SQUARE, STEEPNESS, TANH, THRESHOLD, Genome
from bneat.network.cpu.splits import N_RESIDUALS, best_splits

_N_RANDOM, _N_THRESHOLDS, _N_RULES, _N_PRODUCTS = 20, 10, 6, 4
MOST_CANDIDATES = _N_RANDOM + 2 * _N_THRESHOLDS + 2 * _N_RULES + _N_PRODUCTS
_FAN_INS = (1, 2, 2, 3, 4, 8)
_MOST_SEARCHED_INPUTS, _MOST_FACTORS = 64, 32
_RAMP_SHARES = (0.001, 0.04)  # of the rows, on either side of a cut, over which a new threshold rises
_THRESHOLD_WEIGHTS = (0.2, 6.0)
_RULE_WEIGHT = 0.25
_FUNCTIONS: dict[int, Callable[[np.ndarray], np.ndarray]] = {
    TANH: np.tanh,
    RELU: lambda z: np.maximum(z, 0),
    THRESHOLD: lambda z: 0.5 + 0.5 * np.tanh(STEEPNESS * z),
    SQUARE: np.square,
}


class Unit(NamedTuple):
    """A hidden node that is not in the genome yet. It may read earlier candidates."""

    columns: np.ndarray
    weights: np.ndarray
    bias: float
    activation: int


class Candidates:
    """Columns stand for sources: the inputs, then the nodes, then the candidates."""

    def __init__(
        self,
        genome: Genome,
        sources: np.ndarray,
        slopes: np.ndarray,
        curvatures: np.ndarray,
        activations: tuple[int, ...],
        rng: np.random.Generator,
    ) -> None:
        """`sources` (columns, rows) has room for the candidates' values. The next two are (nodes, rows)."""
        self.genome, self.sources, self.slopes, self.rng = genome, sources, slopes, rng
        self.curvatures = curvatures
        self.activations = activations  # that random nodes draw from
        self.n_known = genome.n_inputs + len(genome.nodes)
        self.units: list[Unit] = []
        # Inputs are drawn half by how much they are in use already, and hidden nodes seldom.
        uses = np.bincount(source_columns(genome), minlength=self.n_known).astype(float)
        uses[genome.n_inputs :] = np.minimum(uses[genome.n_inputs :], 0.5)
        uses[: genome.n_inputs] += (uses.sum() + 1) / genome.n_inputs
        self.chances = uses / uses.sum()
        self.outputs = np.arange(genome.n_outputs == 2, genome.n_outputs)  # the first of two has no links

    def add(self, columns: list[int] | np.ndarray, weights: list | np.ndarray, bias: float, code: int) -> int:
        """Returns the new candidate's column."""
        unit = Unit(np.array(columns), np.array(weights, np.float32), float(bias), code)
        column = self.n_known + len(self.units)
        self.sources[column] = _FUNCTIONS[code](unit.weights @ self.sources[unit.columns] + unit.bias)
        self.units.append(unit)
        return column

    def draw_sources(self, count: int, among: int) -> np.ndarray:
        chances = self.chances[:among]
        count = min(count, int(np.count_nonzero(chances)))
        return self.rng.choice(among, count, replace=False, p=chances / chances.sum())


Proposal = Callable[[Candidates], None]


def source_columns(genome: Genome) -> np.ndarray:
    """The column that each link starts at."""
    slots = genome.wiring().slots
    return np.where(genome.links[:, 0] < 0, slots, genome.n_inputs + slots)


def n_cuts(genome: Genome) -> int:
    """How many threshold nodes have a single source."""
    return int(np.sum((genome.activations == THRESHOLD) & (np.diff(genome.wiring().first) == 1)))


def propose_random(pool: Candidates) -> None:
    """Sparse nodes, each curving at a training row."""
    rng = pool.rng
    for picked in rng.choice(pool.n_known, (_N_RANDOM, max(_FAN_INS)), p=pool.chances):
        chosen = np.unique(picked[: _FAN_INS[rng.integers(len(_FAN_INS))]])
        weights = rng.standard_normal(len(chosen), np.float32)
        z = weights @ pool.sources[chosen]
        scale = rng.uniform(0.7, 2) / max(float(z.std()), 0.3)
        activation = pool.activations[rng.integers(len(pool.activations))]
        pool.add(chosen, scale * weights, -scale * float(z[rng.integers(len(z))]), activation)


def propose_products(pool: Candidates) -> None:
    """(a ± b)², which holds the product ab, for the pairs whose product an output lacks most."""
    columns = pool.draw_sources(_MOST_FACTORS, pool.n_known)
    values, output = pool.sources[columns], pool.rng.choice(pool.outputs)
    mean, scale = values.mean(axis=1), 0.5 / np.maximum(values.std(axis=1), 0.3)
    factors = (values - mean[:, None]) * scale[:, None]
    gradients = (factors * pool.slopes[output]) @ factors.T
    gains = np.triu(gradients**2 / ((factors**2 * pool.curvatures[output]) @ (factors**2).T + 1), 1)
    for pair in _best_cells(gains, _N_PRODUCTS):
        weights = scale[pair] * [1, pool.rng.choice([-1, 1])]
        pool.add(columns[pair], weights, -weights @ mean[pair], SQUARE)


def propose_thresholds(pool: Candidates) -> None:
    """Steps and hinges at the best splits of the residuals, and rules that join two steps."""
    genome, rng, search = pool.genome, pool.rng, _SplitSearch(pool)
    hidden = rng.permutation(np.arange(genome.n_outputs, len(genome.nodes)))
    nodes = np.concatenate([rng.permutation(pool.outputs), hidden])[:N_RESIDUALS]
    steps = []
    for index, _, rank in search.best(pool.slopes[nodes], pool.curvatures[nodes], _N_THRESHOLDS):
        steps.append(search.step(index, rank))
        if not search.is_binary[index]:
            side = rng.choice([-1, 1])
            pool.add([search.inputs[index]], [side], -side * search.cut(index, rank), RELU)
    present = genome.n_inputs + np.flatnonzero(genome.activations == THRESHOLD)
    conditions = [*steps[:3], *rng.permutation(present)[:4], *steps[3:]][: N_RESIDUALS // 2]
    if conditions:
        _propose_rules(pool, search, conditions)


def _propose_rules(pool: Candidates, search: "_SplitSearch", conditions: list[int]) -> None:
    """Split an output's residuals again on each side of each condition, as a tree's second level would."""
    is_high = _is_high(pool.sources[conditions])
    outputs, inside = (
        np.tile(pool.rng.choice(pool.outputs, len(conditions)), 2),
        np.vstack([is_high, ~is_high]),
    )
    # What the conditions explain alone is taken out, or every rule would only repeat the best of them.
    design, residuals = np.vstack([is_high, np.ones(is_high.shape[1])]), {}
    for output in set(outputs):
        weighted = design * pool.curvatures[output]
        step = np.linalg.solve(weighted @ design.T + np.eye(len(design)), design @ pool.slopes[output])
        residuals[output] = pool.slopes[output] - step @ weighted
    slopes = np.array([residuals[output] for output in outputs]) * inside
    for index, which, rank in search.best(slopes, pool.curvatures[outputs] * inside, _N_RULES):
        columns = [conditions[which % len(conditions)], search.step(index, rank)]
        if columns[0] != columns[1]:
            _add_rule(pool, columns, outputs[which])


def _add_rule(pool: Candidates, columns: list[int], output: int) -> None:
    """A node that is 1 in the quadrant of two steps where the output is furthest off, and else 0."""
    values = pool.sources[columns]
    quadrants = np.array([1, 2]) @ _is_high(values)
    slopes, curvatures = (np.bincount(quadrants, each[output], 4) for each in (pool.slopes, pool.curvatures))
    best = np.argmax(slopes**2 / (curvatures + 1))
    low, high = values.min(axis=1), values.max(axis=1)
    weights = _RULE_WEIGHT * np.where([best % 2, best // 2], 1, -1) / np.maximum(high - low, 0.5)
    pool.add(columns, weights, -weights @ (low + high) / 2 - _RULE_WEIGHT / 2, THRESHOLD)


def _is_high(steps: np.ndarray) -> np.ndarray:
    return 2 * steps > steps.min(axis=1, keepdims=True) + steps.max(axis=1, keepdims=True)


class _SplitSearch:
    def __init__(self, pool: Candidates) -> None:
        self.pool, self.inputs = pool, pool.draw_sources(_MOST_SEARCHED_INPUTS, pool.genome.n_inputs)
        self.order = np.argsort(pool.sources[self.inputs], axis=1)
        self.values = np.take_along_axis(pool.sources[self.inputs], self.order, axis=1)
        self.is_binary = np.count_nonzero(np.diff(self.values), axis=1) <= 1

    def best(self, slopes: np.ndarray, curvatures: np.ndarray, count: int) -> list[tuple[int, int, int]]:
        """The best splits, each as an index into `inputs`, one into `slopes`, and the rows below it."""
        by_row = np.zeros((2, slopes.shape[1], N_RESIDUALS), np.float32)
        by_row[:, :, : len(slopes)] = slopes.T, curvatures.T
        ridge = 2 * by_row[1].mean(axis=0) + np.float32(1e-6)
        gains, ranks = best_splits(self.values, self.order, by_row[0], by_row[1], ridge)
        cells = _best_cells(gains, 3 * count).tolist()
        distinct = {(index, int(ranks[index, which])): which for index, which in reversed(cells)}
        splits = [(index, which, int(ranks[index, which])) for index, which in cells]
        return [each for each in splits if distinct[each[0], each[2]] == each[1]][:count]

    def cut(self, index: int, rank: int) -> float:
        return float(self.values[index, rank - 1 : rank + 1].mean())

    def step(self, index: int, rank: int) -> int:
        """The column of a step at this split. An input of two values is one already."""
        if self.is_binary[index]:
            return int(self.inputs[index])
        values = self.values[index]
        reach = int(len(values) * np.exp(self.pool.rng.uniform(*np.log(_RAMP_SHARES))))
        width = float(values[min(rank + reach, len(values) - 1)] - values[max(rank - 1 - reach, 0)])
        weight = np.clip(3 / (STEEPNESS * width), *_THRESHOLD_WEIGHTS)
        return self.pool.add([self.inputs[index]], [weight], -weight * self.cut(index, rank), THRESHOLD)


def _best_cells(gains: np.ndarray, count: int) -> np.ndarray:
    """The (row, column) of the highest gains above 0, best first."""
    flat = np.argsort(-gains, axis=None, kind="stable")[:count]
    return np.column_stack(np.unravel_index(flat[gains.flat[flat] > 0], gains.shape))
