"""Rating in a list, selecting many songs, and dragging them onto a playlist."""

from playwright.async_api import expect

from soundpost.testing import until
from support import playlists
from support.browser import DESKTOP, PHONE, button, choose, titles


async def drop(page, carried, name):
    await carried.hover()
    await page.mouse.down()
    await page.mouse.move(400, 500, steps=3)
    target = page.get_by_role("region", name="Drop on a playlist").get_by_text(name, exact=True)
    box = await target.bounding_box()
    await page.mouse.move(box["x"] + 5, box["y"] + 5, steps=3)
    await page.mouse.up()


async def test_songs_are_rated_selected_dragged_and_removed(serve_music, album, browser):
    server = await serve_music()
    evening = await playlists.create(server, "Evening")
    page = await browser.open(server, "#/albums/1")
    bar = page.get_by_role("region", name="Selection")

    async def marks(name):
        return [song.get(name) for song in (await server.call("GET /albums/1"))["songs"]]

    async def holds(*wanted):
        return await playlists.titles(server, evening) == list(wanted)

    star = button(page.get_by_role("group", name="Stars of Flood"), "3 stars")
    await star.click()
    await expect(star).to_have_attribute("aria-pressed", "true")
    assert await marks("rating") == [None, 3, None]

    await button(page, "Play Slack").click(modifiers=["Control"])
    await button(page, "Select Ebb").click()
    await expect(bar).to_contain_text("2 songs selected")
    await choose(page, "Actions", "Rate")
    await button(page.get_by_role("dialog"), "Rate").click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    assert await marks("rating") == [5, 3, 5]
    await choose(page, "Actions", "Add to Favorites")
    await expect(button(page, "Favorite Ebb")).to_have_attribute("aria-pressed", "true")
    assert list(map(bool, await marks("starred_at"))) == [True, False, True]

    browser.skip_in_firefox("drop")
    await drop(page, button(page, "Select Slack"), "Evening")
    await until(lambda: holds("Ebb", "Slack"))
    await page.keyboard.press("Escape")
    await expect(bar).to_have_count(0)
    await page.goto(f"{server.url}/#/albums")
    await drop(page, page.locator(".tile a"), "Evening")
    await button(page, "Add again").click()
    await until(lambda: holds("Ebb", "Slack", *album))

    await page.goto(f"{server.url}/#/playlists/{evening}")
    await expect(titles(page)).to_have_count(5)
    await page.locator("main .song").nth(3).click(modifiers=["Control"])
    await page.locator("main .song").nth(1).click(modifiers=["Shift"])
    await choose(page, "Actions", "Remove from this playlist")
    await button(page, "Remove").click()
    await until(lambda: holds("Ebb", "Slack"))
    await expect(titles(page)).to_have_text(["Ebb", "Slack"])


async def test_a_phone_selects_songs_that_were_never_in_view(server, browser):
    names = [f"Song {n:03}" for n in range(350)]
    await playlists.remote(server, *names)
    id = await playlists.create(server, "All of it")
    page = await browser.open(server, "#/songs?sort=title", viewport=PHONE, has_touch=True)
    await choose(page, "More for Song 001", "Select")
    await button(page, "All").tap()
    await expect(page.get_by_text("350 songs selected")).to_be_visible()
    await button(page, "Select Song 000").tap()
    await choose(page, "Actions", "Add to a playlist")
    await page.get_by_role("button", name="All of it").tap()
    await expect(page.get_by_text("Added 349 songs")).to_be_visible()
    assert await playlists.titles(server, id) == names[1:]


async def test_a_playlist_is_sorted_hidden_and_shown_again(server, browser):
    id = await playlists.create(server, "Mix", await playlists.remote(server, "b", "c", "a"))
    page = await browser.open(server, f"#/playlists/{id}")
    await button(page, "Play c").click(button="right")
    await page.get_by_role("menuitem", name="Move to the top").click()
    await expect(titles(page)).to_have_text(["c", "b", "a"])
    await choose(page, "More", "Sort its songs")
    await button(page, "Sort").click()
    await expect(titles(page)).to_have_text(["a", "b", "c"])
    await choose(page, "More", "Hide it and its songs")
    await expect(page.locator(".hero")).to_contain_text("hidden")
    await page.get_by_role("link", name="Playlists").click()
    await page.get_by_role("link", name="Show 1 hidden playlist").click()
    await page.get_by_role("link", name="Mix").click()
    await choose(page, "More", "Show it again")
    await expect(page.locator(".hero")).not_to_contain_text("hidden")


async def test_the_playlists_are_reordered_below_the_pinned_one(server, browser):
    ids = {name: await playlists.create(server, name) for name in ("A", "B", "C", "D")}
    await server.call(f"PUT /playlists/{ids['B']}/pin", {"pinned": True})
    page = await browser.open(server, "#/playlists", viewport=PHONE)
    await button(page, "Reorder the playlists").click()
    names = titles(page, "Playlists")
    await expect(names).to_have_text(["Favorites", "Radio Favorites", "A", "C", "D"])
    await page.get_by_role("button", name="Move D").drag_to(names.first)
    await page.get_by_role("button", name="Move A").press("ArrowDown")
    await page.set_viewport_size(DESKTOP)
    await button(page, "Done").click()
    await expect(names).to_have_text(["B", "D", "Favorites", "Radio Favorites", "C", "A"])
