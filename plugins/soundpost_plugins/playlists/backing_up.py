"""The `playlists` part of a backup. Everything here runs inside the backup's transaction."""

import collections
import itertools
import secrets
import time
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath
from typing import Any

import attrs

from soundpost import BackupSongs, Invalid, checked_url, display_path, library, raw_rows
from soundpost.library import Viewer
from soundpost_plugins.backup.api import lazy_entries, long_list
from soundpost_plugins.playlists import (
    access,
    built_in,
    entries,
    origins,
    preferences,
    repository,
    saved_rules,
)
from soundpost_plugins.playlists.entries import Entry
from soundpost_plugins.playlists.ordering import numbered
from soundpost_plugins.playlists.preferences import Preference
from soundpost_plugins.playlists.service import checked_description, checked_name, checked_view
from soundpost_plugins.playlists.smart.rules import Reference, Rules
from soundpost_plugins.playlists.tables import BUILT_IN, OriginRow, PlaylistRow
from soundpost_plugins.playlists.wire import PlaylistType

LAST_TIME = 253_402_300_799
DEEPEST = 8  # names of a path that are compared
PORTABLE = ("hidden", "sort_by", "sort_order", "pinned_at", "last_played_at")
COUNTS = ("playlists_created", "playlists_merged", "songs_skipped")


@attrs.frozen(kw_only=True)
class Saved:
    """A scan made it of the path `made_from`, and named it `made_as`.

    `removed` is what the owner took out since. `preferences` are the other users', by name.
    """

    id: int | None = None
    name: str
    type: PlaylistType = "normal"
    description: str | None = None
    labels: list[str] | None = None
    songs: Iterable[Any] = long_list()
    songs_added_at: Iterable[float] = long_list()
    cover_url: str = ""
    sort_by: str = ""
    sort_order: str = ""
    pinned_at: float | None = None
    last_played_at: float | None = None
    public: bool | None = None
    contributors: list[str] = attrs.Factory(list)
    songs_added_by: Iterable[str | None] = long_list()
    preferences: dict[str, Preference] = attrs.Factory(dict)
    made_as: str = ""
    made_from: str = ""
    removed: Iterable[Any] = long_list()
    rules: Rules | None = None
    navidrome_id: str | None = None

    def has(self, label: str) -> bool:
        return label in (self.labels or ())

    @property
    def is_personal(self) -> bool:
        """Whether it follows a file, and yet is one person's, as an import may have left it."""
        return bool(self.made_from) and not self.has("auto_created")


SHAPE = Iterable[Saved]


def export(songs: BackupSongs, _with_secrets: bool) -> Iterator[dict[str, Any]]:
    """The playlists that scans make are saved once, with the first administrator's."""
    user_id = songs.viewer.user_id
    keeper = (
        Viewer(user_id) if user_id == library.owner().user_id else Viewer(user_id, role="member")
    )
    rows = preferences.joined(user_id, PlaylistRow).where(access.kept_by(keeper))
    return (_exported(row, songs) for row in list(rows.order_by(preferences.POSITION)))


def _exported(row: PlaylistRow, songs: BackupSongs) -> dict[str, Any]:
    viewer, names = songs.viewer, songs.user_names
    listed = entries.of(viewer, row).every().values()
    arranged = preferences.by_user(row.id)
    own = arranged.pop(viewer.user_id, Preference())
    is_dressed = viewer.is_administrator or row.id not in BUILT_IN
    saved = {
        "id": row.id,
        "name": row.name,
        "type": row.type,
        "description": row.description,
        "labels": repository.labels_of(row, own),
        "songs": lazy_entries(songs, (entry.song for entry in listed)),
        "songs_added_at": [entry.added_at for entry in listed],
        "cover_url": songs.address(row.cover_url) if is_dressed else "",
        "sort_by": own.sort_by,
        "sort_order": own.sort_order,
        "pinned_at": own.pinned_at,
        "last_played_at": own.last_played_at,
    }
    if row.id not in BUILT_IN:
        contributors = access.contributors_of([row.id])[row.id]
        saved |= {
            "public": row.public,
            "contributors": [names[id] for id in contributors if id in names],
            "preferences": {
                names[id]: {name: getattr(each, name) for name in PORTABLE}
                for id, each in arranged.items()
                if id in names
            },
        }
    if row.rules:
        saved["rules"] = saved_rules.exported(row.rules, songs)
    if row.navidrome_id:
        saved["navidrome_id"] = row.navidrome_id
    if any(entry.added_by for entry in listed):
        saved["songs_added_by"] = [names.get(entry.added_by or 0) for entry in listed]
    if origin := origins.of(row.id):
        kept = {entry.song for entry in listed}
        removed = [song for song in dict.fromkeys(origins.offered(origin)) if song not in kept]
        saved |= {"made_as": origin.given_name, "made_from": display_path(origin.path)}
        saved["removed"] = songs.entries(removed)
    return saved


def restore(listed: Iterable[Saved], songs: BackupSongs) -> dict[str, int]:
    def checked() -> Iterator[Saved]:
        return (_checked(saved, f"playlists[{index}].") for index, saved in enumerate(listed))

    # Without their songs, which the second pass takes for one playlist at a time.
    playlists = [
        attrs.evolve(saved, songs=(), songs_added_at=(), songs_added_by=(), removed=())
        for saved in checked()
    ]
    # These go first, as one that was renamed gives up a name that another may have now.
    viewer = songs.viewer
    scanned = _origins_of(playlists)
    remade = _take_over_remade(viewer, playlists, scanned)
    scanned = scanned if viewer.is_administrator else {}
    counts = collections.Counter(dict.fromkeys(COUNTS, 0))
    unplaced, labels = [], dict[Reference, int]()
    for index, saved in enumerate(checked()):
        row = remade.get(index) or _namesake(viewer, saved, scanned.get(index))
        counts["playlists_merged" if row else "playlists_created"] += 1
        is_blank = row is None or (row.id in BUILT_IN and not entries.of(viewer, row).song_ids())
        row = row or repository.create(
            viewer,
            _name_for(viewer, saved),
            saved.type,
            auto_created=saved.has("auto_created") and viewer.is_administrator,
        )
        if saved.id:
            songs.playlist_ids[saved.id] = row.id
        labels[saved_rules.label(saved.name, viewer.user_id, songs)] = row.id
        if is_blank or index in remade:
            _dress(row, saved, songs)
            unplaced.append(row.id)
        try:
            had, unfit = _fill(row, saved, songs, in_saved_order=index in remade)
        except Invalid as error:
            where = f"playlists[{index}]."
            raise Invalid(where + str(error).removeprefix(where)) from None
        if saved.is_personal and not origins.of(row.id):
            songs_then = entries.of(viewer, row).song_ids() + _removed(saved, songs)
            origins.await_file(row, saved.made_from, songs_then)
        counts["songs_skipped"] += had + unfit
        counts.update({"songs_of_wrong_type": unfit} if unfit else {})
    saved_rules.follow_labels(labels)
    preferences.reorder(viewer.user_id, list(dict.fromkeys(unplaced)))
    return counts


def _checked(saved: Saved, where: str) -> Saved:
    arrangements: list[Saved | Preference] = [saved, *saved.preferences.values()]
    for each in arrangements:
        if not all(0 <= (at or 0) <= LAST_TIME for at in (each.pinned_at, each.last_played_at)):
            raise Invalid(f"{where.rstrip('.')} holds a time that is out of range")
    try:
        cover_url = checked_url(saved.cover_url, "cover_url", or_route=True)
    except Invalid:  # blank, or of no use without its password
        cover_url = ""
    if saved.rules:
        if any(saved.songs) or saved.type != "normal" or saved.has("built_in"):
            raise Invalid(f"{where}rules are only for a playlist that lists no songs or radios")
        try:
            saved.rules.checked()
        except Invalid as error:
            raise Invalid(f"{where}{error}") from None
    return attrs.evolve(
        saved,
        name=checked_name(saved.name, f"{where}name"),
        description=checked_description(saved.description or "", f"{where}description"),
        cover_url=cover_url,
    )


def _take_over_remade(
    viewer: Viewer, playlists: list[Saved], scanned: dict[int, OriginRow]
) -> dict[int, PlaylistRow]:
    """Find those that a scan has made again here, and that hold no work of the owner's yet."""
    remade = {}
    for index, origin in scanned.items():
        row = origins.playlist_of(origin)
        if row and _kind(row) == _kind(playlists[index]) and origins.is_untouched(origin):
            remade[index] = row
    leaving = {None, *remade.values()}
    remade = {
        index: row
        for index, row in remade.items()
        if repository.named(viewer, playlists[index].name) in leaving
    }
    renamed = {index: row for index, row in remade.items() if row.name != playlists[index].name}
    for row in renamed.values():  # two may swap their names
        repository.change(row, name=secrets.token_hex(16))
    for index, row in renamed.items():
        repository.change(row, name=repository.free_name(viewer, playlists[index].name))
        given = OriginRow.update(given_name=playlists[index].made_as)
        given.where(OriginRow.playlist == row.id).execute()
    for index, row in remade.items():
        if playlists[index].is_personal:
            repository.hand_over(row, viewer)
    return remade


def _origins_of(playlists: list[Saved]) -> dict[int, OriginRow]:
    """The path that ends most alike, or else the same name. Names depend on which came first."""
    by_ending, by_name = collections.defaultdict(list), {}
    owned = PlaylistRow.select(PlaylistRow.id).where(PlaylistRow.user.is_null(False))
    is_free = OriginRow.playlist.is_null() | OriginRow.playlist.not_in(owned)
    columns = OriginRow.select(OriginRow.id, OriginRow.path, OriginRow.given_name)
    for id, path, name in raw_rows(columns.where(is_free)):
        shown = display_path(bytes(path))
        by_name[name] = id
        by_name.setdefault(PureWindowsPath(shown).stem, id)  # format 1 read no names in files
        for ending in _endings(shown):
            by_ending[ending].append(id)
    claims = []
    for index, saved in enumerate(playlists):
        ending = next(filter(by_ending.__contains__, _endings(saved.made_from)), ())
        if len(alike := by_ending.get(ending, [])) == 1:
            claims.append((-len(ending), index, alike[0]))
        elif saved.made_as and saved.made_as in by_name:
            claims.append((0, index, by_name[saved.made_as]))
    found: dict[int, int] = {}
    for _, index, id in sorted(claims):
        found.setdefault(id, index)
    return {index: OriginRow.get_by_id(id) for id, index in found.items()}


def _endings(path: str) -> list[tuple[str, ...]]:
    """The longest comes first."""
    names = PureWindowsPath(path).parts[-DEEPEST:]  # which takes either separator
    return [names[start:] for start in range(len(names))]


def _kind(playlist: Saved | PlaylistRow) -> str:
    return "smart" if playlist.rules else "radio" if playlist.type == "radio" else "songs"


def _name_for(viewer: Viewer, saved: Saved) -> str:
    """Radios, songs and rules cannot share a playlist, so a name of another kind is marked.

    So is that of one which a scan has made, since everyone sees those.
    """

    def clashes(row: PlaylistRow) -> bool:
        return _kind(row) != _kind(saved) or (row.auto_created and not saved.has("auto_created"))

    name = saved.name
    while (row := repository.named(viewer, name)) and clashes(row):
        name = f"{name} ({_kind(saved)})"
    return name


def _namesake(viewer: Viewer, saved: Saved, origin: OriginRow | None) -> PlaylistRow | None:
    if saved.has("built_in"):
        return repository.get(viewer, built_in.BY_TYPE[saved.type])
    is_as_made = saved.name == saved.made_as and saved.public is not False
    if (
        origin
        and is_as_made
        and (row := origins.playlist_of(origin))
        and _kind(row) == _kind(saved)
    ):
        return row
    return repository.named(viewer, _name_for(viewer, saved))


def _dress(row: PlaylistRow, saved: Saved, songs: BackupSongs) -> None:
    viewer, is_built_in = songs.viewer, row.id in BUILT_IN
    _arrange(viewer.user_id, row, saved, hidden=saved.has("hidden") and not is_built_in)
    if not row.cover and not row.cover_url and (viewer.is_administrator or not is_built_in):
        repository.change(row, cover_url=saved.cover_url)
    if is_built_in:
        return
    by_default = row.auto_created and not saved.has("hidden")
    public = by_default if saved.public is None else saved.public
    repository.change(row, description=saved.description, public=public)
    repository.change(row, rules=saved.rules and saved.rules.text, navidrome_id=saved.navidrome_id)
    access.open_to(row, [id for id, name in songs.user_names.items() if name in saved.contributors])
    for id, name in songs.user_names.items():
        if theirs := saved.preferences.get(name):
            _arrange(id, row, theirs, hidden=theirs.hidden)


def _arrange(user_id: int, row: PlaylistRow, saved: Saved | Preference, *, hidden: bool) -> None:
    here = preferences.of(user_id, [row.id])[row.id]
    by, order = checked_view(saved.sort_by or here.sort_by, saved.sort_order or here.sort_order)
    values = {
        "hidden": hidden,
        "sort_by": by,
        "sort_order": order,
        "pinned_at": here.pinned_at or saved.pinned_at,
        "last_played_at": here.last_played_at or saved.last_played_at,
    }
    preferences.change(user_id, {row.id: values})


def _removed(saved: Saved, songs: BackupSongs) -> list[int]:
    return [id for tracks in songs.find_all(saved.removed) for id in tracks]


def _fill(
    row: PlaylistRow, saved: Saved, songs: BackupSongs, *, in_saved_order: bool
) -> tuple[int, int]:
    """Append the saved songs. Count those that it had already, and those that it cannot take."""
    removed = _removed(saved, songs) if in_saved_order else []
    found, own = songs.find_all(saved.songs), entries.of(songs.viewer, row)
    times = itertools.chain(saved.songs_added_at, itertools.repeat(time.time()))
    ids = {name: id for id, name in songs.user_names.items()}
    adders = itertools.chain(saved.songs_added_by, itertools.repeat(None))
    given = [
        Entry(id, at, added_by=ids.get(name or ""))
        for tracks, at, name in zip(found, times, adders, strict=False)
        for id in tracks
    ]
    fit = set(own.fitting((entry.song for entry in given), or_missing=True))
    wanted = [entry for entry in given if entry.song in fit]
    keys, old = numbered(entry.song for entry in wanted), own.every()
    added = own.append([entry for key, entry in zip(keys, wanted, strict=True) if key not in old])
    if in_saved_order:
        settled = {*fit, *removed}
        own.store(keys + [key for key in old if key.song not in settled])
    return len(wanted) - added, len(given) - len(wanted)
