"""The kernel's arithmetic rate as a share of one core's measured peak, in float32."""

import itertools
from functools import partial

import numpy as np

from benchmarks.common import best_seconds
from bneat.genome.genes import layered_genome
from bneat.network.cpu import kernel, simd
from bneat.network.objective import Objective, Rows
from bneat.support.compilation import compiled

N_ROWS, N_INPUTS, N_CLASSES = 3008, 64, 10
# Operations per row, a fused multiply-add counting 2 and a square root or division 1.
LINK = 5  # the mean's and the variance's multiply-adds, and a square
LINK_GRADIENT = 5  # two products, each summed, and a square
CARRIED = 6  # taking a slope back over a link between nodes
NODE = 20  # the draw, and tanh or the softmax's exponential


@compiled
def _wide_multiply_add(values: np.ndarray, n_rounds: int) -> float:
    """192 independent lanes: twelve registers of AVX-512, which fill its multiply-add units."""
    a, b, c = simd.load(values, 0), simd.load(values, 64), simd.load(values, 128)
    factor, term = values[0], values[1]
    for _ in range(n_rounds):
        a, b, c = a * factor + term, b * factor + term, c * factor + term
    return simd.total(a + b + c)


@compiled
def _narrow_multiply_add(values: np.ndarray, n_rounds: int) -> float:
    """96 lanes: twelve registers of AVX2, which has too few for the wide loop."""
    a, b, c = simd.load(values, 0), simd.load16(values, 64), simd.load16(values, 80)
    factor, term = values[0], values[1]
    for _ in range(n_rounds):
        a, b, c = a * factor + term, b * factor + term, c * factor + term
    return simd.total(a) + simd.total(b + c)


def peak_rate() -> float:
    values, n_rounds = np.linspace(0.5, 0.9, 192, dtype=np.float32), 10**7
    return max(
        2 * n_lanes * n_rounds / best_seconds(partial(loop, values, n_rounds), 5)
        for loop, n_lanes in ((_wide_multiply_add, 192), (_narrow_multiply_add, 96))
    )


def kernel_rate(widths: list[int], n_samples: int, for_gradient: bool) -> float:
    rng = np.random.default_rng(0)
    shapes = list(itertools.pairwise([N_INPUTS, *widths, N_CLASSES]))
    genome = layered_genome([(rng.normal(0, 0.2, shape[::-1]), np.zeros(shape[1])) for shape in shapes], 0.1)
    rows = Rows.of(rng.normal(size=(N_ROWS, N_INPUTS)), rng.integers(N_CLASSES, size=N_ROWS))
    theta, objective = kernel.pack(genome), Objective(beta=1e-5, n_samples=n_samples)
    seconds = best_seconds(
        lambda: kernel.loss_and_gradient(genome, theta, rows, objective, 0, for_gradient), 30
    )
    from_inputs = int(np.sum(genome.links[:, 0] < 0))
    per_link = LINK + for_gradient * LINK_GRADIENT
    per_sample = (len(genome.links) - from_inputs) * (per_link + for_gradient * CARRIED) + len(
        genome.nodes
    ) * NODE
    return N_ROWS * (from_inputs * per_link + n_samples * per_sample) / seconds


def main() -> None:
    peak = peak_rate()
    print(f"One core's peak: {peak / 1e9:.0f} GFLOP/s")
    for name, case in (
        ("fitness, 100 samples, no hidden node", ([], 100, False)),
        ("fitness, 100 samples, 30 hidden nodes", ([30], 100, False)),
        ("gradient, 1 sample, 30 hidden nodes", ([30], 1, True)),
    ):
        rate = kernel_rate(*case)
        print(f"  {name:<40}{rate / 1e9:5.0f} GFLOP/s   {rate / peak:.0%} of it")


if __name__ == "__main__":
    main()
