"""The constants of a C header's network, and of the answer that is made from its outputs."""

import math
from typing import Any

import numpy as np

from bneat.genome.genes import ACTIVATIONS, STEEPNESS
from bneat.model.export.c_inputs import Encoding
from bneat.model.export.c_source import Dialect, Table
from bneat.model.export.plan import Plan, Region
from bneat.model.noise import LARGEST_LOG_FACTOR

Parts = tuple[dict[str, Any], dict[str, Any]]  # constants, and the templates' features


def network_parts(plan: Plan, encoding: Encoding, dialect: Dialect) -> Parts:
    genome, scaling = plan.predictor.genome, plan.predictor.scaling
    order, first, inner, _ = genome.wiring()
    n_encoded, n_nodes = len(encoding.inputs), len(genome.nodes)
    places = {key: place for place, key in enumerate([*(-1 - encoding.inputs), *genome.nodes[order]])}
    # Sampling takes the links from inputs once and the others for each sample, so it lists them apart.
    ranges = [(first, inner), (inner, first[1:])] if plan.samples else [(first, first[1:])]
    lists = [np.arange(starts[node], ends[node]) for starts, ends in ranges for node in order]
    links, lengths = np.concatenate(lists), [len(each) for each in lists]
    sources = np.array([places[key] for key in genome.links[links, 0]], int)
    biases, weights = genome.mu[order], genome.mu[n_nodes + links]
    bounds = np.array([scaling.low, scaling.high])[:, encoding.inputs]
    if not plan.samples:  # without variances, the inputs' factors and shifts can go into the weights
        from_input = sources < n_encoded
        targets, inputs = np.repeat(np.arange(len(order)), lengths)[from_input], sources[from_input]
        np.add.at(biases, targets, weights[from_input] * encoding.shifts[inputs])
        weights[from_input] *= encoding.factors[inputs]
        largest = np.finfo(dialect.rounded(0).dtype).max
        with np.errstate(over="ignore"):
            bounds = np.clip((bounds - encoding.shifts) / encoding.factors, -largest, largest)
    normals, draws = np.unique(plan.predictor.table[order].T, return_inverse=True)
    constants = {
        "NET_N_NODES": len(order),
        "NET_FIRST_OUTPUT": n_encoded + len(order) - genome.n_outputs,
        "NET_N_MEMBERS": plan.predictor.n_members,
        "NET_N_PASSES": max(plan.samples, 1),
        "NET_STEEPNESS": STEEPNESS,
        **{f"NET_{name.upper()}": code for code, name in enumerate(ACTIVATIONS)},
        "NET_N_CLIPPED": encoding.n_clipped,
        "net_lows": Table(bounds[0, : encoding.n_clipped]),
        "net_highs": Table(bounds[1, : encoding.n_clipped]),
        "net_biases": Table(biases, "The nodes, each after its sources"),
        "net_bias_variances": Table(genome.sigma[order] ** 2),
        "net_activations": Table(genome.activations[order]),
        "net_link_starts": Table(np.cumsum([0, *lengths]), "The links, by the node that they lead to"),
        "net_sources": Table(sources),
        "net_weights": Table(weights),
        "net_weight_sigmas": Table(genome.sigma[n_nodes + links]),
        "net_normals": Table(
            normals, "Quantiles of N(0, 1), and which of them each node draws in each sample"
        ),
        "net_draws": Table(draws),
    }
    present = {ACTIVATIONS[code] for code in genome.activations[order]}
    features = {
        "SAMPLED": plan.samples,
        "ACTIVATIONS": present - {"identity"},
        "SIGMOIDS": present & {"tanh", "sigmoid", "threshold"},
        **{name.upper(): name in present for name in ACTIVATIONS},
    }
    return constants, features


def answer_parts(plan: Plan) -> Parts:
    predictor, costs = plan.predictor, plan.model.costs
    noise, target, has_curve = predictor.noise, predictor.target, len(predictor.noise.knots) > 1
    numbers = {
        "RANDOM_LABEL_SHARE": predictor.random_label_share,
        "NOISE_VARIANCE": predictor.noise_variance * (1 if has_curve else math.exp(2 * noise.log_factors[0])),
        "LARGEST_LOG_FACTOR": LARGEST_LOG_FACTOR,
        "SPREAD_WEIGHT": noise.spread_weight,
        "DRIFT": predictor.drift,
        **{f"TARGET_{name.upper()}": getattr(target, name) for name in ("mean", "scale", "shift", "ceiling")},
    }
    constants = {
        **{f"NET_{name}": float(value) for name, value in numbers.items()},
        "NET_N_KNOTS": len(noise.knots),
        "net_knots": Table(np.array(noise.knots, float), "The noise, by the scaled prediction"),
        "net_log_factors": Table(np.array(noise.log_factors, float)),
        "net_costs": Table(np.array(costs or [], float), "Of missing a row of each label"),
    }
    features = {
        "CLASSIFIER": predictor.n_classes,
        "COSTS": costs,
        "RANDOM_LABELS": predictor.random_label_share,
        "NOISE_CURVE": has_curve,
        "NOISE_OUTPUT": noise.has_output,
        "DRIFT": plan.drift_region,
        "ROOT_TARGET": target.power == 0.5,
        "LOG_TARGET": target.power == 0,
        "NONNEGATIVE": target.is_nonnegative,
    }
    return constants, features


def region_constants(name: str, region: Region, encoding: Encoding) -> dict[str, Any]:
    places, support = {index: place for place, index in enumerate(encoding.inputs)}, region.support
    inputs = np.array([places[index] for index in region.inputs])
    return {
        f"NET_{name.upper()}_SIZE": len(inputs),
        f"NET_{name.upper()}_N_CENTRES": len(support.centres),
        f"NET_{name.upper()}_RADIUS": support.radius,
        f"net_{name}_inputs": Table(inputs, "The training rows' ranges and clusters, in these scaled inputs"),
        f"net_{name}_lows": Table(support.low),
        f"net_{name}_highs": Table(support.high),
        f"net_{name}_centres": Table(support.centres),
    }
