"""Makes the manual's pictures: `python3 run.py test tests/pictures.py`."""

import io
from pathlib import Path

from PIL import Image
from playwright.async_api import expect

from plugins.scanner.support import write
from support import showcase
from support.browser import PHONE, button
from support.melodies import melody_bytes

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SIZE = {"width": 1200, "height": 780}
# The addresses of a test's server would only confuse.
TIDY = """async ([origin, music]) => {
    const tidy = (text) =>
        text.replace(origin, "http://192.168.1.20:4440").replace(music, "/srv/music");
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) texts.currentNode.data = tidy(texts.currentNode.data);
    for (const each of document.querySelectorAll("[readonly]")) each.value = tidy(each.value);
    document.activeElement.blur();
    await Promise.allSettled([...document.images].map((image) => image.decode()));
}"""


async def test_make_the_pictures(server, music, browser, tmp_path):
    FOLDER.mkdir(exist_ok=True)
    showcase.make_albums(music)
    page = await browser.open(server, viewport=SIZE)

    async def take(name, place=None, text=None, *, theme="light", part=None):
        await page.emulate_media(color_scheme=theme)
        if place:
            await page.goto(f"{server.url}/#{place}")
        await page.locator("main, dialog").get_by_text(text).first.wait_for()
        await expect(page.locator(".waiting, main[aria-busy]")).to_have_count(0)
        await page.mouse.move(0, 0)
        await page.evaluate(TIDY, [server.url, str(music)])
        image = Image.open(io.BytesIO(await (part or page).screenshot())).convert("RGB")
        image.quantize(256, Image.Quantize.MAXCOVERAGE, 2).save(
            FOLDER / f"{name}.png", optimize=True
        )

    await button(page, "Choose a folder").click()
    await page.get_by_label("Folder on the server").fill(str(music))
    await button(page, "Use this folder").click()
    await page.get_by_text("Your library has").wait_for()
    await expect(page.locator(".tile")).to_have_count(6)
    await take("first-start", text="Start listening")

    ids = await showcase.furnish(server)
    await page.goto(f"{server.url}/#/albums/{ids['album']}")
    await button(page, "Play").click()
    await page.get_by_label("Position").fill("74")
    await take("album", text="9 songs")
    await take("home", "/", "Recently played", theme="dark")
    await take("albums", "/albums?sort=name", "12 albums")
    await take("playing", "/playing", "1 of 9 songs", theme="dark")
    await page.set_viewport_size(PHONE)
    await take("phone", text="1 of 9 songs", theme="dark")
    await page.set_viewport_size(SIZE)
    await button(page, "Pause").click()
    await take("smart-playlist", f"/playlists/{ids['smart']}/rules", "27 songs")
    await take("people", "/manage/people", "visitor")
    await take("import", "/manage/import", "From a file")

    await page.goto(f"{server.url}/#/account")
    await page.get_by_label("App's name").fill("My phone")
    await button(page, "Connect").click()
    await page.locator(".qr-code[src]").wait_for()
    await page.locator("dialog .muted").evaluate("note => note.remove()")  # on loopback only
    await take("connect-a-phone", text="only this once", part=page.get_by_role("dialog"))

    copies = tmp_path / "copies"
    for format in ("flac", "mp3"):
        write(copies / f"Harbour Song.{format}", melody_bytes(1, format))
    await server.configure({"scanner.folders": [str(music := copies)]})
    await server.scan()
    await page.goto(f"{server.url}/#/manage/duplicates")
    await button(page, "Fingerprint new songs").click()
    await take("duplicates", text="1 recording with copies")
