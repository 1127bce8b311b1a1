"""The screens of the podcasts plugin in contrib."""

import re

from playwright.async_api import expect

from soundpost.testing import audio_bytes, until
from soundpost_podcasts import opml
from soundpost_podcasts.testing import Show
from support.browser import button, choose, expect_playing


async def test_subscribing_and_going_on_in_an_episode(start_server, origin, browser):
    server = await start_server(["podcasts"], settings={"network.allow": [origin.url]})
    tides, late = Show(origin, "Tides"), Show(origin, "Late", 1)
    chapters = '<psc:chapters version="1.2"><psc:chapter start="1:10" title="Ebb"/></psc:chapters>'
    tides.publish(chapters, audio_bytes(seconds=120))
    tides.publish(
        "<description>1 &lt; 2 &amp;lt;i&amp;gt;so&amp;lt;/i&amp;gt;</description>",
        audio_bytes(seconds=5),
    )
    page = await browser.open(server, "#/podcasts")
    episodes = page.get_by_role("list", name="Episodes").get_by_role("listitem")

    browser.expect_status(400)
    await button(page, "Add a podcast").click()
    await page.get_by_label("Feed address").fill(f"{origin.url}/absent")
    await button(page, "Subscribe").click()
    await expect(page.get_by_role("dialog")).to_contain_text("404")
    await page.get_by_label("Feed address").fill(tides.url)
    await button(page, "Subscribe").click()
    await expect(episodes).to_have_count(2)
    await episodes.first.get_by_text("Notes").click()
    await expect(episodes.first).to_contain_text("1 < 2 <i>so</i>")

    async def bookmarks():
        saved = (await server.call("GET /bookmarks"))["bookmarks"]
        return {each["song"]["title"]: each["position"] for each in saved}

    async def only_the_long_one_is_begun():
        return (now := await bookmarks()).keys() == {"Tides 1"} and 62 < now["Tides 1"] < 90

    long = (await server.call("GET /podcasts/episodes"))["episodes"][1]["song"]
    await server.call(f"PUT /bookmarks/{long['id']}", {"position": 61}, status=204)
    await page.reload()
    await button(page, "Play Tides 2").click()
    await expect(button(page, "Pause Tides 2")).to_be_visible()
    await choose(page, "More for Tides 1", "Add to queue")
    await expect_playing(page, "Tides 1", past=62)  # it follows the other, from its own place
    await button(page, "Pause Tides 1").click()
    await until(only_the_long_one_is_begun)
    await expect(episodes).to_have_text([re.compile("Played"), re.compile("left")])

    await page.get_by_role("link", name="Queue").click()
    await page.get_by_label("Chapter").select_option("Ebb")
    await expect(page.get_by_label("Position")).to_have_value("70")
    await page.go_back()
    await expect(episodes).to_have_count(2)

    await choose(page, "More for Tides 2", "Remove")
    await expect(episodes).to_have_count(1)
    await button(page, "Undo").click()
    await expect(episodes).to_have_count(2)
    await button(page, "Unsubscribe").click()
    await button(page.get_by_role("dialog"), "Unsubscribe").click()
    await button(page, "Import OPML").click()
    file = {"name": "a.opml", "mimeType": "text/xml", "buffer": opml.write([(late.url, "?")])}
    await page.get_by_label("OPML file").set_input_files(file)
    await button(page, "Import").click()
    await expect(episodes).to_have_text([re.compile("Late 1")])
