"""The goats and fishers for a chapter, which must run whether or not they can be downloaded."""

import matplotlib
import pandas as pd
from IPython.display import display

from course import datasets

LOADERS = {"goats": datasets.goats, "fishers": datasets.fishers}
STAMP_HOOK = "course.plots.stamp:stamp_figure"  # pyplot calls its hooks on each new figure

TITLE = "Simulated data: these are not the real {name}"
NOTICE = (
    "The real data could not be found or downloaded when this code ran. Every number and figure "
    "about the {name} comes from a made-up stand-in of the same shape. The lessons hold, but the "
    "results are no evidence about any animal. The R code for the {name} reads the real file, so "
    "its numbers will differ from those shown.",
    "To get the real data, run {command} in a terminal while you are online. Then build the book "
    "or run the notebook again.",
)

_standing_in: set[str] = set()


def real_or_simulated(name: str) -> pd.DataFrame:
    """The real "goats" or "fishers" if they can be had, and otherwise their stand-in.

    A stand-in comes with a notice. Every pyplot figure made after it is stamped "Simulated data",
    until a later call finds the real table. An explorer stamps its panels with `plots.stamp`.
    """
    if name not in LOADERS:
        raise ValueError(f"name must be 'goats' or 'fishers', but it is {name!r}.")
    try:
        table = LOADERS[name]()
        _standing_in.discard(name)
    except datasets.DataUnavailableError:
        table = LOADERS[name](simulated=True)
        _standing_in.add(name)
        display(notice(name), raw=True)
    others = [hook for hook in matplotlib.rcParams["figure.hooks"] if hook != STAMP_HOOK]
    matplotlib.rcParams["figure.hooks"] = [*others, STAMP_HOOK] if _standing_in else others
    return table


def notice(name: str) -> dict[str, str]:
    """The warning that heads a page, as plain text and as HTML."""
    title = TITLE.format(name=name)
    paragraphs = "".join(f"<p>{text}</p>" for text in NOTICE)
    return {
        "text/plain": "\n".join([title, *NOTICE]).format(name=name, command="`course data`"),
        "text/html": '<div class="admonition simulated">'
        f'<p class="admonition-title"><strong>{title}</strong></p>'
        f"{paragraphs.format(name=name, command='<code>course data</code>')}</div>",
    }
