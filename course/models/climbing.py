"""How the models call `maximize`: with exact derivatives, and with no warning.

A model that finds no peak works out the reason for itself, and raises an error that gives it.
"""

from typing import Protocol

from course import newton
from course.checks import Floats
from course.models.separation import proves_a_peak
from course.results import Optimum, without_peak_warnings
from course.stages import maximize


class Likelihood(Protocol):
    """A log-likelihood, and its gradient and Hessian, as functions of working coefficients."""

    def loglik(self, coef: Floats, /) -> float: ...

    def derivatives(self, coef: Floats, /) -> tuple[Floats, Floats]: ...


def climb(loglik: newton.Hill, derivatives: newton.Derivatives, start: Floats) -> Optimum:
    with without_peak_warnings():
        return maximize(loglik, start, derivatives=derivatives)


def climb_along(likelihood: Likelihood, base: Floats, free: Floats, start: Floats) -> Optimum:
    """The highest point of the form `base + free @ moves`. Its `coef` holds the moves."""

    def derivatives(moves: Floats) -> tuple[Floats, Floats]:
        gradient, hessian = likelihood.derivatives(base + free @ moves)
        return gradient @ free, free.T @ hessian @ free

    return climb(lambda moves: likelihood.loglik(base + free @ moves), derivatives, start)


class Regression(newton.Provable):
    """One climb of a hill whose linear predictors are `matrix @ coef`, plus any offset."""

    def __init__(
        self, loglik: newton.Hill, derivatives: newton.Derivatives, matrix: Floats
    ) -> None:
        self._loglik, self._derivatives, self._matrix = loglik, derivatives, matrix

    def __call__(self, coef: Floats) -> float:
        return self._loglik(coef)

    def derivatives(self, coef: Floats) -> tuple[Floats, Floats]:
        gradient, self._hessian = self._derivatives(coef)
        return gradient, self._hessian

    def prove(self, step: Floats) -> bool:
        # So short a step leaves the curvature as it was. On faint curves, rounding can fake one.
        self.proved = proves_a_peak(self._matrix, step, self._hessian, reach=1e-5, bend=1e-2)
        return self.proved
