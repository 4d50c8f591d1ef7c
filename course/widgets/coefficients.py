"""Explorers of any fit's log-likelihood, however many coefficients it has."""

import itertools
from typing import Any

import numpy as np

from course.checks import Floats
from course.models.fit import Fit
from course.models.hill import Hill
from course.models.intervals import critical_z
from course.plots import look
from course.plots.surface import heatmap
from course.results import Grid
from course.widgets.engine import Bars, Explorer, Frame, Label, Line, Menu, Points, Slider, panel
from course.wording import shortened

REACH = 4  # standard errors each way
MOST_BARS = 6
CELLS = 41
REFITTED, HELD = "Refitted (profile)", "Held still (slice)"


@look.styled
def likelihood(fit: Fit) -> Explorer:
    """Move any one coefficient of a fit off its estimate, with the others refitted or held.

    Distances are in the likelihood's own standard errors, which take no account of `cluster=`.
    For a large fit the curves come from the curvature at the peak, and the readout says so.
    """
    if not isinstance(fit, Fit):
        raise ValueError(
            f"This explorer needs a fit from glm, rsf or clogit, not a {type(fit).__name__}."
        )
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
