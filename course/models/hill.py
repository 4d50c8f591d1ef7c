"""The shape of any fit's log-likelihood: its slices, its profiles and the way up it."""

import numpy as np
from scipy.linalg import null_space

from course.checks import Floats
from course.models.climbing import climb, climb_along
from course.models.conditional.random_slopes import RandomSlopesFit
from course.models.fit import LARGEST_PROFILE, Fit

MOST_WORK = 1_000_000  # rows times coefficients squared; a second or two of climbing


class Hill:
    """A fit's log-likelihood near its peak. A `shift` is measured from the estimates.

    A large fit's hill is taken from its curvature, as summing every row at every place is slow.
    """

    def __init__(self, fit: Fit) -> None:
        self.names, self.coef, self.top = fit.design.names, fit.coef.to_numpy(), fit.loglik
        self._likelihood, self._peak, self._basis = fit._likelihood, fit._peak, fit._basis
        self._height = self._likelihood.loglik(self._peak)
        self._hessian = self._likelihood.derivatives(self._peak)[1]
        self._to_user = self._basis.to_user
        self._to_working = np.linalg.inv(self._to_user)
        # The likelihood's own spread, which is not fit.vcov if that allows for clusters.
        self.covariance = self._to_user @ np.linalg.solve(-self._hessian, self._to_user.T)
        self.precision = self._to_working.T @ -self._hessian @ self._to_working
        self.se = np.sqrt(self.covariance.diagonal())
        spread = np.sqrt(self.precision.diagonal())
        self.tied = np.abs(self.precision / np.outer(spread, spread))  # 1 is a perfect ridge
        effort = 1_000 if isinstance(fit, RandomSlopesFit) else 1
        self.exact = effort * fit.nobs * len(self.coef) ** 2 <= MOST_WORK and len(self.coef) <= 40
        self.exact &= abs(self._height) <= LARGEST_PROFILE

    def relative(self, shift: Floats) -> float:
        """The log-likelihood minus the best."""
        step = self._to_working @ shift
        if not self.exact:
            return float(step @ self._hessian @ step / 2)
        return self._likelihood.loglik(self._peak + step) - self._height

    def slice(self, j: int, distances: Floats) -> Floats:
        """Heights as one coefficient moves by so many standard errors, and no other moves."""
        if not self.exact:
            return np.asarray(-self.precision[j, j] * (distances * self.se[j]) ** 2 / 2)
        along = self.se[j] * (np.arange(len(self.coef)) == j)
        return np.array([self.relative(distance * along) for distance in distances])

    def profile(self, j: int, distances: Floats) -> tuple[Floats, Floats]:
        """The same with the others refitted: the heights, and every coefficient's shifts."""
        shifts = np.outer(distances, self.covariance[j] / self.se[j])
        if not self.exact:
            return -(distances**2) / 2, shifts
        if len(self.coef) > 1:
            free = null_space(self._to_user[[j]])  # moves that leave this one alone
            shifts = np.array([self._refitted(shift, free) for shift in shifts])
        return np.array([self.relative(shift) for shift in shifts]), shifts

    def climb(self) -> Floats:
        """The log-likelihood at each step of a climb that starts with every coefficient at 0."""
        likelihood = self._likelihood
        path = climb(likelihood.loglik, likelihood.derivatives, 0 * self._peak).path
        return np.array([self.top + likelihood.loglik(coef) - self._height for coef in path])

    def _refitted(self, shift: Floats, free: Floats) -> Floats:
        base = self._peak + self._to_working @ shift
        best = climb_along(self._likelihood, base, free, np.zeros(free.shape[1]))
        return shift + self._to_user @ free @ best.coef
