"""The whole book, built once. COURSE_TEST_SITE names a folder that holds a build to use instead."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    if "COURSE_TEST_SITE" in os.environ:
        return Path(os.environ["COURSE_TEST_SITE"])
    folder = tmp_path_factory.mktemp("book")
    build = subprocess.run(
        [sys.executable, "-m", "course", "build", "--strict", "site"],
        cwd=folder,
        env=os.environ | {"COURSE_CACHE": str(folder / "cache")},
        capture_output=True,
        text=True,
    )
    assert build.returncode == 0, build.stdout + build.stderr
    return folder / "site"


@pytest.fixture
def visit(site, open_file):
    """Open one of the book's pages from file://."""
    return lambda name, **options: open_file(site / f"{name}.html", **options)
