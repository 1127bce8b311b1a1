"""Releases built from this checkout, and a loopback site that publishes them."""

import asyncio
import fcntl
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web

from soundpost.testing import until
from soundpost_launcher import Build, Releases, running_build
from soundpost_plugins.upgrade.stamping import stamp

ROOT = Path(__file__).resolve().parents[2]
PLATFORM = Releases(Path()).platform
MAJOR = int(running_build().version.split(".")[0])
FIRST, SECOND, THIRD = (f"{MAJOR + step}.0.0" for step in (1, 2, 3))

# Code to append to a release's files.
MIGRATES = {"soundpost/kernel.py": "MIGRATIONS.append(lambda migrator: None)"}
CANNOT_BE_IMPORTED = {"soundpost/kernel.py": "raise RuntimeError('broken on import')"}


def outside_its_trial(statement):
    """Run a statement when the real server starts its jobs, which is after it has migrated."""
    code = f"""
def _begin(*arguments, usual=Kernel.begin_background):
    import os, time
    {statement}
    usual(*arguments)
Kernel.begin_background = _begin
"""
    return {"soundpost/kernel.py": code}


def together(*changes):
    names = {name for each in changes for name in each}
    return {name: "\n".join(each.get(name, "") for each in changes) for name in names}


def soundpost(*arguments, status=0):
    """Run the command on a data folder that is thrown away."""
    with tempfile.TemporaryDirectory() as data_dir:
        env = os.environ | {"SOUNDPOST_DATA_DIR": data_dir, "SOUNDPOST_DATABASE": ""}
        command = [Path(sys.executable).with_name("soundpost"), *map(str, arguments)]
        ended = subprocess.run(command, env=env, capture_output=True, text=True)
    assert ended.returncode == status, ended.stdout + ended.stderr
    return ended.stdout + ended.stderr


def checkout(folder, version):
    for name in ("kernel", "plugins"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(Path.is_file, ROOT.glob("[!.]*")):
        shutil.copy(file, folder)
    project = (folder / "pyproject.toml").read_text()
    project = re.sub(r'(?m)^version = ".*"', f'version = "{version}"', project)
    (folder / "pyproject.toml").write_text(project)
    return folder


def listed(site):
    return json.loads((site / "manifest.json").read_text())["releases"]


def folder_of(site):
    return site / listed(site)[0]["download_url_prefix"]


@pytest.fixture(scope="session")
def built(run_folder):
    """The site of a real release, with all its dependencies."""
    (home := run_folder / "release").mkdir(exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # one worker builds it for all
        if not (home / "site/manifest.json").exists():
            source = checkout(Path(tempfile.mkdtemp(dir=home)), FIRST)
            notes = f"Notes on {FIRST}"
            soundpost("upgrade", "build", home / "site", "--source", source, "--notes", notes)
    return home / "site"


def describe(name, content):
    return {"name": name, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def entry(version=FIRST, content=b"not a wheel", **changes):
    """A release as a manifest lists it."""
    return {
        "version": version,
        "git_commit": "abc123",
        "build_time": "2030-01-01T00:00:00Z",
        "channel": "stable",
        "build_type": "full",
        "release_notes": f"Notes on {version}",
        "download_url_prefix": "files/",
        "wheel": describe(f"soundpost-{version}-py3-none-any.whl", content),
        "dependencies": {PLATFORM: []},
        **changes,
    }


def build_of(release):
    return Build(**{name: release[name] for name in vars(running_build())})


class Publisher:
    def __init__(self, origin):
        self.origin = origin
        self.url = f"{origin.url}/manifest.json"

    def list(self, *releases):
        self.origin.serve(
            "/manifest.json", json.dumps({"format": 1, "releases": releases}).encode()
        )

    def offer(self, content, version=FIRST, **changes):
        """List one release whose only wheel has this content, and return the wheel's path."""
        self.list(release := entry(version, content, **changes))
        self.origin.serve(path := f"/files/{release['wheel']['name']}", content)
        return path

    def publish(self, site):
        async def send(request):
            return web.FileResponse(site / request.path[1:])

        for file in site.rglob("*"):
            self.origin.handle(f"/{file.relative_to(site)}", send)


@pytest.fixture
def publisher(origin):
    return Publisher(origin)


@pytest.fixture
def slim(built, tmp_path):
    """Make a real release's wheel into one that is quick to install, as it has no dependencies.

    It runs on those of the base install.
    """

    def make(version, changes={}, **facts):  # noqa: B006
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        real = folder_of(built) / listed(built)[0]["wheel"]["name"]
        with zipfile.ZipFile(real) as source, zipfile.ZipFile(folder / "plain", "w") as plain:
            for name in source.namelist():
                data = source.read(name) + changes.get(name, "").encode()
                if name.endswith("/METADATA"):
                    data = re.sub(rb"Requires-Dist: .*\n", b"", data)
                    data = data.replace(
                        f"Version: {FIRST}".encode(), f"Version: {version}".encode()
                    )
                plain.writestr(name.replace(FIRST, version), data)
        stamp(folder / "plain", folder / "wheel", build_of(entry(version, **facts)))
        return folder / "wheel"

    return make


@pytest.fixture
def plant(slim, cli):
    """Ask for a release as `apply` does at its end, which skips the trial."""

    def ask(version, changes={}, *, patience=300, plugins=(), **facts):  # noqa: B006
        wheel = slim(version, changes, **facts)
        shutil.unpack_archive(wheel, wheel.with_name("packages"), "zip")
        releases = Releases(cli.data_dir)
        releases.ask_for(wheel.with_name("packages"), plugins=plugins, patience=patience)
        return releases

    return ask


async def serve(cli, *arguments):
    """Start a server on a port that it keeps when it restarts."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    return await cli.serve("--port", port, *arguments)


async def settled(server):
    """Wait until no change of release is under way, and return the progress."""

    async def ended():
        await asyncio.sleep(0.2)  # or the asking slows the upgrade
        assert server.status is None, server.err
        try:
            progress = await server.call("GET /upgrade/progress")
        except (OSError, aiohttp.ClientError):  # it is restarting
            return None
        return progress["status"] in ("idle", "failed") and progress

    return await until(ended, timeout=300)


async def version_of(server):
    return (await server.call("GET /version"))["version"]


async def add_playlist(server, name):
    await server.call("POST /playlists", {"name": name}, status=201)


async def playlists_of(server):
    found = (await server.call("GET /playlists"))["playlists"]
    return {each["name"] for each in found if each["name"].startswith("made ")}
