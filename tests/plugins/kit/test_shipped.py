"""The plugins in contrib/, from a Soundpost that was installed as a wheel."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from playwright.async_api import expect

from soundpost_plugins.kit.scaffold import write_project
from support.browser import button
from support.releases import ROOT, checkout

pytestmark = pytest.mark.sqlite


@pytest.fixture
def installed(cli, tmp_path):
    """Has the command run from a wheel whose contrib/ has one more folder, and no other edit."""
    (source := tmp_path / "source").mkdir()
    checkout(source, "0.1.0")
    shutil.copytree(
        ROOT / "contrib", source / "contrib", ignore=shutil.ignore_patterns("__pycache__")
    )
    write_project("attic", source / "contrib")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "/tests/" in name or "/deploy/" in name]
        wheel.extractall(site := tmp_path / "site")
    shutil.rmtree(source)
    cli.import_first(site)
    cli.env["PIP_NO_INDEX"] = "1"
    return site


async def test_a_new_folder_is_listed_and_installs_by_name_also_on_the_page(
    cli, installed, browser
):
    server = await cli.serve()
    names = [each["name"] for each in (await server.call("GET /plugin-index"))["plugins"]]
    folders = [each.parent.name for each in ROOT.glob("contrib/*/pyproject.toml")]
    assert sorted(f"soundpost-{name}" for name in names) == sorted([*folders, "soundpost-attic"])

    page = await browser.open(server, "#/manage/plugins")
    await page.get_by_role("link", name="Get plugins").click()
    await page.get_by_label("Search the plugins").fill("ATTIC source")
    await expect(page.get_by_text("webdav", exact=True)).to_be_hidden()

    async def change(action, outcome):
        await button(page, f"{action} attic").click()
        if action == "Remove":
            await button(page.get_by_role("dialog"), "Remove").click()
        await expect(page.get_by_text(outcome)).to_be_visible(timeout=120_000)

    async def titles():
        found = await server.call("GET /sources/search", keyword="night")
        return [each["title"] for each in found["results"]]

    await change("Install", "attic is installed and switched on.")
    assert await titles() == ["Night Tune"]
    await server.call("POST /plugin-index/attic/install", status=409)
    [code] = installed.rglob("soundpost_attic.py")  # as an upgrade of Soundpost would change it
    code.write_text(code.read_text().replace("Night Tune", "Night Air"))
    await change("Update", "soundpost-attic 0.1.0 has new code.")
    assert await titles() == ["Night Air"]
    await change("Remove", "attic is removed")
    assert await titles() == []

    (cli.folder / "attic").mkdir()  # as in the data folder, where a container's commands run
    assert "soundpost plugins enable attic" in (await cli.run("plugins", "install", "attic")).out
