"""What the evidence bound cannot judge, settled by cross-validating a quick pilot network.

The bound always prefers less regularisation, and it cannot see whether the mean-field approximation
leaves predictions too sure or too unsure.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from bneat.evolution.guided.elbo import ElboTrainer, Regularisation
from bneat.evolution.guided.held_out import SHARPNESS_PRIOR, SHARPNESSES, summed_nll
from bneat.evolution.guided.pruning import PruningSchedule, train_and_prune
from bneat.evolution.guided.start import activations_for, layered_founder, widest_layer
from bneat.genome.genes import Genome
from bneat.settings.guided import GuidedSettings
from bneat.support.workers import OutOfTimeError, Workers

# Each ladder is climbed while the held-out NLL falls.
_LADDERS = ((1.0, (0.0, 0.15)), (0.3, (0.0, 0.15, 0.3, 0.5)))
_FOLDS, _FEWEST_ROWS, _ENOUGH_HELD_ROWS, _MOST_HELD_ROWS = 5, 20, 1200, 3000
# Jitter on the inputs moves a smooth target about as much, so it must stay well below the target's noise.
_MOST_JITTER_PER_NOISE = 0.4


class Tuning(NamedTuple):
    regularisation: Regularisation = Regularisation()
    sharpness: float = 1.0
    genome: Genome | None = None  # one of the pilot networks, should time allow no better


class FoldResult(NamedTuple):
    genome: Genome
    fitness: float
    losses: np.ndarray  # on the held-out fold, per sharpness


def tune_regularisation(
    x: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    settings: GuidedSettings,
    cap: int,
    rng: np.random.Generator,
    workers: Workers,
    passes: list[float],
) -> Tuning:
    """The best choice of those that time allows."""
    if len(y) < _FEWEST_ROWS:
        return Tuning()
    n_folds = min(_FOLDS, math.ceil(_ENOUGH_HELD_ROWS * _FOLDS / len(y)))
    folds = [np.arange(fold, len(y), _FOLDS)[:_MOST_HELD_ROWS] for fold in range(n_folds)]
    seeds, width = rng.integers(2**62, size=n_folds), max(2, round(0.6 * widest_layer(cap, len(y))))

    @cache
    def flight(regularisation: Regularisation, activation: int, fold: int) -> FoldResult:
        held, (stream, jitters) = folds[fold], np.random.default_rng(seeds[fold]).spawn(2)
        rest = np.delete(x, held, axis=0), np.delete(y, held)
        trainer = ElboTrainer.of(*rest, n_classes, settings, regularisation, jitters, passes)
        founder = layered_founder(trainer, max(n_classes, 1), [width], activation, stream)
        n_steps = trainer.scaled_steps(settings.training_steps * (3 + min(len(y) // 1000, 3)))
        genome = train_and_prune(founder, trainer, PruningSchedule(cap, n_steps), stream, workers)
        workers.check()
        losses = summed_nll(genome, trainer.objective.likelihood, x[held], y[held], SHARPNESSES)
        return FoldResult(genome, trainer.fitness(genome, 0), losses)

    best, lowest = Tuning(), math.inf
    try:
        # The bound can judge the activation, and the rest is tried with the best one.
        activations = sorted(set(activations_for(settings)))
        trials = workers.map(lambda each: flight(Regularisation(), each, 0).fitness, activations)
        activation = activations[int(np.argmax(trials))]
        for kl_weight, jitters in _LADDERS if settings.uses("tempering") else [(1.0, _LADDERS[1][1])]:
            previous, most_jitter = math.inf, math.inf if settings.uses("jitter") else 0.0
            for jitter in jitters:
                if jitter > most_jitter:
                    break
                choice = Regularisation(kl_weight, jitter)
                flights = workers.map(flight, [choice] * n_folds, [activation] * n_folds, range(n_folds))
                losses, genome = sum((each.losses for each in flights), SHARPNESS_PRIOR), flights[0].genome
                if losses.min() < lowest:
                    best, lowest = Tuning(choice, float(SHARPNESSES[losses.argmin()]), genome), losses.min()
                if losses.min() > previous + 3:  # more than the noise between pilots
                    break
                previous = losses.min()
                if not n_classes:
                    most_jitter = min(most_jitter, _MOST_JITTER_PER_NOISE * math.exp(genome.noise))
    except OutOfTimeError:
        pass
    except KeyboardInterrupt:
        workers.interrupted = True
    return best if settings.uses("calibration") else best._replace(sharpness=1.0)
