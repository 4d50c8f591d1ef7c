"""Find the table among a sheet's cells: under the title, above the notes and totals."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from course.tables import asides, cells, numbers
from course.tables.rows import columns_of, quote, rows_of

SAMPLE_ROWS = 1000  # how many rows are studied to learn a file's layout
ROW_NAMES = ""  # the name under which R's row-name column travels


@dataclass
class Grid:
    """A header and the cells under it, indexed by the file's row numbers.

    Columns are text (dtype object), or numbers where the reader has made sure of them.
    """

    names: list[str]
    body: pd.DataFrame
    separator: str = ","
    marks_seen: set[str] = field(default_factory=set)  # decimal marks of the columns of numbers
    short_rows: dict[int, int] = field(default_factory=dict)  # row number: its count of cells


def find_header(rows: list[list[str]]) -> int:
    """The position of the header among a file's first rows, whose cells have been cleaned."""
    counts = {i: count for i, row in enumerate(rows) if (count := sum(map(bool, row)))}
    if not counts:
        raise ValueError("it is empty.")
    typical = sorted(counts.values())[3 * len(counts) // 4]
    full = [i for i in counts if not _is_title(rows[i], counts[i], typical)] or list(counts)
    lower = [rows[i] for i in full[max(1, len(full) // 2) :]]
    numeric = [j for j, column in enumerate(columns_of(lower)) if cells.mostly_numbers(column)]

    def over_numbers(i: int) -> list[str]:
        return [rows[i][j] if j < len(rows[i]) else "" for j in numeric]

    header = full[0]
    for i in full[1:]:
        below = over_numbers(i)[1:] if numeric[:1] == [0] and not rows[i][0] else over_numbers(i)
        if counts[i] == 2 < typical and counts[header] == 2:
            continue  # one more line like "Observer, Ana"
        if not below or not all(map(cells.is_word, below)):
            break
        set_apart = i - 1 not in counts or rows[header][0].startswith("#")
        if rows[i] != rows[header] and (counts[i] > counts[header] or set_apart):
            header = i
    headings = [cell for cell in over_numbers(header) if not cells.is_missing(cell)]
    if not lower:
        headings = list(filter(None, rows[header]))
    if headings and all(map(numbers.is_number, headings)) and not _years_or_visits(headings):
        raise ValueError(
            f"row {header + 1} ({quote(rows[header])}) looks like data, and there is no header "
            "above it. Add a row that names every column."
        )
    return header


def _is_title(row: list[str], count: int, typical: int) -> bool:
    if not row[0] and count == typical - 1:
        return False  # a header with nothing over R's row names
    filled = list(filter(None, row))
    return 2 * count <= typical or (filled[0].endswith(":") and not filled[-1].endswith(":"))


def _years_or_visits(headings: list[str]) -> bool:
    visits = [str(i + 1) for i in range(max(3, len(headings)))]
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in headings)
    return headings == visits or (years and len(headings) > 1 and headings == sorted(set(headings)))


def tidy(grid: Grid, remarks: list[str]) -> pd.DataFrame:
    """The rows of data alone, with cleaned cells and named columns."""
    body = pd.DataFrame({j: _cleaned(column) for j, column in grid.body.items()}, copy=False)
    body = body[body.notna().any(axis=1) & ~_repeats_header(body, grid.names)]
    sample = columns_of(rows_of(body.head(SAMPLE_ROWS)))
    numeric = [j for j, column in enumerate(sample) if cells.mostly_numbers(column)]
    left_out = asides.comments(body)
    uncommented = body.drop(index=list(left_out)) if left_out else body
    left_out |= asides.footer(uncommented, numeric, grid.short_rows)
    if left_out:
        listed = "; ".join(f"row {row} ({text})" for row, text in sorted(left_out.items())[:5])
        more = f"; and {len(left_out) - 5} more" if len(left_out) > 5 else ""
        remarks.append(f"left out as notes or totals: {listed}{more}.")
        body = body.drop(index=list(left_out))
    if body.empty:
        raise ValueError(f"there are no rows of data under the header ({quote(grid.names)}).")
    if short := [row for row in grid.short_rows if row in body.index]:
        raise ValueError(
            f"row {short[0]} ({quote(rows_of(body.loc[short[:1]])[0])}) has only "
            f"{grid.short_rows[short[0]]} of the header's cells, so its values may be in "
            "the wrong columns. Write NA for each missing value."
        )
    _refuse_second_header(body, numeric)
    asides.refuse_subtotals(body, numeric)
    return _named(body, grid.names)


def _cleaned(column: pd.Series) -> pd.Series:
    if column.dtype != object:
        return column
    codes, distinct = pd.factorize(column)
    cleaned = np.array([*(cells.clean(cell) or None for cell in distinct), None], dtype=object)
    return pd.Series(cleaned[codes], column.index, dtype=object)


def _repeats_header(body: pd.DataFrame, names: list[str]) -> pd.Series:
    """Files joined end to end repeat their header."""
    same = pd.Series(len(names) > 1, body.index)
    for j, name in enumerate(names):
        if name and same.any():
            same &= body[j] == name
    return same


def _refuse_second_header(body: pd.DataFrame, numeric: list[int]) -> None:
    """Units under the header, or another table below, would turn every number into text."""
    starts = body[np.diff(body.index, prepend=-1) > 1].head(SAMPLE_ROWS)
    for number, row in zip(starts.index, rows_of(starts), strict=True):
        found = [row[j] for j in numeric if not cells.is_missing(row[j])]
        headings = len(set(found)) > 1 and all(map(cells.is_word, found))
        units = number == body.index[0] and not row[0] and not re.search(r"\b\d", " ".join(row))
        if headings or (units and len(found) > 1):
            raise ValueError(
                f"row {number} ({quote(row)}) looks like units or a second header, since it "
                "has text where the other rows have numbers. "
                "Keep one table to a sheet, with one row of names."
            )


def _named(body: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    named: dict[str, pd.Series] = {}
    for j in range(body.shape[1]):
        name, column = names[j] if j < len(names) else "", body[j]
        if not name and not column.count():
            continue
        if not name and (named or not _could_be_row_names(column)):
            if 2 * column.count() > len(column):
                raise ValueError(
                    f"column {j + 1} has values but no name in the header ({quote(names)}). "
                    "Name it, or delete it."
                )
            name = f"X{j + 1}"  # jottings in the margin
        if name in named:
            raise ValueError(f"two columns are named {name!r}. Give each its own name.")
        named[name] = column
    return pd.DataFrame(named, copy=False)


def _could_be_row_names(column: pd.Series) -> bool:
    return column.is_unique and not column.hasnans


def set_row_names(table: pd.DataFrame) -> pd.DataFrame:
    """R's row names become the index, unless they only number the rows."""
    if ROW_NAMES not in table:
        return table.reset_index(drop=True)
    table = table.set_index(ROW_NAMES).rename_axis(None)
    return table.reset_index(drop=True) if table.index.dtype.kind == "i" else table


def choose(names: list[str], wanted: str | None, kind: str) -> str:
    """The one sheet or data frame to read, of those that a file holds."""
    if not names:
        raise ValueError(f"it holds no {kind} with data.")
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    problem = f"no {kind} named {wanted!r}" if wanted is not None else f"{len(names)} {kind}s"
    raise ValueError(
        f"it holds {problem}. Choose from {', '.join(map(repr, names))}, as in "
        f"read_table(path, sheet={names[0]!r}), or save that one in a file of its own."
    )
