from playwright.async_api import expect

from soundpost.testing import audio_bytes, make_audio, until
from support.browser import PHONE, button, choose, expect_playing, titles

MARKUP = '<img src="x" onerror="alert(1)"><b>Loud</b>'


async def test_search_play_seek_and_go_on_to_the_next_song(serve_music, album, music, browser):
    (music / "Tides" / "1.lrc").write_text("[00:00.00]First line\n[01:00.00]Second line")
    server = await serve_music()
    page = await browser.open(server)
    await page.get_by_role("searchbox").press_sequentially("tides")
    await button(page, "Play Ebb").click()
    await expect_playing(page, "Ebb")
    await page.get_by_label("Position").fill("70")
    await page.get_by_role("link", name="Lyrics").click()
    await expect_playing(page, "Ebb", past=70)
    assert await page.locator("audio").evaluate("audio => audio.currentTime") > 70
    await expect(page.locator(".lyrics [aria-current]")).to_have_text("Second line")
    assert await page.evaluate("navigator.mediaSession.metadata.title") == "Ebb"

    await page.get_by_label("Position").fill("119")
    await expect_playing(page, "Flood")
    assert (await server.call("GET /songs", keyword="ebb"))["songs"][0]["play_count"] == 1
    await page.keyboard.press("n")
    await expect_playing(page, "Slack")
    await page.go_back()
    await expect(page.get_by_role("searchbox")).to_have_value("tides")


async def test_build_a_playlist_and_reorder_it_in_three_ways(serve_music, album, browser):
    server = await serve_music()
    page = await browser.open(server)
    await page.get_by_role("link", name="Tides").click()
    await choose(page, "More", "Add to a playlist")
    await page.get_by_label("New playlist").fill("Evening")
    await button(page, "Create").click()
    await button(page, "Open").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Evening")

    grip = page.get_by_role("button", name="Move Ebb")
    await grip.drag_to(page.get_by_role("button", name="Move Slack"))
    await expect(titles(page)).to_have_text(["Flood", "Slack", "Ebb"])
    await grip.press("ArrowUp")
    await expect(titles(page)).to_have_text(["Flood", "Ebb", "Slack"])
    await expect(grip).to_be_focused()
    await choose(page, "More for Slack", "Move to the top")

    async def is_saved():
        songs = (await server.call(f"GET {page.url.partition('#')[2]}/songs"))["songs"]
        return [song["title"] for song in songs] == ["Slack", "Flood", "Ebb"]

    await until(is_saved)
    await choose(page, "More for Flood", "Remove from this playlist")
    await expect(titles(page)).to_have_text(["Slack", "Ebb"])
    await button(page, "Undo").click()
    await expect(titles(page)).to_have_text(["Slack", "Flood", "Ebb"])
    await button(page, "Favorite Ebb").click()
    await expect(button(page, "Favorite Ebb")).to_have_attribute("aria-pressed", "true")
    await page.get_by_role("link", name="Favorites").click()
    await expect(titles(page)).to_have_text(["Ebb"])


async def test_a_title_made_of_html_is_text(serve_music, music, browser):
    make_audio(music / "a.mp3", 120, title=MARKUP, artist=MARKUP, album=MARKUP)
    page = await browser.open(await serve_music(), "#/songs")
    await expect(titles(page)).to_have_text([MARKUP])
    await button(page, f"Play {MARKUP}").click()
    await expect_playing(page, MARKUP)
    await expect(page.locator("b, img")).to_have_count(0)


async def test_alac_is_transcoded_without_asking_and_can_be_sought(serve_music, music, browser):
    make_audio(music / "a.m4a", 120, options=["-c:a", "alac"], title="Lossless")
    page = await browser.open(await serve_music(), "#/songs")
    await button(page, "Play Lossless").click()
    await expect_playing(page, "Lossless")
    assert "format=flac" in await page.locator("audio").get_attribute("src")
    await page.get_by_label("Position").fill("80")
    await expect_playing(page, "Lossless", past=80)


async def test_a_missing_file_is_explained_and_skipped(serve_music, album, music, browser):
    browser.expect_status(404)
    page = await browser.open(await serve_music(), "#/songs?sort=title")
    (music / "Tides" / "1.mp3").unlink()
    await button(page, "Play Ebb").click()
    await expect(page.get_by_text("Ebb cannot be played")).to_contain_text("missing")
    await expect_playing(page, "Flood")


async def test_a_queue_of_100_000_is_edited_and_survives_a_reload(serve_music, album, browser):
    page = await browser.open(await serve_music(), "#/playing")
    await page.evaluate("""async () => {
        const { playList } = await import("soundpost");
        const ids = Array.from({ length: 100000 }, (_, index) => 1000000 + index);
        await playList([...ids.slice(3), 1, 2, 3], { start: 99998 });
    }""")
    playing = await page.locator(".player .title").inner_text()
    await page.get_by_role("button", name=f"Move {playing}").press("ArrowUp")
    await page.get_by_label("Position").fill("50")
    await page.reload()
    await expect(page.get_by_text("99,998 of 100,000 songs")).to_be_attached()
    await expect(page.locator(".row[aria-current]")).to_be_in_viewport()
    assert await page.get_by_role("listitem").count() < 40
    assert int(await page.get_by_label("Position").input_value()) >= 50
    await button(page, "Shuffle").click()
    await expect(page.get_by_text("1 of 100,000 songs")).to_be_attached()
    await button(page, "Shuffle").click()
    await expect(page.get_by_text("99,998 of 100,000 songs")).to_be_attached()
    await button(page, "Play").click()
    await expect_playing(page, playing, past=50)


async def test_a_long_list_is_fetched_by_page_and_back_keeps_its_place(
    start_server, origin, browser
):
    server = await start_server(settings={"network.allow": [origin.url]})
    songs = [{"title": f"Song {n:04}", "url": f"{origin.url}/{n}"} for n in range(1000)]
    await server.call("POST /songs/remote", songs, status=201)
    page = await browser.open(server, "#/songs?sort=title")
    await expect(button(page, "Play Song 0000")).to_be_visible()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await page.get_by_role("main").evaluate("view => view.scrollTo(0, view.scrollHeight)")
    await expect(button(page, "Play Song 0999")).to_be_in_viewport()
    assert [url.partition("offset=")[2] for url in asked if "offset=" in url] == ["900&limit=100"]
    assert await page.get_by_role("listitem").count() < 40
    await page.get_by_role("link", name="Radios").click()
    await expect(page.get_by_text("No radios yet")).to_be_visible()
    await page.go_back()
    await expect(button(page, "Play Song 0999")).to_be_in_viewport()


async def test_a_phone_reaches_genres_folders_and_radios(serve_music, album, origin, browser):
    server = await serve_music(settings={"network.allow": [origin.url]})
    page = await browser.open(server, viewport=PHONE, has_touch=True)
    await choose(page, "More", "Genres")
    await page.get_by_role("link", name="Folk/Rock").tap()
    await expect(titles(page, "Albums")).to_have_text(["Tides"])
    await page.goto(f"{server.url}/#/folders")
    await expect(titles(page)).to_have_text(album)
    await page.goto(f"{server.url}/#/radios")
    await button(page, "Add a radio").tap()
    await page.get_by_label("Name").fill("Harbour FM")
    await page.get_by_label("Stream address").fill(origin.serve("/fm", audio_bytes("mp3", 120)))
    await button(page, "Add").tap()
    await button(page, "Play Harbour FM").tap()
    await until(lambda: page.locator("audio").evaluate("audio => audio.currentTime > 0"))
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


async def test_an_empty_library_and_a_plugin_that_is_off_say_so(server, browser):
    browser.expect_status(404)  # for its screen
    page = await browser.open(server)
    await expect(button(page, "Choose a folder")).to_be_visible()
    await server.call("POST /plugins/playlists/disable")
    await page.get_by_role("link", name="Playlists").click()
    await expect(page.get_by_text("The playlists plugin is off")).to_be_visible()
    await button(page, "Switch it on").click()
    await expect(page.get_by_role("link", name="Radio Favorites")).to_be_visible()


async def test_lyrics_may_be_timed_with_commas_or_hours(serve_music, album, music, browser):
    (music / "Tides" / "1.lrc").write_text("[00:00,50]<0,300>First\n[00:01:00.00]Second")
    page = await browser.open(await serve_music(), "#/albums/1")
    await button(page, "Play Ebb").click()
    await page.get_by_role("link", name="Lyrics").click()
    await expect(page.locator(".lyrics button")).to_have_text(["First", "Second"])
    await button(page, "Second").click()
    await expect_playing(page, "Ebb", past=60)
