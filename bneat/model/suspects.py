"""Which labels look wrong, given a model's probabilities for their rows."""

import numpy as np


def suspect_labels(p: np.ndarray, given: np.ndarray) -> np.ndarray:
    """A mask of the rows for which another class is over twice as likely, and not just for being commoner.

    Where classes overlap, many true labels have such a rival, so a label must also stand out from its
    class. The ratios are set so that, for normal classes at any distance, under a tenth of true ones do.
    """
    rows, rival = np.arange(len(p)), p.argmax(axis=1)
    p = np.clip(p, 1e-12, 1 - 1e-12)
    odds, fair = p / (1 - p), p / p.mean(axis=0)  # `fair` is as if all classes were equally common
    own, fair_ratio = odds[rows, given], fair[rows, rival] / fair[rows, given]

    # By class: quantiles of its own odds, and the median odds that its rows give each class.
    quantiles, medians = np.zeros((p.shape[1], 3)), np.zeros((p.shape[1], p.shape[1]))
    for label in np.unique(given):
        quantiles[label] = np.quantile(own[given == label], [0.07, 0.5, 0.75], method="inverted_cdf")
        medians[label] = np.median(odds[given == label], axis=0)
    lowest, median, upper = quantiles[given].T

    among_the_worst = (own < lowest) & (fair_ratio > 1.5)
    far_below_usual = (own < median / 10) & (fair_ratio > 3)
    # Wrong labels can make up half of a rare class, and then set its median.
    typical_of_rival = (own < upper / 40) & (own < 2 * medians[rival, given])
    return (p[rows, rival] > 2 * p[rows, given]) & (among_the_worst | far_below_usual | typical_of_rival)
