"""`soundpost import`."""

import os
import re
import sys
from pathlib import Path
from typing import Any

import click

from soundpost import Context, Invalid, Job, command, follow, in_thread
from soundpost_plugins.imports import files
from soundpost_plugins.imports.api import Export, ServerAccount
from soundpost_plugins.imports.importer import JOB, TAKEN_BACK, Importer, Options

KEY = "ND_PASSWORDENCRYPTIONKEY"
PASSWORD = "SOUNDPOST_IMPORT_PASSWORD"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in a title, they would steer the terminal


def _moves(pairs: tuple[str, ...]) -> dict[str, str]:
    moves = {}
    for pair in pairs:
        old, _, new = pair.partition("=")
        if not (old and new):
            raise Invalid(f"--map takes OLD=NEW, such as /music=/srv/music, and not {pair!r:.200}")
        moves[old] = os.path.abspath(os.path.expanduser(new))
    return moves


class ImportCommands:
    ctx: Context[Any]
    importer: Importer

    @command("import")
    @click.argument("file", required=False)
    @click.option("--user", metavar="NAME", help="Import into this one account.")
    @click.option("--map", "pairs", metavar="OLD=NEW", multiple=True, help="A folder has moved.")
    @click.option("--login", metavar="NAME", help="The account, if FILE is a server's address.")
    @click.option("--scan/--no-scan", default=None, help="Scan the old music folders first.")
    @click.option("--dry-run", is_flag=True, help="Only report what would happen.")
    @click.option("--undo", is_flag=True, help="Take back the last import.")
    async def import_command(
        self,
        file: str | None,
        user: str | None,
        pairs: tuple[str, ...],
        login: str | None,
        scan: bool | None,
        dry_run: bool,
        undo: bool,
    ) -> None:
        """Bring plays, stars, playlists and accounts from another server or service."""
        by = self.ctx.users.first_administrator
        if undo:
            if file or user or pairs or dry_run:
                raise Invalid("--undo goes alone")
            if self.importer.has_recovered:  # as this command started
                click.echo(TAKEN_BACK)
                return
            notes: list[str] = []

            async def take_back(job: Job) -> None:
                notes.extend(await self.importer.undo(by, job))

            await follow(self.ctx.jobs.start(JOB, take_back))
            click.echo("\n".join(notes))
            return
        if not file:
            raise Invalid("Give a FILE to import, or --undo")
        only = await self.ctx.users.named(user) if user else None
        options = Options(by=by, only=only, moves=_moves(pairs), dry_run=dry_run)
        is_address = file.lower().startswith(("http://", "https://"))
        export = await (self._from_server(file, login) if is_address else self._from_file(file))
        folders = await self._to_scan(export, options, scan)
        reports = []

        async def work(job: Job) -> None:
            if folders:
                await self.importer.scan(folders, job)
            reports.append(await self.importer.run(export, options, job))

        await follow(self.ctx.jobs.start(JOB, work))
        click.echo("\n".join(_CONTROL.sub(" ", line) for line in reports[0].lines()))
        if reports[0].needs_key:
            click.echo(f"The passwords are locked. To bring them too, set {KEY} and import again.")
        if (reports[0].unsure or reports[0].wanted) and not dry_run:
            click.echo("Each person finds their unsure and wanted songs on the page, under Wanted.")

    async def _from_server(self, url: str, login: str | None) -> Export:
        if not login:
            raise Invalid("Name the account on that server with --login")
        password = os.environ.get(PASSWORD) or click.prompt("Its password", hide_input=True)
        self.ctx.conceal(password)
        return await self.importer.read(ServerAccount(url=url, username=login, password=password))

    async def _from_file(self, file: str) -> Export:
        with files.scratch(self.ctx) as folder:

            async def read(key: str) -> Export:
                opened = await in_thread(files.opened, folder, Path(file).name, key)
                return await self.importer.read(opened)

            await in_thread(files.copy, Path(file), folder)
            export = await read(os.environ.get(KEY, ""))
            if export.needs_key and sys.stdin.isatty():
                question = f"The key to the passwords ({KEY}), or Enter to invite people instead"
                if key := click.prompt(question, "", hide_input=True, show_default=False):
                    return await read(key)
            return export

    async def _to_scan(self, export: Export, options: Options, scan: bool | None) -> list[Path]:
        if scan is False or not await self.importer.needs_music(export, options):
            return []
        folders = await self.importer.offered_folders(export, options)
        names = ", ".join(map(str, folders))
        if options.dry_run:
            hint = f"An import offers to scan {names}." if folders else "Scan the music first."
            click.echo(f"There is no music folder yet, so nothing matches. {hint}", err=True)
            return []
        if folders and (scan or (sys.stdin.isatty() and click.confirm(f"Scan {names}?", True))):
            return folders
        way = f"Add --scan to scan {names}" if folders else "Run `soundpost scan MUSIC_DIR` first"
        raise Invalid(f"There is no music folder yet. {way}, or add --no-scan to go on without.")
