"""The grid's settings reach the training, by the account of torch's own layers and optimiser."""

import numpy as np
import pytest
import torch
from baseline_tasks import blobs

from bneat.baselines.mlp import grid
from bneat.study.methods.mlp import mlp


@pytest.mark.parametrize("weight_decay", [0.0, 0.3])
def test_a_one_network_grid_is_adam_with_its_rate_and_weight_decay(weight_decay, monkeypatch):
    starts, train = [], grid.train_together
    monkeypatch.setattr(grid, "train_together", lambda *a, **k: starts.extend(a[0]) or train(*a, **k))
    data, x, _ = blobs()
    one = {"layers": [1], "units": [5], "restarts": 1, "epochs": 30, "last_epoch": True}
    fitted = mlp(data, one | {"learning_rate": 0.03, "weight_decay": weight_decay}, np.random.default_rng(0))

    hidden, output = (torch.tensor(layer[0], requires_grad=True) for layer in starts[0])

    def logits(rows):
        values = torch.nn.functional.linear(torch.tensor(rows), hidden[:, :-1], hidden[:, -1]).tanh()
        return torch.nn.functional.linear(values, output[:, :-1], output[:, -1])

    adam = torch.optim.Adam([hidden, output], lr=0.03, weight_decay=weight_decay)
    for _ in range(30):
        adam.zero_grad()
        torch.nn.functional.cross_entropy(logits(data.x_fit), torch.tensor(data.y_fit)).backward()
        adam.step()
    np.testing.assert_allclose(fitted.predict(x).mean, logits(x).softmax(1).detach(), atol=1e-3)
