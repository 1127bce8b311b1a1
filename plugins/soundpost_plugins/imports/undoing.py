"""Taking an import back: on request, or because it was cut short.

Each step deletes its own record, so an undo that is cut short can go on later.
"""

from collections.abc import Collection
from typing import Any

import orjson
from peewee import chunked

from soundpost import Conflict, Context, NotFound, User, UserWriter, library, raw_rows
from soundpost_plugins.auth.api import ACCOUNTS
from soundpost_plugins.imports import catalogue, lists, marks, people, wanted
from soundpost_plugins.imports.run import SONGS, unlimited
from soundpost_plugins.imports.tables import MatchRow, OldIdRow, RunRow, StepRow, TakenRow
from soundpost_plugins.imports.turns import Steps, Turns
from soundpost_plugins.playlists.api import PLAYLISTS
from soundpost_plugins.subsonic.api import APP_PASSWORDS

AT_ONCE = 500


def last_run(user: User) -> RunRow | None:
    own = RunRow.select().where(RunRow.by == user.id, RunRow.is_whole)
    row: RunRow | None = own.order_by(RunRow.id.desc()).first()
    return row


def why_not(user: User) -> str:
    """Why an import that concerns the user cannot be undone, if one came with a backup."""
    restored = RunRow.select().where(RunRow.token == "").order_by(RunRow.id.desc())
    if user.role != "administrator":
        steps, taken = (t.select(t.run).where(t.user == user.id) for t in (StepRow, TakenRow))
        restored = restored.where(RunRow.id.in_(steps) | RunRow.id.in_(taken))
    if not (row := restored.first()):
        return ""
    return (
        f"The import from {row.origin} was restored from a backup, and cannot be undone. "
        "A backup holds what an import brought, but not how things were before it."
    )


def unfinished() -> list[RunRow]:
    return list(RunRow.select().where(~RunRow.is_whole).order_by(RunRow.id.desc()))


def undo_unfinished(turns: Turns) -> Steps[None]:
    for row in unfinished():
        yield from _undo(turns, row)


def undo_last(turns: Turns, by: User) -> Steps[list[str]]:
    """Take back someone's last import, but nothing that was done since. Say what stays."""
    if (row := last_run(by)) is None:
        raise Conflict(why) if (why := why_not(by)) else NotFound("There is no import to undo")
    of_others = StepRow.user.is_null() | (StepRow.user != by.id)
    if by.role != "administrator" and _steps(row).where(of_others).exists():
        raise Conflict("Only an administrator may undo that import")
    return [f"The import from {row.origin} is undone.", *(yield from _undo(turns, row))]


def _steps(row: RunRow) -> Any:
    return StepRow.select().where(StepRow.run == row.id).order_by(StepRow.id.desc())


def _undo(turns: Turns, row: RunRow) -> Steps[list[str]]:
    ctx, users, notes = turns.ctx, {user.id: user for user in UserWriter().all()}, []
    ctx.services.get(PLAYLISTS)  # what it cannot finish, it does not begin
    if _steps(row).where(StepRow.kind == "app").exists():
        ctx.services.get(APP_PASSWORDS)
    RunRow.update(is_whole=False, by=None).where(RunRow.id == row.id).execute()
    yield from marks.undo(row, users.values())
    while step := _steps(row).where(StepRow.kind.not_in(("link", "account"))).first():
        facts = orjson.loads(step.facts)
        if step.kind == "dates":
            catalogue.undo_dates(turns.writer, facts)
        elif step.kind == "lyrics":
            catalogue.undo_lyrics(turns.writer, facts)
        elif user := users.get(step.user_id):
            notes += _undo_personal(ctx, user, step, facts)
        StepRow.discard(step.id)
        yield 0
    made: dict[str, list[int]] = {"link": [], "account": []}
    for step in list(_steps(row)):
        if (facts := orjson.loads(step.facts))["is_new"]:
            made[step.kind].append(facts["id"])
    yield from _remove_songs(turns, row, made["link"], users.values())
    old_ids = OldIdRow.select(OldIdRow.key).where(OldIdRow.run_id == row.id)
    for keys in chunked((key for (key,) in raw_rows(old_ids)), AT_ONCE):
        OldIdRow.delete().where(OldIdRow.key.in_(keys)).execute()
        yield 0
    RunRow.discard(row.id)
    for user in (user for user in UserWriter().all() if user.id in made["account"]):
        if _is_used(ctx, user):
            notes.append(f"The account {user.name} stays, since it has been used.")
        else:
            UserWriter().remove(user.id)
    return notes


def _undo_personal(ctx: Context[Any], user: User, step: StepRow, facts: Any) -> list[str]:
    if step.kind == "playlist":
        if lists.undo_playlist(ctx.services.get(PLAYLISTS).writer(unlimited(user)), facts):
            return [f"A playlist of {user.name} stays, since it was changed here."]
    elif step.kind == "queue":
        lists.undo_queue(user, facts)
    elif step.kind == "setting":
        people.undo_setting(ctx, user, str(step.key), facts)
    elif step.kind == "app":
        ctx.services.get(APP_PASSWORDS).drop(user.id, facts)
    return []


def _remove_songs(
    turns: Turns, row: RunRow, links: list[int], users: Collection[User]
) -> Steps[None]:
    """Its links and its wanted songs, unless someone has made use of them since."""
    listed = SONGS.where(turns.ctx.services.get(PLAYLISTS).songs_listed())

    def unused(ids: list[int]) -> set[int]:
        marked = (id for user in users for id in library.marks(unlimited(user), "song", ids))
        return set(ids).difference(marked, (id for (id,) in listed.rows_among("id", ids, ["id"])))

    for part in chunked(links, AT_ONCE):
        queued = (id for user in users for id in library.queue(unlimited(user)).song_ids)
        bare = (s.id for s in SONGS.load(part) if not s.edited and len(library.copies_of(s.id)) < 2)
        turns.writer.delete(unused(part).intersection(bare).difference(queued))
        yield 0
    its_own = MatchRow.run_id == row.id
    blanks = [id for (id,) in raw_rows(wanted.waiting().select(MatchRow.song).where(its_own))]
    for part in chunked(blanks, AT_ONCE):
        wanted.remove(turns.writer, unused(part))
        yield 0
    MatchRow.delete().where(its_own, MatchRow.song.is_null() | MatchRow.track.is_null()).execute()
    MatchRow.update(run_id=None).where(its_own).execute()


def _is_used(ctx: Context[Any], user: User) -> bool:
    viewer = unlimited(user)
    return bool(
        any(library.marks(viewer, kind) for kind in ("song", "album", "artist"))
        or library.plays(viewer, None, with_missing=True).total
        or library.queue(viewer).song_ids
        or ctx.services.get(PLAYLISTS).writer(viewer).owns_any()
        or ctx.services.get(ACCOUNTS).has_signed_in(user.id)
        or last_run(user)
    )
