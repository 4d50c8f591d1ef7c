"""The moves that `maximize` makes: feel the ground, pick a step, take it, and test the top.

Slope is the gradient. Curvature is the Hessian, negative where the ground bends down.
"""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dsyevd

from course import checks
from course.checks import Floats

Hill = Callable[[Floats], float]
Derivatives = Callable[[Floats], tuple[Floats, Floats]]

MAX_STEPS = 200
FLAT = 1e-13  # a bend this small beside the others is lost in rounding


class Provable:
    """A model's own hill. It may prove that a last step ends on the peak, which saves looking."""

    proved = False

    def prove(self, step: Floats) -> bool:
        raise NotImplementedError


def starting_point(loglik: Hill, start: ArrayLike) -> tuple[Floats, float]:
    """The start as a vector, and its height. Any error in `loglik` itself shows here."""
    coef = np.array(checks.column("start", start), ndmin=1)
    height = np.asarray(loglik(coef.copy()), dtype=float)
    if height.size != 1:
        raise ValueError(
            f"loglik must return one number, but it returned {height.size}. "
            "Add up the observations' log-likelihoods with np.sum."
        )
    if not np.isfinite(height):
        raise ValueError(
            f"loglik is {height.item()} at the start, {coef.tolist()}, so there is no slope to "
            "follow. Check that it returns its result, start nearer 0, or give "
            "log_likelihood eta= in place of p."
        )
    return coef, height.item()


@np.errstate(all="ignore")
def height_at(loglik: Hill, coef: Floats) -> float:
    """The height at a trial point. Where the model is impossible, such as p > 1, it is -inf."""
    try:
        height = np.asarray(loglik(coef.copy()), dtype=float).item()
    except (ValueError, ArithmeticError):
        return -math.inf
    return height if math.isfinite(height) else -math.inf


def principal_axes(curvature: Floats) -> tuple[Floats, Floats]:
    """How sharply the ground bends down along each of its own axes, flattest first; and those axes.

    Coefficients are put on one scale first, so that their units do not matter.
    """
    scale = np.sqrt(np.maximum(abs(curvature.diagonal()), 1e-60))
    bends, axes, _ = dsyevd(-curvature / scale / scale[:, None], lower=1)  # a quick eigh
    return bends, axes / scale[:, None]


def step_to_top(slope: Floats, curvature: Floats) -> Floats:
    """Newton's step, slope / bend along each axis. It heads uphill even inside a bowl."""
    if not math.isfinite(slope.sum() + curvature.sum()):
        return np.zeros_like(slope)
    if not curvature.diagonal().all() and slope[curvature.diagonal() == 0].any():
        return slope / FLAT  # a straight slope has no top to aim for: stride out, then halve
    bends, axes = principal_axes(curvature)
    return axes @ (slope @ axes / np.maximum(abs(bends), FLAT))


def step_up(
    loglik: Hill, coef: Floats, height: float, step: Floats, promised: float
) -> tuple[Floats, float, bool]:
    """Take the step, or half of it, or half again, until it gains a fair share of what it promised.

    Returns the new place, its height, and whether there was anything worth gaining.
    """
    rounding = 1e-15 * max(1, abs(height))
    if promised <= 100 * rounding:  # too small a gain to see, but the last digits come free
        if isinstance(loglik, Provable) and loglik.prove(step):
            return coef + step, height + promised, False
        last = height_at(loglik, coef + step)
        safe = last >= height - 1000 * rounding
        return (coef + step, last, False) if safe else (coef, height, False)
    while rounding < promised < math.inf:
        reached = height_at(loglik, coef + step)
        if reached - height >= promised / 4:
            return coef + step, reached, True
        step, promised = step / 2, promised / 2
    return coef, height, False


def is_peak(loglik: Hill, coef: Floats, height: float, step: Floats, curvature: Floats) -> bool:
    """Whether the ground falls away on both sides, by about as much as its curvature says.

    Level ground alone proves nothing: a plateau, a saddle and a flat ridge are level too. They
    give themselves away along the last step, or along the flattest axis.
    """
    if isinstance(loglik, Provable) and loglik.proved:
        return True
    if not np.isfinite(curvature).all():
        return False
    bends, axes = principal_axes(curvature)
    if bends[0] <= FLAT:
        return False
    fall = 1e-6 + 1e-12 * abs(height)
    for direction in (step, axes[:, 0]) if step.any() else axes.T:
        direction = direction / abs(direction).max()
        nudge = direction * math.sqrt(2 * fall / -(direction @ curvature @ direction))
        for side in (coef + nudge, coef - nudge):
            if not fall / 3 < height - height_at(loglik, side) < fall * 3:
                return False
    return True


def numerical_derivatives(loglik: Hill) -> Derivatives:
    """Measure slope and curvature by nudging the coefficients and watching the height."""
    directions: Floats | None = None

    def derivatives(coef: Floats) -> tuple[Floats, Floats]:
        nonlocal directions
        if directions is None:
            directions = np.diag(1e-3 * np.maximum(1, abs(coef)))
        here = height_at(loglik, coef)

        def rise(nudge: Floats) -> float:
            return height_at(loglik, coef + nudge) - here

        nudges = np.array([telling_nudge(rise, d, here, coef) for d in directions])
        up, down, far_up, far_down = (
            np.array([rise(times * nudge) for nudge in nudges]) for times in (1, -1, 2, -2)
        )
        with np.errstate(all="ignore"):
            slope = (8 * (up - down) - (far_up - far_down)) / 12
            bend = np.diag(up + down)
            for i, j in combinations(range(coef.size), 2):
                both = nudges[i] + nudges[j]
                bend[i, j] = bend[j, i] = (rise(both) + rise(-both) - bend[i, i] - bend[j, j]) / 2
            # Next time, nudge along the hill's own axes: a narrow ridge is measured best that way.
            clear = np.isfinite(bend).all() and (bend.diagonal() < -1e-9).all()
            directions = np.linalg.eigh(bend)[1].T @ nudges if clear else None
            per_unit = np.linalg.inv(nudges)
            return per_unit @ slope, per_unit @ bend @ per_unit.T

    return derivatives


def telling_nudge(rise: Hill, nudge: Floats, height: float, coef: Floats) -> Floats:
    """Resize a nudge until the bend it finds stands clear of rounding, yet is still local."""
    wanted = 1e-5 + 1e-9 * abs(height)
    longest = 1e4 * max(1, abs(coef).max())
    for _ in range(30):
        bend = abs(rise(2 * nudge) + rise(-2 * nudge))
        if bend > 10 * wanted:
            nudge = nudge * max(math.sqrt(wanted / bend), 0.1)
        elif bend < wanted / 10 and abs(nudge).max() < longest:
            nudge = nudge * 3
        else:
            break
    return nudge
