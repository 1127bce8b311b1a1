"""What Subsonic's lists are drawn from."""

from attrs import frozen

from soundpost import Album, Song, library
from soundpost.library import AnyOf, Artist, Criterion, Has, Selection, Viewer, Where

NO_RADIO = ~Where("kind", "is", "radio")
ONLY_MUSIC = ~Where("is_spoken", "is_set")
NO_EPISODE = ~Where("is_episode", "is_set")  # an app that syncs the library would shuffle them
OWN = Where("status", "is", "own")
# Not its `type`: the file that plays may be a substitute, or in a folder that is hidden.
_HAS_NO_FILE = ~Has("copy", OWN & Where("root", "is_set"))
_YEARS = ("year", "first_year")


@frozen
class Scope:
    """What a viewer has in some music folders or, without `roots`, in all of them."""

    viewer: Viewer
    roots: tuple[bytes, ...] = ()

    @property
    def songs(self) -> Selection[Song]:
        songs = library.songs(self.viewer).where(NO_RADIO, NO_EPISODE)
        return songs.where(self._is_here) if self.roots else songs

    @property
    def albums(self) -> Selection[Album]:
        albums = library.albums(self.viewer).where(NO_EPISODE)
        return albums.where(Has("song", self._is_here)) if self.roots else albums

    @property
    def artists(self) -> Selection[Artist]:
        artists = library.artists(self.viewer).where(NO_EPISODE)
        if not self.roots:
            return artists
        here = Has("song", NO_RADIO & self._is_here)
        return artists.where(here | Has("album", here))

    def album_artists(self) -> Selection[Artist]:
        """Call it inside a store transaction."""
        artists = library.artists(self.viewer).where(ONLY_MUSIC)
        if not self.roots:
            return artists.where(Where("is_album_artist", "is_set"))
        ids = library.album_artists(self.viewer, self.albums.where(ONLY_MUSIC).ids())
        return artists.where(Where("id", "in", ids))

    @property
    def _is_here(self) -> Criterion:
        there = {root: Has("copy", OWN & Where("root", "is", root)) for root in self.roots}
        return AnyOf(*(test if root else test & _HAS_NO_FILE for root, test in there.items()))


def has_remote_songs(viewer: Viewer) -> bool:
    """Call it inside a store transaction."""
    listed = Has("song", NO_RADIO & NO_EPISODE & _HAS_NO_FILE)
    copies = library.copies(viewer).where(Where("digest", "is_set"), OWN, listed)
    return library.songs(viewer).keep("has remote songs", lambda: bool(copies.ids(slice(1))))


def from_years(*ends: int) -> Criterion:
    """A reissue is from both its own year and that of the original."""
    first, last = min(ends), max(ends)
    return AnyOf(*(Where(f, "at_least", first) & Where(f, "at_most", last) for f in _YEARS))


def songs_on(viewer: Viewer, album_id: int) -> Selection[Song]:
    """Call it inside a store transaction."""
    album_id = library.merged_ids([album_id], "album").get(album_id, album_id)
    songs = library.songs(viewer).where(Where("album_id", "is", album_id))
    return songs.order_by("place")


def albums_by(viewer: Viewer, artist_id: int) -> Selection[Album]:
    albums = library.albums(viewer).where(Where("artist_id", "is", artist_id))
    return albums.order_by("first_date", "name")
