"""Explorers of any fit's log-likelihood, however many coefficients it has."""

import itertools
import warnings
from typing import Any

import numpy as np

from course.checks import Floats
from course.models.conditional.random_slopes import RandomSlopesFit
from course.models.fit import Fit
from course.models.intervals import critical_z
from course.plots import look
from course.plots.surface import heatmap
from course.results import Grid
from course.stages import maximize
from course.widgets.engine import Bars, Explorer, Frame, Label, Line, Menu, Points, Slider, panel
from course.wording import shortened

REACH = 4  # standard errors each way
MOST_BARS = 6
MOST_WORK = 1_000_000  # rows times coefficients squared; a second or two of climbing
CELLS = 41
REFITTED, HELD = "Refitted (profile)", "Held still (slice)"


class Hill:
    """A fit's log-likelihood near its peak. A `shift` is measured from the estimates.

    A large fit's hill is taken from its curvature, as summing every row at every place is slow.
    """

    def __init__(self, fit: Fit) -> None:
        if not isinstance(fit, Fit):
            raise ValueError(
                f"This explorer needs a fit from glm, rsf or clogit, not a {type(fit).__name__}."
            )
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
        self.exact &= abs(self._height) < 1e11  # else rounding hides a small fall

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
            free = np.linalg.svd(self._to_user[[j]])[2][1:].T  # moves that leave this one alone
            shifts = np.array([self._refitted(shift, free) for shift in shifts])
        return np.array([self.relative(shift) for shift in shifts]), shifts

    def climb(self) -> Floats:
        """The log-likelihood at each step of a climb that starts with every coefficient at 0."""
        with warnings.catch_warnings(action="ignore"):  # the fit has already proved its peak
            likelihood = self._likelihood
            best = maximize(likelihood.loglik, 0 * self._peak, derivatives=likelihood.derivatives)
        return np.array([self.top + likelihood.loglik(coef) - self._height for coef in best.path])

    def _refitted(self, shift: Floats, free: Floats) -> Floats:
        start = self._peak + self._to_working @ shift

        def derivatives(rest: Floats) -> tuple[Floats, Floats]:
            gradient, hessian = self._likelihood.derivatives(start + free @ rest)
            return gradient @ free, free.T @ hessian @ free

        with warnings.catch_warnings(action="ignore"):  # only the height matters, flat top or not
            best = maximize(
                lambda rest: self._likelihood.loglik(start + free @ rest),
                np.zeros(free.shape[1]),
                derivatives=derivatives,
            )
        return shift + self._to_user @ free @ best.coef


@look.styled
def likelihood(fit: Fit) -> Explorer:
    """Move any one coefficient of a fit off its estimate, with the others refitted or held.

    Distances are in the likelihood's own standard errors, which take no account of `cluster=`.
    For a large fit the curves come from the curvature at the peak, and the readout says so.
    """
    hill = Hill(fit)
    count, step = len(hill.names), 0.25 if len(hill.names) <= 60 else 1.0
    slider = Slider("distance", "Move it by (SEs)", -REACH, REACH, step=step, value=1)
    distances = np.array(slider.steps, float)
    curve = panel(
        "The log-likelihood falls away on both sides as a coefficient leaves its estimate",
        xlabel="Distance from its estimate (SEs)",
        ylabel="Log-likelihood minus the best",
        xlim=(-REACH - 0.2, REACH + 0.2),
        ylim=(-9, 1.6),
        yticks=range(-8, 1, 2),
    )
    curve.axhline(-(critical_z(0.95) ** 2) / 2, color=look.MUTED, linewidth=0.8, linestyle=":")
    profile = Line(curve, color=look.LOGLIK, label="Profile")
    marker = Points(curve, color=look.CLIMB, ms=9, mec=look.PAPER, zorder=3)
    off_chart = Points(curve, "v", color=look.CLIMB, ms=8)
    panels, controls = [curve], list[Slider | Menu]([slider])
    if count > 1:
        cut = Line(curve, color=look.MUTED, linestyle="--", linewidth=1.5, label="Slice")
        curve.legend(ncols=2, loc="upper center", borderaxespad=0)
        rows = np.arange(min(count, MOST_BARS))
        ax = panel(
            "Bars for how far the chosen coefficient, and those most tied to it, have moved",
            xlabel="How far each has moved (SEs)",
            xlim=(-5, 5),
            ylim=(len(rows) - 0.4, -0.8),
            yticks=[],
        )
        ax.spines["left"].set_visible(False)
        ax.vlines(0 * rows, rows - 0.1, rows + 0.4, color=look.MUTED, linewidth=0.8)
        own = Bars(ax, [0.15], width=0.3, horizontal=True, color=look.CLIMB)
        rest = Bars(ax, rows[1:] + 0.15, width=0.3, horizontal=True, color=look.LOGLIK)
        labels = [Label(ax, ha="center", va="bottom", size=9.5) for _ in rows]
        first = hill.names[min(int(fit.design.has_intercept), count - 1)]
        panels.append(ax)
        controls[:0] = [
            Menu("coefficient", "Coefficient to move", hill.names, value=first),
            Menu("others", "The other coefficients are", [REFITTED, HELD]),
        ]
    known: dict[int, tuple[Floats, Floats, Floats, tuple[Floats, Floats]]] = {}

    def frame(distance: float, coefficient: str = hill.names[0], others: str = REFITTED) -> Frame:
        j = hill.names.index(coefficient)
        if j not in known:
            # A slice can be far narrower than a step, so it is drawn from points of its own.
            narrow = 1.2 * np.sinh(distances / 1.4) / np.sqrt(hill.precision[j, j]) / hill.se[j]
            outline = narrow, hill.slice(j, narrow)
            known[j] = *hill.profile(j, distances), hill.slice(j, distances), outline
        heights, shifts, sliced, outline = known[j]
        if distance in slider.steps:
            at = slider.steps.index(distance)
        else:  # set from Python, between the steps
            here, at = np.array([distance]), 0
            (heights, shifts), sliced = hill.profile(j, here), hill.slice(j, here)
        height, shift = heights[at], shifts[at]
        if others == HELD:
            height, shift = sliced[at], shift * (np.arange(count) == j)
        marks: dict[Any, Any] = {
            profile: (distances, known[j][0]),
            marker: (distance, height if height > -9 else np.nan),
            off_chart: (distance, np.nan if height > -9 else -8.6),
        }
        values = hill.coef + shift
        if count > 1:
            ties = np.abs(hill.covariance[j]) / hill.se * np.where(np.arange(count) == j, 2, 1)
            shown = np.argsort(-ties, kind="stable")[: len(rows)]
            moves = (shift / hill.se)[shown]
            marks |= {cut: outline, own: moves[:1], rest: moves[1:]}
            for row, (label, i) in enumerate(zip(labels, shown, strict=True)):
                text = f"{shortened(hill.names[i])} = {_beside(values[i], hill.se[i])}"
                marks[label] = (0, row - 0.12, text)
        how = "" if hill.exact else " (from the curvature)"
        return marks, {
            coefficient: _beside(values[j], hill.se[j]),
            f"Log-likelihood{how}": f"{hill.top + height:,.2f}",
            "Below the best by": f"{-height:z,.2f}",
        }

    presets = {"Best fit": {"distance": 0}}
    return Explorer(panels, controls, frame, presets=presets, drag={curve: ("distance", None)})


@look.styled
def coefficient_map(hill: Hill) -> tuple[Explorer, list[int]]:
    """A heatmap of two coefficients with any others held at their estimates, and which two."""
    # The first two whose ridge is wide enough to show on a grid.
    pairs = itertools.combinations(range(len(hill.coef)), 2)
    pair = list(min(pairs, key=lambda pair: max(hill.tied[pair], 0.95)))
    se = np.sqrt(np.linalg.inv(hill.precision[np.ix_(pair, pair)]).diagonal())
    names, centre = [hill.names[i] for i in pair], hill.coef[pair]

    def relative(x: float, y: float) -> float:
        shift = np.zeros(len(hill.coef))
        shift[pair] = (x, y) - centre
        return hill.relative(shift)

    x, y = np.linspace(centre - REACH * se, centre + REACH * se, CELLS).T
    grid = Grid(x, y, np.array([[relative(across, up) for up in y] for across in x]))
    ax = panel(f"A heatmap of the log-likelihood over {names[0]} and {names[1]}", (4.4, 3.3))
    heatmap(grid, ax=ax).set(xlabel=shortened(names[0]), ylabel=shortened(names[1]))
    ax.locator_params(nbins=5)
    guess = Points(ax, ms=10, color=look.ON_MAP, mec=look.MAP_EDGE)

    def frame(across: float, up: float) -> Frame:
        height = relative(across, up)
        label = "Log-likelihood" + ("" if hill.exact else " (from the curvature)")
        readout = {label: f"{hill.top + height:,.2f}", "Below the best by": f"{-height:z,.2f}"}
        return {guess: (across, up)}, readout

    sliders = [
        Slider.around(name, label, middle, 3.4 * unit, value=middle + 1.5 * unit, steps=30)
        for name, label, middle, unit in zip(("across", "up"), names, centre, se, strict=True)
    ]
    presets = {"Best fit": {"across": centre[0], "up": centre[1]}}
    return Explorer([ax], sliders, frame, presets=presets, drag={ax: ("across", "up")}), pair


def _beside(value: float, se: float) -> str:
    """A coefficient, to the decimals that show two figures of its standard error."""
    decimals = max(1 - int(np.floor(np.log10(se))), 2)
    return f"{value:z.{decimals}f}" if decimals < 7 else f"{value:.3g}"
