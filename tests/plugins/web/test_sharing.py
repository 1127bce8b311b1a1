import pytest
from PIL import Image
from playwright.async_api import expect

from plugins.web.test_proxies import LOGIN, proxy_to
from soundpost.testing import make_audio
from support.browser import PHONE, button, choose, expect_playing, titles
from support.playlists import create
from support.sharing import ids_by_title, share, token_of, unzip

MARKUP = "<img src=x onerror=alert(1)>"


async def saved(page, action):
    async with page.expect_download() as started:
        await action
    download = await started.value
    return download.suggested_filename, (await download.path()).read_bytes()


async def test_a_link_is_made_heard_changed_and_revoked(serve_music, album, browser):
    browser.expect_status(404)
    page = await browser.open(await serve_music(), "#/albums/1")
    await button(page.locator(".hero"), "More").click()
    await page.get_by_role("menuitem", name="Share").click()
    await page.get_by_label("Message").fill(MARKUP)
    await button(page, "Make a link").click()
    link = await page.get_by_role("textbox", name="Link", exact=True).input_value()
    await button(page, "Done").click()

    guest = await browser.visit("about:blank", viewport=PHONE)
    requests = []
    guest.on("request", lambda request: requests.append(request))
    await guest.goto(link)
    await expect(titles(guest)).to_have_text(album)
    await expect(guest.get_by_text(MARKUP)).to_be_visible()
    await expect(guest.get_by_role("link")).to_have_count(0)
    await button(guest, "Play").click()
    await expect_playing(guest, "Ebb")
    await guest.get_by_label("Position").fill("119")
    await expect_playing(guest, "Flood")
    assert await guest.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    for request in requests:
        sent = request.url.partition("#")[0], await request.all_headers()
        assert token_of(link) not in str(sent)

    await page.get_by_role("link", name="Shared links").click()
    await expect(page.get_by_role("list", name="Links")).to_contain_text("3 songs · 1 visit")
    await choose(page, "More for Tides", "Change")
    await page.get_by_label("Allow downloads").check()
    await page.get_by_label("Expires").select_option("Never")
    await button(page, "Save").click()
    await expect(page.get_by_text("Downloads allowed · Never expires")).to_be_visible()
    await guest.reload()
    name, content = await saved(guest, guest.locator("header").get_by_role("link").click())
    assert (name, len(unzip(content))) == ("Mara Voss - Tides.zip", 3)

    await choose(page, "More for Tides", "Revoke")
    await button(page, "Revoke").click()
    await expect(page.get_by_text("No links yet")).to_be_visible()
    await guest.get_by_text("Slack").click()
    await expect(guest.get_by_text("has been revoked")).to_be_visible()


@pytest.mark.parametrize("strips", [True, False])
async def test_a_link_plays_any_format_behind_a_proxy(
    serve_music, music, browser, aiohttp_server, strips
):
    make_audio(music / "a.m4a", 20, options=["-c:a", "alac"], title=MARKUP, album="X")
    Image.new("RGB", (64, 64), "teal").save(music / "cover.png")
    server = await serve_music(base_path="/music")
    proxy = await aiohttp_server(proxy_to(server, strips))
    link = await share(server, "songs", 1)
    guest = await browser.visit(str(proxy.make_url("")) + link["path"], http_credentials=LOGIN)
    await expect(guest.locator("#cover")).to_be_visible()
    await button(guest, "Play").click()
    await expect_playing(guest, MARKUP)


async def test_a_visitor_goes_on_past_a_song_that_was_taken_out(serve_music, album, browser):
    browser.expect_status(404)
    server = await serve_music()
    ids = await ids_by_title(server)
    id = await create(server, "Mix", [ids["Ebb"], ids["Flood"]])
    link = await server.call("POST /shares", {"kind": "playlist", "ids": [id]}, status=201)
    guest = await browser.visit(server.url + link["path"])
    await button(guest, "Play").click()
    await expect_playing(guest, "Ebb")
    await server.call(f"DELETE /playlists/{id}/songs/{ids['Flood']}")
    await server.call(f"POST /playlists/{id}/songs", {"song_ids": [ids["Slack"]]})
    await button(guest, "Next").click()
    await expect_playing(guest, "Slack")
    await expect(titles(guest)).to_have_text(["Ebb", "Slack"])


async def test_songs_and_playlists_download_from_their_menus(serve_music, album, music, browser):
    server = await serve_music()
    id = await create(server, "Été", [(await ids_by_title(server))["Flood"]])
    page, file = await browser.open(server, f"#/playlists/{id}"), music / "Tides" / "2.mp3"
    await button(page.locator(".hero"), "More").click()
    name, content = await saved(page, page.get_by_text("Download as ZIP").click())
    assert (name, list(unzip(content))) == ("Été.zip", ["Été/01 Mara Voss - Flood.mp3"])
    assert await saved(page, choose(page, "More for Flood", "Download")) == (
        "2.mp3",
        file.read_bytes(),
    )
    browser.expect_status(404)
    file.unlink()
    await choose(page, "More for Flood", "Download")
    await expect(page.get_by_text("Cannot read")).to_be_visible()
