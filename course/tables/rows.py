"""Look at a few rows as lists of text, the way they were typed."""

import itertools

import pandas as pd


def columns_of(rows: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in itertools.zip_longest(*rows, fillvalue="")]


def quote(row: list[str]) -> str:
    text = ", ".join(filter(None, row))
    return repr(text if len(text) <= 60 else text[:57] + "...")


def rows_of(part: pd.DataFrame) -> list[list[str]]:
    return [list(map(_as_typed, row)) for row in part.to_numpy(object)]


def _as_typed(cell: str | float | None) -> str:
    if isinstance(cell, str):
        return cell
    return "" if pd.isna(cell) else str(cell).removesuffix(".0")
