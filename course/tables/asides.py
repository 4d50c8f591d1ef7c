"""Tell the rows that are not data (comments, notes and totals) from those that are."""

import itertools
import re

import numpy as np
import pandas as pd

from course.tables import cells, numbers
from course.tables.rows import columns_of, quote, rows_of

FOOTER_ROWS = 30
TOTAL = re.compile(
    r"\b(grand |sub)?(totals?|sum|summe|gesamt|overall|mean|average)\b:?", re.IGNORECASE
)
STATISTIC = re.compile(r"(sd|se|stdev|median|min|max|n|count):?", re.IGNORECASE)
NOTE = re.compile(r"[#*†]|.*:|(notes?|source|end)\b", re.IGNORECASE)


def comments(body: pd.DataFrame) -> dict[int, str]:
    if body[0].dtype != object:
        return {}
    marked = body[body[0].isin([c for c in body[0].dropna().unique() if c.startswith("# ")])]
    rows = zip(marked.index, rows_of(marked), strict=True)
    return {number: quote(row) for number, row in rows if not _has_numbers(row)}


def footer(body: pd.DataFrame, numeric: list[int], short_rows: dict[int, int]) -> dict[int, str]:
    """The notes and totals at the foot of the table, by row number."""
    tail = body.tail(FOOTER_ROWS)
    rows = rows_of(tail)
    width = int(tail.notna().any().sum())
    # Blank rows set a footer apart only in a table that has none elsewhere.
    gaps = body.index[1:][np.diff(body.index) > 1]
    found = {}
    for back, (number, row) in enumerate(zip(tail.index[::-1], rows[:0:-1], strict=False), 1):
        filled = list(filter(None, row))
        label, column = filled[0], row.index(filled[0])
        set_apart = len(gaps) > 0 and tail.index[0] < gaps[0] <= number
        sparse = len(filled) < width and (len(filled) == 1 or number in short_rows)
        wordy = len(label.split()) > 2 + len(rows[0][0].split()) * 2
        prose = NOTE.match(label) is not None or wordy
        if label.endswith(":") and len(filled) < width:
            aside = True
        elif sparse and cells.is_word(label) and not _has_numbers(row):
            aside = (prose and column == 0) or column in numeric or (set_apart and bool(numeric))
        else:
            aside = False
        if not (aside or _is_summary(body.iloc[:-back], row, number, numeric, set_apart)):
            break
        found[number] = quote(row)
    return found


def _is_summary(
    above: pd.DataFrame, row: list[str], number: int, numeric: list[int], set_apart: bool
) -> bool:
    """A label alone is not proof, since Total can be a kind of fence and SE a corner of a plot."""
    label = next(filter(None, row))
    column = row.index(label)
    if not numeric:
        return set_apart and bool(TOTAL.fullmatch(label))
    if not (TOTAL.search(label) or STATISTIC.fullmatch(label)):
        if _towers_over(above, row, numeric):  # as under a label such as "All nests"
            return _adds_up(above, row, numeric, means=True)
        unlabelled = not row[0] or set_apart
        return unlabelled and not any(map(cells.is_word, row)) and _adds_up(above, row, numeric)
    if (above[column] == label).any():
        return False
    if column in numeric or _adds_up(above, row, numeric):
        return True
    if TOTAL.fullmatch(label) or STATISTIC.fullmatch(label):
        recent = filter(TOTAL.fullmatch, columns_of(rows_of(above.tail(6)))[column])
        under_total = any((above[column] == cell).sum() == 1 for cell in recent)
        if under_total or (set_apart and len(label) > 2):
            return True
    if TOTAL.fullmatch(label):
        raise ValueError(
            f"row {number} ({quote(row)}) could be data or a summary of the rows above. Delete "
            "it if it is a summary. If it is data, move it higher up."
        )
    return set_apart and bool(TOTAL.search(label))


def _adds_up(above: pd.DataFrame, row: list[str], numeric: list[int], means: bool = False) -> bool:
    """Whether every number is its column's sum, or its mean if `means` or a label allows that."""
    agree, means = [], means or any(map(TOTAL.search, row))
    for j in numeric:
        if numbers.is_number(row[j]):
            values, figure = _floats(above[j]), _floats(pd.Series([row[j]])).sum()
            places = len(re.split("[.,]", row[j] + ".")[1])
            rounding = min(0.51 * 10.0**-places, 0.05 * abs(figure))
            is_sum = abs(values.sum() - figure) <= rounding + 1e-9 * abs(figure)
            is_mean = abs(values.mean() - figure) <= rounding and means
            agree.append(is_mean or (is_sum and (values != 0).sum() > 1))
    return bool(agree) and all(agree)


def _towers_over(above: pd.DataFrame, row: list[str], numeric: list[int]) -> bool:
    """Whether one number is far too large to be one more value of its column, or two are large."""
    signs = 0
    for j in numeric:
        figure = _floats(pd.Series([row[j]])).sum()
        if figure <= 2 * _floats(above[j].tail(FOOTER_ROWS)).abs().max():
            continue  # an ordinary value, so a long column need not be read
        top = _floats(above[j]).abs().max()
        signs += 2 if figure > 5 * top else int(figure > 2 * top)
    return signs >= 2


def _floats(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column):
        column = pd.to_numeric(column.str.replace(",", "."), errors="coerce")
    return column.dropna().astype(float)


def refuse_subtotals(body: pd.DataFrame, numeric: list[int]) -> None:
    for j in body.select_dtypes(exclude="number").columns[:2]:
        labels = [cell for cell in body[j].dropna().unique() if "total" in cell.lower()]
        if not labels:
            continue
        positions = np.flatnonzero(body[j].isin(labels))[:FOOTER_ROWS]
        rows = rows_of(body.iloc[positions])
        blocks = [body.iloc[a + 1 : b] for a, b in itertools.pairwise([-1, *positions])]
        if all(map(_adds_up, blocks, rows, itertools.repeat(numeric))):
            raise ValueError(
                f"row {body.index[positions[0]]} ({quote(rows[0])}) is a total of the rows above "
                "it. Delete the totals, so that each row is one observation."
            )


def _has_numbers(row: list[str]) -> bool:
    return any(map(numbers.is_number, row))
