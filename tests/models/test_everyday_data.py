"""Tables and formulas as people bring them: dates, codes, units and habits from R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course import clogit, clogit_as_poisson, glm, lr_test, rsf
from course.teaching.report.effects import describe
from tests.conditional.steps import random_steps


@pytest.fixture
def ponds():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"y": rng.integers(2, size=120), "month": rng.integers(1, 4, 120)})
    return table.assign(depth=rng.uniform(5, 90, 120).round(1), code="0" + table.month.astype(str))


def test_dates_as_text_are_a_trend_or_groups_only_when_asked(ponds):
    dated = ponds.assign(day="2024-03-" + ponds.code)
    with pytest.raises(ValueError, match=r"as.Date\(day\).*factor\(day\)"):
        glm("y ~ day", dated)
    trend = glm("y ~ as.Date(day)", dated).predict({"day": "2024-03-09"}, type="link")
    assert_allclose(trend, glm("y ~ month", dated).predict({"month": 9}, type="link"))
    with pytest.raises(ValueError, match="2024-03-09"):
        glm("y ~ factor(day)", dated).predict({"day": "2024-03-09"}, type="link")
    with pytest.raises(ValueError, match="'01' is not a date"):
        glm("y ~ as.Date(code)", dated)


def test_padded_codes_are_groups_that_new_rows_may_give_either_way(ponds):
    padded, plain = glm("y ~ code", ponds), glm("y ~ factor(month)", ponds)
    assert "as.numeric(code)" in padded.notes[-1]
    assert_allclose(
        padded.predict({"code": [3, 1]}, type="link"),
        plain.predict({"month": ["3", "1"]}, type="link"),
    )


def test_a_code_for_missing_is_pointed_out_in_the_summary(ponds):
    assert "Check the data" not in repr(glm("y ~ depth", ponds))
    ponds.loc[4, "depth"] = -999
    assert "depth holds -999" in repr(glm("y ~ scale(depth)", ponds))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: glm("y ~ x", t.assign(x=t.depth.astype(str) + " cm")), "their units"),
        (lambda t: glm("t$y ~ t$depth", t), "column alone"),
        (lambda t: glm("y ~ splines::ns(depth, 2)", t), "write poly"),
        (lambda t: glm("y ~ cut(depth, c(10, 50, 99))", t), "no band"),
        (lambda t: glm("y ~ month", t.set_index("month")), "reset_index"),
        (lambda t: glm("y ~ 1", t, offset="log(depth)"), "arithmetic"),
        (lambda t: glm(t, "y ~ depth"), "formula comes first"),
        (lambda t: glm("y ~ x", {"y": [0, 1], "x": [1]}), "y has 2 and x has 1"),
        (lambda t: glm("y ~ depth", t).confint("depth"), "level must be"),
        (lambda t: glm("k/n ~ 1", {"k": [1, 2, 9], "n": 4}, weights="n"), "2.25 in data row 3"),
        (lambda t: rsf("y ~ depth", t.assign(y=np.where(t.y, "seen", "unseen"))), "y == 'seen'"),
    ],
)
def test_slips_are_named(ponds, call, message):
    with pytest.raises(ValueError, match=message):
        call(ponds)


@pytest.mark.parametrize("function", [clogit, clogit_as_poisson])
def test_the_null_model_of_matched_sets_can_be_fitted_and_compared(function):
    steps = random_steps(1)
    null, fit = (function(f"y ~ {right} + strata(factor(step))", steps) for right in "1x")
    assert lr_test(null, fit).statistic == pytest.approx(2 * (fit.loglik - fit.null_loglik))
    assert_allclose(null.predict(type="response"), 1 / steps.groupby("step").y.transform("size"))
    assert "No coefficients" in repr(null)
    assert "no effects" in repr(describe(null))
