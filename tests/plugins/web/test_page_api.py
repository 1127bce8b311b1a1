"""Plugins add to the page, as docs/guides/plugins/screens.md tells them to."""

import importlib
import json
import re
import secrets
from pathlib import Path

import pytest
from playwright.async_api import expect

from soundpost_plugins.web.assets import STATIC
from support.browser import button, choose, expect_playing, titles

DOCS = Path(__file__).parents[3] / "docs"
PAGES = ("guides/plugins/screens.md", "reference/plugins/page.md")
MANUAL = "".join((DOCS / each).read_text("utf-8") for each in PAGES)
BARE = "class Short:\n    api_version = 1\n"
EVERYWHERE = """
import * as s from "soundpost";

export default function (page) {
  page.icon("dot", "M12 12h.1");
  page.route("/everywhere/:word", ({ params }) => s.heading(`Word ${params.word}`));
  page.navigation("Everywhere", "/everywhere/a%20b", { symbol: "dot", access: "member" });
  page.route("/manage/everywhere", s.lazy(() => import("./parts/later.js")));
  page.navigation("Further", "/manage/everywhere");
  page.menu("album", async ({ name }) => [[`Praise ${name}`, () => s.toast("Praised")]]);
  page.section("album", ({ album }) => s.h("p.everywhere", `Notes on ${album.name}`));
  s.queue.ranOut.listen(() => s.playList(s.queue.ids), page.signal);
}
"""
FAULTY = {
    "unparsed": "export default function (",
    "halfway": """export default (page) => {
      page.navigation("Halfway", "/halfway");
      page.route("no slash", () => {});
    }""",
    "later": """import { player } from "soundpost";
    const fail = () => { throw new Error("on purpose"); };
    export default (page) => {
      page.route("/later", fail);
      page.navigation("Later", "/later");
      page.menu("album", fail);
      page.menu("album", () => ["Not a list of pairs", fail]);
      page.menu("album", () => new Promise(() => {}));
      page.section("album", fail);
      page.section("album", () => new Promise(() => {}));
      player.changed.listen(fail, page.signal);
    }""",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Make a plugin's package with these files in `static`, and return its class."""
    monkeypatch.syspath_prepend(tmp_path)

    def make(files, source=BARE):
        folder = tmp_path / f"plugin_{secrets.token_hex(6)}"
        for name, text in {"../__init__.py": source, **files}.items():
            (path := folder / "static" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        importlib.invalidate_caches()
        return importlib.import_module(folder.name).Short

    return make


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


async def serve(start_server, music, plugins, **options):
    server = await start_server(plugins, settings={"scanner.folders": [str(music)]}, **options)
    await server.scan()
    return server


async def test_the_manuals_plugin_works_under_a_base_path(
    start_server, album, music, package, browser
):
    assert sum(len(example(each).splitlines()) for each in ("python", "js")) < 60
    short = package({"index.js": example("js")}, example("python") + "Short = ShortPage")
    server = await serve(start_server, music, {"short": short}, base_path="/music")
    page = await browser.open(server, "music")
    await link(page, "Short songs").click()
    await expect(page.get_by_text("For when there is little time")).to_be_visible()
    await expect(titles(page)).to_have_count(len(album))
    await choose(page, "More for Ebb", "How long is it?")
    await expect(page.locator(".toast")).to_have_text("2:00")


async def test_a_plugin_brings_its_own_translations(start_server, package, browser):
    script = """import { heading, t } from "soundpost";
    const TITLE = t("Tides of {place}", { place: "Albums" });
    export default (page) => page.route("/tides", () => heading(TITLE, t("Songs")));"""
    texts = {"page": {"Tides of {place}": "{place} 的潮汐", "Songs": "不用这个"}}
    plugins = {
        "tides": package({"index.js": script, "languages/zh.json": json.dumps(texts)}),
        "quiet": package(
            {"languages/zh-CN.json": json.dumps({"server": {"Has no script.": "没有脚本。"}})},
            'class Short:\n    "Has no script."\n    api_version = 1\n',
        ),
    }
    page = await browser.open(await start_server(plugins), "#/tides")
    await choose(page, "Appearance and account", "Language")
    await page.get_by_role("combobox", name="Language").select_option("zh-Hans")
    await expect(page.locator(".heading")).to_have_text("Albums 的潮汐歌曲")
    await page.evaluate("location.hash = '/manage/plugins'")
    await expect(page.get_by_text("没有脚本。")).to_be_visible()


async def test_parts_follow_their_plugins_switch_and_the_users_role(
    start_server, album, music, package, browser
):
    files = {
        "index.js": EVERYWHERE,
        "index.css": ".everywhere { color: rgb(1, 2, 3); }",
        "parts/later.js": "export default () => 'Fetched late';",
    }
    server = await serve(start_server, music, {"everywhere": package(files)})
    page = await browser.open(server, "#/albums/1")
    await expect(page.get_by_text("Notes on Tides")).to_have_css("color", "rgb(1, 2, 3)")
    await choose(page, "More", "Praise Tides")
    await expect(page.get_by_text("Praised")).to_be_visible()
    await button(page, "Play Slack").click()
    await expect_playing(page, "Slack")
    await page.get_by_label("Position").fill("119")
    await expect_playing(page, "Ebb")
    await link(page, "Everywhere").click()
    await expect(page.get_by_role("heading", name="Word a b")).to_be_visible()

    await link(page, "Manage").click()
    await link(page, "Plugins").click()
    for count in (0, 1):
        await page.get_by_role("switch", name="everywhere").click()
        await expect(link(page, "Everywhere")).to_have_count(count)
        await expect(link(page, "Further")).to_have_count(count)
        await expect(page.locator("link[href*=everywhere]")).to_have_count(count)
    await link(page, "Further").click()
    await expect(page.get_by_text("Fetched late")).to_be_visible()

    await server.call("POST /plugins/everywhere/disable")
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await expect(page.get_by_text(re.compile("a plugin that is off: .*everywhere"))).to_be_visible()
    await expect(link(page, "Open the plugins")).to_be_visible()
    assert (await server.anonymous.get("/web/everywhere/0/index.js")).status == 404

    await server.call("POST /plugins/everywhere/enable")
    guest = {"name": "gil", "role": "guest", "password": "a guest's password"}
    await server.call("POST /users", guest, status=201)
    page = await browser.visit(f"{server.url}/#/manage/everywhere")
    await page.get_by_label("Username").fill(guest["name"])
    await page.get_by_label("Password").fill(guest["password"])
    await button(page, "Sign in").click()
    await expect(page.get_by_text("This is for administrators")).to_be_visible()
    await expect(link(page, "Albums")).to_be_visible()
    for name in ("Everywhere", "Further", "Manage"):
        await expect(link(page, name)).to_have_count(0)


async def test_a_script_that_breaks_stops_only_itself(start_server, album, music, package, browser):
    browser.expected += ["plugin's script failed", "on purpose"]
    plugins = {name: package({"index.js": script}) for name, script in FAULTY.items()}
    page = await browser.open(await serve(start_server, music, plugins), "#/albums/1")
    await expect(page.get_by_text("The unparsed plugin could not add")).to_be_visible()
    await expect(page.get_by_text("A path starts with a slash")).to_be_visible()
    await expect(link(page, "Halfway")).to_have_count(0)
    await expect(page.get_by_text("The later plugin's part is missing: on purpose")).to_be_visible()
    await choose(page, "More", "Add to the queue")
    await button(page, "Play Flood").click()
    await expect_playing(page, "Flood")
    await link(page, "Later").click()
    await expect(page.get_by_role("main").get_by_role("alert")).to_contain_text("on purpose")


async def test_errors_have_codes(server):
    await server.call("POST /plugins/playlists/disable")
    off = await server.call("GET /playlists", status=503)
    assert (off["code"], off["plugin"]) == ("plugin_off", "playlists")
    for line, status, code in [
        ("GET /songs/404", 404, "not_found"),
        ("GET /nowhere", 404, "not_found"),
        ("PUT /health", 405, "method_not_allowed"),
        ("POST /qr-code", 400, "invalid"),
    ]:
        assert (await server.call(line, status=status))["code"] == code


def names_in(verb, text, source):
    lists = re.findall(rf'{verb} \{{([^}}]*)\}} from "{source}"', text)
    return {name for each in lists for name in re.findall(r"(?:^|,)\s*(\w+)", each)}


def test_the_api_is_documented_and_is_all_that_built_ins_use():
    exports = names_in("export", (STATIC / "soundpost.js").read_text("utf-8"), ".*")
    assert "api" in exports
    assert sorted(exports - set(re.findall(r"`(?:await )?(\w+)", MANUAL))) == []
    folders = [index.parent for index in STATIC.parents[1].glob("*/static/index.js")]
    assert len(folders) > 10
    for folder in folders:
        for script in folder.rglob("*.js"):
            text = script.read_text("utf-8")
            assert names_in("import", text, "soundpost") <= exports, script
            for path in re.findall(r'(?:from |import\()"(\.[^"]*)"', text):
                target = (script.parent / path).resolve()
                if target == STATIC.parents[1].resolve() / "shares/static/language.js":
                    continue  # a link's page is no part of the player, and is served its translator
                assert target.is_file() and target.is_relative_to(folder.resolve()), script
