"""Panels: one matplotlib figure each, drawn once, so that they can stack on a phone."""

import io
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from course.plots import look
from course.plots.svg import inline_svg
from course.widgets.engine.controls import Slider

WIDE = 5  # inches; a wider panel has a row to itself


@look.styled
def panel(alt: str, size: tuple[float, float] = (3.6, 3.0), **settings: Any) -> Axes:
    """Axes for an explorer. `alt` describes them to a screen reader; the rest goes to `ax.set`."""
    figure = Figure(figsize=size, dpi=72)  # one pixel is then one unit of the SVG
    FigureCanvasAgg(figure)
    figure.set_label(alt)
    ax = figure.add_subplot()
    ax.set(**settings)
    return ax


def figure_of(ax: Axes) -> Figure:
    return cast(Figure, ax.figure)


@look.styled
def freeze(ax: Axes) -> None:
    """Settle the layout for good, since stored coordinates depend on it."""
    figure = figure_of(ax)
    look.plain_log_ticks(ax)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine("none")
    ax.apply_aspect()


def panel_html(ax: Axes, draggable: bool) -> str:
    """The panel's SVG, under a pad that takes the pointer if it can be dragged on."""
    figure, box = figure_of(ax), ax.get_position()
    inset = f"{1 - box.y1:.3%} {1 - box.x1:.3%} {box.y0:.3%} {box.x0:.3%}"
    pad = f'<div class="explorer-pad" style="inset: {inset}"></div>' if draggable else ""
    width = figure.get_figwidth()
    x, y = ax.transAxes.transform((0.5, 0.5))  # where marks leave their templates
    return (
        f'<div class="explorer-panel{" wide" if width > WIDE else ""}" style="--width: {width:g}" '
        f'data-middle="{x:.2f} {figure.bbox.height - y:.2f}">'
        f"{inline_svg(figure, str(figure.get_label()))}{pad}</div>"
    )


def places(ax: Axes, axis: int, slider: Slider) -> list[float]:
    """Where each of a slider's steps lies on the pad, from 0 at its left or bottom to 1."""
    xy = np.tile([ax.get_xlim()[0], ax.get_ylim()[0]], (len(slider.steps), 1)).astype(float)
    xy[:, axis] = slider.steps
    on_pad = ax.transAxes.inverted().transform(ax.transData.transform(xy))
    return list(on_pad[:, axis].round(5).tolist())


@look.styled
def snapshot(panels: Sequence[Axes]) -> bytes:
    """The panels side by side as one PNG, for viewers that cannot run a widget."""
    pictures = []
    for ax in panels:
        canvas: Any = ax.figure.canvas
        canvas.draw()
        pictures.append(Image.fromarray(np.asarray(canvas.buffer_rgba())))
    lefts = np.cumsum([0] + [picture.width for picture in pictures]).tolist()
    sheet = Image.new("RGB", (lefts[-1], max(picture.height for picture in pictures)), "white")
    for left, picture in zip(lefts, pictures, strict=False):
        sheet.paste(picture, (left, 0))
    buffer = io.BytesIO()
    sheet.save(buffer, "png")
    return buffer.getvalue()
