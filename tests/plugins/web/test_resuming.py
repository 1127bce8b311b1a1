"""Bookmarks, the history, and a queue that moves between players."""

from playwright.async_api import expect

from plugins.subsonic.support import App, token
from soundpost.testing import PASSWORD, until
from support.browser import PHONE, button, choose, expect_playing, sign_in, titles


async def test_a_bookmark_is_resumed_and_a_finished_song_is_listed(serve_music, album, browser):
    server = await serve_music()
    page = await browser.open(server, "#/albums/1")
    await button(page, "Play Ebb").click()
    await button(page, "Pause").click()
    await page.get_by_label("Position").fill("30")
    await choose(page, "More for this song", "Bookmark this place")
    await page.get_by_label("Note").fill("The solo")
    await button(page, "Save").click()
    await expect(page.get_by_title("Bookmark", exact=True)).to_have_text("0:30")
    await page.get_by_label("Position").fill("70")
    await page.keyboard.press("b")
    await button(page, "Save").click()
    await expect(page.get_by_title("Bookmark", exact=True)).to_have_text("1:10")
    await button(page, "Play Ebb").click()
    await button(page, "Resume at 1:10").click()
    await expect(page.locator(".elapsed")).to_contain_text("1:1")

    await button(page, "Play Flood").click()
    await page.get_by_role("link", name="Bookmarks").click()
    await expect(titles(page)).to_have_text(["Ebb"])
    await choose(page, "More for Ebb", "Remove the bookmark")
    await expect(page.get_by_text("No bookmarks yet")).to_be_visible()
    await button(page, "Undo").click()
    await page.get_by_text("The solo").click()
    await expect_playing(page, "Ebb", past=70)
    await page.get_by_label("Position").fill("119")
    await expect_playing(page, "Slack")
    await page.get_by_role("link", name="Recently played").click()
    await expect(titles(page)).to_have_text(["Ebb"])
    await button(page, "Play Ebb").click()
    await expect_playing(page, "Ebb")


async def test_the_queue_goes_on_in_another_browser_and_from_an_app(serve_music, album, browser):
    server = await serve_music()
    ebb, flood, slack = [song["id"] for song in (await server.call("GET /albums/1"))["songs"]]

    async def is_saved(ids, current, position):
        saved = await server.call("GET /queue")
        return (saved["song_ids"], saved["current"]) == (ids, current) and saved[
            "position"
        ] >= position

    desk = await browser.open(server, "#/albums/1")
    await button(desk, "Play Flood").click()
    await button(desk, "Pause").click()
    await desk.get_by_label("Position").fill("70")
    await until(lambda: is_saved([ebb, flood, slack], 1, 70))
    phone = await browser.open(server, viewport=PHONE)
    offer = phone.get_by_role("region", name="Saved queue")
    await expect(offer).to_contain_text("Flood at 1:10Queue from another browser · 3 songs")
    await button(offer, "Continue").click()
    await expect_playing(phone, "Flood", past=70)
    await button(phone, "Next").click()
    await button(phone, "Pause").click()
    await until(lambda: is_saved([ebb, flood, slack], 2, 0))
    await phone.context.close()

    password = (await server.call("POST /apps", {"name": "car"}, status=201))["password"]
    app = App(server, token(password), None)
    await app("savePlayQueue", id=[slack, ebb], current=ebb, position=40_000)
    await desk.reload()
    offer = desk.get_by_role("region", name="Saved queue")
    await expect(offer).to_contain_text("Ebb at 0:40")
    await button(offer, "Dismiss").click()
    async with desk.expect_response("**/queue"):
        await desk.reload()
    await expect(desk.locator(".player .title")).to_have_text("Flood")
    await expect(offer).to_be_hidden()
    assert await is_saved([slack, ebb], 1, 40)


async def test_a_queue_is_offered_again_after_someone_else_had_the_browser(
    serve_music, album, browser
):
    server = await serve_music()
    await server.call("POST /users", {"name": "Mia", "password": PASSWORD}, status=201)
    page = await browser.open(server, "#/albums/1")
    await button(page, "Play Flood").click()
    await expect_playing(page, "Flood")
    async with page.expect_response(lambda reply: reply.request.method == "PUT"):
        await button(page, "Pause").click()
    await choose(page, "Appearance and account", "Sign out")
    await sign_in(page, "Mia")
    await expect(page.locator(".player").get_by_text("Flood")).to_have_count(0)
    await choose(page, "Appearance and account", "Sign out")
    await sign_in(page)
    await expect(page.get_by_role("region", name="Saved queue")).to_contain_text("Flood")


async def test_a_merged_song_is_found_by_its_old_id(serve_music, album, browser):
    server = await serve_music()
    ebb, flood, slack = [song["id"] for song in (await server.call("GET /albums/1"))["songs"]]
    page = await browser.open(server, "#/albums/1")
    await button(page, "Play Ebb").click()
    await button(page, "Pause").click()
    await page.get_by_label("Position").fill("50")
    await server.call("POST /songs/merge", {"keep": slack, "ids": [ebb, flood]})
    await page.reload()
    await page.get_by_role("link", name="Queue").click()
    await expect(titles(page, "Queue")).to_have_text(["Slack"] * 3)
    await expect(page.get_by_label("Position")).to_have_value("50")
    await button(page, "Next").click()
    await expect_playing(page, "Slack")
    await page.goto(f"{server.url}/#/manage/song/{ebb}")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Slack")
