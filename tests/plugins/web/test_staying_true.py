"""The page loses nothing that was typed or found, and shows nothing that is stale."""

import json

from playwright.async_api import expect

from soundpost.testing import make_audio
from support.browser import PHONE, button, choose
from support.playlists import song_ids


async def test_a_phone_opens_a_cover_by_its_corner_and_closes_menus(serve_music, album, browser):
    page = await browser.open(
        await serve_music(), "#/albums", viewport=PHONE, has_touch=True, is_mobile=True
    )
    box = await page.locator(".tile .cover").bounding_box()
    await page.touchscreen.tap(box["x"] + box["width"] - 30, box["y"] + box["height"] - 30)
    await expect(page.get_by_role("heading", level=1)).to_have_text("Tides")
    for close in (button(page, "Close").tap, page.go_back):
        await button(page, "More for Ebb").tap()
        await expect(page.get_by_role("menu")).to_be_visible()
        await close()
        await expect(page.get_by_role("menu")).to_have_count(0)


async def test_the_players_heart_follows_a_restore(serve_music, album, browser):
    server = await serve_music()
    ids = await song_ids(server, "Ebb", "Flood")
    await server.call("PUT /marks/song", {"ids": ids, "starred": True})
    backup = json.dumps(await server.call("GET /playlists/export")).encode()
    await server.call("PUT /marks/song", {"ids": ids, "starred": False})
    await server.call("POST /plugins/playlists/disable")
    page = await browser.open(server, "#/albums/1")
    await button(page, "Play Ebb").click()
    bar = page.get_by_role("region", name="Player")
    await expect(button(bar, "Favorite Ebb")).to_have_attribute("aria-pressed", "false")
    await page.goto(f"{server.url}/#/manage/plugins")
    await page.get_by_role("switch", name="playlists").click()
    await page.get_by_role("link", name="Favorites", exact=True).wait_for()

    await page.goto(f"{server.url}/#/manage/backup")
    file = {"name": "backup.json", "mimeType": "application/json", "buffer": backup}
    await page.get_by_label("Backup file").set_input_files(file)
    await button(page, "Restore").click()
    for title in ("Ebb", "Flood"):
        await expect(button(bar, f"Favorite {title}")).to_have_attribute("aria-pressed", "true")
        await button(bar, "Next").click()


async def test_failed_files_stay_listed_until_their_own_folder_is_scanned(
    serve_music, album, music, browser
):
    (music / "Bad/CD1").mkdir(parents=True)
    for name in ("a.mp3", "CD1/b.mp3"):
        (music / "Bad" / name).write_bytes(b"not audio" * 200)
    server = await serve_music(settings={"scanner.settle_seconds": 0})
    for _ in range(2):
        await server.scan(paths=[str(music / "Tides")])
    page = await browser.open(server, "#/manage/library")
    await expect(page.get_by_label("2 files could not be read")).to_contain_text("b.mp3")
    make_audio(music / "Bad/a.mp3")
    progress = await server.scan(paths=[str(music / "Bad")])
    assert [each["path"] for each in progress["failures"]] == [str(music / "Bad/CD1/b.mp3")]


async def test_the_editor_warns_of_an_lrc_file_and_of_leaving(serve_music, album, music, browser):
    (music / "Tides" / "1.lrc").write_text("[00:00.00]From the file")
    server = await serve_music()
    ebb, flood = await song_ids(server, "Ebb", "Flood")
    page = await browser.open(server, f"#/manage/song/{ebb}")
    warning, words = page.get_by_text("come from the .lrc file"), page.get_by_label("Words")
    await expect(warning).to_be_visible()
    await page.goto(f"{server.url}/#/manage/song/{flood}")
    await expect(words).to_have_value("")
    await expect(warning).to_have_count(0)

    question = page.get_by_role("dialog", name="Leave without saving?")
    albums, title = page.get_by_role("link", name="Albums"), page.get_by_role("heading", level=1)
    await words.fill("Typed")
    for leave in (page.go_back, albums.click):
        await leave()
        await button(question, "Cancel").click()
        await expect(page).to_have_url(f"{server.url}/#/manage/song/{flood}")
        await expect(words).to_have_value("Typed")
    await button(page, "Save lyrics").click()
    await expect(page.get_by_text("Saved, and written")).to_be_visible()
    await albums.click()
    await expect(title).to_have_text("Albums")

    await page.go_back()
    await words.fill("Typed again")
    await choose(page, "Appearance and account", "Your account")
    await button(question, "Leave").click()
    await expect(words).to_have_count(0)
    assert (await server.call(f"GET /songs/{flood}/lyric"))["lyric"] == "Typed"


async def test_a_wrong_setting_is_marked_in_the_pages_words(server, browser):
    browser.expect_status(400)
    page = await browser.open(server, "#/manage/plugins/orchestrator")
    for label, text, right, why in [
        ("Min pause", "9", "3", "Min pause must be at most Max pause, which is 5"),
        ("Green rate", "0.1", "0.8", "Green rate must be at least Red rate, which is 0.4"),
        ("Max attempts", "0", "4", "Max attempts must be at least 1"),
    ]:
        await (control := page.get_by_label(label, exact=True)).fill(text)
        await button(page, "Save settings").click()
        await expect(page.get_by_role("alert")).to_have_text(why)
        await expect(control).to_have_attribute("aria-invalid", "true")
        await expect(control).to_be_focused()
        await control.fill(right)
        await expect(page.locator("[aria-invalid]")).to_have_count(0)
    await control.fill("")
    await button(page, "Save settings").click()
    await expect(page.get_by_text(why)).to_have_count(0)
    assert server.plugin("orchestrator").ctx.settings.min_pause == 3

    await server.configure({"orchestrator.min_pause": 9, "orchestrator.max_pause": 10})
    refusal = await server.call("DELETE /configs/orchestrator.max_pause", status=400)
    assert "at least orchestrator.min_pause" in refusal["error"]
