import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from study_helpers import built

from bneat.study.data.splits import Protocol, choose_rows, make_split
from bneat.study.running.scoring import score
from bneat.supervised.interface import Fitted, Prediction
from bneat.supervised.metrics import label_scores, probability_scores, regression_scores


def split_of(name):
    return make_split(built(name), choose_rows(built(name), 0, Protocol()), 0, Protocol())


@pytest.mark.parametrize("seed", range(6))
def test_classification_scores_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    target = rng.integers(0, 3 + seed % 2, 60)  # with a class that never occurs, or one never predicted
    probabilities = rng.dirichlet([1, 1, 0.01 if seed % 2 else 1, 1], 60)
    predicted = probabilities.argmax(axis=1)
    weighted = metrics.precision_recall_fscore_support(target, predicted, average="weighted", zero_division=0)
    expected = [metrics.accuracy_score(target, predicted), *weighted[:3]]
    assert list(label_scores(target, predicted).values()) == pytest.approx(expected)
    nll = metrics.log_loss(target, probabilities, labels=range(4))
    assert probability_scores(target, probabilities)["nll"] == pytest.approx(nll)


def test_calibration_error_by_hand():
    probabilities = np.array([[0.9, 0.1]] * 4 + [[0.38, 0.62]] * 2 + [[1.0, 0.0]] * 2)
    target = np.array([0, 0, 0, 1, 1, 1, 0, 0])
    assert probability_scores(target, probabilities)["ece"] == pytest.approx((4 * 0.15 + 2 * 0.38) / 8)


def test_regression_scores_match_scipy():
    rng = np.random.default_rng(0)
    target, mean, spread = rng.normal(size=200), rng.normal(size=200), rng.uniform(0.5, 2, 200)
    low, high = stats.norm.interval(0.9, mean, spread)
    assert regression_scores(target, mean, spread) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(target, mean),
            "nll": -stats.norm.logpdf(target, mean, spread).mean(),
            "coverage": np.mean((low <= target) & (target <= high)),
        }
    )


def test_regression_is_scored_in_the_targets_units():
    split, y = split_of("yacht"), built("yacht").y[choose_rows(built("yacht"), 0, Protocol()).training]
    scored = score(Fitted(lambda x: Prediction(np.zeros(len(x)), np.ones(len(x)))), split)
    assert scored["metrics"]["nll"] == pytest.approx(
        -stats.norm.logpdf(split.y_test, y.mean(), y.std()).mean()
    )


def test_scores_that_only_rank_have_no_likelihood():
    scored = score(Fitted(lambda x: Prediction(x[:, :3], is_probability=False)), split_of("iris"))
    assert set(scored["metrics"]) == {"accuracy", "precision", "recall", "f1"}


def test_examples_are_the_extremes_of_spread():
    def sample(x):
        return np.repeat(x[:, :3, None], 5, axis=2)

    split = split_of("wine")
    fitted = Fitted(lambda x: Prediction(np.full((len(x), 3), 1 / 3), np.exp(x[:, 0])), sample=sample)
    examples = score(fitted, split, with_examples=True)["examples"]
    row = split.x_test[:, 0].argmax()
    assert (examples["uncertain"]["row"], examples["certain"]["row"]) == (row, split.x_test[:, 0].argmin())
    np.testing.assert_array_equal(examples["uncertain"]["samples"][:, 0], split.x_test[row, :3])
    largest = np.linalg.eigvalsh(np.cov(split.x_test.T))[::-1][:2]
    np.testing.assert_allclose(examples["pca"].var(axis=0, ddof=1), largest)


@pytest.mark.parametrize(
    ("predict", "message"),
    [(lambda x: Prediction(x), "shape"), (lambda x: Prediction(x[:, :3] * np.nan), "not finite")],
)
def test_a_bad_prediction_is_refused(predict, message):
    with pytest.raises(ValueError, match=message):
        score(Fitted(predict), split_of("iris"))
