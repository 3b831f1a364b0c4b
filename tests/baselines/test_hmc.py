import numpy as np
import pytest
from scipy.stats import norm

from bneat.baselines.hmc import outputs_of, sample_posterior
from bneat.genome.genes import layered_genome
from bneat.network.objective import SQUARED_ERROR, Rows
from bneat.study.methods import load_method
from bneat.study.methods.posterior import compare
from bneat.supervised.interface import TrainingData
from bneat.supervised.shared_work import SharedWork


def linear_task(n_rows, noise):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, 2)) @ [[1, 0.7], [0, 0.7]]
    return x, x @ [1.0, -0.5] + 0.3 + rng.normal(0, noise, n_rows)


def test_hmc_finds_the_closed_form_posterior_of_a_linear_model():
    (x, y), variance = linear_task(12, 1.5), 1.5**2  # so few rows that the prior counts
    genome = layered_genome([(np.zeros((1, 2)), np.zeros(1))], 0.1)
    sampling = {"chains": 2, "warm_up": 100, "draws": 600}
    rng = np.random.default_rng(0)
    draws = sample_posterior(genome, Rows.of(x, y), SQUARED_ERROR, len(y) / (2 * variance), rng, **sampling)

    design = np.column_stack([np.ones(len(x)), x])
    covariance = np.linalg.inv(design.T @ design / variance + np.eye(3))
    new = np.array([[1, 0, 0], [1, 3, 0], [1, 0, 3], [1, 3, -3]], float)
    outputs = outputs_of(genome, draws.weights, new[:, 1:], softmax=False)[:, 0]
    deviations = np.sqrt(np.diag(new @ covariance @ new.T))
    assert (
        np.abs(outputs.mean(axis=1) - new @ covariance @ design.T @ y / variance) < 0.15 * deviations
    ).all()
    np.testing.assert_allclose(outputs.std(axis=1), deviations, rtol=0.1)
    assert draws.divergences == 0


def test_distances_have_their_closed_forms():
    ours, exact = np.array([[[0.9, 0.7], [0.1, 0.3]]]), np.array([[[0.9, 0.1], [0.1, 0.9]]])
    assert compare(ours, exact, 0) == pytest.approx({"distance_to_hmc": 0.3, "spread_ratio": 0.25})
    spread = 0.3 * norm.ppf((np.arange(500) + 0.5) / 500)[None, None]
    distance = compare(spread + 0.5, spread, 0.4**2)["distance_to_hmc"]
    assert distance == pytest.approx(2 * norm.cdf(0.5 / (2 * 0.5)) - 1, abs=0.003)


def test_without_tempering_a_linear_models_spread_is_hmcs_and_with_it_narrower():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120, 2))
    y = x[:, 0] + rng.normal(0, 0.5, 120)
    data = TrainingData(x[:90], y[:90], x[90:], y[90:], 0, shared=SharedWork())
    settings = {
        "n_generations": 1,
        "is_initial_fully_connected": True,
        "beta": 5e-5,
        "n_samples_fine_tuning": 16,
    }
    settings |= {"chains": 2, "warm_up": 60, "draws": 150, "steps": 4000}
    found = {
        name: load_method("posterior")(data, settings | {"inference": name}, rng).examine(x[90:], y[90:])
        for name in ("hmc", "untempered", "tempered")
    }
    assert found["hmc"]["r_hat"] < 1.1 and found["hmc"]["ess"] > 50
    assert found["untempered"]["spread_ratio"] == pytest.approx(1, abs=0.2)
    assert found["tempered"]["spread_ratio"] < 0.3
