import pytest
from playwright.async_api import expect

from soundpost.testing import audio_bytes, until
from support.browser import button, choose
from support.radios import SECRET, serve_stations

CLOCK = """async () => {
    const { version } = document.documentElement.dataset;
    return (await import(`./web/web/${version}/player/decks.js`)).audio.currentTime;
}"""


@pytest.mark.parametrize("kind", ["m3u", "hls"])
async def test_a_playlist_with_a_secret_plays_in_the_page(
    start_server, origin, browser, tmp_path, kind
):
    server = await start_server(settings={"network.allow": [origin.url]}, base_path="/music")
    radio = {"title": "Jazz", "url": (await serve_stations(origin, tmp_path))[kind]}
    await server.call("POST /songs/radio", [radio], status=201)
    page = await browser.open(server, "music/#/radios")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await button(page, "Play Jazz").click()

    async def has_played():
        return await page.evaluate(CLOCK) > 0.3

    await until(has_played)
    assert all(url.startswith(f"{server.url}/music/") and SECRET not in url for url in asked)


async def test_a_radio_gets_a_home_page_which_can_be_changed_and_opened(server, origin, browser):
    page = await browser.open(server, "#/radios")
    await button(page, "Add a radio").click()
    await page.get_by_label("Name").fill("Jazz")
    await page.get_by_label("Stream address").fill(f"{origin.url}/live?token={SECRET}")
    await page.get_by_label("Home page").fill("www.jazz.example/about")
    await button(page, "Add").click()
    await button(page, "Use it anyway").click()  # the server may not reach the origin
    await expect(button(page, "Play Jazz")).to_contain_text("Jazzjazz.example")

    await choose(page, "More for Jazz", "Change its name or addresses")
    await page.get_by_label("Home page").fill(home := origin.serve("/home", b"Welcome"))
    await button(page, "Save").click()
    await expect(button(page, "Play Jazz")).to_contain_text("127.0.0.1")
    assert (await server.ctx.songs.get(1)).url.endswith(SECRET)  # the form showed it masked
    async with page.context.expect_event("request", lambda request: request.url == home):
        await choose(page, "More for Jazz", "Open its home page")


async def test_a_pasted_address_that_is_added_as_a_radio_leads_to_the_radios(
    start_server, origin, browser
):
    browser.expect_status(404)  # no source knows the link
    page = await browser.open(await start_server(settings={"network.allow": [origin.url]}))
    await page.get_by_role("searchbox").fill(origin.serve("/live", audio_bytes("mp3", 2)))
    await button(page, "Add as a radio").click()
    await page.get_by_label("Name").fill("Jazz")
    await button(page, "Add").click()
    await expect(button(page, "Play Jazz")).to_be_visible()
