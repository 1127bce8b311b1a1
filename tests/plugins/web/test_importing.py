"""Importing a file on the page, and the wanted list."""

from playwright.async_api import expect

from support.browser import button, titles
from support.copies import file
from support.playlists import playlists

CSV = "Title,Artist,Album,Duration\nEbb,Mara,Tides,3:20\nGone,Zed,Red,2:00\nSlack,Mara,Tides,3:28\n"


async def test_a_file_is_reported_imported_reviewed_and_undone(server, browser):
    said = {"artist": "Mara", "album": "Tides", "duration": 200}
    songs = [file(f"{title}.mp3", title=title, **said) for title in ("Ebb", "Slack")]
    await server.ctx.songs.change(lambda writer: writer.add(songs))
    page = await browser.open(server, "#/welcome")
    await page.get_by_role("link", name="Import").click()
    chosen = {"name": "Road.csv", "mimeType": "text/csv", "buffer": CSV.encode()}
    await page.locator("input[type=file]").set_input_files(chosen)

    await button(page, "See the report").click()
    await expect(page.get_by_text("Wanted songs: 2")).to_be_visible()
    assert "Road" not in await playlists(server)
    await button(page, "Import").click()
    await page.get_by_role("link", name="Review the unsure songs").click()
    await expect(button(page, "Same")).to_be_visible()

    await button(page, "Same").click()
    await expect(button(page, "Same")).to_be_hidden()

    await page.goto(f"{server.url}/#/playlists/{(await playlists(server))['Road']['id']}")
    await expect(titles(page)).to_have_text(["Ebb", "Gone", "Slack"])
    await expect(button(page, "Play Gone")).to_be_disabled()
    await expect(page.get_by_text("1 not here")).to_be_visible()
    await button(page, "More for Gone").click()
    await page.get_by_role("menuitem", name="Wanted songs").click()
    await expect(page.get_by_role("region", name="1 song")).to_contain_text("Zed")

    await page.goto(f"{server.url}/#/import")
    await button(page, "Undo this import").click()
    await button(page, "Undo").click()
    await expect(button(page, "See the report")).to_be_visible()
    assert "Road" not in await playlists(server)
    assert (await server.call("GET /wanted"))["total"] == 0
