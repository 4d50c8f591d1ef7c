"""Split a text file into cells, at commas, semicolons, tabs, bars or spaces."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

import charset_normalizer
import numpy as np
import pandas as pd

from course.tables import cells, layout, limits, numbers

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
SEPARATORS = "\t;,|"  # in order of preference, when two split a file equally well
CHUNK = 250_000  # bytes searched at a time
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)  # Excel's hint


def read(
    content: bytes, suffix: str, encoding: str | None, decimal: str | None, as_text: bool
) -> layout.Grid:
    text = _decode(content, encoding)
    if hint := SEPARATOR_LINE.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _find_separator(text[:500_000], suffix)
    if separator == " ":
        text = re.sub(r"(?m)^[ \t]+|(?<![ \t])[ \t]+$", "", text)
    data = text.encode()
    del text
    try:
        return _split(data, separator, decimal, as_text)
    except csv.Error:
        raise ValueError(
            'a cell runs on for thousands of characters. Look for a quotation mark (") that is '
            "never closed."
        ) from None


def _decode(content: bytes, encoding: str | None) -> str:
    readings = charset_normalizer.from_bytes(
        content,
        cp_isolation=[encoding] if encoding else ENCODINGS,
        threshold=10.0,  # tables look like noise to a detector that expects prose
        preemptive_behaviour=False,
    )
    # The detector's ranking can garble a short table, and valid UTF-8 is never an accident.
    match = min(readings, key=lambda r: "utf_8" not in r.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise ValueError(
            f"it is not text in {encoding or 'Unicode or Western European'} encoding. If it is a "
            "workbook or an R file, give it its own ending (.xlsx, .rds). Otherwise save it as "
            "CSV UTF-8, or give read_table its encoding=."
        )
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _records(data: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_separator(start: str, suffix: str) -> str:
    """The separator that splits the longest run of rows. It must split the header too."""
    lines = [line for line in start.split("\n") if line.strip() and not line.startswith("# ")]
    sample = "\n".join(lines[:200])[:100_000]

    def splits(separator: str) -> list[bool]:
        return [len(row) > 1 for row in _records(sample.encode(), separator)]

    def longest_run(separator: str) -> int:
        return max(
            (len(list(run)) for split, run in itertools.groupby(splits(separator)) if split),
            default=0,
        )

    only_decimal_commas = not re.search(r"(?<!\d),|,(?!\d)", sample)
    best = max(SEPARATORS.replace(",", "") if only_decimal_commas else SEPARATORS, key=longest_run)
    if longest_run(best) and 4 * longest_run(best) >= len(splits(best)):
        return best
    # Full names in one column have spaces too, so spaces need a second sign.
    last_line = sample.rpartition("\n")[2]
    tabular = suffix != ".csv" or '" "' in sample or any(map(numbers.is_number, last_line.split()))
    if tabular and sample and splits(" ")[0] and 2 * sum(splits(" ")) > len(splits(" ")):
        return " "
    return "\t"  # one column


def _split(data: bytes, separator: str, decimal: str | None, as_text: bool) -> layout.Grid:
    records = itertools.islice(_records(data, separator), layout.SAMPLE_ROWS)
    sample = [list(map(cells.clean, row)) for row in records]
    header = layout.find_header(sample)
    names, rows = sample[header], sample[header + 1 :]
    if _lacks_row_name_cell(names, rows, separator, data):
        names = [layout.ROW_NAMES, *names]
    # Only a long file is worth the shortcut of letting pandas read its plain numbers.
    mark, plain = decimal or ".", set[int]()
    if len(sample) == layout.SAMPLE_ROWS and not as_text:
        mark, plain = _plain_columns(rows, len(names), separator, decimal)
    width = max(map(len, [names, *rows]))
    body = _parse(data, separator, header + 1, width, mark, plain)
    # pandas pads a short row in silence, so count cells wherever that may have happened.
    counts = pd.Series(dtype=int)
    if body is None or width > len(names) or _may_be_padded(body, data, separator, header + 1):
        counts = _count_cells(data, separator, header + 1, len(names))
    if body is None:
        body = _parse(data, separator, header + 1, max([width, *counts]), mark, plain)
    if body is None:
        raise ValueError(
            f'a quotation mark (") opened in row {counts.index[-1]} is never closed. Delete it.'
        )
    _refuse_swallowed_rows(body, separator, len(names), data)
    named = max(j for j, name in enumerate(names, 1) if name)
    short_rows = dict(counts[counts < named].items())
    marks_seen = {mark for j in plain if cells.has_fractions(body[j])}
    return layout.Grid(names, body, separator, marks_seen, short_rows)  # type: ignore[arg-type]


def _lacks_row_name_cell(
    names: list[str], rows: list[list[str]], separator: str, data: bytes
) -> bool:
    """R's write.table gives every row a name, and the header nothing above those names."""
    rows = [row for row in rows if any(row)]
    return (
        {len(row) for row in rows} == {len(names) + 1}
        and any(row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        # Unquoted decimal commas would also give each row one cell too many.
        and (separator != "," or f'\n"{rows[0][0]}",'.encode() in data)
    )


def _plain_columns(
    rows: list[list[str]], width: int, separator: str, decimal: str | None
) -> tuple[str, set[int]]:
    """The decimal mark, and the columns whose first rows are beyond doubt numbers under it."""
    columns = {
        j: [row[j] for row in rows if j < len(row) and row[j] not in ("", "NA")]
        for j in range(width)
    }
    marks = {j: numbers.possible_marks(column) for j, column in columns.items()}
    sure = set().union(*(possible for possible in marks.values() if len(possible) == 1))
    mark = decimal or ("," if separator != "," and sure == {","} else ".")
    settled = bool(decimal) or separator == "," or sure == {mark}
    if mark == separator or not (settled or separator in " \t"):
        return ".", set()
    return mark, {
        j
        for j, column in columns.items()
        if marks[j] == {mark} or (mark in marks[j] and (settled or "." not in "".join(column)))
    }


def _parse(
    data: bytes, separator: str, skip: int, width: int, mark: str, plain: set[int]
) -> pd.DataFrame | None:
    """The cells under the header, or None if a row is wider than `width` or a quote is open."""
    if len(data) * width > limits.MAX_CELLS:
        limits.check_cells(data.count(b"\n"), width)
    try:
        body = pd.read_csv(
            _after_rows(data, separator, skip),
            sep=separator,
            header=None,
            names=range(width),
            skipinitialspace=b" " in data,  # it slows pandas by half
            skip_blank_lines=False,
            decimal=mark,
            keep_default_na=False,
            na_values={j: ["", "NA"] if j in plain else [""] for j in range(width)},  # type: ignore[misc]
            dtype={j: object for j in range(width) if j not in plain},
            low_memory=False,
        )
    except pd.errors.ParserError:
        return None
    body.index = pd.RangeIndex(skip + 1, skip + 1 + len(body))
    doubtful = {j for j in plain if body[j].dtype.kind not in "if"}
    whole = {j for j in plain - doubtful if not cells.has_fractions(body[j])}
    doubtful |= {j for j in whole if body[j].abs().max() >= 1e15}
    if whole and _has_leading_zeros(data, separator):
        doubtful |= whole
    return _parse(data, separator, skip, width, mark, plain - doubtful) if doubtful else body


def _has_leading_zeros(data: bytes, separator: str) -> bool:
    """Whether a cell anywhere may be like 007. A regular expression is too slow for this."""
    edges = list(f'{separator}\n "'.encode())
    for start in range(0, len(data), CHUNK):
        chunk = np.frombuffer(data[start : start + CHUNK + 3], np.uint8)
        before = chunk[:-2]
        opens = np.any([before == edge for edge in edges], axis=0)
        hits = np.flatnonzero(opens & (chunk[1:-1] == ord("0")) & (chunk[2:] - ord("0") < 10))
        # The 08 of a time such as 08:30 is no cause for doubt.
        if not np.isin(chunk.take(hits + 3, mode="clip"), list(b":/-")).all():
            return True
    return False


def _after_rows(data: bytes, separator: str, rows: int) -> io.BytesIO:
    """The file from the end of its first so many rows. A quoted cell may span lines."""
    stream = io.BytesIO(data)
    reader = csv.reader(map(bytes.decode, stream), delimiter=separator, skipinitialspace=True)
    for _ in itertools.islice(reader, rows):
        pass
    return stream


def _may_be_padded(body: pd.DataFrame, data: bytes, separator: str, skip: int) -> bool:
    if not body.iloc[:, -1].hasnans:
        return False
    if separator == " " or b'"' in data:
        return True
    found = data.count(separator.encode(), _after_rows(data, separator, skip).tell())
    return found != body.size - len(body)


def _count_cells(data: bytes, separator: str, skip: int, expected: int) -> pd.Series:
    """How many cells each row has, by row number. A value beyond the header is an error."""
    counts = []
    records = itertools.islice(_records(data, separator), skip, None)
    for number, row in enumerate(records, skip + 1):
        if len(row) > expected and "".join(row[expected:]).strip() and not row[0].startswith("# "):
            raise ValueError(
                f"row {number} has {len(row)} cells but the header has {expected}. Look for a "
                f"column with no name, or for a {separator!r} inside a value or a note, which "
                "needs quotation marks around it."
            )
        counts.append(len(row))
    return pd.Series(counts, np.arange(len(counts)) + skip + 1, dtype=int)


def _refuse_swallowed_rows(body: pd.DataFrame, separator: str, width: int, data: bytes) -> None:
    """Two stray quotation marks, such as ditto marks, make one cell of all the rows between."""
    if b'"' not in data:
        return
    for j in np.flatnonzero(body.dtypes == np.dtype(object)):
        column = body[j]
        for cell in column.dropna().unique():
            # Such a cell holds the rest of its own row, and then whole rows or parts of them.
            counts = [line.count(separator) for line in cell.split("\n")] if "\n" in cell else []
            if any(counts) and counts[0] == width - 1 - j and set(counts[1:-1]) <= {width - 1}:
                raise ValueError(
                    f'a quotation mark (") in row {(column == cell).idxmax()} joins the rows '
                    "after it into one cell. Delete it, or write out the value that it stands for."
                )
