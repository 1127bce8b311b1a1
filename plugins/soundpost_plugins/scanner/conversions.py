"""Telling which present file was converted from one that has gone."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from soundpost import display_path, fold
from soundpost.library import Copy
from soundpost_plugins.scanner import fields, repository
from soundpost_plugins.scanner.layout import comparable
from soundpost_plugins.scanner.pairing import SAME_LENGTH, version
from soundpost_plugins.scanner.repository import Stored
from soundpost_plugins.scanner.swaps import REPLACED
from soundpost_plugins.scanner.titles import file_title
from soundpost_plugins.scanner.walk import AUDIO, extension_of

Pair = tuple[Stored, Stored]  # one that has gone, and one that is there
FEWEST_TITLES = 3
PADDING = 0.25  # seconds that an encoder may add
_PLACEHOLDER = re.compile(r"unknown.*|((audio ?)?track|untitled|no (artist|title))?[\d\W_]*")
_OF_RECORDING = ("isrc", "musicbrainz_recording_id")  # which a converter may drop
_OF_VERSION = ("explicit", "subtitle", "album_version")


def converted(gone: Sequence[Stored]) -> list[Pair]:
    """A file that is in several pairs is surest of its last."""
    # A track of a CD image has stored the `tag_id` of the whole image.
    olds = _unambiguous(gone, lambda old: fields.tag_id(old._asdict()))
    news = _unambiguous(repository.present_with("tag_id", olds), lambda new: new.tag_id)
    namesakes = list(filter(_are_one_version, ((olds[mark], new) for mark, new in news.items())))
    singles = [*filter(_have_telling_names, namesakes), *_side_by_side(gone)]
    return [*filter(_is_conversion, singles), *_whole_albums(namesakes, gone)]


def _unambiguous(copies: Iterable[Stored], mark_of: Callable[[Stored], str]) -> dict[str, Stored]:
    having = defaultdict(list)
    for copy in copies:
        having[mark_of(copy)].append(copy)
    return {mark: found[0] for mark, found in having.items() if len(found) == 1}


def _are_one_version(pair: Pair) -> bool:
    return len({version(copy.path, copy._asdict()) for copy in pair}) == 1


def _whole_albums(namesakes: Sequence[Pair], gone: Sequence[Stored]) -> Iterator[Pair]:
    """Where most of a folder has the titles and lengths of one other, that is proof enough."""
    by_folders, sizes = defaultdict(list), Counter(old.folder for old in gone)
    for old, new in namesakes:
        if old.explicit == new.explicit and abs(old.duration - new.duration) <= SAME_LENGTH:
            by_folders[old.folder, new.folder].append((old, new))
    for (folder, _), pairs in by_folders.items():
        titles = {re.sub(r"\d", "", old.tag_title) for old, _ in pairs}  # `Track 01` is no title
        if len(titles) >= FEWEST_TITLES and 2 * len(pairs) > sizes[folder]:
            yield from pairs


def _have_telling_names(pair: Pair) -> bool:
    """The tags name a song, and neither path adds to them what the other does not."""
    old, new = pair
    is_named = not any(_PLACEHOLDER.fullmatch(fold(name)) for name in (old.tag_title, old.artist))
    # Unrelated folders say nothing, but `Album/Instrumental` is set apart from `Album`.
    fewer, more = sorted(map(_said_by_folders, pair), key=len)
    return is_named and _said_by_name(old) == _said_by_name(new) and not fewer < more


def _said_by_name(copy: Stored) -> set[str]:
    return _beyond_the_tags(fold(file_title(copy.path)).lstrip("0123456789-. "), copy)


def _said_by_folders(copy: Stored) -> set[str]:
    words = _beyond_the_tags(fold(display_path(os.path.dirname(copy.path))), copy)
    return {word for word in words if word not in AUDIO and not word.isdigit()}  # `MP3 320`


def _beyond_the_tags(text: str, copy: Stored) -> set[str]:
    """Words such as `instrumental`, or the 2 of `take 2`."""
    tags = fold(f"{copy.tag_title} {copy.artist} {copy.album} {copy.track} {copy.track:02}")
    return set(re.findall(r"[^\W_]+", text)) - set(re.findall(r"[^\W_]+", tags))


def _side_by_side(gone: Sequence[Stored]) -> Iterator[Pair]:
    """Files whose paths differ only in the extension, unless their tags tell them apart."""

    def place(copy: Stored) -> Hashable:
        return comparable(os.path.splitext(copy.path)[0]), copy.span_start

    there = defaultdict(list)
    for new in repository.present_with("folder", (old.folder for old in gone)):
        there[place(new)].append(new)
    for old in gone:
        for new in there.get(place(old), ()):
            if old.tag_id == new.tag_id or not (old.tag_id and new.tag_id):
                yield old, new


def _is_conversion(pair: Pair) -> bool:
    """One song has no album to vouch for it, so all else has to be as a converter leaves it."""
    if pair[0].relative_path.endswith(REPLACED):  # it was overwritten, and its name is another's
        return False
    if not pair[0].duration or abs(pair[0].duration - pair[1].duration) > PADDING:
        return False
    old, new = repository.FILES.load(copy.id for copy in pair)
    said = old.fields, new.fields
    return (
        _format(old) != _format(new)
        and all(len({each.get(name) for each in said}) == 1 for name in _OF_VERSION)
        and all(len({each.get(name) for each in said} - {None}) < 2 for name in _OF_RECORDING)
    )


def _format(copy: Copy) -> tuple[str, str]:
    return extension_of(copy.file_path), copy.codec
