"""What is stored in a homework's folder: the keys, and tables for a spreadsheet."""

import csv
import io
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from course.teaching.homework.sheet import FORMAT
from course.teaching.homework.survey import Question, Survey

HAND_OUT = "hand-out"
KEYS = Path("keys", "keys.json")
ANSWERS = Path("keys", "answers.csv")
MARKED = "marked-"


@dataclass
class Student:
    """One student's key. It holds all that is needed to mark her, or to remake her notebook."""

    name: str
    id: str
    file: str
    code: str
    seed: str
    survey: Survey
    questions: list[Question]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id or self.file})"


def read_keys(folder: Path) -> list[Student]:
    path = folder / KEYS
    if not path.exists():
        raise ValueError(
            f"There are no keys at {path}. Give the folder that `course homework make` wrote. "
            "If its keys were moved, put them back: they cannot be made again."
        )
    try:
        stored = json.loads(path.read_bytes())
        if (version := int(stored["format"])) == FORMAT:
            return [
                Student(**key | {"questions": [Question(**q) for q in key["questions"]]})
                for key in stored["students"]
            ]
    except (ValueError, TypeError, KeyError):
        raise ValueError(f"{path} is damaged. Restore it from a backup.") from None
    raise ValueError(
        f"{path} is in format {version}, and this version of course reads format {FORMAT}. "
        "Upgrade course."
    )


def write_keys(folder: Path, students: list[Student]) -> None:
    (folder / KEYS).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lines = ",\n".join(json.dumps(key, default=vars, ensure_ascii=False) for key in students)
    write_whole(folder / KEYS, f'{{"format": {FORMAT}, "students": [\n{lines}\n]}}\n')


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """A CSV file that Excel reads as Unicode, in which no text can act as a formula."""
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.DictWriter(text, [*columns, "format"])
    writer.writeheader()
    for row in rows:
        writer.writerow({key: _inert(value) for key, value in row.items()} | {"format": FORMAT})
    write_whole(path, "\N{BYTE ORDER MARK}" + text.getvalue())


def _inert(value: object) -> object:
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def write_whole(path: Path, text: str) -> None:
    """Write a file so that an interruption leaves the old one, or none, and never half of one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
