"""Handing a song whose file has gone to the file that was made from it beforehand.

A move to another disk, a conversion and the cutting of a CD image all make the new file first. If a
scan comes in between, that file is a song of its own by the time the old one goes.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from peewee import chunked

from soundpost import Context, in_thread, library
from soundpost.library import FIELDS, Has, Where, Writer
from soundpost_plugins.scanner import fields, repository
from soundpost_plugins.scanner.layout import Layout
from soundpost_plugins.scanner.offline import OfflineCheck
from soundpost_plugins.scanner.pairing import SAME_LENGTH
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import has_music

Pair = tuple[Stored, Stored]  # one that has gone, and one that is there
FOLDERS_AT_ONCE, MERGES_AT_ONCE = 4, 100  # for which other writes wait
FEWEST_TITLES = 3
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
        pairs = await in_thread(list, (p for p in pairs if _is_gone(p[0].path, layout, check)))
        for part in chunked(pairs, MERGES_AT_ONCE):
            await ctx.songs.change(partial(_merge, part, layout))
            has_merged = True
    return has_merged


def _pairs_in(folders: Sequence[bytes]) -> list[Pair]:
    lost = repository.FILES.where(_OWN, Has("song", _IS_MISSING))
    gone = repository.copies_with("folder", folders, lost)
    pairs = [*_converted(gone), *_copied(gone)]
    return list({old.song_id: (old, new) for old, new in pairs}.values())


def _present(column: str, marks: Iterable[str]) -> list[Stored]:
    return repository.copies_with(column, set(marks) - {""}, library.copies().where(_OWN))


def _copied(gone: Sequence[Stored]) -> Iterator[Pair]:
    def key(copy: Stored) -> object:
        name = os.path.basename(copy.relative_path)
        return name, copy.audio_id, copy.tag_id, copy.file_size, copy.duration, copy.span_start

    twins = {key(new): new for new in _present("audio_id", (old.audio_id for old in gone))}
    return ((old, twins[key(old)]) for old in gone if key(old) in twins)


def _converted(gone: Sequence[Stored]) -> Iterator[Pair]:
    """Names prove little, unless most of a folder has the titles and lengths of one other."""
    # A track of a CD image has stored the `tag_id` of the whole image.
    olds = _unambiguous((fields.tag_id(old._asdict()), old) for old in gone)
    news = _unambiguous((new.tag_id, new) for new in _present("tag_id", olds))
    by_folders, sizes = defaultdict(list), Counter(old.folder for old in gone)
    for old, new in ((olds[mark], new) for mark, new in news.items()):
        if old.explicit == new.explicit and abs(old.duration - new.duration) <= SAME_LENGTH:
            by_folders[old.folder, new.folder].append((old, new))
    for (folder, _), pairs in by_folders.items():
        titles = {re.sub(r"\d", "", old.tag_title) for old, _ in pairs}  # `Track 01` is no title
        if len(titles) >= FEWEST_TITLES and 2 * len(pairs) > sizes[folder]:
            yield from pairs


def _unambiguous(marked: Iterable[tuple[str, Stored]]) -> dict[str, Stored]:
    having = defaultdict(list)
    for mark, copy in marked:
        having[mark].append(copy)
    return {mark: copies[0] for mark, copies in having.items() if len(copies) == 1}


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
        if len(found) < 2:  # one has just been deleted or merged
            continue
        kept, other = (found[id] for id in sorted(found))
        writer.merge(kept.id, [other.id])
        if edited := (other.edited - kept.edited) & FIELDS.keys():
            writer.edit({kept.id: {name: other.value_of(name) for name in edited}})
        if layout.includes(old.path):
            deleted.append(old.id)
        else:  # it is back with the song if its folder is, for whoever may see only that
            writer.lead_with(new.id)
    writer.remove_copies(deleted)
