"""Find the files that were handed in, in folders and zips, and work out whose they are."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from course.teaching.homework.folder import HAND_OUT, KEYS, MARKED, Student
from course.teaching.homework.roster import words
from course.teaching.homework.sheet import Sheet, find_code, read_sheet

MAX_BYTES = 50_000_000  # one notebook, or one student's own zip
MAX_ZIP_DEPTH = 3
MAX_FILES = 50_000
SHORTEST_ID = 5  # shorter ones turn up by chance among the numbers that platforms add
CLUTTER = re.compile(r"\.|__MACOSX$|__pycache__$|Thumbs\.db$|desktop\.ini$")

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Submission:
    """A file, with its answers or else the reason that it has none."""

    path: str
    code: str | None
    sheet: Sheet | None = None
    problem: str = ""


def find_submissions(source: Path, homework: Path) -> list[Submission]:
    """Every file in a folder or zip, read in memory. Nothing is unpacked on to the disk."""
    if source.is_dir():
        paths = list(islice(_walk(source, homework), MAX_FILES + 1))
        _check_count(source, len(paths))
        names = {path.relative_to(source).as_posix(): path for path in paths}
        return [one for name, path in names.items() for one in _read(name, partial(_open, path))]
    if source.suffix.lower() == ".zip":
        return list(_read_zip("", source, depth=1))
    source.stat()  # a path that is not there is the instructor's mistake, and no student's
    return list(_read(source.name, partial(_open, source)))


def _check_count(source: object, files: int) -> None:
    if files > MAX_FILES:
        raise ValueError(
            f"{source} holds more than {MAX_FILES:,} files. Give the submissions' own folder."
        )


def _open(path: Path) -> IO[bytes]:
    if not path.is_file():
        raise OSError("not an ordinary file")
    return path.open("rb")


def _walk(source: Path, homework: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(source):
        if homework.samefile(parent):
            ours = re.compile(rf"{HAND_OUT}|{KEYS.parent}|{MARKED}\d+")
            folders[:] = [name for name in folders if not ours.fullmatch(name)]
        folders[:] = sorted(name for name in folders if not CLUTTER.match(name))
        yield from (Path(parent, name) for name in sorted(files) if not CLUTTER.match(name))


def _read(path: str, opener: Opener, depth: int = 1) -> Iterator[Submission]:
    is_zip = path.lower().endswith(".zip")
    try:
        with opener() as file:
            if is_zip and isinstance(file, io.BufferedReader):  # on disk, so its size is no matter
                yield from _read_zip(f"{path}/", file, depth)
                return
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            problem = f"it is larger than {MAX_BYTES // 10**6} MB"
        elif not is_zip:
            yield _read_file(path, content)
            return
        elif depth > MAX_ZIP_DEPTH:
            problem = f"it is a zip inside {MAX_ZIP_DEPTH} others"
        else:
            yield from _read_zip(f"{path}/", io.BytesIO(content), depth)
            return
    except Exception as error:  # a broken zip can raise almost anything, and must stop nobody else
        problem = "it needs a password" if "password" in str(error) else "it could not be opened"
    yield Submission(path, None, problem=problem)


def _read_zip(prefix: str, file: Path | IO[bytes], depth: int) -> Iterator[Submission]:
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise ValueError(f"{file} is damaged. Download it again.") from None
    with archive:
        _check_count(file, len(archive.infolist()))
        for member in archive.infolist():
            name = member.filename.replace("\\", "/")
            parts = [part for part in name.split("/") if part not in (".", "..")]
            if not name.endswith("/") and not any(map(CLUTTER.match, parts)):
                yield from _read(prefix + name, partial(archive.open, member), depth + 1)


def _read_file(path: str, content: bytes) -> Submission:
    """A notebook is known by what is in it, as browsers and platforms change the extension."""
    try:
        sheet = read_sheet(content)
    except ValueError as error:
        problem = str(error) if is_notebook(path) else "it is not a notebook (.ipynb) file"
        return Submission(path, find_code(content.decode("latin-1")), problem=problem)
    return Submission(path, sheet.code, sheet)


def is_notebook(path: str) -> bool:
    return ".ipynb" in path.rpartition("/")[2].lower()


class Register:
    """Recognizes students in paths such as `leeann_1234_5678_homework.ipynb`."""

    def __init__(self, students: list[Student]) -> None:
        self.by_code = {student.code: student for student in students}
        self._by_file = {student.file.removesuffix(".ipynb"): student for student in students}
        self._by_name: dict[str, list[Student]] = {}
        self._by_id: dict[str, Student] = {}
        for student in students:
            name = words(student.name)
            for spelling in {"".join(name[i:] + name[:i]) for i in range(len(name))}:
                self._by_name.setdefault(spelling, []).append(student)
            if len(id := "".join(words(student.id.split("@")[0]))) >= SHORTEST_ID:
                self._by_id[id] = student

    def sender(self, submission: Submission) -> Student | None:
        """Who handed a file in: anyone else that its path names, or else its survey's owner."""
        owner = self.by_code.get(submission.code or "")
        path = submission.path
        if owner is None:  # the file may still have the name that it was given
            stems = re.findall(r"homework(?:-[^\W_]+)*", path)
            owner = next((self._by_file[stem] for stem in stems if stem in self._by_file), None)
        if owner:
            path = path.replace(owner.file.removesuffix(".ipynb"), "/")
        if not (others := self._others_named(path, owner)):
            return owner
        return others[0] if len(others) == 1 else None

    def _others_named(self, path: str, owner: Student | None) -> list[Student]:
        parts = [words(part)[:60] for part in path.split("/")]
        runs = {run for part in parts for run in _runs(part)}
        ids = runs & self._by_id.keys()
        if by_id := [self._by_id[id] for id in ids if self._by_id[id] is not owner]:
            return by_id
        # A lone word counts only where it leads, or a date would name a student called May.
        runs -= {word for part in parts for word in part[1:]} - {part[0] for part in parts if part}
        spellings = runs & self._by_name.keys()
        own = _runs(words(owner.name)) if owner else set()
        # Ann Marie Lee's file is not also Marie Lee's.
        whole = [s for s in spellings - own if not any(s != t and s in t for t in spellings)]
        groups = [self._by_name[s] for s in whole if owner not in self._by_name[s]]
        return list({one.code: one for group in groups for one in group}.values())


def _runs(parts: list[str]) -> set[str]:
    """Every run of a few neighbouring words, joined up."""
    return {"".join(parts[i : i + n]) for i in range(len(parts)) for n in range(1, 9)}
