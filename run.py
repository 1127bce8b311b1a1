#!/usr/bin/env python3
"""Run Soundpost from a checkout, setting up `.venv` first if that is needed.

python3 run.py serve ~/Music    any `soundpost` command
python3 run.py test             the tests; further arguments go to pytest
"""

import hashlib
import itertools
import os
import sqlite3
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


@contextmanager
def sole_use() -> "Iterator[None]":
    """Two pips would break each other. SQLite's lock is on every system, and dies with us."""
    ENVIRONMENT.mkdir(exist_ok=True)
    with closing(sqlite3.connect(ENVIRONMENT / "lock", timeout=1)) as lock:
        for attempt in itertools.count():  # in short waits, since Ctrl-C cannot end one
            try:
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    sys.exit(f"Cannot lock {ENVIRONMENT}: {error}")
                if not attempt:
                    print(f"Waiting for another installation into {ENVIRONMENT}", file=sys.stderr)
        yield


def install(purpose: str, projects: "list[str]") -> None:
    """Install the projects as editable, unless that was done since they last changed."""
    manifests = [ROOT / "pyproject.toml", *sorted(ROOT.glob("contrib/*/pyproject.toml"))]
    wanted = hashlib.sha256(bytes(ROOT) + b"".join(map(Path.read_bytes, manifests))).hexdigest()
    stamp = ENVIRONMENT / f"installed-for-{purpose}"
    enough = stamp, ENVIRONMENT / "installed-for-tests"  # which need all that running does

    def is_done() -> bool:
        return any(each.exists() and each.read_text() == wanted for each in enough)

    if is_done():
        return
    with sole_use():
        if is_done():
            return
        print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
        if not any(ENVIRONMENT.glob("installed-for-*")):
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.call([*pip, *(f"--editable={project}" for project in projects)], cwd=ROOT):
            sys.exit("The installation failed; pip's message is above.")
        for other in ENVIRONMENT.glob("installed-for-*"):
            if other.read_text() != wanted:  # or going back to that checkout would install nothing
                other.unlink()
        stamp.write_text(wanted)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Soundpost needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        contrib = [f"{path.parent}[test]" for path in ROOT.glob("contrib/*/pyproject.toml")]
        install("tests", [".[dev]", *contrib])
        os.chdir(ROOT)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles the project
        workers = str((os.cpu_count() or 1) + 2)  # some are always waiting for a song to play
        command = [str(PYTHON), "-m", "pytest", "-n", workers, "--dist=worksteal", *arguments[1:]]
    else:
        install("running", ["."])
        command = [str(PYTHON), "-m", "soundpost", *arguments]
    if os.name == "nt":  # exec there returns to the shell while the program still runs
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
