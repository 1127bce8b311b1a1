from playwright.async_api import expect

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
