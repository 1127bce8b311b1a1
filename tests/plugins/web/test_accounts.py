from playwright.async_api import expect

from soundpost.testing import PASSWORD, make_audio
from support.browser import PHONE, button, choose, expect_playing, sign_in


async def test_a_child_is_invited_joins_and_only_listens(serve_music, album, music, browser):
    browser.expect_status(404)
    make_audio(music / "Tides/rude.flac", title="Rude", itunesadvisory="1")
    make_audio(music / "elsewhere.flac", seed=1, title="Elsewhere")
    server = await serve_music()
    owner = await browser.open(server, "#/manage/people")
    await button(owner, "Invite someone").click()
    await owner.get_by_label("Role", exact=True).select_option("guest")
    await owner.get_by_label("Every source").uncheck()
    await owner.get_by_label("Every music folder").uncheck()
    await owner.get_by_label("Folders inside those").fill(f" {music}/Tides/\n\n")
    await owner.get_by_label("Filter", exact=True).select_option("clean")
    await button(owner, "Make a link").click()
    link = await owner.get_by_label("Link", exact=True).input_value()

    page = await browser.visit(link)
    await page.get_by_label("Username").fill("Kit")
    await page.get_by_label("Password").fill("hers")
    await page.get_by_label("The same again").fill("hers")
    await button(page, "Join").click()
    menu = page.get_by_role("navigation", name="Main")
    await menu.get_by_role("link", name="Songs").click()
    await page.get_by_text("Ebb").first.dblclick()
    await expect_playing(page, "Ebb")
    for hidden in ("Rude", "Elsewhere"):
        await expect(page.get_by_text(hidden)).to_have_count(0)
    for name in ("Manage", "Sources"):
        await expect(menu.get_by_role("link", name=name)).to_have_count(0)
    above, below = [await menu.get_by_text(n).bounding_box() for n in ("Folders", "Favorites")]
    assert below["y"] - above["y"] < 2 * above["height"]  # only Manage sits at the foot
    await button(page, "More for Flood").click()
    await expect(page.get_by_role("menuitem", name="Play next")).to_be_visible()
    await expect(page.get_by_role("menuitem", name="Edit")).to_have_count(0)
    await page.goto(link)
    await expect(page.get_by_text("has been used")).to_be_visible()
    await page.goto(f"{server.url}/#/songs")
    await expect(menu).to_be_visible()

    await owner.reload()
    await expect(
        owner.get_by_text("Guest · 1 folder · no sources · nothing explicit")
    ).to_be_visible()
    await button(owner, "Edit Kit").click()
    await owner.get_by_label("Role", exact=True).select_option("member")
    await owner.get_by_label("May share").check()
    await button(owner, "Save").click()
    await expect(
        owner.get_by_text("Member · may share · 1 folder · no sources · nothing")
    ).to_be_visible()
    await button(owner, "Remove Kit").click()
    await expect(owner.get_by_role("dialog")).to_contain_text("Their playlists")
    await button(owner.get_by_role("dialog"), "Remove").click()
    await expect(button(owner, "Edit Kit")).to_have_count(0)


async def test_the_account_screen_connects_a_phone_ends_devices_and_changes_the_password(
    server, browser
):
    page = await browser.open(server, "#/albums", viewport=PHONE)
    await choose(page, "Appearance and account", "Your account")
    await page.get_by_label("App's name").fill("Phone")
    async with page.expect_request("**/qr-code") as asked:
        await button(page, "Connect").click()
    password = await page.get_by_label("Password", exact=True).input_value()
    await expect(page.get_by_alt_text("QR code")).to_have_js_property("complete", True)
    await expect(page.get_by_alt_text("QR code")).not_to_have_js_property("naturalWidth", 0)
    phone = await browser.visit((await asked.value).post_data_json["text"], viewport=PHONE)
    await expect(phone.get_by_label("Password", exact=True)).to_have_value(password)
    assert password not in await phone.evaluate("location.href")
    await button(page, "Done").click()

    devices = page.get_by_role("region", name="Signed-in devices")
    await devices.get_by_role("button").click()
    await expect(devices.get_by_role("listitem")).to_have_count(1)
    await server.call("GET /me", status=401)

    await button(page, "Change password").click()
    await page.get_by_label("Old password").fill(PASSWORD)
    await page.get_by_label("New password").fill("another")
    await page.get_by_label("The same again").fill("another")
    async with page.expect_event("load"):
        await button(page, "Change").click()
    await expect(devices.get_by_text("This one")).to_be_visible()
    await expect(button(page, "Revoke Phone")).to_have_count(0)
    await server.call("POST /auth/login", {"username": "admin", "password": "another"})


async def test_a_changed_role_shows_without_a_reload(server, browser):
    await server.as_user("Mia", role="guest", password=PASSWORD)
    await sign_in(page := await browser.visit(f"{server.url}/#/albums"), "Mia")
    await page.evaluate("window.stayed = true")
    manage = page.get_by_role("link", name="Manage", exact=True)
    await server.call("PUT /users/2", {"role": "administrator"})
    await page.get_by_role("link", name="Playlists", exact=True).click()
    for shown in (manage, button(page, "New playlist")):
        await expect(shown).to_be_visible()
    await server.call("PUT /users/2", {"role": "guest"})
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    for gone in (manage, button(page, "New playlist")):
        await expect(gone).to_have_count(0)
    assert await page.evaluate("window.stayed")
