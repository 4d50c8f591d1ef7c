"""Random slopes: each animal has its own, drawn from a normal distribution with an unknown SD."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .columns import Flags, Floats, Integers, label, listed, quoted
from .conditional_fit import ConditionalFit
from .conditional_model import Model, Peak, Profiled, climb
from .conditional_sets import MatchedSets
from .design import Design
from .formula import RandomTerm
from .laplace import Laplace
from .strata import Strata

MAX_SLOPES = 20
MAX_SD = 1e4  # in working units, where 10 already leaves an animal's slope to its own data
MAX_GRID = 10_000
FEW_ANIMALS = 5


class RandomSlopes:
    """A formula's random terms, read and checked: their columns, and whose rows are whose."""

    def __init__(self, sets: MatchedSets) -> None:
        self.sets = sets
        design, terms = sets.design, sets.design.formula.random
        if len(terms) > MAX_SLOPES:
            raise ValueError(f"{len(terms)} random slopes is past the limit of {MAX_SLOPES}.")
        if len(groups := list(dict.fromkeys(term.group for term in terms))) > 1:
            raise ValueError(
                f"Slopes can vary by one column only, but the formula has {listed(groups)}. Keep "
                "one, and leave out any term for the strata themselves. R's glmmTMB fits several."
            )
        self.group = groups[0]
        names, raw = zip(*(_random_column(design, term) for term in terms), strict=True)
        self.names, self.raw = list(names), np.array(raw)
        within, _ = sets.varying(self.raw.T, self.names)
        self.scale = np.sqrt(np.mean(within**2, axis=1))
        self.columns = within / self.scale[:, None]
        for i, j in np.argwhere(np.triu(_proportional(within, within), 1)):
            raise ValueError(
                f"{terms[i].text} and {terms[j].text} are collinear within strata, so their SDs "
                "cannot be told apart. Leave one out."
            )
        self._check_nested(design.groups([self.group]))
        codes, labels = design.data[self.group].iloc[sets.used].factorize(sort=True)
        self.animals, self.labels = Strata(codes), pd.Index(labels, name=self.group)
        for name, column in zip(self.names, within, strict=True):
            if np.count_nonzero(self.animals.sums(np.abs(column))) < 2:
                raise ValueError(
                    f"Only one {self.group} has a choice of {name}, so there is no spread of "
                    f"slopes to estimate. Leave out (0 + {name} | {self.group})."
                )

    def fit(self, model: Model, pooled: Floats, function: str) -> "RandomSlopesFit":
        """Estimate the SDs, given the model without them and the coefficients at its peak."""
        columns = self.columns
        if model.columns is not self.sets.model.columns:  # as in the Poisson form's fixed columns
            columns = self.raw[:, self.sets.used] / self.scale[:, None]
        laplace = Laplace(model, columns, self.animals)
        if not (peak := _peak(laplace, pooled)):
            raise ValueError(
                f"No peak was found for the SD of {listed(self.names)} between the levels of "
                f"{self.group}. That happens under separation, when each one's few choices can be "
                "predicted perfectly. Leave out a random slope, or collect more steps for each."
            )
        return RandomSlopesFit(_Problem(self, laplace, pooled, function), peak)

    def _check_nested(self, codes: Integers) -> None:
        sets = self.sets
        first = sets.strata.one_row_each()[sets.strata.codes]
        if (mixed := codes != codes[first]).any():
            row = int(mixed.argmax())
            pair = sets.design.data[self.group].iloc[[row, first[row]]]
            raise ValueError(
                f"A stratum must belong to one {self.group}, but the stratum of {sets.label} at "
                f"{sets.design.row_name(mixed)} has rows from several, such as "
                f"{quoted(map(label, pair))}. If step numbers restart for each {self.group}, "
                f"pass strata={[self.group, *sets.names]}."
            )


@dataclass(frozen=True)
class _Problem:
    slopes: RandomSlopes
    laplace: Laplace
    pooled: Floats
    function: str


class RandomSlopesFit(ConditionalFit):
    """A conditional fit in which slopes vary between animals, or whatever the groups are.

    `coef`, `predict` and `log_rss` describe the typical animal. `random_effects`, `slopes`,
    `fitted` and `residuals` describe each one.

    >>> from course import clogit, datasets
    >>> steps = datasets.simulated_steps()
    >>> fit = clogit("y ~ cover + road + (0 + cover | id)", steps, strata="step")
    >>> fit.random_sd.round(3).to_dict(), fit.slopes["cover"].round(2).tolist()[:3]
    ({'cover': 0.542}, [-0.14, 1.65, 1.03])
    """

    def __init__(self, problem: _Problem, peak: Peak) -> None:
        self._problem, self._slopes, laplace = problem, problem.slopes, problem.laplace
        self.function, self.group = problem.function, problem.slopes.group
        theta, hessian = peak
        self._held = len(hessian) < len(theta)
        coef, self._sd = laplace.split(theta)
        # An SD of 0 is always level ground, so a profile's climbs must start away from it.
        start = theta if self._held else np.append(coef, np.maximum(self._sd, 0.1))
        sets = self._slopes.sets
        profiled = Profiled(laplace, start, len(sets.design.names), len(hessian))
        super().__init__(sets, laplace.pooled, peak, profiled)
        self._peaks = laplace.peaks(theta)
        self.n_parameters = len(hessian)
        self._sds = {
            (self.group, str(name)): sd if self._held else None
            for name, sd in self.random_sd.items()
        }

    @property
    def random_sd(self) -> "pd.Series[float]":
        """The SD of each random slope. Exactly 0 means that the data show no differences."""
        return pd.Series(self._sd / self._slopes.scale, self._slopes.names, name="sd")

    @property
    def random_effects(self) -> pd.DataFrame:
        """How far each animal's slope lies from the mean, as in R's `ranef`."""
        return self._by_animal(self._peaks.u)

    @property
    def random_effects_se(self) -> pd.DataFrame:
        """The uncertainty in each of `random_effects`, taking `coef` and the SDs as known."""
        return self._by_animal(np.sqrt(np.einsum("iaa->ia", self._peaks.spread)))

    @property
    def slopes(self) -> pd.DataFrame:
        """Each animal's own slope: the matching fixed slope, if any, plus its random effect."""
        return self.random_effects + self._fixed_twins() @ self.coef.to_numpy()

    def at_sd(self, sd: float | ArrayLike | Mapping[str, float]) -> "RandomSlopesFit":
        """The best fit with the SDs held: 0 pools all animals, and a large SD pools none.

        With several random slopes, give a list, or a dict of those to change.
        """
        names, laplace = self._slopes.names, self._problem.laplace
        if isinstance(sd, Mapping | pd.Series):
            if unknown := [str(name) for name in dict(sd) if name not in names]:
                raise ValueError(f"{unknown[0]!r} has no random slope. Use {quoted(names, 'or')}.")
            sd = [dict(sd).get(str(name), own) for name, own in self.random_sd.items()]
        given, largest = np.atleast_1d(np.asarray(sd, float)), MAX_SD / self._slopes.scale
        if given.shape != self._sd.shape or not np.all((given >= 0) & (given <= largest)):
            raise ValueError(
                f"Give one SD for each of {quoted(names)}, from 0 up to "
                f"{listed(f'{limit:.3g}' for limit in largest)}, and not {given.tolist()}."
            )
        coef = laplace.split(self._theta)[0]
        free = slice(len(coef))
        best = climb(laplace, np.append(coef, given * self._slopes.scale), free)
        if not best.converged:
            raise ValueError(
                f"No peak was found with the SD at {given.tolist()}. Try a smaller one."
            )
        return RandomSlopesFit(self._problem, (best.coef, laplace.derivatives(best.coef, free)[1]))

    def sd_likelihood(self, sds: ArrayLike, term: str | None = None) -> pd.DataFrame:
        """The log-likelihood over a grid of one slope's SD, with any other SDs at their estimates.

        `loglik` has the coefficients at their best for each `sd`. `integrated` has them integrated
        out under a flat prior: multiply its exponential by a prior for the SD to get a posterior.
        """
        names, grid = self._slopes.names, np.atleast_1d(np.asarray(sds, float))
        if term is None and len(names) > 1:
            raise ValueError(f"Say whose SD to vary: term={quoted(names, 'or')}.")
        if grid.ndim > 1 or not 0 < len(grid) <= MAX_GRID:
            raise ValueError(f"sds must be a flat list of 1 to {MAX_GRID:,} SDs, not {grid.shape}.")
        rows, fit = [], self
        for sd in grid:
            fit = fit.at_sd({term or names[0]: sd})
            width = np.linalg.slogdet(2 * np.pi * fit._covariance)[1] / 2
            units = np.linalg.slogdet(self._basis.to_user)[1]
            rows.append((sd, fit.loglik, fit.loglik + width + units))
        return pd.DataFrame(rows, columns=["sd", "loglik", "integrated"])

    @property
    def notes(self) -> list[str]:
        notes = [f"The coefficients, predictions and log-RSS are those of a typical {self.group}."]
        for (name, sd), twin in zip(self.random_sd.items(), self._fixed_twins(), strict=True):
            if sd == 0 and not self._held:
                notes.append(
                    f"The SD for {name} is estimated at 0: the slopes differ no more than chance "
                    "would make them. That does not prove them equal; see sd_likelihood."
                )
            if not twin.any():
                notes.append(f"{name} is not also a fixed term, so its random slopes average 0.")
        if len(self._slopes.labels) < FEW_ANIMALS and not self._held:
            notes.append(
                f"With so few levels of {self.group}, the SDs are rough, and tend to be low."
            )
        return super().notes + notes

    def _by_animal(self, standardized: Floats) -> pd.DataFrame:
        values = standardized * self.random_sd.to_numpy() + 0.0  # adding 0 turns -0.0 into 0.0
        return pd.DataFrame(values, self._slopes.labels, self._slopes.names)

    def _fixed_twins(self) -> Floats:
        """For each random column, how much of it each fixed column is, if one is just like it."""
        random, fixed = (self._sets.within(x).T for x in (self._slopes.raw.T, self.design.matrix))
        ratios = fixed @ random.T / np.sum(random**2, axis=1)
        return np.where(_proportional(random, fixed), ratios.T, 0)

    def _eta(self) -> Floats:
        return self._peaks.eta

    def _summary_lines(self) -> list[str]:
        how = "held at" if self._held else "="
        heading = (
            f"Random slopes by {self.group} ({len(self._slopes.labels):,} levels), by Laplace:"
        )
        sds = [f"  SD of {name} {how} {sd:.4g}" for name, sd in self.random_sd.items()]
        return [heading, *sds, *super()._summary_lines()]

    def _replicate(self, rng: np.random.Generator) -> Floats | None:
        """Whole animals are drawn, since their steps are not independent."""
        whole = self._problem.laplace
        rows, animals = whole.animals.resample(rng)
        model = whole.pooled.rows(rows, animals.split_by(whole.pooled.strata.codes[rows]))
        if not (pooled := model.climb(self._problem.pooled)):
            return None
        laplace = Laplace(model, whole.random[:, rows], animals)
        if self._held:
            best = climb(laplace, self._theta, slice(len(model.columns)))
            return best.coef[: len(self._peak)] if best.converged else None
        peak = _peak(laplace, pooled[0])
        return None if peak is None else peak[0][: len(self._peak)]


def _peak(laplace: Laplace, pooled: Floats) -> Peak | None:
    """The highest point over coefficients and SDs together, or None if there is none."""
    n, no_spread = len(pooled), np.zeros(len(laplace.random))
    theta = np.append(pooled, no_spread + 1)
    for _ in range(3):
        closer = laplace.improved(theta)
        theta = closer if laplace.loglik(closer) > laplace.loglik(theta) else theta
    best = climb(laplace, theta)
    theta, height = best.coef, best.loglik
    if laplace.pooled.loglik(pooled) > height - 1e-9:  # 0 can be a second, higher peak
        theta = np.append(pooled, no_spread)
    elif not best.converged:
        return None
    for j in range(n, len(theta)):
        without = np.where(np.arange(len(theta)) == j, 0, theta)
        theta = without if laplace.loglik(without) > height - 1e-9 else theta
    theta[n:] = np.abs(theta[n:])
    return theta, laplace.derivatives(theta)[1]


def _random_column(design: Design, term: RandomTerm) -> tuple[str, Floats]:
    """A term's one column, in the design's rows. An intercept cancels, so it is left out."""
    inner = Design(term.formula, design.table, conditional=True)
    if not inner.names:
        raise ValueError(
            f"{term.text} is a random intercept, which is constant within strata and cancels from "
            f"the conditional likelihood. Leave it out; for a slope, write (0 + x | {term.group})."
        )
    if len(inner.names) > 1:
        raise ValueError(
            f"In R, {term.text} means correlated slopes for {listed(inner.names)}, but only "
            f"independent ones are fitted here. Give each its own term: (0 + a | {term.group}) + "
            f"(0 + b | {term.group}), or (0 + I(habitat == 'wood') | {term.group}) for one level."
        )
    return inner.names[0], inner.matrix[np.searchsorted(inner.rows, design.rows), 0]


def _proportional(first: Floats, second: Floats) -> Flags:
    """For each row of `first` and each of `second`, whether one is a multiple of the other."""
    first, second = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in (first, second))
    return np.asarray(np.abs(first @ second.T) > 1 - 1e-10)
