"""Saving a search so that it can go on exactly as it would have."""

import dataclasses
import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.speciation import Species
from bneat.genome.genes import Genome
from bneat.settings.common import SearchSettings
from bneat.support.files import check_writable, write_atomically

FILE_NAME = "checkpoint.json"
FORMAT_VERSION = 2
# The defaults of `guided` when format 1 was written. A search that began with them goes on with today's.
_GUIDED_DEFAULTS_1 = {"pop_size": 10, "n_species": 3, "max_stagnation": 6, "validation_share": 0.1}
# These decide how long, how fast or where the search runs, or what follows it, but not its course.
_FREE_SETTINGS = ("n_generations", "parallel_evaluation", "n_processes", "is_fine_tuning", "device")


class OtherDataError(ValueError):
    """The checkpoint was made on other rows, or on the same rows encoded otherwise."""


class Checkpoint:
    """`checkpoint.json` in a folder, tied to one fit's data and settings."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        x: np.ndarray,
        y: np.ndarray,
        settings: SearchSettings,
        weights: np.ndarray | None = None,
    ) -> None:
        self.path = Path(folder) / FILE_NAME
        check_writable(self.path)
        digest = hashlib.sha256(repr(x.shape).encode())
        for array in (x, y) if weights is None else (x, y, weights):
            digest.update(np.ascontiguousarray(array, np.float64).data)
        fixed = {
            name: value for name, value in dataclasses.asdict(settings).items() if name not in _FREE_SETTINGS
        }
        self._identity = json.loads(json.dumps({"data": digest.hexdigest(), **fixed}))
        self._n_generations = settings.n_generations
        self.loaded_version = FORMAT_VERSION

    def save(self, seed: int, state: State) -> None:
        population = [genome.to_json() for genome in state.population]
        plain = {**state._asdict(), "population": population, "fitness": state.fitness.tolist()}
        content = {"identity": self._identity, "seed": seed, "state": plain}
        document = {"format_version": FORMAT_VERSION, "sha256": _digest(content), "content": content}
        write_atomically(self.path, json.dumps(document))

    def load(self, seed: int | None) -> tuple[int, State] | None:
        """The saved seed and state, if any. `seed`, unless None, must be the saved one."""
        if not self.path.exists():
            return None
        content = self._read()
        saved, plain = content["identity"], content["state"]
        changed = sorted(name for name in saved if saved[name] != self._identity.get(name))
        if self.loaded_version == 1 and "training_steps" in saved:
            changed = [name for name in changed if (name, saved[name]) not in _GUIDED_DEFAULTS_1.items()]
        changed += ["random_state"] * (seed not in (None, content["seed"]))
        if changed:
            raise (OtherDataError if "data" in changed else ValueError)(
                f"the checkpoint {self.path} belongs to another fit (changed: {', '.join(changed)});"
                " use another folder, or delete it"
            )
        if plain["generation"] > self._n_generations:
            raise ValueError(
                f"the checkpoint {self.path} is at generation {plain['generation']},"
                f" past n_generations={self._n_generations}"
            )
        plain["population"] = [Genome.from_json(each) for each in plain["population"]]
        plain["species"] = [Species(*each) for each in plain["species"]]
        return content["seed"], State(**{**plain, "fitness": np.array(plain["fitness"])})

    def _read(self) -> dict[str, Any]:
        try:
            document = json.loads(self.path.read_bytes())
            newer = document["format_version"] > FORMAT_VERSION
            whole = newer or document["sha256"] == _digest(document["content"])
        except (ValueError, KeyError, TypeError, RecursionError):
            newer = whole = False
        if newer:
            raise ValueError(f"the checkpoint {self.path} comes from a newer bneat; upgrade to resume it")
        if not whole:
            raise ValueError(f"the checkpoint {self.path} is damaged; delete it to start afresh")
        self.loaded_version = document["format_version"]
        return document["content"]


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
