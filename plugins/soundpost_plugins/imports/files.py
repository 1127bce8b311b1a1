"""Private copies of the files to import, so that no reader can write to the user's own."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from soundpost import Conflict, Context, Invalid, TooLarge, display_path
from soundpost_plugins.imports import cleaning
from soundpost_plugins.imports.api import ExportFile

LARGEST_FILE = 4 * 2**30
HEAD = 64 * 1024
ATTEMPTS = 5
SQLITE = b"SQLite format 3\0"
COPY, WAL, SCRATCH = "export", "-wal", "reading"


def too_large() -> TooLarge:
    return TooLarge(f"A file to import may be at most {LARGEST_FILE // 2**30} GiB")


@contextmanager
def scratch(ctx: Context[Any]) -> Iterator[Path]:
    """The command's folder. What a killed one left there may hold passwords, and goes too."""
    if not (unlock := ctx.store.try_lock(f"{ctx.name}.reading")):
        raise Conflict("Another import is running. Try again when it has ended.")
    folder = ctx.data_dir / SCRATCH
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        unlock()


def copy(file: Path, folder: Path) -> None:
    """With a database's `-wal`, and again if its program wrote to either meanwhile.

    Even to read it through SQLite would make or change files beside it.
    """
    real = file.resolve()
    pairs = {real: folder / COPY, real.with_name(real.name + WAL): folder / (COPY + WAL)}

    def state() -> dict[Path, tuple[int, int]]:
        found = {path: path.stat() for path in pairs if path == real or path.exists()}
        return {path: (each.st_size, each.st_mtime_ns) for path, each in found.items()}

    try:
        for _ in range(ATTEMPTS):
            if (before := state())[real][0] > LARGEST_FILE:
                raise too_large()
            if not real.is_file():
                raise Invalid(f"{display_path(file)} is not a file")
            for source, target in pairs.items():
                target.unlink(missing_ok=True)
                if source in before:
                    shutil.copyfile(source, target)
            if state() == before:
                return
    except OSError as error:
        raise Invalid(f"Cannot copy {display_path(file)}: {error.strerror}") from None
    raise Conflict(f"{display_path(file)} keeps changing. Stop the program that uses it.")


def opened(folder: Path, name: str, key: str) -> ExportFile:
    """The copy in a folder. A database gets what its `-wal` holds."""
    path, name = folder / COPY, cleaning.text(name, 255)
    with path.open("rb") as file:
        head = file.read(HEAD)
    if not head:
        raise Invalid(f"{name} is empty")
    if head.startswith(SQLITE):
        try:
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise Invalid(f"{name} is damaged or cut short ({error}). Copy it again.") from None
    return ExportFile(path=path, name=name, head=head, key=key)
