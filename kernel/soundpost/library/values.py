"""What the library holds, as plugins see it."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import urlsplit

from attrs import evolve, field, frozen

from soundpost.library.credits import Credit, credits_in, names_in
from soundpost.library.criteria import Criterion
from soundpost.library.fields import FIELDS

T = TypeVar("T")
SongType = Literal["local", "remote", "radio"]
SongKind = Literal["music", "episode", "audiobook", "radio"]
CopyStatus = Literal["own", "confirmed", "standing_in", "rejected"]
_SERVER = re.compile(r"^(https?)://([^/?#]*@)?([^/?#]*)/?", re.IGNORECASE)


def _in_one_spelling(server: re.Match[str]) -> str:
    """The letter case of a login, a path or a query matters."""
    scheme, login, host = server[1].lower(), server[2] or "", server[3].lower()
    return f"{scheme}://{login}{host.removesuffix(':443' if scheme == 'https' else ':80')}/"


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


@frozen(kw_only=True)
class Source:
    """Where a remote song's audio comes from: a plugin, with `source_data` as JSON, or a URL."""

    plugin: str = ""
    key: str = ""
    source_data: str = ""
    url: str = ""

    @property
    def digest(self) -> str:
        """The same for two mentions of one song in one source."""
        return self.audio_key if self.plugin else _digest(_SERVER.sub(_in_one_spelling, self.url))

    @property
    def audio_key(self) -> str:
        """Cached files are named by it, so it stays as it is from release to release."""
        return (
            _digest(self.plugin, self.key or self.source_data) if self.plugin else _digest(self.url)
        )


@frozen(kw_only=True)
class _Audio:
    """What a song takes from the copy that it plays from."""

    duration: float = 0.0
    format: str = ""
    codec: str = ""
    bit_rate: int = 0
    bit_depth: int = 0
    sample_rate: int = 0
    channels: int = 0
    file_size: int = 0
    missing: bool = False
    pinned: bool = False

    root: bytes = b""
    relative_path: bytes | None = None
    span_start: float | None = None
    span_end: float | None = None
    file_path: str = ""
    modified_ns: int = 0

    url: str = ""
    plugin: str = ""
    source_data: str = ""
    dedup_key: str = ""

    @property
    def path(self) -> Path | None:
        """The file to open. `file_path` is only its name as shown."""
        if self.relative_path is None:
            return None
        return Path(os.fsdecode(os.path.join(self.root, self.relative_path)))


def _file_key(audio: _Audio) -> str:
    span = () if audio.span_start is None else (audio.span_start, audio.span_end)
    return _digest(audio.relative_path, audio.file_size, audio.modified_ns, *span)


SOURCE_FIELDS = ("url", "plugin", "source_data", "dedup_key")
AUDIO_FIELDS = tuple(name for name in _Audio.__annotations__ if name not in SOURCE_FIELDS)


@frozen(kw_only=True)
class Copy(_Audio):
    """One way to get a song's audio: a file, a span of one in seconds, a URL or a source's key.

    `fields` is what it says about the song. `reason` says why a substitute was needed, `damage`
    what is wrong with a file, and `failed` that another copy had to play in its place.
    """

    id: int
    song_id: int
    status: CopyStatus
    fields: Mapping[str, Any] = field(hash=False)
    reason: str
    damage: str
    failed: bool
    is_link: bool
    digest: str
    added_at: float

    @property
    def source(self) -> Source:
        return Source(
            plugin=self.plugin, key=self.dedup_key, source_data=self.source_data, url=self.url
        )

    @property
    def audio_key(self) -> str:
        """The `audio_key` of its song while it is in use."""
        return _file_key(self) if self.path else self.source.audio_key

    @property
    def is_substitute(self) -> bool:
        return self.status in ("confirmed", "standing_in")


@frozen(kw_only=True)
class Song(_Audio):
    """A recording in its place on an album, filled in from the copy that it plays from.

    What is unknown is empty or 0, and times are seconds since the epoch. `artist` and `genre` join
    several names with `; `. `url`, `plugin`, `source_data` and `dedup_key` always hold a remote
    song's origin. The star, rating, plays and position are those of whoever asked for the song.
    """

    id: int
    type: SongType
    title: str
    kind: SongKind = "music"
    artist: str = ""
    album: str = ""
    album_id: int | None = None
    album_artist: str = ""
    track: int = 0
    track_total: int = 0
    disc: int = 0
    year: int = 0
    genre: str = ""
    language: str = ""
    style: str = ""
    compilation: bool = False
    isrc: str = ""
    musicbrainz_recording_id: str = ""
    musicbrainz_album_id: str = ""
    musicbrainz_artist_id: str = ""
    track_gain: float | None = None
    track_peak: float | None = None
    album_gain: float | None = None
    album_peak: float | None = None
    is_live: bool = False
    is_video: bool = False
    tags: Mapping[str, Any] = field(factory=dict, hash=False)
    """The known fields that have no attribute here."""
    edited: frozenset[str] = frozenset()
    """The fields that the owner set, which scans leave alone."""

    cover: str = ""
    cover_url: str = ""
    lyric_source: str = ""
    lyric_url: str = ""
    has_lyric_file: bool = False

    copy_id: int = 0
    substitute_plugin: str = ""
    substitute_key: str = ""
    substitute_data: str = ""

    starred_at: float | None = None
    rating: int = 0
    play_count: int = 0
    played_at: float | None = None
    position_ms: int | None = None
    discreet: bool = False
    """Whoever asked is not an administrator, and is told none of its addresses or keys."""
    hides_origin: bool = False
    """Its best copy is in a folder or a source that the limits of whoever asked leave out."""
    sees: Criterion | None = field(default=None, eq=False, repr=False)
    """Which songs exist for whoever asked. No other may stand in for this one."""
    added_at: float = 0.0
    updated_at: float = 0.0

    @property
    def artists(self) -> list[str]:
        return names_in({**self.tags, "artist": self.artist}, "artist")

    @property
    def credits(self) -> list[Credit]:
        """Everyone who took part, the artists first."""
        return credits_in({**self.tags, "artist": self.artist})

    @property
    def is_hls(self) -> bool:
        """Whether it is a radio whose address is a playlist, which the player has to follow."""
        return self.type == "radio" and urlsplit(self.url).path.lower().endswith((".m3u8", ".m3u"))

    @property
    def origin(self) -> Source:
        """The source that the song was added from."""
        return Source(
            plugin=self.plugin, key=self.dedup_key, source_data=self.source_data, url=self.url
        )

    @property
    def substitute(self) -> Source | None:
        """The source that stands in for the origin."""
        if not self.substitute_plugin:
            return None
        return Source(
            plugin=self.substitute_plugin, key=self.substitute_key, source_data=self.substitute_data
        )

    @property
    def audio_key(self) -> str:
        """Changes when the audio does: with the source in use, or with a local song's file."""
        if self.type == "local":
            return _file_key(self)
        return (self.substitute or self.origin).audio_key

    def value_of(self, field: str) -> Any:
        """Any field of the table of fields, by its name."""
        return getattr(self, field, self.tags.get(field, FIELDS[field].blank))

    def playing_from(self, copy: Copy) -> "Song":
        """The song as it would be with that copy in use."""
        is_own = copy.status == "own"
        names = AUDIO_FIELDS + SOURCE_FIELDS * is_own
        values = {name: getattr(copy, name) for name in names}
        values["duration"] = (0.0 if is_own else self.duration) or copy.duration
        stand_in = Source() if is_own else copy.source
        return evolve(
            self,
            **values,
            type="radio" if self.kind == "radio" else "local" if copy.path else "remote",
            copy_id=copy.id,
            substitute_plugin=stand_in.plugin,
            substitute_key=stand_in.key,
            substitute_data=stand_in.source_data,
        )


@frozen(kw_only=True)
class Album:
    id: int
    name: str
    artist: str
    artist_id: int | None
    year: int
    genre: str
    cover: str
    compilation: bool
    song_count: int
    duration: float
    added_at: float
    kind: SongKind = "music"
    tags: Mapping[str, Any] = field(factory=dict, hash=False)
    """The fields that its songs share, and any `explicit`, `artist_names` and `disc_subtitles`."""
    starred_at: float | None = None
    rating: int = 0
    play_count: int = 0
    played_at: float | None = None


@frozen(kw_only=True)
class Artist:
    """Anyone credited on a song or an album. `album_count` includes guest appearances."""

    id: int
    name: str
    album_count: int
    song_count: int
    cover: str = ""
    sort_as: str = ""
    starred_at: float | None = None
    rating: int = 0


@frozen(kw_only=True)
class Lyrics:
    """LRC or plain text, with its translated, romanised and word-timed forms if there are any."""

    lyric: str
    tlyric: str = ""
    rlyric: str = ""
    lxlyric: str = ""


@frozen(kw_only=True)
class Paging:
    """A window on a list. A `limit` of 0 or less means all of it, up to 100,000 items."""

    limit: int = 20
    offset: int = 0

    @property
    def window(self) -> slice:
        start = min(max(self.offset, 0), 2**62)
        return slice(start, start + (self.limit if 0 < self.limit < 100_000 else 100_000))


@frozen(kw_only=True)
class Page(Generic[T]):
    items: list[T]
    total: int
