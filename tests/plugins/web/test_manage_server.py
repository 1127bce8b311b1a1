import asyncio
import json
import re

from aiohttp import web
from playwright.async_api import expect

from soundpost import sql_rows
from support.browser import PHONE, button
from support.playlists import contents, create, remote
from support.providers import Films, acquire
from support.sources import song_bytes


async def test_source_health_is_drawn_and_follows_new_fetches(world, browser):
    world.origin.serve("/home", song_bytes())
    await world.play(await world.add())
    page = await browser.open(world.server, "#/manage/sources")
    home = page.get_by_role("region", name="home")
    await expect(home).to_contain_text("100% of 1 fetch succeeded")
    await world.refusal(await world.add("/gone", title="Other"))
    picture = home.get_by_role("img", name="1 failure in the last 2")
    await expect(picture).to_be_visible()
    await expect(home).to_contain_text("404")
    success, failure = [await mark.bounding_box() for mark in await picture.locator("i").all()]
    assert success["y"] + success["height"] < failure["y"]


async def test_the_cache_screen_follows_the_work_that_is_under_way(world, browser):
    world.origin.serve("/home", song_bytes(), stop_at=20_000, resume=(ended := asyncio.Event()))
    await world.play(await world.add(title="Slow water"), status=202, prefetch=1)
    page = await browser.open(world.server, "#/manage/cache")
    work = page.get_by_role("region", name="Under way")
    await expect(work.get_by_role("listitem")).to_contain_text("Slow water")
    await expect(work.get_by_role("listitem")).to_contain_text("Being prepared ahead")
    ended.set()
    await expect(work).to_contain_text("Nothing is being fetched or transcoded.")


async def test_the_library_screen_has_the_totals(serve_music, album, browser):
    page = await browser.open(await serve_music(), "#/manage/library")
    totals = page.get_by_role("region", name="Totals")
    names = ["Songs", "Albums", "Song artists", "Genres", "Length", "Size"]
    await expect(totals.get_by_role("term")).to_have_text(names)
    numbers = ["3", "1", "1", "1", "6 min", re.compile(r"^[\d.]+ [KM]iB$")]
    await expect(totals.get_by_role("definition")).to_have_text(numbers)


async def test_the_cache_is_limited_and_emptied(world, browser):
    world.origin.serve("/home", song_bytes())
    await world.play(await world.add())
    page = await browser.open(world.server, "#/manage/cache")
    await page.get_by_label("Limit in GiB").fill("2.5")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("of 2.5 GiB · 1 file")).to_be_visible()
    await page.get_by_role("button", name="Empty the cache").click()
    await page.get_by_role("button", name="Empty it").click()
    await expect(page.get_by_text("0 B of 2.5 GiB")).to_be_visible()
    assert world.on_disk() == []


async def test_a_provider_key_is_tested_saved_and_kept(start_server, browser, origin, monkeypatch):
    async def film(request):
        return web.Response(status=200 if request.headers["X-Key"] == "right-key" else 401)

    monkeypatch.delenv("FILMS_KEY", raising=False)
    origin.handle("/film", film)
    server = await start_server({"films": Films}, settings={"films.url": origin.url})
    page = await browser.open(server, "#/manage/providers")
    films = page.get_by_role("region", name="Films")
    await films.get_by_label("Key", exact=True).fill("wrong-key")
    await films.get_by_role("button", name="Test the key").click()
    await expect(films.locator(".notice.bad")).to_be_visible()
    await films.get_by_label("Key", exact=True).fill("right-key")
    await films.get_by_label("Daily limit", exact=True).fill("5")
    await films.get_by_role("button", name="Save").click()
    await expect(films).to_contain_text("Ready")
    await films.get_by_role("button", name="Switch off").click()
    await films.get_by_role("button", name="Switch on").click()
    await films.get_by_role("button", name="Test the key").click()
    await expect(films).to_contain_text("accepts the key")
    access = await acquire(server)
    assert (access.key, access.settings["daily_limit"]) == ("right-key", 5)


async def test_an_app_password_works_until_it_is_revoked(server, browser):
    page = await browser.open(server, "#/account")
    await page.get_by_label("App's name").fill("Car & van?")
    await page.keyboard.press("Enter")
    password = await page.get_by_label("Password", exact=True).input_value()

    async def ping():
        query = {"u": "admin", "p": password, "f": "json", "v": "1.16.1", "c": "test"}
        answer = await server.anonymous.get("/rest/ping", params=query)
        return (await answer.json())["subsonic-response"]["status"]

    assert await ping() == "ok"
    await page.get_by_role("button", name="Done").click()
    await expect(page.get_by_label("Password", exact=True)).to_have_count(0)
    await page.get_by_role("button", name="Revoke Car & van?").click()
    await page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    await expect(page.get_by_text("Car & van?")).to_have_count(0)
    assert await ping() == "failed"


async def test_a_downloaded_backup_restores_another_server(server, start_server, browser, tmp_path):
    browser.expect_status(400)
    await create(server, "Evening", await remote(server, "Tide"))
    page = await browser.open(server, "#/manage/backup")
    async with page.expect_download() as started:
        await page.get_by_role("button", name="Download a backup").click()
    download = await started.value
    assert download.suggested_filename.startswith("soundpost-backup-")
    await download.save_as(backup := tmp_path / "backup.json")
    (wrong := tmp_path / "wrong.json").write_text(json.dumps([]))

    page = await browser.open(other := await start_server(), "#/manage/backup")
    for file, said in [(wrong, "This is not a backup"), (backup, "Playlists created")]:
        await page.get_by_label("Backup file").set_input_files(file)
        await page.get_by_role("button", name="Restore").click()
        await expect(page.get_by_text(said)).to_be_visible()
    assert (await contents(other))["Evening"] == ["Tide"]


async def test_no_section_is_wider_than_a_phone(serve_music, browser):
    page = await browser.open(await serve_music({"films": Films}), "#/manage", viewport=PHONE)
    for name in ("Library", "Duplicates", "Plugins", "Cache", "Providers", "People", "Backup"):
        await page.get_by_label("Manage", exact=True).get_by_role("link", name=name).click()
        await expect(page.get_by_role("heading", level=1)).to_have_text(name)
        assert await page.locator("main").evaluate("e => e.scrollWidth <= e.clientWidth"), name


async def test_every_tab_is_in_a_mouses_reach_and_health_mends_the_counts(
    serve_music, album, browser
):
    server = await serve_music()
    spoil = "UPDATE stored_count SET amount = 9 WHERE facet = '' RETURNING amount"
    await server.ctx.store.write(lambda: sql_rows(spoil))
    page = await browser.open(server, "#/manage/library", viewport={"width": 900, "height": 700})
    health = page.get_by_role("link", name="Health")
    await expect(health).to_be_in_viewport(ratio=1)
    await health.click()
    await button(page, "Count again").click()
    await expect(page.get_by_text("the stored counts equal a recount")).to_be_visible()
    await expect(button(page, "Count again")).to_have_count(0)
