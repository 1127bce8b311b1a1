"""The steps of an import, in their order."""

from collections.abc import Collection, Mapping

from attrs import frozen

from soundpost import User, library
from soundpost.library import Viewer
from soundpost_plugins.imports import catalogue, cleaning, lists, marks, people, wanted
from soundpost_plugins.imports.api import Marks, Person
from soundpost_plugins.imports.folders import Folders
from soundpost_plugins.imports.matching import Matches
from soundpost_plugins.imports.run import Run
from soundpost_plugins.imports.turns import Steps

MOST_EXAMPLES = 10


@frozen(kw_only=True)
class Plan:
    """All that is worked out before any write. `only` is the account that gets it all."""

    people: list[Person]
    only: User | None
    viewer: Viewer
    found: Matches
    hashed: Mapping[str, str]
    folders: Folders


def write(run: Run, plan: Plan) -> Steps[None]:
    export, found, report = run.export, plan.found, run.report
    accounts = people.People(run, plan.hashed, plan.folders)
    users = [(person, accounts.account(person, plan.only)) for person in plan.people]
    yield 0
    found.songs |= (yield from catalogue.take_links(run)) | catalogue.find_radios(run, plan.viewer)
    albums = yield from catalogue.find_albums(export, found.songs, plan.viewer)
    artists = {key: library.artist_id(cleaning.text(name)) for key, name in export.artists.items()}
    playlists: dict[str, int] = {}
    lacking: set[str] = set()
    settled: set[str] = set()
    mentioned: set[str] = set()
    queues = []
    for person, user in users:
        if user is None:
            continue
        keys = [key for key in _mentioned(person) if key in export.tracks]
        songs, absent = yield from wanted.songs_for(run, user, keys, found)
        earlier = {key: id for key, id in songs.items() if key not in found.songs}
        absent |= _hidden(earlier, plan.viewer)
        lacking |= absent
        settled.update(earlier.keys() - absent)
        mentioned.update(key for key in keys if key not in found.songs)
        yield from marks.take(run, user, "song", person.songs, songs)
        yield from marks.take(run, user, "album", person.albums, albums)
        yield from marks.take(run, user, "artist", person.artists, artists)
        lost = (m for key, m in person.albums.items() if key not in albums)
        report.leave(
            "marks of albums that are not here", sum(m.starred or m.rating > 0 for m in lost)
        )
        playlists |= yield from lists.Lists(run, user, plan.folders).take(person, songs)
        if person.queue:
            queues.append((user, lists.queue_of(run, person.queue, songs)))
    if run.is_for_all:
        yield from catalogue.take_details(run, found.songs)
    if run.is_for_all and export.ids_answer:
        ids = {"song": found.songs, "album": albums, "artist": artists, "playlist": playlists}
        for kind, each in ids.items():
            yield from catalogue.keep_ids(run, kind, each)
        plan.folders.keep_ids(run)
    _count(run, found, lacking, settled, mentioned)
    yield 0
    # In the last transaction, so that nobody gets into an account that may yet be taken back.
    for user, queue in queues:
        lists.take_queue(run, user, queue)
    accounts.welcome()
    run.end()


def _hidden(songs: Mapping[str, int], viewer: Viewer) -> set[str]:
    """The report counts these as wanted, or it would tell that they exist."""
    seen = library.songs(viewer).with_missing().rows_among("id", set(songs.values()), ["id"])
    ids = {id for (id,) in seen}
    return {key for key, id in songs.items() if id not in ids}


def _mentioned(person: Person) -> Collection[str]:
    """The keys of the tracks that a person has marked, listed or queued."""
    blank = Marks()
    keys = dict.fromkeys(key for key, each in person.songs.items() if each != blank)
    for playlist in person.playlists:
        keys.update(dict.fromkeys(playlist.tracks))
    keys.update(dict.fromkeys(person.queue.tracks if person.queue else ()))
    return keys


def _count(
    run: Run, found: Matches, lacking: set[str], settled: set[str], mentioned: set[str]
) -> None:
    """Of the `mentioned` tracks that were not found, an earlier import has `settled` some."""
    report, tracks = run.report, run.export.tracks
    report.matched = len(found.songs) + len(settled)
    report.unsure = len(lacking & found.unsure.keys())
    report.wanted = len(lacking) - report.unsure
    others = (k for k in tracks if k not in found.songs and k not in mentioned)
    count = sum(not cleaning.is_link(tracks[key]) for key in others)
    report.leave("songs that are not here, and that nobody marked or listed", count)
    for key in [key for key in tracks if key in lacking][:MOST_EXAMPLES]:
        clues = cleaning.clues_of(tracks[key])
        report.examples.append(" - ".join(filter(None, (clues["artist"], clues["title"]))))
