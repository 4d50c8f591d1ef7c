"""The book's binomial models against R's answers."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course import aic_table, glm, lr_test

MODELS = {
    "frogs": ("frogs", "present ~ large"),
    "simulated_binary": ("simulated_binary", "y ~ x"),
    "simulated_proportions": ("simulated_proportions", "cbind(successes, trials - successes) ~ x"),
    "lemmings": ("neon_sites", "lem > 0 ~ mat"),
    "squirrels": ("neon_sites", "cbind(sci, tot - sci) ~ mat"),
}


def table(name):
    return pd.read_csv(files("course") / "datasets" / f"{name}.csv")


def fitted(model):
    name, formula = MODELS[model]
    return glm(formula, table(name))


@pytest.mark.parametrize("model", MODELS)
def test_estimates_and_profile_limits(model, r_values):
    fit, r = fitted(model), r_values[model]
    for name in ["coef", "se", "loglik", "deviance", "null_deviance", "aic", "nobs"]:
        assert_allclose(getattr(fit, name), r[name], rtol=1e-7, err_msg=name)
    assert_allclose(fit.summary().coefficients["Pr(>|z|)"], r["p"], rtol=1e-6)
    assert_allclose(fit.confint(), r["profile_ci"], rtol=1e-7)


@pytest.mark.parametrize("model", ["simulated_binary", "lemmings", "squirrels"])
def test_bands(model, r_values):
    r = pd.DataFrame(r_values[model]["predictions"])
    band = fitted(model).predict_interval(r, type="response")
    assert_allclose(band, r[["probability", "lower", "upper"]], rtol=1e-6)


def test_lemmings_likelihood_ratio(r_values):
    test = lr_test(glm("lem > 0 ~ 1", table("neon_sites")), fitted("lemmings"))
    assert test.df == 1
    assert test.p_value == pytest.approx(r_values["lemmings"]["likelihood_ratio_p"], rel=1e-6)


def test_squirrels_dispersion_and_quadratic(r_values):
    line, r = fitted("squirrels"), r_values["squirrels"]
    curve = glm("sci ~ mat + I(mat^2)", table("neon_sites"), trials="tot")
    ranking = aic_table({"line": line, "curve": curve})
    assert line.dispersion == pytest.approx(r["pearson_dispersion"], rel=1e-6)
    assert list(ranking.index) == ["curve", "line"]
    assert_allclose(ranking["aic"], [r["aic_with_quadratic"], r["aic"]], rtol=1e-7)
    odds = np.exp((r["aic"] - r["aic_with_quadratic"]) / 2)
    assert_allclose(ranking["weight"], [odds / (1 + odds), 1 / (1 + odds)], rtol=1e-6)
