"""Playlists, as other plugins see them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

from attrs import frozen

from soundpost import Service
from soundpost.library import Criterion, Viewer

FAVORITES, RADIO_FAVORITES = 1, 2
LABELS_CHANGED = "playlists.labels"
"""The topic to announce after a `PlaylistWriter` has made or deleted playlists."""
PlaylistType = Literal["normal", "radio"]
Right = Literal["listen", "add", "edit"]


@frozen(kw_only=True)
class Playlist:
    """`cover` is a stored image's name: its own, else a song's. Only the songs that the viewer sees
    count, and missing ones do not. `may` is the most that the viewer may do with it. The songs of
    a `smart` one follow its rules, and nobody adds or removes any.
    """

    id: int
    user_id: int
    public: bool
    contributor_ids: list[int]
    may: Right
    smart: bool
    type: PlaylistType
    name: str
    description: str
    labels: list[str]
    cover: str
    song_count: int
    duration: float
    created_at: float
    updated_at: float


@frozen
class Neighbourhood:
    """The songs to each side of one in a playlist, the nearest first, and its `length`."""

    song_id: int
    before: list[int]
    after: list[int]
    length: int


@frozen
class Contents:
    """`song_ids` are all that it lists, missing and hidden ones too. A smart one has `rules`."""

    name: str
    description: str
    public: bool
    rules: str
    song_ids: list[int]
    cover: str
    contributor_ids: list[int]


class PlaylistWriter(Protocol):
    """One viewer's own playlists, inside a store transaction."""

    def named(self, name: str) -> int | None: ...

    def owns_any(self) -> bool: ...

    def made_of_files(self) -> dict[str, int | None]:
        """The playlist that a scan has made of each file, or None if that was deleted."""

    def contents(self, id: int) -> Contents | None: ...

    def create(
        self,
        names: Sequence[str],
        song_ids: Sequence[int] = (),
        *,
        description: str = "",
        public: bool = False,
        rules: str | None = None,
    ) -> int:
        """Make one with the first of the names that is free, or else the last with a number.

        `rules` make it smart, or raise `Invalid`.
        """

    def navidrome_rules(self, text: str, libraries: Mapping[int, Path]) -> str:
        """Turn Navidrome's JSON into `rules`, or raise `Invalid`.

        `libraries` are the music folders, by their `library_id` there.
        """

    def store(self, id: int, song_ids: Sequence[int]) -> None:
        """Make exactly these its songs. They may be missing."""

    def await_file(self, id: int, path: str) -> None:
        """Say which file another server made it of. It follows that once a scan finds it."""

    def withdraw(self, id: int) -> bool | None:
        """Make one that a scan has made private to the viewer, and say whether it was public.

        Any other stays as it is, and gives None.
        """

    def give_back(self, id: int, public: bool) -> None:
        """Undo `withdraw`, which gave `public`."""

    def note_navidrome_id(self, id: int, navidrome_id: str) -> None:
        """Say which playlist Navidrome's rules mean by an id, before or after they are read."""

    def delete(self, id: int) -> None:
        """As if it had never been made, so a scan may make another of its file."""


class Playlists(Protocol):
    """Methods raise `NotFound`, `Conflict` for a name in use, and `Forbidden`.

    A viewer finds their own playlists, the public ones, and those that are open to them.
    The two built-in playlists are the viewer's starred songs and radios, and hold each only once.
    """

    async def all(self, viewer: Viewer, type: PlaylistType) -> list[Playlist]:
        """Those that are not hidden, in the viewer's order."""

    async def owned(self, viewer: Viewer) -> Sequence[tuple[Playlist, list[int]]]:
        """The viewer's own, hidden or not, each with its songs in order, the missing ones too."""

    async def get(self, viewer: Viewer, id: int) -> Playlist: ...

    async def create(self, viewer: Viewer, name: str, song_ids: Sequence[int] = ()) -> Playlist:
        """Make a normal playlist."""

    def writer(self, viewer: Viewer) -> PlaylistWriter:
        """For changes that have to be part of a transaction of your own."""

    async def edit(
        self,
        viewer: Viewer,
        id: int,
        *,
        name: str | None = None,
        description: str | None = None,
        public: bool | None = None,
    ) -> None: ...

    async def delete(self, viewer: Viewer, id: int) -> None: ...

    async def song_ids(self, viewer: Viewer, id: int) -> list[int]:
        """Its songs in order, less the missing ones."""

    async def holding(self, viewer: Viewer, song_ids: Collection[int]) -> dict[int, list[Playlist]]:
        """For each of these songs that is in any, its playlists, less the built-in ones."""

    async def add(
        self, viewer: Viewer, id: int, song_ids: Sequence[int], *, repeats: bool = True
    ) -> int:
        """Append those that fit, and count them. Without `repeats`, skip those that it has."""

    async def remove(
        self, viewer: Viewer, id: int, named: Collection[tuple[int, int | None]]
    ) -> list[int | None]:
        """Take out entries, by song and occurrence. The first is 1, and None means all.

        Return the contributor who had added each, if any.
        """

    async def replace(self, viewer: Viewer, id: int, song_ids: Sequence[int]) -> None:
        """Make these its songs, in this order. Those that the viewer cannot see stay."""

    def around(
        self, viewer: Viewer, weights: Mapping[int, float], reach: int, most: int
    ) -> list[Neighbourhood]:
        """Up to `most` places of some songs in the playlists that the viewer sees, with `reach`
        songs to each side, which may be hidden ones. Songs of more weight, and short playlists,
        come first. Call it inside a store transaction.
        """

    def songs_listed(self) -> Criterion:
        """What the songs in anyone's playlists pass, less the built-in ones."""

    def songs_labelled(self, viewer: Viewer, labels: Collection[str]) -> Criterion | None:
        """What the songs in playlists so labelled pass, or None if there is no such playlist."""


PLAYLISTS = Service[Playlists]("playlists")
