"""Navidrome's database, from version 0.55."""

import base64
import hashlib
import re
from array import array
from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter
from sqlite3 import Row
from sys import intern

from attrs import evolve

from soundpost import Invalid
from soundpost_plugins.exports.databases import Database, text_of
from soundpost_plugins.exports.times import iso_time
from soundpost_plugins.imports.api import (
    Export,
    Marks,
    Person,
    Release,
    SavedQueue,
    Track,
    TrackList,
)

TABLES = {"media_file", "annotation", "user"}
DEFAULT_KEY = "just for obfuscation"
NONCE_SIZE = 12
GENERATED = "__NAVIDROME_AUTOGEN__"  # starts the password of a user whom a proxy signs in
SETTINGS = {
    "LastFMSessionKey": "lastfm.session_key",
    "ListenBrainzSessionKey": "listenbrainz.token",
}
_ISRC = re.compile(r'"isrc":\[\{[^{}]{0,100}?"value":"([\w-]+)"')


def read(database: Database, key: str) -> Export:
    if "missing" not in database.columns("media_file"):
        raise Invalid(
            "This database is from a Navidrome older than 0.55. Start a newer Navidrome on it "
            "once, let its scan finish, and import it then"
        )
    properties = database.pairs("property", "id value")
    secret = _secret(properties.get("PasswordsEncryptedKey", ""), key)
    folders = {str(id): path for id, path in database.rows("library", "id path")}
    export = Export(
        origin="Navidrome",
        identity=properties.get("InitialSetup", ""),
        artists=database.pairs("artist", "id name"),
        folders=folders,
        ids_answer=True,
        needs_key=secret is None,
    )
    left: Counter[str] = Counter()
    _read_library(database, export)
    people = _people(database, secret, folders, left)
    _read_marks(database, export, people, left)
    _read_history(database, export, people)
    _read_bookmarks(database, export, people)
    _read_playlists(database, export, people)
    for row in database.rows("playqueue", "user_id items current position updated_at"):
        if row["user_id"] in people:
            people[row["user_id"]] = evolve(people[row["user_id"]], queue=_queue(row, export))
    left["share links, whose addresses were Navidrome's own"] = database.count("share")
    left["scrobbles that Navidrome had yet to send"] = database.count("scrobble_buffer")
    left["filters of what is scrobbled, so all that is played here will be"] = sum(
        bool(rule) for (rule,) in database.rows("user", "scrobble_filter")
    )
    return evolve(export, people=list(people.values()), left=dict(+left))


def _secret(checksum: str, key: str) -> bytes | None:
    """There is a `checksum` only if the owner has set a key."""
    if checksum and not key:
        return None
    secret = hashlib.sha256((key if checksum else DEFAULT_KEY).encode(errors="replace")).digest()
    if checksum and hashlib.sha256(secret).hexdigest() != checksum:
        raise Invalid(
            "That is not the key of these passwords. Give Navidrome's PasswordEncryptionKey "
            "(ND_PASSWORDENCRYPTIONKEY), or give none to import everything else"
        )
    return secret


def _password(secret: bytes, stored: str) -> str:
    from cryptography.exceptions import InvalidTag  # large, and most starts never need it
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        sealed = base64.b64decode(stored)
        password = AESGCM(secret).decrypt(sealed[:NONCE_SIZE], sealed[NONCE_SIZE:], None).decode()
    except (InvalidTag, ValueError):
        return ""
    return "" if password.startswith(GENERATED) else password


def _read_library(database: Database, export: Export) -> None:
    for id, name, artist in database.rows("album", "id name album_artist"):
        export.albums[id] = Release(name=name, artist=artist)
    columns = "id library_id path title artist album album_artist album_id duration size"
    for row in database.rows("media_file", f"{columns} mbz_recording_id tags created_at"):
        id, folder = intern(row["id"]), export.folders.get(str(row["library_id"]), "")
        isrc = _ISRC.search(text_of(row["tags"]))
        export.tracks[id] = Track(
            title=row["title"],
            artist=_name(row["artist"], "[Unknown Artist]"),
            album=_name(row["album"], "[Unknown Album]"),
            album_artist=_name(row["album_artist"], "[Unknown Artist]"),
            duration=float(row["duration"] or 0),
            path=folder.rstrip("/\\") + "/" + row["path"],
            size=int(row["size"] or 0),
            isrc=isrc[1] if isrc else "",
            musicbrainz_id=row["mbz_recording_id"],
            added_at=iso_time(row["created_at"]),
        )
        if album := export.albums.get(row["album_id"]):
            album.tracks.append(id)
    for id, name, url, home in database.rows("radio", "id name stream_url home_page_url"):
        export.tracks[id] = Track(title=name, url=url, home_page=home, is_radio=True)


def _name(name: str, placeholder: str) -> str:
    return "" if name == placeholder else intern(name)


def _people(
    database: Database, secret: bytes | None, folders: dict[str, str], left: Counter[str]
) -> dict[str, Person]:
    allowed = defaultdict(set)
    for user, folder in database.rows("user_library", "user_id library_id"):
        allowed[user].add(str(folder))
    people = {}
    for id, name, is_admin, stored in database.rows("user", "id user_name is_admin password"):
        # Before 0.58 there was one library, which was everyone's.
        sees_all = is_admin or "user_library" not in database.tables or allowed[id] >= {*folders}
        password = _password(secret, stored) if secret else ""
        left["passwords that are unreadable, or were never chosen"] += bool(secret and not password)
        people[id] = Person(
            name=name,
            role="administrator" if is_admin else "member",
            password=password,
            folders=None if sees_all else sorted(allowed[id] & {*folders}),
        )
    for user, name, value in database.rows("user_props", "user_id key value"):
        if user in people and name in SETTINGS and value:
            people[user].settings[SETTINGS[name]] = value
    return people


def _read_marks(
    database: Database, export: Export, people: dict[str, Person], left: Counter[str]
) -> None:
    columns = "user_id item_id item_type starred starred_at rating rated_at play_count play_date"
    for row in database.rows("annotation", columns):
        person, id, kind = people.get(row["user_id"]), intern(row["item_id"]), row["item_type"]
        is_judged = row["starred"] or row["rating"]
        # The plays of an album or an artist are only those of its songs over again.
        is_played = kind == "media_file" and (row["play_count"] or row["play_date"])
        if not person or not (is_judged or is_played):
            continue
        marks = Marks(
            starred=bool(row["starred"]),
            starred_at=iso_time(row["starred_at"]) if row["starred"] else None,
            rating=int(row["rating"] or 0),
            rated_at=iso_time(row["rated_at"]) if row["rating"] else None,
            play_count=int(row["play_count"] or 0) if is_played else 0,
            played_at=iso_time(row["play_date"]) if is_played else None,
        )
        if kind in ("media_file", "radio") and id in export.tracks:
            person.songs[id] = marks
        elif kind == "album" and id in export.albums:
            person.albums[id] = marks
        elif kind == "artist" and id in export.artists:
            person.artists[id] = marks
        elif kind == "playlist":
            left["stars and ratings of playlists, which are not imported"] += 1
        else:
            left["marks on things that Navidrome itself no longer has"] += 1


def _read_history(database: Database, export: Export, people: dict[str, Person]) -> None:
    columns = "user_id media_file_id submission_time"
    plays = database.rows("scrobbles", columns, order="1, 2, 3")
    for (user, id), rows in groupby(plays, itemgetter(0, 1)):
        if user in people and id in export.tracks:
            marks = people[user].songs.get(id, Marks())
            times = array("d", [float(row[2]) for row in rows])  # half the memory of a tuple
            count = max(marks.play_count, len(times))
            people[user].songs[intern(id)] = evolve(marks, history=times, play_count=count)


def _read_bookmarks(database: Database, export: Export, people: dict[str, Person]) -> None:
    columns = "user_id item_id position comment updated_at"
    for user, id, position, comment, time in database.rows("bookmark", columns):
        if user in people and id in export.tracks:
            people[user].songs[id] = evolve(
                people[user].songs.get(id, Marks()),
                position_ms=int(position or 0),
                comment=comment,
                bookmarked_at=iso_time(time),
            )


def _read_playlists(database: Database, export: Export, people: dict[str, Person]) -> None:
    entries = defaultdict(list)
    for playlist, id in database.rows("playlist_tracks", "playlist_id media_file_id", order="id"):
        if id in export.tracks:
            entries[playlist].append(intern(id))
    for row in database.rows("playlist", "id name comment owner_id public rules path sync"):
        if owner := people.get(row["owner_id"]):
            rules = text_of(row["rules"])
            playlist = TrackList(
                key=row["id"],
                name=row["name"],
                description=row["comment"],
                public=bool(row["public"]),
                tracks=entries[row["id"]],
                rules="" if rules == "null" else rules,
                path=row["path"] if row["sync"] else "",  # else it has gone its own way
            )
            owner.playlists.append(playlist)


def _queue(row: Row, export: Export) -> SavedQueue | None:
    ids, current = text_of(row["items"]).split(","), row["current"]
    if not isinstance(current, int):  # before 0.57 it was the song's id
        current = ids.index(current) if current in ids else 0
    kept = [id for id in ids if id in export.tracks]
    if not kept:
        return None
    is_there = 0 <= current < len(ids) and ids[current] in export.tracks
    return SavedQueue(
        tracks=kept,
        current=min(sum(id in export.tracks for id in ids[: max(current, 0)]), len(kept) - 1),
        position_ms=int(row["position"] or 0) if is_there else 0,
        changed_at=iso_time(row["updated_at"]) or 0,
    )
