"""Deciding whether a file may move, and what goes with it. It reads the disk, and never writes."""

import os
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

import attrs

from soundpost import Conflict, Context, Invalid, display_path, same_name
from soundpost.library import Copy
from soundpost_plugins.organiser import disk
from soundpost_plugins.organiser.listings import Listings
from soundpost_plugins.organiser.move import Companion, Move
from soundpost_plugins.organiser.names import LONGEST_NAME, safe_name
from soundpost_plugins.organiser.references import References
from soundpost_plugins.scanner.api import (
    AUDIO,
    SCANNER,
    Layout,
    album_folder,
    comparable,
    extension_of,
    is_within,
    is_within_album,
    names_in,
    sheets_of,
)
from soundpost_plugins.tags.api import legacy_encoding

MOST_NAMED = 3


class Pictured(NamedTuple):
    """An album's artist, and the folder that holds their picture."""

    artist: str
    folder: str


class Planner:
    def __init__(self, layout: Layout, code_page: str, *, break_links: bool = False) -> None:
        self._layout = layout
        self._code_page = code_page
        self._break_links = break_links
        self._listings = Listings()
        self._images: dict[str, str] = {}  # where each file with tracks is, once one was planned
        self._origins: dict[str, str] = {}  # where each planned companion is in the meantime

    @classmethod
    async def load(cls, ctx: Context[Any], *, break_links: bool = False) -> "Planner":
        layout = await ctx.services.get(SCANNER).layout()
        return cls(layout, legacy_encoding(ctx), break_links=break_links)

    def plan(self, copy: Copy, relative_path: str, pictured: Pictured | None = None) -> Move | None:
        """Return None for a file that is in place. Raises `Invalid` or `Conflict`."""
        source, root = str(copy.path), os.fsdecode(copy.root)
        if source in self._images:
            return None
        if copy.missing or root not in self._layout.roots or not os.path.isfile(source):
            raise Invalid(f"{copy.file_path} is missing")
        _check_spelling(relative_path, extension_of(source))
        if copy.span_start is not None:  # it keeps its name, by which its sheet knows it
            relative_path = os.path.join(os.path.dirname(relative_path), os.path.basename(source))
        target = _as_on_disk(root, relative_path)
        if target == source:
            return None
        if os.path.islink(source):
            raise Invalid(f"{copy.file_path} is a link, which moving could break")
        self._check_place(root, source, target)
        if taken := [path for path in self._listings.like(target) if path != source]:
            raise Conflict(f"{display_path(taken[0])} is taken")
        sheets = [] if copy.span_start is None else self._sheets(source)
        if pointers := [p for p in self._broken_by(root, source, target) if p not in sheets]:
            named = ", ".join(map(display_path, pointers[:MOST_NAMED]))
            raise Conflict(f"Moving it would break {named}{', …' * (len(pointers) > MOST_NAMED)}")
        album = copy.fields.get("album", "")
        following = [*self._lyrics(source, target), *self._cover(root, source, target, album)]
        if pictured:
            following += self._artist_picture(root, source, target, pictured)
        companions = [
            attrs.evolve(each, shared=True)
            if self._broken_by(root, each.source, each.target)
            else each
            for each in following
        ]
        for sheet in sheets:
            beside = os.path.join(os.path.dirname(target), os.path.basename(sheet))
            if self._listings.like(beside):
                raise Conflict(f"{display_path(beside)} is taken")
            companions.append(Companion(sheet, beside, shared=os.path.islink(sheet)))
        return Move(copy.id, root, source, target, companions)

    def settle(self, copy: Copy, move: Move | None) -> None:
        """A file with tracks stays where the first of them to be planned has put it."""
        if copy.span_start is not None:
            self._images.setdefault(str(copy.path), move.target if move else str(copy.path))

    def place_of(self, copy: Copy) -> str:
        """Where a file is by now, if only other tracks can have moved it."""
        return self._images.get(str(copy.path), str(copy.path))

    def assume(self, move: Move) -> None:
        """Plan from now on as if this move has been made."""
        self._listings.remove(move.source)
        self._listings.add(move.target)
        for each in move.companions:
            if not each.shared:
                self._listings.remove(each.source)
            self._listings.add(each.target)
            self._origins[each.target] = each.source

    @cached_property
    def _references(self) -> References:
        return References(self._layout, self._code_page)

    def _broken_by(self, root: str, source: str, target: str) -> list[str]:
        return [] if self._break_links else self._references.broken_by(root, source, target)

    def _check_place(self, root: str, source: str, target: str) -> None:
        folder, shown = os.path.dirname(target), display_path(target)
        real = os.path.realpath(folder)
        if folder != os.path.dirname(source) and not is_within(real, os.path.realpath(root)):
            raise Invalid(f"{shown} is behind a link that leaves the music folder")
        if (
            self._layout.is_own(real)
            or os.path.basename(target).startswith("._")
            or not self._layout.includes(target)
        ):
            raise Invalid(f"{shown} is left out of scans, so the song would go missing")
        if folder != (old := os.path.dirname(source)) and real == os.path.realpath(old):
            raise Invalid(f"{shown} is the song's own folder, reached through a link")
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        if not os.path.isdir(folder):
            raise Conflict(f"{display_path(folder)} is not a folder")

    def _sheets(self, source: str) -> list[str]:
        sheets = sheets_of(self._layout, source, self._code_page)
        if fixed := [path for path, can_follow in sheets.items() if not can_follow]:
            raise Conflict(f"Moving it would break {display_path(fixed[0])}, and lose its tracks")
        return list(sheets)

    def _lyrics(self, source: str, target: str) -> list[Companion]:
        old_stem, new_stem = source.rpartition(".")[0], target.rpartition(".")[0]
        lyrics = next(filter(os.path.isfile, self._listings.like(f"{old_stem}.lrc")), None)
        there = next(iter(self._listings.like(f"{new_stem}.lrc")), None)
        if lyrics is None or lyrics in self._listings.like(f"{new_stem}.lrc"):
            return []  # lyrics are found in any letter case
        if there and not self._is_copy(there, of=lyrics):
            raise Conflict(f"{display_path(there)} is taken by other lyrics")
        namesakes = [path for each in AUDIO for path in self._listings.like(f"{old_stem}.{each}")]
        shared = namesakes != [source] or os.path.islink(lyrics)
        return [Companion(lyrics, there or f"{new_stem}.lrc", shared)]

    def _cover(self, root: str, source: str, target: str, album: str) -> list[Companion]:
        old, new = os.path.dirname(source), os.path.dirname(target)
        cover, there = self._cover_of(root, old, album), self._cover_of(root, new, album)
        if cover is None or cover == there:
            return []
        # Songs that are there already keep their own cover, or their lack of one.
        if not self._is_copy(there, of=cover) if there else self._listings[new].songs:
            return []
        is_last = os.path.dirname(cover) == old and len(self._listings[old].songs) == 1
        shared = not is_last or os.path.islink(cover) or _has_discs(root, old)
        return [Companion(cover, there or os.path.join(new, os.path.basename(cover)), shared)]

    def _artist_picture(
        self, root: str, source: str, target: str, pictured: Pictured
    ) -> list[Companion]:
        old, folder = pictured.folder, os.path.dirname(target)
        picture = self._listings[old].artist_picture
        if not picture or not is_within(source, old) or is_within(target, old):
            return []
        named = _folder_named(safe_name(pictured.artist), root, folder)
        there = self._listings[new := named or folder].artist_picture
        if there and not self._is_copy(there, of=picture):
            return []
        if not (there or named) and (new == root or self._listings[new].songs):
            return []  # among the songs of others, it could pass for their artist's
        shared = os.path.islink(picture) or self._listings.has_several_songs(old)
        return [Companion(picture, there or os.path.join(new, os.path.basename(picture)), shared)]

    def _cover_of(self, root: str, folder: str, album: str) -> str | None:
        folders = [folder, whole := album_folder(root, folder)]
        if whole != root and is_within_album(whole, album):
            folders.append(os.path.dirname(whole))
        return next(filter(None, (self._listings[each].cover for each in folders)), None)

    def _is_copy(self, path: str, of: str) -> bool:
        return disk.same_content(path if os.path.exists(path) else self._origins.get(path, ""), of)


def _check_spelling(relative_path: str, extension: str) -> None:
    path = PurePath(relative_path)
    if path.anchor or ".." in path.parts:
        raise Invalid("The target must be a relative path within the music folder, without ..")
    try:
        longest = max((len(os.fsencode(part)) for part in path.parts), default=0)
    except UnicodeError:
        raise Invalid("The target is not valid text") from None
    if any(character < " " for character in relative_path):
        raise Invalid("The target has a control character")
    if longest > LONGEST_NAME:
        raise Invalid(f"The target has a name of more than {LONGEST_NAME} bytes")
    if path.suffix.lower() != f".{extension}":
        raise Invalid(f"The target must be a file name that ends in .{extension}")


def _as_on_disk(root: str, relative_path: str) -> str:
    """Spell the folders as scans will: where case is ignored, `ABBA` may already be `Abba`."""
    *folders, file_name = PurePath(relative_path).parts
    path = root
    for name in folders:
        if os.path.isdir(os.path.join(path, name)) and name not in (names := names_in(path)):
            name = next((each for each in names if comparable(each) == comparable(name)), name)
        path = os.path.join(path, name)
    return os.path.join(path, file_name)


def _folder_named(name: str, root: str, folder: str) -> str | None:
    """The highest folder of that name on the way from the music folder to this one."""
    for part in PurePath(folder).relative_to(root).parts:
        root = os.path.join(root, part)
        if same_name(display_path(part), name):
            return root
    return None


def _has_discs(root: str, folder: str) -> bool:
    children = (os.path.join(folder, name) for name in names_in(folder))
    return any(os.path.isdir(each) and album_folder(root, each) == folder for each in children)
