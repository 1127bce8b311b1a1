"""Making smart playlists of the `.nsp` files that a scan found."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from soundpost import SoundpostError, Store, display_path, in_thread
from soundpost.library import OWNER, owner
from soundpost_plugins.playlists import origins, repository
from soundpost_plugins.playlists.api import LABELS_CHANGED
from soundpost_plugins.playlists.origins import Offer
from soundpost_plugins.playlists.service import LONGEST_DESCRIPTION
from soundpost_plugins.playlists.smart import evaluation, nsp
from soundpost_plugins.playlists.tables import OriginRow

KIND = "nsp"


async def update(
    store: Store, files: Sequence[Path], code_page: str, music_folders: Sequence[Path]
) -> list[str]:
    """Read the files that changed, and return warnings."""
    known = await store.read(lambda: origins.by_path(KIND, OriginRow.signature))
    libraries = nsp.folder_prefixes(OWNER, dict(enumerate(music_folders, 1)))
    offers, warnings = await in_thread(_read_changed, files, code_page, libraries, known)
    if offers:
        gone = await in_thread(lambda: [path for path in known if not os.path.exists(path)])
        await store.write(lambda: _apply(offers, gone), announce=LABELS_CHANGED)
    return warnings + await store.read(lambda: _warnings(files), slow=True)


def _read_changed(
    files: Iterable[Path],
    code_page: str,
    libraries: Mapping[int, str],
    known: Mapping[str, list[str]],
) -> tuple[list[Offer], list[str]]:
    offers, warnings = [], []
    for file in files:
        try:
            with suppress(FileNotFoundError):  # it went since the scan saw it
                status = file.stat()
                signature = f"{status.st_size} {status.st_mtime_ns} {code_page} {libraries!a}"
                if [signature] != known.get(str(file)):
                    with file.open("rb") as opened:
                        content = opened.read(nsp.LARGEST_FILE + 1)
                    offers.append(
                        _offer(file, nsp.parse(content, libraries, file, code_page), signature)
                    )
        except SoundpostError as error:
            warnings.append(f"{display_path(file)} {error}")
        except OSError as error:
            warnings.append(f"{display_path(file)} cannot be read: {error.strerror}")
    return offers, warnings


def _offer(file: Path, read: nsp.SmartFile, signature: str) -> Offer:
    said = {
        "description": read.description[:LONGEST_DESCRIPTION],
        "public": read.public,
        "rules": read.rules.text,
    }
    warning = "; ".join(f"{display_path(file)} {note}" for note in read.notes)
    return Offer(
        kind=KIND,
        path=str(file),
        names=origins.names_for(file, read.name),
        copies=[],
        notes={"signature": signature, "said": json.dumps(said), "warning": warning},
    )


def _apply(offers: Sequence[Offer], gone: Iterable[str]) -> None:
    """Only what changed in a file is applied, so the owner's other changes stand."""
    origins.follow_arrivals(offers)
    left = list(filter(None, (origins.at(KIND, path) for path in gone)))
    for offer in offers:
        origin = origins.at(KIND, offer.path) or _moved(offer, left) or OriginRow(kind=KIND)
        said = json.loads(offer.notes["said"])
        if not origin.given_name:
            origin.playlist = made = origins.make_playlist(offer, **said)
            origin.given_name = made.name
        elif playlist := origins.playlist_of(origin):
            origins.rename(origin, offer)
            before = json.loads(origin.said or "{}")
            changes = {name: value for name, value in said.items() if value != before[name]}
            repository.change(playlist, **changes)
        for name, value in {"path": offer.path, **offer.notes}.items():
            setattr(origin, name, value)
        origin.save()


def _moved(offer: Offer, left: list[OriginRow]) -> OriginRow | None:
    """A new file with the name or the rules of one that has gone is that one."""
    for origin in left:
        has_its_name = os.path.basename(str(origin.path)) == os.path.basename(offer.path)
        if has_its_name or origin.said == offer.notes["said"]:
            left.remove(origin)
            return origin
    return None


def _warnings(files: Iterable[Path]) -> list[str]:
    warnings = []
    for file in files:
        if (origin := origins.at(KIND, str(file))) and (row := origins.playlist_of(origin)):
            problems = evaluation.contents(owner(), row).problems
            warnings += [origin.warning, *(f"{display_path(file)}: {each}" for each in problems)]
    return list(filter(None, warnings))
