"""A copy of the data folder that is whole, even when it is made while the server runs."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from soundpost import (
    Conflict,
    Context,
    Invalid,
    Job,
    NoSettings,
    Unavailable,
    display_path,
    in_thread,
)

DATABASE = "soundpost.db"
# A file that waits to be imported may hold another server's passwords.
DISPOSABLE = set(map(Path, ("cache", "covers/thumbnails", "imports/uploads", "imports/reading")))


async def take(ctx: Context[NoSettings], target: Path, job: Job) -> None:
    data_dir = ctx.server_dir
    if target.resolve().is_relative_to(data_dir.resolve()):
        raise Invalid("A snapshot must be outside the data folder")
    if os.path.lexists(target):
        raise Conflict(f"{display_path(target)} exists; give the name of a new folder")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # It gets its name only when it is complete. Like the data folder, it is private.
        draft = Path(tempfile.mkdtemp(".part", f".{target.name}-", target.parent))
        try:
            # A file that the database names may be deleted after its copy, or made just before.
            await _copy_new_files(data_dir, draft, job)
            await ctx.store.snapshot(draft / DATABASE)
            await _copy_new_files(data_dir, draft, job)
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        where = display_path(error.filename or target)
        raise Unavailable(f"Cannot copy to or from {where}: {error.strerror}") from None


async def _copy_new_files(data_dir: Path, draft: Path, job: Job) -> None:
    files = await in_thread(_plugin_files, data_dir, Path())
    new = [file for file in files if not (draft / file).exists()]
    job.total += len(new)
    for file in new:
        (draft / file).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # its plugin has just deleted it
            await in_thread(shutil.copy2, data_dir / file, draft / file)
        job.done += 1


def _plugin_files(data_dir: Path, folder: Path) -> list[Path]:
    """What lies loose in the data folder is the database, which is copied another way."""
    is_top, files = folder == Path(), []
    with suppress(FileNotFoundError), os.scandir(data_dir / folder) as listing:
        for entry in listing:
            path = folder / entry.name
            is_passing = entry.name.startswith(".") or entry.name.endswith("-locks")
            if path in DISPOSABLE or entry.name.endswith(".part") or (is_top and is_passing):
                continue
            if entry.is_dir(follow_symlinks=is_top):
                files += _plugin_files(data_dir, path)
            elif entry.is_file() and not is_top:
                files.append(path)
    return files
