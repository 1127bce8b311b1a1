"""Which release group is an album? Only an answer that leaves no doubt counts."""

import re

from attrs import Factory, frozen

from soundpost import Album, same_name
from soundpost.library import VARIOUS_ARTISTS

_EDITION = re.compile(
    r"\s*[(\[][^()\[\]]*\b(?:deluxe|remaster(?:ed)?|expanded|anniversary|bonus tracks?)\b"
    r"[^()\[\]]*[)\]]$",
    re.IGNORECASE,
)


@frozen
class Credit:
    name: str = ""
    joinphrase: str = ""


@frozen
class ReleaseGroup:
    id: str
    title: str = ""
    primary_type: str = ""
    first_release_date: str = ""
    artist_credit: list[Credit] = Factory(list)

    def is_by(self, artists: list[str]) -> bool:
        whole = "".join(each.name + each.joinphrase for each in self.artist_credit)
        names = " ".join(each.name for each in self.artist_credit)
        return any(same_name(spelt, " ".join(artists)) for spelt in (whole, names))


def artists_of(album: Album) -> list[str]:
    return [name for name in album.artist.split("; ") if name]


def title_of(album: Album) -> str:
    """A release group stands for every edition, and is named without one."""
    return _EDITION.sub("", album.name) or album.name


def query_for(album: Album) -> str:
    # A credit such as `A & B` is matched as a whole, and its artists one by one.
    artist = _phrase(artists_of(album)[0])
    return f"releasegroup:{_phrase(title_of(album))} AND (artist:{artist} OR artistname:{artist})"


def _phrase(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def choose(groups: list[ReleaseGroup], album: Album, tracks: int) -> ReleaseGroup | None:
    title, artists = title_of(album), artists_of(album)
    alike = [each for each in groups if same_name(each.title, title) and each.is_by(artists)]
    if tracks > 6:  # an album often shares its name with its single
        alike = [each for each in alike if each.primary_type != "Single"]
    # Many unrelated compilations have one name, so theirs must be of the same year.
    if len(alike) > 1 or same_name(album.artist, VARIOUS_ARTISTS):
        alike = [each for each in alike if each.first_release_date[:4] == str(album.year)]
    return alike[0] if len(alike) == 1 else None
