"""The places that have to be regrouped together, since an album may lie in several."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from soundpost.tables import sql_rows_in

Place = tuple[bytes, str]  # a folder, and the folded name of an album in it
_CONTENTS = "SELECT DISTINCT folder, sort_album, album_id, missing FROM song WHERE folder IN ({})"


class Reach(NamedTuple):
    places: set[Place]
    album_ids: set[int]
    crowded: set[bytes]  # folders of which some albums are not among them


def with_siblings(places: Collection[Place], album_ids: Collection[int]) -> Reach:
    """These places and those of these albums, with all whose albums may depend on one."""
    found: set[Place] = set()
    ids = set(album_ids)
    albums: dict[Place, set[int | None]] = defaultdict(set)
    present: dict[bytes, set[Place]] = {}
    new = {*places, *_places_of(ids)}
    while new:
        found |= new
        folders = {folder for folder, _ in new}
        unread = folders - present.keys()
        present |= {folder: set() for folder in unread}
        for folder, name, id, missing in sql_rows_in(_CONTENTS, unread):
            albums[folder, name].add(id)
            present[folder].update([] if missing else [(folder, name)])
        ids |= (more := {id for place in new for id in albums[place] if id} - ids)
        # An album that comes to be alone in its folder, or ceases to, changes its cover.
        alone = (rest for folder in folders if len(rest := present[folder] - found) == 1)
        new = _places_of(more).union(_namesakes(new), *alone) - found
    return Reach(found, ids, {folder for folder, its in present.items() if its - found})


def places_in(folders: Iterable[bytes]) -> set[Place]:
    return {row[:2] for row in sql_rows_in(_CONTENTS, folders)}


def beside_namesakes(places: Collection[Place]) -> set[bytes]:
    """Those of these folders that have an album whose name a stored sibling has too."""
    stored = set(map(_family, _namesakes(places)))
    return {place[0] for place in places if _family(place) in stored}


def _namesakes(places: Iterable[Place]) -> list[Place]:
    families = {_family(place) for place in places if place[1]}
    sql = "SELECT DISTINCT folder, sort_album FROM song WHERE NOT missing AND sort_album IN ({})"
    found = sql_rows_in(sql, {name for _, name in families})
    return [place for place in found if _family(place) in families]


def _family(place: Place) -> Place:
    return os.path.dirname(place[0]), place[1]


def _places_of(album_ids: Collection[int]) -> set[Place]:
    sql = "SELECT DISTINCT folder, sort_album FROM song WHERE album_id IN ({})"
    return set(sql_rows_in(sql, album_ids))
