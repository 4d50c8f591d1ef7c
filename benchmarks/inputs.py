"""The tables that are timed: the book's own, and seeded simulations of any size."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.race import Missing
from course import datasets, plogis


def real(name: str) -> pd.DataFrame:
    """The goats or the fishers. A stand-in would give a figure for different work."""
    if name not in datasets.available():
        raise Missing(f"the {name} are not on this computer (run `course data`)")
    return {"goats": datasets.goats, "fishers": datasets.fishers}[name]()


def survey(rows: int, predictors: int) -> pd.DataFrame:
    """A 0/1 column y, and normal predictors x0, x1, ... with slopes from -0.5 to 0.5."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, predictors))
    y = rng.binomial(1, plogis(x @ np.linspace(-0.5, 0.5, predictors) - 0.5))
    return pd.DataFrame(x).add_prefix("x").assign(y=y)


@contextmanager
def survey_file(rows: int, predictors: int) -> Iterator[Path]:
    """That survey as a CSV file, to three decimals."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "survey.csv"
        survey(rows, predictors).round(3).to_csv(path, index=False)
        yield path


def steps(animals: int, each: int, options: int, slope_sd: float = 0) -> pd.DataFrame:
    """Choices (y) among the options of each step, by x0, x1 and x2. Animals differ over x0."""
    rng = np.random.default_rng(2)
    shape = (animals, each, options)
    x = rng.normal(size=(3, *shape))
    eta = rng.normal(0.8, slope_sd, (animals, 1, 1)) * x[0] - 0.7 * x[1] + 0.3 * x[2]
    chosen = (eta + rng.gumbel(size=shape)).argmax(axis=2, keepdims=True)
    animal, step, option = np.indices(shape)
    columns = {"y": 1 * (option == chosen), "animal": animal, "step": animal * each + step}
    columns |= {f"x{j}": values for j, values in enumerate(x)}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})
