import pytest
from playwright.async_api import expect

from soundpost import Description, hookimpl
from support.browser import button, choose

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


async def test_a_miss_is_asked_for_again_and_a_wrong_answer_is_hidden(serve_music, album, browser):
    known = []

    class Almanac:
        api_version = 1

        @hookimpl
        async def describe_album(self):
            return Description(text=known[-1]) if known else None

    async def reopen_the_album():
        await server.call("GET /albums/1/description")
        await page.goto(f"{server.url}/#/albums/1")
        await page.reload()

    server = await serve_music({"almanac": Almanac})
    await server.call("GET /albums/1/description", status=404)
    page = await browser.open(server, "#/manage/plugins/almanac")
    lookups, shown = page.get_by_role("region", name="Look-ups"), page.locator(".description")
    await expect(lookups).to_contain_text("0 found, 1 not found")
    known.append("Wrong")
    await button(page, "Ask again for the rest").click()
    await expect(lookups).to_contain_text("0 found, 0 not found")
    await reopen_the_album()
    await expect(shown).to_have_text("Wrong")

    await choose(page, "More", "Hide the wrong description")
    await button(page, "Hide").click()
    await expect(shown).to_have_count(0)
    known.append("Right")
    await choose(page, "More", "Look up again")
    await expect(page.get_by_text("It will be looked up again")).to_be_visible()
    await reopen_the_album()
    await expect(shown).to_have_text("Right")
