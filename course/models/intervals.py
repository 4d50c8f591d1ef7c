"""Confidence limits: Wald, profile likelihood and bootstrap."""

import math
import warnings
from collections.abc import Callable

import numpy as np
from scipy.linalg import null_space
from scipy.special import ndtri

from course.checks import Floats
from course.models.climbing import Likelihood, climb_along

MAX_REPLICATES = 1_000_000
JUMPS = 8


def critical_z(level: float) -> float:
    """How many standard errors reach to each end of an interval: 1.96 for 0.95."""
    if isinstance(level, str | list) or not 0 < level < 1:
        shown = repr(level) if isinstance(level, str) else level
        raise ValueError(f"level must be between 0 and 1, but it is {shown}. For 95%, use 0.95.")
    return float(ndtri((1 + level) / 2))


def profile_limits(likelihood: Likelihood, peak: Floats, directions: Floats, z: float) -> Floats:
    """For each row, how low and how high `row @ coef` can go for a fall of z²/2 from the peak."""
    target = likelihood.loglik(peak) - z**2 / 2
    precision = -likelihood.derivatives(peak)[1]
    covariance = np.linalg.inv(precision)
    limits = []
    for direction in directions:
        along = covariance @ direction
        wald = z * along / math.sqrt(direction @ along)
        for sign in (-1, 1):
            limit = _jump(likelihood, peak + sign * wald, sign * direction, target, precision)
            if limit is None:
                limit = _bracket(likelihood, peak, sign * wald, direction, target)
            limits.append(direction @ limit)
    return np.reshape(limits, (-1, 2))


def _jump(
    likelihood: Likelihood, coef: Floats, direction: Floats, target: float, precision: Floats
) -> Floats | None:
    """Newton's method straight to a limit (Venzon and Moolgavkar 1988), or None if it strays.

    Each jump treats the hill as a parabola, and goes to the far end of its target contour.
    """
    for _ in range(JUMPS):
        gradient, hessian = likelihood.derivatives(coef)
        try:
            uphill, along = np.linalg.solve(-hessian, np.array([gradient, direction]).T).T
        except np.linalg.LinAlgError:
            return None
        with np.errstate(all="ignore"):
            excess = likelihood.loglik(coef) - target
            height = excess + gradient @ uphill / 2
            step = uphill + along * np.sqrt(2 * height / (direction @ along))
            length = abs(step @ hessian @ step)
        if not length < 100:
            return None
        coef = coef + step
        # On a straight slope the local curvature calls any step short, so ask the peak's too.
        if length < 1e-9 and step @ precision @ step < 1e-6 and abs(excess) < 1e-3:
            return np.asarray(coef)
    return None


def _bracket(
    likelihood: Likelihood, peak: Floats, wald: Floats, direction: Floats, target: float
) -> Floats:
    """A limit on a lopsided hill: walk outwards, maximizing the rest, to the target."""
    from scipy.optimize import brentq  # slow to import, and most limits do without it

    free = null_space(direction[None])
    visited = {0.0: np.zeros(free.shape[1])}

    def above_target(distance: float) -> float:
        base = peak + distance * wald
        if not free.size:
            return likelihood.loglik(base) - target
        nearest = min(visited, key=lambda seen: abs(seen - distance))
        best = climb_along(likelihood, base, free, visited[nearest])
        visited[distance] = best.coef
        return best.loglik - target

    inside, outside = 0.0, 0.25
    while above_target(outside) > 0:
        inside, outside = outside, 2 * outside
    return peak + brentq(above_target, inside, outside, xtol=1e-15, rtol=1e-10) * wald


def bootstrap(replicate: Callable[[], Floats | None], count: int) -> tuple[Floats, int]:
    """The estimates from `count` resamples, and how many of them had no estimate."""
    from tqdm import tqdm

    if not isinstance(count, int | np.integer) or not 2 <= count <= MAX_REPLICATES:
        raise ValueError(
            f"replicates must be a whole number from 2 to {MAX_REPLICATES:,}, but it is {count}."
        )
    rounds = tqdm(range(count), desc="Bootstrap", unit="fit", delay=2, leave=False)
    estimates = [coef for _ in rounds if (coef := replicate()) is not None]
    failed = count - len(estimates)
    problem = (
        f"{failed:,} of {count:,} bootstrap samples had no finite estimate, through separation or "
        "a missing level"
    )
    if failed > count / 2:
        raise ValueError(f"{problem}. The data are too few to resample: use method='profile'.")
    if failed:
        warnings.warn(
            f"{problem}, and were left out. They are the most extreme samples, so the interval "
            "may be too narrow: compare it with method='profile'.",
            stacklevel=4,
        )
    return np.array(estimates), failed
