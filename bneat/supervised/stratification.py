"""Setting rows aside class by class."""

import numpy as np


def first_of_each(classes: np.ndarray, quotas: np.ndarray) -> np.ndarray:
    """A mask of the first `quotas[k]` rows of each class k. A class's last row is never among them."""
    chosen = np.zeros(len(classes), bool)
    for label, quota in enumerate(quotas):
        chosen[np.flatnonzero(classes == label)[:-1][: int(quota)]] = True
    return chosen
