from playwright.async_api import expect

from soundpost.testing import PASSWORD
from support.browser import button, choose, sign_in
from support.playlists import create, remote, titles


async def test_a_playlist_is_opened_to_others_and_theirs_is_only_heard(server, browser):
    songs, mia = await remote(server, "Ebb"), await server.as_user("Mia")
    mine, hers = await create(server, "Mine", songs), await create(mia, "Hers", songs, public=True)
    page = await browser.open(server, f"#/playlists/{mine}")
    await choose(page, "More", "Who can see it")
    await page.get_by_label("Mia").check()
    await button(page, "Save").click()
    await expect(page.get_by_text("with Mia")).to_be_visible()
    assert (await mia.call(f"GET /playlists/{mine}"))["may"] == "add"

    await page.goto(f"{server.url}/#/playlists/{hers}")
    await expect(page.get_by_text("by Mia")).to_be_visible()
    await button(page, "More").click()
    await expect(page.get_by_role("menuitem", name="Pin to the top")).to_be_visible()
    await expect(page.get_by_role("menuitem", name="Delete the playlist")).to_have_count(0)


async def test_a_page_that_stands_open_undoes_nothing_that_was_done_elsewhere(server, browser):
    ebb, flood = await remote(server, "Ebb", "Flood")
    await server.as_user("Mia")
    path = f"/playlists/{(id := await create(server, 'Mine', public=True))}"
    await server.call(f"POST {path}/songs", {"song_ids": [ebb, flood, ebb, ebb], "repeats": True})
    page = await browser.open(server, f"#{path}")
    await choose(page, "More", "Who can see it")
    await page.get_by_label("Mia").check()
    await server.call(f"PUT {path}", {"public": False})
    await button(page, "Save").click()
    await expect(page.get_by_text("with Mia")).to_be_visible()

    await server.call(f"DELETE {path}/songs/{ebb}", occurrence=1)
    await button(page, "More for Ebb").first.click()
    await page.get_by_role("menuitem", name="Remove from this playlist").click()
    await expect(page.get_by_text("was changed elsewhere")).to_be_visible()
    assert await titles(server, id) == ["Flood", "Ebb", "Ebb"]

    await page.goto(f"{server.url}/#/manage/people")
    await button(page, "Edit Mia").click()
    await page.get_by_label("Name", exact=True).fill("Maria")
    await server.call("PUT /users/2", {"role": "guest"})
    await button(page, "Save").click()
    await expect(button(page, "Edit Maria")).to_be_visible()
    assert (await server.call("GET /users/2"))["role"] == "guest"

    await page.goto(f"{server.url}/#{path}")
    await choose(page, "More", "Who can see it")
    await expect(page.get_by_label("Maria")).to_be_checked()


async def test_someone_who_may_only_add_can_undo_taking_out_their_song(server, browser):
    ebb, flood = await remote(server, "Ebb", "Flood")
    mia = await server.as_user("Mia")
    path = f"/playlists/{(id := await create(mia, 'Hers'))}"
    await mia.call(f"PUT {path}", {"contributors": ["admin"]})
    for person, song in [(server, ebb), (mia, flood)]:
        await person.call(f"POST {path}/songs", {"song_ids": [song]})
    page = await browser.open(server, f"#{path}")
    await choose(page, "More for Ebb", "Remove from this playlist")
    await button(page, "Undo").click()
    await expect(button(page, "More for Ebb")).to_be_visible()
    assert await titles(mia, id) == ["Flood", "Ebb"]


async def test_a_guest_takes_back_what_she_shared_as_a_member(server, browser):
    mia = await server.as_user("Mia")
    id = await create(mia, "Hers", await remote(server, "Ebb"), public=True, contributors=["admin"])
    await server.call("PUT /users/2", {"role": "guest", "password": PASSWORD})
    await sign_in(page := await browser.visit(f"{server.url}/#/playlists/{id}"), "Mia")
    await expect(shown := page.get_by_text("visible to all")).to_be_visible()
    await choose(page, "More", "Make it private")
    await expect(shown).to_have_count(0)
    await server.call(f"GET /playlists/{id}", status=404)
    await choose(page, "More", "Delete the playlist")
    await button(page, "Delete").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Playlists")
    await (await server.as_user("Mia")).call(f"GET /playlists/{id}", status=404)


async def test_a_song_that_the_owner_puts_back_is_still_its_adders(server, browser):
    ebb, flood = await remote(server, "Ebb", "Flood")
    mia = await server.as_user("Mia")
    path = f"/playlists/{(id := await create(server, 'Mine', [ebb], contributors=['Mia']))}"
    await mia.call(f"POST {path}/songs", {"song_ids": [flood]})
    page = await browser.open(server, f"#{path}")
    await choose(page, "More for Flood", "Remove from this playlist")
    await button(page, "Undo").click()
    await expect(button(page, "More for Flood")).to_be_visible()
    await mia.call(f"DELETE {path}/songs/{flood}")
    assert await titles(server, id) == ["Ebb"]


async def test_the_history_of_one_playlist_is_cleared(server, browser):
    [ebb] = await remote(server, "Ebb")
    ids = [await create(server, name, [ebb]) for name in ("Mine", "Other")]
    contexts = [{"context_type": "playlist", "context_key": id} for id in ids]
    for context in contexts:
        for type in ("play", "finish"):
            await server.call(f"POST /songs/{ebb}/played", status=204, type=type, **context)
    page = await browser.open(server, f"#/playlists/{ids[0]}")
    await choose(page, "More", "Clear its history")
    await button(page, "Clear").click()
    await expect(page.get_by_text("The history is cleared.")).to_be_visible()
    left = [(await server.call("GET /play-history", **context))["total"] for context in contexts]
    assert (left, (await server.call(f"GET /songs/{ebb}"))["play_count"]) == ([0, 1], 2)
