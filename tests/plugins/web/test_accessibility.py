"""Every screen and the main dialogs pass axe-core, light and dark, and fit a phone."""

import os
import re
import sys
from pathlib import Path

import pytest
from playwright.async_api import expect

from soundpost_podcasts.testing import Show
from support import showcase
from support.browser import DESKTOP, PHONE, button, choose, sign_in

AXE = Path(sys.prefix, "axe/node_modules/axe-core/axe.min.js")
SCREENS = """
    / /welcome /albums /albums/{album} /artists /artists/{artist} /songs /genres /genres/Folk
    /composers /composers/works /work?name=Light /folders /books /books/{book} /radios
    /podcasts /podcasts/1 /search?q=light /sources /sources/webdav /playing /playing/lyrics
    /favorites /favorites/albums /favorites/artists /playlists /playlists/{playlist}
    /playlists/order /playlists/{smart}/rules
    /history /history/top /history/top/song /bookmarks /shares
    /mixes/artist/{artist} /mixes/genre/Folk /account /import /wanted
    /manage/library /manage/people /manage/plugins /manage/plugins/scanner /manage/plugins/network
    /manage/plugins/_get /manage/duplicates /manage/organise /manage/cache /manage/sources
    /manage/review /manage/providers /manage/import /manage/backup /manage/upgrade
    /manage/health /manage/song/{song} /manage/album/{album}
""".split()
DIALOGS = [  # a screen, a button on it, and an item of the menu that this opens
    ("/albums/{album}", "More for this song", None),
    ("/albums/{album}", "More for this song", "Details and source"),
    ("/albums/{album}", "More", "Add to a playlist"),
    ("/albums/{album}", "More", "Share"),
    ("/playlists/{playlist}", "More", "Who can see it"),
    ("/playlists/{playlist}", "More", "Delete the playlist"),
    ("/playlists", "Import", None),
    ("/radios", "Add a radio", None),
    ("/account", "Change password", None),
    ("/account", "Appearance and account", "Playback settings"),
    ("/account", "Appearance and account", "Keyboard shortcuts"),
    ("/account", "Appearance and account", "Language"),
    ("/manage/people", "Invite someone", None),
    ("/manage/library", "Browse…", None),
]
SHOW = """(place) => new Promise((done) => {
    document.querySelector("main").addEventListener("shown", () => done(), { once: true });
    if (location.hash === `#${place}`) done();
    location.hash = place;
})"""
AUDIT = """async (part) => {
    const found = [];
    const rules = { "target-size": { enabled: true } };
    // A song's button is named by its title. The line under that is its description, not its label.
    const isExcused = (rule, html) =>
        rule === "label-content-name-mismatch" && html.startsWith('<button class="song"');
    const colours = ["color-contrast", "link-in-text-block"];
    for (const [theme, options] of [["light", { rules }], ["dark", { runOnly: colours }]]) {
        document.documentElement.dataset.theme = theme;
        const common = { preload: false, resultTypes: ["violations"] };
        const { violations } = await axe.run(part ?? document, { ...common, ...options });
        for (const { id, nodes } of violations) {
            const node = nodes.find(({ html }) => !isExcused(id, html));
            if (node) found.push(`${theme} ${id}: ${node.html}`);
        }
    }
    return found;
}"""
OVERFLOWING = """() => [...document.querySelectorAll("html, main, dialog")]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => `${each.tagName} is wide`)
"""
ROUTES = """async () => {
    const { version } = document.documentElement.dataset;
    const { partsOf } = await import(`./web/web/${version}/core/parts.js`);
    return partsOf("route").map(({ path }) => path);
}"""


@pytest.fixture
def axe():
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f".ci/run installs {AXE}")
    return AXE.read_text()


@pytest.mark.long
async def test_every_screen_and_dialog_is_accessible(serve_music, music, origin, browser, axe):
    showcase.make_albums(music, albums=2, tracks=2, lengths=[120], cover_size=60)
    server = await serve_music(["podcasts", "webdav"], settings={"network.allow": [origin.url]})
    ids = await showcase.furnish(server)
    await server.call("POST /podcasts", {"url": Show(origin, "Tides", 1).url}, status=201)
    browser.expect_status(503)  # the source and upgrades are not set up
    found = []

    async def audit(name, part=None):
        await expect(page.locator(".cell.waiting, [role=status]:text('…')")).to_have_count(0)
        problems = await page.evaluate(AUDIT, part)
        await page.set_viewport_size(PHONE)
        problems += await page.evaluate(OVERFLOWING)
        await page.set_viewport_size(DESKTOP)
        found.extend(f"{name}: {each:.200}" for each in problems)

    page = await browser.visit(f"{server.url}/#/albums/{ids['album']}")
    await page.get_by_label("Username").wait_for()
    await page.evaluate(axe)
    await audit("sign-in")
    await sign_in(page)
    await page.evaluate(axe)
    await button(page, "Play").click()
    await button(page, "Pause").click()
    await page.locator("main .song").first.click(modifiers=["Control"])
    await audit("the frame")
    for screen in SCREENS:
        await page.evaluate(SHOW, screen.format(**ids))
        if screen != "/sources/webdav":
            await expect(page).not_to_have_title(
                re.compile("no such page|Not found|That did not work"), timeout=1000
            )
        await audit(screen, "main")
    for screen, name, item in DIALOGS:
        await page.evaluate(SHOW, screen.format(**ids))
        await (choose(page, name, item) if item else button(page, name).click())
        await page.locator("dialog.dialog" if item else "dialog").wait_for()
        await audit(item or name, "dialog")
        await page.keyboard.press("Escape")
    assert not found, "\n".join(found)

    paths = [screen.partition("?")[0] for screen in SCREENS]
    for route in await page.evaluate(ROUTES):
        pattern = re.sub(r":\w+", "[^/]+", route)
        assert any(re.fullmatch(pattern, path) for path in paths), f"Add {route} to SCREENS"
