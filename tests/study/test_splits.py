from dataclasses import replace

import numpy as np
import pytest
from study_helpers import built

from bneat.study.data.arrays import Dataset
from bneat.study.data.splits import Protocol, choose_rows, make_split


def split_of(dataset, seed=0, **noise):
    return make_split(dataset, choose_rows(dataset, seed, Protocol()), seed, Protocol(), **noise)


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "titanic", "mnist"])
def test_parts_are_disjoint_stratified_and_of_the_stated_sizes(name):
    dataset = built(name)
    rows = choose_rows(dataset, 3, Protocol())
    n_rows = len(dataset.y)
    assert sorted(np.concatenate(rows)) == list(range(n_rows))
    assert len(rows.test) == -(-n_rows // 4)
    assert len(rows.validation) == -(-len(rows.training) // 5)
    for part, whole in ((rows.test, np.arange(n_rows)), (rows.validation, rows.training)):
        expected = np.bincount(dataset.y[whole]) * len(part) / len(whole)
        assert np.abs(np.bincount(dataset.y[part]) - expected).max() < 1
    assert not np.array_equal(rows.test, choose_rows(dataset, 4, Protocol()).test)


def test_every_row_is_as_likely_to_be_a_test_row():
    tests = [choose_rows(built("iris"), seed, Protocol()).test for seed in range(400)]
    assert np.abs(np.bincount(np.concatenate(tests)) / 400 - 0.25).max() < 0.09  # four deviations


def test_a_rare_class_stays_among_the_fit_rows():
    y = np.array([0] * 20 + [1] * 2 + [2])
    dataset = Dataset("rare", np.zeros((23, 1)), y, ["x"], list("abc"))
    for seed in range(20):
        assert set(y[choose_rows(dataset, seed, Protocol()).fit]) == {0, 1, 2}


def test_regression_uses_the_standard_splits():
    legacy = np.random.RandomState(1)
    for seed in range(3):
        order = legacy.choice(range(308), 308, replace=False)
        rows = choose_rows(built("yacht"), seed, Protocol())
        assert set(rows.training) == set(order[:277])
        assert set(rows.test) == set(order[277:])
    split = split_of(built("yacht"))
    assert split.training.all_rows()[1].mean() == pytest.approx(0, abs=1e-12)
    assert split.training.all_rows()[1].std() == pytest.approx(1)
    assert set(split.y_test) <= set(built("yacht").y)


def test_the_credit_halves_swap():
    first, second = (choose_rows(built(name), 1, Protocol()) for name in ("credit_a", "credit_b"))
    assert (len(first.fit), len(first.validation), len(first.test)) == (240, 60, 300)
    assert set(first.test) == set(second.training)
    assert set(first.training) == set(second.test)
    x, _ = split_of(built("credit_a")).training.all_rows()
    varying = np.ptp(x, axis=0) > 0
    assert x.shape == (300, 47)
    np.testing.assert_allclose([-x.min(axis=0)[varying], x.max(axis=0)[varying]], 1)


def test_scaling_and_filling_come_from_training_rows():
    dataset = built("credit")
    rows = choose_rows(dataset, 0, Protocol())
    x = dataset.x.copy()
    x[rows.test] = 1e6
    training = split_of(dataset).training
    np.testing.assert_array_equal(split_of(replace(dataset, x=x)).training.x_fit, training.x_fit)
    scaled, _ = training.all_rows()
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-12)
    assert set(scaled.std(axis=0).round(9)) == {0, 1}
    assert np.isnan(dataset.x).any()


def test_label_noise_flips_to_other_classes_evenly_and_spares_test_rows():
    clean, light, heavy = (split_of(built("mnist"), label_noise=rate) for rate in (0, 0.2, 0.6))
    truth, some, many = (split.training.all_rows()[1] for split in (clean, light, heavy))
    assert np.mean(some != truth) == pytest.approx(0.2, abs=0.025)
    assert np.mean(many != truth) == pytest.approx(0.6, abs=0.03)
    assert np.mean(heavy.training.y_validation != clean.training.y_validation) > 0.5
    np.testing.assert_array_equal(many[some != truth], some[some != truth])
    np.testing.assert_allclose(np.bincount((many - truth) % 10)[1:], 250, rtol=0.25)
    np.testing.assert_array_equal(heavy.y_test, clean.y_test)
    assert heavy.training.clean_labels is None
    revealed = split_of(built("mnist"), label_noise=0.6, reveal_clean_labels=True).training.clean_labels
    np.testing.assert_array_equal(np.concatenate(revealed), truth)


def test_attribute_noise_is_in_units_of_each_columns_deviation():
    dataset = replace(built("breast_cancer"), scaling="none")
    clean, noisy = split_of(dataset), split_of(dataset, attribute_noise=0.5)
    before, after = clean.training.all_rows()[0], noisy.training.all_rows()[0]
    np.testing.assert_allclose((after - before).std(axis=0) / before.std(axis=0), 0.5, rtol=0.15)
    np.testing.assert_array_equal(noisy.x_test, clean.x_test)


@pytest.mark.parametrize("name", ["mnist5", "yacht", "credit_b"])
def test_max_rows_thins_every_protocol(name):
    assert len(set(np.concatenate(choose_rows(built(name), 0, Protocol(max_rows=100))))) == 100
