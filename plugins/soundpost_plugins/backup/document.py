"""The backup file: what plugins put in it, and putting that back."""

import asyncio
import collections
import tempfile
import time
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import IO, Any

from attrs import Factory, frozen

from soundpost import (
    BackupPart,
    Context,
    Invalid,
    NoSettings,
    PluginError,
    Unavailable,
    User,
    UserWriter,
    in_thread,
    timestamp,
)
from soundpost.library import Viewer
from soundpost_plugins.backup import reading, users, writing
from soundpost_plugins.backup.api import backup_part, lazy_entries
from soundpost_plugins.backup.shapes import shaped
from soundpost_plugins.backup.songs import Songs
from soundpost_plugins.backup.writing import Fields
from soundpost_plugins.playlists.api import PLAYLISTS

VERSION = 1
OWN_KEYS = ("version", "exported_at", "songs", "users")
RESTORED_FIRST = ("auth", "playlists")  # the other parts may refer to these


@frozen(kw_only=True)
class Report:
    """`ignored` names the parts that no running plugin takes."""

    counts: dict[str, int]
    unmatched: list[str]
    ignored: list[str]


@frozen
class _OlderSubsonic:
    marks: list[dict[str, Any]] = Factory(list)
    bookmarks: list[Any] = Factory(list)


def file_name() -> str:
    return time.strftime("soundpost-backup-%Y%m%d.json")


async def _parts(ctx: Context[NoSettings]) -> list[BackupPart]:
    parts: dict[str, BackupPart] = {}
    for outcome in await ctx.hooks.each(backup_part):
        if outcome.error:
            raise outcome.error
        if part := outcome.value:
            if (
                part.key in parts
                or part.key in OWN_KEYS
                or (part.personal and part.key in users.KEYS)
            ):
                raise PluginError(f"{outcome.plugin}.backup_part: the key {part.key} is taken")
            parts[part.key] = part
    return sorted(parts.values(), key=lambda part: part.key not in RESTORED_FIRST)


@contextmanager
def _draft(ctx: Context[NoSettings]) -> Iterator[IO[bytes]]:
    """A nameless file in the data folder, which stays open unless the block fails."""
    try:
        with ExitStack() as on_failure:
            yield on_failure.enter_context(tempfile.TemporaryFile(dir=ctx.server_dir))
            on_failure.pop_all()
    except OSError as error:
        cause = error.strerror or error
        raise Unavailable(f"The backup cannot be written to the data folder: {cause}") from None


async def export(ctx: Context[NoSettings], *, with_secrets: bool) -> tuple[IO[bytes], int]:
    """Return a nameless file, for the caller to close, and how many addresses in it are masked."""
    ctx.services.get(PLAYLISTS)  # without these two, it would pass for a backup and not be one
    parts, first = await _parts(ctx), ctx.users.first_administrator
    if not any(part.key == "listening" for part in parts):
        raise Unavailable("A backup would lack ratings and plays. Switch on the plugin listening.")
    everyone = [first, *(user for user in ctx.users.all() if user.id != first.id)]
    entries = [
        users.describe(user, ctx.users.config(user.id).stored(with_secrets=with_secrets))
        for user in everyone
    ]

    songs = Songs({user.id: user.name for user in everyone}, with_secrets=with_secrets)

    def section(user: User) -> Iterator[tuple[str, Any]]:
        songs.turn_to(Viewer(user.id, role=user.role))
        for part in (part for part in parts if part.personal or user is first):
            if (value := part.export(songs, with_secrets)) is not None:
                yield part.key, value
        yield "songs", lazy_entries(songs, songs.others() if user is first else songs.played())

    def read() -> None:
        head = {"version": VERSION, "exported_at": timestamp(time.time())}
        pairs = zip(everyone[1:], entries[1:], strict=True)
        others = [Fields(chain(entry.items(), section(user))) for user, entry in pairs]
        tail = {"users": [entries[0], *others]}
        writing.write(file, Fields(chain(head.items(), section(first), tail.items())))
        file.write(b"\n")
        file.seek(0)

    # It is of one moment, so it is one read, which a slow client must not hold up.
    with _draft(ctx) as file:
        await ctx.store.read_all(read)
    return file, len(songs.masked)


async def restore(
    ctx: Context[NoSettings], content: AsyncIterable[bytes], bounds: reading.Bounds
) -> Report:
    """All of it is put in a nameless file first, so that a slow sender holds up no write."""

    async def merge_and_close(document: dict[str, Any]) -> Report:
        with file:
            return await _merge(ctx, document)

    with _draft(ctx) as file:
        async for piece in reading.as_utf8(content):
            await in_thread(file.write, piece)
            await ctx.store.lulls.wait()
        document = await in_thread(_opened, reading.Outline(file, bounds, ctx.store.lulls.block))
    # A cancelled write still goes on and commits, so its watchers must still hear of it.
    return await asyncio.shield(merge_and_close(document))


async def _merge(ctx: Context[NoSettings], document: dict[str, Any]) -> Report:
    parts, topics = await _parts(ctx), set[str]()

    def entries() -> Iterator[dict[str, Any]]:
        """They are read anew for each part, since together they may be most of the file."""
        for index, entry in enumerate(reading.items(document.get("users"), "users")):
            if (found := reading.members(entry, f"users[{index}]")) is None:
                raise Invalid(f"users[{index}] must be an object")
            yield found

    def sections(key: str, *, personal: bool) -> Iterator[tuple[int, Any]]:
        for index, section in enumerate(chain([document], islice(entries(), 1, None))):
            if section.get(key) is not None:
                yield index, section[key]
            if not personal:
                return

    def write(writer: UserWriter) -> Report:
        saved = shaped(document.get("users"), Iterable[users.SavedUser], "users")
        names, created = users.find_or_add(writer, list(saved))
        roles = {user.id: user.role for user in writer.all()}
        viewers, songs = [Viewer(id, role=roles[id]) for id in names], Songs(names)
        counts = collections.Counter(playlists_created=0, playlists_merged=0, songs_skipped=0)
        for part in parts:
            for index, value in sections(part.key, personal=part.personal):
                songs.turn_to(viewers[index])
                with _blaming(index):
                    counts.update(part.restore(shaped(value, part.shape, part.key), songs))
                topics.update([part.announce] if part.announce else [])
        for index, value in sections("songs", personal=True):
            songs.turn_to(viewers[index])
            with _blaming(index):
                songs.find(shaped(value, Iterable[Any], "songs"))
        counts.update(songs.counts, songs_without_password=songs.without_password())
        counts.update({"users_created": created} if created else {})
        keys = chain(document, (key for each in entries() for key in each if key not in users.KEYS))
        taken = {*OWN_KEYS, *(part.key for part in parts)}
        ignored = {key.encode(errors="replace").decode(): None for key in keys if key not in taken}
        return Report(counts=dict(counts), unmatched=list(songs.unmatched), ignored=list(ignored))

    report = await ctx.users.change(write)
    for topic in topics:
        await ctx.store.write(lambda: None, announce=topic)
    return report


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"users[{index}].{error}") if index else error from None


def _opened(outline: reading.Outline) -> dict[str, Any]:
    document = reading.members(outline.read(), "The backup")
    if document is None or not {"version", "playlists"} <= document.keys():
        raise Invalid("This is not a backup: it must be an object with version and playlists")
    if (version := shaped(document["version"], int, "version")) != VERSION:
        raise Invalid(f"The backup has version {version}, and this release reads {VERSION}")
    if "listening" not in document and document.get("subsonic") is not None:
        _separate_listening(document)
    return document


def _separate_listening(document: dict[str, Any]) -> None:
    """In older files, the `subsonic` part also has the marks and bookmarks of `listening`."""
    old = shaped(document.pop("subsonic"), _OlderSubsonic, "subsonic")
    marks = [mark for mark in old.marks if not mark.get("directory")]
    if marks or old.bookmarks:
        document["listening"] = {"marks": marks, "bookmarks": old.bookmarks}
    if directories := [mark for mark in old.marks if mark.get("directory")]:
        document["subsonic"] = {"marks": directories}
