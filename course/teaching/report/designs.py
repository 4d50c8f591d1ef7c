"""The four ways of collecting data, and the words that are true of each."""

from typing import Literal

import numpy as np

from course.models.conditional import ConditionalFit
from course.models.fit import Fit
from course.models.formulas.columns import Groups
from course.selection import SelectionFit

Kind = Literal["presence", "proportions", "selection", "matched"]


def kind_of(fit: Fit) -> Kind:
    if isinstance(fit, ConditionalFit):
        return "matched"
    if isinstance(fit, SelectionFit):
        return "selection"
    y = fit.design.response
    binary = isinstance(y, Groups) or (y.ndim == 1 and np.isin(y, (0, 1)).all())
    return "presence" if binary and "trials" not in fit.keywords else "proportions"


def event(fit: Fit) -> str:
    """What counts as a 1, as a clause: "frogs is 'yes'"."""
    response, y = fit.design.formula.response, fit.design.response
    if not isinstance(y, Groups):
        return f"{response.text} is 1"
    if y.kind != "logical":
        return f"{response.text} is {y.seen()[-1]!r}"
    return response.text if response.kind == "operator" else f"{response.text} is TRUE"


def what_is_multiplied(fit: Fit) -> str:
    """What exp(coefficient) multiplies, with its verb."""
    kind, response = kind_of(fit), fit.design.formula.response
    if kind == "matched":
        return "an option's odds of being chosen from its stratum are"
    if kind == "selection":
        return "the relative strength of selection is"
    if kind == "presence":
        return f"the odds that {event(fit)} are"
    successes = response.args[0] if response.is_call("cbind") else response
    return f"the odds of a success ({successes.text}) are"
