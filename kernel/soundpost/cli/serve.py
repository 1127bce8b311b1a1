"""`soundpost serve`"""

import logging
import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import click
from aiohttp import web

from soundpost.cli import launcher
from soundpost.cli.frame import Command, run
from soundpost.errors import Conflict, Unavailable
from soundpost.heap import shrink_when_quiet
from soundpost.kernel import Kernel
from soundpost.protocols.library import MUSIC_FOLDERS
from soundpost.web.connections import allow_many_connections
from soundpost_launcher.process import RESTART

GRACE = 1  # seconds that open responses get at shutdown, and then again once cancelled


@click.command(cls=Command)
@click.argument("music_dirs", nargs=-1, type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to the LAN.")
@click.option("--port", default=4440, show_default=True, type=click.IntRange(0, 65535))
@click.option("--base-path", default="", help="Where a reverse proxy puts it, such as /music.")
@click.option("--trial", is_flag=True, help="Start no background jobs, as an upgrade's test does.")
@click.option("--reload", is_flag=True, help="Run a plugin anew whenever its code is edited.")
def serve(
    music_dirs: tuple[Path, ...], host: str, port: int, base_path: str, trial: bool, reload: bool
) -> None:
    """Run the server. Music folders given once are remembered."""

    async def work(kernel: Kernel) -> None:
        async with AsyncExitStack() as undo:
            if not (unlock := kernel.server.claim()):
                launcher.report(blocked=True)
                raise Conflict(f"Another server is already using {kernel.data_dir}")
            undo.callback(unlock)
            allow_many_connections()
            await kernel.run_plugins()
            if music_dirs:
                await kernel.services.get(MUSIC_FOLDERS).add(music_dirs)
            runner = web.AppRunner(
                kernel.router.make_app(),
                handler_cancellation=True,
                shutdown_timeout=GRACE,
                access_log=None,  # tokens travel in query strings
            )
            await runner.setup()
            undo.push_async_callback(runner.cleanup)
            await _listen(runner, host, port)
            begin = kernel.network.listening if trial else kernel.begin_background
            begin(*runner.addresses[0][:2])
            shown = f"[{host}]" if ":" in host else host
            address = f"http://{shown}:{runner.addresses[0][1]}{kernel.router.base_path}"
            click.echo(f"Soundpost is listening on {address} (data in {kernel.data_dir})")
            kernel.jobs.spawn(launcher.report_health(kernel))
            kernel.jobs.spawn(shrink_when_quiet(kernel.store))
            undo.callback(kernel.jobs.spawn(kernel.server.publish(kernel.plugins.status)).cancel)
            if reload:
                kernel.jobs.spawn(kernel.plugins.follow_edits())
            await launcher.until_another_release_is_wanted(kernel)

    # A trial runs beside the real server, so its plugins must hold back as they do for a command.
    run(work, log_level=logging.INFO, serving=not trial, base_path=base_path)
    sys.exit(RESTART)


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port, backlog=512).start()
    except OSError as error:
        launcher.report(blocked=True)
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {cause}. See --host and --port."
        ) from None
