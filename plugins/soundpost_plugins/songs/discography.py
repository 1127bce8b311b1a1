"""Sorting the albums that an artist is on into the groups of their page."""

from collections.abc import Callable, Sequence
from functools import cache

from soundpost import Album, fold, library
from soundpost.library import FIELDS, ROLES, AnyOf, Viewer, Where
from soundpost_plugins.songs.api import AlbumGroup

# The first that an album is tagged with decides, since a live album is tagged `album; live`.
_BY_TYPE: tuple[AlbumGroup, ...] = (
    *("soundtrack", "live", "remix", "compilation", "demo", "ep", "single", "album"),
)
_WRITING = ("composer", "lyricist", "writer")


def grouper(viewer: Viewer, artist_id: int) -> Callable[[Album], AlbumGroup]:
    """What tells an album's group, inside a transaction."""

    def albums_as(roles: Sequence[str]) -> set[int]:
        credited = AnyOf(*(Where(f"{role}_id", "is", artist_id) for role in roles))
        theirs = library.songs(viewer).where(Where("credited", "is", artist_id), credited)
        return {id for (id,) in theirs.totals(by=["album_id"])}

    @cache
    def only_written() -> set[int]:
        return albums_as(_WRITING) - albums_as([r for r in ROLES if r not in _WRITING])

    def group(album: Album) -> AlbumGroup:
        owners = library.names_in({**album.tags, "artist": album.artist}, "artist")
        if artist_id in map(library.artist_id, owners):
            return _release_type(album)
        return "composed" if album.id in only_written() else "appears_on"

    return group


def _release_type(album: Album) -> AlbumGroup:
    tagged = fold(album.tags.get("release_type", "")).replace(",", ";").replace("+", ";")
    types = FIELDS["release_type"].split(tagged)
    untagged: AlbumGroup = "compilation" if album.compilation else "album"
    return next((each for each in _BY_TYPE if each in types), "other" if types else untagged)
