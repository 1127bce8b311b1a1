"""What only a phone does: mobile data, one element that may play, and a network that drops."""

from playwright.async_api import expect

from soundpost.testing import make_audio, until
from support.browser import button, choose, expect_playing

LIKE_A_PHONE = """
    Object.defineProperty(navigator, "connection", { value: { type: "cellular" } });
    const { play } = HTMLMediaElement.prototype;
    window.refusals = 0;
    HTMLMediaElement.prototype.play = function () {
        if (this === (window.tapped ??= this)) return play.call(this);
        refusals++;
        return Promise.reject(new DOMException("It was not tapped", "NotAllowedError"));
    };
"""


async def test_an_album_goes_on_over_mobile_data(serve_music, music, browser):
    for track in "12":
        make_audio(music / f"{track}.flac", 30, title=track, album="Tides", tracknumber=track)
    server = await serve_music()
    page = await browser.open(server, "#/albums/1")
    await page.add_init_script(LIKE_A_PHONE)
    browser.expected.append("ERR_FAILED")
    await page.route("**/api/v1/queue", lambda route: route.abort(), times=2)  # a look, and a save
    async with page.expect_event("requestfailed", lambda request: request.method == "PUT"):
        await page.reload()
        await button(page, "Play 1").click()
    await button(page, "Pause").click()

    async def is_saved():
        return len((await server.call("GET /queue"))["song_ids"]) == 2

    await until(is_saved)
    await button(page.get_by_role("region", name="Player"), "Play").click()
    await page.get_by_label("Position").fill("28")
    await expect_playing(page, "2")
    assert await page.evaluate("refusals") > 0
    assert "format" not in await page.locator("audio").get_attribute("src")

    await choose(page, "Appearance and account", "Playback settings")
    await page.get_by_label("On mobile data").select_option("64")
    await page.keyboard.press("Escape")
    await button(page, "Play 1").click()
    await expect_playing(page, "1")
    await expect(page.locator("audio[src*='format=opus&bit_rate=64']")).to_be_attached()
