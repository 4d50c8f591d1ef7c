"""The six stages of maximum likelihood, in the order you meet them.

1. `linear_predictor`      a guess (b0, b1) gives each observation its log-odds
2. `plogis`                log-odds become probabilities
3. `bernoulli_likelihood`  each observation scores the guess
4. `log_likelihood`        the scores become one number
5. `grid_search`           try every guess
6. `maximize`              or climb straight to the best one
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course import checks, newton
from course.checks import Floats
from course.results import Grid, Optimum


def linear_predictor(x: ArrayLike, b0: ArrayLike, b1: ArrayLike) -> Floats:
    """The log-odds for each observation: an intercept, plus a slope times x.

    >>> linear_predictor([0, 1], b0=-0.5, b1=1)
    array([-0.5,  0.5])
    """
    x, b0, b1 = checks.predictor(x, b0, b1)
    return b0 + b1 * x


def plogis(eta: ArrayLike) -> Floats:
    """Turn log-odds into probabilities: 1 / (1 + exp(-eta)).

    >>> plogis([-2, 0, 2]).round(3)
    array([0.119, 0.5  , 0.881])
    """
    eta = checks.numbers("eta", eta, infinite=True)
    return special.expit(eta)  # that formula, without overflow


def qlogis(p: ArrayLike) -> Floats:
    """Turn probabilities into log-odds: log(p / (1 - p)).

    >>> qlogis([0.5, 0.7]).round(3)
    array([0.   , 0.847])
    """
    p = checks.probabilities("p", p)
    return special.logit(p)


def bernoulli_likelihood(y: ArrayLike, p: ArrayLike) -> Floats:
    """The chance of each outcome seen: p where y is 1, and 1 - p where it is 0.

    >>> bernoulli_likelihood([1, 0], [0.7, 0.7])
    array([0.7, 0.3])
    """
    y, p = checks.outcomes_and_probabilities(y, p)
    return np.where(y == 1, p, 1 - p)


def dbinom(x: ArrayLike, size: ArrayLike, prob: ArrayLike, log: bool = False) -> Floats:
    """The chance of x successes in `size` trials, each with probability `prob`.

    >>> dbinom([0, 1, 2], size=2, prob=0.5)
    array([0.25, 0.5 , 0.25])
    """
    x, size, prob = checks.binomial(x, size, prob)
    # xlogy(a, b) is a * log(b), and xlog1py(a, b) is a * log(1 + b). Both are 0 when a is.
    logs = log_choose(size, x) + special.xlogy(x, prob) + special.xlog1py(size - x, -prob)
    return logs if log else np.exp(logs)


def log_likelihood(
    y: ArrayLike, p: ArrayLike | None = None, *, eta: ArrayLike | None = None, trials: ArrayLike = 1
) -> float:
    """Score a guess: the sum of the logs of every observation's likelihood.

    Give probabilities as `p`, or log-odds as `eta`, which stays exact where p would round to 1.
    With `trials`, y counts successes. The result equals R's logLik.

    >>> round(log_likelihood([1, 1, 0], [0.7, 0.7, 0.7]), 3)
    -1.917
    >>> log_likelihood([0], eta=[800])
    -800.0
    """
    y, trials, guess = checks.outcomes_and_guess(y, p, eta, trials)
    if eta is None:
        return float(dbinom(y, trials, guess, log=True).sum())
    return float(binomial_kernel(y, trials - y, guess) + log_choose(trials, y).sum())


def grid_search(
    y: ArrayLike, x: ArrayLike, b0: ArrayLike, b1: ArrayLike, *, trials: ArrayLike = 1
) -> Grid:
    """Score every pairing of an intercept in `b0` with a slope in `b1`.

    The result's `loglik[i, j]` belongs to its `b0[i]` and `b1[j]`, both in rising order.
    If the best cell lies on the edge of the grid, a warning says so.

    >>> tries = np.linspace(-3, 3, 61)
    >>> grid_search([1, 0, 1, 1, 0], [0, 0, 1, 1, 1], tries, tries).best
    Best(b0=0, b1=0.7, loglik=-3.29585)
    """
    y, trials, x = checks.outcomes_and_predictor(y, x, trials)
    x, successes, failures = tally(x, y, trials)  # rows with the same x share one eta
    b0, b1 = checks.grid_axes(b0, b1, x.size)
    intercepts, slopes = np.repeat(b0, b1.size), np.tile(b1, b0.size)  # every pairing
    loglik = np.full(intercepts.size, log_choose(trials, y).sum())
    for cells in batches(loglik.size, x.size):
        eta = intercepts[cells] + np.outer(x, slopes[cells])  # a column for each guess
        loglik[cells] += binomial_kernel(successes, failures, eta)
    return Grid(b0, b1, loglik.reshape(b0.size, b1.size))


def maximize(
    loglik: Callable[[Floats], float],
    start: ArrayLike,
    *,
    derivatives: newton.Derivatives | None = None,
) -> Optimum:
    """Climb from `start` to a peak of `loglik`, a function of the coefficients.

    `loglik` takes them as one vector. `derivatives(coef)` may return the exact gradient and
    Hessian; otherwise they are measured. Where there is no peak, the result's `converged` is
    False and a warning says so.

    >>> peak = maximize(lambda b: log_likelihood([1, 1, 0], eta=b[0]), start=[0])
    >>> peak.coef.round(4), peak.converged
    (array([0.6931]), True)
    """
    coef, height = newton.starting_point(loglik, start)
    derivatives = derivatives or newton.numerical_derivatives(loglik)
    path = [coef]
    for _ in range(newton.MAX_STEPS):
        slope, curvature = derivatives(coef)
        step = newton.step_to_top(slope, curvature)
        promised = float(slope @ step) / 2  # the gain if the hill were a parabola
        # Take that step, or halve it until it leads uphill.
        coef, height, gained = newton.step_up(loglik, coef, height, step, promised)
        path.append(coef)
        if not gained:
            break
    converged = not gained and newton.is_peak(loglik, coef, height, step, curvature)
    return Optimum(coef, height, np.array(path), converged, curvature)


# The arithmetic that the stages and the models share. These functions check nothing.


def binomial_kernel(successes: Floats, failures: Floats, eta: Floats) -> Floats:
    """Sum successes * log(p) + failures * log(1 - p) down the rows of eta, never forming p.

    log(p) is min(eta, 0) - log(1 + exp(-|eta|)), and log(1 - p) is the same with -eta.
    Neither can overflow or round to log(0).
    """
    zeros = np.zeros(eta.shape)  # numpy compares faster with an array than with a lone 0
    below, above = np.minimum(eta, zeros), np.maximum(eta, zeros, out=zeros)
    straight = successes @ below - failures @ above
    below -= above  # now -|eta|; reusing the array saves time on large inputs
    rounded = np.log1p(np.exp(below, out=below), out=below)
    return straight - (successes + failures) @ rounded


def log_choose(n: Floats, k: Floats) -> Floats:
    """The log of the number of ways to choose k things from n."""
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def tally(x: Floats, y: Floats, trials: Floats) -> tuple[Floats, Floats, Floats]:
    """Each distinct x, with the successes and the failures seen there."""
    distinct, group = np.unique(x, return_inverse=True)
    successes, failures = np.array([np.bincount(group, y), np.bincount(group, trials - y)], float)
    return distinct, successes, failures


def batches(count: int, rows: int) -> list[slice]:
    """Cut `count` columns of length `rows` into runs that fit the processor's cache."""
    size = max(1, 15_000 // rows)
    return [slice(first, first + size) for first in range(0, count, size)]
