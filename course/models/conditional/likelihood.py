"""The conditional likelihood: given how many rows of a stratum were chosen, why these ones?"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, log_expit, logit

from course.checks import Floats
from course.models.conditional.strata import Strata, checked_options

Columns = Sequence[Floats] | Floats  # one column of a design in each row
Complexes = NDArray[np.complex128]


def choice_probabilities(eta: ArrayLike, strata: ArrayLike | Strata) -> Floats:
    """Each option's chance of being chosen: its share of exp(eta) in its stratum.

    >>> choice_probabilities([0, 0, np.log(2), 5, 5], strata=[1, 1, 1, 2, 2])
    array([0.25, 0.25, 0.5 , 0.5 , 0.5 ])
    """
    eta, strata = checked_options(eta, strata)
    weight = np.exp(eta - strata.largest(eta))  # the shift cancels, and stops overflow
    return np.asarray(weight / strata.total(weight))


class Moments(NamedTuple):
    """What a likelihood's derivatives are made of, with one value a row.

    For a column x, the gradient is x @ (y - expected), and the Hessian's entry for x and z is
    -x @ covariance[z], where covariance[z] is each outcome's covariance with sum(z * y).
    """

    expected: Floats
    covariance: Floats


class StratumLikelihood(Protocol):
    """A likelihood with one factor a stratum, as a function of each row's linear predictor."""

    y: Floats
    strata: Strata

    def loglik(self, eta: Floats) -> Floats:
        """The log-likelihood of each stratum."""

    def moments(self, eta: Floats, columns: Columns = ()) -> Moments:
        """The makings of its derivatives, for each of these columns."""


class OneCase:
    """The likelihood of strata in which exactly one row was chosen."""

    def __init__(self, y: Floats, strata: Strata) -> None:
        self.y, self.strata = y, strata
        self.case = strata.one_row_each(among=y == 1)

    def loglik(self, eta: Floats) -> Floats:
        return eta[self.case] - self.strata.log_sum_exp(eta)

    def moments(self, eta: Floats, columns: Columns = ()) -> Moments:
        p = choice_probabilities(eta, self.strata)
        covariance = np.empty((len(columns), len(eta)))
        for x, result in zip(columns, covariance, strict=True):
            np.multiply(p, x - self.strata.total(p * x), out=result)
        return Moments(p, covariance)


class SeveralCases:
    """The exact likelihood of strata in which any number of rows were chosen.

    Toss a coin for each row, with log-odds eta plus any constant. The likelihood is the chance
    of the outcomes seen, divided by the chance of getting that many heads. The second chance is a
    coefficient of the polynomial prod(1 - p + p z), and averaging over points z spaced evenly
    round the unit circle picks it out (a Fourier transform), with no list of every subset.
    """

    def __init__(self, y: Floats, strata: Strata) -> None:
        self.y, self.strata = y, strata
        self.cases = strata.sums(y)

    def loglik(self, eta: Floats) -> Floats:
        log_odds = self._balanced(eta)
        p = expit(log_odds)
        chance = sum(self._term(p, z, weight)[0].real for z, weight in self._circle(p))
        return np.asarray(self.strata.sums(log_expit((2 * self.y - 1) * log_odds)) - np.log(chance))

    def moments(self, eta: Floats, columns: Columns = ()) -> Moments:
        p = expit(self._balanced(eta))
        chance, expected = np.zeros(len(self.strata)), np.zeros(len(p))
        products = np.zeros((len(columns), len(p)))
        # Each point acts as a set of independent coins, whose chances r are complex numbers.
        for z, weight in self._circle(p):
            term, factors = self._term(p, z, weight)
            r = p * z / factors
            weighted = term[self.strata.codes] * r
            chance += term.real
            expected += weighted.real
            for x, product in zip(columns, products, strict=True):
                rx = r * x
                product += (weighted * (x - rx + self.strata.total(rx))).real
        by_row = chance[self.strata.codes]
        expected /= by_row
        products /= by_row
        for x, product in zip(columns, products, strict=True):
            product -= expected * self.strata.total(expected * x)
        return Moments(expected, products)

    def _balanced(self, eta: Floats) -> Floats:
        """Shift each stratum until its number of cases is a likely one, so no digits are lost."""
        strata = self.strata
        even = logit(self.cases / strata.sizes)
        low, high = even - strata.maxima(eta), even + strata.maxima(-eta)
        for _ in range(100):
            shift = (low + high) / 2
            log_odds = eta + shift[strata.codes]
            excess = strata.sums(expit(log_odds)) - self.cases
            if not np.any(np.abs(excess) > 0.25):
                break
            low, high = np.where(excess < 0.25, shift, low), np.where(excess > -0.25, shift, high)
        return np.asarray(log_odds)

    def _circle(self, p: Floats) -> list[tuple[complex, float]]:
        """Points on the upper half of the circle, weighted to stand for the lower half too."""
        # With m points, totals m away from the one seen are mistaken for it. Take m so that they
        # are impossible or, by Bernstein's inequality, rarer than 1e-17.
        impossible = np.maximum(self.cases, self.strata.sizes - self.cases).max() + 1
        negligible = 28 + 9 * np.sqrt(self.strata.sums(p * (1 - p)).max())
        m = int(np.fmin(impossible, negligible)) | 1  # odd, since z = -1 can make a factor 0
        return [(np.exp(2j * np.pi * i / m), (2 if i else 1) / m) for i in range(m // 2 + 1)]

    def _term(self, p: Floats, z: complex, weight: float) -> tuple[Complexes, Complexes]:
        factors = 1 + p * (z - 1)
        polynomial = self.strata.reduce(np.multiply, factors, 1)
        return weight * polynomial * np.exp(-1j * np.angle(z) * self.cases), factors


def conditional_likelihood(y: Floats, strata: Strata) -> StratumLikelihood:
    """The likelihood for these outcomes. Every stratum must have a case and a control."""
    return OneCase(y, strata) if y.sum() == len(strata) else SeveralCases(y, strata)
