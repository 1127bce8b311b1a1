"""What all commands share: where the data is, and a kernel to work on."""

import asyncio
import gc
import linecache
import logging
import os
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial, wraps
from typing import Any, TypeVar

import click

from soundpost.errors import SoundpostError
from soundpost.heap import keep_heap_small
from soundpost.kernel import Kernel
from soundpost.redact import RedactingFormatter
from soundpost_launcher.arguments import data_dir_from

T = TypeVar("T")
INTERRUPTED = 130
# A play takes the GIL some twenty times, and would wait Python's usual 5 ms for it each time.
GIL_TURN = 0.0005


def _remember(context: click.Context, option: click.Parameter, value: Any) -> None:
    if value:
        context.meta[str(option.name)] = value


def location_options() -> list[click.Parameter]:
    """`--data-dir` and `--database`, which may stand before or after the command."""
    shared: dict[str, Any] = {"expose_value": False, "is_eager": True, "callback": _remember}
    return [
        click.Option(["--data-dir"], metavar="DIR", help="Or SOUNDPOST_DATA_DIR.", **shared),
        click.Option(["--database"], metavar="URL", help="Or SOUNDPOST_DATABASE.", **shared),
    ]


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params = [*self.params, *location_options()]


class Group(click.Group):
    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params = [*self.params, *location_options()]


def make_kernel(**options: Any) -> Kernel:
    given = click.get_current_context().meta
    database = given.get("database") or os.environ.get("SOUNDPOST_DATABASE")
    return Kernel(data_dir_from(given.get("data_dir")), database=database, **options)


def run(work: Callable[[Kernel], Awaitable[T]], *, log_level: int, **options: Any) -> T:
    """Run `work` on an open kernel. SIGTERM and Ctrl-C cancel it, and the kernel closes."""

    async def main() -> T:
        kernel = make_kernel(**options)
        handler = logging.StreamHandler()
        handler.setFormatter(RedactingFormatter(kernel.redact))
        level = logging.DEBUG if os.environ.get("SOUNDPOST_DEBUG") else log_level
        logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
        logging.getLogger("soundpost").setLevel(level)
        task = asyncio.current_task()
        assert task is not None
        with suppress(NotImplementedError):  # Windows has no SIGTERM
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        async with _ctrl_c_at_prompts(task), kernel:
            # What is loaded by now stays, so the collector need not walk it again and again.
            linecache.clearcache()  # attrs leaves the source of each method that it writes there
            gc.freeze()
            sys.setswitchinterval(GIL_TURN)
            _warn_of_another_database(kernel)
            return await work(kernel)

    keep_heap_small()
    try:
        return asyncio.run(main())
    except SoundpostError as error:
        raise click.ClickException(str(error)) from None
    except (asyncio.CancelledError, KeyboardInterrupt):
        sys.exit(0 if options.get("serving") else INTERRUPTED)


def _warn_of_another_database(kernel: Kernel) -> None:
    """The URL is not remembered, so a forgotten one would silently change a database not in use."""
    given = click.get_current_context().meta
    if (other := kernel.server.other_database()) and not given.get("was_warned"):
        given["was_warned"] = True  # a plugin's command opens the kernel twice
        click.echo(
            f"Warning: This uses the database {kernel.store.label}, but the last server in this "
            f"data folder used {other}. See --database.",
            err=True,
        )


@asynccontextmanager
async def _ctrl_c_at_prompts(task: asyncio.Task[Any]) -> AsyncIterator[None]:
    """asyncio turns Ctrl-C into a cancellation, which a task that waits at a prompt never sees."""
    usual = signal.getsignal(signal.SIGINT)

    def interrupt(number: int, frame: Any) -> None:
        if asyncio.current_task() is task:
            raise KeyboardInterrupt
        assert callable(usual)
        usual(number, frame)

    if callable(usual):  # otherwise the process was told to ignore it
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def with_kernel(command: Callable[..., Awaitable[T]]) -> Callable[..., T]:
    """Give a command an open kernel. It reports plugins' failures itself, if it is about them."""

    @wraps(command)
    def call(**arguments: Any) -> T:
        return run(partial(command, **arguments), log_level=logging.CRITICAL)

    return call
