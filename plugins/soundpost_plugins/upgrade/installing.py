"""Turning wheels into a folder of packages, and trying it out beside the running server."""

import asyncio
import os
from pathlib import Path

from soundpost import Context, SoundpostError
from soundpost_launcher import Build, PythonProcess
from soundpost_plugins.upgrade.settings import UpgradeSettings

TICK = 0.1


async def install(wheels: list[Path], target: Path, expected: Build) -> None:
    """From these wheels alone, whatever pip's configuration on this machine says."""
    offline = ["--isolated", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    # The trial compiles the few modules that are used.
    options = ["--no-compile", "--no-warn-conflicts", "--target", str(target)]
    # A NAS often has little room in /tmp.
    environment = {"PIP_CONFIG_FILE": os.devnull, "TMPDIR": str(target.parent)}
    arguments = ["install", *offline, *options, *map(str, wheels)]
    with PythonProcess("pip", *arguments, environment=environment) as pip:
        await _succeed(pip, "pip could not install it")
    try:
        is_as_promised = Build.installed_in(target) == expected
    except (OSError, ValueError, KeyError):
        is_as_promised = False
    if not is_as_promised:
        raise SoundpostError("Its wheel is not the build that the manifest describes")


class Trial:
    """Runs a release on a data folder of its own."""

    def __init__(self, ctx: Context[UpgradeSettings], release: Path, data_dir: Path) -> None:
        self._ctx = ctx
        self._release = release
        self._data_dir = data_dir
        self._patience = ctx.settings.start_timeout

    async def show_help(self) -> None:
        try:
            async with asyncio.timeout(self._patience):
                with self._run("--help") as command:
                    await _succeed(command, "It cannot show its help")
        except TimeoutError:
            raise SoundpostError(f"It did not show its help within {self._patience} s") from None

    async def serve(self, plugins: list[str]) -> None:
        """Start it on a copy of the database, where it has to run those plugins."""
        self._data_dir.mkdir(exist_ok=True)
        await self._ctx.store.snapshot(self._data_dir / "soundpost.db")
        if (installed := self._ctx.plugins.site_dir.parent).exists():
            (self._data_dir / installed.name).symlink_to(installed, target_is_directory=True)
        with self._run("serve", "--trial", "--port", "0") as server:
            while (trouble := server.verdict(plugins=plugins, patience=self._patience)) is None:
                await asyncio.sleep(TICK)
        if trouble:
            raise SoundpostError(f"It failed its trial start: {trouble}")

    def _run(self, *arguments: str) -> PythonProcess:
        return PythonProcess(
            "soundpost",
            *arguments,
            release=self._release,
            report=self._data_dir / "report.json",
            environment={"SOUNDPOST_DATA_DIR": str(self._data_dir), "SOUNDPOST_DATABASE": ""},
        )


async def _succeed(process: PythonProcess, otherwise: str) -> None:
    while process.status is None:
        await asyncio.sleep(TICK)
    if process.status:
        raise SoundpostError(f"{otherwise}: {process.ending()}")
