"""One import as it writes, and what earlier ones of the same library took over."""

import itertools
import secrets
import time
from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from soundpost import Conflict, Table, User, library, raw_rows
from soundpost.library import Viewer
from soundpost_plugins.imports import cleaning, old_ids
from soundpost_plugins.imports.api import Export
from soundpost_plugins.imports.report import Report
from soundpost_plugins.imports.tables import MatchRow, RunRow, StepRow, TakenRow
from soundpost_plugins.imports.turns import Turns

PLAYS = "import"  # the context of imported plays
SONGS = library.songs().with_missing()


def unlimited(user: User) -> Viewer:
    """A user's marks are stored whether or not they see the songs, as nobody sees a wanted one."""
    return Viewer(user.id, role=user.role)


def ids_now(ids: Iterable[int]) -> dict[int, int]:
    """Today's id of each song that still exists. Others merge and delete between two turns."""
    given = set(ids)
    found = {id: id for id in given if id < 0}
    found |= {id: id for (id,) in SONGS.rows_among("id", given, ["id"])}
    return found | library.merged_ids(given - found.keys())


def note(run_id: int, kind: str, key: str, facts: Any, user_id: int | None = None) -> None:
    row = run_id, user_id, kind, key, orjson.dumps(facts).decode()
    StepRow.insert_rows(["run_id", "user_id", "kind", "key", "facts"], [row])


class Run:
    """A dry one only reads, and gives a negative id to whatever it would make."""

    def __init__(self, turns: Turns, export: Export, by: User, report: Report) -> None:
        self.ctx, self.turns, self.export, self.by = turns.ctx, turns, export, by
        self.report, self.is_dry = report, report.dry_run
        self.made_up_ids = itertools.count(-1, -1)
        self.is_for_all = by.role == "administrator"
        """Whether it may change what everyone shares."""
        # A server that is read by its address shows the ids that its database had.
        same = None if export.ids_answer else old_ids.source_of(export.tracks)
        sampled = old_ids.runs_among(export.tracks) if export.ids_answer or same else []
        own = cleaning.digest(export.origin, export.identity)
        is_same = RunRow.source.in_([own, same or own]) | RunRow.id.in_(sampled)
        self.of_its_source = RunRow.select(RunRow.id).where(is_same)
        self.row = RunRow(by=by.id, origin=report.origin, source=same or own, at=time.time())
        self.row.token = secrets.token_hex(8)
        if not self.is_dry:
            self.row.save()

    def earlier(self, kind: str, user: User | None = None) -> dict[str, Any]:
        """The latest facts of each step of a kind, by its key."""
        whose = StepRow.user == user.id if user else StepRow.user.is_null()
        steps = StepRow.select(StepRow.key, StepRow.facts).order_by(StepRow.id)
        steps = steps.where(StepRow.run.in_(self.of_its_source), StepRow.kind == kind, whose)
        return {key: orjson.loads(facts) for key, facts in raw_rows(steps)}

    def note(self, kind: str, key: str, facts: Any, user: User | None = None) -> None:
        if not self.is_dry:
            note(self.row.id, kind, key, facts, user.id if user else None)

    def insert(self, table: type[Table], columns: list[str], rows: Iterable[Sequence[Any]]) -> None:
        """Add rows that belong to this run."""
        if not self.is_dry:
            table.insert_rows(["run_id", *columns], ((self.row.id, *row) for row in rows))

    def require_unbroken(self) -> None:
        """The job's lock ends with its connection to PostgreSQL, and the import then looks dead."""
        own = RunRow.select().where(RunRow.id == self.row.id, RunRow.by == self.by.id)
        if not (self.is_dry or own.exists()):
            raise Conflict("The import was interrupted, and is taken back. Start it again.")

    def end(self) -> None:
        """From here on it stands. One that has done nothing leaves no trace."""
        if self.is_dry:
            return
        noted = (t.select().where(t.run == self.row.id).exists() for t in (StepRow, TakenRow))
        if self.report.added or any(noted):
            if not self.export.ids_answer:
                self.note("sample", "", old_ids.sample_of(self.export.tracks), self.by)
            RunRow.update(is_whole=True).where(RunRow.id == self.row.id).execute()
        else:
            MatchRow.delete().where(MatchRow.run_id == self.row.id).execute()
            RunRow.discard(self.row.id)
