"""How an answer gets from a student's notebook to the marker.

`answer(name, value)` prints one line, and Jupyter saves that line with the notebook. The marker
reads the line, or a plain number typed into the call, so it has no need to run anything.
"""

import contextlib
import difflib
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

FORMAT = 1
CODE = re.compile(r"hw(\d{1,4})-[0-9a-f]{12}")  # names a survey, and its notebook's format

NUMBER = r"[-+]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][-+]?\d{1,3})?"
RECORDED = re.compile(rf"Recorded (\w{{1,40}}) = ({NUMBER}) for survey ({CODE.pattern})")
CALL = re.compile(r"""^answer\( *["'](\w{1,40})["'] *,(.*)""", re.MULTILINE)
TYPED = re.compile(rf" *({NUMBER}) *\)")
BLANK = re.compile(r" *\.\.\. *\)")


def answer_sheet(code: str, names: Sequence[str]) -> Callable[..., None]:
    """The `answer` function of the homework notebook that has this code and these questions.

    It explains a fault and carries on, so that running all cells records the other answers.

    >>> answer = answer_sheet("hw1-0123456789ab", ["odds"])
    >>> answer("odds", 7 / 4)
    Recorded odds = 1.75 for survey hw1-0123456789ab
    """

    def answer(name: str, value: Any = ..., *more: Any) -> None:
        """Record one number as your answer to the question with this name."""
        if name not in names:
            nearest = difflib.get_close_matches(str(name), names, 1, 0)[0]
            print(f"Not recorded: there is no question {name!r}. Did you mean {nearest!r}?")
        elif value is ...:
            print("Not attempted yet. Put your answer in place of the three dots.")
        elif more or not math.isfinite(number := _one_number(value)):
            given = ", ".join(f"{part!r:.200}" for part in (value, *more))
            print(
                f"Not recorded: {name} needs one number, such as 0.25. {_remedy(value, more)} "
                f"It was given:\n{given}"
            )
        else:
            print(f"Recorded {name} = {number:.10g} for survey {code}")

    return answer


def _remedy(value: Any, more: tuple[Any, ...]) -> str:
    if more:
        return "Write decimals with a point, not a comma."
    if value is None:
        return "Leave out print, and check that your function ends in return."
    if callable(value):
        return "Call the function, with brackets after its name."
    if hasattr(value, "loc"):
        return 'Pick one out with .loc["row"] or .loc["row", "column"].'
    if isinstance(value, list | tuple | np.ndarray):
        return "Pick one out with [0] or [1], or combine them."
    return "Check your working."


def _one_number(value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return float(np.asarray(value, dtype=float).item())
    return math.nan


@dataclass
class Sheet:
    """What one saved notebook holds."""

    code: str | None
    answers: dict[str, float] = field(default_factory=dict)
    unrun: set[str] = field(default_factory=set)  # questions with working but no recorded number
    recorded_for: set[str] = field(default_factory=set)  # the codes on its recorded lines


def read_sheet(content: bytes) -> Sheet:
    """The answers in a notebook, or a ValueError if it is not a whole notebook."""
    try:
        notebook = json.loads(content)
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        # Pasting a friend's cells changes the code in the source, but not that in the metadata.
        own = notebook.get("metadata", {}).get("course_homework", {}).get("code", "")
        sheet = Sheet(find_code(own + "\n".join("".join(cell["source"]) for cell in cells)))
        found = [(cell, *pair) for cell in cells for pair in _answers(cell, sheet).items()]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("it is not a whole notebook") from None
    # A question's own cell outranks any scratch cell. Otherwise the lowest on the page counts.
    for _, name, value in sorted(found, key=lambda f: f[0].get("id") == cell_id(f[1])):
        sheet.answers[name] = value
    sheet.unrun -= sheet.answers.keys()
    return sheet


def _answers(cell: dict[str, Any], sheet: Sheet) -> dict[str, float]:
    """A typed number outranks the cell's output, which may date from before it was typed."""
    answers = {}
    for line in _recorded_lines(cell):
        answers[line[1]] = float(line[2])
        sheet.recorded_for.add(line[3])
    for name, rest in CALL.findall("".join(cell["source"])):
        if typed := TYPED.match(rest):
            answers[name] = float(typed[1])
        elif not BLANK.match(rest):
            sheet.unrun.add(name)
    return answers


def _recorded_lines(cell: dict[str, Any]) -> Iterator[re.Match[str]]:
    for output in cell.get("outputs", []):
        yield from RECORDED.finditer("".join(output.get("text", "")))


def find_code(text: str) -> str | None:
    return match[0] if (match := CODE.search(text)) else None


def cell_id(name: str) -> str:
    return f"answer-{name}"
