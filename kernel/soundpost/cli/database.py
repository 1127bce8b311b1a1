"""`soundpost database`"""

import click

from soundpost.cli.commands import follow
from soundpost.cli.frame import Group, run_quietly
from soundpost.errors import Conflict
from soundpost.jobs import Job
from soundpost.kernel import Kernel
from soundpost.moving import copy_database


@click.group(cls=Group)
def database() -> None:
    """Move to another database."""


@database.command()
@click.argument("url")
@click.option("--leave-out", multiple=True, metavar="PLUGIN", help="Go without its tables.")
def copy(url: str, leave_out: tuple[str, ...]) -> None:
    """Copy everything, ids included, into the empty database at URL."""

    async def work(kernel: Kernel) -> None:
        async def copying(job: Job) -> None:
            job.done = await copy_database(
                kernel, url, leave_out, lambda name: setattr(job, "step", name)
            )

        if kernel.server.is_running():
            raise Conflict(
                "Stop the server first, or what it writes from now on would be left behind"
            )
        await follow(job := kernel.jobs.start("copy", copying))
        click.echo(f"Copied {job.done} rows. From now on, give that URL as --database.")

    run_quietly(work)
