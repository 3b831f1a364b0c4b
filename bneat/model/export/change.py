"""How far an export's answers lie from the library's, on a user's rows or on rows made up from the model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bneat.model.columns import CategoryColumn, Quantity, TimeColumn
from bneat.model.export.plan import Plan
from bneat.model.predictor import Predictor
from bneat.model.scaling import Scaling
from bneat.model.table_model import Inputs, TableModel

TOLERANCE = 1e-4  # on a probability, or as a share of the target's standard deviation
_MADE_UP_CELLS, _MADE_UP_ROWS = 2_000_000, (100, 1000)


class Change(NamedTuple):
    n_rows: int
    largest: float  # of a probability, or of a mean or standard deviation in the target's units
    by_rounding: float  # the largest that single precision alone makes
    tolerance: float  # for that, in the same units
    coarse_columns: list[str]  # whose values a float does not hold closely enough
    n_decisions: int  # rows that get another label
    n_flags: int  # rows whose flag differs


def measure_change(plan: Plan, rows: Inputs, single_precision: bool) -> Change:
    """No C is run: the library predicts with the export's draws, and rounds inputs, weights and answers."""
    model, x, predictor = plan.model, rows.x, plan.predictor
    expected, unrounded = _outputs(model.predictor, x), _outputs(predictor, x)
    found, coarse = unrounded, list[str]()
    if single_precision:
        x, coarse = _rounded_rows(plan, x)
        genome = predictor.genome._replace(
            mu=_single(predictor.genome.mu), sigma=_single(predictor.genome.sigma)
        )
        found = _single(_outputs(replace(predictor, genome=genome), x))
    target = predictor.target
    spread = 1.0 if predictor.n_classes else float(target.slope(target.invert(np.zeros(1)))[0])
    return Change(
        len(x),
        float(np.abs(found - expected).max()),
        float(np.abs(found - unrounded).max()),
        TOLERANCE * spread,
        coarse,
        int((model.decide(found) != model.decide(expected)).sum()) if predictor.n_classes else 0,
        _n_changed_flags(plan, rows, x),
    )


def made_up_rows(model: TableModel, rng: np.random.Generator) -> Inputs:
    """A model keeps no rows. These lie around its clusters, within each column's training range."""
    support, scaling = model.predictor.support, model.predictor.scaling
    n_inputs = len(support.low)
    n_rows = int(np.clip(_MADE_UP_CELLS // n_inputs, *_MADE_UP_ROWS))
    z = rng.choice(support.centres, n_rows)
    centres = _unscaled(scaling, z)
    z += rng.normal(size=z.shape) * support.radius / np.sqrt(n_inputs) / 2  # the radius holds 99% of rows
    x = _unscaled(scaling, np.clip(z, support.low, support.high))
    ends = _unscaled(scaling, np.array([support.low, support.high]))
    for column in model.encoder.columns:
        place = model.encoder.positions[column.name]
        inputs, shares, draws = x[:, place], centres[:, place], rng.random(n_rows)
        if isinstance(column, CategoryColumn):  # a centre's indicators are its cluster's shares
            slots = (shares.cumsum(axis=1) < draws[:, None]).sum(axis=1, keepdims=True)
            inputs[:] = slots == np.arange(inputs.shape[1])
            continue
        if column.has_gaps:
            inputs[:, -1] = draws < shares[:, -1]
        if column.varies:
            seen = np.append(ends[:, place.start], column.fill)
            is_whole = np.allclose(seen, seen.round(), rtol=1e-13, atol=1e-9) and np.ptp(seen) > 0.5
            values = inputs[:, 0].round() if is_whole else inputs[:, 0]
            _put(column, inputs, np.where(column.has_gaps & (inputs[:, -1] == 1), column.fill, values))
    return Inputs(x, {}, [])


def _unscaled(scaling: Scaling, z: np.ndarray) -> np.ndarray:
    values, is_bent = z * scaling.scale + scaling.mean, scaling.asinh_scale > 0
    values[:, is_bent] = np.sinh(values[:, is_bent]) * scaling.asinh_scale[is_bent]
    return (values + scaling.centre) * scaling.unit


def _put(column: Quantity, inputs: np.ndarray, values: np.ndarray) -> None:
    """Set a varying column's value, and the cycles that follow from it."""
    inputs[:, 0] = values
    if isinstance(column, TimeColumn) and column.cycles:
        inputs[:, 1 : 1 + len(column.cycle_names)] = column.cycle_inputs(values)


def _single(values: np.ndarray) -> np.ndarray:
    largest = np.finfo(np.float32).max
    return np.clip(values, -largest, largest).astype(np.float32).astype(float)


def _rounded_rows(plan: Plan, x: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """With each value as a float holds it, and the columns in which that moves a needed input."""
    encoder, scaling, rounded = plan.model.encoder, plan.predictor.scaling, x.copy()
    for column in plan.columns:
        if isinstance(column, Quantity) and column.varies:
            inputs = rounded[:, encoder.positions[column.name]]
            _put(column, inputs, _single(inputs[:, 0]))
    moves = np.abs(scaling.apply(rounded) - scaling.apply(x)).max(axis=0)
    coarse = [encoder.sources[index] for index in plan.needed_inputs if moves[index] > TOLERANCE / 10]
    return rounded, list(dict.fromkeys(coarse))


def _outputs(predictor: Predictor, x: np.ndarray) -> np.ndarray:
    return predictor.probabilities(x) if predictor.n_classes else np.column_stack(predictor.moments(x))


def _n_changed_flags(plan: Plan, rows: Inputs, x: np.ndarray) -> int:
    if plan.flag == "none":
        return 0
    predictor, region, names = plan.predictor, plan.flag_region, {column.name for column in plan.columns}
    given = ~np.isin(plan.model.encoder.sources, rows.absent)
    expected = np.logical_or.reduce([predictor.unfamiliar(rows.x, given), *rows.novel.values()])
    if plan.flag == "all":
        far = predictor.unfamiliar(x, given)
    elif region:
        far = region.support.unfamiliar(predictor.scaling.unclipped(x)[:, region.inputs])
    else:
        far = np.zeros(len(x), bool)
    found = np.logical_or.reduce([far, *(marks for name, marks in rows.novel.items() if name in names)])
    return int((found != expected).sum())
