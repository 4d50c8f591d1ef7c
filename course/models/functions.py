"""The functions that a formula may call, behaving as R's do.

Each takes the call it is answering, then R's arguments. Whatever one learns from the fitted rows
(a mean, a polynomial basis) goes through `call.remember`, so new rows are treated the same way.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import poly as orthogonal_polynomials
from scipy import special

from .columns import (
    Floats,
    Groups,
    as_groups,
    as_numbers,
    in_dictionary_order,
    label,
    logical,
    quoted,
)

MAX_DEGREE = 20

# Numbers (one, or one a row), groups, a piece of text, or the list made by c().
Value = Floats | Groups | str | tuple[Any, ...]


@dataclass(frozen=True)
class Call:
    """A call in a formula, with what was learnt about it from the fitted rows."""

    text: str
    memory: dict[str, Any]

    def remember(self, learn: Callable[[], Any]) -> Any:
        if self.text not in self.memory:
            self.memory[self.text] = learn()
        return self.memory[self.text]

    def error(self, problem: str) -> ValueError:
        return ValueError(f"In {self.text}, {problem}.")

    def numbers(self, value: Value) -> Floats:
        if isinstance(value, str | tuple):
            raise self.error("text or a list stands where a number or a column is needed")
        if (numbers := as_numbers(value)).ndim > 1:
            raise self.error("poly() or cbind() gives several columns where one is needed")
        return numbers

    def number(self, value: Value) -> float:
        if (numbers := self.numbers(value)).ndim:
            raise self.error("a column stands where a single number is needed")
        return float(numbers)

    def finite(self, value: Value) -> Floats:
        numbers = self.numbers(value)
        if not (finite := np.isfinite(numbers)).any():
            raise self.error("every value is missing or impossible")
        return numbers if finite.all() else numbers[finite]

    def groups(self, value: Value) -> Groups:
        if not isinstance(value, Groups) and self.numbers(value).ndim == 0:
            raise self.error("a single value stands where a column is needed")
        return value if isinstance(value, Groups) else as_groups(self.text, self.numbers(value))

    def labels(self, value: Value) -> list[str]:
        items = value if isinstance(value, tuple) else (value,)
        return [self.label(item) for item in items]

    def label(self, value: Value) -> str:
        if is_flag(value):
            return label(bool(self.number(value)))
        return value if isinstance(value, str) else label(self.number(value))


def is_flag(value: Value | None) -> bool:
    return isinstance(value, Groups) and value.kind == "logical"


def flag(value: bool) -> Groups:
    return logical(label(value), np.array(float(value)))


TRUE, FALSE, ONE, ZERO = flag(True), flag(False), np.array(1.0), np.array(0.0)


def scale(call: Call, x: Value, center: Value = TRUE, scale: Value = TRUE) -> Floats:
    def learn() -> tuple[float, float]:
        known, middle, spread = call.finite(x), call.number(center), call.number(scale)
        if is_flag(center) and middle:
            middle = float(known.mean())
        if is_flag(scale) and spread:
            if np.ptp(known) == 0:
                raise call.error("every value is the same, so there is no spread to divide by")
            spread = float(np.sqrt(np.sum((known - middle) ** 2) / (known.size - 1)))
        return middle, 1.0 if is_flag(scale) and not spread else spread

    middle, spread = call.remember(learn)
    return np.asarray((call.numbers(x) - middle) / spread)


def poly(call: Call, x: Value, degree: Value = ONE, *, raw: Value = FALSE) -> Floats:
    numbers, top = np.atleast_1d(call.numbers(x)), call.number(degree)
    if top not in range(1, MAX_DEGREE + 1):
        raise call.error(f"the degree must be a whole number from 1 to {MAX_DEGREE}")
    if call.number(raw):
        return np.asarray(numbers[:, None] ** np.arange(1, top + 1))

    def learn() -> dict[str, Any]:
        if (distinct := len(np.unique(known := call.finite(x)))) <= top:
            raise call.error(f"the degree must be below the number of distinct values, {distinct}")
        state: dict[str, Any] = {}
        orthogonal_polynomials(known, int(top), _state=state)
        return state

    return np.asarray(orthogonal_polynomials(numbers, int(top), _state=call.remember(learn)))


def factor(
    call: Call,
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    *,
    ordered: Value | None = None,
) -> Groups:
    groups = call.groups(x)
    wanted = call.remember(groups.seen) if levels is None else call.labels(levels)
    if len(set(wanted)) < len(wanted):
        raise call.error("a level is listed twice")
    if levels is not None and (left_out := [v for v in groups.seen() if v not in wanted]):
        raise call.error(f"levels leaves out {quoted(left_out)}. List every level")
    in_order = groups.kind == "ordered" if ordered is None else call.number(ordered)
    groups = groups.like(replace(groups, levels=tuple(wanted)))
    if labels is not None:
        if len(names := call.labels(labels)) != len(wanted):
            raise call.error(f"give one label for each of the levels {quoted(wanted)}")
        groups = replace(groups, levels=tuple(names)).recoded(list(dict.fromkeys(names)))
    return replace(groups, kind="ordered" if in_order else "factor")


def ordered(
    call: Call, x: Value, levels: Value | None = None, labels: Value | None = None
) -> Groups:
    return factor(call, x, levels, labels, ordered=TRUE)


def relevel(call: Call, x: Value, ref: Value) -> Groups:
    groups = call.groups(x)

    def learn() -> Groups:
        levels, first = groups.levels, call.label(ref)
        if not isinstance(ref, str) and isinstance(x, Groups) and not is_flag(ref):
            if call.number(ref) not in range(1, len(levels) + 1):
                raise call.error(f"put the level in quotes: one of {quoted(levels, 'or')}")
            first = levels[int(call.number(ref)) - 1]  # to R, a bare number is a position
        if first not in groups.seen():
            raise call.error(f"{first!r} is not a level. Use {quoted(groups.seen(), 'or')}")
        return replace(groups.recoded(list(dict.fromkeys([first, *levels]))), kind="factor")

    return groups.like(call.remember(learn))


def cut(
    call: Call,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    *,
    right: Value = TRUE,
    include_lowest: Value = FALSE,
) -> Groups:
    if not isinstance(breaks, tuple) or len(breaks) < 2:
        raise call.error("list the break points, as in cut(depth, c(0, 10, 50, Inf))")
    numbers, edges = call.numbers(x), sorted(set(map(call.number, breaks)))
    closed_right = bool(call.number(right))
    codes = np.searchsorted(edges, numbers, "left" if closed_right else "right") - 1
    ends = next(  # the fewest digits, from 3, that tell the break points apart
        texts
        for digits in range(3, 18)
        if len(set(texts := [f"{edge:.{digits}g}".replace("i", "I") for edge in edges]))
        == len(edges)
    )
    shape = "({},{}]" if closed_right else "[{},{})"
    names = [shape.format(*pair) for pair in itertools.pairwise(ends)]
    if call.number(include_lowest):
        outer = 0 if closed_right else len(names) - 1
        codes = np.where(numbers == edges[0 if closed_right else -1], outer, codes)
        names[outer] = f"[{names[outer][1:-1]}]"
    bins = Groups(call.text, np.where(codes < len(names), codes, -1), tuple(names), "factor")
    return factor(call, bins, tuple(names), labels)


def as_numeric(call: Call, x: Value) -> Floats:
    if not isinstance(x, Groups) or x.kind == "logical":
        return call.numbers(x)
    written = pd.to_numeric(pd.Series(x.levels), errors="coerce").tolist()
    if x.kind == "text":
        return call.numbers(x) if np.isnan(written).any() else x.spread(written)
    positions = np.arange(1.0, len(x.levels) + 1)
    if np.isfinite(written).all() and list(positions) != written:
        raise call.error(
            f"R would use the positions 1, 2, ... and not the levels {quoted(x.levels)}. "
            "Make the numeric column you mean before fitting"
        )
    return x.spread(positions)


def ifelse(call: Call, test: Value, yes: Value, no: Value) -> Floats | Groups:
    condition = call.numbers(test)
    if isinstance(yes, str) and isinstance(no, str):
        sides = replace(logical(call.text, condition), levels=(no, yes), kind="text")
        return sides.recoded(in_dictionary_order({yes, no}))
    chosen = np.where(condition != 0, call.numbers(yes), call.numbers(no))
    chosen = np.where(np.isnan(condition), np.nan, chosen)
    return logical(call.text, chosen) if is_flag(yes) and is_flag(no) else chosen


def is_na(call: Call, x: Value) -> Groups:
    missing = x.codes < 0 if isinstance(x, Groups) else np.isnan(call.numbers(x))
    return logical(call.text, np.asarray(missing, float))


def log(call: Call, x: Value, base: Value | None = None) -> Floats:
    return np.asarray(np.log(call.numbers(x)) / (1 if base is None else np.log(call.number(base))))


def _elementwise(function: Callable[[Floats], Any]) -> Callable[[Call, Value], Floats]:
    return lambda call, x: np.asarray(function(call.numbers(x)))


def _statistic(function: Callable[[Floats], Any]) -> Callable[..., Floats]:
    return lambda call, x, *, na_rm=TRUE: np.array(call.remember(lambda: function(call.finite(x))))


SAME_IN_NUMPY = ["abs", "sqrt", "exp", "expm1", "log1p", "log2", "log10", "floor", "trunc", "sign"]
SAME_IN_NUMPY += ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh"]

FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda call, x: x,
    "log": log,
    "scale": scale,
    "poly": poly,
    "factor": factor,
    "relevel": relevel,
    "offset": lambda call, x: call.numbers(x),
    "cbind": lambda call, x, y: np.stack(np.broadcast_arrays(*map(call.numbers, (x, y))), -1),
    "ordered": ordered,
    "cut": cut,
    "ifelse": ifelse,
    "is.na": is_na,
    "as.factor": lambda call, x: factor(call, x),
    "as.numeric": as_numeric,
    "as.integer": lambda call, x: np.trunc(as_numeric(call, x)),
    "unclass": as_numeric,
    "c": lambda call, *items: items,
    "round": lambda call, x, digits=ZERO: np.round(call.numbers(x), int(call.number(digits))),
    "pmin": lambda call, x, y: np.minimum(call.numbers(x), call.numbers(y)),
    "pmax": lambda call, x, y: np.maximum(call.numbers(x), call.numbers(y)),
    "ceiling": _elementwise(np.ceil),
    "plogis": _elementwise(special.expit),
    "qlogis": _elementwise(special.logit),
    "sd": _statistic(lambda x: np.std(x, ddof=1)),
    **{name: _statistic(getattr(np, name)) for name in ["mean", "median", "min", "max"]},
    **{name: _elementwise(getattr(np, name)) for name in SAME_IN_NUMPY},
}
