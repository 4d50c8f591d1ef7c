"""Presence data with one predictor, and the slider ranges and labels that suit it."""

import warnings

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course import checks, datasets
from course.checks import Floats
from course.results import Grid, NoPeakWarning
from course.stages import grid_search, linear_predictor, log_likelihood, maximize
from course.widgets.engine import Slider

REACH = 4.3  # standard errors on each side of the estimate


class Survey:
    """Checked data, its best fit, and a slider for each coefficient. With no data, the frogs."""

    def __init__(self, y: ArrayLike | None, x: ArrayLike | None) -> None:
        self.groups: list[str] = []
        start: list[float] | None = None
        if y is None and x is None:
            frogs = datasets.frogs()
            y, x, start = frogs["present"], frogs["large"], [-0.5, 1]
            self.unit, self.x_name, self.groups = "pond", "size", ["Small ponds", "Large ponds"]
            self.outcomes = ("No frogs", "Frogs")
        elif y is None or x is None:
            raise ValueError("Give both y and x, or neither to explore the frogs.")
        else:
            self.unit, self.x_name = "row", str(getattr(x, "name", None) or "x")
            self.outcomes = ("y = 0", "y = 1")
        self.y, _, self.x = checks.outcomes_and_predictor(y, x, 1)
        with warnings.catch_warnings(action="ignore", category=NoPeakWarning):
            self.peak = maximize(self.loglik, [0, 0])
        if not self.peak.converged:
            raise ValueError(
                f"These data have no best fit to explore: y or {self.x_name} never varies, or "
                f"{self.x_name} splits the zeros from the ones (separation). Try another predictor."
            )
        se = np.sqrt(np.linalg.inv(-self.peak.curvature).diagonal())
        start = start or list(self.peak.coef + se * [-2, 0.5])
        labels = {"b0": "Intercept b₀", "b1": "Slope b₁"}
        self.sliders = [
            Slider.around(name, label, self.peak.coef[i], REACH * se[i], value=start[i])
            for i, (name, label) in enumerate(labels.items())
        ]
        self.best = dict(zip(labels, self.peak.coef, strict=True))

    def loglik(self, coef: Floats) -> float:
        return log_likelihood(self.y, eta=linear_predictor(self.x, *coef))

    def grid(self, cells: int = 161) -> Grid:
        """The log-likelihood over the sliders' ranges."""
        b0, b1 = (np.linspace(s.steps[0], s.steps[-1], cells) for s in self.sliders)
        return grid_search(self.y, self.x, b0, b1)

    def covers(self, *coef: float) -> bool:
        """Whether the sliders reach this guess."""
        return all(s.steps[0] <= b <= s.steps[-1] for s, b in zip(self.sliders, coef, strict=True))

    def mark_groups(self, ax: Axes, x: Floats) -> None:
        """Name the groups under bars that stand at 1, 2, 3 and so on, in order of x."""
        ax.set_xticks([])
        if self.groups:
            places = np.arange(1, x.size + 1)
            ax.set_xticks([places[x == value].mean() for value in np.unique(x)], self.groups)
            ax.tick_params(axis="x", length=0)
            ax.set_xlabel("")
            ax.axvline((x == x[0]).sum() + 0.5, ymax=0.84, color="grey", lw=0.8, linestyle=":")
