"""What the page does while the server is away, and what it says about the next start."""

from playwright.async_api import expect
from yarl import URL

from soundpost.testing import until
from support.browser import button, choose, expect_playing

TOKENS = 'JSON.parse(localStorage["soundpost:/:session"])'


async def test_a_given_folder_returns_and_a_missed_sign_out_is_made_up(
    cli, album, music, browser, tmp_path
):
    browser.expected += ["net::ERR_"]
    browser.expect_status(401)  # a poll of the signed-out page may reach the new server
    (other := tmp_path / "other").mkdir()
    server = await cli.serve(music)
    await server.call("PUT /plugins/scanner/settings", {"folders": [str(music), str(other)]})
    page = await browser.open(server, "#/manage/library")
    for folder, returns in [(other, 0), (music, 1)]:
        await button(page, f"Remove {folder}").click()
        await expect(page.get_by_role("dialog")).to_contain_text(str(folder))
        await expect(page.get_by_text("it will return at the next start")).to_have_count(returns)
        await button(page, "Cancel").click()

    await expect(page.locator(".figures div", has_text="Local songs")).to_contain_text("3")
    await page.get_by_role("link", name="Songs", exact=True).click()
    await button(page, "Play Ebb").click()
    await expect_playing(page, "Ebb")
    tokens, audio = await page.evaluate(TOKENS), await page.locator("audio").first.element_handle()
    await server.stop()
    await choose(page, "Appearance and account", "Sign out")
    await expect(page.get_by_label("Password")).to_be_visible()
    assert await audio.evaluate("audio => audio.paused")

    server = await cli.serve("--port", URL(server.url).port, sign_in=False)

    async def is_revoked():
        signed = {"X-Access-Token": tokens["access"]}
        async with server.client.get(f"{server.url}/api/v1/me", headers=signed) as reply:
            return reply.status == 401

    await until(is_revoked)
    await server.call("POST /auth/refresh", {"refresh_token": tokens["refresh"]}, status=401)
