"""Check that several programs give one answer, then time them in turn."""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

ROUNDS = 9
TURN = 0.05  # seconds; quicker work is repeated to fill a turn
BUDGET = 8.0  # seconds; a runner that has used this much takes no more turns

Work = Callable[[], Any]
Timed = Callable[[], tuple[float, Any]]  # gives the seconds taken, and the answer


class Missing(Exception):
    """A peer, a data set or a tool is not on this computer."""


@dataclass(frozen=True)
class Line:
    """One line of the report. A line that is not `sound` makes the command fail."""

    label: str
    figure: str = ""
    remark: str = ""
    sound: bool = True


@dataclass(frozen=True)
class Peer:
    """`prepare` does whatever is not timed. `target` is how many times faster we mean to be."""

    name: str
    prepare: Callable[[], Timed]
    target: float | None = None


def timed(work: Work) -> Timed:
    def run() -> tuple[float, Any]:
        with warnings.catch_warnings(action="ignore"):
            start = time.perf_counter()
            answer = work()
            return time.perf_counter() - start, answer

    return run


def disagreement(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The largest difference between two answers, as a share of each value."""
    a, b = np.ravel(np.asarray(ours, float)), np.ravel(np.asarray(theirs, float))
    if a.shape != b.shape:
        return np.inf
    return float(np.max(abs(a - b) / np.maximum(abs(a), 1e-12)))


def race(work: Work, peers: list[Peer], within: float) -> Iterator[Line]:
    """Our median time, then each peer's. A peer whose answer differs is not timed."""
    runners = {"course": timed(work)}
    first, answer = runners["course"]()
    firsts, gaps = {"course": first}, {}
    for peer in peers:
        try:
            run = peer.prepare()
            first, theirs = run()
        except (Missing, ModuleNotFoundError) as error:
            yield Line(peer.name, remark=f"not run: {error}")
            continue
        gaps[peer.name] = gap = disagreement(answer, theirs)
        if gap <= within:
            runners[peer.name], firsts[peer.name] = run, first
        else:
            yield Line(peer.name, remark=f"DISAGREES by {gap:.0e}", sound=False)
    medians = interleave(runners, warm_ups=firsts)
    yield Line("course", duration(medians["course"]))
    for peer in peers:
        if peer.name in medians:
            speed = verdict(medians[peer.name] / medians["course"], peer.target)
            remark = f"{speed}; answers within {gaps[peer.name]:.0e}"
            yield Line(peer.name, duration(medians[peer.name]), remark)


def interleave(
    runners: dict[str, Timed], rounds: int = ROUNDS, warm_ups: dict[str, float] | None = None
) -> dict[str, float]:
    """Median times, from taking turns. A warm-up that spent the whole budget stands as the time."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    spent = dict.fromkeys(runners, 0.0) | (warm_ups or {})
    for _ in range(rounds):
        for name, run in runners.items():
            turn_ends = min(spent[name] + TURN, BUDGET)
            while spent[name] < turn_ends:
                times[name].append(run()[0])
                spent[name] += times[name][-1]
    return {name: statistics.median(times[name] or [spent[name]]) for name in runners}


def verdict(ratio: float, target: float | None) -> str:
    text = f"{ratio:.3g}x" if ratio < 100 else f"{ratio:,.0f}x"
    return f"{text}, target {target:g}x {met(ratio >= target)}" if target else text


def wait(label: str, seconds: float, aim: float | None = None) -> Line:
    return Line(label, duration(seconds), f"aim {aim:g} s {met(seconds <= aim)}" if aim else "")


def met(reached: bool) -> str:
    return "met" if reached else "SHORT"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
