"""Each language's file is whole, and no screen has text that goes around it."""

import json
import re
import shutil

import pytest
from playwright.async_api import expect

from soundpost.testing import make_audio
from soundpost.testing.harness import PASSWORD, USERNAME
from soundpost_plugins.web import assets
from soundpost_podcasts.testing import Show
from support.browser import button, choose, titles
from support.texts import PLACEHOLDER, faults_in, texts_in

LANGUAGES = assets.STATIC / assets.LANGUAGES
CHINESE = json.loads((LANGUAGES / "zh-Hans.json").read_text("utf-8"))


@pytest.mark.parametrize("file", sorted(LANGUAGES.glob("*.json")), ids=lambda file: file.stem)
def test_a_language_has_every_text_and_no_other(file):
    assert not (faults := faults_in(file)), "\n".join(faults)


def test_each_fault_of_a_file_or_a_script_is_named(tmp_path):
    page = CHINESE["page"] | {"Eject": "弹出", "Remove {name}?": "移除 {title}？"}
    server = CHINESE["server"] | {"The tape {name} is jammed": "磁带 {name} 卡住了"}
    del page["Shuffle"], server["The music folders."]
    (file := tmp_path / "zh.json").write_text(json.dumps({"page": page, "server": server}))
    assert set(faults_in(file)) - set(faults_in(LANGUAGES / "zh-Hans.json")) == {
        "Not translated: Shuffle",
        "Not translated: The music folders.",
        "Not used: Eject",
        "Not used: The tape {name} is jammed",
        "Placeholders differ: Remove {name}?",
    }
    for script in ("t(`Play ${name}`)", 't("Play {name}", { title })'):
        with pytest.raises(AssertionError):
            list(texts_in(script))


async def test_the_language_is_the_browsers_or_the_chosen_one(
    serve_music, album, browser, tmp_path, monkeypatch
):
    forms = {"one": "{count} песня", "few": "{count} песни", "other": "{count} песен"}
    russian = {"page": {"{count} song|{count} songs": forms}}
    monkeypatch.setattr(assets, "STATIC", shutil.copytree(assets.STATIC, tmp_path / "static"))
    (assets.STATIC / "languages/ru.json").write_text(json.dumps(russian))
    server = await serve_music()

    page = await browser.visit(f"{server.url}/#/songs", locale="zh-CN")
    await expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    browser.expect_status(401)
    await page.get_by_label("用户名").fill(USERNAME)
    await page.get_by_label("密码").fill("wrong")
    await button(page, "登录").click()
    await expect(page.get_by_role("alert")).to_have_text("用户名或密码错误")
    await page.get_by_label("密码").fill(PASSWORD)
    await button(page, "登录").click()
    await expect(page.get_by_text("3 首歌曲")).to_be_visible()

    suited = await page.evaluate(
        """async (tags) => {
          const { version } = document.documentElement.dataset;
          const { languages, suiting } = await import(`./web/web/${version}/core/language.js`);
          return tags.map((tag) => suiting(tag, languages) ?? null);
        }""",
        ["zh", "zh-SG", "zh-Hans-HK", "zh-TW", "zh-HK", "en-GB", "de", "en-US@posix"],
    )
    assert suited == ["zh-Hans"] * 5 + ["en", None, "en"]
    traditional = await browser.visit(server.url, locale="zh-TW")
    await expect(button(traditional, "登录")).to_be_visible()

    # A placeholder's text is the user's own, even where it looks like something to translate.
    messages = {
        "There is already a playlist named Favorites": "已有名为 Favorites 的歌单",
        "The name {name} $& is taken": "名称 {name} $& 已被占用",
        "Cannot subscribe: nas did not answer in time": "无法订阅：nas 未及时响应",
        "Line 2 of a.csv: 'x', as plays, is not a number": "a.csv 第 2 行 plays 列的 'x' 不是数字",
        "3 running": "3 个正在运行",
        "The tap is running": "The tap is running",
    }
    translate = "async (texts) => texts.map((await import('soundpost')).fromServer)"
    assert await page.evaluate(translate, [*messages]) == [*messages.values()]

    await choose(page, "外观和账号", "语言")
    await page.get_by_role("combobox", name="语言").select_option(label="русский")
    await expect(page.get_by_text("3 песни")).to_be_visible()
    await expect(page.locator("html")).to_have_attribute("lang", "ru")
    await expect(titles(page, "Songs")).to_have_count(3)  # what a file lacks is English


def without_letters(translation):
    """Chinese with no Latin letter, so that each one on a screen has gone around the file."""
    pieces = PLACEHOLDER.split(translation)
    pieces[::2] = [re.sub("[A-Za-z]+", "字", piece) for piece in pieces[::2]]
    pieces[1::2] = [f"{{{name}}}" for name in pieces[1::2]]
    return "".join(pieces)


MASKED = {
    part: {english: without_letters(text) for english, text in texts.items()}
    for part, texts in CHINESE.items()
}
READ_TEXTS = """() => {
  const names = ["aria-label", "aria-description", "aria-valuetext", "title", "placeholder", "alt"];
  const elements = [...document.body.querySelectorAll("*")];
  return [document.title].concat(
    elements.filter((each) => !each.closest("code, kbd, noscript, .path")).flatMap((each) => [
      ...[...names, "label"].map((name) => each.getAttribute(name)),
      ...[...each.childNodes].filter((node) => node instanceof Text).map((node) => node.data),
    ]),
  ).filter(Boolean);
}"""
LIST_ROUTES = """async () => {
  const { version } = document.documentElement.dataset;
  const { partsOf } = await import(`./web/web/${version}/core/parts.js`);
  return [...new Set(partsOf("route").map(({ path }) => path))];
}"""
SHOW = """(hash) => new Promise((shown) => {
  document.querySelector(".view").addEventListener("shown", shown, { once: true });
  import("soundpost").then(({ go, refresh }) => (hash === location.hash ? refresh() : go(hash)));
}).then(() => null)"""
UNTRANSLATED = r"Soundpost|MP3|kbit/s|kHz|[KMG]iB|\d B\b|YYYY-MM-DD"
PROGRAMS = r"\S*\d\.\d\S*|Chrome|Linux|Mac|Windows|Python/\S+ aiohttp/\S+"
PLACES = r"(https?:/)?/\S+|\{\w+(:02)?\}|\{\".*\}|soundpost[\w-]+"


class Walk:
    """Goes from screen to screen, and notes the English there."""

    def __init__(self, page, names):
        self.page, self.found = page, {}
        name = f"({'|'.join(names)})"
        alone = rf"(^|：){name}(, {name})*( · Soundpost)?$"
        self.allowed = re.compile(f"{alone}|{UNTRANSLATED}|{PROGRAMS}|{PLACES}|{USERNAME}")

    async def read(self):
        await expect(self.page.locator(".cell.waiting")).to_have_count(0)
        for text in await self.page.evaluate(READ_TEXTS):
            if re.search("[A-Za-z]", self.allowed.sub("", text)):
                self.found.setdefault(text, self.page.url)

    async def show(self, path):
        await self.page.evaluate(SHOW, f"#{path}")
        await self.read()

    async def open(self, first, *items, **values):
        """Press a button and then a menu's items, by their English names."""
        name = MASKED["page"][first].format(**values)
        await button(self.page, name).first.click()
        for item in items:
            await self.read()
            await self.page.get_by_role("menuitem", name=MASKED["page"][item], exact=True).click()
        await expect(self.page.locator("dialog.dialog" if items else "dialog")).to_be_visible()
        await self.read()
        await self.page.keyboard.press("Escape")


@pytest.mark.long
async def test_no_screen_has_text_that_is_not_translated(start_server, music, origin, browser):
    for track, title in enumerate(["潮起", "潮落"], 1):
        tags = {"artist": "林岚", "album": "潮汐", "genre": "民谣", "composer": "周野"}
        make_audio(music / f"潮汐/{track}.mp3", 60, title=title, tracknumber=str(track), **tags)
    make_audio(music / "书/章.mp3", title="第一章", album="远行", artist="周野")
    (music / "坏.mp3").touch()
    folders = {"scanner.folders": [str(music)], "books.folders": ["书"]}
    server = await start_server(["podcasts"], settings=folders | {"network.allow": [origin.url]})
    await server.scan()
    [song] = (await server.call("GET /songs", keyword="潮起"))["songs"]
    [artist] = (await server.call("GET /artists", keyword="林岚"))["artists"]
    [book] = (await server.call("GET /books"))["books"]
    rules = {"where": {"all": [{"field": "year", "operator": "between", "value": [0, 2100]}]}}
    smart = await server.call("POST /playlists", {"name": "常听", "rules": rules}, status=201)
    feed = {"url": Show(origin, "夜话", 1, "/feed.xml").url}
    podcast = await server.call("POST /podcasts", feed, status=201)
    shared = {"kind": "album", "ids": [song["album_id"]]}
    share = await server.call("POST /shares", shared, status=201)
    invitation = await server.call("POST /invitations", {"note": "朋友"}, status=201)
    await server.call(f"POST /songs/{song['id']}/played", status=204)
    await server.call(f"PUT /marks/song/{song['id']}", {"starred": True, "rating": 4})
    await server.call(f"PUT /bookmarks/{song['id']}", {"position": 20}, status=204)
    plugins = [each["name"] for each in (await server.call("GET /plugins"))["plugins"]]
    values = {
        "/albums/:id": [song["album_id"]],
        "/artists/:id": [artist["id"]],
        "/books/:id": [book["id"]],
        "/genres/:name": ["民谣"],
        "/history/top/:kind": ["album"],
        "/manage/album/:id": [song["album_id"]],
        "/manage/plugins/:name": ["scanner", "playlists", "sso"],
        "/manage/song/:id": [song["id"]],
        "/mixes/artist/:id": [artist["id"]],
        "/mixes/genre/:genre": ["民谣"],
        "/playlists/:id": [smart["id"]],
        "/playlists/:id/rules": [smart["id"]],
        "/podcasts/:id": [podcast["id"]],
        "/sources/:name": [],
    }

    page = await browser.visit("about:blank", locale="zh-CN")
    await page.route("**/zh-Hans.json", lambda route: route.fulfill(json=MASKED))
    walk = Walk(page, [*plugins, "scrobble", "English", music.name])
    for address, ready in [
        (share["path"], "#songs li"),
        (f"/#/join/{invitation['token']}", "form"),
        ("/?#/songs", "form"),
    ]:
        await page.goto(server.url + address)
        await expect(page.locator(ready).first).to_be_visible()
        await walk.read()
    await page.get_by_label("用户名").fill(USERNAME)
    await page.get_by_label("密码").fill(PASSWORD)
    await button(page, "登录").click()
    await button(page, "播放 潮落").click()
    await button(page, "暂停").click()

    for route in await page.evaluate(LIST_ROUTES):
        for value in values[route] if ":" in route else [""]:
            await walk.show(re.sub(r":\w+", str(value), route))
    for path in ["/search?q=潮", "/nowhere"]:
        await walk.show(path)

    await walk.show("/manage/health")
    await expect(page.get_by_text("数据文件夹", exact=True)).to_be_visible()  # its checks come late
    await walk.read()

    for item in ["Language", "Playback settings", "Keyboard shortcuts"]:
        await walk.open("Appearance and account", item)
    await walk.show(f"/albums/{song['album_id']}")
    await walk.open("More")
    for item in ["Add to a playlist", "Share", "Details and source"]:
        await walk.open("More for {title}", item, title="潮起")
    for path, name in [
        ("/playing", "Sleep timer"),
        ("/playlists", "New playlist"),
        (f"/playlists/{smart['id']}", "More"),
        ("/radios", "Add a radio"),
        ("/account", "Change password"),
        ("/manage/people", "Invite someone"),
        ("/manage/people", "Add a person"),
    ]:
        await walk.show(path)
        await walk.open(name)
    assert not walk.found, "\n".join(f"{text} at {url}" for text, url in walk.found.items())

    await page.evaluate("import('soundpost').then(({ toast }) => toast('Left in English'))")
    await walk.read()
    assert [*walk.found] == ["Left in English"]
