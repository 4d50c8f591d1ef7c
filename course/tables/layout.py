"""Find the table among a sheet's cells: under the title, above the notes and totals."""

import itertools
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from course.tables import cells, numbers

SAMPLE_ROWS = 1000  # how many rows are studied to learn a file's layout
FOOTER_ROWS = 30
ROW_NAMES = ""  # the name under which R's row-name column travels
SUMMARY = re.compile(r"(.*\b)?(sub)?(totals?|sum|summe|gesamt|mean|average)\b.*", re.IGNORECASE)
NOTE = re.compile(r"[#*†]|.*:|(notes?|source|end)\b", re.IGNORECASE)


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
    numeric = [j for j, column in enumerate(_columns(lower)) if cells.mostly_numbers(column)]

    def over_numbers(i: int) -> list[str]:
        return [rows[i][j] if j < len(rows[i]) else "" for j in numeric]

    header = full[0]
    for i in full[1:]:
        below = over_numbers(i)[1:] if numeric[:1] == [0] and not rows[i][0] else over_numbers(i)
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
            f"row {header + 1} ({_quote(rows[header])}) looks like data, and there is no header "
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


def _columns(rows: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in itertools.zip_longest(*rows, fillvalue="")]


def _has_numbers(row: list[str]) -> bool:
    return any(map(numbers.is_number, row))


def _quote(row: list[str]) -> str:
    text = ", ".join(filter(None, row))
    return repr(text if len(text) <= 60 else text[:57] + "...")


def tidy(grid: Grid, remarks: list[str]) -> pd.DataFrame:
    """The rows of data alone, with cleaned cells and named columns."""
    body = pd.DataFrame({j: _cleaned(column) for j, column in grid.body.items()}, copy=False)
    body = body[body.notna().any(axis=1) & ~_repeats_header(body, grid.names)]
    sample = _columns(_rows(body.head(SAMPLE_ROWS)))
    numeric = [j for j, column in enumerate(sample) if cells.mostly_numbers(column)]
    asides = _comments(body)
    asides |= _footer(body.drop(index=list(asides)) if asides else body, numeric, grid.short_rows)
    if asides:
        listed = "; ".join(f"row {row} ({text})" for row, text in sorted(asides.items())[:5])
        more = f"; and {len(asides) - 5} more" if len(asides) > 5 else ""
        remarks.append(f"left out as notes or totals: {listed}{more}.")
        body = body.drop(index=list(asides))
    if body.empty:
        raise ValueError(f"there are no rows of data under the header ({_quote(grid.names)}).")
    if short := [row for row in grid.short_rows if row in body.index]:
        raise ValueError(
            f"row {short[0]} ({_quote(_rows(body.loc[short[:1]])[0])}) has only "
            f"{grid.short_rows[short[0]]} cells, fewer than the header, so its values may be in "
            "the wrong columns. Write NA for each missing value."
        )
    _refuse_second_header(body, numeric)
    _refuse_subtotals(body, numeric)
    return _named(body, grid.names)


def _cleaned(column: pd.Series) -> pd.Series:
    if column.dtype != object:
        return column
    codes, distinct = pd.factorize(column)
    cleaned = np.array([*(cells.clean(cell) or None for cell in distinct), None], dtype=object)
    return pd.Series(cleaned[codes], column.index, dtype=object)


def _rows(part: pd.DataFrame) -> list[list[str]]:
    return [list(map(_as_typed, row)) for row in part.to_numpy(object)]


def _as_typed(cell: str | float | None) -> str:
    if isinstance(cell, str):
        return cell
    return "" if pd.isna(cell) else str(cell).removesuffix(".0")


def _repeats_header(body: pd.DataFrame, names: list[str]) -> pd.Series:
    """Files joined end to end repeat their header."""
    same = pd.Series(len(names) > 1, body.index)
    for j, name in enumerate(names):
        if name and same.any():
            same &= body[j] == name
    return same


def _comments(body: pd.DataFrame) -> dict[int, str]:
    if body[0].dtype != object:
        return {}
    marked = body[body[0].isin([c for c in body[0].dropna().unique() if c.startswith("# ")])]
    rows = zip(marked.index, _rows(marked), strict=True)
    return {number: _quote(row) for number, row in rows if not _has_numbers(row)}


def _footer(body: pd.DataFrame, numeric: list[int], short_rows: dict[int, int]) -> dict[int, str]:
    """The notes and totals at the foot of the table, by row number."""
    tail = body.tail(FOOTER_ROWS)
    rows = _rows(tail)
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
        found[number] = _quote(row)
    return found


def _is_summary(
    above: pd.DataFrame, row: list[str], number: int, numeric: list[int], set_apart: bool
) -> bool:
    label = next(filter(None, row))
    column = row.index(label)
    if not numeric:
        return set_apart and bool(SUMMARY.fullmatch(label))
    if not SUMMARY.fullmatch(label):
        statistic = re.fullmatch(r"sd|se|stdev|median|min|max|n|count", label, re.IGNORECASE)
        if statistic and (column in numeric or set_apart):
            return True
        unlabelled = not row[0] or set_apart
        return unlabelled and not any(map(cells.is_word, row)) and _adds_up(above, row, numeric)
    if (above[column] == label).any():
        return False  # a level, such as Total beside Partial
    if column in numeric or set_apart or _adds_up(above, row, numeric):
        return True
    if any(SUMMARY.fullmatch(cell) for cell, *_ in _rows(above[[column]].tail(1))):
        return True
    if len(label.split()) > 1 and label.lower() != "grand total":
        return False
    raise ValueError(
        f"row {number} ({_quote(row)}) could be data or a summary of the rows above. Delete it if "
        "it is a summary. If it is data, move it higher up."
    )


def _adds_up(above: pd.DataFrame, row: list[str], numeric: list[int]) -> bool:
    """Whether every number in a row is the sum or the mean of its column."""
    agree = []
    for j in numeric:
        if numbers.is_number(row[j]):
            values, figure = _floats(above[j]), _floats(pd.Series([row[j]])).sum()
            rounding = 0.51 * 10.0 ** -len(re.split("[.,]", row[j] + ".")[1])
            is_sum = abs(values.sum() - figure) <= rounding + 1e-9 * abs(figure)
            is_mean = abs(values.mean() - figure) <= rounding and any(map(SUMMARY.fullmatch, row))
            agree.append(is_mean or (is_sum and (values != 0).sum() > 1))
    return bool(agree) and all(agree)


def _floats(column: pd.Series) -> pd.Series:
    if not pd.api.types.is_numeric_dtype(column):
        column = pd.to_numeric(column.str.replace(",", "."), errors="coerce")
    return column.dropna().astype(float)


def _refuse_subtotals(body: pd.DataFrame, numeric: list[int]) -> None:
    for j in body.select_dtypes(exclude="number").columns[:2]:
        labels = [cell for cell in body[j].dropna().unique() if "total" in cell.lower()]
        if not labels:
            continue
        positions = np.flatnonzero(body[j].isin(labels))[:FOOTER_ROWS]
        rows = _rows(body.iloc[positions])
        blocks = [body.iloc[a + 1 : b] for a, b in itertools.pairwise([-1, *positions])]
        if all(map(_adds_up, blocks, rows, itertools.repeat(numeric))):
            raise ValueError(
                f"row {body.index[positions[0]]} ({_quote(rows[0])}) is a total of the rows above "
                "it. Delete the totals, so that each row is one observation."
            )


def _refuse_second_header(body: pd.DataFrame, numeric: list[int]) -> None:
    """Units under the header, or another table below, would turn every number into text."""
    starts = body[np.diff(body.index, prepend=-1) > 1].head(SAMPLE_ROWS)
    for number, row in zip(starts.index, _rows(starts), strict=True):
        found = [row[j] for j in numeric if not cells.is_missing(row[j])]
        headings = len(set(found)) > 1 and all(map(cells.is_word, found))
        units = number == body.index[0] and not row[0] and not re.search(r"\b\d", " ".join(row))
        if headings or (units and len(found) > 1):
            raise ValueError(
                f"row {number} ({_quote(row)}) looks like units or a second header, since it "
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
                    f"column {j + 1} has values but no name in the header ({_quote(names)}). "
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
