"""Turn panels, controls and one function into an explorer. Nothing here knows any statistics."""

from course.widgets.engine.controls import Menu, Slider
from course.widgets.engine.explorer import Explorer
from course.widgets.engine.marks import Band, Bars, Heatmap, Label, Line, Mark, Points
from course.widgets.engine.panels import panel
from course.widgets.engine.table import Frame

__all__ = [
    "Band",
    "Bars",
    "Explorer",
    "Frame",
    "Heatmap",
    "Label",
    "Line",
    "Mark",
    "Menu",
    "Points",
    "Slider",
    "panel",
]
