"""The book's pages, from its table of contents."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())


def source(page):
    return (ROOT / f"{page}.md").read_text("utf-8")


CHAPTERS = [page for page in PAGES if not re.search("index|reference|instructors", page)]
