"""A genome as a function of numbers: what a fitness function gets, and `bneat.evolve` returns."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bneat.genome.genes import Genome
from bneat.genome.graph import Wiring
from bneat.model.drawing import draw_svg
from bneat.model.storage import save_model
from bneat.network.cpu.mean_pass import mean_outputs
from bneat.support.files import write_atomically


class Network:
    """A network whose weights are Gaussians. Calling it uses their means.

    Hidden nodes have an activation, and outputs have none.

    Parameters
    ----------
    genome : Genome
    """

    def __init__(self, genome: Genome) -> None:
        self.genome = genome

    def __repr__(self) -> str:
        return f"<Network of {self.n_elements} elements, {self.genome.n_inputs} → {self.genome.n_outputs}>"

    @property
    def n_elements(self) -> int:
        """Nodes and links on a path to an output."""
        return self.genome.n_elements()

    @cached_property
    def _wiring(self) -> Wiring:
        return self.genome.wiring()

    def __call__(self, x: Any) -> np.ndarray:
        """The outputs with the weights' means.

        Parameters
        ----------
        x : array
            (rows, inputs), which gives (rows, outputs); or a single row, which gives a single row.
        """
        x = np.asarray(x, np.float64, order="C")
        n_inputs = self.genome.n_inputs
        if x.ndim not in (1, 2) or x.shape[-1] != n_inputs:
            raise ValueError(f"expected rows of {n_inputs} inputs, got an array of shape {x.shape}")
        rows = x.reshape(-1, n_inputs)
        outputs = np.empty((len(rows), self.genome.n_outputs))
        mean_outputs(*self._wiring, self.genome.activations, self.genome.mu, rows, outputs)
        return outputs if x.ndim == 2 else outputs[0]

    def sampled(self, random_state: Any = None) -> "Network":
        """One draw of all weights, as a network that gives the same outputs at each call.

        Parameters
        ----------
        random_state : int or generator, optional
        """
        mu, sigma = self.genome.mu, self.genome.sigma
        weights = mu + sigma * np.random.default_rng(random_state).standard_normal(len(mu))
        return Network(self.genome._replace(mu=weights, sigma=np.zeros(len(mu))))

    def sample(self, x: Any, n_samples: int = 100, random_state: Any = None) -> np.ndarray:
        """The outputs of several draws, as (samples, rows, outputs).

        Parameters
        ----------
        x : array
            As for a call.
        n_samples : int
        random_state : int or generator, optional
        """
        if n_samples < 1:
            raise ValueError(f"n_samples must be at least 1, got {n_samples!r}")
        rng = np.random.default_rng(random_state)
        return np.stack([self.sampled(rng)(x) for _ in range(n_samples)])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the network as JSON, for `bneat.load`.

        Parameters
        ----------
        path : file
        """
        save_model(self.genome, path)

    def draw(
        self,
        path: str | os.PathLike[str],
        input_names: Sequence[str] | None = None,
        output_names: Sequence[str] | None = None,
    ) -> None:
        """Write an SVG picture of the network.

        Parameters
        ----------
        path : file
        input_names, output_names : sequences of str, optional
        """
        write_atomically(path, draw_svg(self.genome, input_names, output_names))
