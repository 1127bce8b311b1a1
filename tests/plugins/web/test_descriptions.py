import pytest
from playwright.async_api import expect

from soundpost import Description, hookimpl

SYNOPSIS = "Salt & <b>spray</b>"


@pytest.mark.parametrize(("url", "links"), [("https://almanac.example/1", 1), ("javascript:1", 0)])
async def test_an_album_shows_its_description_and_credits_the_source(
    serve_music, album, browser, url, links
):
    class Almanac:
        api_version = 1

        @hookimpl
        async def describe_album(self):
            return Description(text=SYNOPSIS, source="Almanac", url=url)

    server = await serve_music({"almanac": Almanac})
    await server.call("GET /albums/1/description")
    page = await browser.open(server, "#/albums/1")
    await expect(page.locator(".description")).to_have_text(f"{SYNOPSIS} (Source: Almanac)")
    await expect(page.get_by_role("link", name="Almanac")).to_have_count(links)
