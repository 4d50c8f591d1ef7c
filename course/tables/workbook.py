"""Read the cells of an Excel workbook."""

import datetime
import io
import re
import warnings
import zipfile
from typing import Any

import pandas as pd

from course.tables import cells, layout, limits

MERGED = re.compile(rb'<mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula with no stored result. One whose result is empty text has t="str".
UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read(content: bytes, sheet: str | None) -> layout.Grid:
    try:
        # openpyxl warns about styles and drop-down lists, which do not touch the values.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            rows = _read_rows(content, sheet)
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError, EOFError):
        raise ValueError(
            "it is damaged, locked with a password, or not a workbook. Open it in a spreadsheet "
            "program and save it again as .xlsx or .csv."
        ) from None
    header = layout.find_header(rows[: layout.SAMPLE_ROWS])
    table = pd.DataFrame(rows[header:], range(header + 1, len(rows) + 1), dtype=object)
    return layout.Grid(rows[header], table.iloc[1:])


def _read_rows(content: bytes, name: str | None) -> list[list[str]]:
    import openpyxl

    # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
    entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
    limits.check_bytes(sum(entry.file_size for entry in entries), "unpacked, it is")
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record the wrong size, which would lose rows
    filled = [s.title for s in book.worksheets if any(map(any, s.iter_rows(values_only=True)))]
    if name is None:
        visible = [title for title in filled if book[title].sheet_state == "visible"]
        filled = [title for title in visible if not _is_notes(book[title])] or visible
    sheet = book[layout.choose(filled, name, "sheet")]
    rows, width = [], 0
    for row in sheet.iter_rows():
        texts = list(map(_text, row))
        while texts and not texts[-1]:
            texts.pop()
        rows.append(texts)
        width = max(width, len(texts))
        limits.check_cells(len(rows), width)
    # openpyxl's fast reader shows neither merged cells nor missing results, but the XML does.
    xml = sheet._get_source().read()
    if formula := UNCALCULATED.search(xml):
        raise ValueError(
            f"cell {formula[1].decode()} holds a formula that has never been calculated. Open "
            "the workbook in a spreadsheet program and save it again."
        )
    for area in MERGED.findall(xml):
        left, top, _, bottom = openpyxl.utils.range_boundaries(area.decode())
        _fill_down(rows[top - 1 : bottom], left - 1)
    return rows


def _is_notes(sheet: Any) -> bool:
    """Whether a sheet holds only lines of text, as a "Read me" does."""
    rows = ([v for v in row if v is not None] for row in sheet.iter_rows(values_only=True))
    return all(len(row) == 1 and isinstance(row[0], str) for row in rows if row)


def _fill_down(rows: list[list[str]], column: int) -> None:
    """A value merged down several rows belongs to each of them."""
    if rows and column < len(rows[0]):
        for row in filter(None, rows[1:]):
            row.extend([""] * (column + 1 - len(row)))
            row[column] = rows[0][column]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # an ID shown as 007
    if isinstance(value, float) and not value.is_integer():
        # 1.234 could be mistaken for a grouped thousand, but 1.2340 cannot.
        return re.sub(r"^(-?[1-9]\d{0,2}\.\d{3})$", r"\g<1>0", repr(value))
    return cells.clean(str(value))
