"""One definition, two homes: an ipywidget in Jupyter, and plain HTML on a page."""

import base64
import json
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, cast

import anywidget
import traitlets
from matplotlib.axes import Axes

from course.widgets.engine import table
from course.widgets.engine.controls import Control, Slider, tidy
from course.widgets.engine.marks import Mark
from course.widgets.engine.panels import freeze, panel_html, places, snapshot

PLAYER, IN_JUPYTER, ON_PAGE, STYLE = (
    Path(__file__).with_name(name).read_text("utf-8")
    for name in ("player.js", "jupyter.js", "page.js", "explorer.css")
)
PAGE_SCRIPT = f"(() => {{\n{PLAYER}\n{ON_PAGE}}})();"
PATIENCE = 5  # seconds that a table may take in Jupyter; past that the kernel answers each move


def building_book() -> bool:
    return "COURSE_BOOK" in os.environ


class Explorer(anywidget.AnyWidget):
    """A live picture. Each control is a trait of the same name, in real units.

    `frame(**values)` returns the data for every mark, and the readout as labels and text.
    """

    _esm = PLAYER + IN_JUPYTER
    _css = STYLE
    _markup = traitlets.Unicode().tag(sync=True)
    _table = traitlets.Bytes().tag(sync=True)  # every position of the controls
    _still = traitlets.Bytes().tag(sync=True)  # the present position, if the table lacks it

    def __init__(
        self,
        panels: Sequence[Axes],
        controls: Sequence[Control],
        frame: Callable[..., table.Frame],
        *,
        presets: Mapping[str, Mapping[str, Any]] | None = None,
        drag: Mapping[Axes, tuple[str | None, str | None]] | None = None,
    ) -> None:
        super().__init__()
        self.panels, self.controls, self._frame = list(panels), list(controls), frame
        self._drag = drag or {}
        self.presets: dict[str, dict[str, Any]] = {
            label: {name: v if isinstance(v, str) else tidy(v) for name, v in values.items()}
            for label, values in (presets or {}).items()
        }
        self.positions: dict[str, list[Any]] = {}
        for control in controls:
            self._add_control(control)
        self._marks: list[Mark] = list(self.marks)
        for ax in panels:
            freeze(ax)
        self.observe(self._send_still, list(self.positions))
        self.on_msg(self._send_table)
        self._send_still()
        self._markup = self._draw()

    @property
    def values(self) -> dict[str, Any]:
        """Where each control stands."""
        return {name: getattr(self, name) for name in self.positions}

    @property
    def marks(self) -> Mapping[Any, Any]:
        """Each mark's data in the present frame."""
        return self._frame(**self.values)[0]

    @property
    def readout(self) -> Mapping[str, str]:
        """The figures shown beside the present frame."""
        return self._frame(**self.values)[1]

    def html(self, *, player: bool = True) -> str:
        """The explorer as HTML that needs no kernel. A page needs the `player` only once."""
        if self._too_large():
            raise ValueError(
                f"This explorer is too large for a page, with {self._states():,} positions. The "
                f"limit is {table.MAX_STATES:,}, and {table.MAX_COORDINATES:,} moving points over "
                "all of them. Give the sliders fewer steps, or draw fewer points."
            )
        packed = base64.b64encode(table.pack(self._frame, self._marks, self.positions)).decode()
        markup = self._markup.replace("<div ", f'<div data-table="{packed}" ', 1)
        return f"<style>{STYLE}</style>{markup}<script>{PAGE_SCRIPT}</script>" if player else markup

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in self.values.items())
        return f"Explorer({values})"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        if building_book():
            return {"text/html": self.html(player=False)}
        for mark, data in self.marks.items():
            mark.draw(data)
        bundle, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return bundle | {"image/png": base64.b64encode(snapshot(self.panels)).decode()}, metadata

    def _add_control(self, control: Control) -> None:
        name = control.name
        if not name.isidentifier() or hasattr(self, name):
            raise ValueError(f"{name!r} cannot name a control. Choose another plain Python name.")
        asked = [values[name] for values in self.presets.values() if name in values]
        self.positions[name] = control.positions(asked)
        self.add_traits(**{name: control.trait(self.positions[name]).tag(sync=True)})

    def _states(self) -> int:
        return math.prod(map(len, self.positions.values()))

    def _too_large(self) -> bool:
        points = sum(len(mark.shape(data)[0]) for mark, data in self.marks.items())
        return self._states() > table.MAX_STATES or self._states() * points > table.MAX_COORDINATES

    def _send_still(self, change: Any = None) -> None:
        here = self.values
        if not (self._table and all(here[name] in self.positions[name] for name in here)):
            self._still = table.pack(self._frame, self._marks, {n: [v] for n, v in here.items()})

    def _send_table(self, *message: Any) -> None:
        """Make the table when a view asks, so that the first picture never waits for it."""
        if self._table or self._too_large():
            return
        began = time.thread_time()
        for name, positions in self.positions.items():
            for value in (positions[0], positions[-1]):
                self._frame(**self.values | {name: value})
        each = (time.thread_time() - began) / (2 * len(self.positions))
        if each * self._states() < PATIENCE:
            self._table = table.pack(self._frame, self._marks, self.positions)

    def _draw(self) -> str:
        """The panels, readout and controls, with what the player needs to know about them."""
        for number, mark in enumerate(self._marks):
            mark.artist.set_gid(f"mark-{number}")
            mark.leave_template()
        named = {control.name: control for control in self.controls}
        pads = [
            [
                name and {"name": name, "places": places(ax, axis, cast(Slider, named[name]))}
                for axis, name in enumerate(self._drag[ax])
            ]
            for ax in self.panels
            if ax in self._drag
        ]
        buttons = {**self.presets, "Reset": self.values}
        spec = {
            "steps": {control.name: control.steps for control in self.controls},
            "start": self.values,
            "buttons": list(buttons.values()),
            "marks": [mark.kind for mark in self._marks],
            "pads": pads,
        }
        panels = "".join(panel_html(ax, ax in self._drag) for ax in self.panels)
        controls = "".join(control.html() for control in self.controls)
        row = "".join(f'<button type="button">{escape(label)}</button>' for label in buttons)
        return (
            f'<div class="explorer" role="group" aria-label="Explorer" '
            f'data-spec="{escape(json.dumps(spec, separators=(",", ":")))}">'
            f'<div class="explorer-panels">{panels}</div>'
            '<div class="explorer-readout" role="status"></div>'
            f'<div class="explorer-controls">{controls}</div>'
            f'<div class="explorer-buttons">{row}</div></div>'
        )
