"""The hard cases: R's answer, or an error that names the cause."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from course import glm, log_rss, read_table, rsf

FOLDER = Path(__file__).parents[1] / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text())


def answers(case):
    call = dict(case["call"])
    new, x1, x2 = (call.pop(name, None) for name in ["newdata", "x1", "x2"])
    fit = (rsf if x1 else glm)(data=read_table(FOLDER / case["file"]), **call)
    limits = fit.confint()
    found = {name: getattr(fit, name) for name in ["coef", "se", "loglik", "nobs"]}
    found |= {"profile_lower": limits["lower"], "profile_upper": limits["upper"]}
    if new:
        new = pd.DataFrame(new)
        band = fit.predict_interval(new, type="response")
        found |= {
            "predictions": fit.predict(new, type="response"),
            "predictions_link_se": fit.linear_combination(fit.model_matrix(new))[1],
            "predictions_lower": band["lower"],
            "predictions_upper": band["upper"],
        }
    if x1:
        contrast = log_rss(fit, pd.DataFrame(x1), pd.DataFrame(x2))
        found |= {"log_rss": contrast["log_rss"], "log_rss_se": contrast["se"]}
    return found


@pytest.mark.parametrize(
    "case", [c for c in CASES if c["kind"] in ("glm", "log_rss")], ids=lambda case: case["name"]
)
def test_case(case):
    if "error" in case["expect"]:
        with pytest.raises(ValueError) as error:
            answers(case)
        assert [word for word in case["expect"]["mentions"] if word not in str(error.value)] == []
        return
    found, expected = answers(case), dict(case["expect"]["values"])
    assert list(found["coef"].index) == expected.pop("terms")
    for name, values in expected.items():
        assert_allclose(found[name], np.array(values, float), case.get("rtol", 1e-6), err_msg=name)
