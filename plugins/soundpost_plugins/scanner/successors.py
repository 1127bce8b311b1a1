"""Handing a song whose file has gone to the file that was made from it beforehand.

A move to another disk, a conversion and the cutting of a CD image all make the new file first. If a
scan comes in between, that file is a song of its own by the time the old one goes.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from peewee import chunked

from soundpost import Context, NotFound, in_thread, library
from soundpost.library import Has, Where, Writer
from soundpost_plugins.scanner import fields, repository
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.offline import OfflineCheck
from soundpost_plugins.scanner.pairing import SAME_LENGTH
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import has_music

Pair = tuple[Stored, Stored]  # one that has gone, and one that is there
FOLDERS_AT_ONCE = 20
FEWEST_BY_NAME = 3  # one `Track 01` of an unknown album is as long as many another
_OWN, _IS_MISSING = Where("status", "is", "own"), Where("missing", "is", True)


async def hand_over(ctx: Context[ScannerSettings], layout: Layout) -> bool:
    """Merge each missing song with its successor, and say whether there was any."""
    missing = library.songs().with_missing().where(_IS_MISSING)
    found = await ctx.store.read(lambda: missing.totals(("count", "id"), by=["folder"]), slow=True)
    if not found:
        return False
    # The songs of a disk that is only unplugged stay as they are.
    away = await in_thread(lambda: {each for each in layout.roots if not has_music(layout, each)})
    folders = (folder for folder, _ in found if layout.root_of(os.fsdecode(folder)) not in away)
    check, has_merged = OfflineCheck(await ctx.store.read(repository.mount_points)), False
    for some in chunked(folders, FOLDERS_AT_ONCE):
        pairs = await ctx.store.read(partial(_pairs_in, some), slow=True)
        if pairs := await in_thread(list, (p for p in pairs if _is_gone(p[0].path, layout, check))):
            await ctx.songs.change(partial(_merge, pairs))
            has_merged = True
    return has_merged


def _pairs_in(folders: Sequence[bytes]) -> list[Pair]:
    lost = repository.FILES.where(_OWN, Has("song", _IS_MISSING))
    gone = repository.copies_with("folder", folders, lost)
    same_audio = _alike(gone, "audio_id", [old.audio_id for old in gone])
    # A track of a CD image has stored the `tag_id` of the whole image.
    same_names = _alike(gone, "tag_id", [fields.tag_id(old._asdict()) for old in gone])
    pairs = [
        *((old, new) for old, new in same_audio if _place(old) == _place(new)),
        *_in_whole_folders(list(same_names), Counter(old.folder for old in gone)),
    ]
    return list({old.song_id: (old, new) for old, new in reversed(pairs)}.values())


def _alike(gone: Sequence[Stored], column: str, marks: Sequence[str]) -> Iterator[Pair]:
    """Each of those copies with each present one that has its mark and its length."""
    present, having = library.copies().where(_OWN), defaultdict(list)
    for new in sorted(repository.copies_with(column, set(marks) - {""}, present)):
        having[getattr(new, column)].append(new)
    for old, mark in zip(gone, marks, strict=True):
        for new in having[mark]:
            if old.explicit == new.explicit and abs(old.duration - new.duration) <= SAME_LENGTH:
                yield old, new


def _place(copy: Stored) -> tuple[str, float | None]:
    """The same audio on another album is another song."""
    return copy.tag_id or os.path.basename(copy.path), copy.span_start


def _in_whole_folders(pairs: Sequence[Pair], sizes: Counter[bytes]) -> Iterator[Pair]:
    """Names prove little, unless most of a folder has the names and lengths of one other."""
    shared = Counter((old.folder, new.folder) for old, new in pairs)
    for old, new in pairs:
        if shared[old.folder, new.folder] >= max(FEWEST_BY_NAME, sizes[old.folder] // 2 + 1):
            yield old, new


def _is_gone(path: str, layout: Layout, check: OfflineCheck) -> bool:
    if not layout.includes(path):
        return True
    try:
        os.stat(path)
    except OSError as error:
        return not check.of_file(layout.root_of(path) or path, path, error)
    return False


def _merge(pairs: Sequence[Pair], writer: Writer) -> None:
    """The older song is kept, since it is the one that has been edited and listened to."""
    for old, new in pairs:
        with suppress(NotFound):  # one of the two has just been deleted
            writer.merge(min(old.song_id, new.song_id), [old.song_id, new.song_id])
            writer.lead_with(new.id)
