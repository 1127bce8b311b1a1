"""Links, radios and sources' folders: adding, readdressing and removing them."""

from playwright.async_api import expect

from soundpost import Candidate, Download, Folder, Listing, hookimpl
from support.browser import button, choose, expect_playing
from support.sources import song_bytes


class Boxes:
    api_version = 1

    @hookimpl
    async def browse(self, path, cursor, limit):
        if not path:
            return Listing(folders=[Folder(path="set", name="Box set")])
        if path == "set":  # with a folder that leads back to itself
            return Listing(folders=[Folder(path=each, name=each) for each in ("CD1", "CD2", "set")])
        keys = [f"{path} {n}" for n in range(150 if path == "CD1" else 2)]
        songs = [
            Candidate(key=key, title=key, artist="Ode", album="Box", source_data=key)
            for key in keys
        ]
        return Listing(songs=songs).page(cursor, limit)

    @hookimpl
    async def fetch_url(self, source_data):
        return Download(url="")


async def test_all_of_a_folder_is_added_and_then_removed(start_server, browser):
    server = await start_server({"boxes": Boxes})
    page = await browser.open(server, "#/sources/boxes?path=set")
    await choose(page, "More", "Add all to the library")
    await expect(page.get_by_text("Added 152 songs")).to_be_visible()
    songs = (await server.call("GET /songs", sort="id", order="asc", limit=0))["songs"]
    assert [song["title"] for song in songs[148:]] == ["CD1 148", "CD1 149", "CD2 0", "CD2 1"]

    await page.goto(f"{server.url}/#/songs")
    await choose(page, "More for CD2 1", "Remove from the library")
    await button(page, "Remove").click()
    await expect(page.get_by_text("151 songs")).to_be_visible()
    await page.goto(f"{server.url}/#/albums/{songs[0]['album_id']}")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Box")
    await choose(page, "More", "Remove from the library")
    await button(page, "Remove").click()
    await expect(page.get_by_text("Your library is empty")).to_be_visible()


async def test_an_address_is_tried_before_anything_changes(start_server, origin, browser):
    browser.expect_status(404)
    server = await start_server(settings={"network.allow": [origin.url]})
    first, second = (origin.serve(f"/{name}.mp3", song_bytes()) for name in ("Tide", "moved"))
    await server.call("POST /songs/radio", [{"title": "Jazz", "url": second}], status=201)
    page = await browser.open(server, "#/radios")
    await button(page, "Add a radio").click()
    await page.get_by_label("Name").fill("Rock")
    await page.get_by_label("Stream address").fill(second)
    await button(page, "Add").click()
    await expect(page.get_by_role("alert")).to_have_text("Jazz has this address already.")
    await button(page, "Cancel").click()

    warning = page.get_by_role("dialog", name="This address does not work")
    await page.get_by_role("searchbox").fill(f"{origin.url}/dead.mp3")
    await button(page, "Add as a song").click()
    await button(page, "Add and play").click()
    await expect(warning).to_contain_text("404")
    await button(warning, "Cancel").click()
    await expect(page.get_by_role("alert")).to_contain_text("404")
    await button(page, "Cancel").click()
    assert [song["title"] for song in (await server.call("GET /songs"))["songs"]] == ["Jazz"]

    id = (await server.add({"title": "Tide", "url": first}))["id"]
    await page.goto(f"{server.url}/#/songs")
    await choose(page, "More for Tide", "Change its address")
    address = page.get_by_role("dialog").get_by_role("textbox")
    await address.fill(origin.serve("/page", b"<!DOCTYPE html><p>Sold"))
    await button(page, "Save").click()
    await expect(warning).to_contain_text("a web page")
    await button(warning, "Cancel").click()
    await expect(page.get_by_role("alert")).to_contain_text("a web page")
    await address.fill(second)
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    assert (await server.ctx.songs.get(id)).url == second
    await button(page, "Play Tide").click()
    await expect_playing(page, "Tide")


async def test_a_private_address_leads_to_the_setting_that_allows_it(server, origin, browser):
    page = await browser.open(server, "#/radios")
    await button(page, "Add a radio").click()
    await page.get_by_label("Name").fill("Kitchen")
    await page.get_by_label("Stream address").fill(origin.serve("/live.mp3", song_bytes()))
    await button(page, "Add").click()
    async with page.context.expect_page() as opened:
        await page.get_by_role("link", name="Network settings").click()
    settings = await opened.value
    await settings.get_by_role("textbox", name="Allow").fill(origin.url.removeprefix("http://"))
    await button(settings, "Save settings").click()
    await expect(settings.get_by_text("Saved", exact=True)).to_be_visible()
    await button(page, "Use it anyway").click()
    await expect(button(page, "Play Kitchen")).to_be_visible()
