"""Which labels look wrong, given a model's probabilities for their rows."""

import numpy as np

_RIVAL_RATIO = 2.0
_FAIR_RIVAL_RATIO = 3.0  # with every class made equally common
_ODDS_RATIO = 10.0
_WORST_SHARE = 0.05


def suspect_labels(p: np.ndarray, given: np.ndarray) -> np.ndarray:
    """A mask of the rows that another class explains much better, also once rarity is allowed for.

    Where classes overlap, many true labels pass that test. So a label must also have far lower odds than
    is usual in its class, or be among the worst few of it.
    """
    rows = np.arange(len(p))
    p = np.clip(p, 1e-12, 1 - 1e-12)
    fair = p / p.mean(axis=0)
    own = p[rows, given]
    has_rival = (
        (p > _RIVAL_RATIO * own[:, None]) & (fair > _FAIR_RIVAL_RATIO * fair[rows, given, None])
    ).any(axis=1)
    odds, stands_out = own / (1 - own), np.zeros(len(p), bool)
    for label in np.unique(given):
        in_class = odds[given == label]
        worst = np.sort(in_class)[int(_WORST_SHARE * len(in_class))]
        stands_out[given == label] = in_class < max(np.median(in_class) / _ODDS_RATIO, worst)
    return has_rival & stands_out
