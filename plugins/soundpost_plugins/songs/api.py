"""Songs, albums and artists as the API sends them, and what deleting asks of other plugins."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, Protocol

from attrs import evolve, field, fields_dict, frozen, make_class

from soundpost import (
    API,
    Album,
    Context,
    Description,
    Service,
    Services,
    Song,
    SongType,
    Source,
    library,
    timestamp,
    without_secrets,
)
from soundpost.library import ROLES, Artist, Credit, Viewer, artist_id, fields_that_are
from soundpost_plugins.metadata.api import METADATA
from soundpost_plugins.songs.damage import damage_of as damage_of
from soundpost_plugins.songs.files import file_identity as file_identity

_SENT = fields_that_are("sent")
_SentFields = make_class(
    "_SentFields",
    {
        each.name: field(
            default=each.blank, type=each.type | None if each.blank is None else each.type
        )
        for each in _SENT
    },
    frozen=True,
    kw_only=True,
    slots=True,
)


class Duplicates(Protocol):
    async def heirs(self, song_ids: Collection[int]) -> dict[int, int]:
        """For songs that are about to be deleted, the best duplicate that stays."""


DUPLICATES = Service[Duplicates]("duplicates", "fingerprint")


@frozen
class Deleted:
    deleted: int


def read_limit(text: str, default: int, most: int) -> int:
    """As with paging, players count on getting the default for a limit that makes no sense."""
    try:
        limit = int(text)
    except ValueError:
        return default
    return min(limit, most) if limit > 0 else default


@frozen(kw_only=True)
class SourceJson:
    plugin_entry_path: str = ""
    source_data: str = ""
    dedup_key: str = ""
    source_url: str = ""

    @classmethod
    def of(cls, source: Source) -> "SourceJson":
        return cls(
            plugin_entry_path=source.plugin,
            source_data=without_secrets(source.source_data),
            dedup_key=without_secrets(source.key),
            source_url=without_secrets(source.url),
        )


@frozen
class CreditJson:
    """`part` is a performer's instrument or voice."""

    role: str
    name: str
    artist_id: int
    part: str = ""

    @classmethod
    def of(cls, credit: Credit) -> "CreditJson":
        return cls(credit.role, credit.name, artist_id(credit.name), credit.part)


@frozen(kw_only=True)
class SongJson(_SentFields):  # type: ignore[valid-type, misc]
    """A song as players get it. URLs are relative to the server's base URL.

    A field is left out while it has its default. Besides these, it has each field that the
    table of fields marks as sent. While a substitute is in use, the plugin fields are its own, and
    `origin` holds the song's.
    """

    id: int
    type: SongType
    title: str
    artist: str
    artists: list[str]
    album: str
    year: int
    genre: str
    duration: float
    file_path: str
    url: str
    cover_url: str
    file_size: int
    format: str
    bit_rate: int
    sample_rate: int
    is_live: bool
    is_video: bool
    added_at: datetime
    updated_at: datetime
    album_id: int | None = None
    track: str = ""
    credits: list[CreditJson] | None = None
    codec: str = ""
    bit_depth: int = 0
    channels: int = 0
    starred_at: datetime | None = None
    rating: int = 0
    play_count: int = 0
    played_at: datetime | None = None
    position: float | None = None
    lyric_url: str = ""
    lyric_remote_url: str = ""
    source_url: str = ""
    source_cover_url: str = ""
    plugin_entry_path: str = ""
    source_data: str = ""
    dedup_key: str = ""
    origin: SourceJson | None = None
    pinned: bool = False
    file_modified_at: datetime | None = None

    @classmethod
    def all(cls, songs: Iterable[Song], services: Services) -> "list[SongJson]":
        return [cls.of(song, services) for song in songs]

    @classmethod
    def listed(cls, ids: Sequence[int], viewer: Viewer, ctx: Context[Any]) -> "Iterable[SongJson]":
        """Any number of songs for a reply. Call it inside a read."""
        load = library.songs(viewer).load
        return ctx.store.in_pieces(ids, lambda some: cls.all(load(some), ctx.services))

    @classmethod
    def of(cls, song: Song, services: Services) -> "SongJson":
        """It also links to what a metadata provider may yet find."""
        address = f"{API}/songs/{song.id}"
        if song.sees and song.substitute_plugin:  # it may come from what the limits hide
            song = evolve(song, substitute_plugin="", substitute_key="", substitute_data="")
        told = _without_addresses(song) if song.discreet else song
        has_cover = bool(song.cover or song.cover_url)
        has_lyrics = song.lyric_source or song.has_lyric_file or song.type == "remote"
        if song.type != "radio" and (metadata := services.find(METADATA)):
            has_cover = has_cover or (song.album_id is not None and metadata.finds_covers)
            has_lyrics = has_lyrics or metadata.finds_lyrics
        total = f"/{song.track_total}" if song.track_total else ""
        return cls(
            **{name: getattr(song, name) for name in _AS_STORED},
            **{name: song.tags[name] for name in _FROM_FIELDS.intersection(song.tags)},
            credits=None if _ROLES.isdisjoint(song.tags) else [*map(CreditJson.of, song.credits)],
            starred_at=timestamp(song.starred_at) if song.starred_at else None,
            played_at=timestamp(song.played_at) if song.played_at else None,
            position=None if song.position_ms is None else song.position_ms / 1000,
            url=f"{address}/play.m3u8" if song.is_hls else f"{address}/play",
            cover_url=f"{address}/cover?v={int(song.updated_at)}" if has_cover else "",
            lyric_url=f"{address}/lyric" if has_lyrics else "",
            track=f"{song.track}{total}" if song.track else "",
            lyric_remote_url=without_secrets(told.lyric_url),
            source_url=without_secrets(told.url),
            source_cover_url=without_secrets(told.cover_url),
            plugin_entry_path="" if song.hides_origin else song.substitute_plugin or song.plugin,
            source_data=without_secrets(told.substitute_data or told.source_data),
            dedup_key=without_secrets(
                told.substitute_key if song.substitute_plugin else told.dedup_key
            ),
            origin=SourceJson.of(told.origin) if song.substitute_plugin else None,
            added_at=timestamp(song.added_at),
            updated_at=timestamp(song.updated_at),
            file_modified_at=timestamp(song.modified_ns / 1e9) if song.modified_ns else None,
        )


def _without_addresses(song: Song) -> Song:
    found = {name: "" for name in _ADDRESSES if getattr(song, name)}
    return evolve(song, **found) if found else song  # type: ignore[arg-type]


_ADDRESSES = "url cover_url lyric_url source_data dedup_key substitute_data substitute_key".split()
_ROLES = frozenset(ROLES)
_FROM_FIELDS = {each.name for each in _SENT} - {"track"}  # that is sent with its total
_AS_STORED = """
    id type artists duration file_path file_size format bit_rate sample_rate album_id codec rating
    play_count pinned bit_depth channels""".split()
_AS_STORED += _FROM_FIELDS.intersection(fields_dict(Song))


AlbumGroup = Literal[
    "album",
    "ep",
    "single",
    "live",
    "compilation",
    "soundtrack",
    "remix",
    "demo",
    "other",
    "appears_on",
    "composed",
]
_SHARED = [*(each.name for each in fields_that_are("shared")), "explicit"]
_SharedFields = make_class(
    "_SharedFields", {n: field(default="", type=str) for n in _SHARED}, frozen=True, kw_only=True
)


@frozen(kw_only=True)
class AlbumJson(_SharedFields):  # type: ignore[valid-type, misc]
    """It also has the fields that its songs share, such as `date` and `label`, where known."""

    id: int
    name: str
    artist: str
    artist_id: int | None
    year: int
    genre: str
    cover_url: str
    compilation: bool
    song_count: int
    duration: float
    added_at: datetime
    kind: str = "music"
    starred_at: datetime | None = None
    rating: int = 0
    play_count: int = 0
    disc_subtitles: dict[str, str] | None = None
    credits: list[CreditJson] | None = None
    songs: Iterable[SongJson] | None = None
    description: Description | None = None
    group: AlbumGroup | None = None

    @classmethod
    def all(cls, albums: Iterable[Album], services: Services) -> "list[AlbumJson]":
        return [cls.of(album, services) for album in albums]

    @classmethod
    def of(cls, album: Album, services: Services) -> "AlbumJson":
        cover_url = f"/api/v1/albums/{album.id}/cover"
        if album.cover:
            cover_url += f"?v={album.cover[:12]}"
        elif "has_cover_url" not in album.tags and not (
            (metadata := services.find(METADATA)) and metadata.finds_covers
        ):
            cover_url = ""
        return cls(
            **{name: album.tags[name] for name in album.tags if name in _SHARED},
            disc_subtitles=album.tags.get("disc_subtitles"),
            id=album.id,
            name=album.name,
            artist=album.artist,
            artist_id=album.artist_id,
            year=album.year,
            genre=album.genre,
            cover_url=cover_url,
            compilation=album.compilation,
            kind=album.kind,
            song_count=album.song_count,
            duration=album.duration,
            added_at=timestamp(album.added_at),
            starred_at=timestamp(album.starred_at) if album.starred_at else None,
            rating=album.rating,
            play_count=album.play_count,
        )


@frozen(kw_only=True)
class ArtistJson:
    id: int
    name: str
    cover_url: str
    album_count: int
    song_count: int
    starred_at: datetime | None = None
    rating: int = 0
    sort_as: str = ""
    roles: list[str] | None = None
    albums: Iterable[AlbumJson] | None = None

    @classmethod
    def of(cls, artist: Artist, services: Services, roles: list[str] | None = None) -> "ArtistJson":
        cover_url = f"{API}/artists/{artist.id}/cover"
        if artist.cover:
            cover_url += f"?v={artist.cover[:12]}"
        elif not ((metadata := services.find(METADATA)) and metadata.finds_pictures):
            cover_url = ""
        return cls(
            id=artist.id,
            name=artist.name,
            sort_as=artist.sort_as,
            roles=roles,
            cover_url=cover_url,
            album_count=artist.album_count,
            song_count=artist.song_count,
            starred_at=timestamp(artist.starred_at) if artist.starred_at else None,
            rating=artist.rating,
        )
