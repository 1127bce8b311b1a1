"""Writing a file so that nobody ever sees half of it, and locking one."""

import os
import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from soundpost.errors import Unavailable
from soundpost.text import display_path


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".soundpost-{secrets.token_hex(8)}.part")
    try:
        yield draft
        os.replace(draft, target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def try_lock(path: Path, wait: float = 0) -> Callable[[], None] | None:
    """Take a lock that dies with the process. Return what releases it, or None if it is held."""
    with ExitStack() as undo:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite's own file lock works alike on every platform, which `flock` does not.
            connection = sqlite3.connect(path, timeout=wait, isolation_level=None)
            undo.callback(connection.close)
            connection.executescript("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")
        except (OSError, sqlite3.OperationalError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                return None
            raise Unavailable(f"Cannot lock {display_path(path)}: {error}") from None
        return undo.pop_all().close
