"""Columns that can be fitted as they stand, but may not mean what they seem to."""

from collections.abc import Iterator

import numpy as np

from course.checks import Floats
from course.models.formulas.columns import Groups
from course.models.formulas.design import Design

MISSING_CODES = (-99999, -9999, -999, -99, 999, 9999, 99999)


def doubts(design: Design) -> Iterator[str]:
    """A sentence for each predictor that deserves a second look."""
    for name in design.predictors:
        values = design.kept(design.variables.column(name))
        if not isinstance(values, Groups):
            yield from stray_codes(name, values)
    for node, values in design.values.items():
        text = node.kind == "name" and isinstance(values, Groups) and values.kind == "text"
        if text and all(map(str.isdigit, levels := design.levels[node.text])):
            yield (
                f"{node.text} holds codes such as {levels[0]!r}, which are fitted as groups. For "
                f"one slope, write as.numeric({node.text})."
            )


def stray_codes(name: str, x: Floats) -> list[str]:
    """A warning for a value such as -999 that is the only negative one, or far from the rest."""
    coded = np.isin(x, MISSING_CODES)
    if not coded.any() or len(rest := x[~coded & ~np.isnan(x)]) < 2:
        return []
    return [
        f"Check the data: {name} holds {code:g}, far from its other values. If that means "
        "missing, empty those cells, or every figure here is wrong."
        for code in np.unique(x[coded]).tolist()
        if code < 0 <= rest.min() or np.abs(rest - code).min() > np.ptp(rest)
    ]
