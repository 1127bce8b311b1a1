"""For plugins that read another program's data. A reader only describes: it writes nothing.

Times are seconds since the epoch, and lengths are seconds. What is unknown stays blank.
"""

from collections.abc import Sequence
from pathlib import Path

from attrs import Factory, field, frozen

from soundpost import Lyrics, Role, hookspec

WANTED = "the wanted list"  # no plugin can have this name
"""The `plugin` of a song that an import did not find. It is missing until the real one arrives."""


@frozen(kw_only=True)
class ExportFile:
    """A private copy of a file, which has the `name`. Tell its kind by `head`, its first 64 KiB.

    A SQLite database is whole, with what was in its `-wal`. `key` unlocks stored passwords.
    """

    path: Path
    name: str
    head: bytes = field(repr=False)
    key: str = field(default="", repr=False)


@frozen(kw_only=True)
class ServerAccount:
    url: str
    username: str
    password: str = field(repr=False)


@frozen(kw_only=True, weakref_slot=False)
class Track:
    """A song as the other program knows it.

    `path` is its file's whole path there, in that system's spelling. A track of a CUE sheet has
    a `start` in it. A link has a `url` instead, and so has a radio. `lyrics` are only those that
    the owner typed.
    """

    title: str = ""
    artist: str = ""
    album: str = ""
    album_artist: str = ""
    duration: float = 0
    path: str = ""
    size: int = 0
    start: float | None = None
    isrc: str = ""
    musicbrainz_id: str = ""
    added_at: float | None = None
    url: str = field(default="", repr=False)
    is_radio: bool = False
    home_page: str = ""
    cover_url: str = ""
    lyrics: Lyrics | None = None


@frozen(kw_only=True)
class Release:
    """An album. It is found by its `tracks`, which are keys, or else by its names."""

    name: str
    artist: str = ""
    tracks: list[str] = Factory(list)


@frozen(kw_only=True, weakref_slot=False)
class Marks:
    """What one person made of a song, an album or an artist. `rating` is from 0 to 5.

    `history` has the time of each play that is known. Give `play_count` only if the program
    keeps a total, which includes those. A bookmark is a `position_ms`.
    """

    starred: bool = False
    starred_at: float | None = None
    rating: int = 0
    rated_at: float | None = None
    play_count: int = 0
    played_at: float | None = None
    history: Sequence[float] = ()
    position_ms: int | None = None
    comment: str = ""
    bookmarked_at: float | None = None


@frozen(kw_only=True)
class TrackList:
    """A playlist. Its `key` is the same in a newer export, and is the name if it is blank.

    `rules` are those of a smart playlist, as Navidrome's JSON. Its `tracks` are then used only if
    the rules cannot be. `path` is the file in a music folder that it was made from, or its name.
    """

    name: str
    tracks: list[str] = Factory(list)
    key: str = ""
    description: str = ""
    public: bool = False
    rules: str = ""
    path: str = ""


@frozen(kw_only=True)
class SavedQueue:
    """`current` is an index into `tracks`."""

    tracks: list[str]
    current: int = 0
    position_ms: int = 0
    changed_at: float = 0


@frozen(kw_only=True)
class Person:
    """One person's listening. Without a `name` it has no account, and goes to whoever imports.

    `folders` are the keys of the only folders that they may see, or None for all. `songs`,
    `albums` and `artists` go by the export's keys, and stars without a time keep this order.
    `settings` are their own, such as `listenbrainz.token`.
    """

    name: str = ""
    role: Role = "member"
    password: str = field(default="", repr=False)
    folders: list[str] | None = None
    songs: dict[str, Marks] = Factory(dict)
    albums: dict[str, Marks] = Factory(dict)
    artists: dict[str, Marks] = Factory(dict)
    playlists: list[TrackList] = Factory(list)
    queue: SavedQueue | None = None
    settings: dict[str, str] = field(factory=dict, repr=False)


@frozen(kw_only=True)
class Export:
    """All that was read. `origin` is the program's name, as people know it.

    `identity` tells two libraries of that program apart, and is the same in a newer export.
    `tracks`, `albums`, `artists` (names) and `folders` (paths) have keys of the reader's choice.
    With `ids_answer`, those keys and the playlists' are ids that Subsonic apps hold, and will
    go on working. `needs_key` says that the passwords are locked, and no `key` was given.
    With `from_soundpost`, this very server may have written it, so its counts may be here already.
    `left` counts what cannot come along, by a phrase that says what it is and why.
    """

    origin: str
    identity: str = ""
    tracks: dict[str, Track] = Factory(dict)
    albums: dict[str, Release] = Factory(dict)
    artists: dict[str, str] = Factory(dict)
    folders: dict[str, str] = Factory(dict)
    people: list[Person] = Factory(list)
    ids_answer: bool = False
    needs_key: bool = False
    from_soundpost: bool = False
    left: dict[str, int] = Factory(dict)


@hookspec(deadline=600)
async def read_export(file: ExportFile) -> Export | None:
    """Read a file, or return None if it is of another kind. The first answer counts.

    Raise `Invalid` or `TooLarge` for one of your kind that cannot be read.
    """


@hookspec(deadline=3600)
async def read_server(account: ServerAccount) -> Export | None:
    """Read one account of a running server, or return None if that is of another kind."""
