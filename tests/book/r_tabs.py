"""Run a built page's R tabs, and compare what they print with the Python beside them."""

import re
import shutil
import subprocess
from pathlib import Path

from bs4 import BeautifulSoup

from course import datasets

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w|\.\d)")
BREAK = "--- next tab ---"


def tabs(page):
    """What each Python cell printed, with the R code beside it."""
    found = []
    for pair in BeautifulSoup(page.read_text("utf-8"), "html.parser").select(".languages"):
        for drawn in pair.select("svg, style, .explorer"):
            drawn.decompose()
        printed = " ".join(output.get_text(" ") for output in pair.select(".cell_output"))
        printed = re.sub(r"Signif\. codes.*", "", printed)  # R omits this key when it has no stars
        found.append((printed.replace("−", "-"), pair.select_one(".highlight-r pre").get_text()))
    return found


def last_place(number):
    digits, _, exponent = number.partition("e")
    return 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))


def agree(python, r):
    """Equal to the digits shown. R may show fewer, but then at least three that count."""
    coarse = max(last_place(python), last_place(r))
    if coarse > last_place(python) and abs(float(r)) < 100 * coarse:
        coarse = last_place(python)
    return abs(float(python) - float(r)) <= 0.56 * coarse


def disagreements(page, folder):
    """A line for each tab whose R output lacks a figure that Python printed."""
    pairs = tabs(page)
    if not pairs:
        return []
    for path in [*Path(datasets.__file__).parent.glob("*.csv"), *datasets.available().values()]:
        shutil.copyfile(path, folder / path.name)
    (folder / "tabs.R").write_text(f'\ncat("\\n{BREAK}\\n")\n'.join(r for _, r in pairs), "utf-8")
    run = subprocess.run(["Rscript", "tabs.R"], cwd=folder, capture_output=True, text=True)
    if run.returncode:
        return [run.stderr]
    problems = []
    for (printed, code), output in zip(pairs, run.stdout.split(BREAK), strict=True):
        numbers = NUMBER.findall(printed)
        wanted = [number for number in numbers if "." in number] or numbers
        from_r = NUMBER.findall(re.sub(r"\[\d*,?\d*\]", " ", output))
        if missing := [n for n in wanted if not any(agree(n, r) for r in from_r)]:
            problems.append(f"R did not print {missing} for:\n{code}\nIt printed:\n{output}")
    return problems
