"""What the evidence bound cannot judge, settled by cross-validating quick networks before the search.

The bound always prefers less regularisation, and it cannot compare two scales of the target by their RMSE.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.stats import skew

from bneat.evolution.guided.elbo import Regularisation
from bneat.evolution.guided.held_out import FEWEST_ROWS, Fold
from bneat.evolution.guided.pruning import PruningSchedule, train_and_prune
from bneat.evolution.guided.start import layered_network, widest_layer
from bneat.evolution.guided.task import Task
from bneat.genome.genes import Genome
from bneat.support.workers import OutOfTimeError, Workers

_SHARE, _MOST_FOLDS, _ENOUGH_HELD_ROWS = 0.2, 5, 2000
_STEPS = 2  # times `training_steps`
_SMALLEST_SIZE = 150  # smaller quick networks differ more by luck than by the choice
_SKEWED = 0.5
_JITTERS = ((0.15, 0.3), (0.3, 0.15), (0.5, 0.1))  # each with the KL weight that suits it
_NOISE = 0.02  # of the loss: a ladder is left when it rises by more
_SIZE_GAIN = 0.03  # of the NLL or RMSE: what the larger size must gain over the smaller


class Choice(NamedTuple):
    regularisation: Regularisation
    power: float  # of a regressor's target
    size: int  # the cap on each member


class Tuning(NamedTuple):
    choice: Choice
    genome: Genome | None = None  # one of the quick networks, should time allow no better


def tune(
    task: Task,
    n_members: int,
    sizes: tuple[int, int],
    training_steps: int,
    rng: np.random.Generator,
    workers: Workers,
) -> Tuning:
    """The best choice of those that time allows. `sizes` are a small and the largest cap on a member."""
    kl_weight, (small, largest), n_rows = task.recipe.kl_weights[0], sizes, len(task.y)
    if n_rows < FEWEST_ROWS:
        # Too few rows to judge by. A regressor takes the true bound, or its intervals would be too narrow.
        # At that weight, the prior would let a classifier learn nothing.
        light = kl_weight * (n_rows / FEWEST_ROWS) ** 2
        return Tuning(Choice(Regularisation(light if task.n_classes else 1.0), 1.0, small))
    seeds = rng.integers(2**62, size=min(_MOST_FOLDS, math.ceil(_ENOUGH_HELD_ROWS / _SHARE / n_rows)))
    trials = _Trials(task, n_members, seeds, training_steps, workers)
    first, recipe = Regularisation(kl_weight), task.recipe
    stronger = [Regularisation(each) for each in recipe.kl_weights if each > kl_weight]
    weaker = [Regularisation(each) for each in recipe.kl_weights if each < kl_weight]
    jittered = [
        Regularisation(max(weight, min(recipe.kl_weights)), jitter)
        for jitter, weight in _JITTERS
        if jitter <= recipe.most_jitter
    ]
    best = Choice(first, 1.0, max(largest, _SMALLEST_SIZE))
    try:
        if _is_skewed(task):
            best = trials.best_of([best._replace(power=power) for power in recipe.powers])
        for steps in (stronger, jittered, weaker):
            if steps and (steps is not weaker or best.regularisation == first):
                ladder = [best._replace(regularisation=each) for each in (first, *steps)]
                best = min(best, trials.best_of(ladder), key=trials.loss)
        if small < largest and trials.loss(best._replace(size=small)) <= (1 + _SIZE_GAIN) * trials.loss(best):
            best = best._replace(size=small)
    except OutOfTimeError:
        pass
    except KeyboardInterrupt:
        workers.interrupted = True
    return Tuning(best._replace(size=min(best.size, largest)), trials.genomes.get(best))


def _is_skewed(task: Task) -> bool:
    """Whether the target is a quantity that a root or a logarithm might even out."""
    y = task.y
    return bool(
        not task.n_classes and y.min() >= 0 and np.ptp(y) > 1e-9 * y.max() and skew(y / y.max()) > _SKEWED
    )


@dataclass(frozen=True)
class _Trials:
    task: Task
    n_members: int
    seeds: np.ndarray  # one per fold, the same for every choice
    training_steps: int
    workers: Workers
    losses: dict[Choice, float] = field(default_factory=dict)
    genomes: dict[Choice, Genome] = field(default_factory=dict)

    def best_of(self, ladder: list[Choice]) -> Choice:
        """Of choices that go ever further in one direction, tried until the loss rises."""
        best = ladder[0]
        for choice in ladder[1:]:
            best = min(best, choice, key=self.loss)
            if self.loss(choice) > (1 + _NOISE) * self.loss(best):
                break
        return best

    def loss(self, choice: Choice) -> float:
        """The held-out NLL or RMSE that an ensemble would have."""
        if choice not in self.losses:
            results = self.workers.map(lambda index: self._on_fold(choice, index), range(len(self.seeds)))
            mean = float(np.mean([loss for loss, _ in results]))
            self.genomes[choice] = results[0][1]
            self.losses[choice] = mean if self.task.n_classes else math.sqrt(mean)
        return self.losses[choice]

    def _on_fold(self, choice: Choice, index: int) -> tuple[float, Genome]:
        """An ensemble bears less regularisation than one network, so a pair of networks is tried."""
        task, rng = self.task, np.random.default_rng(self.seeds[index])
        fold = Fold.of(task.trainer(choice.regularisation, choice.power), index, _SHARE)
        width = max(2, round(0.5 * widest_layer(choice.size, len(task.y))))
        schedule = PruningSchedule(choice.size, fold.trainer.scaled_steps(_STEPS * self.training_steps))
        pair = []
        for widths in ([width, width // 2 + 1], [width])[: self.n_members]:
            dense = layered_network(fold.trainer, task.n_outputs, widths, task.recipe.activations[0], rng)
            pair.append(train_and_prune(dense, fold.trainer, schedule, rng, self.workers))
        self.workers.check()
        if task.n_classes:
            return fold.nll(*pair), pair[0]
        mean = fold.outputs(*pair)[0].mean(axis=0, dtype=float)
        variance = np.average((mean - fold.y) ** 2, weights=fold.weights)
        errors = task.target(choice.power).expectation(mean, variance) - task.y[fold.span]
        return float(np.average((errors / task.target(1.0).scale) ** 2, weights=fold.weights)), pair[0]
