"""Writing what a scan has read, one batch to a transaction."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from soundpost import Context, Invalid, Tags, TooLarge, in_thread, library
from soundpost.library import Writer
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.scanner import comebacks, fields, relocation, repository
from soundpost_plugins.scanner.cue import saving
from soundpost_plugins.scanner.cue.dividing import divide
from soundpost_plugins.scanner.cue.finding import Part
from soundpost_plugins.scanner.layout import disc_number, is_within_album
from soundpost_plugins.scanner.moves import Moves
from soundpost_plugins.scanner.pairing import identity, is_another_recording
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.swaps import UNREAD, Swaps, displaced
from soundpost_plugins.scanner.titles import file_title, titles
from soundpost_plugins.scanner.walk import File, Folder

# Regrouping an album costs its size, so a huge folder is not regrouped until all of it is read.
HUGE_FOLDER = 2000


@attrs.define(eq=False)
class Visit:
    """A changed folder on its way through a scan."""

    folder: Folder
    signature: str
    readers: str
    stored: dict[str, Stored] = attrs.Factory(dict)  # by path, as they were before
    unread: dict[str, Stored] = attrs.Factory(dict)  # those of them that need not be read again
    vanished: list[Stored] = attrs.Factory(list)  # and those that it no longer lists
    pictures: dict[str, bytes] = attrs.Factory(dict)
    sheets: dict[str, Part] = attrs.Factory(dict)  # by the path of the file that each describes
    extra_songs: int = 0  # beyond one to a file

    def compare(self) -> list[File]:
        """Inside a read, note what is stored of the folder. Return the files to be read."""
        self.stored = {copy.path: copy for copy in repository.files_in([self.folder.path])}
        listed = {file.path: file for file in self.folder.audio}
        for path, copy in self.stored.items():
            if path not in listed:
                self.vanished.append(copy)
            elif self.is_unchanged(listed[path]) and not copy.parts:
                self.unread[path] = copy
        return [file for file in self.folder.audio if file.path not in self.unread]

    def is_unchanged(self, file: File) -> bool:
        old = self.stored.get(file.path)
        return bool(old and (old.file_size, old.modified_ns) == (file.size, file.modified_ns))


def with_extra_songs(signature: str, count: int) -> str:
    """A folder is unchanged only while the library still has all of its tracks."""
    return f"{signature}{count:+}" if signature and count else signature


@attrs.define(eq=False)
class Batch:
    files: list[tuple[Visit, File, bytes | None]] = attrs.Factory(list)  # with their own covers
    copies: dict[str, dict[str, Any]] = attrs.Factory(dict)  # the files' values, by path
    tracks: dict[str, list[dict[str, Any]]] = attrs.Factory(dict)  # of those that a sheet divides
    finished: list[Visit] = attrs.Factory(list)
    picture_bytes: int = 0


class Importer:
    def __init__(self, ctx: Context[ScannerSettings], moves: Moves) -> None:
        self._ctx = ctx
        self._settings = ctx.settings
        self._moves = moves
        self._swaps = Swaps(moves)
        # Kept for the whole scan, since its folders are remembered as read with or without covers.
        self._covers = ctx.services.find(COVERS)
        self._cover_names: dict[bytes, str] = {}
        self._hidden: set[int] = set()
        self.changed = False

    @property
    def newly_missing(self) -> int:
        return len(self._hidden - self._moves.claimed)

    def add(self, batch: Batch, visit: Visit, file: File, tags: Tags) -> str:
        """Return what is wrong with the file's sheet, if anything."""
        tags, spans, problem = divide(file.path, tags, visit.sheets.get(file.path))
        batch.files.append((visit, file, tags.cover))
        whole = batch.copies[file.path] = self._columns(visit, file, tags)
        if spans:
            visit.extra_songs += len(spans) - 1
            batch.tracks[file.path] = [
                saving.track_values(span, self._columns(visit, file, span.tags), whole)
                for span in spans
            ]
        return problem

    async def write(self, batch: Batch) -> None:
        """Write a batch, and take out of it the files that have to wait for `resolve_swaps`."""
        copies = batch.copies
        olds = {f.path: v.stored[f.path] for v, f, _ in batch.files if f.path in v.stored}
        same = {p for p, old in olds.items() if identity(old._asdict()) == identity(copies[p])}
        visits = dict.fromkeys(visit for visit, file, _ in batch.files if file.path not in same)
        await self._moves.look_up(
            {path: copy for path, copy in copies.items() if path not in same},
            (copy for visit in visits for copy in visit.vanished),
        )
        unread = self._hold_back(batch, copies)
        ids = {path: old.id for path, old in olds.items() if path in copies}
        ids |= await self._moves.match({p: copy for p, copy in copies.items() if p not in ids})

        def save() -> bool:
            with Writer() as writer:
                _update_files(writer, {id: {"modified_ns": UNREAD} for id in unread})
                divided = self._save_files(writer, batch, copies, ids)
                self._settle(writer, batch)
                unfinished = {visit for visit, _, _ in batch.files}.difference(batch.finished)
                huge = [
                    v.folder
                    for v in unfinished
                    if len(v.folder.audio) - len(v.unread) > HUGE_FOLDER
                ]
                writer.postpone(keys := {os.fsencode(folder.path) for folder in huge})
                repository.mark_unfinished(keys)
            for song_ids in divided:
                library.divide(song_ids)
            self.changed |= writer.changed
            return bool(divided)

        try:
            has_divided = await self._ctx.store.write(save)
        finally:
            self._cover_names = {}
        if has_divided:  # so that plugins have followed by the scan's end
            await self._ctx.store.write(lambda: None, announce=library.DIVISIONS)

    def _hold_back(self, batch: Batch, copies: dict[str, dict[str, Any]]) -> list[int]:
        """Drop the files in doubt. Return the copies that would pass for unchanged next time."""
        unread = []
        for visit, file, _ in batch.files:
            old = visit.stored.get(file.path)
            if self._swaps.hold(file.path, copies[file.path], old):
                del copies[file.path]
                visit.signature = ""
                if old and visit.is_unchanged(file):
                    unread.append(old.id)
        batch.files = [each for each in batch.files if each[1].path in copies]
        return unread

    async def resolve_swaps(self) -> list[str]:
        """Give the files held back their copies, and return the folders to go through again."""
        if not (folders := self._swaps.folders):
            return []
        self._moves.forget_listings()
        similar = await self._ctx.store.read(self._swaps.similar, slow=True)
        changes = await in_thread(self._swaps.resolve, similar)

        def save() -> None:
            placed = repository.files_by_id(id for id in changes if not changes[id]["missing"])
            comebacks.remember_moved(placed, changes)
            with Writer() as writer:
                _update_files(writer, changes)
            for id, change in changes.items():
                (self._hidden if change["missing"] else self._moves.claimed).add(id)
            self.changed |= writer.changed

        await self._ctx.store.write(save)
        return folders

    async def hide(self, folders: Iterable[str]) -> None:
        """Mark as missing the copies in folders that have gone."""

        def save() -> None:
            with Writer() as writer:
                gone = [copy.id for copy in repository.files_in(folders) if not copy.missing]
                _update_files(writer, {id: {"missing": True} for id in gone})
            self._hidden.update(gone)
            self.changed |= writer.changed

        await self._ctx.store.write(save)

    def _columns(self, visit: Visit, file: File, tags: Tags) -> dict[str, Any]:
        folder, copy = visit.folder, fields.columns(tags, self._settings.artist_separators)
        directory = file.path.rpartition(os.sep)[0]
        if not copy["disc"] and directory != folder.path:
            copy["disc"] = disc_number(os.path.basename(directory)) or 0
        use_tag = copy["tag_title"] and self._settings.title_source == "tag"
        copy.update(
            _place(folder, file.path),
            title=copy["tag_title"] if use_tag else file_title(file.path),
            folder=os.fsencode(folder.path),
            file_size=file.size,
            modified_ns=file.modified_ns,
            missing=False,
            is_link=file.is_link,
            has_lyric_file=folder.has_lyrics(file.path),
        )
        return copy

    def _save_files(
        self,
        writer: Writer,
        batch: Batch,
        copies: dict[str, dict[str, Any]],
        ids: dict[str, int],
    ) -> list[list[int]]:
        """Return the songs that have each taken the place of one whole file."""
        if self._covers:  # with covers off, songs keep the ones they have
            for visit, file, cover in batch.files:
                copies[file.path]["embedded_cover"] = self._save_cover(cover)
                copies[file.path]["folder_cover"] = self._folder_cover(
                    visit, file.path, copies[file.path]["album"]
                )
        known = {id: fields.BLANKS | copies[path] for path, id in ids.items()}
        olds = repository.files_by_id(known)
        for each in olds:
            if _has_changed(each, known[each.id]):
                known[each.id].update(damage="", failed=False)
        counts = Counter(id for _, id in repository.own_copies(old.song_id for old in olds))
        lost = {  # another recording would be given the song's edits, stars and links
            old.id: displaced(old)
            for old in olds
            if is_another_recording(
                old, known[old.id], is_whole_song=counts[old.song_id] == 1 and not old.parts
            )
        }
        _update_files(writer, lost)
        kept, source = {o.id: o for o in olds if o.id not in lost}, self._settings.title_source
        comebacks.remember_moved(kept.values(), known)
        updated: dict[int, dict[str, Any]] = {}
        added: list[dict[str, Any]] = []
        divided = []
        for path, copy in copies.items():
            old, tracks = kept.get(ids.get(path, 0)), batch.tracks.get(path, [])
            if tracks or (old and old.parts):
                divided.append(
                    saving.save(writer, old, known[old.id] if old else copy, tracks, source)
                )
            elif old:
                updated[old.id] = known[old.id]
            else:
                added.append(copy)
        relocation.restore(updated, source)
        writer.update_copies(updated)
        comebacks.add(writer, added)
        return list(filter(None, divided))

    def _settle(self, writer: Writer, batch: Batch) -> None:
        """Set what depends on a folder as a whole, also for the files that were not read."""
        visits = {os.fsencode(visit.folder.path): visit for visit in batch.finished}
        unsettled = {key: v for key, v in visits.items() if not self._is_settled(v, batch)}
        by_folder = defaultdict(list)
        unread = {copy.id for visit in unsettled.values() for copy in visit.unread.values()}
        for copy in repository.other_files_in(unsettled, unread):
            by_folder[copy.folder].append(copy)
        changes: dict[int, dict[str, Any]] = {}
        for key, visit in unsettled.items():
            changes |= self._changes_in(visit, by_folder[key])
        _update_files(writer, changes)
        # What a new release makes of an album may differ even where its songs do not.
        reread = {key for key, visit in unsettled.items() if not visit.unread}
        writer.regroup(reread | repository.unfinished(unsettled))
        repository.remember_folders(
            [
                (k, with_extra_songs(v.signature, v.extra_songs), v.readers)
                for k, v in visits.items()
            ]
        )

    def _is_settled(self, visit: Visit, batch: Batch) -> bool:
        """Whether it is a new folder that has just been saved whole, with titles that differ."""
        if visit.stored or any(file.path not in batch.copies for file in visit.folder.audio):
            return False
        copies = [batch.copies[file.path] for file in visit.folder.audio]
        return len({copy["tag_title"] for copy in copies}) == len(copies)

    def _changes_in(self, visit: Visit, copies: list[Stored]) -> dict[int, dict[str, Any]]:
        listed = {file.path: file for file in visit.folder.audio}
        present = {path: copy for copy in copies if (path := copy.path) in listed}
        gone = {copy.id for copy in copies if not copy.missing} - {c.id for c in present.values()}
        self._hidden |= gone
        changes: dict[int, dict[str, Any]] = {id: {"missing": True} for id in gone}
        present = {path: copy for path, copy in present.items() if not copy.parts}  # just read
        present |= visit.unread
        tagged = [(path, copy.tag_title, copy.artist) for path, copy in present.items()]
        named = zip(present.items(), titles(tagged, self._settings.title_source), strict=True)
        wanted: dict[int, dict[str, Any]] = {}
        for (path, copy), title in named:
            self._ctx.store.lulls.block()
            wanted[copy.id] = {
                "missing": False,
                "is_link": listed[path].is_link,
                "title": title,
                "tag_title": copy.tag_title,
                "has_lyric_file": visit.folder.has_lyrics(path),
                **_place(visit.folder, path),
            }
            if self._covers:
                wanted[copy.id]["folder_cover"] = self._folder_cover(visit, path, copy.album)
        relocation.restore(wanted, self._settings.title_source)
        for copy in present.values():
            self._ctx.store.lulls.block()
            if new := {
                k: value for k, value in wanted[copy.id].items() if getattr(copy, k) != value
            }:
                changes[copy.id] = new
        return changes

    def _folder_cover(self, visit: Visit, path: str, album: str) -> str:
        folders = [path.rpartition(os.sep)[0], visit.folder.path]
        parent = os.path.dirname(visit.folder.path)
        if parent in visit.pictures and is_within_album(visit.folder.path, album):
            folders.append(parent)
        return next(filter(None, (self._save_cover(visit.pictures.get(f)) for f in folders)), "")

    def _save_cover(self, image: bytes | None) -> str:
        if not (image and self._covers):
            return ""
        if image not in self._cover_names:
            self._ctx.store.lulls.block()
            try:
                self._cover_names[image] = self._covers.save(image)
            except (Invalid, TooLarge):  # a bad picture costs the song only its picture
                self._cover_names[image] = ""
        return self._cover_names[image]


def _update_files(writer: Writer, changes: Mapping[int, Mapping[str, Any]]) -> None:
    if changes:
        writer.update_copies(repository.for_all_parts(changes))


def _has_changed(old: Stored, new: dict[str, Any]) -> bool:
    is_touched = old.modified_ns not in (new["modified_ns"], UNREAD)
    return is_touched or (old.file_size, old.audio_id) != (new["file_size"], new["audio_id"])


def _place(folder: Folder, path: str) -> dict[str, Any]:
    relative = path[len(folder.root) :].lstrip(os.sep)
    return {"root": os.fsencode(folder.root), "relative_path": os.fsencode(relative)}
