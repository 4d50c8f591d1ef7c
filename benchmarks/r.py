"""A running R that times its own work, so that starting it and loading data are not counted."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd

from benchmarks.race import Missing, Peer, Timed

# Each line in is code. Each line out is the seconds taken, then the numbers that the code gave.
LOOP = """
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  code <- parse(text = line)
  start <- Sys.time()
  answer <- suppressMessages(eval(code, globalenv()))
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  cat(sprintf("%.17g", c(seconds, as.numeric(answer))), "\\n")
  flush(stdout())
}
"""


class R:
    """Peers written in R, in which the table is called `d`. R starts when it is first needed."""

    def __init__(self, table: pd.DataFrame, stack: ExitStack) -> None:
        self.table, self.stack = table, stack
        self.process: subprocess.Popen[str] | None = None

    def peer(
        self, name: str, code: str, target: float | None, *, package: str = "stats", setup: str = ""
    ) -> Peer:
        def prepare() -> Timed:
            if self.run(f"require({package}, quietly = TRUE)")[1] != [1]:
                raise Missing(f"R has no package {package}")
            self.run(f"{setup}\n0")
            return lambda: self.run(code)

        return Peer(name, prepare, target)

    def run(self, code: str) -> tuple[float, list[float]]:
        process = self.process or self._start()
        assert process.stdin and process.stdout
        print(code.strip().replace("\n", "; "), file=process.stdin, flush=True)
        if not (reply := process.stdout.readline()):
            raise RuntimeError(f"R stopped while running {code}")
        seconds, *answer = map(float, reply.split())
        return seconds, answer

    def _start(self) -> "subprocess.Popen[str]":
        if not shutil.which("Rscript"):
            raise Missing("R is not installed")
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "loop.R").write_text(LOOP)
        numbers = self.table.astype(float)
        numbers.to_numpy().T.tofile(folder / "table")
        pipe = subprocess.PIPE
        self.process = self.stack.enter_context(
            subprocess.Popen(["Rscript", "loop.R"], cwd=folder, stdin=pipe, stdout=pipe, text=True)
        )
        self.run(f"""cells <- readBin("table", "double", {numbers.size})
            d <- as.data.frame(matrix(cells, {len(numbers)}))
            names(d) <- c({", ".join(map(repr, numbers.columns))}); rm(cells); 0""")
        return self.process


@contextmanager
def r_with(table: pd.DataFrame) -> Iterator[R]:
    with ExitStack() as stack:
        yield R(table, stack)
