"""The ways a number is written: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1.2e3 and 25%."""

import re
from collections.abc import Iterable

OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[mark]} '’]\d{{3}})+"
    digits = rf"(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+−]?(?:(?:{digits})(?:[eE][-+]?\d+)?(?: ?%)?|[Ii]nf)", re.ASCII)


PATTERNS = {mark: _pattern(mark) for mark in OTHER_MARK}
TO_PYTHON = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(f"{other} '’"))
    for mark, other in OTHER_MARK.items()
}
# Labels made of digits, which a number would damage: 007, or more digits than a float holds.
CODE = re.compile(r"0\d+|\d{16,}")


def is_number(cell: str) -> bool:
    return bool(PATTERNS["."].fullmatch(cell) or PATTERNS[","].fullmatch(cell))


def possible_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks under which every one of these cells is a number."""
    cells = list(cells)
    return {mark for mark, pattern in PATTERNS.items() if all(map(pattern.fullmatch, cells))}


def value(cell: str, mark: str) -> float:
    plain = cell.translate(TO_PYTHON[mark])
    return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
