"""Several genomes as one, so that an ensemble is stored, drawn and counted like any network."""

import numpy as np

from bneat.genome.genes import Genome


def side_by_side(members: list[Genome]) -> Genome:
    """A genome with each member's outputs in turn. Members share their inputs and nothing else."""
    if len(members) == 1:
        return members[0]
    n_outputs = sum(each.n_outputs for each in members)
    nodes, links, next_output, next_hidden = [], [], 0, n_outputs
    for each in members:
        n_hidden = len(each.nodes) - each.n_outputs
        keys = np.concatenate([next_output + np.arange(each.n_outputs), next_hidden + np.arange(n_hidden)])
        nodes.append(keys)
        links.append(np.where(each.links < 0, each.links, keys[np.searchsorted(each.nodes, each.links)]))
        next_output, next_hidden = next_output + each.n_outputs, next_hidden + n_hidden
    values = [np.split(np.array([each.mu, each.sigma]), [len(each.nodes)], axis=1) for each in members]
    biases, weights = zip(*values, strict=True)
    mu, sigma = np.hstack(biases + weights)
    activations = np.concatenate([each.activations for each in members])
    return Genome.of(
        members[0].n_inputs, n_outputs, np.concatenate(nodes), activations, np.vstack(links), mu, sigma
    )
