"""The last release's own launcher and `upgrade` plugin, taking this tree in and going back."""

import importlib.metadata
import re
import subprocess
import sys
import tomllib

import pytest

from support import last_release
from support.releases import FIRST, add_playlist, playlists_of, serve, settled, version_of

pytestmark = pytest.mark.sqlite


@pytest.fixture
def base_install(cli, tmp_path):
    """Put the last release ahead of this checkout, with the dependencies that only it has."""
    source, base = last_release.unpack(tmp_path / "source"), tmp_path / "base"
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    missing = [
        each
        for each in project["dependencies"]
        if not list(importlib.metadata.distributions(name=re.match(r"[\w-]+", each)[0]))
    ]
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", base]
    subprocess.run([*install, "--no-deps", "--no-build-isolation", source], check=True)
    if missing:
        subprocess.run([*install, *missing], check=True)
    cli.import_first(base)
    return base


async def has_plugin(server, name):
    return name in [each["name"] for each in (await server.call("GET /plugins"))["plugins"]]


@pytest.mark.long
async def test_it_upgrades_to_this_tree_and_rolls_back(cli, base_install, publisher, built):
    publisher.publish(built)
    await cli.run("config", "set", "upgrade.manifest_url", publisher.url)
    server = await serve(cli)
    base = await version_of(server)
    await add_playlist(server, "made before")
    assert not await has_plugin(server, "organiser")  # so it is the old code that serves

    applying = await cli.start("upgrade", "apply")
    assert await applying.wait(timeout=300) == 0, applying.out + applying.err
    assert await version_of(server) == FIRST
    assert await has_plugin(server, "organiser")
    assert await playlists_of(server) == {"made before"}
    assert FIRST in (await cli.run("--version")).out

    assert "Went back to the base install" in (await cli.run("upgrade", "rollback", "--yes")).out
    await settled(server)
    assert await version_of(server) == base
    assert not await has_plugin(server, "organiser")
    await add_playlist(server, "made after")
    assert await playlists_of(server) == {"made before", "made after"}
