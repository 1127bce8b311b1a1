"""The `soundpost` command: the kernel's own commands, and those that plugins declare."""

import inspect
import logging
import sys
from typing import Any

import click

from soundpost.cli import config, database, plugins, serve
from soundpost.cli.frame import Command, Group, location_options, make_kernel, run, with_kernel
from soundpost.errors import SoundpostError
from soundpost.host.contract import marked
from soundpost.host.discovery import discover
from soundpost.kernel import Kernel


class Root(Group):
    """Plugins are imported only when the kernel's own commands will not do."""

    _has_plugin_commands = False
    _unloadable: tuple[str, ...] = ()

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._add_plugin_commands()
        return super().list_commands(ctx)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands or cmd_name == "plugins":  # a group that plugins extend
            self._add_plugin_commands()
        return super().get_command(ctx, cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        # Which commands exist depends on the database, and that may be named after the command.
        lenient = {"ignore_unknown_options": True, "allow_extra_args": True}
        peek = click.Command(None, lenient, params=location_options(), add_help_option=False)
        peek.make_context(None, list(args), parent=ctx, resilient_parsing=True)
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError as error:
            hints = (
                f"{n} failed to load. See: soundpost plugins info {n}" for n in self._unloadable
            )
            ctx.fail("\n".join([error.format_message(), *hints]))

    def _add_plugin_commands(self) -> None:
        if self._has_plugin_commands:
            return
        self._has_plugin_commands = True
        classes = _plugin_classes()
        self._unloadable = tuple(name for name in classes if classes[name] is None)
        for name, plugin_class in classes.items():
            for function in marked(plugin_class, "soundpost_command").values():
                *groups, last = function.soundpost_command.replace("{self}", name).split()
                parent: Any = self
                for word in groups:
                    about = inspect.cleandoc(plugin_class.__doc__ or "")
                    parent = parent.commands.setdefault(word, Group(word, help=about))
                if isinstance(parent, Group):
                    parent.commands.setdefault(last, _plugin_command(name, last, function))


def _plugin_classes() -> dict[str, type | None]:
    """None stands for one that is switched on, and cannot be loaded."""

    @with_kernel
    async def loaded(kernel: Kernel) -> dict[str, type | None]:
        hosted = kernel.plugins.hosted.values()
        return {
            each.name: each.plugin_class for each in hosted if each.plugin_class or each.enabled
        }

    # Asking for help creates no data folder, and works with a broken one.
    try:
        if (path := make_kernel().store.path) is None or path.exists():
            return loaded()
    except (SoundpostError, click.ClickException):
        pass
    return {name: each.load() for name, each in discover().items() if each.built_in}


def _plugin_command(plugin: str, name: str, function: Any) -> Command:
    def callback(**arguments: Any) -> None:
        async def work(kernel: Kernel) -> Any:
            await kernel.run_plugins(third_parties=function.soundpost_third_parties)
            return await function(kernel.plugins.running(plugin), **arguments)

        sys.exit(run(work, log_level=logging.WARNING))

    parameters = list(reversed(getattr(function, "__click_params__", [])))
    return Command(name, callback=callback, params=parameters, help=inspect.getdoc(function))


@click.group(
    "soundpost",
    cls=Root,
    commands=[serve.serve, plugins.plugins, config.config, database.database],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="soundpost")
def root() -> None:
    """A music server for your own files and your remote songs."""
