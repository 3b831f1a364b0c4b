"""Cells so far from the rest of their column that they are likely placeholders or typing errors."""

import numpy as np

MOST_WILD_SHARE = 0.05  # of a column, at each end
GAP = 5.0  # in spans of the values on the near side of it
_FEWEST_ROWS = 12


def wild_cells(x: np.ndarray) -> np.ndarray:
    """A mask like `x`, finite (rows, columns), of the few cells that a wide empty gap parts from the rest.

    A column that is nearly constant has none.
    """
    if len(x) < _FEWEST_ROWS:
        return np.zeros(x.shape, bool)
    ordered = np.sort(x, axis=0)
    return (x > _last_tame(ordered)) | (x < -_last_tame(ordered[::-1], sign=-1))


def _last_tame(ordered: np.ndarray, sign: int = 1) -> np.ndarray:
    """Per column, the value below the lowest wide gap among its greatest values, or infinity."""
    n_ends = max(1, int(MOST_WILD_SHARE * len(ordered)))
    low, top = sign * ordered[n_ends], sign * ordered[-n_ends - 1 :]
    with np.errstate(over="ignore"):
        wide = (np.diff(top, axis=0) > GAP * (top[:-1] - low)) & (top[0] > low)
    return np.where(wide, top[:-1], np.inf).min(axis=0)
