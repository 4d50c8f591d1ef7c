"""The browser that pages and notebooks are timed in."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.race import Missing


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error as error:
            raise Missing("Chromium did not start (try `playwright install chromium`)") from error
        with browser:
            yield browser
