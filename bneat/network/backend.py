"""What is asked of the hardware: the losses of many genomes, their fine-tuning, and predictions."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from bneat.genome.genes import Genome
from bneat.network.cpu.descent import Adam
from bneat.network.objective import Objective, Rows
from bneat.support.workers import Workers


class FineTuning(NamedTuple):
    """Full-batch Adam that keeps the epoch with the lowest validation loss (thesis §3.2.4)."""

    fit: Rows
    validation: Rows
    objective: Objective
    epochs: int
    patience: int
    adam: Adam


class Backend(Protocol):
    def losses(
        self, genomes: list[Genome], rows: Rows, objective: Objective, seed: int, workers: Workers
    ) -> np.ndarray:
        """Each genome's loss, all on the same noise. Raises OutOfTimeError past the workers' deadline."""

    def fine_tuned(
        self, genomes: list[Genome], fine_tuning: FineTuning, seed: int, workers: Workers
    ) -> list[Genome]:
        """Each genome at its best epoch. Past the workers' deadline, at its best epoch so far."""

    def samples(
        self, genome: Genome, x: np.ndarray, table: np.ndarray, softmax: bool, shared_noise: bool = False
    ) -> Iterator[np.ndarray]:
        """Chunks of (rows, outputs, samples) that cover `x` in order. `table` has each node's normals."""
