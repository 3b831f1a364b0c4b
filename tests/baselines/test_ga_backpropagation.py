from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from baseline_tasks import blobs

from bneat.baselines.ga.backpropagation import Backpropagation, Trainer
from bneat.baselines.ga.topology import Topology, random_topology
from bneat.supervised.interface import TrainingData


def topology_of(sizes, rng):
    return Topology(*(rng.random((units, inputs)) < 0.6 for inputs, units in pairwise(sizes)))


def squared_error(individual, x, y):
    return np.mean((individual.outputs(x) - (2 * np.eye(len(individual.topology.output))[y] - 1)) ** 2)


@pytest.mark.parametrize(
    "sizes", [(47, 9, 5, 2), (4, 16, 16, 3), (1, 1, 1, 2), (6, 15, 2, 16), (5, 4, 7, 35)]
)
@pytest.mark.parametrize("decay", [0.0, 0.15])
def test_backpropagation_matches_autograd_step_for_step(sizes, decay):
    rng = np.random.default_rng(0)
    topology = topology_of(sizes, rng)
    x, y = rng.uniform(-1, 1, (6, sizes[0])), rng.integers(sizes[-1], size=6)
    data = TrainingData(x, y, x[:0], y[:0], sizes[-1])
    trainer = Trainer(data, Backpropagation(epochs=3, weight_decay=decay), rng)
    rows = trainer.orders.ravel()
    assert np.array_equal(np.sort(trainer.orders), [range(6)] * 3)

    for steps in range(1, len(rows) + 1):
        trainer.settings, trainer.orders = replace(trainer.settings, epochs=1), rows[None, :steps]
        individual = trainer.train(topology, np.random.default_rng(1))
        layers = [torch.tensor(layer, requires_grad=True) for layer in individual.start]
        optimiser = torch.optim.SGD(layers, lr=0.1, momentum=0.5)
        for row in rows[:steps]:
            values = torch.tensor(x[row])
            for layer, links in zip(layers, topology, strict=True):
                values = torch.tanh((layer[:, :-1] * torch.tensor(links)) @ values + layer[:, -1])
            target = 2 * torch.eye(sizes[-1])[y[row]] - 1
            penalty = decay / len(x) * sum(layer.square().sum() for layer in layers)
            optimiser.zero_grad()
            ((values - target).square().sum() / 2 + penalty).backward()
            optimiser.step()
        for ours, theirs in zip(individual.layers, layers, strict=True):
            np.testing.assert_allclose(ours, theirs.detach(), atol=5e-5)
        assert individual.error == pytest.approx(squared_error(individual, x, y), abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"weight_decay": 0.15}, {"patience": 2}], ids=str)
def test_masked_links_stay_zero_and_the_others_move(settings):
    rng = np.random.default_rng(0)
    trainer = Trainer(blobs()[0], Backpropagation(epochs=30, **settings), rng)
    for _ in range(20):
        individual = trainer.train(random_topology(4, 3, rng), rng)
        for layer, links in zip(individual.layers, individual.topology, strict=True):
            assert np.array_equal(layer[:, :-1] != 0, links)
        assert np.abs(individual.layers[-1] - individual.start[-1]).max() > 0.01


@pytest.mark.parametrize("patience", [None, 3])
def test_the_best_restart_is_kept_and_restarts_do_not_disturb_each_other(patience):
    data, topology = blobs(label_noise=0.2)[0], topology_of((4, 6, 5, 3), np.random.default_rng(0))
    three, one = (
        Trainer(data, Backpropagation(20, n, patience=patience), np.random.default_rng(0)) for n in (3, 1)
    )
    rng = np.random.default_rng(5)
    alone = [one.train(topology, rng) for _ in range(3)]
    together = three.train(topology, np.random.default_rng(5))
    assert len({individual.error for individual in alone}) == 3
    assert together.error == min(individual.error for individual in alone)
    assert together.pattern_updates == sum(individual.pattern_updates for individual in alone)


def test_early_stopping_returns_the_best_epoch_by_the_validation_rows():
    data, topology = blobs(label_noise=0.3)[0], topology_of((4, 8, 8, 3), np.random.default_rng(0))
    fit_only = replace(data, x_validation=data.x_fit[:0], y_validation=data.y_fit[:0])

    def train(rows, epochs, patience=None):
        trainer = Trainer(rows, Backpropagation(epochs, 1, patience=patience), np.random.default_rng(1))
        return trainer, trainer.train(topology, np.random.default_rng(2))

    trainer, stopped = train(data, 200, patience=4)
    curve = trainer.error_curve(stopped)
    assert 4 < len(curve) < 200 and stopped.pattern_updates == len(curve) * len(data.x_fit)
    by_epoch = [train(fit_only, epochs)[1] for epochs in range(1, len(curve) + 1)]
    assert curve == [individual.error for individual in by_epoch]
    best = np.argmin([squared_error(each, data.x_validation, data.y_validation) for each in by_epoch])
    assert best == len(curve) - 1 - 4
    assert stopped.error == by_epoch[best].error


def test_divergence_is_an_error():
    rng = np.random.default_rng(0)
    trainer = Trainer(blobs()[0], Backpropagation(epochs=5, weight_decay=1e6), rng)
    with pytest.raises(ValueError, match="diverged"):
        trainer.train(random_topology(4, 3, rng), rng)
