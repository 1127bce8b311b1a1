"""The real `soundpost` command, in processes of its own, on a data folder of its own."""

import asyncio
import os
import re
import signal
import sys
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import pytest

from soundpost.testing import PASSWORD, USERNAME, until


class Process:
    """A command that was started. `out` and `err` are what it has printed so far."""

    def __init__(self, child, folder):
        self._child = child
        self._folder = folder

    @property
    def out(self):
        return (self._folder / "out").read_text(encoding="utf-8", errors="replace")

    @property
    def err(self):
        return (self._folder / "err").read_text(encoding="utf-8", errors="replace")

    @property
    def status(self):
        return self._child.returncode

    @property
    def pid(self):
        return self._child.pid

    async def prints(self, pattern):
        """Wait for a regular expression on either stream, and return the match."""

        def printed():
            ended = self.status is not None
            match = re.search(pattern, self.out + self.err)
            assert match or not ended, f"It ended without {pattern!r}:\n{self.out}{self.err}"
            return match

        return await until(printed, timeout=60)

    async def wait(self, timeout=60):
        return await asyncio.wait_for(self._child.wait(), timeout)

    async def stop(self, how=signal.SIGTERM):
        """Send a signal, and return the exit status."""
        self._child.send_signal(how)
        return await self.wait(timeout=20)

    async def _end(self):
        self._child.stdin.close()
        if self.status is None:
            try:
                await self.stop()
            except TimeoutError:
                await self.stop(signal.SIGKILL)


class Serving(Process):
    """A `soundpost serve` that listens at `url`. `client` takes paths such as `/api/v1/songs`."""

    url: str
    client: aiohttp.ClientSession

    async def call(self, line, body=None, *, status=200, **query):
        """Call a route such as `"GET /songs"`, check the status, and return the JSON or bytes."""
        method, _, path = line.partition(" ")
        address = f"{self.url}/api/v1{path}"
        async with self.client.request(method, address, json=body, params=query) as response:
            content = await response.read()
            assert response.status == status, f"{line} gave {response.status}: {content!r:.600}"
            return await response.json() if response.content_type == "application/json" else content

    async def sign_in(self, password=PASSWORD, username=USERNAME):
        tokens = await self.call("POST /auth/login", {"username": username, "password": password})
        self.client.headers["Authorization"] = f"Bearer {tokens['access_token']}"


class Cli:
    """Runs commands. `env` is laid over the environment, and None there unsets a variable."""

    def __init__(self, folder, undo):
        self.folder = folder
        self.data_dir = folder / "data"
        self.env = {"SOUNDPOST_PASSWORD": PASSWORD}
        self.launcher = []  # a program that starts the command, with its options
        self._undo = undo

    def import_first(self, *folders):
        self.env["PYTHONPATH"] = os.pathsep.join([*map(str, folders), os.environ["PYTHONPATH"]])

    async def run(self, *arguments, input="", status=0):
        """Run a command to its end, check its exit status, and return the `Process`."""
        process = await self.start(*arguments)
        process._child.stdin.write(input.encode())
        process._child.stdin.close()
        assert await process.wait() == status, f"{process.status}:\n{process.out}{process.err}"
        return process

    async def start(self, *arguments, kind=Process):
        """Start a command, with its standard input left open. It is stopped after the test."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SOUNDPOST_")}
        env = inherited | {"SOUNDPOST_DATA_DIR": self.data_dir} | self.env
        folder = Path(tempfile.mkdtemp(dir=self.folder, prefix="output-"))
        with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:
            child = await asyncio.create_subprocess_exec(
                *self.launcher,
                Path(sys.executable).with_name("soundpost"),
                *map(str, arguments),
                stdin=asyncio.subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=self.folder,
                env={name: str(value) for name, value in env.items() if value is not None},
                start_new_session=True,  # or a prompt would read the developer's terminal
            )
        process = kind(child, folder)
        self._undo.push_async_callback(process._end)
        return process

    async def serve(self, *arguments, sign_in=True):
        """Start a server on a free loopback port, and wait until it listens."""
        server = await self.start("serve", "--port", 0, *arguments, kind=Serving)
        listening = await server.prints(r"listening on ((http://[^/ ]+)\S*) ")
        server.url = listening[1]
        server.client = await self._undo.enter_async_context(aiohttp.ClientSession(listening[2]))
        if sign_in:
            await server.sign_in()
        return server


@pytest.fixture
async def cli(tmp_path):
    (tmp_path / "cli").mkdir()
    async with AsyncExitStack() as undo:
        yield Cli(tmp_path / "cli", undo)
