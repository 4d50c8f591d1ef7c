"""Compare fits of the same rows: the likelihood-ratio test and a table of AIC."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from course.checks import Integers
from course.models.fit import Fit
from course.models.summary import p_text


@dataclass(frozen=True, repr=False)
class LikelihoodRatioTest:
    """Twice the gain in log-likelihood, the parameters that bought it, and the p-value."""

    smaller: str
    larger: str
    statistic: float
    df: int
    p_value: float

    def __repr__(self) -> str:
        p = p_text(self.p_value)
        return (
            f"Likelihood-ratio test\nSmaller: {self.smaller}\nLarger:  {self.larger}\n"
            f"Chi-squared = {self.statistic:.3f} on {self.df} df, "
            f"p {p.replace('<', '< ') if '<' in p else '= ' + p}"
        )


def lr_test(smaller: Fit, larger: Fit) -> LikelihoodRatioTest:
    """Test whether the larger model's extra terms improve on the smaller one that it contains.

    >>> from course import glm
    >>> ponds = {"present": [7, 6], "searched": [10, 10], "large": [0, 1]}
    >>> fits = [glm(f"present ~ {x}", ponds, trials="searched") for x in ["1", "large"]]
    >>> lr_test(*fits)
    Likelihood-ratio test
    Smaller: present ~ 1
    Larger:  present ~ large
    Chi-squared = 0.220 on 1 df, p = 0.639
    """
    order = _matching_rows(smaller, larger)
    for fit in (smaller, larger):
        if "cluster" in fit.keywords:
            raise ValueError(
                f"The likelihood-ratio test treats rows as independent, but cluster="
                f"{fit.keywords['cluster']!r} says that they are not. Use the z tests in "
                "summary(), or confint()."
            )
    df = larger.n_parameters - smaller.n_parameters
    if df < 0:
        raise ValueError(
            f"{smaller.formula} has more parameters than {larger.formula}. "
            "Give the smaller model first: lr_test(smaller, larger)."
        )
    if df == 0 or not smaller._is_special_case_of(larger, order):
        raise ValueError(
            f"{smaller.formula} is not nested in {larger.formula}: the test needs the larger "
            "model to be the smaller one plus further terms. Compare them with aic_table."
        )
    statistic = max(2 * (larger.loglik - smaller.loglik), 0.0)
    p_value = larger._tail_probability(smaller, statistic)
    return LikelihoodRatioTest(smaller.formula, larger.formula, statistic, df, p_value)


def aic_table(fits: Iterable[Fit] | Mapping[str, Fit]) -> pd.DataFrame:
    """Rank a list of fits, or a dict of named ones, by AIC, with the best first.

    `delta_aic` is the distance behind the best, and `weight` is Akaike's weight.
    """
    models = (
        list(fits.values() if isinstance(fits, Mapping) else fits)
        if isinstance(fits, Iterable)
        else []
    )
    if not models:
        raise ValueError("aic_table takes a list of fits, as in aic_table([first, second]).")
    for fit in models:
        _matching_rows(models[0], fit)
    names = list(fits) if isinstance(fits, Mapping) else [fit.formula for fit in models]
    rows = [(fit.n_parameters, fit.loglik, fit.aic) for fit in models]
    table = pd.DataFrame(rows, pd.Index(names, name="model"), ["parameters", "loglik", "aic"])
    table["delta_aic"] = table["aic"] - table["aic"].min()
    support = np.exp(-table["delta_aic"] / 2)
    table["weight"] = support / support.sum()
    return table.sort_values("aic", kind="stable")


def _matching_rows(first: Fit, second: Fit) -> Integers:
    """Where each of the first fit's rows is in the second, or an error if their data differ."""
    for fit in (first, second):
        if not isinstance(fit, Fit):
            raise ValueError(f"Only fitted models can be compared, not a {type(fit).__name__}.")
    ours, theirs = first.design.data, second.design.data
    pair = f"{first.formula} and {second.formula}"
    order = np.arange(len(ours))
    if len(ours) == len(theirs) and ours.index.is_unique and theirs.index.is_unique:
        found = theirs.index.get_indexer(ours.index)
        order = found if found.min() >= 0 else order
    if len(ours) != len(theirs) or not _same_rows(first, ours, second, theirs.iloc[order]):
        raise ValueError(
            f"{pair} were fitted to different rows ({len(ours):,} and {len(theirs):,} of them), "
            "and likelihoods compare only on the same data. If missing values are the cause, "
            "fit both to data.dropna(subset=[...]), listing every column that either uses."
        )
    a, b = first._outcomes(), second._outcomes()
    if a.keys() != b.keys() or not all(np.allclose(a[key], b[key][order], 1e-12, 0) for key in a):
        raise ValueError(
            f"{pair} differ in their rows, response, weights, strata or kind of model, so their "
            "likelihoods are of different things. Refit them alike, changing only the predictors."
        )
    return order


def _same_rows(first: Fit, ours: pd.DataFrame, second: Fit, theirs: pd.DataFrame) -> bool:
    """Row labels may have been reset, so look at the values too."""
    if ours.index.equals(theirs.index):
        shared = set(first.predictors) & set(second.predictors)
        return all(_is_recoding(ours[name], theirs[name]) for name in shared)
    columns = ours.columns.intersection(theirs.columns)
    a, b = (table[columns].astype(object).reset_index(drop=True) for table in (ours, theirs))
    return a.equals(b)


def _is_recoding(a: "pd.Series[Any]", b: "pd.Series[Any]") -> bool:
    """Whether two columns are the same but for a change of scale, or renamed or merged levels."""
    if a.equals(b):
        return True
    pairs = pd.DataFrame({"a": a.array, "b": b.array}).dropna()
    if a.dtype.kind in "iuf" and b.dtype.kind in "iuf":
        return any(
            pairs.sort_values(["a", "b"], ascending=[rising, True])["b"].is_monotonic_increasing
            for rising in (True, False)
        )
    return bool(len(pairs.drop_duplicates()) == pairs.nunique().max())
