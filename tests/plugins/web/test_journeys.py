"""The main journeys by keyboard alone, and the longest list, in Chromium and in Firefox."""

import pytest
from playwright.async_api import expect

from soundpost.testing import make_audio
from soundpost.testing.harness import PASSWORD, USERNAME
from support import playlists
from support.browser import button, expect_playing, in_each_browser, titles

MOST_STOPS = 60
LOOK = """(target) => {
    const active = document.activeElement;
    const { left, top, width, height } = active.getClientRects()[0];
    const above = document.elementFromPoint(left + width / 3, top + height / 3);
    const isSeen = active.contains(above) && active.checkVisibility({ opacityProperty: true });
    const hasRing = getComputedStyle(active).outlineStyle !== "none";
    const isLater = active.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
    return {
        key: active === target ? null : isLater ? "Tab" : "Shift+Tab",
        unseen: active.tabIndex >= 0 && !(isSeen && hasRing) && active.outerHTML,
    };
}"""


async def reach(control):
    """Tab to a control. The focus must show at each stop on the way."""
    await expect(control).to_be_attached()
    target = await control.element_handle()
    for _ in range(MOST_STOPS):
        look = await target.evaluate(LOOK)
        assert not look["unseen"]
        if not look["key"]:
            return
        await control.page.keyboard.press(look["key"])
    raise AssertionError(f"Tab does not reach {control}")


async def press(control, *keys):
    await reach(control)
    for key in keys or ["Enter"]:
        await control.page.keyboard.press(key)


async def write(control, text):
    await press(control, "Control+a")
    await control.page.keyboard.type(text)
    await control.page.keyboard.press("Enter")


async def pick(opener, item):
    await press(opener)
    await press(opener.page.get_by_role("menuitem", name=item, exact=True))


@pytest.mark.long
@in_each_browser
async def test_from_the_first_start_to_a_playlist_by_keyboard(server, music, browser):
    for track, name in enumerate(["Ebb.mp3", "Flood.flac", "Slack.m4a"], 1):
        tags = {"title": name.partition(".")[0], "artist": "Mara Voss", "album": "Tides"}
        make_audio(music / name, 120, tracknumber=str(track), **tags)
    page = await browser.visit(server.url)
    main, keyboard = page.get_by_role("main"), page.keyboard
    await expect(page.get_by_label("Username")).to_be_focused()
    await keyboard.insert_text(USERNAME)
    await write(page.get_by_label("Password"), PASSWORD)

    await press(button(page, "Choose a folder"))
    await write(page.get_by_label("Folder on the server"), str(music))
    await expect(main).to_contain_text("Your library has 3 songs")
    await press(main.get_by_role("link", name="Tides"))
    await expect(page).to_have_title("Tides · Soundpost")
    await expect(main).to_be_focused()
    await press(button(page, "Rate 4 of 5"))
    await press(button(page, "Play Ebb"), "Enter")
    await expect_playing(page, "Ebb")
    await press(page.get_by_label("Position"), *["PageUp"] * 5)
    await expect_playing(page, "Ebb", past=55)
    assert (await server.call("GET /albums/1"))["rating"] == 4

    # The bar's buttons are made anew for each song.
    await press(button(page, "More for this song"), "n")
    await expect_playing(page, "Flood")
    await expect(button(page, "More for this song")).to_be_focused()

    await keyboard.press("/")
    await write(page.get_by_role("searchbox"), "slack")
    await expect(titles(page)).to_have_text(["Slack"])
    await pick(button(page, "More for Slack"), "Add to a playlist")
    await write(page.get_by_label("New playlist"), "Evening")
    await expect(page.get_by_text("Added 1 song to Evening")).to_be_visible()
    await expect(button(page, "More for Slack")).to_be_focused()
    assert await playlists.contents(server) == {"Evening": ["Slack"]}

    await keyboard.press("q")
    await press(page.get_by_role("button", name="Move Ebb"), "ArrowDown")
    await expect(titles(page, "Queue")).to_have_text(["Flood", "Ebb", "Slack"])
    await expect(page.get_by_role("button", name="Move Ebb")).to_be_focused()
    await pick(button(main, "More for Ebb"), "Select")
    await press(button(page, "Select Flood"))
    await pick(button(page, "Actions"), "Remove from the queue")
    await expect(titles(page, "Queue")).to_have_text(["Slack"])
    await expect_playing(page, "Slack")
    await expect(main.or_(main.locator(":focus")).last).to_be_focused()

    await press(button(page, "Playback settings"))
    await press(page.get_by_label("ReplayGain"), "ArrowDown")
    await expect(page.get_by_label("ReplayGain")).to_have_value("track")
    await keyboard.press("Escape")
    await expect(button(page, "Playback settings")).to_be_focused()

    await press(page.get_by_role("link", name="Manage"))
    await press(button(page, "Skip to the player"), "Enter", "Enter")
    await expect(button(page.get_by_role("region", name="Player"), "Play")).to_be_focused()
    await press(button(page, "Skip to the content"))
    await press(page.get_by_role("link", name="Scanner settings"))
    await write(page.get_by_label("Settle seconds", exact=True), "7")
    await expect(main).to_contain_text("Saved")
    await expect(page.get_by_label("Settle seconds", exact=True)).to_be_focused()
    assert server.plugin("scanner").ctx.settings.settle_seconds == 7


# Storing 100,000 songs takes too long, so the page is given a list that repeats the real ones.
LONG_LIST = """() => {
    const real = fetch;
    window.offsets = [];
    window.fetch = async (address, options) => {
        const url = new URL(address, location.href);
        if (!url.pathname.endsWith("/v1/songs")) return real(address, options);
        const [offset, length] = ["offset", "limit"].map((name) => +url.searchParams.get(name));
        offsets.push(offset);
        url.searchParams.delete("offset");
        const [song] = (await (await real(url, options)).json()).songs;
        const songs = Array.from({ length }, (_, n) => ({ ...song, title: `No. ${offset + n}` }));
        return Response.json({ songs, total: 100000 });
    };
    location.hash = "/songs";
}"""


@pytest.mark.long
@in_each_browser
async def test_a_list_of_100_000_songs_holds_only_those_in_view(server, browser):
    await playlists.remote(server, "Ebb")
    page = await browser.open(server, "#/radios")
    await page.evaluate(LONG_LIST)
    await expect(button(page, "Play No. 0")).to_be_in_viewport()
    main = page.get_by_role("main")
    for place in (50_000, 99_999, 20):
        await main.evaluate("(main, place) => { main.scrollTop = 56 * place; }", place)
        await expect(button(page, f"Play No. {place}")).to_be_in_viewport()
        assert await main.get_by_role("listitem").count() < 40
    assert len(await page.evaluate("offsets")) <= 4
