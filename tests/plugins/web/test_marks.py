"""Hearts, ratings and playlists that hold a song twice."""

from playwright.async_api import expect

from soundpost.testing import until
from support.browser import button, choose, expect_playing, titles


async def expect_pressed(control, is_pressed=True):
    await expect(control).to_have_attribute("aria-pressed", str(is_pressed).lower())


async def expect_saved(server, playlist, wanted):
    async def is_saved():
        songs = (await server.call(f"GET /playlists/{playlist}/songs"))["songs"]
        return [song["title"] for song in songs] == wanted

    await until(is_saved)


async def test_songs_albums_and_artists_take_hearts_and_ratings(serve_music, album, browser):
    server = await serve_music()
    ebb, _, slack = [song["id"] for song in (await server.call("GET /albums/1"))["songs"]]
    await server.call(f"PUT /marks/song/{slack}", {"starred": True, "rating": 2})
    page = await browser.open(server, "#/albums/1")
    view, bar = page.get_by_role("main"), page.get_by_role("region", name="Player")
    await expect_pressed(button(view, "Favorite Slack"))
    await expect_pressed(button(view.get_by_label("Stars of Slack"), "2 stars"))
    await expect(view.get_by_title("Rated 2 of 5")).to_be_attached()  # for a narrow screen
    await button(page, "Play Ebb").click()
    await button(bar, "Favorite Ebb").click()
    await expect_pressed(button(view, "Favorite Ebb"))
    await button(page, "More for Ebb").click()
    await page.get_by_role("menuitemradio", name="Rate 4 of 5").click()
    await expect_pressed(button(view.get_by_label("Stars of Ebb"), "4 stars"))
    assert (await server.call(f"GET /songs/{ebb}"))["rating"] == 4

    for name, path in [("Tides", "albums"), ("Mara Voss", "artists")]:
        [item] = (await server.call(f"GET /{path}"))[path]
        await page.goto(f"{server.url}/#/{path}/{item['id']}")
        await button(page, f"Favorite {name}").click()
        await expect_pressed(button(page, f"Favorite {name}"))
        await button(view, "Rate 5 of 5").click()
        await expect_pressed(button(view, "Rate 5 of 5"))
        assert (await server.call(f"GET /{path}/{item['id']}"))["rating"] == 5
        await page.get_by_role("link", name="Favorites").click()
        await view.get_by_role("link", name=path.title()).click()
        await expect(titles(page, path.title())).to_have_text([name])

    await page.goto(f"{server.url}/#/songs?sort=rating")
    await expect(titles(page)).to_have_text(["Ebb", "Slack", "Flood"])
    await page.get_by_role("link", name="Queue").click()
    await page.get_by_role("group", name="Rating").get_by_title("Clear the rating").click()
    await expect_pressed(button(view, "Rate 4 of 5"), False)
    assert "rating" not in await server.call(f"GET /songs/{ebb}")

    await page.get_by_role("link", name="Favorites").click()
    await expect(titles(page)).to_have_text(["Slack", "Ebb"])
    await choose(page, "More for Ebb", "Move up")
    await expect_saved(server, 1, ["Ebb", "Slack"])
    await choose(page, "More for Ebb", "Remove from this playlist")
    await expect_pressed(button(bar, "Favorite Ebb"), False)
    await button(page, "Undo").click()
    await expect(titles(page)).to_have_text(["Ebb", "Slack"])
    await expect_pressed(button(bar, "Favorite Ebb"))
    await button(view, "Favorite Slack").click()
    await expect(titles(page)).to_have_text(["Ebb"])


async def test_each_entry_of_a_song_in_a_playlist_stands_by_itself(serve_music, album, browser):
    server = await serve_music()
    ebb, flood, _ = [song["id"] for song in (await server.call("GET /albums/1"))["songs"]]
    id = (await server.call("POST /playlists", {"name": "Evening"}, status=201))["id"]
    await server.call(f"POST /playlists/{id}/songs", {"song_ids": [ebb, flood]})
    page = await browser.open(server, "#/albums/1")

    async def expect_order(*wanted):
        await expect(titles(page)).to_have_text(list(wanted))
        await expect_saved(server, id, list(wanted))

    for menu, answer in [
        ("More for Flood", "Cancel"),
        ("More for Ebb", "Add again"),
        ("More", "Add only the new"),
    ]:
        await choose(page, menu, "Add to a playlist")
        await page.get_by_role("button", name="Evening").click()
        await expect(page.get_by_role("dialog", name="Add again?")).to_contain_text(
            "already in Evening"
        )
        await button(page, answer).click()
    await expect_saved(server, id, ["Ebb", "Flood", "Ebb", "Slack"])
    await page.goto(f"{server.url}/#/playlists/{id}")
    await expect_order("Ebb", "Flood", "Ebb", "Slack")

    await button(page, "Play Ebb").last.click()
    await expect(page.get_by_role("listitem").nth(2).locator("[aria-current]")).to_be_visible()
    await expect(page.locator(".row[aria-current]")).to_have_count(1)
    await page.keyboard.press("n")
    await expect_playing(page, "Slack")
    await page.get_by_role("button", name="Move Ebb").last.press("ArrowDown")
    await expect_order("Ebb", "Flood", "Slack", "Ebb")
    await choose(page, "More for Flood", "Move to the bottom")
    await expect_order("Ebb", "Slack", "Ebb", "Flood")
    for entry, left in [(1, ["Ebb", "Slack", "Flood"]), (0, ["Slack", "Ebb", "Flood"])]:
        await button(page, "More for Ebb").nth(entry).click()
        await page.get_by_role("menuitem", name="Remove from this playlist").click()
        await expect_order(*left)
        await button(page, "Undo").click()
        await expect_order("Ebb", "Slack", "Ebb", "Flood")

    await page.get_by_role("link", name="Queue").click()
    for _ in range(2):
        await button(page.get_by_role("region", name="Player"), "Shuffle").click()
    await expect(titles(page, "Queue")).to_have_text(["Ebb", "Flood", "Ebb", "Slack"])
