"""Mark pictures of made-up data, so that none can be copied out and taken for a finding."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from course.plots import look

BADGE = {"boxstyle": "round,pad=0.25", "facecolor": "#fbe88a", "linewidth": 0}


def stamp(ax: Axes, data: Any) -> Axes:
    """Write "Simulated data" under the axes if `data`, a table or column, is marked as such."""
    if getattr(data, "attrs", {}).get("simulated"):
        stamp_figure(ax.figure)
    return ax


def stamp_figure(figure: FigureBase) -> None:
    """Stamp a whole figure. As its footer the stamp gets room of its own, and is never doubled."""
    figure.supxlabel(
        "Simulated data", x=0.98, ha="right", size=9, weight="bold", color=look.MAP_EDGE, bbox=BADGE
    )
