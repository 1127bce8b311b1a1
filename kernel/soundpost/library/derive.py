"""Working out a song from its copies and its owner's edits. Rows are dicts, with JSON decoded."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from soundpost.library.fields import FIELDS, NAME_SEPARATOR, fields_that_are
from soundpost.library.grouping import VARIOUS_ARTISTS, lead_artist
from soundpost.library.order import place_on_album
from soundpost.library.remote import LONGEST_DURATION
from soundpost.library.schema import SongRow
from soundpost.library.search import search_columns
from soundpost.library.sorting import folded_key, sort_key
from soundpost.library.values import Source
from soundpost.text import display_path, fold, split_names

Row = dict[str, Any]
LOSSLESS = frozenset("alac ape dsd flac mlp pcm tak truehd tta wavpack wmalossless".split())
SAID_OF_LYRICS = ("lyric_source", "lyric_url")

_IN_COLUMNS = {name: FIELDS[name].blank for name in FIELDS if name in SongRow._meta.fields}
_SEVERAL = frozenset(field.name for field in fields_that_are("several"))
_SEARCHED = frozenset(field.name for field in fields_that_are("searched")) - {"title"}


def quality(copy: Mapping[str, Any]) -> tuple[object, ...]:
    """Sorts the better audio first."""
    is_lossy = copy["codec"] not in LOSSLESS
    return bool(copy["damage"]), is_lossy, -copy["bit_rate"], -copy["sample_rate"], copy["id"]


def preference(copy: Mapping[str, Any]) -> tuple[object, ...]:
    """Sorts a song's copies in the order in which they are tried."""
    return (
        copy["status"] == "rejected",
        bool(copy["missing"]),
        bool(copy["damage"]),
        copy["relative_path"] is None,
        not copy["pinned"],
        copy["status"] == "own",  # a substitute is there only because its own have failed
        bool(copy["failed"]),
        quality(copy),
    )


def is_book_file(path: str) -> bool:
    """Whether a file is an audiobook wherever it lies."""
    return path[-4:].lower() == ".m4b"


def complete_copy(copy: Row) -> Row:
    if copy["relative_path"] is not None:
        copy["file_path"] = display_path(os.path.join(copy["root"], copy["relative_path"]))
        copy["short_path"] = copy["file_path"].removeprefix(_above(copy["root"]))
    elif copy["plugin"] or copy["url"]:
        copy["digest"] = digest_of(copy)
    return copy


@lru_cache(maxsize=64)
def _above(root: bytes) -> str:
    return display_path(os.path.dirname(root)).rstrip(os.sep)


def digest_of(copy: Mapping[str, Any]) -> str:
    plugin, key, data, url = (
        copy.get(n, "") for n in ("plugin", "dedup_key", "source_data", "url")
    )
    return Source(plugin=plugin, key=key, source_data=data, url=url).digest


def known(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value != FIELDS[name].blank}


def tidied(fields: dict[str, Any]) -> dict[str, Any]:
    for name in _SEVERAL.intersection(fields):
        if ";" in fields[name]:
            fields[name] = NAME_SEPARATOR.join(split_names(fields[name]))
    return fields


def said_of(song: Row) -> dict[str, Any]:
    """Every field that the song shows."""
    return {name: song[name] for name in _IN_COLUMNS} | dict(song["tags"])


def complete_song(song: Row, copies: Sequence[Row]) -> Row:
    """Fill in all that follows from `lead_id`, `edits`, `fetched_cover` and the copies."""
    ranked = sorted(copies, key=preference) if len(copies) > 1 else copies
    own = [copy for copy in ranked if copy["status"] == "own"]
    origin = own[0]
    best = origin if origin["missing"] else ranked[0]  # no substitute outlasts a deleted file
    lead = next((copy for copy in own if copy["id"] == song["lead_id"]), origin)
    if lead is not origin:
        own = [lead, *own]

    edits, said = song["edits"], dict(lead["fields"])
    for copy in own[::-1] if len(own) > 1 else ():  # what the lead lacks, another may have
        if "lyric_source" in copy["fields"]:
            said |= {name: copy["fields"].get(name, "") for name in SAID_OF_LYRICS}
        if "cover_url" in copy["fields"]:
            said["cover_url"] = copy["fields"]["cover_url"]
    for copy in ranked if len(ranked) > 1 else ():  # any may play, so a limit must know of each
        if copy["status"] != "rejected" and copy["fields"].get("explicit") == "explicit":
            said["explicit"] = "explicit"
    if edits or len(own) > 1:
        said = known(said | {name: edits[name] for name in edits if name in FIELDS})

    if said.get("cover_url", "") != song.get("cover_url", said.get("cover_url", "")):
        song["fetched_cover"] = ""
    pictures = (copy["embedded_cover"] or copy["folder_cover"] for copy in own)
    if is_book_file(lead["file_path"]):  # without an album, it is a book by itself
        said = {"album": said.get("title", ""), **said, "kind": "audiobook"}
    others = [said[name] for name in sorted(_SEARCHED.intersection(said))]
    found_by = (
        search_columns("") if best["missing"] else search_columns(said.get("title", ""), others)
    )
    path = os.path.join(lead["root"], lead["relative_path"] or b"")
    song["place"] = place_on_album(said, path[len(lead["folder"]) :] or said.get("source_file", ""))
    for name, blank in _IN_COLUMNS.items():
        song[name] = said.pop(name, blank)
    is_file = best["relative_path"] is not None
    duration = (0 if is_file else origin["duration"] or lead["duration"]) or best["duration"]
    song.update(
        lead_id=lead["id"],
        copy_id=best["id"],
        origin_id=origin["id"],
        kind=song["kind"] or "music",
        type="radio" if song["kind"] == "radio" else "local" if is_file else "remote",
        missing=bool(best["missing"]),
        duration=duration if duration <= LONGEST_DURATION else 0.0,  # a damaged file may say any
        modified_ns=origin["modified_ns"],
        cover=edits.get("cover", next(filter(None, pictures), song["fetched_cover"])),
        folder_cover=lead["folder_cover"],
        has_lyric_file=any(copy["has_lyric_file"] for copy in own),
        sort_title=folded_key(song["title"]),
        sort_artist=folded_key(song["artist"]),
        sort_album=folded_key(song["album"]),
        order_title=sort_key(song["title"], said.get("title_sort", "")),
        order_album=sort_key(song["album"], said.get("album_sort", "")),
        order_genre=folded_key(song["genre"]),
        first_year=said.get("original_year") or song["year"],
        **found_by,
        tags=said,
    )
    if "order_artist" not in song:  # from then on, `rows.index` keeps it in step with the artist's
        song["order_artist"] = sort_key(song["artist"], said.get("artist_sort", ""))
    song["folder"] = lead["folder"] or _stand_in_folder(song, lead["plugin"])
    if not song["folder"]:
        song["album_id"] = None
    return song


def _stand_in_folder(song: Row, plugin: str) -> bytes:
    """A remote song's album lives in the folder that its source names, or else one of its tags."""
    if song["kind"] == "radio" or not song["sort_album"]:
        return b""
    if folder := song["tags"].get("source_folder"):
        return f"remote:{plugin}:{folder[-500:]}".encode()
    artist = VARIOUS_ARTISTS if song["compilation"] else lead_artist(song["artist"])
    owner = fold(song["album_artist"] or artist)
    return f"remote:{owner[:200]}/{song['sort_album'][:200]}".encode()
