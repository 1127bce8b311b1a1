"""The organiser plugin, and its command."""

from collections import Counter
from collections.abc import Collection

import click

from soundpost import Context, SoundpostError, command, follow
from soundpost_plugins.organiser.journal import MoveRow
from soundpost_plugins.organiser.organiser import Organiser
from soundpost_plugins.organiser.pattern import Pattern
from soundpost_plugins.organiser.routes import OrganizeRoutes
from soundpost_plugins.organiser.run import Result
from soundpost_plugins.scanner.api import FILE_MOVER, SCANNER


class OrganiserPlugin(OrganizeRoutes):
    """Move and rename the songs' files."""

    api_version = 1
    tables = (MoveRow,)

    def __init__(self, ctx: Context[None]) -> None:
        self.ctx = ctx
        self.organiser = Organiser(ctx)
        ctx.offer(FILE_MOVER, self.organiser)

    @command("organize")
    @click.argument("pattern")
    @click.option("--dry-run", is_flag=True, help="Show the moves, and make none.")
    @click.option("--break-links", is_flag=True, help="Also move what M3U files or links point to.")
    async def organize_command(self, pattern: str, dry_run: bool, break_links: bool) -> None:
        """Move files to where a pattern puts them.

        For example: '{album_artist}/{album}/{track:02} {title}'
        """
        run = self.organiser.start(Pattern(pattern), None, dry_run=dry_run, break_links=break_links)
        try:
            await follow(run.job)
        finally:  # after Ctrl-C too, the owner needs to know what has moved
            _print(run.files, dry_run)
        if run.moves:
            await follow(await self.ctx.services.get(SCANNER).start_when_free(run.folders))
        if stuck := sum(bool(each.error) for each in run.files):
            raise SoundpostError(f"{stuck} file{'s' * (stuck != 1)} cannot be moved")


def _print(results: Collection[Result], dry_run: bool) -> None:
    for each in results:
        if each.status == "ok":
            click.echo(f"{each.old_path} -> {each.new_path}")
        if each.error:
            click.echo(f"{each.old_path} stays: {each.error}", err=True)
        if each.warning:
            click.echo(f"Warning: {each.warning}", err=True)
    counts = Counter(each.status for each in results)
    moved = "would move" if dry_run else "moved"
    click.echo(f"{counts['ok']} {moved}, {counts['skip']} already in place.")
