"""The one way to change songs and copies, which keeps search, credits and albums in step."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from operator import itemgetter
from typing import Any, Self

from peewee import chunked

from soundpost.errors import Invalid, NotFound
from soundpost.library import (
    audiences,
    counting,
    listening,
    merging,
    query,
    revisions,
    rows,
    scopes,
)
from soundpost.library.credits import renamings
from soundpost.library.criteria import Where
from soundpost.library.derive import SAID_OF_LYRICS, Row, complete_song, digest_of, said_of, tidied
from soundpost.library.fields import FIELDS, with_dependents
from soundpost.library.grouping import Track
from soundpost.library.marking import change_marks, drop_marks, marks, owner
from soundpost.library.regrouping import group_unsaved, regroup
from soundpost.library.schema import (
    AliasRow,
    CopyLyricsRow,
    CopyRow,
    CreditRow,
    EditedLyricsRow,
    SongRow,
    TagRow,
)
from soundpost.library.siblings import Place, places_in
from soundpost.library.values import Song
from soundpost.tables import Counter, sql_rows_in

Values = Mapping[str, Any]
_place = itemgetter("folder", "sort_album")
_for_its_album = itemgetter("missing", *Track._fields)


class Writer:
    """Use it as a context manager inside `store.write`. Albums are regrouped when it ends.

    A copy's values are its columns (paths as bytes), the fields that it says, and `lyrics`.
    """

    def __init__(self) -> None:
        self.changed = False
        self.deleted: list[Song] = []
        self.merged: list[list[Song]] = []
        self.removed_copies: set[int] = set()
        self._merged_albums: dict[int, int] = {}
        self._renamings: list[tuple[str, str]] = []  # of an artist, on one song each
        self._places: set[Place] = set()  # whose albums will be regrouped
        self._thinned: set[int | None] = set()  # albums that lost songs, perhaps a folder's last
        self._touched: set[int] = set()
        self._now = time.time()
        self._ending = ExitStack()

    def __enter__(self) -> Self:
        self._ending.enter_context(counting.changing())
        self._ending.push(self._finish)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._ending.__exit__(*failure)

    def _finish(self, failure: type[BaseException] | None, *_details: object) -> None:
        if failure is None:
            places = {place for place in self._places if place[0]}
            albums = regroup(places, [id for id in self._thinned if id])
            merging.hand_on_album_marks(self._merged_albums)
            merging.hand_on_artist_marks(self._renamings)
            scopes.follow_songs(self._touched, albums)
            if self.changed or self._places or self._touched:
                revisions.advance(revisions.SONGS)

    def regroup(self, folders: Iterable[bytes]) -> None:
        """Have all the albums in these folders regrouped, though none of their songs changes."""
        self._places |= places_in(folders)

    def postpone(self, folders: Collection[bytes]) -> None:
        """Leave the albums in these folders as they are, for a later writer to `regroup`."""
        self._places = {place for place in self._places if place[0] not in folders}

    def add(self, copies: Sequence[Values]) -> list[int]:
        """Make a song of each copy, and return the ids that each pair shares."""
        counting.before_change("song", ids := _new_ids(len(copies)), are_new=True)
        made = [rows.new_copy(id, id, c, self._now) for id, c in zip(ids, copies, strict=True)]
        songs = [
            complete_song(rows.new_song(copy["id"], copy["added_at"]), [copy]) for copy in made
        ]
        rows.remember_credited(songs)  # before the albums, whose spelling of a name should win
        stale = {b"", *(folder for folder, _ in self._places)}
        albums = group_unsaved([song for song in songs if song["folder"] not in stale])
        for song in songs:
            if song["id"] in albums:
                song["album_id"] = albums[song["id"]]
            else:
                self._places.add(_place(song))
        self._touched.update(ids)
        rows.insert(SongRow, songs)
        rows.insert(CopyRow, made)
        rows.index(songs)
        _take_ratings({copy["id"]: copy["fields"].get("tag_rating") for copy in made})
        lyrics = {id: copy.get("lyrics") for id, copy in zip(ids, copies, strict=True)}
        rows.save_lyrics(CopyLyricsRow.copy, lyrics, are_new=True)
        self.changed |= bool(copies)
        return ids

    def upsert(self, copies: Sequence[Values], *, update: bool = True) -> list[int]:
        """Add remote songs and radios, or update the copies with their origins. Return song ids."""
        keys = [(copy.get("kind") == "radio", digest_of(copy)) for copy in copies]
        latest: dict[tuple[bool, str], dict[str, Any]] = defaultdict(dict)
        for key, copy in zip(keys, copies, strict=True):
            latest[key].update(copy)
        remote = query.copies().with_missing().where(Where("digest", "is_set"))
        own = remote.where(Where("status", "is", "own"))
        found = own.load(id for (id,) in own.rows_among("digest", {d for _, d in keys}, ["id"]))
        typed = {copy.get("url") for copy in copies}
        found.sort(key=lambda copy: copy.url in typed)  # a release may have stored two spellings
        known = {(copy.fields.get("kind") == "radio", copy.digest): copy for copy in found}
        for key in latest.keys() & known.keys():
            if not known[key].plugin:  # what is cached goes by the stored spelling
                latest[key]["url"] = known[key].url
        self.update_copies({copy.id: {"missing": False} for copy in found if copy.missing})
        if update:
            self.update_copies({known[key].id: latest[key] for key in latest if key in known})
        new = [key for key in latest if key not in known]
        ids = dict(zip(new, self.add([latest[key] for key in new]), strict=True))
        return [ids.get(key) or known[key].song_id for key in keys]

    def add_copy(self, song_id: int, values: Values) -> int:
        """Give a song a further copy, and return that copy's id."""
        [id] = _new_ids(1)
        counting.before_change("song", [song_id])
        rows.insert(CopyRow, [rows.new_copy(id, song_id, values, self._now)])
        rows.save_lyrics(CopyLyricsRow.copy, {id: values.get("lyrics")}, are_new=True)
        self._refresh({song_id: {}})
        return id

    def update_copies(self, changes: Mapping[int, Values]) -> None:
        """Change copies by id. Their songs follow, except in the fields that the owner has set."""
        for part in chunked(changes, 500):
            stored = rows.read(CopyRow, "id", part)
            pairs = [(old, rows.changed_copy(old, changes[old["id"]])) for old in stored]
            changed = [(old, new) for old, new in pairs if old != new]
            counting.before_change("song", (old["song_id"] for old, _ in changed))
            rows.update(CopyRow, changed)
            ids = {old["id"]: old["song_id"] for old in stored if "lyrics" in changes[old["id"]]}
            self._touched.update(ids.values())
            rows.save_lyrics(CopyLyricsRow.copy, {id: changes[id]["lyrics"] for id in ids})
            self._refresh({old["song_id"]: {} for old, _ in changed})
            unrated = (new for old, new in changed if "tag_rating" not in old["fields"])
            _take_ratings({new["song_id"]: new["fields"].get("tag_rating") for new in unrated})

    def remove_copies(self, ids: Collection[int]) -> None:
        """A song that is left with no copy of its own is deleted. No file is touched."""
        doomed = set(ids)
        songs = {copy["song_id"] for copy in rows.read(CopyRow, "id", doomed)}
        others = (copy for copy in rows.read(CopyRow, "song_id", songs) if copy["id"] not in doomed)
        staying = {copy["song_id"] for copy in others if copy["status"] == "own"}
        counting.before_change("song", songs)
        self.delete(songs - staying)
        rows.delete(CopyRow.id, doomed)
        self.removed_copies |= doomed
        self._refresh({id: {} for id in staying})

    def edit(self, changes: Mapping[int, Values]) -> dict[int, Values]:
        """Set fields, `cover` or `lyrics` as the owner. Only the owner changes those again.

        Return each song's changes along with what followed, such as the year of a new date.
        """
        edits, lyrics = {}, {}
        done: dict[int, Values] = {}
        for song in rows.read(SongRow, "id", changes):
            shown = {n: FIELDS[n].blank for n in FIELDS} | said_of(song) | {"cover": song["cover"]}
            given = done[song["id"]] = with_dependents(tidied(dict(changes[song["id"]])), shown)
            new = {n: value for n, value in given.items() if n != "lyrics" and value != shown[n]}
            if "lyrics" in given:
                lyrics[song["id"]] = given["lyrics"]
                new |= {name: given.get(name, shown[name]) for name in SAID_OF_LYRICS}
            if song["edits"] | new != song["edits"]:
                edits[song["id"]] = {"edits": song["edits"] | new}
        rows.save_lyrics(EditedLyricsRow.song, lyrics)
        self._touched.update(lyrics)
        self._refresh(edits)
        return done

    def forget_lyrics(self, ids: Collection[int]) -> None:
        """Drop the owner's lyrics, so that the songs have those of their copies again."""
        edits = {}
        for song in rows.read(SongRow, "id", ids):
            others = {n: value for n, value in song["edits"].items() if n not in SAID_OF_LYRICS}
            edits[song["id"]] = {"edits": others}
        rows.delete(EditedLyricsRow.song, edits)
        self._refresh(edits)

    def date(self, times: Mapping[int, float]) -> None:
        """Say when songs were added. Their albums follow."""
        SongRow.update_rows(["added_at"], [(at, id) for id, at in times.items()])
        albums = {id for (id,) in query.songs().rows_among("id", times, ["album_id"]) if id}
        first = "SELECT MIN(added_at) FROM song WHERE album_id = album.id AND NOT missing"
        sql_rows_in(f"UPDATE album SET added_at = ({first}) WHERE id IN ({{}})", albums)
        self._touched.update(times)

    def keep_for(self, users: Mapping[int, Collection[int] | None]) -> None:
        """Have each song exist for only those users' ids, or with None for everyone."""
        self._touched.update(changed := audiences.assign(users))
        albums = sql_rows_in("SELECT DISTINCT album_id FROM song WHERE id IN ({})", changed)
        self._thinned.update(id for (id,) in albums)

    def keep_fetched_cover(self, song_id: int, name: str) -> None:
        """Record the image that the song's `cover_url` gave."""
        self._refresh({song_id: {"fetched_cover": name}})

    def delete(self, ids: Iterable[int]) -> None:
        """Delete songs with all their copies, but no file. A merged song's id deletes nothing."""
        songs = {song["id"]: _place(song) for song in rows.read(SongRow, "id", ids)}
        self.deleted += (gone := query.songs().with_missing().load(songs))
        self._thinned.update(song.album_id for song in gone)
        self.removed_copies.update(copy["id"] for copy in rows.read(CopyRow, "song_id", songs))
        self._places.update(songs.values())
        counting.before_change("song", songs)
        rows.delete_songs(songs)
        drop_marks("song", songs)
        self.changed |= bool(songs)

    def merge(self, keep: int, ids: Iterable[int]) -> int:
        """Make songs one with the song `keep`, and return its id. Their own ids go on answering."""
        wanted = [keep, *ids]
        merged = query.merged_ids(wanted)
        wanted = list(dict.fromkeys(merged.get(id, id) for id in wanted))
        found = {song["id"]: song for song in rows.read(SongRow, "id", wanted)}
        if unknown := [id for id in wanted if id not in found]:
            raise NotFound(f"There is no song {unknown[0]}")
        kept, *others = (found[id] for id in wanted)
        if any((song["kind"] == "radio") != (kept["kind"] == "radio") for song in others):
            raise Invalid("A radio can be merged only with other radios")
        for song in others:
            self._places.update((_place(song), _place(kept)))
            self._thinned.add(song["album_id"])
            name, longer = sorted((song["sort_album"], kept["sort_album"]), key=len)
            if song["album_id"] and kept["album_id"] and longer.startswith(name):  # `X (Remaster)`
                self._merged_albums[song["album_id"]] = kept["album_id"]
        if others:
            counting.before_change("song", wanted)
            self.merged.append(query.songs().with_missing().load(wanted))
            self._refresh({kept["id"]: merging.absorb(kept, others)})
        return int(kept["id"])

    def lead_with(self, copy_id: int) -> None:
        """Have a song show the fields of this one of its own copies."""
        copies = rows.read(CopyRow, "id", [copy_id])
        self._refresh({copy["song_id"]: {"lead_id": copy_id} for copy in copies})

    def split(self, copy_id: int) -> int:
        """Make a copy a song of its own, and return that song's id.

        Marks, plays and edits stay with the song's id, and that with the copy that it began with.
        """
        if not (found := rows.read(CopyRow, "id", [copy_id])):
            raise NotFound(f"There is no copy {copy_id}")
        [copy], [song] = found, rows.read(SongRow, "id", [found[0]["song_id"]])
        own = [
            each for each in rows.read(CopyRow, "song_id", [song["id"]]) if each["status"] == "own"
        ]
        if copy not in own:
            raise Invalid(f"Copy {copy_id} is a substitute, and not one of the song's own")
        if len(own) == 1:
            raise Invalid(f"Copy {copy_id} is the only one of its song")
        first = song["id"] if any(each["id"] == song["id"] for each in own) else song["lead_id"]
        if copy_id != first or copy["missing"]:
            return self._part_from(song["id"], [copy])
        self._part_from(song["id"], [each for each in own if each != copy])
        return int(song["id"])

    def _part_from(self, song_id: int, copies: Sequence[Row]) -> int:
        """The copies get back the ids that they had before a merge, which apps may still hold."""
        merged = query.merged_ids(copy["id"] for copy in copies)
        old_ids = sorted(id for id in merged if merged[id] == song_id)
        id, *others = old_ids or _new_ids(1)
        counting.before_change("song", [song_id, id])
        listening.requeue(old_ids, song_id)
        rows.delete(AliasRow.id, old_ids)
        blank = rows.new_song(id, min(copy["added_at"] for copy in copies))
        song = complete_song(blank | {"updated_at": self._now}, copies)
        rows.insert(SongRow, [song])
        AliasRow.insert_rows(["id", "song_id"], [(other, id) for other in others])
        rows.index([song])
        rows.remember_credited([song])
        rows.update(CopyRow, [(copy, copy | {"song_id": id}) for copy in copies])
        audiences.assign({id: audiences.kept_for([song_id]).get(song_id)})
        self._places.add(_place(song))
        self._touched.add(id)
        self._refresh({song_id: {}})
        return id

    def _refresh(self, changes: Mapping[int, Row]) -> None:
        """Work songs out anew, after their copies or the given columns have changed."""
        self._touched.update(changes)
        counting.before_change("song", changes)
        for part in chunked(changes, 500):
            copies = defaultdict(list)
            for copy in rows.read(CopyRow, "song_id", part):
                copies[copy["song_id"]].append(copy)
            pairs, reindexed = [], []
            for old in rows.read(SongRow, "id", part):
                new = complete_song(old | changes[old["id"]], copies[old["id"]])
                # Cover URLs carry this time in whole seconds, and must change with the cover.
                has_new_cover = (new["cover"], new["cover_url"]) != (old["cover"], old["cover_url"])
                new["updated_at"] = max(self._now, old["updated_at"] + has_new_cover)
                if new != old:
                    pairs.append((old, new))
                if _indexed(new) != _indexed(old):
                    reindexed.append(new)
                    self._renamings += renamings(said_of(old), said_of(new))
                if _for_its_album(new) != _for_its_album(old):
                    self._places.update((_place(old), _place(new)))
                if new["album_id"] != old["album_id"]:
                    self._thinned.add(old["album_id"])
            rows.update(SongRow, pairs)
            for table in (TagRow, CreditRow):
                rows.delete(table.song, [song["id"] for song in reindexed])
            rows.index(reindexed)
            rows.remember_credited(reindexed)
            self.changed = True


def keep_for(users: Mapping[int, Collection[int] | None]) -> None:
    """`Writer.keep_for`, for a transaction that has no writer."""
    with Writer() as writer:
        writer.keep_for(users)


def _new_ids(count: int) -> list[int]:
    """They are never used twice."""
    last = Counter.advance("song.id", count) if count else 0
    return list(range(last - count + 1, last + 1))


def _take_ratings(stars: Mapping[int, int | None]) -> None:
    """A file's stars count once, when they are first read, and only if the owner has given none."""
    if rated := {id: rating for id, rating in stars.items() if rating}:
        own = marks(owner(), "song", rated)
        unrated = (id for id in rated if not (id in own and own[id].rating))
        change_marks(owner(), "song", {id: {"rating": rated[id]} for id in unrated})


def _indexed(song: Row) -> list[object]:
    said = said_of(song)
    return [song["missing"], *map(said.get, rows.INDEXED)]
