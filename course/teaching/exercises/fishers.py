"""Exercises on matched choices and random slopes."""

import numpy as np
from scipy.special import expit, log_softmax, logsumexp, softmax

from course.teaching.exercises import Exercise

ROOT_TWO_PI = np.sqrt(2 * np.pi)

EXERCISES = {
    "step_shares": Exercise(
        inputs=lambda rng: (rng.normal(size=rng.integers(3, 7)),),
        answer=softmax,
        slips={
            "Those are the weights. Divide each by their total.": np.exp,
            "Those are shares of the log-weights. Take exp first.": lambda eta: eta / eta.sum(),
            "plogis judges each option alone. Here they must share a total of 1.": expit,
            "Add up the weights, not their logs: the exp goes inside the sum.": (
                lambda eta: np.exp(eta) / np.exp(eta.sum())
            ),
        },
    ),
    "score_steps": Exercise(
        inputs=lambda rng: (rng.normal(size=(rng.integers(4, 8), 3)),),
        answer=lambda eta: log_softmax(eta, axis=1)[:, 0].sum(),
        slips={
            "That pools all the steps in one stratum. Total each row with .sum(axis=1).": (
                lambda eta: log_softmax(eta)[:, 0].sum()
            ),
            "Only the chosen option's probability counts: take the first column.": (
                lambda eta: log_softmax(eta, axis=1).sum()
            ),
            "The total must include the chosen option's own weight.": (
                lambda eta: (eta[:, 0] - logsumexp(eta[:, 1:], axis=1)).sum()
            ),
            "That is the likelihood. Take logs and add them.": (
                lambda eta: softmax(eta, axis=1)[:, 0].prod()
            ),
            "That adds the probabilities. Take their logs first.": (
                lambda eta: softmax(eta, axis=1)[:, 0].sum()
            ),
            "That is one value for each step. Add them up.": (
                lambda eta: log_softmax(eta, axis=1)[:, 0]
            ),
        },
    ),
    "step_intercept": Exercise(
        inputs=lambda rng: (rng.normal(size=rng.integers(3, 7)),),
        answer=lambda eta: -logsumexp(eta),
        slips={
            "The sign is wrong. A large total weight needs a low intercept.": logsumexp,
            "That is exp(a). Take its log.": lambda eta: 1 / np.exp(eta).sum(),
            "Add up the weights exp(eta), not their logs.": lambda eta: -eta.sum(),
        },
    ),
    "shrunken_slope": Exercise(
        inputs=lambda rng: tuple(rng.uniform([1.5, 0.2, -1, 0.2], [3, 0.9, 1, 0.9])),
        answer=lambda own, se, mean, sd: mean + (own - mean) * sd**2 / (sd**2 + se**2),
        slips={
            "The share is the wrong way round: a large se should keep less.": (
                lambda own, se, mean, sd: mean + (own - mean) * se**2 / (sd**2 + se**2)
            ),
            "Square sd and se: the share is made of variances.": (
                lambda own, se, mean, sd: mean + (own - mean) * sd / (sd + se)
            ),
            "That shrinks towards 0. Shrink the distance from the mean.": (
                lambda own, se, mean, sd: own * sd**2 / (sd**2 + se**2)
            ),
            "That is the random effect. Add the mean to get the slope.": (
                lambda own, se, mean, sd: (own - mean) * sd**2 / (sd**2 + se**2)
            ),
        },
    ),
    "laplace_log_area": Exercise(
        inputs=lambda rng: (rng.uniform(-60, -5), rng.uniform(-30, -2)),
        answer=lambda top, bend: top + np.log(ROOT_TWO_PI / np.sqrt(-bend)),
        slips={
            "The factor √(2π) is missing.": lambda top, bend: top - np.log(-bend) / 2,
            "A sharper peak is narrower: the width is 1 over the square root.": (
                lambda top, bend: top + np.log(ROOT_TWO_PI * np.sqrt(-bend))
            ),
            "The width needs a square root: 1 / √(−curvature).": (
                lambda top, bend: top + np.log(ROOT_TWO_PI / -bend)
            ),
            "That is the area. Return its log.": (
                lambda top, bend: np.exp(top) * ROOT_TWO_PI / np.sqrt(-bend)
            ),
            "The height is already a log, so add the log of the rest to it.": (
                lambda top, bend: top * ROOT_TWO_PI / np.sqrt(-bend)
            ),
        },
    ),
    "grid_posterior": Exercise(
        inputs=lambda rng: (rng.normal(-1000, 1, 5), rng.dirichlet(np.full(5, 3))),
        answer=lambda loglik, prior: softmax(loglik + np.log(prior)),
        slips={
            "exp underflowed to 0. Subtract the largest log-likelihood first.": (
                lambda loglik, prior: np.exp(loglik) * prior / (np.exp(loglik) @ prior)
            ),
            "Divide by the total, so that the probabilities add up to 1.": (
                lambda loglik, prior: np.exp(loglik - loglik.max()) * prior
            ),
            "The prior is missing. Multiply by it before you rescale.": (
                lambda loglik, prior: softmax(loglik)
            ),
            "Multiply the prior by the likelihood, not by its log.": (
                lambda loglik, prior: loglik * prior / (loglik @ prior)
            ),
        },
    ),
}
