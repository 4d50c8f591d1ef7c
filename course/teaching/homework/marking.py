"""Mark what was handed in, and write the marks table and each student's feedback."""

import os
import textwrap
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from course.teaching.homework.folder import (
    MARKED,
    Student,
    counted,
    read_keys,
    write_table,
    write_whole,
)
from course.teaching.homework.sheet import Sheet
from course.teaching.homework.submissions import Register, Submission, find_submissions, is_notebook
from course.teaching.homework.survey import Question, agrees

NEAR = 0.05
BORROWED = 5  # so many wrong answers are not all right for one classmate by chance

# Each status that carries no mark, and what the student is told. None of it names a classmate.
UNMARKED = {
    "missing": "No notebook of yours was found among the submissions.",
    "blank": "Your notebook holds no recorded answers. Run all its cells, save it, and only then "
    "upload it.",
    "damaged": "Your file could not be read as your homework notebook. Hand in the .ipynb file "
    "that you were given, saved with your answers.",
    "duplicate": "There are several copies of your notebook, with different answers. Tell your "
    "instructor which one to mark.",
    "someone else's": "The notebook handed in under your name holds another student's survey.",
}


@dataclass
class Result:
    """One student's outcome. `notes` are for the instructor alone."""

    student: Student
    status: str
    notes: list[str]
    path: str = ""
    sheet: Sheet = field(default_factory=lambda: Sheet(None))


def mark(folder: str | os.PathLike[str], submissions: str | os.PathLike[str]) -> list[str]:
    """Mark a folder or zip of submissions. Returns lines that say what was found.

    Each run writes a new folder, `marked-1`, `marked-2` and so on, so no mark is ever replaced.
    """
    folder = Path(folder)
    students = read_keys(folder)
    if not (found := find_submissions(Path(submissions), folder)):
        raise ValueError(f"There are no submissions in {submissions}.")
    register = Register(students)
    sent: dict[str, list[Submission]] = {student.code: [] for student in students}
    strays: list[Submission] = []
    for submission in found:
        sender = register.sender(submission)
        (sent[sender.code] if sender else strays).append(submission)
    results = [_judge(student, sent[student.code], register) for student in students]

    out = next(path for n in count(1) if not (path := folder / f"{MARKED}{n}").exists())
    (out / "feedback").mkdir(parents=True)
    write_table(out / "marks.csv", [_row(result) for result in results])
    for result in results:
        file = (out / "feedback" / result.student.file).with_suffix(".txt")
        write_whole(file, _feedback(result))
    lines = _report(results, strays)
    write_whole(out / "report.txt", "\n".join([*lines, "", *_by_question(results), ""]))
    return [*lines, "", f"The marks, feedback and report are in {out}."]


def _judge(student: Student, files: list[Submission], register: Register) -> Result:
    own: list[tuple[str, Sheet]] = []
    notes: list[str] = []
    extras: list[str] = []  # such as a PDF or a receipt, which matter only if there is nothing else
    status = "missing"
    for file in files:
        owner = register.by_code.get(file.code or "")
        if file.sheet and owner is student:
            own.append((file.path, file.sheet))
        elif file.sheet and owner:
            status = "someone else's"
            score = _score(owner, file.sheet)
            notes.append(
                f"{file.path} holds the survey of {owner.label}, and scores {score} on it."
            )
        else:
            status = "damaged" if status == "missing" else status
            (notes if is_notebook(file.path) else extras).append(_fault(file))
    if not own:
        return Result(student, status, notes + extras[:3])

    path, sheet = max(own, key=lambda copy: (len(copy[1].answers), len(copy[1].unrun)))
    if not all(other.answers.items() <= sheet.answers.items() for _, other in own):
        notes += [f"{name} scores {_score(student, other)}." for name, other in own]
        return Result(student, "duplicate", [*notes, "Remove all but one, and mark again."])
    if len(own) > 1:
        notes.append(f"{len(own)} copies agree, so the fullest was used.")
    if unrun := [q.name for q in student.questions if q.name in sheet.unrun]:
        notes.append(f"Written but not recorded: {', '.join(unrun)}.")
    if not any(question.name in sheet.answers for question in student.questions):
        return Result(student, "blank", notes + extras[:3], path, sheet)
    return Result(student, "marked", notes + _borrowing(student, sheet, register), path, sheet)


def _fault(file: Submission) -> str:
    return f"{file.path}: {file.problem or 'it holds no survey that was set for this student'}."


def _is_right(question: Question, sheet: Sheet) -> bool:
    return question.name in sheet.answers and agrees(sheet.answers[question.name], question.answer)


def _score(student: Student, sheet: Sheet) -> int:
    return sum(_is_right(question, sheet) for question in student.questions)


def _borrowing(student: Student, sheet: Sheet, register: Register) -> list[str]:
    """Notes on answers that belong to another survey. They change no mark."""
    notes = []
    for code in sorted(sheet.recorded_for - {student.code}):
        whose = register.by_code[code].label if code in register.by_code else "another homework"
        notes.append(f"Some answers were recorded for the survey of {whose}.")
    given = [q for q in student.questions if q.name in sheet.answers]
    wrong = Sheet(None, {q.name: sheet.answers[q.name] for q in given if not _is_right(q, sheet)})
    for other in register.by_code.values() if len(wrong.answers) >= BORROWED else []:
        if (score := _score(other, wrong)) >= BORROWED:
            notes.append(f"{score} wrong answers are right for the survey of {other.label}.")
    return notes


def _slip(question: Question, given: float) -> str:
    for slip, value in question.slips.items():
        if agrees(given, value):
            return slip
    if agrees(given, question.answer, NEAR):
        return "That is close. Was a number rounded too soon, or read from a grid?"
    return ""


def _row(result: Result) -> dict[str, object]:
    student, marked = result.student, result.status == "marked"
    return {
        "name": student.name,
        "id": student.id,
        "status": result.status,
        "mark": _score(student, result.sheet) if marked else "",
        "out_of": len(student.questions),
        **{q.name: int(_is_right(q, result.sheet)) if marked else "" for q in student.questions},
        "notes": " ".join(result.notes),
        "submission": result.path,
        "feedback": Path(student.file).with_suffix(".txt").name,
    }


def _feedback(result: Result) -> str:
    """An answer is given away only where one was attempted, so the rest can still be handed in."""
    student, sheet = result.student, result.sheet
    paragraphs = [f"Homework feedback for {student.name}"]
    if result.status != "marked":
        paragraphs.append(textwrap.fill(f"Not marked. {UNMARKED[result.status]}", 80))
        return "\n\n".join(paragraphs) + "\n"
    paragraphs.append(f"Mark: {_score(student, sheet)} out of {len(student.questions)}")
    for number, question in enumerate(student.questions, 1):
        given = sheet.answers.get(question.name)
        if given is None and question.name in sheet.unrun:
            verdict = "No number was recorded: the cell was not run, or it did not give a number."
        elif given is None:
            verdict = "Not attempted."
        elif _is_right(question, sheet):
            verdict = f"Right: {given:.4g}."
        else:
            parts = [f"You gave {given:.4g}.", _slip(question, given), question.method]
            verdict = " ".join([*filter(None, parts), f"The answer is {question.answer:.4g}."])
        prompt = textwrap.fill(f"{number:>2}. {question.prompt}", 80, subsequent_indent=" " * 4)
        paragraphs.append(f"{prompt}\n{textwrap.indent(textwrap.fill(verdict, 76), ' ' * 4)}")
    return "\n\n".join(paragraphs) + "\n"


def _report(results: list[Result], strays: list[Submission]) -> list[str]:
    statuses = Counter(result.status for result in results)
    tally = ", ".join(f"{statuses[s]:,} {s}" for s in ["marked", *UNMARKED] if statuses[s])
    lines = [f"{counted(len(results), 'student')}: {tally}."]
    for result in results:
        if result.status != "marked" or result.notes:
            lines.append(" ".join([f"{result.student.label}: {result.status}.", *result.notes]))
    lines += [f"Cannot tell who sent {_fault(stray)}" for stray in strays]
    return ["".join(c if c.isprintable() else "?" for c in line) for line in lines]


def _by_question(results: list[Result]) -> list[str]:
    """How the class did on each question and which slips it made, to plan the next lecture."""
    right: Counter[str] = Counter()
    slips: dict[str, Counter[str]] = {}
    marked = [result for result in results if result.status == "marked"]
    for result in marked:
        for question in result.student.questions:
            made = slips.setdefault(question.name, Counter())
            if _is_right(question, result.sheet):
                right[question.name] += 1
            elif (given := result.sheet.answers.get(question.name)) is not None:
                made[_slip(question, given) or "Another wrong answer."] += 1
    lines = []
    for name, made in slips.items():
        lines.append(f"{name}: {right[name]:,} of {len(marked):,} right")
        lines += [f"{times:>6,}  {slip}" for slip, times in made.most_common()]
    return lines
