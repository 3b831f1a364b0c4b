"""A user's own operators: plain functions, marked with what they replace.

The estimators take them as `operators=`, and the study as `module:function`.
"""

import copy
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from bneat.evolution.loop import State
from bneat.evolution.speciation import Species
from bneat.genome.genes import ACTIVATIONS, Genome
from bneat.support.workers import Workers

Function = TypeVar("Function", bound=Callable[..., Any])
Mutation = Callable[[Genome, np.random.Generator], Genome]
_ROLE = "bneat_role"


def mutation(function: Function) -> Function:
    """Mark a mutation operator, which every child goes through after the preset's own variation.

    Parameters
    ----------
    function : callable
        `function(genome, rng)` returns a `Genome`. It gets a copy, so it may change the arrays in place.
        New nodes may have any unused keys. A result above `max_elements` is discarded.
    """
    return _marked(function, "mutation")


def speciation(function: Function) -> Function:
    """Mark a speciation rule, which takes the place of the preset's.

    Parameters
    ----------
    function : callable
        `function(genomes)` returns a label per genome, and equal labels make a species. The population is
        followed by one genome of each earlier species, whose label says which species continues it.
    """
    return _marked(function, "speciation")


def adapter(function: Function) -> Function:
    """Mark a function that replaces any of a preset's operators.

    Parameters
    ----------
    function : callable
        `function(operators)` gets the preset's, such as a `ThesisOperators`, and returns those to use.
    """
    return _marked(function, "adapter")


def role_of(function: Any) -> str | None:
    return getattr(function, _ROLE, None)


def _marked(function: Function, role: str) -> Function:
    setattr(function, _ROLE, role)  # no wrapper, so that it still pickles by its name
    return function


def adapter_for(functions: Any) -> Callable[[Any], Any]:
    """The `adapt` of a fit, from a marked function, a list of them, or None."""
    listed = list(functions) if isinstance(functions, list | tuple) else [functions] if functions else []
    for function in listed:
        if role_of(function) is None:
            raise ValueError(
                f"the operator {getattr(function, '__name__', function)!r} must be a function marked "
                "with @mutation, @speciation or @adapter from bneat.evolution.custom"
            )
    if sum(role_of(function) == "speciation" for function in listed) > 1:
        raise ValueError("there can be only one speciation rule")

    def adapt(operators: Any) -> Any:
        for function in listed:
            if role_of(function) == "adapter":
                operators = function(operators)
            else:
                subclass = _mutating if role_of(function) == "mutation" else _speciating
                operators = copy.copy(operators)
                object.__setattr__(
                    operators, "__class__", subclass(type(operators), function)
                )  # it is frozen
        return operators

    return adapt


def _speciating(preset: type, rule: Callable[[list[Genome]], Sequence[Hashable]]) -> type:
    class Speciating(preset):
        def speciate(
            self,
            population: list[Genome],
            fitness: np.ndarray,
            generation: int,
            n_species: int,
            earlier: Sequence[tuple[Species, Genome]] = (),
        ) -> list[Species]:
            genomes = [*population, *(genome for _, genome in earlier)]
            labels = list(rule(genomes))
            if len(labels) != len(genomes):
                raise ValueError(f"the speciation rule gave {len(labels)} labels for {len(genomes)} genomes")
            continued = dict(zip(labels[len(population) :], (each for each, _ in earlier), strict=True))
            species = _species_by_label(labels, fitness, generation, continued)
            if len(species) > (room := self.settings.pop_size // self.settings.min_species_size):
                raise ValueError(
                    f"the speciation rule made {len(species)} species, and pop_size // min_species_size "
                    f"leaves room for {room}"
                )
            return species

    return Speciating


def _species_by_label(
    labels: list[Hashable], fitness: np.ndarray, generation: int, continued: dict[Hashable, Species]
) -> list[Species]:
    members: dict[Hashable, list[int]] = {}
    for index in np.argsort(-fitness, kind="stable").tolist():
        members.setdefault(labels[index], []).append(index)
    species = []
    for label, indices in members.items():
        record, before = (float(fitness[indices[0]]), generation), continued.get(label)
        if before and before.best_fitness >= record[0]:
            record = (before.best_fitness, before.improved_at)
        species.append(Species(indices, indices[0], *record))
    return species


def _mutating(preset: type, mutate: Mutation) -> type:
    class Mutating(preset):
        def breed(
            self, state: State, couples: list[tuple[int, int]], rng: np.random.Generator, workers: Workers
        ) -> tuple[list[Genome], int]:
            children, next_key = super().breed(state, couples, rng, workers)
            # A stream of its own, so that the preset's draws stay as they are.
            own_rng = np.random.default_rng(rng.bit_generator.jumped())  # type: ignore[attr-defined]
            kept, limit = [], self.settings.max_elements
            for child in children:
                mutant, next_key = _checked_mutant(child, mutate, own_rng, next_key)
                kept.append(child if limit and mutant.n_elements() > limit else mutant)
            return kept, next_key

    return Mutating


def _checked_mutant(
    child: Genome, mutate: Mutation, rng: np.random.Generator, next_key: int
) -> tuple[Genome, int]:
    """Sorted and valid, since the kernels check nothing, and with keys for new nodes that no genome has."""
    mutant = mutate(Genome._make(map(copy.copy, child)), rng)
    if isinstance(mutant, Genome) and all(map(np.array_equal, mutant, child)):  # type: ignore[arg-type]
        return child, next_key  # checking takes longer than breeding
    try:
        if not isinstance(mutant, Genome):
            raise ValueError(f"it returned {type(mutant).__name__}, not a Genome")
        if (mutant.n_inputs, mutant.n_outputs) != (child.n_inputs, child.n_outputs):
            raise ValueError("it changed the number of inputs or outputs")
        genes = len(mutant.nodes) + len(mutant.links)
        if len(mutant.activations) != len(mutant.nodes) or not len(mutant.mu) == len(mutant.sigma) == genes:
            raise ValueError("each node needs an activation, and each node and link a mu and a sigma")
        if not set(mutant.activations) <= set(range(len(ACTIVATIONS))):
            raise ValueError(f"an activation is an index into {ACTIVATIONS}")
        mutant = Genome.of(*mutant)
        mutant.validate()
    except ValueError as error:
        raise ValueError(f"the mutation {getattr(mutate, '__name__', mutate)} failed: {error}") from None
    new_keys = np.setdiff1d(mutant.nodes, child.nodes)
    if not len(new_keys):
        return mutant, next_key

    def renumbered(keys: np.ndarray) -> np.ndarray:
        return np.where(np.isin(keys, new_keys), next_key + np.searchsorted(new_keys, keys), keys)

    mutant = mutant._replace(nodes=renumbered(mutant.nodes), links=renumbered(mutant.links))
    return Genome.of(*mutant), next_key + len(new_keys)
