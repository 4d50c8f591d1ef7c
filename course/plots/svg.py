"""Figures as SVG that sits inside a page and takes on its light or dark colours."""

import html
import io
import re
import uuid

import matplotlib
from matplotlib.figure import Figure

from course.plots import look

FONT = "system-ui, -apple-system, Segoe UI, Roboto, Arial, sans-serif"


@look.styled
def inline_svg(figure: Figure, alt: str) -> str:
    """The figure as an `<svg>` element. An artist whose gid is "mark-3" gets `data-mark="3"`."""
    for ax in figure.axes:
        look.plain_log_ticks(ax)
    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(buffer, format="svg", dpi=150, facecolor="none")
    drawing = buffer.getvalue().partition("</style>")[2].removesuffix("</svg>\n")
    prefix = f"f{uuid.uuid4().hex[:8]}"  # ids are shared by a whole page
    drawing = re.sub(r"<[^>]+>", lambda tag: adapt(tag[0], prefix), "<defs>" + drawing)
    drawing = re.sub(r"\s*\n\s*", " ", drawing)
    width, height = figure.get_size_inches() * 72
    return (
        f'<svg class="figure" viewBox="0 0 {width:g} {height:g}" role="img" '
        f'aria-label="{html.escape(alt)}" fill="currentColor" stroke-linejoin="round" '
        f'style="width: 100%; max-width: {width * 1.55:.0f}px; font-family: {FONT}">{drawing}</svg>'
    )


def adapt(tag: str, prefix: str) -> str:
    """Rewrite one tag. Text between tags, which may be the user's, is never touched."""
    tag = re.sub(r' id="mark-(\d+)"', r' data-mark="\1"', tag)
    tag = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", tag)
    tag = re.sub(r"font-family: [^;\"]*;?", "", tag)
    tag = re.sub(r"(\d\.\d\d)\d+(?= )", r"\1", tag) if tag.startswith("<path") else tag
    return tag.replace(look.INK, "currentColor").replace(look.PAPER, "var(--paper, white)")
