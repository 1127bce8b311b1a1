from playwright.async_api import expect

from soundpost import Candidate, Download, Folder, Listing, hookimpl
from support.browser import button, choose, expect_playing
from support.sources import song_bytes

TITLE = "Paper Lanterns"


class Attic:
    api_version = 1
    songs = tuple(
        Candidate(key=str(n), title=f"Tape {n}", artist="Mara Voss", source_data=n)
        for n in range(130)
    )

    @hookimpl
    async def browse(self, path, cursor, limit):
        top = Listing(folders=[Folder(path="box", name="A box")])
        return Listing(songs=list(self.songs)).page(cursor, limit) if path else top

    @hookimpl
    async def resolve_link(self, url):
        return [self.songs[7]] if url.endswith("/tape") else None

    @hookimpl
    async def fetch_url(self, source_data):
        return Download(url="")


async def test_one_click_adds_a_remote_song_and_one_plays_it(world, browser):
    world.offer("mirror", song_bytes())
    page = await browser.open(world.server)
    await page.get_by_role("searchbox").fill("lanterns")
    await button(page, f"Add {TITLE} to the library").click()
    await expect(button(page, f"{TITLE} is in the library")).to_be_visible()
    assert (await world.server.call("GET /songs"))["total"] == 1
    await button(page, f"Play {TITLE}").click()
    await expect_playing(page, TITLE)
    assert (await world.server.call("GET /songs"))["total"] == 1


async def test_a_healed_song_says_why_and_can_be_undone(world, browser):
    id = await world.add("/gone")
    world.offer("mirror", song_bytes())
    page = await browser.open(world.server, "#/songs")
    await button(page, f"Play {TITLE}").click()
    await expect_playing(page, TITLE)
    await button(page, "Pause").click()
    await button(page, "Healed: see why").click()
    await expect(page.get_by_role("dialog")).to_contain_text("404")
    await button(page, "Undo the healing").click()
    await expect(page.get_by_role("dialog")).not_to_contain_text("mirror")
    assert (await world.server.call(f"GET /songs/{id}/source"))["substitute"] is None


async def test_browse_a_source_by_pages_and_paste_links(start_server, origin, browser):
    browser.expect_status(404)
    server = await start_server({"attic": Attic}, settings={"network.allow": [origin.url]})
    page = await browser.open(server, "#/sources")
    await page.get_by_role("link", name="attic").click()
    await page.get_by_role("link", name="A box").click()
    await expect(button(page, "Play Tape 0")).to_be_visible()
    await page.get_by_role("main").evaluate("view => view.scrollTo(0, view.scrollHeight)")
    await expect(button(page, "Play Tape 101")).to_be_attached()

    await page.get_by_role("searchbox").fill(f"{origin.url}/tape")
    await expect(page.get_by_role("heading", level=1)).to_have_text("From this link")
    await choose(page, "More for Tape 7", "Add to the queue")
    await expect(page.locator(".player .title")).to_have_text("Tape 7")

    await page.get_by_role("searchbox").fill(origin.serve("/Tide.mp3", song_bytes()))
    await button(page, "Add as a song").click()
    await button(page, "Add and play").click()
    await expect_playing(page, "Tide")


async def test_a_source_that_is_not_set_up_leads_to_its_settings(start_server, browser):
    page = await browser.open(await start_server(["webdav"]), "#/search?q=ebb")
    await expect(page.get_by_text("webdav was not asked")).to_be_visible()
    await expect(page.get_by_text("No source has it")).to_have_count(0)
    await page.get_by_role("link", name="Open its settings").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("webdav")
