"""CatBoost with its defaults, on the same encoded inputs as every other method."""

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor

from bneat.baselines.peers import all_classes
from bneat.baselines.requirements import require_trainable
from bneat.supervised.interface import Fitted, Prediction, TrainingData


def fit_catboost(data: TrainingData, rng: np.random.Generator, trees: int | None = None) -> Fitted:
    require_trainable(data)
    model = (CatBoostClassifier if data.n_classes else CatBoostRegressor)(
        iterations=trees,
        random_seed=int(rng.integers(2**31)),
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    )
    model.fit(*data.all_rows())

    def predict(x: np.ndarray) -> Prediction:
        if data.n_classes:
            return Prediction(all_classes(model, model.predict_proba(x, thread_count=1), data.n_classes))
        return Prediction(model.predict(x, thread_count=1))

    # Its trees are symmetric: one column and one threshold per level.
    n_splits = int(np.log2(model.get_tree_leaf_counts()).sum())
    return Fitted(predict, details={"stored_numbers": 2 * n_splits + len(model.get_leaf_values())})
