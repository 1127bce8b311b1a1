"""The hooks of a song's audio and of the server. The others are in their callers' `api` modules.

An implementation takes only the arguments it needs. It may be a plain `def`, which then runs in
a thread. Where the first answer counts, third parties are asked before built-ins.
"""

from collections.abc import AsyncIterable, AsyncIterator, Callable
from pathlib import Path
from typing import Any, TypeVar

import pluggy
from aiohttp import web

from soundpost.library.values import Song, Source
from soundpost.values import (
    AudioInfo,
    Candidate,
    Download,
    Identity,
    Listing,
    Profile,
    Query,
    Rejection,
    Stream,
    Tags,
)

Spec = Callable[..., Any]
S = TypeVar("S", bound=Spec)


def hookspec(*, deadline: float | None) -> Callable[[S], S]:
    """Declare a hook, as an `async def` with types and no body. `deadline` is in seconds."""

    def mark(spec: S) -> S:
        vars(spec)["deadline"] = deadline
        return pluggy.HookspecMarker("soundpost")(spec)

    return mark


# Sources


@hookspec(deadline=5)
async def search(query: Query, limit: int) -> list[Candidate]:
    """Find up to `limit` songs. All sources are asked at once."""


@hookspec(deadline=10)
async def fetch_url(source_data: Any, hint: Query | None) -> Download | Stream:
    """Say where a song's audio is now. Only the song's own plugin is asked."""


@hookspec(deadline=12)
async def browse(path: str, cursor: str | None, limit: int) -> Listing:
    """List one page of a folder. The top one's path is empty. Only the named plugin is asked."""


@hookspec(deadline=12)
async def resolve_link(url: str) -> list[Candidate] | None:
    """Give the songs behind a pasted link, or None if it is another's. All are asked at once."""


# Audio


@hookspec(deadline=60)
async def probe(path: Path) -> AudioInfo | None:
    """Measure the audio that is really in a file. The first answer counts."""


@hookspec(deadline=30)
async def validate(song: Song, path: Path, info: AudioInfo, source: Source) -> Rejection | None:
    """Object to a downloaded file. The first objection counts, and a crash is one."""


@hookspec(deadline=2)
async def on_download_accepted(song: Song, previous: Song, path: Path, info: AudioInfo) -> None:
    """A download passed every check. Listeners are waiting, and the file may go afterwards."""


@hookspec(deadline=10)
async def transcode(source: Path, profile: Profile) -> AsyncIterator[bytes] | None:
    """Convert a file as it is read. The first answer counts."""


@hookspec(deadline=10)
async def transcode_stream(
    chunks: AsyncIterable[bytes], profile: Profile | None, live: bool
) -> AsyncIterator[bytes] | None:
    """Convert audio as it arrives or, with no profile, only unpack it. The first answer counts."""


@hookspec(deadline=300)
async def remux(source: Path, target: Path, format: str) -> bool | None:
    """Rewrite a finished transcode with the length and index that a stream cannot have."""


@hookspec(deadline=600)
async def cut(song: Song, target: Path) -> bool | None:
    """Write the song's span of its file as FLAC, sample for sample. The first answer counts."""


# The library


@hookspec(deadline=1200)
async def read_tags(paths: list[Path]) -> list[Tags | Rejection | None]:
    """Answer for each file, or for the first few if their pictures are large.

    The files are of one folder. The next plugin gets those that were not read.
    """


@hookspec(deadline=5)
async def tag_reader_version() -> str:
    """Name the rules that `read_tags` follows. When they change, every file is read again."""


@hookspec(deadline=600)
async def on_scan_finished(changed: bool, playlist_files: list[Path]) -> list[str] | None:
    """A scan reached its end; `changed` says whether it altered any song. Return any warnings."""


@hookspec(deadline=10)
async def on_song_deleted(song: Song) -> None:
    """A song was deleted, and the deletion is committed."""


@hookspec(deadline=10)
async def on_copies_removed(copy_ids: list[int]) -> None:
    """Copies have left the library, by themselves or with their songs."""


@hookspec(deadline=10)
async def on_songs_merged(songs: list[Song]) -> None:
    """These songs, given as they were, have become one. The first was kept."""


# The server


@hookspec(deadline=10)
async def authenticate(request: web.Request) -> Identity | None:
    """Say who sent a request. The first answer counts, and with none it is refused."""


# Life cycle


@hookspec(deadline=30)
async def start() -> None:
    """Get ready, in a server or for a CLI command. If this raises, the plugin does not run."""


@hookspec(deadline=600)
async def on_started() -> None:
    """Every plugin has started with the process, which has yet to listen or run its command."""


@hookspec(deadline=None)
async def background() -> None:
    """Work for as long as the plugin is on in a server. It is cancelled before `stop`."""


@hookspec(deadline=10)
async def on_settings_changed(keys: frozenset[str]) -> None:
    """Settings have new values. Keys are `plugin.setting`, and may be any plugin's."""


@hookspec(deadline=10)
async def stop() -> None:
    """Let go of what `start` took."""
