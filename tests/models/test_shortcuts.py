"""The quick paths give what the slow ones would."""

import numpy as np
import pytest

from course import glm, maximize, newton
from course.models.basis import cross_products
from course.results import NoPeakWarning


@pytest.mark.parametrize("shape", [(10, 3), (3_000, 1), (4_001, 7), (3_000, 30)])
def test_cross_products_are_the_matrix_product(shape):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=shape), rng.random(shape[0])
    assert cross_products(x) == pytest.approx(x.T @ x)
    assert cross_products(x, weights) == pytest.approx(np.einsum("ij,i,ik", x, weights, x))


def test_a_failed_proof_leaves_the_verdict_to_the_probes():
    assert maximize(lambda b: -(b[0] ** 2), [1], proof=lambda *_: False).converged
    with pytest.warns(NoPeakWarning):
        assert not maximize(lambda b: 0.0, [1], proof=lambda *_: False).converged


def test_no_proof_excuses_a_climb_that_is_still_rising():
    rising = (np.ones(1), -np.eye(1))
    with pytest.warns(NoPeakWarning):
        top = maximize(lambda b: b[0], [0], derivatives=lambda b: rising, proof=lambda *_: True)
    assert not top.converged


def test_a_clear_peak_is_not_probed(monkeypatch):
    monkeypatch.delattr(newton, "is_peak")
    fit = glm("y ~ x", {"y": [1, 0, 1, 1, 0], "x": [0, 0, 1, 1, 1]})
    assert fit.coef.tolist() == pytest.approx([0, np.log(2)])


def test_separation_is_not_hidden_by_offsets_that_flatten_the_ground():
    table = {"y": [0, 0, 1, 1, 0, 1], "x": [0, 0, 1, 1, 0, 0], "o": [9e3, -9e3] * 3}
    with pytest.raises(ValueError, match="separation"):
        glm("y ~ x", table, offset="o")
