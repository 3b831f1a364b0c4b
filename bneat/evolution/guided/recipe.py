"""The replaceable parts of `guided`, and what each name in the setting `without` puts in their place."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bneat.evolution.guided.candidates import Proposal, propose_products, propose_random, propose_thresholds
from bneat.evolution.guided.probe import Probe
from bneat.evolution.guided.pruning import Saliency, shuffled_saliency, snr_saliency
from bneat.evolution.guided.start import INITIAL_SIGMA
from bneat.genome.genes import RELU, TANH, Genome
from bneat.model.target import POWERS
from bneat.network.objective import CROSS_ENTROPY, LEARNED, NOISY_LABELS


def _equal_gains(probe: Probe) -> Probe:
    """As many links pass for significant as before, but at random places."""
    gains, possible = probe.gains.copy(), probe.gains > 0
    gains[possible] = np.random.default_rng(gains.size).permutation(gains[possible])
    return probe._replace(gains=gains)


def _redrawn(genome: Genome, rng: np.random.Generator) -> Genome:
    return genome._replace(
        mu=rng.normal(0, 0.3, len(genome.mu)), sigma=np.full(len(genome.mu), INITIAL_SIGMA), noise=-1.0
    )


@dataclass(frozen=True)
class Recipe:
    evens_skew: bool = True  # of the inputs
    powers: tuple[float, ...] = POWERS  # that tuning tries on a skewed target
    kl_weights: tuple[float, ...] = (0.3, 1.0, 0.1, 0.03)  # tuning starts from the first
    most_jitter: float = 1.0
    class_likelihood: int = NOISY_LABELS
    prior_std: float = LEARNED
    activations: tuple[int, ...] = (RELU, TANH)  # of first networks and random new nodes
    proposals: tuple[Proposal, ...] = (propose_random, propose_thresholds, propose_products)
    direct: Callable[[Probe], Probe] = lambda probe: probe
    inherit: Callable[[Genome, np.random.Generator], Genome] = lambda genome, _: genome
    saliency: Saliency = snr_saliency
    held_out_weight: float = 0.75  # in the fitness; the rest is on the bound
    most_folds: int = 2**31  # and so members
    calibrates: bool = True
    n_knots: int = 5  # of a regressor's noise against its prediction
    noise_elements: int = 40  # of the network that predicts a regressor's noise

    @classmethod
    def without(cls, ideas: tuple[str, ...]) -> "Recipe":
        recipe = cls()
        for idea in ideas:
            recipe = replace(recipe, **_ABLATIONS[idea])
        return recipe


_ABLATIONS: dict[str, dict[str, Any]] = {
    "held_out_selection": {"held_out_weight": 0.0},
    "ensemble": {"most_folds": 1},
    "split_search": {"proposals": (propose_random,)},
    "gradient_growth": {"direct": _equal_gains, "proposals": (propose_random,)},
    "tuning": {"kl_weights": (0.3,), "most_jitter": 0.0, "powers": (1.0,)},
    "row_noise": {"n_knots": 1, "noise_elements": 0},
    "calibration": {"calibrates": False},
    "transform": {"evens_skew": False, "powers": (1.0,)},
    "inheritance": {"inherit": _redrawn},
    "posterior_pruning": {"saliency": shuffled_saliency},
    "activation_gene": {"activations": (TANH,)},
    "learned_prior": {"prior_std": 1.0},
    "label_noise": {"class_likelihood": CROSS_ENTROPY},
    "jitter": {"most_jitter": 0.0},
    "tempering": {"kl_weights": (1.0,)},
    "racing": {},  # no longer a part of the method
}
