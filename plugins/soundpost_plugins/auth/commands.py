"""Managing users, from the command line."""

import json
import secrets
import sys
from collections.abc import Callable
from typing import Any, TypeVar, get_args

import attrs
import click

from soundpost import (
    Context,
    Invalid,
    Limits,
    Permission,
    Role,
    command,
    print_table,
    structure,
)
from soundpost_plugins.auth.accounts import Accounts
from soundpost_plugins.auth.settings import AuthSettings

F = TypeVar("F", bound=Callable[..., Any])
NOT_EXPLICIT = {"not": {"field": "explicit", "operator": "is", "value": "explicit"}}


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("New password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


def _with_rights(function: F) -> F:
    options = [
        click.option("--role", type=click.Choice(get_args(Role), case_sensitive=False)),
        click.option(
            "--allow",
            type=click.Choice([*get_args(Permission), "none"], case_sensitive=False),
            multiple=True,
            help="What a member may also do. Repeat it for several.",
        ),
        click.option("--folder", multiple=True, help="A folder to see, or all or none."),
        click.option("--source", multiple=True, help="A source to see, or url, all or none."),
        click.option("--filter", help="What songs must pass: JSON, not-explicit or none."),
        click.option("--password", is_flag=True, help="Ask for one, or read standard input."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _rights(options: dict[str, Any], limits: Limits) -> dict[str, Any]:
    """What the options change. `limits` are those so far."""
    rights: dict[str, Any] = {"role": options["role"]} if options["role"] else {}
    if options["allow"]:
        rights["permissions"] = [each for each in options["allow"] if each != "none"]
    words: dict[tuple[str, ...], Any] = {("all",): None, ("none",): []}
    changes = {
        f"{name}s": words.get(options[name], list(options[name]))
        for name in ("folder", "source")
        if options[name]
    }
    if options["filter"] is not None:
        changes["filter"] = _filter(options["filter"])
    return rights | ({"limits": attrs.evolve(limits, **changes)} if changes else {})


def _filter(text: str) -> Any:
    if text in (words := {"none": None, "not-explicit": NOT_EXPLICIT}):
        return words[text]
    try:
        return structure(json.loads(text), dict[str, Any], "filter")
    except (ValueError, RecursionError) as error:
        raise Invalid(f"--filter must be JSON, not-explicit or none: {error}") from None


def _listed(values: list[str] | None) -> str:
    return "all" if values is None else ", ".join(values) or "none"


class UserCommands:
    ctx: Context[AuthSettings]
    accounts: Accounts

    @command("password")
    @click.option("--username", help="Change the user name too.")
    async def password_command(self, username: str | None) -> None:
        """Change the first administrator's password, and sign their players out.

        It is asked for, or read from standard input.
        """
        password = _read_password()
        await self.accounts.create_first(password)
        first = self.ctx.users.first_administrator
        user = await self.accounts.change(first.id, password, name=username or first.name)
        click.echo(f"The password of {user.name} is changed, and their players are signed out.")

    @command("users add", third_parties=False)
    @click.argument("name")
    @_with_rights
    async def add_command(self, name: str, password: bool, **options: Any) -> None:
        """Add a member, or a user with another role. Without --password, print a random one."""
        rights = _rights(options, Limits())
        chosen = _read_password() if password else secrets.token_hex(10)
        user = await self.accounts.add(name, chosen, **rights)
        shown = "" if password else f" Their password is shown only this once: {chosen}"
        click.echo(f"{user.name} is added as {user.role}.{shown}")

    @command("users list", third_parties=False)
    async def list_command(self) -> None:
        """List the users."""
        rows = [
            (
                user.name,
                user.role,
                ", ".join(user.permissions),
                _listed(user.limits.folders),
                _listed(user.limits.sources),
                json.dumps(user.limits.filter, ensure_ascii=False) if user.limits.filter else "",
            )
            for user in self.ctx.users.all()
        ]
        print_table(["Name", "Role", "May also", "Folders", "Sources", "Filter"], rows)

    @command("users set", third_parties=False)
    @click.argument("name")
    @click.option("--name", "new_name", help="A new name.")
    @_with_rights
    async def set_command(
        self, name: str, new_name: str | None, password: bool, **options: Any
    ) -> None:
        """Change a user. What is not given stays as it is."""
        user = await self.ctx.users.named(name)
        changes = _rights(options, user.limits) | ({} if new_name is None else {"name": new_name})
        if not (changes or password):
            raise Invalid("Say what to change. `soundpost users set --help` lists the options.")
        await self.accounts.change(user.id, _read_password() if password else None, **changes)
        click.echo(f"{user.name} is changed.")

    @command("users remove", third_parties=False)
    @click.argument("name")
    async def remove_command(self, name: str) -> None:
        """Remove a user, with their stars, plays, playlists and settings."""
        user = await self.ctx.users.named(name)
        await self.ctx.users.change(lambda writer: writer.remove(user.id))
        click.echo(f"{user.name} is removed.")
