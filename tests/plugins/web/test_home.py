"""The home page, and the first start."""

import time

from playwright.async_api import expect

from soundpost import library
from soundpost.testing import make_audio
from support import showcase
from support.browser import PHONE, button, expect_playing, titles
from support.playlists import song_ids

LONG_AGO = time.time() - 200 * 86_400


def shelf(page, title):
    return page.locator(".section", has=page.get_by_role("heading", name=title))


async def test_the_home_page_follows_what_one_listens_to(serve_music, album, music, browser):
    make_audio(music / "Dunes/1.mp3", title="Sand", artist="Ode", album="Dunes")
    (music / "Tides/cover.png").write_bytes(showcase.cover(0, 50))
    server = await serve_music()
    page = await browser.open(server)
    await expect(page.get_by_role("heading", level=2)).to_have_text(["Recently added"])
    await expect(shelf(page, "Recently added").locator(".tile")).to_have_count(2)

    ebb, flood, slack = await song_ids(server, *album)
    viewer = (await server.ctx.users.named("admin")).viewer
    old = dict.fromkeys([ebb, slack], LONG_AGO)
    await server.ctx.store.write(lambda: library.star(viewer, "song", [ebb, flood, slack], old))
    await server.call(f"POST /songs/{ebb}/played", status=204, type="finish")
    await server.call(f"PUT /bookmarks/{flood}", {"position": 60}, status=204)
    await page.reload()
    await expect(shelf(page, "Recently played").locator(".title")).to_have_text(["Tides"])
    await expect(titles(page, "Forgotten favorites")).to_have_text(["Slack"])
    await button(shelf(page, "Continue listening"), "Play Flood").click()
    await expect_playing(page, "Flood", past=60)
    mix = shelf(page, "Mixes for you").get_by_role("link", name="Mara Voss")
    await expect(mix.locator("img")).to_be_attached()
    await mix.click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Mara Voss mix")
    await expect(button(page.get_by_role("main"), "Play Slack")).to_be_visible()

    await server.call("POST /plugins/homepage/disable")
    await page.goto(server.url)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Albums")


async def test_a_first_start_goes_from_a_folder_to_a_phone(start_server, album, music, browser):
    browser.expect_status(400)
    server = await start_server(settings={"scanner.watch": False, "scanner.settle_seconds": 0})
    page = await browser.open(server, viewport=PHONE)
    await button(page, "Choose a folder").click()
    path = page.get_by_label("Folder on the server")
    await path.fill(str(music / "typo"))
    await button(page, "Use this folder").click()
    await expect(page.get_by_role("alert")).to_contain_text("cannot be opened")
    await path.fill(str(music))
    await path.blur()
    await button(page, "Tides").click()
    await expect(path).to_have_value(str(music / "Tides"))
    await button(page, "Up one folder").click()
    await expect(path).to_have_value(str(music))
    await button(page, "Use this folder").click()

    await expect(page.get_by_text("Your library has 3 songs.")).to_be_visible()
    await expect(page.locator(".tile .title")).to_have_text(["Tides"])
    await page.get_by_label("App's name").fill("Phone")
    await button(page, "Connect").click()
    await expect(page.get_by_alt_text("QR code")).to_be_visible()
    await button(page, "Done").click()
    await expect(button(page, "Revoke Phone")).to_be_visible()
    assert await page.evaluate("document.querySelector('main').scrollWidth") <= PHONE["width"]
    await page.get_by_role("link", name="Start listening").click()
    await expect(titles(page)).to_have_count(3)

    member = await server.as_user("Mia")
    await member.call("GET /scan/places", status=403)
