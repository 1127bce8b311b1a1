"""How a plugin's data gets into a backup, and out of it again."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

from attrs import frozen

from soundpost.library.criteria import Viewer


class BackupSongs(Protocol):
    """A backup names songs by what they are, since ids differ between servers."""

    viewer: Viewer
    """Whose data a personal part is to read or write. It sees every song."""

    user_names: Mapping[int, str]
    """The name that each user has in the file, by their id here."""

    playlist_ids: dict[int, int]
    """On import, the id here of each playlist, by the id that it has in the file."""

    def entries(self, ids: Iterable[int]) -> list[dict[str, Any]]:
        """Describe songs, missing ones too, in the order given."""

    def address(self, text: str) -> str:
        """An address as the file may hold it: masked and counted, unless secrets were asked for."""

    def find(self, entries: Iterable[Any]) -> list[int | None]:
        """Return each entry's song, adding remote ones. None is a local song that is not here."""

    def find_all(self, entries: Iterable[Any]) -> list[list[int]]:
        """Like `find`, with a list for each entry, which is empty if its song is not here.

        A CD image that a CUE sheet has divided since gives all of its tracks, in order, where
        `find` gives the first.
        """


@frozen(kw_only=True)
class BackupPart:
    """One top-level key of a backup. Both functions run inside the one transaction.

    `export` is told whether to include secrets, and returns JSON, in which a long list may be an
    iterator. `restore` takes that, returns counts for the report, and raises `Invalid` to undo the
    whole import. Watchers of `announce` hear of a restore. A `personal` part runs once for each
    user, who is `songs.viewer`. With a `shape`, `restore` is given that type instead of JSON, and
    each `Iterable` in it is read from the file as it is used.
    """

    key: str
    export: Callable[[BackupSongs, bool], Any]
    restore: Callable[[Any, BackupSongs], Mapping[str, int]]
    announce: str | None = None
    personal: bool = False
    shape: object = Any
