"""The binomial likelihood of a design matrix, its exact derivatives, and the climb to its peak."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from scipy.special import xlogy

from ..results import NoPeakWarning
from ..stages import binomial_kernel, maximize
from .basis import row_blocks
from .columns import Floats, Groups, Integers, listed, quoted
from .design import Design
from .response import same_outcome
from .separation import is_separated, proves_a_peak, separating_terms

WARM_START_ROWS = 15_000


@dataclass
class Logistic:
    """Rows of working columns with their (weighted) counts and offsets."""

    x: Floats
    successes: Floats
    failures: Floats
    offset: Floats | None = None
    blocks: list["Logistic"] = field(init=False, repr=False, default_factory=list)

    def __post_init__(self) -> None:
        if len(slices := row_blocks(self.x)) > 1:
            self.blocks = [self.rows(rows) for rows in slices]

    def rows(self, rows: slice | Integers, times: Floats | None = None) -> "Logistic":
        """Some of the rows, each counted `times` over."""
        x = self.x[rows] if isinstance(rows, slice) else self.x.T.take(rows, axis=1).T
        successes, failures = self.successes[rows], self.failures[rows]
        if times is not None:
            successes, failures = successes * times, failures * times
        return Logistic(x, successes, failures, None if self.offset is None else self.offset[rows])

    def eta(self, coef: Floats) -> Floats:
        return self.x @ coef if self.offset is None else self.x @ coef + self.offset

    def loglik(self, coef: Floats) -> float:
        if self.blocks:
            return sum(block.loglik(coef) for block in self.blocks)
        return float(binomial_kernel(self.successes, self.failures, self.eta(coef)).sum())

    def slope_and_curvature(self, coef: Floats) -> tuple[Floats, Floats]:
        """For each row, observed less expected successes, and their variance n p (1 - p)."""
        odds_against = np.exp(np.minimum(-self.eta(coef), 700))
        p = 1 / (1 + odds_against)
        q = odds_against * p  # 1 - p would lose its digits as p nears 1
        return self.successes * q - self.failures * p, (self.successes + self.failures) * p * q

    def derivatives(self, coef: Floats) -> tuple[Floats, Floats]:
        if self.blocks:
            gradients, hessians = zip(*(b.derivatives(coef) for b in self.blocks), strict=True)
            return np.sum(gradients, axis=0), np.sum(hessians, axis=0)
        slope, curvature = self.slope_and_curvature(coef)
        return slope @ self.x, -((self.x.T * curvature) @ self.x)

    def deviances(self, coef: Floats) -> Floats:
        """For each row, twice the log-likelihood by which it falls short of a perfect fit."""
        counts = self.successes, self.failures
        trials = np.maximum(self.successes + self.failures, np.finfo(float).tiny)
        perfect = sum(xlogy(count, count / trials) for count in counts)
        return np.asarray(2 * (perfect - binomial_kernel(*counts, self.eta(coef)))).clip(min=0)

    def contrasts(self, x: Floats) -> Floats:
        """What the likelihood wants to be large: x where a trial succeeded, -x where one failed."""
        return np.vstack([x[self.successes > 0], -x[self.failures > 0]])

    def climb(self, start: Floats) -> tuple[Floats, Floats] | None:
        """The coefficients and Hessian at the peak, or None if there is no peak."""
        with warnings.catch_warnings(action="ignore", category=NoPeakWarning):
            best = maximize(self.loglik, start, derivatives=self.derivatives)
        if not best.converged:
            return None
        gradient, hessian = self.derivatives(best.coef)
        if proves_a_peak(self.x, gradient, hessian) or not is_separated(self.contrasts(self.x)):
            return best.coef, hessian
        return None

    def flat_start(self, has_intercept: bool) -> Floats:
        """Slopes of zero, through the overall log-odds."""
        start = np.zeros(self.x.shape[1])
        successes, failures = self.successes.sum(), self.failures.sum()
        if has_intercept and successes and failures:
            start[0] = np.log(successes / failures) - (
                0 if self.offset is None else self.offset.mean()
            )
        return start

    def warm_start(self, start: Floats) -> Floats:
        """On many rows, the peak for a sample of them saves half of the steps."""
        if len(self.x) < max(WARM_START_ROWS, 1_000 * len(start)):
            return start
        sample = self.rows(np.arange(0, len(self.x), 13))  # 13 falls in step with few designs
        found = sample.climb(sample.warm_start(start))
        return start if found is None else found[0]


def peak_or_reason(design: Design, likelihood: Logistic) -> tuple[Floats, Floats]:
    """The coefficients and Hessian at the peak, or an error that says why there is none."""
    start = likelihood.warm_start(likelihood.flat_start(design.has_intercept))
    if found := likelihood.climb(start):
        return found
    name = design.formula.response.text
    if not (likelihood.successes.any() and likelihood.failures.any()):
        raise same_outcome(name, "a success" if likelihood.successes.any() else "0")
    if terms := separating_terms(likelihood.contrasts(design.matrix), design.terms):
        raise ValueError(
            f"There is separation: {listed(terms, limit=20)} "
            f"{'predicts' if len(terms) == 1 else 'together predict'} {name} perfectly in some or "
            f"all rows.{_perfect_levels(design, likelihood, terms)} The likelihood keeps rising as "
            "a coefficient grows, so there is no finite estimate. Merge sparse levels, leave out "
            "a term, or collect more data; R's logistf fits a penalized model that stays finite."
        )
    raise ValueError(
        f"The peak of the likelihood for {design.formula.text} could not be found. Look for "
        "extreme values in the predictors, the weights and any offset, which is in log-odds."
    )


def _perfect_levels(design: Design, likelihood: Logistic, terms: list[str]) -> str:
    """A sentence on the levels, if any, in which only one outcome was seen."""
    for node, values in design.values.items():
        if node.text in terms and isinstance(values, Groups):
            pair = likelihood.successes, likelihood.failures
            fewer = np.min([np.bincount(values.codes, counts) for counts in pair], axis=0)
            if levels := [values.levels[i] for i in np.flatnonzero(fewer == 0)]:
                return f" The outcome never varies where {node.text} is {quoted(levels, 'or')}."
    return ""
