"""Storing each `artist.jpg`, and working out whose picture it is."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from peewee import TextField

from soundpost import (
    Context,
    Invalid,
    PathField,
    Table,
    TooLarge,
    display_path,
    in_thread,
    library,
    raw_rows,
    same_name,
)
from soundpost.library import name_digest
from soundpost_plugins.covers.api import COVERS, CoverStore
from soundpost_plugins.scanner.pictures import LARGEST_PICTURE
from soundpost_plugins.scanner.report import Report
from soundpost_plugins.scanner.settings import ScannerSettings
from soundpost_plugins.scanner.walk import Walk


class ArtistPictureRow(Table):
    folder = PathField(primary_key=True)
    signature = TextField()
    cover = TextField()  # blank if the file is no picture

    class Meta:
        table_name = "scanner_artist_picture"


async def update(ctx: Context[ScannerSettings], walk: Walk, report: Report, reimport: bool) -> None:
    """Bring the stored pictures in line with those that a finished walk has found."""
    if not (covers := ctx.services.find(COVERS)):
        return
    query = partial(ArtistPictureRow.select, ArtistPictureRow.folder, ArtistPictureRow.signature)
    known = {os.fsdecode(f): s for f, s in await ctx.store.read(lambda: raw_rows(query()))}
    for folder in filter(walk.covers, known.keys() - walk.artist_pictures.keys()):
        await ctx.store.write(partial(_save, covers, folder, "", b""))
        report.unannounced = True
    for folder, file in walk.artist_pictures.items():
        signature = f"{file.size} {file.modified_ns}"
        if (signature == known.get(folder) and not reimport) or file.size > LARGEST_PICTURE:
            continue
        try:
            image = await in_thread(Path(file.path).read_bytes)
        except OSError as error:
            report.warn(f"Cannot read {display_path(file.path)}: {error.strerror}", file.path)
            continue
        await ctx.store.write(partial(_save, covers, folder, signature, image))
        report.unannounced |= signature != known.get(folder)
    if known or walk.artist_pictures:
        owners = await ctx.store.read(_owners, slow=True)
        pictures = {id: [(row.cover, album) for row, album in own] for id, own in owners.items()}
        await ctx.store.write(lambda: library.picture_artists(pictures))


def _save(covers: CoverStore, folder: str, signature: str, image: bytes) -> None:
    """With no signature, forget the folder's picture."""
    name = ""
    with suppress(Invalid, TooLarge):
        name = covers.save(image) if image else ""
    covers.hold(f"artist picture:{name_digest(ascii(folder))}", name)
    ArtistPictureRow.discard(folder)
    if signature:
        ArtistPictureRow.create(folder=folder, signature=signature, cover=name)


def picture_folders() -> dict[int, str]:
    """The folder that holds each artist's picture, by their id. It runs in the store."""
    return {id: own[0][0].folder for id, own in _owners().items()}


def _owners() -> dict[int, list[tuple[ArtistPictureRow, int]]]:
    """A picture is of the artist after whom its folder is named, or else of the only one below it.

    Each comes with every album of theirs below it, and those that are highest up come first.
    """
    pictures = {row.folder: row for row in ArtistPictureRow.select() if row.cover}
    if not pictures:
        return {}
    below: dict[str, dict[int, str]] = defaultdict(dict)
    albums: dict[tuple[str, int], list[int]] = defaultdict(list)
    for album, path, id, name in library.albums().rows(["id", "folder", "artist_id", "artist"]):
        folder, last = os.fsdecode(path), ""
        while id and folder != last:
            if folder in pictures:
                below[folder][id] = name
                albums[folder, id].append(album)
            folder, last = os.path.dirname(folder), folder
    owners: dict[int, list[tuple[ArtistPictureRow, int]]] = defaultdict(list)
    for folder in sorted(below, key=lambda folder: (folder.count(os.sep), folder)):
        called = display_path(os.path.basename(folder))
        named = [id for id, name in below[folder].items() if same_name(name, called)]
        if len(ids := named or list(below[folder])) == 1:
            owners[ids[0]] += [(pictures[folder], album) for album in albums[folder, ids[0]]]
    return owners
