import attrs
from playwright.async_api import expect

from soundpost import AuthRequired, Finding, Invalid, hookimpl, setting
from soundpost.testing import make_audio, until
from soundpost_plugins.panels.api import Answer, action
from support.browser import button, expect_playing, titles
from support.locker import Locker, LockerService


class Diary:
    api_version = 1

    @attrs.frozen
    class UserSettings:
        token: str = setting("", "Your token.", secret=True)

    def __init__(self, ctx):
        self.ctx, self.plays = ctx, []

    @hookimpl
    async def diagnose_user(self, user):
        if self.ctx.settings_of(user.id).token != "right":
            raise AuthRequired("The diary does not know <b>you</b>")
        return [Finding(level="ok", message="The diary knows you")]

    @action("Pair", personal=True, when="signed_out")
    async def pair(self, password):
        if password != "open sesame":
            raise Invalid("That is not it")
        return Answer(
            "Scan this.", qr_code="https://diary.example/7", link="https://diary.example/7"
        )

    @hookimpl
    async def on_play(self, play):
        self.plays.append((play.song.title, play.kind))

    @hookimpl
    async def resolve_link(self, url):
        return None

    @hookimpl
    async def fetch_url(self):
        raise NotImplementedError


async def test_signing_in_checking_and_copying_on_the_page(start_server, origin, browser):
    LockerService(origin)
    server = await start_server({"locker": Locker, "diary": Diary})
    page = await browser.open(server, "#/manage/plugins")
    await expect(page.get_by_role("listitem").filter(has_text="locker")).to_contain_text(
        "Needs settings"
    )
    await page.get_by_role("link", name="locker").click()
    heading, bar = page.locator("header.heading").last, page.locator(".save-bar")
    await page.get_by_label("Url", exact=True).fill(origin.url)
    await button(page, "Save settings").click()
    await expect(bar).to_contain_text("Needs sign-in")
    await expect(heading).to_contain_text("Needs sign-in")
    await button(page, "Sign in").click()
    await expect(page.get_by_text("Signed in as Mara")).to_be_visible()
    await expect(heading).to_contain_text("Running")
    assert page.url == f"{server.url}/#/manage/plugins/locker"
    await expect(page.get_by_label("Tokens")).to_have_count(0)
    await button(page, "Sign out").click()
    await expect(heading).to_contain_text("Needs sign-in")

    await button(page, "Add another").click()
    await page.get_by_role("dialog").get_by_label("Name").fill("Loft")
    await button(page, "Add").click()
    await expect(page.get_by_text("A copy of locker")).to_be_visible()
    await button(page, "Remove").click()
    await button(page.get_by_role("dialog"), "Remove").click()
    await expect(page.get_by_role("link", name="locker")).to_be_visible()
    await server.call("GET /plugins/loft", status=404)

    await page.goto(f"{server.url}/#/account")
    diary, dialog = page.get_by_role("region", name="Diary"), page.get_by_role("dialog")
    await expect(diary).to_contain_text("The diary does not know <b>you</b>")
    await button(diary, "Pair").click()
    browser.expect_status(400)
    await dialog.get_by_label("Password").fill("please")
    await button(dialog, "Pair").click()
    await expect(dialog).to_contain_text("That is not it")
    await dialog.get_by_label("Password").fill("open sesame")
    await button(dialog, "Pair").click()
    await expect(dialog.get_by_role("link", name="Open diary.example")).to_be_visible()
    await expect(dialog.locator("img[src^='data:image/svg']")).to_be_visible()
    await server.call("PUT /me/settings/diary", {"token": "right"})  # as the phone would
    await expect(dialog).to_have_count(0)
    await expect(diary).to_contain_text("The diary knows you")
    await diary.get_by_label("Token", exact=True).fill("wrong")
    await button(diary, "Save settings").click()
    await expect(bar).to_contain_text("Needs sign-in")

    await page.goto(f"{server.url}/#/sources")
    await expect(page.get_by_role("link", name="locker")).to_contain_text("Search only")
    await page.get_by_role("link", name="diary").get_by_text("Links only").click()
    await expect(page.get_by_role("dialog", name="Paste a link")).to_be_visible()


async def test_the_page_reports_a_listen_at_its_half_and_a_skip(serve_music, music, browser):
    for track, (title, seconds) in enumerate((("Ebb", 120), ("Flood", 4), ("Slack", 120)), 1):
        make_audio(
            music / f"{track}.mp3", seconds, title=title, album="Tides", tracknumber=str(track)
        )
    server = await serve_music({"diary": Diary})
    [album] = (await server.call("GET /albums"))["albums"]
    page, plays = (
        await browser.open(server, f"#/albums/{album['id']}"),
        server.plugin("diary").plays,
    )
    await titles(page).first.click()
    await expect_playing(page, "Ebb")
    await page.get_by_role("region", name="Player").get_by_label("Position").fill("100")
    await expect_playing(page, "Ebb", past=100)  # to jump past the half is not to hear it
    await button(page, "Next").click()
    await until(lambda: ("Flood", "finish") in plays)
    assert ("Slack", "start") not in plays
    await expect_playing(page, "Slack")
    ebb, flood = [("Ebb", "skip"), ("Ebb", "start")], [("Flood", "finish"), ("Flood", "start")]
    assert sorted(plays) == [*ebb, *flood, ("Slack", "start")]
