"""Moving the files of many songs, or showing what that would do."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

import attrs

from soundpost import Conflict, Context, Invalid, Job, Song, display_path, in_thread, library
from soundpost.library import Copy
from soundpost_plugins.organiser.move import Move
from soundpost_plugins.organiser.mover import Mover
from soundpost_plugins.organiser.planner import Pictured, Planner
from soundpost_plugins.organiser.targets import Rule, files_of, strays_among, targets_of
from soundpost_plugins.scanner.api import picture_folders, uninterrupted

SONGS_AT_ONCE = 500


@attrs.frozen(kw_only=True)
class Result:
    """What became of one file. `id` is its song's."""

    id: int
    status: Literal["ok", "skip", "conflict", "error"]
    old_path: str = ""
    new_path: str = ""
    error: str = ""
    warning: str = ""


class Step(NamedTuple):
    song: Song
    file: Copy
    target: str | None  # None for a track that has no say in where its image goes


def _pictured_albums() -> dict[int | None, Pictured]:
    folders = picture_folders()
    albums = library.albums().rows(["id", "artist_id", "artist"]) if folders else []
    return {id: Pictured(name, folders[by]) for id, by, name in albums if by in folders}


@attrs.define(kw_only=True)
class Run:
    """Moves are tried in turn, so that a preview and the real thing come out alike."""

    ctx: Context[Any]
    dry_run: bool
    break_links: bool
    pattern: str = ""
    whole_library: bool = False
    preview: "Run | None" = None  # whose moves are the only ones to make
    job: Job = attrs.Factory(lambda: Job(name="file move"))
    results: dict[tuple[int, int], Result] = attrs.Factory(dict)  # by song and copy
    moves: list[Move] = attrs.Factory(list)  # those that were really made

    @property
    def files(self) -> list[Result]:
        """The results, with only that of the track which moved it for a file of many."""
        first: dict[object, Result] = {}
        for each in self.results.values():
            first.setdefault(each.old_path or each.id, each)
        return list(first.values())

    @property
    def folders(self) -> list[str]:
        """The folders that files have left or entered."""
        paths = [path for move in self.moves for path in (move.source, move.target)]
        paths += (each.target for move in self.moves for each in move.companions)
        paths += (each.source for move in self.moves for each in move.companions if not each.shared)
        return sorted(set(map(os.path.dirname, paths)))

    async def go(self, ids: Sequence[int], rule: Rule, mover: Mover | None) -> None:
        """Without a mover, it is a preview."""
        planner = await Planner.load(self.ctx, break_links=self.break_links)
        pictured = await self.ctx.store.read(_pictured_albums, slow=True)
        waiting: list[Step] = []
        for start in range(0, len(ids), SONGS_AT_ONCE):  # other queries get a turn in between
            waiting += await self._steps(ids[start : start + SONGS_AT_ONCE], rule)
        waiting.sort(key=lambda step: (step.target is None, step.song.album_id or 0))
        self.job.done, self.job.total = len(self.results), len(self.results) + len(waiting)

        async def take(step: Step) -> Result:
            result = await self._try(step, pictured.get(step.song.album_id), planner, mover)
            self.results[step.song.id, step.file.id] = result
            self.job.done = len(self.results)
            return result

        while waiting:
            album_id, blocked = None, []
            for step in waiting:
                if mover and step.song.album_id != album_id:
                    await mover.commit()
                    album_id = step.song.album_id
                if (await uninterrupted(take(step))).status == "conflict":  # none goes unreported
                    blocked.append(step)
            # A name that was taken may have been given up since.
            waiting = blocked if len(blocked) < len(waiting) else []

    async def _steps(self, ids: Sequence[int], rule: Rule) -> list[Step]:
        """A song that gives none has its result at once."""
        songs = [song for song in await self.ctx.songs.many(ids) if song.id in ids]
        for id in set(ids).difference(song.id for song in songs):
            self.results[id, 0] = Result(id=id, status="error", error=f"There is no song {id}")
        owned = await self.ctx.store.read(lambda: files_of(songs))
        strays = await self.ctx.store.read(lambda: strays_among(chain(*owned)))
        steps = []
        for song, files in zip(songs, owned, strict=True):
            steps += [Step(song, file, None) for file in files if file.id in strays]
            try:
                if (own := [file for file in files if file.id not in strays]) or not files:
                    steps += [Step(song, *each) for each in targets_of(song, own, rule)]
            except Invalid as error:
                self.results[song.id, 0] = Result(
                    id=song.id, status="error", old_path=song.file_path, error=str(error)
                )
        return steps

    async def _try(
        self, step: Step, pictured: Pictured | None, planner: Planner, mover: Mover | None
    ) -> Result:
        result = Result(id=step.song.id, status="skip", old_path=step.file.file_path)
        if step.target is None:
            return _ending_at(planner.place_of(step.file), step.file, result)
        try:
            move = await in_thread(planner.plan, step.file, step.target, pictured)
            shown = self.preview and self.preview.results.get((step.song.id, step.file.id), result)
            if shown and move and display_path(move.target) != shown.new_path:
                raise Invalid("It has changed since the preview")
            problems = await mover.move(move) if mover and move else []
        except (Conflict, Invalid) as error:
            is_conflict = isinstance(error, Conflict)
            return attrs.evolve(
                result, status="conflict" if is_conflict else "error", error=str(error)
            )
        if move:
            planner.assume(move)
            if mover:
                self.moves.append(move)
        planner.settle(step.file, move)
        result = attrs.evolve(result, warning="; ".join(problems))
        return _ending_at(move.target if move else planner.place_of(step.file), step.file, result)


def _ending_at(place: str, file: Copy, result: Result) -> Result:
    if place == str(file.path):
        return attrs.evolve(result, new_path=result.old_path)
    return attrs.evolve(result, status="ok", new_path=display_path(place))
