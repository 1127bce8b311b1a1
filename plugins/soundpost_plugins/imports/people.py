"""Whose listening goes to which account, and the passwords that keep their phones working."""

from collections.abc import Mapping
from typing import Any, Literal

from soundpost import Conflict, Context, Invalid, Limits, User, UserWriter, fold
from soundpost_plugins.auth.api import ACCOUNTS, INVITATIONS
from soundpost_plugins.imports import cleaning
from soundpost_plugins.imports.api import Export, Person
from soundpost_plugins.imports.folders import Folders
from soundpost_plugins.imports.report import Arrival
from soundpost_plugins.imports.run import Run
from soundpost_plugins.subsonic.api import APP_PASSWORDS

# Named by the one who imports, here before, made by an earlier import, or made by this one.
_Account = Literal["given", "found", "ours", "new"]


def chosen(export: Export, only: User | None) -> list[Person]:
    """Everyone, or the one person who goes to this account."""
    if only is None or len(export.people) < 2:
        return export.people
    if same := [each for each in export.people if fold(each.name) == fold(only.name)]:
        return same[:1]
    raise Invalid(
        f"It holds {len(export.people)} people, and none is named {only.name}. "
        "An administrator can import them all, or give the account the name that it had there."
    )


async def hashes(ctx: Context[Any], people: list[Person]) -> dict[str, str]:
    """Made ahead, since they are too slow for a transaction."""
    accounts, made = ctx.services.get(ACCOUNTS), {}
    for person in people:
        user = await ctx.users.find(person.name)
        if person.password.strip() and not (user and await accounts.has_password(user.id)):
            made[person.name] = await accounts.hashed(person.password)
    return made


class People:
    def __init__(self, run: Run, hashed: Mapping[str, str], folders: Folders) -> None:
        self._run, self._hashed, self._folders = run, hashed, folders
        self._users = UserWriter()
        self._earlier = run.earlier("account")
        self._arrived: list[tuple[Person, User, _Account]] = []

    def account(self, person: Person, only: User | None) -> User | None:
        """Find or make a person's account. One that exists keeps its password and its rights."""
        run, name = self._run, cleaning.text(person.name)
        user: User | None
        kind: _Account
        if only or not name:
            user, kind = only or run.by, "given"
        elif facts := self._earlier.get(name):
            user = next((each for each in self._users.all() if each.id == facts["id"]), None)
            kind = "ours" if facts["is_new"] else "found"
        else:
            kind = "found" if (user := self._users.find(name)) else "new"
            user = user or self._add(name, person)
            run.note("account", name, {"id": user.id, "is_new": kind == "new"})
        if user:
            self._arrived.append((person, user, kind))
        else:
            run.report.leave("people whose accounts were removed here")
        return user

    def _add(self, name: str, person: Person) -> User:
        run, limits = self._run, self._limits(person)
        run.report.add("accounts")
        if run.is_dry:
            return User(id=next(run.made_up_ids), name=name, role=person.role, limits=limits)
        try:
            return self._users.add(name, person.role, limits=limits)
        except (Invalid, Conflict) as error:
            raise Invalid(f"{name!r:.80} cannot get an account: {error}") from None

    def _limits(self, person: Person) -> Limits:
        """In doubt they see too little, which an administrator can mend, and never too much."""
        folders, keys = self._run.export.folders, person.folders
        if keys is None or person.role == "administrator" or (keys and set(keys) >= set(folders)):
            return Limits()
        roots = {key: self._folders.allowed(key, keys) for key in keys}
        for key in (key for key in keys if not roots[key]):
            self._run.report.leave(
                f"the right of {cleaning.text(person.name)} to see "
                f"{cleaning.text(folders.get(key, key))}, which is no music folder of its own "
                "here (allow it under Manage › People)"
            )
        allowed = {str(root) for own in roots.values() for root in own}
        return Limits(folders=sorted(allowed), sources=["url"])

    def welcome(self) -> None:
        """Give everyone their way in, and their settings."""
        run = self._run
        for person, user, kind in self._arrived:
            invitation = ""
            if kind != "given" and person.password.strip():
                self._keep_password(person, user, kind)
            elif kind == "new" and not run.is_dry:
                invitation = run.ctx.services.get(INVITATIONS).invite_to(user, run.by)
            name, is_new = cleaning.text(person.name), kind == "new"
            run.report.people.append(
                Arrival(name=name, account=user.name, is_new=is_new, invitation=invitation)
            )
            self._take_settings(person, user, kind)

    def _keep_password(self, person: Person, user: User, kind: _Account) -> None:
        run, accounts = self._run, self._run.ctx.services.get(ACCOUNTS)
        if user.role == "administrator" != person.role:
            run.report.leave(f"the password of {user.name}, who is an administrator only here")
            return
        hashed = self._hashed.get(person.name)
        if hashed and (kind != "found" or accounts.is_unclaimed(user.id)):
            run.report.add("passwords", run.is_dry or accounts.give_first_password(user.id, hashed))
        if run.earlier("app", user):  # only once, so that a password that was revoked stays so
            return
        name = f"From {run.report.origin}"
        if not (apps := run.ctx.services.find(APP_PASSWORDS)):
            run.report.leave("app passwords, as the plugin subsonic is off")
        elif run.is_dry or apps.keep(user.id, name, person.password):
            run.note("app", "", name, user)
            run.report.add("app passwords")

    def _take_settings(self, person: Person, user: User, kind: _Account) -> None:
        run = self._run
        known = set(run.earlier("setting", user))
        known.update(() if kind == "new" else _settings_of(run.ctx, user))
        new = {key: value for key, value in person.settings.items() if value and key not in known}
        if not run.is_dry:
            self._users.add_settings(user.id, new)
        for key, value in new.items():
            run.note("setting", key, cleaning.digest(value), user)
        run.report.add("scrobbling keys and other settings", len(new))


def _settings_of(ctx: Context[Any], user: User) -> dict[str, Any]:
    return ctx.users.config(user.id).stored(with_secrets=True)


def undo_setting(ctx: Context[Any], user: User, key: str, digest: str) -> None:
    if cleaning.digest(_settings_of(ctx, user).get(key)) == digest:
        UserWriter().drop_setting(user.id, key)
