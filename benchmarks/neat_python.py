"""neat-python, the peer of the benchmarks."""

import configparser
import itertools
import tempfile
from pathlib import Path
from typing import Any

import neat

from bneat.evolution.loop import State


def configured(**changes: Any) -> neat.Config:
    """neat-python.ini with other values for some of its keys."""
    parser = configparser.ConfigParser()
    parser.read(Path(__file__).with_name("neat-python.ini"))
    sections = {key: section for section in parser.values() for key in section}
    for key, value in changes.items():
        sections[key][key] = str(value)
    parts = (neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    with tempfile.NamedTemporaryFile("w") as file:
        parser.write(file)
        file.flush()
        return neat.Config(*parts, file.name)


def population_of(state: State) -> neat.Population:
    """Our genomes as neat-python's, with the weights' means. Both number nodes alike."""
    population = neat.Population(configured(), seed=0)
    config = population.config.genome_config
    config.node_indexer = itertools.count(state.next_key)
    for theirs, ours in zip(population.population.values(), state.population, strict=True):
        means = iter(ours.mu.tolist())
        theirs.nodes = {key: theirs.create_node(config, key) for key in ours.nodes.tolist()}
        for node in theirs.nodes.values():
            node.bias = next(means)
        theirs.connections = {}
        for source, target in ours.links.tolist():
            number = config.innovation_tracker.get_innovation_number(source, target)
            link = theirs.connections[source, target] = theirs.create_connection(
                config, source, target, number
            )
            link.weight = next(means)
    population.species.speciate(population.config, population.population, 0)
    return population
