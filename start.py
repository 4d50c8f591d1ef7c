"""Install the course into .venv beside this file, then open the book or run the tests.

python3 start.py         open the book
python3 start.py test    run the tests
python3 start.py lab     or any other `course` command
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install unless that was done for these very requirements, so later starts need no network."""
    wanted = (ROOT / "requirements.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    done = HOME / f"installed-{hashlib.sha256(wanted + bytes(ROOT)).hexdigest()[:12]}{extras}"
    if done.exists():
        return
    print(f"Installing into {HOME}. This takes a few minutes, once.", flush=True)
    pip = [str(PYTHON), "-m", "pip"]
    if not PYTHON.exists() or subprocess.run([*pip, "-V"], capture_output=True).returncode:
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([*pip, "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT):
        sys.exit("The install failed. Check your network, then run this again.")
    done.touch()
    (HOME / done.name.removesuffix(extras)).touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The course needs Python 3.11 or later: https://www.python.org/downloads/")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("")
    if not arguments or (arguments[0] not in ("--help", "-h") and arguments[0].startswith("-")):
        arguments = ["serve", *arguments]
    return subprocess.call([str(PYTHON), "-m", "course", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
