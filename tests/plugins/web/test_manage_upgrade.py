"""The panel's upgrade, on a real server that restarts."""

import pytest
from playwright.async_api import expect

from support.browser import button
from support.releases import FIRST, MIGRATES, add_playlist, playlists_of, serve, version_of
from support.releases import built as built
from support.releases import publisher as publisher
from support.releases import slim as slim

RESTART = 300_000


async def test_it_says_that_upgrades_are_not_set_up(server, browser):
    page = await browser.open(server, "#/manage/upgrade")
    await expect(page.get_by_text("Upgrades are not set up")).to_be_visible()
    await expect(page.get_by_text("upgrade.manifest_url")).to_be_visible()
    await expect(button(page, "Roll back")).to_have_count(0)


@pytest.mark.long
async def test_one_click_upgrades_and_another_goes_back(cli, publisher, slim, browser):
    browser.expected.append("net::ERR_")  # the page keeps asking while the server restarts
    publisher.offer(slim(FIRST, MIGRATES).read_bytes())
    await cli.run("config", "set", "upgrade.manifest_url", publisher.url)
    server = await serve(cli)
    base = await version_of(server)
    await add_playlist(server, "made before")

    page = await browser.open(server, "#/manage/upgrade")
    await expect(page.get_by_text(f"Notes on {FIRST}")).to_be_visible()
    await button(page, "Upgrade and restart").click()
    await expect(page.get_by_text(f"now runs Soundpost {FIRST}")).to_be_visible(timeout=RESTART)
    await add_playlist(server, "made after")

    await button(page, "Load the new page").click()
    await button(page, "Roll back").click()
    await expect(page.get_by_role("dialog")).to_contain_text("restores the snapshot of")
    await button(page, "Go back").click()
    await expect(page.get_by_text(f"now runs Soundpost {base}")).to_be_visible(timeout=RESTART)
    assert await playlists_of(server) == {"made before"}

    await button(page, "Load the new page").click()
    await expect(page.get_by_text("soundpost-newer-")).to_be_visible()
    await expect(button(page, "Roll back")).to_have_count(0)
