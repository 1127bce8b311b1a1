import asyncio

from playwright.async_api import expect

from soundpost import Description, hookimpl
from soundpost.library import artist_id
from soundpost.testing import make_audio, until
from soundpost_plugins.metadata.api import Picture, Ranking
from support.browser import expect_playing, titles
from support.mixing import add, scene
from support.playlists import picture


async def test_a_mix_is_started_from_a_menu_and_an_endless_queue_goes_on(
    serve_music, music, album, browser
):
    make_audio(music / "Ropes/1.mp3", 120, title="Knot", artist="Quay", genre="Folk/Rock")
    server = await serve_music()
    page = await browser.open(server, f"#/artists/{artist_id('Quay')}")
    await page.get_by_role("main").get_by_role("button", name="More", exact=True).first.click()
    await page.get_by_role("menuitem", name="Start a mix").click()
    await until(lambda: plays(server, "start"))
    await page.evaluate("location.hash = '#/playing'")
    await expect(page.locator(".queue-tools")).to_contain_text("1 of 4 songs")

    playing = (await plays(server, "start"))[0]["song"]
    await expect_playing(page, playing["title"])
    await page.get_by_role("button", name="Next", exact=True).click()
    [skip] = await until(lambda: plays(server, "skip"))
    await page.get_by_label("Endless").check()
    await titles(page, "Queue").nth(3).click()  # not by Next: no skipped song is mixed in again
    await expect(page.locator(".queue-tools")).to_contain_text("4 of")
    await expect(page.locator(".queue-tools")).not_to_contain_text("of 4 songs")
    queued = await titles(page, "Queue").all_text_contents()
    assert len(queued) > 4 and queued.count(skip["song"]["title"]) == 1


async def plays(server, kind):
    return (await server.call("GET /plays", kind=kind))["plays"]


async def test_an_artists_page_fills_in_as_answers_come(start_server, browser):
    awake = asyncio.Event()
    browser.expect_status(404)  # pictures that are not found yet

    class Zine:
        api_version = 1

        @hookimpl
        async def describe_artist(self):
            await awake.wait()
            return Description(text="Salt & <b>spray</b>", source="Zine", url="javascript:1")

        @hookimpl
        async def find_artist_picture(self):
            await awake.wait()
            return Picture(image=picture("green"), source="Lens, CC BY", url="https://lens.example")

        @hookimpl
        async def find_top_songs(self):
            return Ranking(names=["Gig"], source="Zine")

    server = await start_server({"zine": Zine}, settings={"metadata.wait_seconds": 0})
    own = {"artist": "Harbour", "genre": "Folk"}
    await add(
        server,
        {"title": "Ebb", "album": "Tides", **own},
        {"title": "Gig", "album": "On Deck", "release_type": "album; live", **own},
        {"title": "Cover", "album": "Covers", "artist": "Quay", "composer": "Harbour"},
        *scene("Folk", 1, 1),
    )
    page = await browser.open(server, f"#/artists/{artist_id('Harbour')}")
    headings = ["Top songs", "Albums", "Live", "Composed", "Similar artists", "Songs"]
    await expect(page.locator(".section h2")).to_have_text(headings)
    awake.set()
    await expect(page.locator(".description")).to_have_text("Salt & <b>spray</b>")
    await expect(page.get_by_role("link", name="Lens, CC BY")).to_be_visible()
    await expect(page.locator(".hero img")).to_be_visible()
    await expect(page.get_by_role("link", name="Zine")).to_have_count(0)

    await page.get_by_role("main").get_by_role("button", name="More", exact=True).first.click()
    await page.get_by_role("menuitem", name="Hide the wrong biography").click()
    await page.get_by_role("button", name="Hide", exact=True).click()
    await expect(page.locator(".description")).to_have_count(0)
