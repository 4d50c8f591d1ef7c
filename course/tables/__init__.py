"""Read a table from a file as people really save it, or say exactly what stands in the way."""

import os
import warnings
from pathlib import Path
from typing import Literal

import pandas as pd

from course.tables import cells, delimited, layout, limits, r_files, workbook

R_SUFFIXES = {".rds", ".rda", ".rdata"}
EXCEL_SUFFIXES = {".xlsx", ".xlsm"}
UNREAD_SUFFIXES = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".zip", ".gz", ".pdf"}


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    as_text: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, text, Excel (.xlsx) or R (.rds, .rda, .RData) file into a data frame.

    The separator, decimal mark and header row are worked out from the file. Where a file can be
    read in two ways, a ValueError says so and names the remedy.

    `sheet` picks one sheet of a workbook, or one data frame of an .RData file. `decimal` settles
    whether 1,234 is a little over one or over a thousand. `encoding` is for text that is not
    Unicode or Western European. `as_text=True` keeps every cell as typed, as for a list of names.
    """
    path = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but it is {decimal!r}.")
    remarks: list[str] = []
    try:
        table = _read(path, sheet, decimal, encoding, as_text, remarks)
    except ValueError as error:
        raise ValueError(f"Cannot read {path.name}: {error}") from None
    if not as_text:
        remarks += cells.lookalike_levels(table)
    for remark in remarks:
        warnings.warn(f"{path.name}: {remark}", stacklevel=2)
    return table


def _read(
    path: Path,
    sheet: str | None,
    decimal: str | None,
    encoding: str | None,
    as_text: bool,
    remarks: list[str],
) -> pd.DataFrame:
    suffix = path.suffix.lower()
    if suffix in UNREAD_SUFFIXES:
        raise ValueError(f"{suffix} files are not supported. Save the table as .xlsx or .csv.")
    limits.check_bytes(path.stat().st_size)
    content = path.read_bytes()
    if suffix in R_SUFFIXES:
        table = r_files.read(content, sheet, remarks)
        return table.astype(str).where(table.notna()) if as_text else table
    if suffix in EXCEL_SUFFIXES:
        grid = workbook.read(content, sheet)
    elif sheet is not None:
        raise ValueError(f"a text file holds one table, so leave out sheet={sheet!r}.")
    else:
        grid = delimited.read(content, suffix, encoding, decimal, as_text)
    body = layout.tidy(grid, remarks)
    if not as_text:
        body = cells.convert(body, grid.separator, decimal, grid.marks_seen)
    return layout.set_row_names(body.astype(str).where(body.notna()) if as_text else body)
