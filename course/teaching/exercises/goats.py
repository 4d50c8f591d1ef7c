"""Part III: selection ratios, weights for available points, and log-RSS."""

import numpy as np
from numpy.random import Generator

from course.checks import Floats
from course.stages import plogis
from course.teaching.exercises import Exercise


def class_counts(rng: Generator) -> tuple[Floats, Floats]:
    return rng.uniform(5, 60, 4).round(), rng.uniform(70, 300, 4).round()


def statuses_and_weight(rng: Generator) -> tuple[Floats, int]:
    return rng.permutation([1.0, 1, 0, 0, 0, 0]), 1000 * int(rng.integers(2, 10))


def hump_and_places(rng: Generator) -> tuple[float, ...]:
    return tuple(rng.uniform([0.2, -0.9, 1.1, -1.0], [0.9, -0.2, 2.0, -0.2]).round(2))


EXERCISES = {
    "selection_ratios": Exercise(
        inputs=class_counts,
        answer=lambda used, available: (used / used.sum()) / (available / available.sum()),
        slips={
            "Those are the odds, which change with the number of available points. Turn each "
            "set of counts into shares first.": lambda used, available: used / available,
            "That is the share of points that are used, which depends on how many available "
            "points were drawn.": lambda used, available: used / (used + available),
            "That is use alone. Divide by each class's share of the available points.": (
                lambda used, available: used / used.sum()
            ),
            "The ratio is upside down. Use goes on top.": (
                lambda used, available: (available / available.sum()) / (used / used.sum())
            ),
        },
    ),
    "selection_weight": Exercise(
        inputs=lambda rng: (rng.normal(size=5).round(2), *rng.uniform([-3, 0.3], [-1, 1.5])),
        answer=lambda x, b0, b1: np.exp(b1 * x),
        slips={
            "Leave out the intercept. It reflects how many available points were drawn.": (
                lambda x, b0, b1: np.exp(b0 + b1 * x)
            ),
            "plogis gives no probability of use here. Take exp of the slope times x.": (
                lambda x, b0, b1: plogis(b0 + b1 * x)
            ),
            "A weight is not held below 1. Use np.exp, not plogis.": (
                lambda x, b0, b1: plogis(b1 * x)
            ),
            "That is the log of the weight. Take np.exp of it.": lambda x, b0, b1: b1 * x,
        },
    ),
    "intercept_after_redraw": Exercise(
        inputs=lambda rng: (round(rng.uniform(-3, -0.5), 2), int(rng.integers(2, 50))),
        answer=lambda b0, times: b0 - np.log(times),
        slips={
            "More zeros make a 1 less likely, so the intercept falls. Subtract.": (
                lambda b0, times: b0 + np.log(times)
            ),
            "It is the odds that are divided. On the log scale, subtract the log.": (
                lambda b0, times: b0 / times
            ),
            "Log-odds use the natural log: np.log, not np.log10.": (
                lambda b0, times: b0 - np.log10(times)
            ),
            "The slopes stay, but the intercept moves with the odds.": lambda b0, times: b0,
        },
    ),
    "weights_for_available": Exercise(
        inputs=statuses_and_weight,
        answer=lambda status, weight: np.where(status == 1, 1, weight),
        slips={
            "That puts the weight on the used points. It belongs on the zeros.": (
                lambda status, weight: np.where(status == 1, weight, 1)
            ),
            "A weight of 0 drops the used points. Give them 1.": (
                lambda status, weight: np.where(status == 1, 0, weight)
            ),
        },
    ),
    "log_rss_from_rows": Exercise(
        inputs=lambda rng: (rng.normal(size=4), *(np.r_[1, rng.normal(size=3)] for _ in "12")),
        answer=lambda b, row1, row2: (row1 - row2) @ b,
        slips={
            "That compares place 2 with place 1. Subtract the other way round.": (
                lambda b, row1, row2: (row2 - row1) @ b
            ),
            "That is the RSS. Leave out the exp to get its log.": (
                lambda b, row1, row2: np.exp((row1 - row2) @ b)
            ),
            "Weights are divided, so linear predictors are subtracted.": (
                lambda b, row1, row2: (row1 @ b) / (row2 @ b)
            ),
            "Those are the terms one by one. Add them up.": lambda b, row1, row2: (row1 - row2) * b,
        },
    ),
    "quadratic_log_rss": Exercise(
        inputs=hump_and_places,
        answer=lambda b_h, b_hh, h1, h2: b_h * (h1 - h2) + b_hh * (h1**2 - h2**2),
        slips={
            "Square each elevation and then subtract. The square of the difference is another "
            "number.": lambda b_h, b_hh, h1, h2: b_h * (h1 - h2) + b_hh * (h1 - h2) ** 2,
            "That leaves out the squared term.": lambda b_h, b_hh, h1, h2: b_h * (h1 - h2),
            "That is place 1 alone. Subtract the same sum for place 2.": (
                lambda b_h, b_hh, h1, h2: b_h * h1 + b_hh * h1**2
            ),
        },
    ),
    "rss_limits": Exercise(
        inputs=lambda rng: tuple(rng.uniform([0.3, 0.2], [1.5, 0.6]).round(2)),
        answer=lambda estimate, se: np.exp([estimate - 1.96 * se, estimate + 1.96 * se]),
        slips={
            "Those are the limits of the log-RSS. Take np.exp of each.": (
                lambda estimate, se: [estimate - 1.96 * se, estimate + 1.96 * se]
            ),
            "The standard error belongs to the log scale. Make the limits there, then take exp.": (
                lambda estimate, se: np.exp(estimate) + np.array([-1.96, 1.96]) * se
            ),
            "A 95% interval reaches 1.96 standard errors each way, not one.": (
                lambda estimate, se: np.exp([estimate - se, estimate + se])
            ),
        },
        tolerance=1e-3,
    ),
    "largest_disagreement": Exercise(
        inputs=lambda rng: (rng.uniform(0, 1, 6), np.r_[rng.uniform(-1, 1, 5), 3.5]),
        answer=lambda ours, theirs: np.abs(ours - theirs).max(),
        slips={
            "In a sum, errors of opposite sign cancel. Take the largest absolute difference.": (
                lambda ours, theirs: (ours - theirs).sum()
            ),
            "The errors have cancelled before np.abs sees them. Take np.abs first, then the "
            "largest.": lambda ours, theirs: abs((ours - theirs).sum()),
            "That misses a large negative difference. Take np.abs before the maximum.": (
                lambda ours, theirs: (ours - theirs).max()
            ),
            "An average lets many good places hide one bad one. Take the largest.": (
                lambda ours, theirs: np.abs(ours - theirs).mean()
            ),
        },
    ),
}
