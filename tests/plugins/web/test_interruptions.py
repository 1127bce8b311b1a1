"""Playing while the server, a station or a file lets the listener down."""

import os

from aiohttp import web
from playwright.async_api import expect

from soundpost.testing import audio_bytes, make_audio, until
from support.browser import button, expect_playing
from support.line import Line

PLAY = """async (ids) => (await import("soundpost")).playList(ids)"""


async def test_playing_goes_on_where_it_should_once_the_server_is_back(serve_music, music, browser):
    browser.expected.append("net::ERR_")
    for name in "ABCD":  # too large for the browser to hold
        make_audio(music / f"{name}.wav", 200 if name == "C" else 30, seed=ord(name))
    server = await serve_music()
    songs = (await server.call("GET /songs", sort="title", order="asc"))["songs"]
    async with Line(server) as line:
        page = await browser.open(line, "#/radios")
        words = page.get_by_text("Playing goes on when it is back")
        position = page.get_by_label("Position")
        await page.evaluate(PLAY, [song["id"] for song in songs])
        await expect_playing(page, "A")

        line.cut()
        await button(page, "Next").click()
        await button(page, "Next").click()
        await button(page, "Next").click()
        await button(page, "Previous").click()
        await expect(words).to_be_visible()
        await line.mend()
        await expect_playing(page, "C")
        await expect(words).to_be_hidden()

        line.cut()
        await position.fill("170")
        await expect(words).to_be_visible(timeout=15_000)
        await line.mend()
        await expect_playing(page, "C", past=170)

        await page.keyboard.type("rr")
        await expect(button(page, "Repeat: one")).to_be_visible()
        await page.get_by_role("link", name="Albums").click()  # which forgets the songs
        await position.fill("197")
        await expect_playing(page, "C", past=197)
        line.cut()
        await expect(words).to_be_visible()
        await expect(position).to_have_value("0")
        await line.mend()
        await expect_playing(page, "C")
        assert int(await position.input_value()) < 60


async def test_a_radio_reconnects_and_stops_when_it_is_deleted(start_server, origin, browser):
    server = await start_server(settings={"network.allow": [origin.url]})
    bursts, asked = [audio_bytes("mp3", 1)], []

    async def station(request):
        asked.append(request.path)
        body = bursts[0] if request.path == "/jazz" else audio_bytes("mp3", 120)
        return web.Response(body=body, content_type="audio/mpeg")

    radios = [
        {"title": n, "url": origin.handle(f"/{n.lower()}", station)} for n in ("Jazz", "Rock")
    ]
    await server.call("POST /songs/radio", radios, status=201)
    page = await browser.open(server, "#/radios")
    await page.clock.install()
    await page.reload()
    await expect(button(page, "Play Jazz")).to_be_visible()
    asked.clear()
    await page.evaluate(PLAY, [1, 2])
    await expect(page.get_by_text("Reconnecting")).to_be_visible()
    bursts[0] = audio_bytes("mp3", 120)
    await until(lambda: page.locator("audio").evaluate("audio => audio.currentTime > 1.5"))
    await expect(page.locator(".player .title")).to_have_text("Jazz")

    await server.call("DELETE /songs/1")
    await page.clock.fast_forward(15_000)
    await expect(page.get_by_text("Jazz is no longer in the library")).to_be_visible()
    await expect(page.locator(".player .title")).to_have_text("Rock")
    assert await page.locator("audio").evaluate("audio => audio.paused")
    assert set(asked) == {"/jazz"}


async def test_an_mp3_that_the_browser_cannot_decode_is_transcoded(serve_music, music, browser):
    path = make_audio(music / "a.mp3", 60, title="Torn")
    audio = path.read_bytes()
    # As in files that were joined end to end: browsers give up where the sample rate changes.
    other = audio_bytes("mp3", 2, 0, ("-ar", "44100", "-ac", "2"))
    path.write_bytes(audio[:5000] + other + audio[5000:])
    os.utime(path, (1e9, 1e9))
    page = await browser.open(await serve_music(), "#/songs")
    await button(page, "Play Torn").click()
    await until(lambda: page.locator("audio").evaluate("a => a.src.includes('format=opus')"))
    await expect_playing(page, "Torn", past=2)


async def test_a_screen_is_fetched_when_opened_and_says_why_it_cannot_be(
    serve_music, album, browser
):
    browser.expected += ["net::ERR_", "dynamically imported", "^Error$"]  # Firefox says no more
    async with Line(await serve_music()) as line:
        page = await browser.open(line)
        await expect(page.get_by_text("Recently added")).to_be_visible()
        line.cut()
        await page.get_by_role("link", name="Genres").click()
        await expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
        await line.mend()
        await page.route("**/folders.js", lambda route: route.abort(), times=1)
        await page.get_by_role("link", name="Folders").click()
        await button(page, "Reload the page").click()
        await expect(button(page, "Play Ebb")).to_be_visible()
