"""What a user should know of a fit that raised no error."""

import numpy as np
import pandas as pd

from bneat.model.columns import CategoryColumn
from bneat.model.encoding import Encoder, as_table
from bneat.model.table_model import TableModel
from bneat.model.wild_cells import wild_cells
from bneat.supervised.metrics import guess, row_losses
from bneat.tables.cells import tidy
from bneat.tables.table import listing

_MOST_ROWS = 2000
_LEAST_GAIN = 0.005  # of the loss of a constant prediction
_MOST_COLUMNS_NAMED = 5


class InterruptedFitWarning(UserWarning):
    """Ctrl-C ended a fit, which kept the best model so far."""


class TableWarning(UserWarning):
    """The table has wild cells, or cells that were read by an assumption."""


def wild_inputs(encoder: Encoder, x: np.ndarray) -> dict[str, np.ndarray]:
    """By column, the mask of the rows whose number, date or time is wild."""
    names = [each.name for each in encoder.columns if not isinstance(each, CategoryColumn) and each.varies]
    wild = wild_cells(x[:, [encoder.positions[name].start for name in names]])
    return {names[i]: wild[:, i] for i in np.flatnonzero(wild.any(axis=0))}


def wild_cell_report(
    encoder: Encoder, frame: pd.DataFrame, x: np.ndarray, target: pd.Series | None, preset: str
) -> str:
    """Names the wild cells of a frame, which `x` encodes, and of a regressor's target, if there are any."""
    table = as_table(frame)
    wild = [table.cells[name][rows] for name, rows in wild_inputs(encoder, x).items()]
    if target is not None and (rows := wild_cells(target.to_numpy()[:, None])[:, 0]).any():
        wild.insert(0, target[rows])
    if not wild:
        return ""
    places = []
    for cells in wild[:_MOST_COLUMNS_NAMED]:
        values = ", ".join(list(dict.fromkeys(map(tidy, cells)))[:3])
        places.append(f"{values} in row {listing(cells.index, 3)} of {cells.name!r}")
    if len(wild) > len(places):
        places.append(f"cells in {len(wild) - len(places):,} more columns")
    advice = "If those are placeholders or errors, correct or empty them."
    if preset == "thesis":
        advice += " The thesis preset scales by the mean and standard deviation, so they can ruin its fit."
    return f"Far from the rest of their column: {'; '.join(places)}. {advice}"


def learned_nothing(model: TableModel, x: np.ndarray, y: np.ndarray, weights: np.ndarray | None) -> bool:
    """Whether, even on its training rows, the model is no better than one answer for all."""
    rows = np.arange(len(y))[:: -(-len(y) // _MOST_ROWS)]
    if model.classes is None:
        rows = rows[~wild_cells(y[:, None])[rows, 0]]
    y, weights = y[rows], None if weights is None else weights[rows]
    if y.min() == y.max():
        return False
    losses = [
        row_losses(y, each)
        for each in (model.expected(x[rows]), guess(y, weights, model.predictor.n_classes, len(y)))
    ]
    ours, constant = np.average(losses, axis=1, weights=weights)
    return bool(ours > (1 - _LEAST_GAIN) * constant)
