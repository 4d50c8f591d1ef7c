"""Explorers in a real JupyterLab: a redraw beside `ipywidgets.interact`, and the first display."""
# mypy: disable-error-code="no-untyped-call"

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.chromium import chromium
from benchmarks.race import Line, duration, met, verdict, wait
from tests.browser import picture, readout, redraw_times
from tests.jupyterlab import run_python, running_notebook

OURS = "from course import widgets\nwidgets.surface(every_stage=False)"

# The same two panels in the usual way, with the grid worked out beforehand.
INTERACT = """
import ipywidgets, matplotlib.pyplot as plt, numpy as np
from course import datasets, grid_search
frogs = datasets.frogs()
y, x = frogs["present"].to_numpy(), frogs["large"].to_numpy()
tries = np.linspace(-6, 6, 161)
heights = grid_search(y, x, tries, tries).relative.T

@ipywidgets.interact(b0=(-2.0, 4.0, 0.1), b1=(-4.0, 4.0, 0.1))
def draw(b0=-0.5, b1=1.0):
    global shown
    p = 1 / (1 + np.exp(-(b0 + b1 * x)))
    likelihoods = np.where(y == 1, p, 1 - p)
    _, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3))
    left.imshow(heights, origin="lower", extent=(-6, 6, -6, 6), vmin=-10)
    left.plot(b0, b1, "wo")
    right.bar(range(len(y)), likelihoods)
    shown = b0, np.log(likelihoods).sum()
    plt.show()
"""

# Milliseconds from one press of an arrow key to the new picture being laid out.
INTERACT_MOVE = """async (root) => {
  const before = root.querySelector('img').src;
  const drawn = new Promise((done) => root.addEventListener('load', ({target}) => {
    if (target.src !== before) done();
  }, true));
  const began = performance.now();
  root.querySelector('.noUi-handle')
    .dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
  await drawn;
  root.getBoundingClientRect();
  return performance.now() - began;
}"""
SETTLE = 500  # milliseconds between turns, so that neither runner pays for the other's messages


@contextmanager
def _notebook(cells: list[str]) -> Iterator[Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        running_notebook(browser, Path(folder), cells) as page,
    ):
        yield page


def redraw() -> Iterator[Line]:
    """A slider's redraw in JupyterLab: the frogs' heatmap and likelihood bars"""
    with _notebook([OURS, INTERACT]) as page:
        explorer, interact = page.locator(".explorer"), page.locator(".widget-interact")
        interact.locator("img").wait_for()
        page.wait_for_timeout(4 * SETTLE)
        ours, theirs = [], []
        for _ in range(9):
            before = picture(explorer)
            explorer.locator("[name=b0]").fill("0")
            if picture(explorer) == before:
                raise RuntimeError("The explorer's picture did not follow its slider at once.")
            ours += redraw_times(explorer)
            page.wait_for_timeout(SETTLE)
            theirs.append(interact.evaluate(INTERACT_MOVE))
            page.wait_for_timeout(SETTLE)
        b0, loglik = run_python(page, "print(f'{shown[0]:.1f} {shown[1]:.2f}')").split()
        explorer.locator("[name=b0]").fill(b0)
        agrees = loglik in readout(explorer)
    us, them = statistics.median(ours) / 1000, statistics.median(theirs) / 1000
    worst = f"slowest of {len(ours)}: {duration(max(ours) / 1000)}"
    yield Line("course", duration(us), f"target 16 ms {met(us <= 0.016)}; {worst}")
    if agrees:
        yield Line("ipywidgets.interact", duration(them), verdict(them / us, 50))
    else:
        yield Line("ipywidgets.interact", remark="DISAGREES on the log-likelihood", sound=False)


def first_display() -> Iterator[Line]:
    """From running a cell in a fresh kernel to seeing its explorer"""
    cells = {
        "a chapter's imports": "import matplotlib.pyplot, pandas\nfrom course import glm, widgets",
        "the first explorer": "widgets.surface()",
        "another explorer": "widgets.fit_by_eye()",
    }
    with _notebook([""]) as page:
        run_python(page, "")
        for shown, (label, code) in enumerate(cells.items()):
            page.evaluate(
                """(code) => jupyterapp.shell.currentWidget.content.activeCell
                     .model.sharedModel.setSource(code)""",
                code,
            )
            start = time.perf_counter()
            page.evaluate("jupyterapp.commands.execute('notebook:run-cell-and-insert-below')")
            page.wait_for_function(
                f"document.querySelectorAll('.explorer:has(svg)').length === {shown}"
            )
            yield wait(label, time.perf_counter() - start, 1 if shown else None)
            page.wait_for_timeout(6 * SETTLE)
