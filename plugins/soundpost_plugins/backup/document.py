"""The backup file: what plugins put in it, and putting that back."""

import asyncio
import collections
import json
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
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
    structure,
    timestamp,
)
from soundpost.library import Viewer
from soundpost_plugins.backup import users, writing
from soundpost_plugins.backup.api import backup_part, lazy_entries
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
    with ExitStack() as on_failure:
        try:
            file = on_failure.enter_context(tempfile.TemporaryFile(dir=ctx.server_dir))
            await ctx.store.read(read, slow=True)
        except OSError as error:
            raise Unavailable(f"The backup cannot be written: {error.strerror}") from None
        on_failure.pop_all()
    return file, len(songs.masked)


async def restore(ctx: Context[NoSettings], content: bytes) -> Report:
    document, parts = await in_thread(_parsed, content), await _parts(ctx)
    entries = structure(document.get("users") or [], list[dict[str, Any]], "users")
    sections = [document, *entries[1:]]
    given = [
        (index, part)
        for part in parts
        for index, section in enumerate(sections if part.personal else [document])
        if section.get(part.key) is not None
    ]

    def write(writer: UserWriter) -> Report:
        names, created = users.find_or_add(writer, entries)
        roles = {user.id: user.role for user in writer.all()}
        viewers, songs = [Viewer(id, role=roles[id]) for id in names], Songs(names)
        counts = collections.Counter(playlists_created=0, playlists_merged=0, songs_skipped=0)
        for index, part in given:
            songs.turn_to(viewers[index])
            with _blaming(index):
                counts.update(part.restore(sections[index][part.key], songs))
        for index, section in enumerate(sections):
            songs.turn_to(viewers[index])
            with _blaming(index):
                songs.find(structure(section.get("songs") or [], list[Any], "songs"))
        counts.update(songs.counts, songs_without_password=songs.without_password())
        counts.update({"users_created": created} if created else {})
        keys = [*document, *(key for entry in entries for key in entry if key not in users.KEYS)]
        taken = {*OWN_KEYS, *(part.key for part in parts)}
        ignored = {key.encode(errors="replace").decode(): None for key in keys if key not in taken}
        return Report(counts=dict(counts), unmatched=list(songs.unmatched), ignored=list(ignored))

    async def write_and_announce() -> Report:
        report = await ctx.users.change(write)
        for topic in {part.announce for _, part in given if part.announce}:
            await ctx.store.write(lambda: None, announce=topic)
        return report

    # A cancelled write still commits, so its watchers must still hear of it.
    return await asyncio.shield(write_and_announce())


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"users[{index}].{error}") if index else error from None


def _parsed(content: bytes) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except UnicodeDecodeError:
        raise Invalid("The backup is not UTF-8 text. Unpack it, or save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The backup is not valid JSON, or is cut short: {error}") from None
    if not isinstance(document, dict) or not {"version", "playlists"} <= document.keys():
        raise Invalid("This is not a backup: it must be an object with version and playlists")
    if (version := structure(document["version"], int, "version")) != VERSION:
        raise Invalid(f"The backup has version {version}, and this release reads {VERSION}")
    if "listening" not in document and document.get("subsonic") is not None:
        _separate_listening(document)
    return document


def _separate_listening(document: dict[str, Any]) -> None:
    """In older files, the `subsonic` part also has the marks and bookmarks of `listening`."""
    old = structure(document.pop("subsonic"), _OlderSubsonic, "subsonic")
    marks = [mark for mark in old.marks if not mark.get("directory")]
    if marks or old.bookmarks:
        document["listening"] = {"marks": marks, "bookmarks": old.bookmarks}
    if directories := [mark for mark in old.marks if mark.get("directory")]:
        document["subsonic"] = {"marks": directories}
