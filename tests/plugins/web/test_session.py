import asyncio

import pytest
from PIL import Image
from playwright.async_api import expect

from support.browser import button, expect_playing

SPOIL_TOKEN = """() => {
    const key = "soundpost:/:session", session = JSON.parse(localStorage[key]);
    localStorage[key] = JSON.stringify({ ...session, access: "lapsed" });
}"""
DROP_MEDIA_TOKEN = """() => {
    const key = "soundpost:/:session", { access, refresh } = JSON.parse(localStorage[key]);
    localStorage[key] = JSON.stringify({ access, refresh });
}"""
COUNT_SONGS = """async () => {
    const { api } = await import("soundpost");
    return api.get("/songs/count");
}"""


async def test_a_wrong_password_is_explained(server, browser):
    browser.expect_status(401)
    page = await browser.visit(server.url)
    await page.get_by_label("Username").fill("admin")
    await page.get_by_label("Password").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("password")


async def test_addresses_hold_only_the_media_token_also_after_an_upgrade(
    serve_music, album, music, browser
):
    Image.new("RGB", (64, 64), "teal").save(music / "Tides" / "cover.png")
    server = await serve_music()
    page = await browser.open(server, "#/songs")
    await page.add_init_script(f"({DROP_MEDIA_TOKEN})()")  # not under a page that is drawing
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await page.reload()
    await button(page, "Play Ebb").click()
    await expect_playing(page, "Ebb")
    media = [url for url in asked if "access_token=" in url]
    assert any("/cover?" in url for url in media)
    [token] = {url.rpartition("access_token=")[2] for url in media}
    response = await server.anonymous.get("/api/v1/apps", headers={"X-Access-Token": token})
    assert response.status == 401


async def test_signing_out_reaches_every_tab(server, browser):
    page = await browser.open(server)
    other = await page.context.new_page()
    await other.goto(server.url)
    await other.get_by_role("button", name="Appearance and account").click()
    await other.get_by_role("menuitem", name="Sign out").click()
    await expect(page.get_by_label("Password")).to_be_visible()


@pytest.mark.parametrize("has_locks", [True, False])
async def test_two_tabs_renew_a_lapsed_token_and_stay_signed_in(server, browser, has_locks):
    browser.expect_status(401)
    page = await browser.open(server)
    other = await page.context.new_page()
    await other.goto(server.url)
    await expect(other.get_by_role("navigation", name="Main")).to_be_visible()
    if not has_locks:
        for tab in (page, other):
            await tab.evaluate("delete Navigator.prototype.locks")
    await page.evaluate(SPOIL_TOKEN)
    counts = await asyncio.gather(page.evaluate(COUNT_SONGS), other.evaluate(COUNT_SONGS))
    assert counts == [{"count": 0}] * 2
