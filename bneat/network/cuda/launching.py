"""How a population's work is divided among thread blocks, and the memory that they need."""

from functools import partial
from typing import Any

import numpy as np
from numba import cuda

from bneat.genome.genes import Genome
from bneat.network.cpu.simd import LANES
from bneat.network.cuda import kernels
from bneat.network.cuda.compilation import configured
from bneat.network.cuda.kernels import DeviceRows, Task
from bneat.network.cuda.likelihoods import LIKELIHOODS
from bneat.network.cuda.packing import Packed, pack
from bneat.network.cuda.passes import GRADIENT_STRIDE, LOSS_STRIDE, SQUASHED_STRIDE
from bneat.network.objective import LEARNED, SQUASHED, Objective, Rows

# These are constants, not properties of the card, so that every card adds in the same order.
THREAD_BLOCKS = 4096  # about what a large card runs at once
SCRATCH_SIZE = 2**27  # float32 numbers: 512 MB
SHARED_SIZE = 12 * 1024 - LANES  # every card gives a thread block 48 KB; the rest is for its totals


def upload(rows: Rows) -> DeviceRows:
    arrays = (cuda.to_device(each.ravel()) for each in (rows.x, rows.y, rows.present, rows.normals))
    n_rows = int(np.flatnonzero(rows.present)[-1]) + 1
    return DeviceRows._make([*arrays, rows.x.shape[1], n_rows, np.float32(rows.present.sum(dtype=float))])


class DevicePopulation:
    """Genomes of the same inputs and outputs, on the card."""

    def __init__(self, genomes: list[Genome]) -> None:
        self.n_inputs, self.n_outputs = genomes[0].n_inputs, genomes[0].n_outputs
        self.host = pack(genomes)
        self.device = Packed._make(map(cuda.to_device, self.host))

    def losses(self, rows: DeviceRows, objective: Objective) -> tuple[Any, Any]:
        """A function of the seed that launches `kernels.losses`, and the array that it fills."""
        stride = SQUASHED_STRIDE if objective.likelihood == SQUASHED else LOSS_STRIDE
        needed = int(self.host.genomes["n_nodes"].max()) * stride
        task, n_workers = self._divide(rows, objective, stride, min(needed, SHARED_SIZE))
        out = cuda.device_array((len(self.host.genomes), n_workers), np.float32)
        return self._launcher(kernels.losses, rows, task, n_workers, needed > SHARED_SIZE, out), out

    def gradients(self, rows: DeviceRows, objective: Objective) -> tuple[Any, Any]:
        """Likewise for `kernels.gradients`, which keeps too much per node for shared memory."""
        task, n_workers = self._divide(rows, objective, GRADIENT_STRIDE, 0)
        out = cuda.device_array((n_workers, len(self.host.genes), 2), np.float32)
        return self._launcher(kernels.gradients, rows, task, n_workers, True, out), out

    def _divide(
        self, rows: DeviceRows, objective: Objective, stride: int, shared_size: int
    ) -> tuple[Task, int]:
        if objective.likelihood not in LIKELIHOODS or objective.prior_std == LEARNED:
            raise ValueError(
                "the CUDA back end has only the likelihoods and the prior of the preset 'thesis'"
            )
        if rows.n_inputs != self.n_inputs:
            raise ValueError("the rows and the genome differ in their number of inputs")
        n_blocks = -(-rows.n_rows // LANES)
        n_samples = objective.n_samples if self.host.genomes["bayesian"].any() else 1
        room = SCRATCH_SIZE // (len(self.host.nodes) * stride + 2 * len(self.host.genes))
        most_workers = max(1, min(THREAD_BLOCKS // len(self.host.genomes), room))
        # Few rows would leave the card idle, so samples are divided too, unless the loss needs them all.
        n_groups = 1 if objective.likelihood == SQUASHED else min(max(1, most_workers // n_blocks), n_samples)
        task = Task(
            int(objective.likelihood),
            np.float32(objective.beta),
            int(n_samples),
            np.float32(objective.prior_mean),
            np.float32(objective.prior_std**2),
            bool(objective.shared_noise),
            self.n_outputs,
            n_groups,
            stride,
            shared_size,
        )
        return task, min(most_workers, n_blocks * n_groups)

    def _launcher(
        self, kernel: Any, rows: DeviceRows, task: Task, n_workers: int, spills: bool, out: Any
    ) -> Any:
        scratch = cuda.device_array(
            n_workers * len(self.host.nodes) * task.stride if spills else 1, np.float32
        )
        launch = configured(kernel, (len(self.host.genomes), n_workers), LANES, 4 * task.shared_size)
        return partial(launch, self.device, rows, task, scratch, out)
