"""Part I: write each of the six stages yourself."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from course.checks import Floats
from course.stages import (
    bernoulli_likelihood,
    grid_search,
    linear_predictor,
    log_likelihood,
    plogis,
    qlogis,
)
from course.teaching.exercises import Exercise


def outcomes(rng: Generator) -> Floats:
    return rng.permutation([1, 1, 1, 1, 0, 0, 0, *rng.integers(0, 2, 1)])


def outcomes_and_probabilities(rng: Generator) -> tuple[Floats, Floats]:
    return outcomes(rng), rng.uniform(0.05, 0.95, 8).round(2)


def survey(rng: Generator) -> tuple[Floats, Floats]:
    return outcomes(rng), rng.uniform(-1, 2, 8).round(2)


def survey_and_grid(rng: Generator) -> tuple[Floats, ...]:
    return *survey(rng), np.linspace(-2, 3, 6), np.linspace(-1.5, 2, 8)


def scores(y: Floats, x: Floats, b0s: Floats, b1s: Floats) -> Floats:
    return grid_search(y, x, b0s, b1s).loglik


def cell(y: Floats, x: Floats, b0s: Floats, b1s: Floats, sign: int = 1) -> tuple[float, float]:
    i, j = divmod(int((sign * scores(y, x, b0s, b1s)).argmax()), len(b1s))
    return b0s[i], b1s[j]


def climb(y: Floats, b0: float, steps: int, sign: int = 1) -> float:
    with np.errstate(all="ignore"):
        for _ in range(steps):
            p = 1 / (1 + np.exp(-b0))
            b0 = b0 + sign * np.sum(y - p) / (len(y) * p * (1 - p))
    return b0


def table_fit(*counts: int) -> Any:
    small, large = np.log(np.divide(counts[::2], counts[1::2]))
    return np.array([small, large - small])


NO_LOG = "That is the likelihood itself. Take the log of each pond's likelihood, then add."
BASE_10 = "That is a log to base 10. Use the natural log, np.log."
SIGN = "That has the wrong sign. A log-likelihood of zeros and ones is never above 0."

EXERCISES = {
    "my_linear_predictor": Exercise(
        lambda rng: (rng.integers(0, 4, 5), *rng.uniform(-2, 2, 2).round(2)),
        linear_predictor,
        {
            "The coefficients are swapped: b1 multiplies x.": lambda x, b0, b1: b1 + b0 * x,
            "The intercept b0 is missing.": lambda x, b0, b1: b1 * x,
            "Only b1 is multiplied by x. Check your brackets.": lambda x, b0, b1: (b0 + b1) * x,
            "That is p, where eta belongs. Stop before plogis.": (
                lambda x, b0, b1: plogis(b0 + b1 * x)
            ),
        },
    ),
    "my_plogis": Exercise(
        lambda rng: (rng.uniform(-3, 3, 4).round(2),),
        plogis,
        {
            "Those are odds, not probabilities. Divide the odds by 1 + odds.": np.exp,
            "That is 1 - p: eta has the wrong sign.": lambda eta: plogis(-eta),
            "Put brackets round the whole of 1 + odds.": lambda eta: 2 * np.exp(eta),
        },
    ),
    "my_qlogis": Exercise(
        lambda rng: (rng.uniform(0.05, 0.95, 4).round(2),),
        qlogis,
        {
            "Those are the odds. Now take their log.": lambda p: p / (1 - p),
            "That is the log of the probability. Take the log of the odds.": np.log,
            BASE_10: lambda p: qlogis(p) / np.log(10),
            "That has the wrong sign: the odds are p over 1 - p.": lambda p: -qlogis(p),
        },
    ),
    "my_bernoulli_likelihood": Exercise(
        outcomes_and_probabilities,
        bernoulli_likelihood,
        {
            "Those are swapped: a 1 scores p.": lambda y, p: bernoulli_likelihood(1 - y, p),
            "That is p for every pond. Where y is 0, the score is 1 - p.": lambda y, p: p,
            "A pond where y is 0 scores 1 - p, not 0.": lambda y, p: y * p,
            "That is the product. Return one value for each pond.": (
                lambda y, p: bernoulli_likelihood(y, p).prod()
            ),
        },
    ),
    "my_log_likelihood": Exercise(
        outcomes_and_probabilities,
        log_likelihood,
        {
            NO_LOG: lambda y, p: bernoulli_likelihood(y, p).prod(),
            "That is the product of the logs. Logs turn a product into a sum, so add them.": (
                lambda y, p: np.log(bernoulli_likelihood(y, p)).prod()
            ),
            "That is the log of a sum. Take the logs first, then add.": (
                lambda y, p: np.log(bernoulli_likelihood(y, p).sum())
            ),
            "That adds the likelihoods. Add their logs.": (
                lambda y, p: bernoulli_likelihood(y, p).sum()
            ),
            "Those are the ponds' logs. Add them up.": (
                lambda y, p: np.log(bernoulli_likelihood(y, p))
            ),
            BASE_10: lambda y, p: log_likelihood(y, p) / np.log(10),
            SIGN: lambda y, p: -log_likelihood(y, p),
        },
    ),
    "score_guess": Exercise(
        lambda rng: (*survey(rng), *rng.uniform(-1.5, 1.5, 2).round(2)),
        lambda y, x, b0, b1: log_likelihood(y, eta=b0 + b1 * x),
        {
            "You passed p where eta belongs, so plogis was applied twice.": (
                lambda y, x, b0, b1: log_likelihood(y, eta=plogis(b0 + b1 * x))
            ),
            SIGN: lambda y, x, b0, b1: -log_likelihood(y, eta=b0 + b1 * x),
        },
    ),
    "my_grid_search": Exercise(
        survey_and_grid,
        cell,
        {
            "You minimized instead of maximizing: the best score is the highest.": (
                partial(cell, sign=-1)
            ),
            "The pair is swapped. Return b0 first.": lambda *grid: cell(*grid)[::-1],
            "That is the best score. Return the b0 and b1 that earned it.": (
                lambda *grid: scores(*grid).max()
            ),
            "That is the last guess tried. Update the best only when the score is higher.": (
                lambda *grid: (grid[2][-1], grid[3][-1])
            ),
        },
    ),
    "times_less_likely": Exercise(
        lambda rng: (round(rng.uniform(-20, -14), 2), round(rng.uniform(-13, -11), 2)),
        lambda loglik, best: np.exp(best - loglik),
        {
            "That is the gap in logs. Undo the log with np.exp.": lambda ll, best: best - ll,
            "That is upside down: the best is the more likely.": lambda ll, best: np.exp(ll - best),
            "Logs are compared by subtracting, not dividing.": lambda ll, best: ll / best,
            "These are natural logs, not base 10. Use np.exp.": lambda ll, best: 10 ** (best - ll),
        },
    ),
    "share_inside_contour": Exercise(
        lambda rng: (rng.uniform(-20, -12, (6, 7)).round(2),),
        lambda loglik: np.mean(loglik >= loglik.max() - 3),
        {
            "That is the count. Divide by the number of cells.": (
                lambda loglik: np.sum(loglik >= loglik.max() - 3)
            ),
            "That is the share outside.": lambda loglik: np.mean(loglik < loglik.max() - 3),
            "Subtract the best score before you compare with -3.": lambda loglik: 0,
        },
        tolerance=0.03,
    ),
    "newton_step": Exercise(
        lambda rng: tuple((rng.uniform(1.2, 4, 3) * [1, rng.choice([-1, 1]), -1]).round(2)),
        lambda b, slope, curvature: b - slope / curvature,
        {
            "That step has the wrong sign, and goes downhill. Curvature is negative on a hill.": (
                lambda b, slope, curvature: b + slope / curvature
            ),
            "That is the step. Add it to b.": lambda b, slope, curvature: -slope / curvature,
            "Divide the slope by the curvature.": lambda b, slope, curvature: b - curvature / slope,
        },
    ),
    "my_maximize": Exercise(
        lambda rng: (outcomes(rng), round(rng.uniform(-1, -0.5), 2), int(rng.integers(2, 5))),
        climb,
        {
            "You minimized instead of maximizing: these steps go downhill.": (
                partial(climb, sign=-1)
            ),
            "That is one step. Work out p afresh and step again, inside the loop.": (
                lambda y, b0, steps: climb(y, b0, 1)
            ),
            "That is p, where the log-odds b0 belong.": lambda *given: plogis(climb(*given)),
        },
    ),
    "fit_from_table": Exercise(
        lambda rng: tuple(rng.permutation(np.arange(2, 15))[:4].tolist()),
        table_fit,
        {
            "b1 is the difference between the two log-odds, not the large ponds' own.": (
                lambda *counts: table_fit(*counts).cumsum()
            ),
            "b1 has the wrong sign: it is large minus small.": (
                lambda *counts: table_fit(*counts) * [1, -1]
            ),
            "Those are the odds and the odds ratio. Take logs.": (
                lambda *counts: np.exp(table_fit(*counts))
            ),
            BASE_10: lambda *counts: table_fit(*counts) / np.log(10),
        },
    ),
}
