"""Turn columns of typed cells into numbers, true/false values or text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from course.tables import numbers
from course.wording import squashed

MISSING = {"NA", "N/A", "n/a", "NaN", "<NA>", "#N/A", "#DIV/0!"}
# Among text these could be levels (Na is sodium), so they mean missing only among numbers.
MISSING_NUMBER = {"na", "n/a", "n.a.", "nan", "null", "."}
EXCEL_ERROR = re.compile(r"#(REF!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{2,})")
# Invisible characters go, and the full-width ones of East Asian keyboards become ordinary.
PLAIN = dict.fromkeys(map(ord, "\u200b\ufeff\x1a")) | {c + 0xFEE0: c for c in range(33, 127)}


def clean(cell: str) -> str:
    """A cell with no padding, with single spaces, and with one spelling of each accent."""
    if not cell.isascii() or "\x1a" in cell:
        cell = unicodedata.normalize("NFC", cell).translate(PLAIN)
    return " ".join(cell.split())


def is_missing(cell: str) -> bool:
    return not cell or cell in MISSING or cell.lower() in MISSING_NUMBER


def is_word(cell: str) -> bool:
    """Whether a cell could be a heading, as opposed to 3, <1 or NA."""
    return any(map(str.isalpha, cell)) and not is_missing(cell) and not numbers.is_number(cell)


def mostly_numbers(column: list[str]) -> bool:
    filled = [cell for cell in column if not is_missing(cell)]
    return 2 * sum(map(numbers.is_number, filled)) > len(filled)


def has_fractions(column: pd.Series) -> bool:
    parts = (column.iloc[:100], column)  # the first rows usually settle it
    return column.dtype.kind == "f" and any((np.floor(part) < part).any() for part in parts)


def convert(
    body: pd.DataFrame, separator: str, decimal: str | None, marks_seen: set[str]
) -> pd.DataFrame:
    """Give each column of text its type. The index holds the file's row numbers, for messages."""
    typed = {name: _Column(body[name]) for name in body if body[name].dtype == object}
    marks_seen = marks_seen.union(*(c.marks for c in typed.values() if len(c.marks) == 1))
    table = body.copy(deep=False)
    for name, column in typed.items():
        table[name] = column.converted(separator, decimal, marks_seen)
    floats = {name: x for name, x in table.items() if x.dtype == float and not has_fractions(x)}
    whole = [name for name, x in floats.items() if (x.abs() < 2**53).all()]
    return table.astype(dict.fromkeys(whole, "int64"))


class _Column:
    """One column, worked on through its distinct cells, which are usually few."""

    def __init__(self, column: pd.Series) -> None:
        self.column = column
        self.codes, distinct = pd.factorize(column)
        self.distinct: list[str] = distinct.tolist()
        self.filled = [cell for cell in self.distinct if not is_missing(cell)]
        self.numerals = list(filter(numbers.is_number, self.filled))
        self.all_numbers = len(self.numerals) == len(self.filled)
        # With a stray "<1" a column stays text, but its numbers must still look like numbers.
        self.numeric = self.all_numbers or 2 * len(self.numerals) >= len(self.filled)
        self.marks = numbers.possible_marks(self.numerals) if self.numeric else set()

    def converted(self, separator: str, decimal: str | None, marks_seen: set[str]) -> pd.Series:
        if error := next(filter(EXCEL_ERROR.fullmatch, self.filled), None):
            raise ValueError(
                f"{self._place(error)}, a spreadsheet error. Mend the cell, or empty it if the "
                "value is missing."
            )
        percentages = sum(cell.endswith("%") for cell in self.numerals)
        if self.all_numbers and not any(map(numbers.CODE.fullmatch, self.numerals)):
            if 0 < percentages < len(self.numerals) - self.numerals.count("0"):
                bare = next(cell for cell in self.numerals if cell[-1] != "%" and cell != "0")
                raise ValueError(f"{self._place(bare)} among percentages. Give all or none a %.")
            return self._as_numbers(self._mark(separator, decimal, marks_seen))
        words = {cell.upper() for cell in self.filled}
        if words <= {"TRUE", "FALSE"} or set(self.filled) == {"T", "F"}:
            values = [None if is_missing(cell) else cell[0] in "Tt" for cell in self.distinct]
            truth = self._spread(values, "boolean")
            return truth if truth.hasnans else truth.astype(bool)
        text = [None if cell in MISSING else cell for cell in self.distinct]
        if self.marks == {","}:
            numerals, to_python = set(self.numerals), numbers.TO_PYTHON[","]
            text = [c.translate(to_python) if c and c in numerals else c for c in text]
        return self._spread(text, "str")

    def _as_numbers(self, mark: str) -> pd.Series:
        values = [np.nan if is_missing(c) else numbers.value(c, mark) for c in self.distinct]
        return self._spread(values, "float64")

    def _mark(self, separator: str, decimal: str | None, marks_seen: set[str]) -> str:
        """The decimal mark, from the column itself if it can tell, or else from the whole file."""
        marks = self.marks & {decimal} if decimal else self.marks
        if not marks:
            mark = decimal or "."
            odd = next(c for c in self.numerals if not numbers.PATTERNS[mark].fullmatch(c))
            raise ValueError(
                f"{self._place(odd)}, but the decimal mark is otherwise {mark!r}. "
                "Use one decimal mark throughout."
            )
        marked = next((cell for cell in self.numerals if "." in cell or "," in cell), None)
        if len(marks) == 1 or marked is None:
            return min(marks)
        if len(marks_seen) == 1:
            return min(marks_seen)
        # A point is decimal unless the file may come from a place that writes 1.234 beside 987.
        hundreds = any(len(cell) == 3 and cell.isdigit() for cell in self.numerals)
        if "." in marked and separator != ";" and (separator == "," or not hundreds):
            return "."
        raise ValueError(
            f"{self._place(marked)}, which could be {numbers.value(marked, '.'):g} or "
            f"{numbers.value(marked, ','):g}, and nothing else in the file settles it. Save the "
            "table as .xlsx with these cells as numbers, or give read_table decimal='.' or "
            "decimal=','."
        )

    def _spread(self, values: Sequence[object], dtype: str) -> pd.Series:
        # An empty cell has the code -1, which picks the None at the end.
        return pd.Series([*values, None], dtype=dtype).take(self.codes).set_axis(self.column.index)

    def _place(self, cell: str) -> str:
        row = (self.column == cell).idxmax()
        return f"column {self.column.name!r} has {cell!r} in row {row}"


def lookalike_levels(table: pd.DataFrame) -> list[str]:
    """A remark for each column with levels like Wet and wet. Merging would ruin AA, Aa and aa."""
    remarks = []
    for name in table:
        if pd.api.types.is_numeric_dtype(table[name]):
            continue
        spellings = defaultdict(list)
        for level in map(str, table[name].dropna().unique().tolist()):
            spellings[squashed(level)].append(level)
        if alike := next((group for group in spellings.values() if len(group) > 1), None):
            remarks.append(
                f"column {name!r} has {' and '.join(map(repr, alike))}, which differ only by case "
                "or spacing. If they are one group, give them one spelling."
            )
    return remarks
