import numpy as np
import pytest

from bneat.model.wild_cells import wild_cells


@pytest.mark.parametrize("placeholders", [[999], [-999], [999_999_999, 9999, -1e308, 1e308], [999] * 15])
def test_placeholders_are_wild_and_nothing_else_is(placeholders):
    x = np.random.default_rng(0).integers(18, 80, (300, 2)).astype(float)
    x[: len(placeholders), 1] = placeholders
    assert np.argwhere(wild_cells(x)).tolist() == [[row, 1] for row in range(len(placeholders))]


def test_heavy_tails_and_rare_indicators_are_seldom_wild():
    rng = np.random.default_rng(0)
    assert wild_cells(rng.lognormal(sigma=1.5, size=(1000, 200))).any(axis=0).mean() <= 0.02
    assert not wild_cells((rng.random((1000, 50)) < np.linspace(0, 0.1, 50)).astype(float)).any()
