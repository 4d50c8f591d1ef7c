"""How time and memory grow when a job is made ten times the size."""

import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

import numpy as np

import course
from benchmarks import inputs
from benchmarks.race import Line, duration, interleave, timed

Job = Callable[[], object]


def peak_megabytes(job: Job) -> float:
    """The most that Python and numpy hold at once during the job, beyond its input."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def _jobs(times: int, files: ExitStack) -> dict[str, Job]:
    wide, narrow = inputs.survey(100_000 * times, 10), inputs.survey(2_000 * times, 2)
    fit, tries = course.glm("y ~ .", narrow), np.linspace(-2, 2, 51)
    matched, herd = inputs.steps(1, 10_000 * times, 11), inputs.steps(30 * times, 300, 6, 0.5)
    formula = "y ~ x0 + x1 + x2 + strata(step)"
    return {
        "glm, 100,000 rows by 10": partial(course.glm, "y ~ .", wide),
        "grid_search, 2,000 distinct x": partial(
            course.grid_search, narrow["y"], narrow["x0"], tries, tries
        ),
        "profile, 2,000 rows": fit.confint,
        "100 bootstrap fits, 2,000 rows": partial(
            fit.confint, method="bootstrap", replicates=100, rng=1
        ),
        "auc, 100,000 scores": partial(course.auc, wide["y"], wide["x0"]),
        "clogit, 10,000 strata": partial(course.clogit, formula, matched),
        "Poisson form, 10,000 strata": partial(course.clogit_as_poisson, formula, matched),
        "random slope, 30 animals": partial(course.clogit, f"{formula} + (0 + x0 | animal)", herd),
        "read_table, 100,000 rows": partial(
            course.read_table, files.enter_context(inputs.survey_file(100_000 * times, 10))
        ),
    }


def growth() -> Iterator[Line]:
    """Growth: each job at the size named, then at ten times that"""
    with ExitStack() as files:
        usual, tenfold = _jobs(1, files), _jobs(10, files)
        for name in usual:
            pair = {"usual": usual[name], "tenfold": tenfold[name]}
            memory, more = map(peak_megabytes, pair.values())
            runners = {size: timed(job) for size, job in pair.items()}
            time, longer = interleave(runners, rounds=3).values()
            yield Line(
                name,
                duration(time),
                f"then {duration(longer)} ({longer / time:.1f}x); "
                f"{memory:.1f} MB, then {more:.1f} MB ({more / memory:.1f}x)",
            )
