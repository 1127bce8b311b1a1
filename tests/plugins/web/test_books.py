import re

from playwright.async_api import expect

from soundpost.testing import until
from support.books import make_m4b, make_parts
from support.browser import PHONE, button, choose, expect_playing, titles


async def test_a_book_is_marked_heard_and_resumed_across_its_files(serve_music, music, browser):
    make_parts(music / "Spoken/One Day")
    make_m4b(music / "voyage.m4b", title="The Voyage", artist="Ida Reed")
    server = await serve_music()
    page = await browser.open(server, f"#/folders?path={music}/Spoken/")
    await choose(page, "More", "Mark as books")
    await expect(page.get_by_text("now under Books")).to_be_visible()
    await page.get_by_role("link", name="Books", exact=True).click()
    await page.get_by_role("link", name="The Voyage").click()
    await button(page, "Play Home").click()
    await expect_playing(page, "The Voyage", past=45)
    await expect(page.locator(".chapter[aria-current]")).to_contain_text("Home")

    await page.get_by_role("link", name="Books", exact=True).click()
    await page.get_by_role("link", name="One Day").click()
    await expect(titles(page, "Chapters")).to_have_text(["Dawn", "Noon", "Dusk"])
    await button(page, "Play").first.click()
    await expect_playing(page, "Dawn")
    await page.get_by_label("Position").fill("39")
    await expect_playing(page, "Noon")
    await page.get_by_label("Position").fill("20")
    await expect_playing(page, "Noon", past=20.5)
    await button(page, "Pause the book").click()
    await page.get_by_role("link", name="Books", exact=True).click()
    await expect(titles(page, "Books")).to_have_text(["One Day", "The Voyage"])
    await expect(page.get_by_label("Heard")).to_have_count(2)
    await page.get_by_role("link", name="Home").click()
    begun = page.locator(".section", has_text="Continue a book")
    await expect(begun.locator(".title")).to_have_text(["One Day", "The Voyage"])

    phone = await browser.open(server, "#/search?q=one+day", viewport=PHONE)
    await phone.get_by_title("One Day", exact=True).click()
    await phone.get_by_role("main").get_by_role("button", name="Continue").click()
    await expect(phone.locator(".chapter[aria-current]")).to_contain_text("Noon")
    await expect(phone.locator(".elapsed")).to_contain_text("0:2")


async def test_a_note_keeps_its_time_and_the_place_waits_for_the_server(
    serve_music, music, browser
):
    make_m4b(music / "voyage.m4b", title="The Voyage", artist="Ida Reed")
    server = await serve_music()
    page = await browser.open(server, "#/books/1")
    browser.expected.append("ERR_FAILED")

    async def bookmark():
        [found] = (await server.call("GET /bookmarks"))["bookmarks"]
        return found

    await button(page, "Play Home").click()
    await button(page, "Repeat: off").click()
    await button(page, "Play Home").click()
    await expect(button(page, "Repeat: off")).to_be_visible()
    await expect_playing(page, "The Voyage", past=45)
    await page.keyboard.press("b")
    await page.get_by_label("Note (optional)").fill("The gull")
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog")).to_be_hidden()

    await page.route("**/api/v1/{me,books/1/place}", lambda route: route.abort())
    await page.get_by_label("Position").fill("10")
    await expect_playing(page, "The Voyage")
    async with page.expect_event("requestfailed"):
        await button(page, "Pause the book").click()
    await page.unroute_all()

    async def has_moved():
        return (await bookmark())["position"] < 40

    await until(has_moved)
    assert re.fullmatch(r"0:[45]\d The gull", (await bookmark())["comment"])
