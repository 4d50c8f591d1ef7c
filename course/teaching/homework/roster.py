"""Who is in the class, and how their names look inside file names."""

import re
import unicodedata
import warnings
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from course.tables import read_table

MAX_STUDENTS = 5_000

# Headings that registers and learning platforms use, best first, as `words` spells them.
FULL_NAME = ["full name", "student name", "name", "names", "student", "students"]
FIRST_NAME = ["first name", "given name", "given names", "forename", "forenames", "first"]
LAST_NAME = ["last name", "family name", "surname", "last"]
IDENTIFIER = [
    *["student id", "student number", "student no", "id number", "sis user id", "org defined id"],
    *["id", "username", "user id", "email", "email address"],
]
NOT_STUDENTS = {"Points Possible"}  # a row of Canvas's gradebook


class Person(NamedTuple):
    name: str
    id: str  # "" if the roster gives none


def words(text: str) -> list[str]:
    """The words of a name with no case, accents or punctuation.

    >>> words("O'Néill, Zoë/Ann")
    ['oneill', 'zoe', 'ann']
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’")
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))


def read_roster(path: Path, sheet: str | None = None, encoding: str | None = None) -> list[Person]:
    """The students in a table with a name column, or first and last names, and perhaps an ID."""
    table = _below_title(read_table(path, sheet=sheet, encoding=encoding, as_text=True))
    if len(table) > MAX_STUDENTS:
        raise ValueError(
            f"{path.name} has {len(table):,} rows, and the limit is {MAX_STUDENTS:,} students. "
            "Set the homework for each section of the class in its own folder."
        )
    full, first, last, ids = (
        _column(table, headings) for headings in (FULL_NAME, FIRST_NAME, LAST_NAME, IDENTIFIER)
    )
    names = full or first or last or ids
    if last and (first or full):  # beside a surname, "Name" may hold the first name or both
        pairs = zip(first or full, last, strict=True)
        names = [
            a if not first and {*words(b)} < {*words(a)} else f"{a} {b}".strip() for a, b in pairs
        ]
    if not names:
        raise ValueError(
            f"{path.name} lists no students under a heading such as 'name'. Its headings are "
            f"{', '.join(map(repr, table.columns[:10]))}. Make the first row 'name' (or 'first "
            "name' and 'last name'), add 'id' if you have one, and put one student in each row."
        )
    rows = zip(names, ids or [""] * len(names), strict=True)
    people = [Person(name or id, id) for name, id in rows if name or id]
    return _once_each([person for person in people if person.name not in NOT_STUDENTS], path)


def _below_title(table: pd.DataFrame) -> pd.DataFrame:
    """In a table of text, only knowing the headings tells them from a title above them."""
    known = {heading.replace(" ", "") for heading in FULL_NAME + LAST_NAME + IDENTIFIER}
    for skipped, row in enumerate([list(table.columns), *table.head(20).to_numpy().tolist()]):
        if known & {"".join(words(str(cell))) for cell in row}:
            return table.iloc[skipped:].set_axis(row, axis=1).loc[:, ~pd.Index(row).duplicated()]
    return table


def _column(table: pd.DataFrame, headings: list[str]) -> list[str]:
    """The tidied cells under the best of these headings that has any, or []."""
    present = {"".join(words(str(heading))): heading for heading in table.columns}
    for heading in headings:
        if (found := present.get(heading.replace(" ", ""))) and table[found].notna().any():
            cells = table[found].fillna("")
            return [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in cells]
    return []


def _once_each(people: list[Person], path: Path) -> list[Person]:
    """Namesakes are different students. Rows with one ID are the same student."""
    names: dict[str, str] = {}
    kept = []
    for person in people:
        if not person.id or person.id not in names:
            names[person.id] = person.name
            kept.append(person)
        elif names[person.id] == person.name:
            warnings.warn(f"{path.name} lists {person.name} twice with one ID.", stacklevel=3)
        else:
            raise ValueError(
                f"{path.name} gives the ID {person.id!r} to both {names[person.id]} and "
                f"{person.name}. Correct one of them."
            )
    return kept
