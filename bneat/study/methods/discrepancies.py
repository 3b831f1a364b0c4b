"""Where the thesis author's code differs from the thesis, as changes to B-NEAT's operators.

docs/method.md says what each switch stands for.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from bneat.evolution.speciation import SpeciationRule, distances, speciate
from bneat.evolution.thesis.operators import ThesisOperators
from bneat.genome.batch import Batch, genome_at
from bneat.genome.genes import Genome
from bneat.network.backend import Backend, FineTuning
from bneat.network.objective import SQUASHED, Objective, Rows
from bneat.supervised.interface import TrainingData
from bneat.support.workers import Workers

_ABSENT_SIGMA = 0.001  # an absent link is charged as a weight of mean 0 with the initial σ


def for_search(operators: ThesisOperators, switches: dict[str, Any], data: TrainingData) -> ThesisOperators:
    operators = _with_loss(operators, switches, data)
    if switches.get("evolve_on_validation"):
        return replace(operators, fit=Rows.of(*data.scaled().all_rows()))
    return operators


def for_fine_tuning(
    operators: ThesisOperators, switches: dict[str, Any], data: TrainingData
) -> ThesisOperators:
    operators = _with_loss(operators, switches, data)
    if switches.get("kl_without_gradient"):
        operators = _KlWithoutGradient(**vars(operators))
    if switches.get("clean_finetune") and data.clean_labels:
        rows = data.scaled()
        fit, validation = map(Rows.of, (rows.x_fit, rows.x_validation), data.clean_labels)
        return replace(operators, fit=fit, validation=validation)
    return operators


def speciation_for(switches: dict[str, Any]) -> SpeciationRule:
    return partial(speciate, measure=added_distances) if switches.get("added_distance") else speciate


def _with_loss(operators: ThesisOperators, switches: dict[str, Any], data: TrainingData) -> ThesisOperators:
    objective = operators.objective._replace(shared_noise=bool(switches.get("shared_noise")))
    if switches.get("untempered") and not operators.settings.fix_std:
        objective = objective._replace(beta=1 / len(data.y_fit))
    if switches.get("squashed") and data.n_classes:
        objective = objective._replace(likelihood=SQUASHED)
    if switches.get("kl_on_absent_links"):
        operators = replace(operators, backend=_ChargingAbsentLinks(operators.backend))
    return replace(operators, objective=objective)


def added_distances(genes: Batch, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Matching genes' values are added: that is the usual distance to a genome with its signs turned."""
    genomes = [genome_at(genes, index) for index in range(len(genes.noises))]
    turned = [genome._replace(mu=-genome.mu, sigma=-genome.sigma) for genome in genomes]
    return distances(Batch.of(genomes + turned), these, those + len(genomes))


def count_absent_links(genome: Genome) -> int:
    """The empty cells, if the nodes of each depth share one weight matrix over all their sources."""
    depths = genome.depths()
    depths[: genome.n_outputs] = depths.max()
    layers = depths[np.searchsorted(genome.nodes, genome.links[:, 1])]
    sources = np.unique(np.column_stack([layers, genome.links[:, 0]])[layers > 0], axis=0)
    return int(np.bincount(depths)[sources[:, 0]].sum() - np.count_nonzero(layers))


@dataclass(frozen=True)
class _ChargingAbsentLinks:
    backend: Backend

    def losses(
        self, genomes: list[Genome], rows: Rows, objective: Objective, seed: int, workers: Workers
    ) -> np.ndarray:
        kl_per_link = (_ABSENT_SIGMA**2 - 1) / 2 - math.log(_ABSENT_SIGMA)
        charges = objective.beta * kl_per_link * np.array([count_absent_links(each) for each in genomes])
        return self.backend.losses(genomes, rows, objective, seed, workers) + charges

    def __getattr__(self, name: str) -> Any:
        return getattr(self.backend, name)  # the charge has no gradient, so training is as usual


class _KlWithoutGradient(ThesisOperators):
    @property
    def fine_tuning(self) -> FineTuning:
        usual = super().fine_tuning
        return usual._replace(objective=usual.objective._replace(beta=0.0))
