"""The conditional likelihood as a function of coefficients, and the climb to its peak."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from course.checks import Floats, Integers
from course.models import climbing
from course.models.conditional.likelihood import StratumLikelihood, conditional_likelihood
from course.models.conditional.strata import Strata
from course.models.separation import is_separated, proves_a_peak
from course.newton import step_to_top

ALL = slice(None)
WARM_START_STRATA = 5_000
MAX_PAIRS = 1_000_000

Peak = tuple[Floats, Floats]  # the parameters, and the Hessian there


@dataclass(frozen=True)
class Model:
    """Outcomes in strata, and working columns, with one column of the design in each row."""

    y: Floats
    strata: Strata
    columns: Floats
    offset: Floats | None = None
    family: Callable[[Floats, Strata], StratumLikelihood] = conditional_likelihood

    @cached_property
    def likelihood(self) -> StratumLikelihood:
        return self.family(self.y, self.strata)

    def rows(self, rows: Integers, strata: Strata) -> "Model":
        offset = None if self.offset is None else self.offset[rows]
        columns = self.columns.take(rows, axis=1)
        return replace(self, y=self.y[rows], strata=strata, columns=columns, offset=offset)

    def eta(self, coef: Floats) -> Floats:
        return coef @ self.columns if self.offset is None else coef @ self.columns + self.offset

    def loglik(self, coef: Floats) -> float:
        return float(self.likelihood.loglik(self.eta(coef)).sum())

    def derivatives(self, coef: Floats, free: slice = ALL) -> tuple[Floats, Floats]:
        columns = self.columns[free]
        expected, covariance = self.likelihood.moments(self.eta(coef), columns)
        hessian = -(columns @ covariance.T)
        return columns @ (self.y - expected), (hessian + hessian.T) / 2

    def climb(self, start: Floats) -> Peak | None:
        """The coefficients and Hessian at the peak, or None if there is no peak."""
        if not len(start):
            return start, np.zeros((0, 0))
        hill = climbing.Regression(self.loglik, self.derivatives, self.columns.T)
        best = climbing.climb(hill, hill.derivatives, start)
        gradient, hessian = self.derivatives(best.coef)
        if hill.proved:
            return best.coef, hessian
        if not (best.converged or _is_level_top(gradient, hessian)):
            return None
        # A stratum's cases move together, so their steps add up and each must be smaller.
        step, reach = step_to_top(gradient, hessian), 1 / (8 * self.strata.sums(self.y).max())
        if proves_a_peak(self.columns.T, step, hessian, reach=reach, bend=1e-6):
            return best.coef, hessian
        return None if is_separated(self.contrasts(self.columns.T)) else (best.coef, hessian)

    def warm_start(self) -> Floats:
        """With many strata, the peak for a few of them saves half of the steps."""
        start = np.zeros(len(self.columns))
        if not len(start) or len(self.strata) < max(WARM_START_STRATA, 1_000 * len(start)):
            return start
        sample = self.rows(*self.strata.subset(np.arange(len(self.strata)) % 13 == 0))
        found = sample.climb(sample.warm_start())
        return start if found is None else found[0]

    def contrasts(self, matrix: Floats) -> Floats:
        """What the likelihood wants to be large: a case's row of `matrix` less a control's.

        Where there are too many pairs, take those that reach the way to separation last: the
        lowest cases against every control, and every case against the highest controls.
        """
        rows = pd.DataFrame({"stratum": self.strata.codes, "row": np.arange(len(self.y))})
        n_cases = self.strata.sums(self.y)
        few = len(self.y)
        if n_cases.max() > 1 and n_cases @ (self.strata.sizes - n_cases) > MAX_PAIRS:
            few = MAX_PAIRS // len(self.y) + 1
            eta = climb(self, np.zeros(len(self.columns))).coef @ self.columns
            rows = rows.iloc[np.argsort(eta * (2 * self.y - 1))]
        cases, controls = (rows[self.y[rows["row"]] == outcome] for outcome in (1, 0))
        low, high = (side.groupby("stratum").cumcount() < few for side in (cases, controls))
        sides = [(cases[low], controls), (cases[~low], controls[high])]
        pairs = pd.concat([first.merge(second, on="stratum") for first, second in sides])
        case, control = matrix[pairs["row_x"]], matrix[pairs["row_y"]]
        return np.where(np.isclose(case, control, rtol=1e-14, atol=0), 0, case - control)


class Hill(Protocol):
    """A log-likelihood whose derivatives can be asked for in some of its parameters."""

    def loglik(self, theta: Floats, /) -> float: ...

    def derivatives(self, theta: Floats, /, free: slice = ALL) -> tuple[Floats, Floats]: ...


class Top(NamedTuple):
    """Where a climb ended, with the held parameters put back in their places."""

    coef: Floats
    loglik: float
    converged: bool


def climb(hill: Hill, start: Floats, free: slice = ALL) -> Top:
    """Maximize over the `free` parameters, holding the others where they start."""
    if not len(start[free]):
        return Top(start, hill.loglik(start), True)

    def whole(part: Floats) -> Floats:
        theta = start.copy()
        theta[free] = part
        return theta

    best = climbing.climb(
        lambda part: hill.loglik(whole(part)),
        lambda part: hill.derivatives(whole(part), free),
        start[free],
    )
    return Top(whole(best.coef), best.loglik, best.converged)


def _is_level_top(gradient: Floats, hessian: Floats) -> bool:
    """A top too lopsided for `maximize` to vouch for. Separation must be ruled out as well."""
    if not np.isfinite(hessian).all():
        return False
    curvatures, axes = np.linalg.eigh(-hessian)
    return bool(curvatures[0] > 0 and np.sum((gradient @ axes) ** 2 / curvatures) < 1e-10)


class Profiled:
    """A log-likelihood of the coefficients alone, with the parameters after them at their best.

    Those up to `stop` climb from each of `starts`, in case they have several peaks. Any beyond
    it are held.
    """

    def __init__(
        self, hill: Hill, starts: list[Floats], n_coef: int, stop: int | None = None
    ) -> None:
        self.hill, self.starts, self.others = hill, starts, slice(n_coef, stop)
        self._last: Floats | None = None

    def loglik(self, coef: Floats) -> float:
        return self.hill.loglik(self._best(coef))

    def derivatives(self, coef: Floats) -> tuple[Floats, Floats]:
        n = len(coef)
        gradient, hessian = self.hill.derivatives(self._best(coef), slice(self.others.stop))
        give = hessian[:n, n:] @ np.linalg.lstsq(hessian[n:, n:], hessian[n:, :n])[0]
        return gradient[:n], hessian[:n, :n] - give

    def _best(self, coef: Floats) -> Floats:
        if self._last is None or not np.array_equal(coef, self._last[: len(coef)]):
            thetas = (np.append(coef, start[len(coef) :]) for start in self.starts)
            tops = (climb(self.hill, theta, self.others) for theta in thetas)
            self._last = max(tops, key=lambda top: top.loglik).coef
        return self._last
