"""Handing a song whose file has gone to the file that was made from it beforehand.

A move to another disk, a conversion and the cutting of a CD image all make the new file first. If a
scan comes in between, that file is a song of its own by the time the old one goes.
"""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from peewee import chunked

from soundpost import Context, in_thread, library
from soundpost.library import FIELDS, Has, Where, Writer
from soundpost_plugins.scanner import comebacks, repository
from soundpost_plugins.scanner.conversions import Pair, converted
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.offline import OfflineCheck
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import has_music

FOLDERS_AT_ONCE, MERGES_AT_ONCE = 4, 100  # for which other writes wait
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
    # Deleting often leaves an empty folder. If that was a share, its files rejoin their songs.
    check = OfflineCheck(await ctx.store.read(repository.mount_points), wary=False)
    has_merged = False
    for some in chunked(folders, FOLDERS_AT_ONCE):
        pairs = await ctx.store.read(partial(_pairs_in, some), slow=True)
        pairs = await in_thread(list, (p for p in pairs if _is_gone(p[0].path, layout, check)))
        for part in chunked(pairs, MERGES_AT_ONCE):
            await ctx.songs.change(partial(_merge, part, layout))
            has_merged = True
    return has_merged


def _pairs_in(folders: Sequence[bytes]) -> list[Pair]:
    lost = repository.FILES.where(_OWN, Has("song", _IS_MISSING))
    gone = repository.copies_with("folder", folders, lost)
    pairs = [*converted(gone), *_copied(gone)]
    return list({old.song_id: (old, new) for old, new in pairs}.values())


def _copied(gone: Sequence[Stored]) -> Iterator[Pair]:
    def key(copy: Stored) -> object:
        name = os.path.basename(copy.relative_path)
        return name, copy.audio_id, copy.tag_id, copy.file_size, copy.duration, copy.span_start

    alike = repository.present_with("audio_id", (old.audio_id for old in gone))
    twins = {key(new): new for new in alike}
    return ((old, twins[key(old)]) for old in gone if key(old) in twins)


def _is_gone(path: str, layout: Layout, check: OfflineCheck) -> bool:
    if not layout.includes(path):
        return True
    try:
        os.stat(path)
    except OSError as error:
        return not check.of_file(layout.root_of(path) or path, path, error)
    return False


def _merge(pairs: Sequence[Pair], layout: Layout, writer: Writer) -> None:
    """The older song is kept, with the newer one's edits where it has none of its own."""
    songs = library.songs().with_missing()
    deleted = []
    for old, new in pairs:
        found = {song.id: song for song in songs.load([old.song_id, new.song_id])}
        if len(found) < 2 or not repository.FILES.load([new.id]):  # just deleted or merged
            continue
        kept, other = (found[id] for id in sorted(found))
        writer.merge(kept.id, [other.id])
        if edited := (other.edited - kept.edited) & FIELDS.keys():
            writer.edit({kept.id: {name: other.value_of(name) for name in edited}})
        if layout.includes(old.path):
            deleted.append((old, new.id))
        else:  # it is back with the song if its folder is, for whoever may see only that
            writer.lead_with(new.id)
    comebacks.remember(deleted)
    writer.remove_copies([old.id for old, _ in deleted])
