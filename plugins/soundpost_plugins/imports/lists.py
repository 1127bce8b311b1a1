"""Playlists and the play queue."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import asdict

from soundpost import Invalid, User, library
from soundpost.library import Queue
from soundpost_plugins.imports import cleaning
from soundpost_plugins.imports.api import Person, SavedQueue, TrackList
from soundpost_plugins.imports.folders import Folders
from soundpost_plugins.imports.marks import LATEST_POSITION
from soundpost_plugins.imports.paths import plain
from soundpost_plugins.imports.run import Run, unlimited
from soundpost_plugins.imports.turns import Steps
from soundpost_plugins.playlists.api import PLAYLISTS, PlaylistWriter

LONGEST_DESCRIPTION = 10_000


def _now(ids: Sequence[int]) -> list[int]:
    """Today's ids of those songs that still exist."""
    return [id for (id,) in library.songs().with_missing().rows_of(ids, ["id"])]


def _less(songs: Sequence[int], others: Counter[int]) -> list[int]:
    """Take each song out as often as the others have it, from the front."""
    left, kept = others.copy(), []
    for song in songs:
        left[song] -= 1
        if left[song] < 0:
            kept.append(song)
    return kept


class Lists:
    """One person's playlists."""

    def __init__(self, run: Run, user: User, folders: Folders) -> None:
        self._run, self._user, self._folders = run, user, folders
        self._writer = run.ctx.services.get(PLAYLISTS).writer(unlimited(user))
        files = self._writer.made_of_files() if run.is_for_all else {}
        self._files = {plain(path): id for path, id in files.items()}

    def take(self, person: Person, songs: Mapping[str, int]) -> Steps[dict[str, int]]:
        """Return the playlists' ids by their keys."""
        run, ids, namesakes, keys = self._run, {}, Counter[str](), []
        if self._user.role == "guest":
            run.report.leave("playlists of guests, who keep none", len(person.playlists))
            return {}
        for theirs in person.playlists:
            namesakes[name := theirs.key or theirs.name] += 1
            keys.append(cleaning.digest(name, namesakes[name]))
        earlier = run.earlier("playlist", self._user)
        # An upgrade of Navidrome has changed all its ids.
        gone = (earlier[key] for key in earlier.keys() - keys if run.export.ids_answer)
        renumbered = {facts["name"]: facts for facts in gone}
        for key, theirs in zip(keys, person.playlists, strict=True):
            listed = [songs[track] for track in theirs.tracks if track in songs]
            name = cleaning.text(theirs.name) or "Playlist"
            before = earlier.get(key) or renumbered.pop(name, None)
            if before:
                facts = self._extend(before, name, theirs, listed)
            else:
                facts = self._add(name, theirs, listed)
            if key not in earlier or "appended" in facts or "made" in facts:
                run.note("playlist", key, facts | {"name": name}, self._user)
            if theirs.key and facts["id"]:
                ids[theirs.key] = facts["id"]
            yield 1
        return ids

    def _add(self, name: str, theirs: TrackList, listed: list[int]) -> dict[str, Any]:
        run, writer = self._run, self._writer
        if file := self._file_of(theirs):
            run.report.leave("playlists that the scan has made of their files")
            return self._adopt(self._files[file], theirs)
        if theirs.rules:
            try:
                return self._create_smart(name, theirs)
            except Invalid as error:
                run.report.leave(f"the rules of {name}, which keeps its songs instead ({error})")
        here = writer.contents(same) if (same := writer.named(name)) else None
        # An export has only the songs that a smart playlist had at the time.
        if here and (run.export.from_soundpost if here.rules else here.song_ids == listed):
            run.report.leave("playlists that are here already")
            return {"id": same} if here.rules else {"id": same, "offered": listed}
        tracks = run.export.tracks
        radios = sum(tracks[key].is_radio for key in theirs.tracks if key in tracks)
        run.report.leave("radios in playlists of songs", radios if radios < len(listed) else 0)
        return self._create(name, theirs, listed, None) | {"offered": listed}

    def _file_of(self, theirs: TrackList) -> str | None:
        """The file here that it was made of. Some servers tell only that file's name."""
        if (path := plain(theirs.path)).count("/") == 1:
            return next((file for file in self._files if file.endswith(path)), None)
        places = (place[1] for place in self._folders.moves.places(path))
        return next((file for file in places if file in self._files), None)

    def _create_smart(self, name: str, theirs: TrackList) -> dict[str, Any]:
        rules = self._writer.navidrome_rules(theirs.rules, self._folders.numbered())
        return self._create(name, theirs, [], rules)

    def _create(
        self, name: str, theirs: TrackList, listed: list[int], rules: str | None
    ) -> dict[str, Any]:
        if self._run.is_dry:
            self._run.report.add("playlists")
            return {"id": next(self._run.made_up_ids)}
        id = self._writer.create(
            [name, f"{name} ({self._run.report.origin:.50})"],
            listed,
            description=cleaning.text(theirs.description, LONGEST_DESCRIPTION),
            public=theirs.public,
            rules=rules,
        )
        self._run.report.add("playlists")
        self._name_for_rules(id, theirs)
        if theirs.path and self._run.is_for_all:
            self._writer.await_file(id, cleaning.text(theirs.path, cleaning.LONGEST_PATH))
        made = self._writer.contents(id)
        assert made
        return {"id": id, "made": asdict(made)}

    def _adopt(self, id: int | None, theirs: TrackList) -> dict[str, Any]:
        """It goes on following its file, but one that was private there is so here."""
        if not id or self._run.is_dry:
            return {"id": id}
        was_public = None if theirs.public else self._writer.withdraw(id)
        if self._writer.contents(id):
            self._name_for_rules(id, theirs)
        return {"id": id, "was_public": was_public}

    def _name_for_rules(self, id: int, theirs: TrackList) -> None:
        if theirs.key and self._run.export.ids_answer:
            self._writer.note_navidrome_id(id, cleaning.text(theirs.key))

    def _extend(
        self, before: Mapping[str, Any], name: str, theirs: TrackList, listed: list[int]
    ) -> dict[str, Any]:
        """Append what is new there. One that was deleted here stays so."""
        facts = {key: before[key] for key in ("id", "offered") if key in before}
        if "offered" not in facts or not (here := self._writer.contents(id := facts["id"])):
            return facts
        if theirs.rules:  # read by its address, a server tells only a smart playlist's songs
            with suppress(Invalid):
                return self._create_smart(name, theirs)
        if not self._run.is_dry:
            self._name_for_rules(id, theirs)
        offered = _now(before["offered"])
        if not (new := _less(listed, Counter(offered))):
            return facts
        appended = _less(new, Counter(here.song_ids) - Counter(offered))
        if not self._run.is_dry:
            self._writer.store(id, here.song_ids + appended)
        self._run.report.add("songs in playlists of an earlier import", len(appended))
        return {"id": id, "offered": offered + new, "appended": appended}


def undo_playlist(writer: PlaylistWriter, facts: Mapping[str, Any]) -> bool:
    """Say whether it has to stay, since its owner has worked on it."""
    if not (facts["id"] and (here := writer.contents(id := facts["id"]))):
        return False
    if (was_public := facts.get("was_public")) is not None:
        writer.give_back(id, was_public)
    if appended := facts.get("appended"):
        writer.store(id, _less(here.song_ids[::-1], Counter(_now(appended)))[::-1])
    if made := facts.get("made"):
        if asdict(here) != made | {"song_ids": _now(made["song_ids"])}:
            return True
        writer.delete(id)
    return False


def queue_of(run: Run, theirs: SavedQueue, songs: Mapping[str, int]) -> Queue:
    if not (ids := [songs[key] for key in theirs.tracks if key in songs]):
        return Queue(song_ids=[])
    current = cleaning.within(theirs.current, len(theirs.tracks) - 1)
    position = theirs.position_ms if theirs.tracks[current] in songs else 0
    return Queue(
        song_ids=ids,
        current=min(sum(key in songs for key in theirs.tracks[:current]), len(ids) - 1),
        position_ms=cleaning.within(position, LATEST_POSITION),
        changed_by=run.report.origin,
        changed_at=cleaning.moment(theirs.changed_at) or 1.0,
    )


def take_queue(run: Run, user: User, new: Queue) -> None:
    """The later of the two queues stands."""
    if new.changed_at > (here := library.queue(unlimited(user))).changed_at:
        if not run.is_dry:
            library.save_queue(unlimited(user), new)
        run.note("queue", "", {"before": asdict(here), "at": new.changed_at}, user)
        run.report.add("play queues")


def undo_queue(user: User, facts: Mapping[str, Any]) -> None:
    if library.queue(unlimited(user)).changed_at == facts["at"]:
        library.save_queue(unlimited(user), Queue(**facts["before"]))
