"""Fine-tuning of several genomes at once, with Adam and early stopping on the card."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from bneat.genome.genes import Genome
from bneat.network.cpu.descent import FINE_TUNING_RATE, Adam
from bneat.network.cuda.compilation import configured, device_function, exact_kernel
from bneat.network.cuda.kernels import DeviceRows
from bneat.network.cuda.launching import DevicePopulation
from bneat.network.cuda.packing import unpack
from bneat.network.cuda.passes import ZERO
from bneat.network.objective import Objective

EPOCHS_PER_WAIT = 50  # the host queues this many before it looks at the clock and at who has stopped
UPDATE_THREADS = 256
_FIRST_FORGET, _EPSILON, _TINY = map(np.float32, (0.1, 1e-8, 1e-16))
_BEST = np.dtype([("loss", "f4"), ("epoch", "i4")], align=True)


class Rule(NamedTuple):
    """What is the same in every epoch."""

    epochs: int
    patience: int
    weight_decay: np.float32
    second_forget: np.float32
    min_log_sigma: np.float32
    max_log_sigma: np.float32


class Progress(NamedTuple):
    moments: Any  # (genes, μ or log σ, first or second)
    best_values: Any  # (genes, μ or log σ)
    best: Any  # per genome: its lowest validation loss, and that epoch


@device_function
def _adam_move(slope: Any, moments: Any, rule: Rule, rate: Any, unbias: Any) -> Any:
    slope += _TINY
    moments[0] += _FIRST_FORGET * (slope - moments[0])
    moments[1] += rule.second_forget * (slope * slope - moments[1])
    return rate * moments[0] / (math.sqrt(moments[1] * unbias) + _EPSILON)


@exact_kernel
def end_epoch(
    genomes: Any,
    genes: Any,
    losses: Any,
    gradients: Any,
    progress: Progress,
    rule: Rule,
    epoch: int,
    rate: np.float32,
    unbias: np.float32,
) -> None:
    """A thread block per genome: keep its values if they are its best, then stop it or take a step."""
    genome, best = genomes[cuda.blockIdx.x], progress.best[cuda.blockIdx.x]
    if not genome["active"]:
        return
    loss = ZERO
    for worker in range(losses.shape[1]):
        loss += losses[cuda.blockIdx.x, worker]
    improved = loss < best["loss"]
    stops = epoch == rule.epochs or (not improved and epoch == best["epoch"] + rule.patience)
    cuda.syncthreads()  # every thread has read what the first one now changes
    if cuda.threadIdx.x == 0:
        genome["active"] = not stops
        if improved:
            best["loss"] = loss
            best["epoch"] = epoch
    for at in range(np.int64(genome["biases"]) + cuda.threadIdx.x, np.int64(genome["stop"]), cuda.blockDim.x):
        gene = genes[at]
        if improved:
            progress.best_values[at, 0] = gene["mu"]
            progress.best_values[at, 1] = gene["log_sigma"]
        by_mu, by_log_sigma = rule.weight_decay * gene["mu"], ZERO
        for worker in range(len(gradients)):
            by_mu += gradients[worker, at, 0]
            by_log_sigma += gradients[worker, at, 1]
        gene["mu"] -= _adam_move(by_mu, progress.moments[at, 0], rule, rate, unbias)
        log_sigma = gene["log_sigma"] - _adam_move(by_log_sigma, progress.moments[at, 1], rule, rate, unbias)
        gene["log_sigma"] = min(max(log_sigma, rule.min_log_sigma), rule.max_log_sigma)
        gene["variance"] = math.exp(gene["log_sigma"] + gene["log_sigma"])


def fine_tune(
    genomes: list[Genome],
    fit: DeviceRows,
    validation: DeviceRows,
    objective: Objective,
    epochs: int,
    patience: int,
    adam: Adam,
    seed: int,
    should_stop: Callable[[], bool],
) -> list[Genome]:
    """`cpu.descent.fine_tune` for all of `genomes` together."""
    population = DevicePopulation(genomes)
    host, device = population.host, population.device
    validate, losses = population.losses(validation, objective)
    differentiate, gradients = population.gradients(fit, objective)
    progress = Progress(
        cuda.to_device(np.zeros((len(host.genes), 2, 2), np.float32)),
        cuda.to_device(np.column_stack([host.genes["mu"], host.genes["log_sigma"]])),
        cuda.to_device(np.array([(np.inf, 0)] * len(genomes), _BEST)),
    )
    limits = (adam.weight_decay, 1 - adam.second_decay, math.log(adam.min_sigma), math.log(adam.max_sigma))
    rule = Rule._make([epochs, patience, *np.array(limits, np.float32)])
    update = configured(end_epoch, len(genomes), UPDATE_THREADS)
    for epoch in range(epochs + 1):
        step = epoch + 1
        rate = np.float32(FINE_TUNING_RATE / (1 - 0.9**step))
        unbias = np.float32(1 / (1 - adam.second_decay**step))
        validate(seed)
        differentiate(_as_int64(seed + step * 0x1D8E4E27C47D124F))
        update(device.genomes, device.genes, losses, gradients, progress, rule, epoch, rate, unbias)
        if epoch % EPOCHS_PER_WAIT == 0 and (
            should_stop() or not device.genomes.copy_to_host()["active"].any()
        ):
            break
    return unpack(genomes, host, progress.best_values.copy_to_host())


def _as_int64(number: int) -> int:
    """Wrapped round, as the CPU's arithmetic does."""
    return (number + 2**63) % 2**64 - 2**63
