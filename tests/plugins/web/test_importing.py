"""Importing a file on the page, and the wanted list."""

from playwright.async_api import expect

from soundpost_plugins.imports.api import Export, Person
from support.browser import button, choose, titles
from support.copies import file
from support.importing import Handed, finish, hand_in
from support.playlists import playlists, upload

CSV = "Title,Artist,Album,Duration\nEbb,Mara,Tides,3:20\nGone,Zed,Red,2:00\nSlack,Mara,Tides,3:28\n"


async def see_report(page, name, content):
    chosen = {"name": name, "mimeType": "text/csv", "buffer": content}
    await page.locator("input[type=file]").set_input_files(chosen)
    await button(page, "See the report").click()


async def test_a_file_is_reported_imported_reviewed_and_undone(server, browser):
    said = {"artist": "Mara", "album": "Tides", "duration": 200}
    songs = [file(f"{title}.mp3", title=title, **said) for title in ("Ebb", "Slack")]
    await server.ctx.songs.change(lambda writer: writer.add(songs))
    page = await browser.open(server, "#/welcome")
    await page.get_by_role("link", name="Import").click()

    await see_report(page, "Road.csv", CSV.encode())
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
    await button(page, "Play Ebb").click(modifiers=["Control"])
    await button(page, "All").click()
    await choose(page, "Actions", "Add to the queue")
    await expect(page.get_by_text("2 songs added to the queue")).to_be_visible()
    await button(page, "More for Gone").click()
    await page.get_by_role("menuitem", name="Wanted songs").click()
    await expect(page.get_by_role("region", name="1 song")).to_contain_text("Zed")

    await page.goto(f"{server.url}/#/import")
    await button(page, "Undo this import").click()
    await button(page, "Undo").click()
    await expect(button(page, "See the report")).to_be_visible()
    assert "Road" not in await playlists(server)
    assert (await server.call("GET /wanted"))["total"] == 0


async def test_an_import_goes_where_its_report_says_also_after_a_reload(server, browser):
    mia = await server.as_user("mia")
    page = await browser.open(server, "#/import")
    await see_report(page, "Road.csv", CSV.encode())
    await page.get_by_text("Key, account and folders").click()
    await page.get_by_label("Only into this account").fill("mia")
    await button(page, "Check again").click()
    await expect(page.get_by_text("All of it goes to the account mia")).to_be_visible()

    await page.reload()
    await expect(page.get_by_label("Only into this account")).to_have_value("mia")
    await button(page, "Import").click()
    await expect(button(page, "Import another")).to_be_visible()
    assert "Road" in await playlists(mia) and "Road" not in await playlists(server)


async def test_a_library_is_told_to_wait_for_its_music(start_server, music, browser):
    server = await start_server({"handed": Handed})
    folders = {"1": str(music / "not here")}
    server.plugin("handed").export = Export(origin="Old", folders=folders, people=[Person()])
    page = await browser.open(server, "#/import")
    await see_report(page, "old.db", b"handed")
    await expect(button(page, "Import without music")).to_be_visible()
    await expect(button(page, "Import")).to_be_hidden()

    await page.get_by_role("link", name="Add the music first").click()
    await expect(page.get_by_role("region", name="Music folders")).to_be_visible()
    await server.configure({"scanner.folders": [str(music)]})
    await page.go_back()
    await expect(button(page, "Import")).to_be_visible()


async def test_the_page_says_why_a_restored_import_has_no_undo(server, start_server, browser):
    await hand_in(server, CSV.encode(), "Road.csv")
    await finish(server)
    async with server.client.get("/api/v1/playlists/export") as response:
        await upload(other := await start_server(), "/playlists/import", await response.read())
    page = await browser.open(other, "#/import")
    await expect(page.get_by_text("was restored from a backup, and cannot be")).to_be_visible()
