"""The editor of smart playlists, and the most played."""

import time

from playwright.async_api import expect

from support.browser import button, choose, titles
from support.copies import file
from support.playlists import create, playlists

SONGS = [
    file("Blue/1.mp3", title="Ebb", artist="Mara", album="Blue", genre="Folk", year=1994),
    file("Blue/2.mp3", title="Flood", artist="Mara", album="Blue", genre="Folk", year=2001),
    file("Red/1.mp3", title="Slack", artist="Zed", album="Red", genre="Pop", year=2010),
]


async def test_rules_are_counted_as_they_are_built_and_open_as_they_were_saved(server, browser):
    ids = await server.ctx.songs.change(lambda writer: writer.add(SONGS))
    await create(server, "Heard", ids[:1])
    page = await browser.open(server, "#/playlists")
    await button(page, "New smart playlist").click()
    found = page.locator(".playlists-found strong")
    await expect(found).to_have_text("3 songs")
    await page.get_by_label("Name").fill("Mix")
    await page.get_by_label("Value").fill("folk")
    await expect(found).to_have_text("2 songs")

    await button(page, "Add a group").click()
    group = page.get_by_role("group", name="Group of rules")
    await group.get_by_label("Field").select_option("playlist")
    await group.get_by_label("Test").select_option("!in")
    await group.get_by_label("Value").select_option(label="Heard")
    await expect(found).to_have_text("1 song")
    await button(group, "Add a rule").click()
    await group.get_by_label("Field").last.select_option("year")
    await group.get_by_label("Test").last.select_option("between")
    await group.get_by_label("From").fill("1990")
    browser.expect_status(400)
    await group.get_by_label("To", exact=True).fill("1999.5")
    await expect(page.locator(".playlists-found")).to_contain_text("Year must be a whole number")
    await group.get_by_label("To", exact=True).fill("1999")
    await expect(found).to_have_text("2 songs")
    await page.get_by_label("Sort by").select_option("year")
    await page.get_by_label("Direction").select_option("-")
    await button(page, "Create").click()
    await expect(titles(page)).to_have_text(["Flood", "Ebb"])

    path = f"GET /playlists/{(await playlists(server))['Mix']['id']}/rules"
    saved = (await server.call(path))["rules"]
    await choose(page, "More", "Edit the rules")
    await page.get_by_label("Limit").fill("1")
    await expect(found).to_have_text("1 song")
    await button(page, "Save").click()
    await expect(titles(page)).to_have_text(["Flood"])
    assert (await server.call(path))["rules"] == saved | {"limit": 1}


async def test_the_most_played_follow_the_period_and_a_bar_leads_to_its_day(server, browser):
    ebb, flood, slack = await server.ctx.songs.change(lambda writer: writer.add(SONGS))
    for number, (id, days) in enumerate([(flood, 3), (flood, 3), (ebb, 9), *[(slack, 90)] * 3]):
        at = time.time() - days * 86400 - number / 1000
        await server.call(f"POST /songs/{id}/played", status=204, at=at)
    page = await browser.open(server, "#/history")
    await page.get_by_role("link", name="Most played").click()
    await expect(titles(page, "Top songs")).to_have_text(["Flood", "Ebb"])
    await page.locator(".listening-bars a").first.click()
    await expect(titles(page, "Top songs")).to_have_text(["Ebb"])
    await page.get_by_label("Period").select_option("all")
    await expect(titles(page, "Top songs")).to_have_text(["Slack", "Flood", "Ebb"])
    await expect(titles(page, "Top artists")).to_have_text(["Mara", "Zed"])
    await page.goto(f"{server.url}/#/history/top?since=2199-01-01&until=1971-01-01")
    await expect(page.get_by_label("From")).to_have_value("1971-01-01")
