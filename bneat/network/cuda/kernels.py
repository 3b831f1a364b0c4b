"""The losses of a whole population in one launch, and its gradients in another.

The grid is (genomes, workers), and a thread block has a thread for each of 64 rows. A job is one
block of rows with one group of samples; a worker takes every so-manieth job and writes its own partial
sum. No sum uses atomics, so results repeat exactly.

The host spends microseconds on each argument of a launch, and more on a tuple, which would add up to
most of an epoch. So kernels take few arrays, and their settings as one record on the card.
"""

import math
from typing import Any

import numpy as np
from numba import cuda, float32

from bneat.network.cpu.simd import LANES
from bneat.network.cuda import likelihoods, passes
from bneat.network.cuda.compilation import device_function, kernel
from bneat.network.cuda.packing import Packed, record_type
from bneat.network.cuda.passes import GRADIENT_STRIDE, HALF, ONE, TWO, ZERO, Network
from bneat.network.objective import POOL_SIZE, SQUASHED

# The rows are one array: the normals, and then for each block its targets, its weights and its inputs.
NORMALS_SIZE = POOL_SIZE + LANES
_WEIGHT, _INPUTS = LANES, 2 * LANES

# An `objective.Objective`, the size of the rows, and how the work is divided: `n_groups` of samples, a
# node's `stride` in the scratch space, and how much of that space is in shared memory.
TASK = record_type(
    int64="likelihood n_samples shared_noise n_rows n_inputs n_outputs n_groups stride shared_size",
    float32="beta prior_mean prior_variance total_weight",
)


@device_function
def _division(net: Network, task: Any) -> Any:
    """A genome's samples, their groups, its jobs, and the factor that turns a sum into a mean."""
    n_samples = task["n_samples"] if net.bayesian else 1
    n_groups = min(task["n_groups"], n_samples)
    n_jobs = (task["n_rows"] + LANES - 1) // LANES * n_groups
    return n_samples, n_groups, n_jobs, ONE / (task["total_weight"] * np.float32(n_samples))


@device_function
def _network(population: Packed, task: Any, scratch: Any, origin: int, stride: int) -> Network:
    genome = population.genomes[cuda.blockIdx.x]
    return Network(
        population.nodes,
        population.genes,
        np.int64(genome["first_node"]),
        np.int64(genome["n_nodes"]),
        np.int64(genome["biases"]),
        genome["bayesian"] != 0,
        task["shared_noise"] != 0,
        scratch,
        origin + cuda.threadIdx.x,
        stride,
    )


@device_function
def _own_scratch(population: Packed, stride: int) -> int:
    """Where this thread block's scratch space starts in the card's memory."""
    first_node = np.int64(population.genomes[cuda.blockIdx.x]["first_node"])
    return (cuda.blockIdx.y * len(population.nodes) + first_node) * stride


@device_function
def _block_start(task: Any, block: int) -> int:
    return NORMALS_SIZE + block * (_INPUTS + task["n_inputs"] * LANES)


@device_function
def _begin_row(net: Network, rows: Any, task: Any, seed: int, block: int, n_samples: int) -> None:
    lane = cuda.threadIdx.x
    passes.begin_row(net, rows, _block_start(task, block) + _INPUTS + lane)
    if task["likelihood"] == SQUASHED:
        for sample in range(n_samples):
            passes.forward(net, rows, seed, block, lane, sample, False)
            likelihoods.add_to_average(net, task["n_outputs"], sample, n_samples)


@device_function
def _data_term(net: Network, rows: Any, task: Any, seed: int) -> Any:
    """This thread's share."""
    n_samples, n_groups, n_jobs, scale = _division(net, task)
    lane, total = cuda.threadIdx.x, ZERO
    for job in range(cuda.blockIdx.y, n_jobs, cuda.gridDim.y):
        block = job // n_groups
        row = _block_start(task, block) + lane
        if block * LANES + lane < task["n_rows"]:
            _begin_row(net, rows, task, seed, block, n_samples)
            y, loss = rows[row], ZERO
            for sample in range(job % n_groups, n_samples, n_groups):
                if task["likelihood"] != SQUASHED:
                    passes.forward(net, rows, seed, block, lane, sample, False)
                loss += likelihoods.row_loss(net, task["likelihood"], task["n_outputs"], y)
            total += loss * rows[row + _WEIGHT]
    return total * scale


@device_function
def _weighted_kl(genome: Any, genes: Any, task: Any) -> Any:
    """This thread's share."""
    total, log_prior_variance = ZERO, math.log(task["prior_variance"])
    for at in range(np.int64(genome["biases"]) + cuda.threadIdx.x, np.int64(genome["stop"]), LANES):
        offset = genes[at]["mu"] - task["prior_mean"]
        squares = (offset * offset + genes[at]["variance"]) / task["prior_variance"]
        total += HALF * (squares - ONE + log_prior_variance) - genes[at]["log_sigma"]
    return task["beta"] * total


@kernel
def losses(
    genomes: Any, nodes: Any, genes: Any, rows: Any, tasks: Any, scratch: Any, out: Any, seed: int
) -> None:
    """`out` is (genomes, workers), and each of its rows sums to a loss."""
    population, task = Packed(genomes, nodes, genes), tasks[0]
    genome = population.genomes[cuda.blockIdx.x]
    if not genome["active"]:
        return
    shared, totals = cuda.shared.array(0, float32), cuda.shared.array(LANES, float32)
    # A call for each, so that the compiler knows which kind of memory it addresses.
    if genome["n_nodes"] * task["stride"] <= task["shared_size"]:
        total = _data_term(_network(population, task, shared, 0, task["stride"]), rows, task, seed)
    else:
        origin = _own_scratch(population, task["stride"])
        total = _data_term(_network(population, task, scratch, origin, task["stride"]), rows, task, seed)
    if cuda.blockIdx.y == 0 and genome["bayesian"]:
        total += _weighted_kl(genome, population.genes, task)
    totals[cuda.threadIdx.x] = total
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        for lane in range(1, LANES):
            total += totals[lane]
        out[cuda.blockIdx.x, cuda.blockIdx.y] = total


@device_function
def _start_gradient(net: Network, stop: int, task: Any, out: Any) -> None:
    """The first worker starts from the slopes of β × KL, and the others from zero."""
    beta = task["beta"] if cuda.blockIdx.y == 0 and net.bayesian else ZERO
    pull = beta / task["prior_variance"]
    for at in range(net.biases + cuda.threadIdx.x, np.int64(stop), LANES):
        out[cuda.blockIdx.y, at, 0] = pull * (net.genes[at]["mu"] - task["prior_mean"])
        out[cuda.blockIdx.y, at, 1] = pull * net.genes[at]["variance"] - beta


@device_function
def _credit_links(net: Network, links: Any, sources: Any, slopes: Any, n_rows: int, out: Any) -> None:
    """A thread per link, summing over the block's rows.

    `links` is a range's ends; `sources` is an array, an origin and a stride; `slopes` is two offsets.
    """
    values, origin, stride = sources
    for link in range(np.int64(links[0]) + cuda.threadIdx.x, np.int64(links[1]), LANES):
        gene = net.genes[link]
        source = origin + gene["source"] * stride
        target = net.origin - cuda.threadIdx.x + gene["target"] * net.stride
        by_mu = by_variance = ZERO
        for row in range(n_rows):
            value = values[source + row]
            by_mu += value * net.scratch[target + slopes[0] + row]
            by_variance += (value if net.shared_noise else value * value) * net.scratch[
                target + slopes[1] + row
            ]
        by_log_sigma = math.sqrt(gene["variance"]) if net.shared_noise else TWO * gene["variance"]
        out[cuda.blockIdx.y, link, 0] += by_mu
        out[cuda.blockIdx.y, link, 1] += by_variance * by_log_sigma


@device_function
def _credit_biases(net: Network, n_rows: int, out: Any) -> None:
    for place in range(cuda.threadIdx.x, net.n_nodes, LANES):
        bias, at = net.biases + place, net.origin - cuda.threadIdx.x + place * net.stride
        by_mu = by_variance = ZERO
        for row in range(n_rows):
            by_mu += net.scratch[at + passes.MEAN_SUM + row]
            by_variance += net.scratch[at + passes.BIAS_VARIANCE_SUM + row]
        out[cuda.blockIdx.y, bias, 0] += by_mu
        out[cuda.blockIdx.y, bias, 1] += by_variance * TWO * net.genes[bias]["variance"]


@kernel
def gradients(
    genomes: Any, nodes: Any, genes: Any, rows: Any, tasks: Any, scratch: Any, out: Any, seed: int
) -> None:
    """`out` is (workers, genes, 2), and sums over workers to the slopes by μ and by log σ."""
    population, task = Packed(genomes, nodes, genes), tasks[0]
    origin, lane = _own_scratch(population, GRADIENT_STRIDE), cuda.threadIdx.x
    net = _network(population, task, scratch, origin, GRADIENT_STRIDE)
    genome = population.genomes[cuda.blockIdx.x]
    if not genome["active"]:
        return
    _start_gradient(net, genome["stop"], task, out)
    n_samples, n_groups, n_jobs, scale = _division(net, task)
    for job in range(cuda.blockIdx.y, n_jobs, cuda.gridDim.y):
        block = job // n_groups
        row, n_rows = _block_start(task, block) + lane, min(LANES, task["n_rows"] - block * LANES)
        if lane < n_rows:
            _begin_row(net, rows, task, seed, block, n_samples)
            passes.clear_sums(net)
        for sample in range(job % n_groups, n_samples, n_groups):
            if lane < n_rows:
                passes.forward(net, rows, seed, block, lane, sample, True)
                weight = rows[row + _WEIGHT] * scale
                likelihoods.set_output_slopes(net, task["likelihood"], task["n_outputs"], rows[row], weight)
                passes.backward(net)
            cuda.syncthreads()
            links, sources = (genome["from_nodes"], genome["dangling"]), (scratch, origin, GRADIENT_STRIDE)
            _credit_links(net, links, sources, (passes.SLOPE, passes.VARIANCE_SLOPE), n_rows, out)
            cuda.syncthreads()
        # Biases and the links from inputs take their gradient once, from the slopes of all samples.
        links = (genome["from_inputs"], genome["from_nodes"])
        sources = (rows, _block_start(task, block) + _INPUTS, LANES)
        _credit_links(net, links, sources, (passes.MEAN_SUM, passes.VARIANCE_SUM), n_rows, out)
        _credit_biases(net, n_rows, out)
        cuda.syncthreads()
