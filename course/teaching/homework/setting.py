"""Set the homework: a key and a notebook for each student on the roster."""

import json
import os
import textwrap
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from course.teaching.homework.folder import (
    ANSWERS,
    HAND_OUT,
    KEYS,
    Student,
    counted,
    read_keys,
    write_keys,
    write_table,
    write_whole,
)
from course.teaching.homework.roster import Person, read_roster, words
from course.teaching.homework.sheet import FORMAT, cell_id
from course.teaching.homework.survey import STORY, draw

INSTRUCTIONS = """\
1. Run the cell below. It holds your survey.
2. In each question's cell, do your working and replace the `...` with your answer: one number, \
or code that gives one. Keep at least three significant figures.
3. Run the cell. A line that starts with **Recorded** shows the number that will be marked. It \
does not say whether you are right, and you can change your answer as often as you like."""

HANDING_IN = """\
## Hand it in

1. Choose **Kernel > Restart Kernel and Run All Cells**.
2. Check that there is a **Recorded** line under every question.
3. **Save**, and only then upload this `.ipynb` file. A PDF or web page cannot be marked.

Your code will not be run again, so an answer that was not saved cannot be seen."""


def make(
    roster: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    rng: np.random.Generator | int | None = None,
) -> list[str]:
    """Write a notebook for each student, and the keys. Returns lines that say what was done.

    Running it again adds new students and missing notebooks, and changes nobody's survey.
    Seeds come from `rng`, never from names, so one notebook tells nothing about another.
    """
    folder, generator = Path(folder), np.random.default_rng(rng)
    people = read_roster(Path(roster), sheet, encoding)
    begun = (folder / KEYS).exists() or any((folder / HAND_OUT).glob("*.ipynb"))
    students = read_keys(folder) if begun else []
    joined, left = _compare(people, students)
    taken = {student.file for student in students}
    for person in tqdm(joined, desc="Surveys", unit="student", delay=2, leave=False):
        seed, code = generator.bytes(16).hex(), f"hw{FORMAT}-{generator.bytes(6).hex()}"
        survey, questions = draw(np.random.default_rng(int(seed, 16)))
        file = _file_name(person, taken)
        students.append(Student(person.name, person.id, file, code, seed, survey, questions))

    write_keys(folder, students)  # first, so that no notebook is ever without its key
    (folder / HAND_OUT).mkdir(exist_ok=True)
    lacking = [student for student in students if not (folder / HAND_OUT / student.file).exists()]
    for student in lacking:
        text = json.dumps(notebook(student), indent=1, ensure_ascii=False)
        write_whole(folder / HAND_OUT / student.file, text + "\n")
    write_table(folder / ANSWERS, [_answers(student) for student in students])

    lines = [f"Wrote {counted(len(lacking), 'notebook')} in {folder / HAND_OUT}."]
    if begun:
        lines += [f"New: {student.label}" for student in students[len(students) - len(joined) :]]
        lines += [f"Not on this roster, but kept: {student.label}" for student in left]
        lines.append("Nobody's survey has changed.")
    for person, times in Counter(people).items():
        if times > 1:
            lines.append(f"{times} students are called {person.name}. Give each a different file.")
    lines.append(f"Keep {(folder / KEYS).parent} to yourself, and back it up: marking needs it.")
    return lines


def _compare(people: list[Person], students: list[Student]) -> tuple[list[Person], list[Student]]:
    """Who has joined and who has left. The rest take the roster's present spelling and ID."""
    unclaimed = dict(enumerate(students))
    by_id = {student.id: i for i, student in unclaimed.items() if student.id}
    by_name: dict[str, list[int]] = {}
    for i, student in unclaimed.items():
        by_name.setdefault(_spelling(student.name), []).append(i)
    joined = []
    for person in sorted(people, key=lambda person: person.id not in by_id):
        namesakes = by_name.get(_spelling(person.name), [])
        same = [i for i in namesakes if i in unclaimed and not (person.id and students[i].id)]
        if same := [by_id[person.id]] if person.id in by_id else same:
            student = unclaimed.pop(same[0])
            student.name, student.id = person.name, person.id or student.id
        else:
            joined.append(person)
    if students and len(unclaimed) == len(students):
        raise ValueError(
            f"This folder holds the homework of {students[0].label} and others, none of whom is "
            "on this roster. To add a student, add a row to the full roster. For another class, "
            "choose a new folder."
        )
    return joined, list(unclaimed.values())


def _spelling(name: str) -> str:
    return " ".join(words(name)) or name


def _file_name(person: Person, taken: set[str]) -> str:
    """Only letters, digits and hyphens, and unique even on a disk that ignores case."""
    id = person.id if person.id != person.name else ""
    parts = ["homework", "-".join(words(person.name))[:36], "-".join(words(id.split("@")[0]))[:16]]
    stem = "-".join(part.strip("-") for part in parts if part)
    names = (f"{stem}.ipynb" if n == 1 else f"{stem}-{n}.ipynb" for n in count(1))
    taken.add(name := next(name for name in names if name not in taken))
    return name


def _answers(student: Student) -> dict[str, object]:
    who = {"name": student.name, "id": student.id, "file": student.file, "code": student.code}
    return {**who, **{question.name: round(question.answer, 6) for question in student.questions}}


def notebook(student: Student) -> dict[str, Any]:
    """The student's copy: her data and the questions, with no answer and no seed."""
    who = student.name.replace("`", "'")  # between backticks, no name can act as markup
    heading = f"# Homework: salamanders in the leaf litter\n\nThis copy is for `{who}`."
    cells = [
        _cell("markdown", "heading", f"{heading}\n\n{STORY}\n\n{INSTRUCTIONS}"),
        _cell("code", "survey", _first_cell(student)),
    ]
    for number, question in enumerate(student.questions, 1):
        name = question.name
        cells += [
            _cell("markdown", f"question-{name}", f"## Question {number}\n\n{question.prompt}"),
            _cell("code", cell_id(name), f'# Your working\n\nanswer("{name}", ...)'),
        ]
    return {
        "metadata": {
            "course_homework": {"format": FORMAT, "code": student.code},
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        },
        "cells": [*cells, _cell("markdown", "handing-in", HANDING_IN)],
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _first_cell(student: Student) -> str:
    def wrapped(text: str) -> str:
        return textwrap.fill(text, 88, initial_indent=" " * 4, subsequent_indent=" " * 8)

    names = json.dumps([question.name for question in student.questions])
    return "\n".join(
        [
            "# Run this cell first, and leave it as it is.",
            "import numpy as np",
            "import pandas as pd",
            "",
            "from course import (",
            "    bernoulli_likelihood, confusion_matrix, glm, grid_search, linear_predictor,",
            "    log_likelihood, lr_test, maximize, plogis, qlogis,",
            ")",
            "from course.teaching.homework import answer_sheet",
            "",
            f'answer = answer_sheet(\n    "{student.code}",\n{wrapped(names)},\n)',
            "survey = pd.DataFrame({",
            *(wrapped(f'"{column}": {values},') for column, values in student.survey.items()),
            "})",
            "survey.head()",
        ]
    )


def _cell(kind: str, id: str, source: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": id, "metadata": {}, "source": source.splitlines(True)}
    return {**cell, "execution_count": None, "outputs": []} if kind == "code" else cell
