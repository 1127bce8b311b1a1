"""What the `soundpost` command runs first: it hands over to the selected release.

The copy in the base install is never upgraded, and must start releases that are years newer. So it
imports nothing of Soundpost, and relies only on what docs/internals/releases.md lists as "On disk".
"""

import gc
import os
import runpy
import sys

from soundpost_launcher.arguments import Arguments
from soundpost_launcher.build import Build, running_build
from soundpost_launcher.process import RELEASE, RESTART, PythonProcess, command_for, environment_for
from soundpost_launcher.releases import ReleaseError, Releases
from soundpost_launcher.state import ReleaseState

__all__ = ["Build", "PythonProcess", "ReleaseError", "ReleaseState", "Releases", "running_build"]


def main() -> None:
    if RELEASE not in os.environ:  # else a launcher has chosen this very code
        try:
            _hand_over(Arguments(sys.argv[1:]))
        except ReleaseError as error:
            sys.exit(f"Error: {error}")
        except OSError as error:
            sys.exit(f"Error: Cannot use {error.filename or 'the data folder'}: {error.strerror}")

    gc.set_threshold(20_000)  # the imports make many objects and little garbage
    try:
        runpy.run_module("soundpost.cli", run_name="__main__")
    except SystemExit as ending:
        if ending.code != RESTART or RELEASE in os.environ:
            raise
        _become([sys.executable, *sys.orig_argv[1:]], dict(os.environ))


def _hand_over(arguments: Arguments) -> None:
    """Return only if it is for the base install to run the command."""
    releases = Releases(arguments.data_dir, is_postgres=arguments.is_postgres)
    if not os.path.exists(releases.state_file):
        return
    if arguments.words[:2] in (["upgrade", "rollback"], ["upgrade", "reset"]):
        from soundpost_launcher.going_back import go_back

        go_back(releases, arguments.words[1:])
        sys.exit()
    if arguments.words[:1] == ["serve"] and not arguments.wants_help:
        from soundpost_launcher.supervisor import supervise

        supervise(releases, arguments.given)
    elif folder := releases.to_run():
        _become(command_for("soundpost", *arguments.given), environment_for(folder))


def _become(command: list[str], environment: dict[str, str]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "nt":  # exec there returns to the shell while the program still runs
        import subprocess

        sys.exit(subprocess.call(command, env=environment))
    os.execve(command[0], command, environment)
