"""Strata: the sets of rows that compete in one choice, such as a step and its alternatives."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from course.checks import Flags, Floats, Integers


class Strata:
    """Sums and maxima within strata. `codes` number each row's stratum from 0, in any order.

    >>> steps = Strata(np.array([0, 1, 0]))
    >>> steps.sums(np.array([1.0, 5.0, 2.0])), steps.total(np.array([1.0, 5.0, 2.0]))
    (array([3., 5.]), array([3., 5., 3.]))
    """

    def __init__(self, codes: Integers) -> None:
        self.codes = codes
        self.sizes = np.bincount(codes)

    def __len__(self) -> int:
        return len(self.sizes)

    def reduce(self, operation: np.ufunc, values: NDArray[Any], start: float) -> NDArray[Any]:
        result = np.full(len(self), start, values.dtype)
        operation.at(result, self.codes, values)
        return result

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """One sum a stratum."""
        return self.reduce(np.add, values, 0)

    def maxima(self, values: Floats) -> Floats:
        """One maximum a stratum."""
        return self.reduce(np.maximum, values, -np.inf)

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each row, the sum over its stratum."""
        return self.sums(values)[self.codes]

    def largest(self, values: Floats) -> Floats:
        """For each row, the largest value in its stratum."""
        return self.maxima(values)[self.codes]

    def log_sum_exp(self, values: Floats) -> Floats:
        """log(sum(exp(values))) for each stratum, with no overflow."""
        top = self.maxima(values)
        return np.asarray(top + np.log(self.sums(np.exp(values - top[self.codes]))))

    def one_row_each(self) -> Integers:
        """The position of some row in each stratum."""
        rows = np.empty(len(self), np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def subset(self, keep: Flags) -> tuple[Integers, "Strata"]:
        """The rows of the flagged strata, and those strata numbered afresh."""
        rows = np.flatnonzero(keep[self.codes])
        return rows, Strata((np.cumsum(keep) - 1)[self.codes[rows]])

    def resample(self, rng: np.random.Generator) -> tuple[Integers, "Strata"]:
        """The same for a bootstrap sample. A stratum that is drawn twice counts as two."""
        drawn = rng.integers(len(self), size=len(self))
        sizes = self.sizes[drawn]
        codes = np.repeat(np.arange(len(self)), sizes)
        shift = np.cumsum(self.sizes)[drawn] - np.cumsum(sizes)
        order = np.argsort(self.codes, kind="stable")
        return order[np.arange(len(codes)) + shift[codes]], Strata(codes)

    def split_by(self, codes: Integers) -> "Strata":
        """Finer strata, whose rows agree in `codes` as well."""
        return Strata(pd.factorize(codes * len(self) + self.codes)[0])


def numbers_in_strata(
    name: str, values: ArrayLike, strata: ArrayLike | Strata
) -> tuple[Floats, Strata]:
    """Check one finite number and one stratum label for each row."""
    if isinstance(strata, Strata):  # a fit has checked its own rows already
        return np.asarray(values), strata
    try:
        numbers, labels = np.asarray(values, float), np.asarray(strata, object)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold only numbers ({error}). Correct that value.") from None
    if numbers.ndim != 1 or numbers.shape != labels.shape or not numbers.size:
        raise ValueError(
            f"{name} and strata need one value for each option, but their shapes are "
            f"{numbers.shape} and {labels.shape}. Pass two flat lists of the same length."
        )
    codes = pd.factorize(labels)[0]
    for what, shown, bad in [(name, numbers, ~np.isfinite(numbers)), ("strata", labels, codes < 0)]:
        if bad.any():
            row = np.argmax(bad)
            raise ValueError(f"{what}[{row}] is {shown[row]}. Correct it, or leave that row out.")
    return numbers, Strata(codes)
