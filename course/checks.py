"""Checks on the arrays that the stages take. Each error names the value, its place and a remedy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]

MAX_GRID_CELLS = 25_000_000
MAX_GRID_WORK = 20_000_000_000  # cells times distinct values of x


def refuse(bad: Any, name: str, values: Floats, rule: str, remedy: str) -> None:
    """Raise an error about the first of `values` that is `bad`, if there is one."""
    if bad.any():
        place = np.argwhere(bad)[0]
        value = np.broadcast_to(values, bad.shape)[tuple(place)]
        where = f"{name}{place.tolist()}" if values.ndim else name
        raise ValueError(f"{name} must {rule}, but {where} is {value:.12g}. {remedy}")


def numbers(name: str, given: ArrayLike, *, infinite: bool = False) -> Floats:
    """`given` as an array of floats, none of them missing."""
    try:
        raw = np.asarray(given)
        if raw.dtype.kind in "cmM":  # numpy would turn these into floats without a word
            raise TypeError(f"it holds {raw.dtype} values")
        values = np.asarray(raw if raw.dtype.kind in "biuf" else given, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must hold numbers, with none missing ({error}). Drop incomplete rows, and "
            f"turn text into 0 and 1 with a comparison such as {name} == 'yes'."
        ) from None
    if isinstance(given, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(given), np.nan, values)
    if not np.isfinite(values).all():
        remedy = "Drop incomplete rows first, for example with data.dropna()."
        refuse(np.isnan(values), name, values, "have no missing values", remedy)
        if not infinite:
            refuse(np.isinf(values), name, values, "be finite", "Look for a log of 0 upstream.")
    return values


def column(name: str, given: ArrayLike) -> Floats:
    """One finite number, or a flat run of them."""
    values = numbers(name, given)
    if values.ndim > 1:
        raise ValueError(
            f"{name} must be one flat run of values, but its shape is {values.shape}. "
            "Take a column as data['name'], not data[['name']], or flatten it with np.ravel."
        )
    if values.size == 0:
        raise ValueError(f"{name} is empty. Check that a filter has not removed every row.")
    return values


def probabilities(name: str, given: ArrayLike) -> Floats:
    """Numbers from 0 to 1."""
    p = numbers(name, given)
    remedy = "If these are log-odds, pass them through plogis first; if percentages, divide by 100."
    refuse((p < 0) | (p > 1), name, p, "lie between 0 and 1", remedy)
    return p


def paired(**given: Any) -> None:
    """Make sure that the arguments go together row by row. A single number goes with anything."""
    shapes = {name: shape for name, values in given.items() if (shape := np.shape(values))}
    if len(set(shapes.values())) > 1:
        found = " and ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise ValueError(
            f"The lengths must match, but {found}. Give one flat run of values for each, "
            "taken from the same rows of the same table."
        )
    labelled = [(name, values) for name, values in given.items() if hasattr(values, "iloc")]
    for name, values in labelled[1:]:
        if not values.index.equals(labelled[0][1].index):
            raise ValueError(
                f"{labelled[0][0]} and {name} have different row labels, so their rows may not "
                "belong together. Take both from one table, or use .to_numpy() to pair by position."
            )


def counts(name: str, given: ArrayLike, trials: ArrayLike, of: str) -> tuple[Floats, Floats]:
    """Whole numbers of successes, each out of a whole number of trials."""
    k, n = column(name, given), column(of, trials)
    paired(**{name: given, of: trials})
    refuse((n < 0) | (n != np.rint(n)), of, n, "be a count", "Give the number of tries made.")
    if n.ndim == 0 and n == 1:
        remedy = f"For presence use {name} > 0; for counts pass {of}= to log_likelihood or glm."
        refuse((k != 0) & (k != 1), name, k, "be 0 or 1", remedy)
        return k, n
    whole = np.rint(k)  # a proportion times its trials can miss a whole number by rounding
    remedy = f"If these are proportions, multiply them by {of}."
    refuse((k < 0) | (abs(k - whole) > 1e-7), name, k, "be a count", remedy)
    refuse(whole > n, name, k, f"not exceed {of}", "Look for a typing slip, or swapped arguments.")
    return whole, n


def predictor(x: ArrayLike, b0: ArrayLike, b1: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """A predictor, one intercept and one slope."""
    intercept, slope = numbers("b0", b0), numbers("b1", b1)
    if intercept.ndim or slope.ndim:
        raise ValueError(
            "b0 and b1 must each be one number, and x comes first: linear_predictor(x, b0, b1). "
            "To try many values of b0 and b1, use grid_search."
        )
    return column("x", x), intercept, slope


def outcomes_and_probabilities(y: ArrayLike, p: ArrayLike) -> tuple[Floats, Floats]:
    """Zeros and ones, and a probability for each."""
    checked = counts("y", y, 1, "trials")[0], probabilities("p", p)
    paired(y=y, p=p)
    return checked


def binomial(x: ArrayLike, size: ArrayLike, prob: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The arguments of `dbinom`."""
    checked = *counts("x", x, size, "size"), probabilities("prob", prob)
    paired(x=x, size=size, prob=prob)
    return checked


def outcomes_and_guess(
    y: ArrayLike, p: ArrayLike | None, eta: ArrayLike | None, trials: ArrayLike
) -> list[Floats]:
    """Successes, trials, and whichever of p and eta was given, each with one value a row."""
    successes, tries = counts("y", y, trials, "trials")
    if p is not None and eta is None:
        guess = probabilities("p", p)
        paired(y=y, p=p, trials=trials)
    elif eta is not None and p is None:
        guess = numbers("eta", eta)
        paired(y=y, eta=eta, trials=trials)
    else:
        raise ValueError("Give exactly one of p (probabilities) and eta= (log-odds).")
    if successes.ndim == 0 and guess.ndim:
        raise ValueError("y is one number but the guess has several. Give one y for each.")
    rows = np.zeros(max(successes.size, tries.size))
    return [values + rows for values in (successes, tries, guess)]


def outcomes_and_predictor(y: ArrayLike, x: ArrayLike, trials: ArrayLike) -> tuple[Floats, ...]:
    """Successes, trials and the predictor, each with one value a row."""
    successes, tries = counts("y", y, trials, "trials")
    values = column("x", x)
    paired(y=y, x=x, trials=trials)
    return np.broadcast_arrays(np.atleast_1d(successes), tries, values)


def grid_axes(b0: ArrayLike, b1: ArrayLike, distinct: int) -> tuple[Floats, Floats]:
    """The values to try, in rising order, if there are few enough to finish."""
    intercepts, slopes = column("b0", b0), column("b1", b1)
    cells = intercepts.size * slopes.size
    if cells > MAX_GRID_CELLS or cells * distinct > MAX_GRID_WORK:
        raise ValueError(
            f"This grid is too large: {cells:,} cells for {distinct:,} distinct values of x. The "
            f"limit is {MAX_GRID_CELLS:,} cells, and {MAX_GRID_WORK:,} for cells times distinct "
            "values. Take bigger steps, or let glm climb to the peak."
        )
    return np.unique(intercepts), np.unique(slopes)
