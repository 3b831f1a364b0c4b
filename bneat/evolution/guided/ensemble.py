"""How many members an ensemble gets, and which champions become its members."""

import numpy as np
from scipy.special import softmax

from bneat.evolution.guided.elbo import ElboTrainer
from bneat.evolution.guided.held_out import Fold, random_label_share
from bneat.genome.genes import Genome

# With fewer elements than this each, several members predict worse than one with all the elements.
_MEMBER_ELEMENTS, _MEMBER_ELEMENTS_PER_OUTPUT, _ROWS_PER_ELEMENT_OF_AN_OUTPUT = 100, 30, 400
_LEAST_DISAGREEMENT = 0.002  # as a share of the held-out loss; a champion that adds less only costs elements
_MOST_HARM = 0.1  # likewise


def n_members_for(cap: int, n_rows: int, n_outputs: int) -> int:
    by_outputs = _MEMBER_ELEMENTS + _MEMBER_ELEMENTS_PER_OUTPUT * n_outputs
    return max(1, cap // max(by_outputs, n_rows * n_outputs // _ROWS_PER_ELEMENT_OF_AN_OUTPUT))


def complementary(champions: list[Genome], folds: list[Fold], trainer: ElboTrainer, cap: int) -> list[Genome]:
    """Greedy ensemble selection, from the champion with the best bound on all rows, within the `cap`.

    Next comes the one with which the average has the lowest loss, unless it mostly repeats the members or
    makes the average clearly worse. Each row is a training row for all champions but one, which is why a
    small rise in the loss is no reason to stop.
    """
    if len(champions) == 1:
        return champions
    is_regressor = champions[0].n_outputs == 1
    table = np.array([np.concatenate([_answers(each, fold) for fold in folds]) for each in champions])
    weights = np.concatenate([fold.weights for fold in folds])

    def loss(answers: np.ndarray) -> float:
        return float((answers**2 if is_regressor else -np.log(answers)) @ weights)

    def joint_loss(chosen: list[int]) -> float:
        return loss(table[chosen].mean(axis=0))

    owners = np.repeat(np.arange(len(folds)), [len(fold.y) for fold in folds])
    held_out_loss = loss(table[owners, np.arange(len(owners))])
    chosen = [int(np.argmin([trainer.bound(each) for each in champions]))]
    constant = _constant_answers(np.concatenate([fold.y for fold in folds]), weights, is_regressor)
    on_own_folds = [loss(np.where(owners == at, own, constant)) for at, own in enumerate(table)]
    if np.median(on_own_folds) >= loss(constant):
        return [champions[chosen[0]]]  # most learned nothing, so more members would only cost elements
    sizes = np.array([each.n_elements() for each in champions])
    while options := [
        [*chosen, index]
        for index, size in enumerate(sizes)
        if index not in chosen and sizes[chosen].sum() + size <= cap
    ]:
        larger = min(options, key=joint_loss)
        apart = joint_loss(chosen) * len(chosen) + joint_loss(larger[-1:])
        disagreement, harm = apart - joint_loss(larger) * len(larger), joint_loss(larger) - joint_loss(chosen)
        if disagreement <= _LEAST_DISAGREEMENT * held_out_loss or harm > _MOST_HARM * held_out_loss:
            break
        chosen = larger
    return [champions[index] for index in chosen]


def _constant_answers(y: np.ndarray, weights: np.ndarray, is_regressor: bool) -> np.ndarray:
    """`_answers` of a model without inputs."""
    if is_regressor:
        return np.average(y, weights=weights) - y
    return np.bincount(y.astype(int), weights)[y.astype(int)] / weights.sum()


def _answers(genome: Genome, fold: Fold) -> np.ndarray:
    """A regressor's errors, or the probabilities of the right classes."""
    outputs, share = fold.outputs(genome), random_label_share([genome], fold.trainer.model) + 1e-9
    if genome.n_outputs == 1:
        return outputs[0].mean(axis=0, dtype=float) - fold.y
    right = softmax(outputs, axis=0).mean(axis=1, dtype=float)[fold.y.astype(int), np.arange(len(fold.y))]
    return (1 - share) * right + share / genome.n_outputs
