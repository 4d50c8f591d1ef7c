"""Standard errors for rows that share an animal or a site, from how far the clusters disagree."""

from collections.abc import Sequence

import numpy as np

from course.checks import Floats, Integers
from course.models.basis import cross_products
from course.models.logistic import Logistic
from course.wording import listed


class Sandwich:
    """The cluster-robust `covariance`. `plain` is the one that takes every row as independent."""

    def __init__(self, likelihood: Logistic, peak: Floats, plain: Floats, codes: Integers) -> None:
        self.x, self.plain, self.codes = likelihood.x, plain, codes
        scores, self.variances = likelihood.slope_and_curvature(likelihood.eta(peak))
        totals = np.array([np.bincount(codes, column * scores) for column in self.x.T])
        pulls = plain @ totals  # how far each cluster pulls each working coefficient
        self.covariance = pulls @ pulls.T

    def check(self, cluster: str, names: Sequence[str], to_user: Floats) -> None:
        """Refuse a coefficient that no second cluster could contradict: its error would vanish."""
        robust, usual, alone = (
            np.sum(to_user @ matrix * to_user, axis=1)
            for matrix in (self.covariance, self.plain, self._from_one_cluster())
        )
        if (lone := (robust < 1e-9 * usual) | (alone > 1e-6 * usual)).any():
            raise ValueError(
                f"With cluster={cluster!r}, nothing is replicated across clusters to give a "
                f"standard error for {listed(np.array(names)[lone])}. Several clusters are needed "
                f"for each level of a predictor: merge rare levels, and do not make {cluster} a "
                "term too."
            )

    def _from_one_cluster(self) -> Floats:
        """The part of `plain` that lies along directions which only one cluster informs."""
        root = np.linalg.cholesky(self.plain)
        x = self.x @ root  # the clusters' information now adds up to 1 in every direction
        leverage = np.bincount(self.codes, self.variances * np.sum(x**2, axis=1))
        part = np.zeros_like(self.plain)
        for rows in (self.codes == code for code in np.flatnonzero(leverage > 0.99)):
            shares, axes = np.linalg.eigh(cross_products(x[rows], self.variances[rows]))
            own = root @ axes[:, shares > 1 - 1e-4]
            part += own @ own.T
        return part
