"""The exact posterior over a fixed topology's weights, sampled by Hamiltonian Monte Carlo."""

from typing import NamedTuple

import mici
import numpy as np

from bneat.genome.genes import Genome
from bneat.network.cpu import kernel
from bneat.network.cpu.sampling import sample_in_chunks
from bneat.network.objective import Objective, Rows

_MOST_DOUBLINGS = 8  # of a trajectory: at most 255 gradients a draw
_START_SPREAD = 0.5  # of the prior's: the chains start apart, and none from the variational fit


class Draws(NamedTuple):
    weights: np.ndarray  # (chains, draws, genes)
    divergences: int


def sample_posterior(
    genome: Genome,
    rows: Rows,
    likelihood: int,
    data_weight: float,
    rng: np.random.Generator,
    *,
    chains: int,
    warm_up: int,
    draws: int,
) -> Draws:
    """Dynamic HMC on the prior N(0, 1) times exp(−`data_weight` × the kernel's mean data term)."""
    plain, n_genes = genome._replace(sigma=0 * genome.sigma), len(genome.mu)
    theta, objective = kernel.pack(plain), Objective(likelihood)

    def gradient_and_potential(weights: np.ndarray) -> tuple[np.ndarray, float]:
        theta[0, :n_genes] = weights
        loss, gradient = kernel.loss_and_gradient(plain, theta, rows, objective, 0, True)
        return data_weight * gradient[0, :n_genes] + weights, data_weight * loss + weights @ weights / 2

    system = mici.systems.EuclideanMetricSystem(
        lambda weights: gradient_and_potential(weights)[1], grad_neg_log_dens=gradient_and_potential
    )
    sampler = mici.samplers.DynamicMultinomialHMC(
        system, mici.integrators.LeapfrogIntegrator(system), rng, max_tree_depth=_MOST_DOUBLINGS
    )
    _, traces, statistics = sampler.sample_chains(
        warm_up,
        draws,
        list(_START_SPREAD * rng.standard_normal((chains, n_genes))),
        adapters=[mici.adapters.DualAveragingStepSizeAdapter(), mici.adapters.OnlineVarianceMetricAdapter()],
        trace_funcs=[lambda state: {"weights": state.pos}],
        display_progress=False,
    )
    return Draws(np.array(traces["weights"]), int(np.sum(statistics["diverging"])))


def outputs_of(genome: Genome, weights: np.ndarray, x: np.ndarray, softmax: bool) -> np.ndarray:
    """(rows, outputs, draws), chain after chain."""
    plain, no_noise = genome._replace(sigma=0 * genome.sigma), np.zeros((len(genome.nodes), 1))
    networks = (plain._replace(mu=draw) for draw in weights.reshape(-1, len(genome.mu)))
    return np.dstack([np.vstack(list(sample_in_chunks(each, x, no_noise, softmax))) for each in networks])
