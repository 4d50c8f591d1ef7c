"""What `course fit` does: read a file, choose the model that suits its design, and report."""

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from course.models.binomial import glm
from course.models.conditional import clogit
from course.models.fit import Fit
from course.models.formulas.formula import parse_formula
from course.selection import rsf
from course.tables import read_table
from course.teaching.report.effects import describe
from course.wording import listed

SIGNATURE = '<!doctype html>\n<!-- A report by "course fit", which may replace it. -->'
KEYWORD = re.compile(
    r"\b(trials|weights|offset|cluster|strata|sheet|decimal|encoding)="
    r"(\[[^]]*]|'[^']*'|\"[^\"]*\")?"
)


@dataclass(frozen=True)
class Study:
    """A file, a formula, and the options of `course fit` that say how the data were collected."""

    file: Path
    formula: str
    trials: str | None = None
    weights: str | None = None
    offset: str | None = None
    cluster: str | None = None
    strata: Sequence[str] = ()
    used_available: bool = False
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None

    @property
    def reading(self) -> dict[str, str]:
        """The options that were given for reading the file."""
        return self._given("sheet", "decimal", "encoding")

    def fit(self) -> Fit:
        table = read_table(
            self.file, sheet=self.sheet, decimal=self.decimal, encoding=self.encoding
        )
        if self.strata or parse_formula(self.formula, map(str, table.columns)).strata:
            self._refuse("Matched sets", "trials", "weights", "offset", "cluster")
            parts = ([name] if name in table else name.split(",") for name in self.strata)
            strata = [name.strip() for names in parts for name in names]
            return clogit(self.formula, table, strata=strata or None)
        if self.used_available:
            self._refuse("Used and available points", "trials", "offset")
            return rsf(self.formula, table, **self._given("weights", "cluster"))
        return glm(self.formula, table, **self._given("trials", "weights", "offset", "cluster"))

    def _given(self, *options: str) -> dict[str, str]:
        return {name: value for name in options if (value := getattr(self, name)) is not None}

    def _refuse(self, design: str, *options: str) -> None:
        remedies = {
            "offset": " Write + offset(column) in the formula instead.",
            "cluster": " To let animals differ, add + (0 + x | animal) to the formula.",
        }
        if given := self._given(*options):
            raise ValueError(
                f"{design} have one row an option, marked 1 or 0, and take no "
                f"{listed((f'--{name}' for name in given), 'or')}."
                + ("".join(remedies.get(name, "") for name in given) or " Leave it out.")
            )


def run(study: Study, report: Path | None, show: Callable[[str], None]) -> None:
    """Fit the study, show its summary and effects, and write its page if `report` names a file."""
    if report:
        _check_destination(report)
    with _speaking_of_options() as remarks:
        fit = study.fit()
    summary = fit.summary()
    summary = replace(summary, notes=[as_options(note) for note in summary.notes])
    effects = describe(fit)
    show(f"{summary!r}\n\n{effects!r}")
    if report:
        from course.teaching.report.page import render  # matplotlib is slow to load

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib")  # the browser supplies the fonts
            page = render(study, fit, summary, effects, remarks)
        _check_destination(report)
        report.write_text(f"{SIGNATURE}\n{page}", "utf-8", newline="\n")
        show(f"\nWrote {report}")


def as_options(message: str) -> str:
    """Advice about the library's keywords, as advice about the command's options.

    >>> as_options("Pass trials=, or strata=['id', 'step'].")
    "Pass --trials, or --strata 'id' --strata 'step'."
    """

    def option(match: re.Match[str]) -> str:
        values = re.findall(r"'[^']*'|\"[^\"]*\"", match[2] or "")
        return " ".join(f"--{match[1]} {value}" for value in values) or f"--{match[1]}"

    return KEYWORD.sub(option, message)


@contextlib.contextmanager
def _speaking_of_options() -> Iterator[list[str]]:
    """Reword errors and warnings for the command line, and keep the warnings for the page."""
    remarks: list[str] = []
    try:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            yield remarks
    except ValueError as error:
        raise ValueError(as_options(str(error))) from None
    finally:
        for warning in caught or []:
            if issubclass(warning.category, UserWarning):
                remarks.append(as_options(str(warning.message)))
                warnings.warn(remarks[-1], warning.category, stacklevel=3)


def _check_destination(report: Path) -> None:
    if not report.parent.is_dir():
        raise ValueError(f"There is no folder {report.parent} to write {report.name} in. Make it.")
    if report.is_file():
        with report.open(encoding="utf-8", errors="replace") as existing:
            if existing.read(len(SIGNATURE)) == SIGNATURE:
                return
    if report.exists():
        raise ValueError(
            f"{report} is already there and is not a report by this command, so it was left "
            "alone. Give --report another name."
        )
