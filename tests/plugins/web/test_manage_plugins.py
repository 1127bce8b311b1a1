from typing import Literal

import attrs
import pytest
from playwright.async_api import expect

from soundpost import Finding, hookimpl, setting


class Sample:
    """Has a setting of <i>every</i> kind."""

    api_version = 1

    @attrs.frozen
    class Settings:
        greeting: str = setting("hello", "What it says.")
        loudness: int = setting(3, "How loudly.", maximum=11)
        pace: float = setting(1.0, "How fast.")
        polite: bool = setting(True, "Whether it says please.")
        mood: Literal["calm", "wild"] = setting("calm", "Its temper.")
        separators: list[str] = setting([], "What parts its words.")
        pauses: dict[str, int] = setting({}, "Seconds after each word.")
        token: str = setting("", "Its key.", secret=True)
        program: str = setting("say", "What it runs.", cli_only=True)

    def __init__(self, ctx):
        self.ctx = ctx


@pytest.fixture
async def server(start_server):
    return await start_server({"sample": Sample}, settings={"sample.token": "s3cret"})


async def save(page):
    await page.get_by_role("button", name="Save settings").click()
    await expect(page.get_by_text("Saved", exact=True)).to_be_visible()


async def test_every_kind_of_setting_is_saved(server, browser):
    page = await browser.open(server, "#/manage/plugins")
    await expect(page.get_by_text("<i>every</i>")).to_be_visible()
    await page.get_by_role("link", name="sample").click()
    await expect(page.get_by_label("Program")).not_to_be_editable()
    typed = {"Greeting": "hi", "Loudness": "7", "Pace": "0.25", "Separators": " / \n\n&"}
    for label, text in (typed | {"Pauses": '{"hi": 2}'}).items():
        await page.get_by_label(label, exact=True).fill(text)
    await page.get_by_label("Polite", exact=True).uncheck()
    await page.get_by_label("Mood", exact=True).select_option(label="wild")
    await save(page)
    assert server.plugin("sample").ctx.settings == Sample.Settings(
        "hi", 7, 0.25, False, "wild", [" / ", "&"], {"hi": 2}, "s3cret", "say"
    )

    await page.get_by_role("button", name="Use the default for Loudness").click()
    await server.configure({"sample.greeting": "changed elsewhere"})
    await save(page)
    now = server.plugin("sample").ctx.settings
    assert (now.loudness, now.greeting) == (3, "changed elsewhere")


async def test_a_secret_is_replaced_and_removed_but_never_shown(server, browser):
    page = await browser.open(server, "#/manage/plugins/sample")
    token = page.get_by_label("Token", exact=True)
    await expect(token).to_have_value("")
    await token.fill("newer")
    await save(page)
    await expect(token).to_have_value("")
    assert server.plugin("sample").ctx.settings.token == "newer"
    await page.get_by_label("Remove Token").check()
    await save(page)
    assert server.plugin("sample").ctx.settings.token == ""


async def test_a_refused_setting_says_why(server, browser):
    browser.expect_status(400)
    page = await browser.open(server, "#/manage/plugins/sample")
    for label, text, why in [("Loudness", "12", "11"), ("Pauses", "{", "Pauses: this is not")]:
        await page.get_by_label(label, exact=True).fill(text)
        await page.get_by_role("button", name="Save settings").click()
        await expect(page.get_by_role("alert")).to_contain_text(why)


async def test_a_plugin_that_cannot_start_shows_its_error(start_server, browser, site):
    site.install("faulty", "raise RuntimeError('no such disk')")
    page = await browser.open(await start_server(), "#/manage/plugins")
    await page.get_by_role("switch", name="faulty").click()
    await expect(page.get_by_role("region", name="Added")).to_contain_text("no such disk")


async def test_a_vital_plugin_goes_off_only_after_a_warning(server, browser):
    browser.expect_status(503)
    page = await browser.open(server, "#/manage/plugins")
    for name in ("auth", "web", "admin"):
        await page.get_by_role("switch", name=name, exact=True).click()
        await expect(page.get_by_role("dialog")).to_contain_text(f"plugins enable {name}")
        await page.get_by_role("button", name="Cancel").click()
        assert (await server.call(f"GET /plugins/{name}"))["running"]
    await page.get_by_role("switch", name="admin").click()
    await page.get_by_role("button", name="Switch it off").click()
    way_back = page.get_by_role("main").get_by_text("soundpost plugins enable admin")
    await expect(way_back).to_be_visible()  # the screen has gone with its plugin
    await page.reload()
    await expect(way_back).to_be_visible()


class Recovering:
    api_version = 1
    trouble = "The share is offline"

    @hookimpl
    async def diagnose(self):
        return [Finding(level="warning", message=self.trouble)] if self.trouble else []


async def test_a_warning_leaves_the_open_screen_once_it_has_passed(start_server, browser):
    server = await start_server({"recovering": Recovering})
    page = await browser.open(server, "#/manage/plugins/recovering")
    await expect(warning := page.get_by_text("The share is offline")).to_be_visible()
    server.plugin("recovering").trouble = ""
    await expect(warning).to_have_count(0)
