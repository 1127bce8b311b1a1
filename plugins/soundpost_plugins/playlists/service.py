"""What may be done to a playlist."""

import time
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from soundpost import (
    PIECE,
    Context,
    Forbidden,
    Invalid,
    NotFound,
    Page,
    Paging,
    checked_text,
    library,
)
from soundpost.library import Criterion, Viewer
from soundpost_plugins.covers.api import COVERS
from soundpost_plugins.playlists import (
    access,
    built_in,
    covers,
    entries,
    m3u,
    neighbours,
    preferences,
    repository,
)
from soundpost_plugins.playlists.api import LABELS_CHANGED, Neighbourhood, Playlist
from soundpost_plugins.playlists.covers import Cover
from soundpost_plugins.playlists.entries import Entries
from soundpost_plugins.playlists.ordering import Key, SortAction, numbered, sorted_by
from soundpost_plugins.playlists.repository import Details
from soundpost_plugins.playlists.settings import PlaylistSettings
from soundpost_plugins.playlists.smart import evaluation
from soundpost_plugins.playlists.smart.rules import Rules
from soundpost_plugins.playlists.tables import BUILT_IN, PlaylistRow
from soundpost_plugins.playlists.writing import Writer
from soundpost_plugins.songs.api import SongJson

T = TypeVar("T")
LONGEST_DESCRIPTION = 10_000
MISSING = ("id", "title", "artist", "album", "duration")


def checked_name(name: str, field: str = "name") -> str:
    return checked_text(unicodedata.normalize("NFC", name), field, required=True)


def checked_description(text: str, field: str = "description") -> str:
    if len(text) > LONGEST_DESCRIPTION:
        raise Invalid(f"{field} may have at most {LONGEST_DESCRIPTION} characters")
    return text.strip()


def checked_view(sort_by: str, sort_order: str) -> tuple[str, str]:
    """Players count on getting the default for an order that makes no sense."""
    return (
        sort_by if sort_by in entries.ORDERS else "position",
        "desc" if sort_order.lower() == "desc" else "asc",
    )


def _refuse_built_in(id: int, what: str) -> None:
    if id in BUILT_IN:
        raise Forbidden(f"A built-in playlist cannot be {what}")


class PlaylistService:
    def __init__(self, ctx: Context[PlaylistSettings]) -> None:
        self._ctx = ctx
        self._store = ctx.store
        self.labels_in_use: set[tuple[str, int | None]] = set()
        self._smart_ids: set[int] = set()  # only to choose the thread that reads one

    async def name_built_ins(self) -> None:
        if not await self._store.read(
            lambda: built_in.are_named(self._ctx.settings.favorites_names)
        ):
            await self._store.write(lambda: built_in.name_them(self._ctx.settings.favorites_names))
        if await self._store.read(built_in.made_by_players):
            await self._store.write(lambda: built_in.take_over(built_in.made_by_players()))

    async def recall_labels(self) -> None:
        """Kept in memory, so that listing songs costs nothing more while none is hidden."""
        self.labels_in_use = await self._store.read(repository.labels_in_use)
        self._smart_ids = await self._store.read(repository.smart_ids)

    def around(
        self, viewer: Viewer, weights: Mapping[int, float], reach: int, most: int
    ) -> list[Neighbourhood]:
        return neighbours.around(viewer, weights, reach, most)

    def songs_listed(self) -> Criterion:
        return repository.songs_listed()

    def songs_labelled(self, viewer: Viewer, labels: Collection[str]) -> Criterion | None:
        theirs = {label for label, user in self.labels_in_use if user in (None, viewer.user_id)}
        in_use = theirs.intersection(labels)
        return repository.songs_labelled(viewer, in_use) if in_use else None

    # Playlists

    async def all(self, viewer: Viewer, type: str) -> list[Playlist]:
        return list((await self.find(viewer, type, "", ["hidden"], Paging(limit=0))).items)

    async def owned(self, viewer: Viewer) -> list[tuple[Details, list[int]]]:
        def songs_in(id: int) -> list[int]:
            row = repository.get(viewer, id)
            if row.rules:
                return entries.page_of(viewer, row).items
            return entries.of(viewer, row).seen()

        def read() -> list[tuple[Details, list[int]]]:
            ids = [id for id in repository.matching(viewer, None, "", ()) if id not in BUILT_IN]
            found = repository.details(viewer, ids)
            return [(each, songs_in(each.id)) for each in found if each.user_id == viewer.user_id]

        return await self._store.read(read, slow=True)

    async def find(
        self,
        viewer: Viewer,
        type: str | None,
        keyword: str,
        without_labels: Collection[str],
        paging: Paging,
    ) -> Page[Details]:
        def read() -> Page[Details]:
            ids = repository.matching(viewer, type, keyword, without_labels)
            return Page(items=repository.details(viewer, ids[paging.window]), total=len(ids))

        return await self._store.read(read, slow=True)

    async def get(self, viewer: Viewer, id: int) -> Details:
        return await self._read(id, lambda: repository.details_of(viewer, id))

    async def _read(self, id: int, read: Callable[[], T], *, slow: bool = False) -> T:
        return await self._store.read(read, slow=slow or id in self._smart_ids)

    async def look_up(self, viewer: Viewer, name_or_id: str) -> Details:
        if row := await self._store.read(
            lambda: repository.named(viewer, checked_name(name_or_id))
        ):
            return await self.get(viewer, row.id)
        if name_or_id.isdecimal() and len(name_or_id) < 10:
            return await self.get(viewer, int(name_or_id))
        raise NotFound(f"There is no playlist named {name_or_id}; see `soundpost playlists list`")

    async def create(
        self,
        viewer: Viewer,
        name: str,
        song_ids: Sequence[int] = (),
        *,
        type: str = "normal",
        description: str = "",
        cover_url: str = "",
        hidden: bool = False,
        public: bool = False,
        contributor_ids: Collection[int] = (),
        rules: Rules | None = None,
    ) -> Details:
        if viewer.role == "guest":
            raise Forbidden("Only a member may keep playlists")
        name, description = checked_name(name), checked_description(description)
        values: dict[str, Any] = {
            "description": description,
            "cover_url": cover_url,
            "public": public,
        }
        if rules:
            if type != "normal":
                raise Invalid("A playlist of radios cannot have rules")
            values["rules"] = rules.checked().text
            draft = PlaylistRow(id=0, user=viewer.user_id, name=name, created_at=0, **values)
            await self._store.read(lambda: evaluation.check(draft), slow=True)

        def add() -> int:
            row = repository.create(viewer, name, type, **values)
            access.open_to(row, contributor_ids)
            preferences.change(viewer.user_id, {row.id: {"hidden": hidden}})
            entries.of(viewer, row).add(song_ids, repeats=True)
            return row.id

        return await self.get(viewer, await self._store.write(add, announce=LABELS_CHANGED))

    def writer(self, viewer: Viewer) -> Writer:
        return Writer(viewer)

    async def edit(
        self,
        viewer: Viewer,
        id: int,
        *,
        name: str | None = None,
        description: str | None = None,
        public: bool | None = None,
        contributor_ids: Collection[int] | None = None,
        cover: Cover | None = None,
        rules: Rules | None = None,
    ) -> None:
        given: dict[str, Any] = {
            "name": None if name is None else checked_name(name),
            "description": None if description is None else checked_description(description),
            "public": public,
            "rules": rules and rules.checked().text,
        }

        def check_rules() -> None:
            access.require(viewer, draft := repository.get(viewer, id), "edit")
            if not draft.rules:
                raise Invalid(f"{draft.name} is not a smart playlist. Make a new one for the rules")
            draft.rules = given["rules"]
            evaluation.check(draft)

        if rules:
            await self._store.read(check_rules, slow=True)

        def apply() -> None:
            row = repository.get(viewer, id)
            # Apps send back what they were given, also with a song for someone else's playlist.
            values = {k: v for k, v in given.items() if v not in (None, getattr(row, k))}
            if values or contributor_ids:
                _refuse_built_in(id, "renamed, described or shown to others")
            invited = set(contributor_ids or ()).difference(access.contributors_of([id])[id])
            if cover or invited or values not in ({}, {"public": False}):
                access.require(viewer, row, "edit")
            elif values or contributor_ids is not None:
                access.require_to_withdraw(viewer, row)
            repository.rename(viewer, row, values.pop("name", row.name))
            repository.change(row, **values)
            if contributor_ids is not None:
                access.open_to(row, contributor_ids)
            if cover:
                if not viewer.is_administrator:
                    _refuse_built_in(id, "given a cover, unless by an administrator")
                covers.put(self._ctx, row, cover)

        await self._store.write(apply)

    async def delete(self, viewer: Viewer, id: int) -> None:
        await self.delete_one(viewer, id, with_songs=False)

    async def delete_one(self, viewer: Viewer, id: int, *, with_songs: bool) -> int:
        """Return how many songs went with it."""
        _refuse_built_in(id, "deleted")
        await self._store.read(
            lambda: access.require_to_withdraw(viewer, repository.get(viewer, id))
        )
        return (await self.delete_many(viewer, [id], with_songs=with_songs))[1]

    async def delete_many(
        self, viewer: Viewer, ids: Collection[int], *, with_songs: bool
    ) -> tuple[int, int]:
        """Count the playlists deleted, and the remote songs and radios that only they had."""
        if with_songs and not viewer.is_administrator:
            raise Forbidden("Only an administrator may delete songs")
        shelf, everyone = self._ctx.services.find(COVERS), self._ctx.users.all()

        def remove() -> tuple[int, set[int]]:
            doomed = repository.among(set(ids).difference(BUILT_IN), access.kept_by(viewer))
            songs = entries.remote_songs(everyone, doomed) if with_songs else set()
            repository.delete(doomed)
            if shelf:
                for id in doomed:
                    shelf.hold(covers.holder(id), None)
            return len(doomed), entries.in_no_playlist(songs)

        deleted, orphans = await self._store.write(remove, announce=LABELS_CHANGED)
        return deleted, len(await self._ctx.songs.delete(orphans)) if orphans else 0

    async def reorder(self, viewer: Viewer, ids: Sequence[int]) -> None:
        if len(set(ids)) < len(ids):
            raise Invalid("playlist_ids names a playlist twice")

        def apply() -> None:
            if unknown := set(ids).difference(repository.seen_among(viewer, ids)):
                raise Invalid(f"playlist_ids: there is no playlist {min(unknown)}")
            preferences.reorder(viewer.user_id, ids)

        await self._store.write(apply)

    async def hide(self, viewer: Viewer, id: int, hidden: bool) -> None:
        if hidden and id in BUILT_IN:
            raise Invalid("A built-in playlist cannot be hidden")
        await self._prefer(viewer, id, hidden=hidden)

    async def pin(self, viewer: Viewer, id: int, pinned: bool) -> None:
        await self._prefer(viewer, id, pinned_at=time.time() if pinned else None)

    async def touch(self, viewer: Viewer, id: int) -> None:
        await self._prefer(viewer, id, last_played_at=time.time())

    async def set_view(self, viewer: Viewer, id: int, sort_by: str, sort_order: str) -> None:
        by, order = checked_view(sort_by, sort_order)
        await self._prefer(viewer, id, sort_by=by, sort_order=order)

    async def _prefer(self, viewer: Viewer, id: int, **values: Any) -> None:
        await self._store.write(
            lambda: preferences.change(viewer.user_id, {repository.get(viewer, id).id: values}),
            announce=LABELS_CHANGED if "hidden" in values else None,
        )

    # Their songs

    async def song_ids(self, viewer: Viewer, id: int) -> list[int]:
        return await self._read(
            id, lambda: entries.page_of(viewer, repository.get(viewer, id)).items
        )

    async def holding(self, viewer: Viewer, song_ids: Collection[int]) -> dict[int, list[Playlist]]:
        def read() -> dict[int, list[Playlist]]:
            places = entries.places_of(song_ids)
            seen = repository.seen_among(viewer, {id for _, id in places})
            known = {playlist.id: playlist for playlist in repository.details(viewer, seen)}
            found: dict[int, list[Playlist]] = {}
            for song, id in places:
                if id in known:
                    found.setdefault(song, []).append(known[id])
            return found

        return await self._store.read(read, slow=True)

    async def sorted_ids(self, viewer: Viewer, id: int, sort: str, order: str) -> list[int]:
        return await self._read(id, lambda: _page(viewer, id, "", sort, order, None).items)

    async def with_missing(self, viewer: Viewer, id: int) -> tuple[list[int], list[Any]]:
        """Its songs in order with the missing ones too, and the `MISSING` fields of those."""

        def read() -> tuple[list[int], list[Any]]:
            if not (row := repository.find(viewer, id)) or row.rules:
                return _page(viewer, id, "", "position", "asc", None).items, []
            own = entries.of(viewer, row)
            absent = set(ids := own.seen()).difference(own.present())
            return ids, library.songs(viewer).with_missing().rows_among("id", absent, MISSING)

        return await self._read(id, read)

    async def songs(
        self, viewer: Viewer, id: int, keyword: str, sort: str, order: str, paging: Paging
    ) -> tuple[Iterable[SongJson], int]:
        def read() -> tuple[Iterable[SongJson], int]:
            ids = _page(viewer, id, keyword, sort, order, paging)
            return SongJson.listed(ids.items, viewer, self._ctx), ids.total

        return await self._read(id, read, slow=not 0 < paging.limit <= PIECE)

    async def as_m3u(
        self, viewer: Viewer, id: int, folder: Path | None = None, *, with_secrets: bool
    ) -> m3u.Export:
        if with_secrets and not viewer.is_administrator:
            raise Forbidden("Only an administrator may export secrets")

        def render() -> m3u.Export:
            row = repository.get(viewer, id)
            ids = (
                entries.page_of(viewer, row).items
                if row.rules
                else entries.of(viewer, row).song_ids()
            )
            songs = self._store.in_pieces(ids, library.songs(viewer).with_missing().load)
            if viewer.is_administrator:
                return m3u.render(row.name, songs, folder, with_secrets=with_secrets)
            # Others learn neither where the music folders are, nor the addresses of sources.
            songs = (evolve(s, root=b"/") for s in songs if s.file_path or s.type == "radio")
            return m3u.render(row.name, songs, Path("/"))

        return await self._store.read(render, slow=True)

    async def _change_songs(self, viewer: Viewer, id: int, change: Callable[[Entries], T]) -> T:
        def apply() -> T:
            right = access.require(viewer, row := repository.get(viewer, id), "add")
            if row.rules:
                raise Forbidden(f"{row.name} is a smart playlist, so its rules choose its songs")
            return change(entries.of(viewer, row, as_contributor=right == "add"))

        return await self._store.write(apply)

    async def add(
        self,
        viewer: Viewer,
        id: int,
        song_ids: Sequence[int],
        *,
        repeats: bool = True,
        by: str = "",
    ) -> int:
        """`by` counts only if it names a contributor."""

        def add(own: Entries) -> int:
            names = {
                self._ctx.users.name_of(each): each for each in access.contributors_of([id])[id]
            }
            return own.add(song_ids, repeats=repeats, by=names.get(by))

        return await self._change_songs(viewer, id, add)

    async def remove(
        self, viewer: Viewer, id: int, named: Collection[tuple[int, int | None]]
    ) -> list[int | None]:
        if any(occurrence is not None and occurrence < 1 for _, occurrence in named):
            raise Invalid("occurrence must be 1 or more")
        gone = await self._change_songs(viewer, id, lambda own: own.remove(named))
        return [entry.added_by for entry in gone]

    async def replace(self, viewer: Viewer, id: int, song_ids: Sequence[int]) -> None:
        await self._change_songs(
            viewer, id, lambda own: own.replace(numbered(own.fitting(song_ids)))
        )

    async def reorder_songs(self, viewer: Viewer, id: int, song_ids: Sequence[int]) -> None:
        def reorder(own: Entries) -> None:
            merged, present = library.merged_ids(song_ids), own.present()
            wanted = [merged.get(song, song) for song in song_ids]
            if sorted(wanted) != sorted(present):
                raise Invalid(
                    f"song_ids must name the playlist's {len(present)} songs, "
                    "each as often as the playlist has it"
                )
            own.replace(numbered(wanted))

        await self._change_songs(viewer, id, reorder)

    async def sort_songs(self, viewer: Viewer, id: int, action: SortAction) -> None:
        await self._change_songs(
            viewer, id, lambda own: own.replace(sorted_by(action, own.titles()))
        )

    async def move_song(self, viewer: Viewer, id: int, moved: Key, after: Key | None) -> None:
        def move(own: Entries) -> None:
            keys, seen = list(own.every()), numbered(own.seen())
            key, before = _among(seen, moved), after and _among(seen, after)
            if key != before:
                keys.remove(key)
                keys.insert(keys.index(before) + 1 if before else 0, key)
                own.store(keys)

        await self._change_songs(viewer, id, move)


def _page(
    viewer: Viewer, id: int, keyword: str, sort: str, order: str, paging: Paging | None
) -> Page[int]:
    if not (row := repository.find(viewer, id)):
        return Page(items=[], total=0)
    sort, order = checked_view(sort, order)
    return entries.page_of(viewer, row, keyword, sort, order == "desc", paging)


def _id_now(song: int) -> int:
    return library.merged_ids([song]).get(song, song)


def _among(keys: Sequence[Key], given: Key) -> Key:
    if (key := Key(_id_now(given.song), given.occurrence)) not in keys:
        often = "" if key.occurrence == 1 else f" {key.occurrence} times"
        raise Invalid(f"Song {given.song} is not in the playlist{often}")
    return key
