"""Making playlists of the playlist files that a scan found."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from peewee import chunked

from soundpost import SoundpostError, Store, display_path, in_thread
from soundpost_plugins.playlists import m3u, origins, reading
from soundpost_plugins.playlists.matching import Line, Matcher, copies_in, unmatched
from soundpost_plugins.playlists.origins import Offer
from soundpost_plugins.playlists.tables import OriginRow

KIND = "m3u"
FILES_PER_WRITE = 50
LINES_SHOWN = 3


class Content(NamedTuple):
    signature: str
    entries: list[m3u.Entry]
    name: str = ""


async def update(
    store: Store, files: Sequence[Path], code_page: str, stamp: str, changed: bool
) -> list[str]:
    """Read the files that changed, match lines again if the songs did, and return warnings."""
    known = await store.read(
        lambda: origins.by_path(KIND, OriginRow.signature, OriginRow.given_name)
    )
    if not files and not known:
        return []
    is_stale = changed or not await store.read(lambda: origins.is_current(KIND, stamp))
    # One that may now get its playlist is read again, for its name.
    waiting = {path for path, (_, given_name) in known.items() if is_stale and not given_name}
    signatures = {path: signature for path, (signature, _) in known.items() if path not in waiting}
    wanted = dict.fromkeys([*files, *map(Path, waiting)])
    fresh, warnings = await in_thread(_read_changed, wanted, code_page, signatures)
    if fresh or is_stale:
        offers = await store.read(lambda: _offers(fresh, is_stale), slow=True)
        await store.write(lambda: origins.follow_arrivals(offers))
        if new := [offer for offer in offers if offer.path not in known]:
            unseen = known.keys() - set(map(str, files))
            gone = await in_thread(lambda: [path for path in unseen if not os.path.exists(path)])
            rows = map(partial(origins.at, KIND), gone)
            await store.write(lambda: origins.follow_moves(new, filter(None, rows)))
        for part in chunked(offers, FILES_PER_WRITE):
            await store.write(partial(origins.apply, part))
        await store.write(lambda: origins.mark_current(KIND, stamp))
    return warnings + await store.read(lambda: _warnings(files))


def _read_changed(
    files: Iterable[Path], code_page: str, signatures: Mapping[str, str]
) -> tuple[dict[str, Content], list[str]]:
    fresh, warnings = {}, []
    for file in files:
        try:
            with suppress(OSError):  # it went since the scan saw it
                status = file.stat()
                signature = f"{status.st_size} {status.st_mtime_ns} {code_page}"
                if signature == signatures.get(str(file)):
                    continue
                name, entries = reading.read(file, code_page)
                if entries:  # a file with none may be one that is being saved
                    fresh[str(file)] = Content(signature, entries, name)
        except SoundpostError as error:
            warnings.append(f"{display_path(file)} {error}")
    return fresh, warnings


def _offers(fresh: Mapping[str, Content], is_stale: bool) -> list[Offer]:
    matcher, offers = Matcher(), []
    columns = OriginRow.signature, OriginRow.lines, OriginRow.offered, OriginRow.given_name
    stored = origins.by_path(KIND, *columns)
    for path in sorted({*fresh, *stored} if is_stale else fresh):
        signature, text, offered, given_name = stored.get(path, ("", "[]", "[]", ""))
        earlier = lines_in(text)
        content = fresh.get(path) or Content(signature, [line.entry for line in earlier])
        lines = matcher.match(Path(path), content.entries, earlier)
        # One that has no playlist yet is waiting for one of its songs to be back.
        taken = json.loads(offered) if given_name else []
        if path in fresh or lines != earlier or copies_in(lines) != taken:
            offers.append(_offer(path, content, lines))
    return offers


def lines_in(stored: str) -> list[Line]:
    return [Line(*line) for line in json.loads(stored)]


def _offer(path: str, content: Content, lines: list[Line]) -> Offer:
    shown, warning = display_path(path), ""
    if lost := unmatched(lines):
        some = ", ".join(lost[:LINES_SHOWN]) + ", …" * (len(lost) > LINES_SHOWN)
        warning = f"{shown}: no song matches {len(lost)} of its {len(lines)} lines: {some}"
    notes = {
        "signature": content.signature,
        "lines": json.dumps(lines),
        "warning": warning.replace("\0", ""),
    }
    return Offer(
        kind=KIND,
        path=path,
        names=origins.names_for(path, content.name),
        renames=bool(content.name),
        copies=copies_in(lines),
        notes=notes,
    )


def _warnings(files: Iterable[Path]) -> list[str]:
    stored = origins.by_path(KIND, OriginRow.warning, OriginRow.playlist, OriginRow.given_name)
    found = (stored[str(file)] for file in files if str(file) in stored)
    return [warning for warning, playlist, name in found if warning and (playlist or not name)]


def unmatched_lines(playlist_id: int) -> list[str]:
    """Call it inside `store.read`."""
    origin = origins.of(playlist_id)
    return unmatched(lines_in(origin.lines)) if origin else []
