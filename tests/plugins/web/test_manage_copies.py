"""The Duplicates screen, and the copies on a song's screen."""

import re

import pytest
from playwright.async_api import expect

from plugins.scanner.support import column, merge, write
from soundpost.testing import make_audio
from support.belongings import CHERISHED, belongings, cherish, copy_names, cut_flac
from support.browser import button, choose, expect_playing
from support.melodies import melody_bytes

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def find_duplicates(serve_music, browser, music):
    async def find(files=None, merged=()):
        files = {"best.flac": melody_bytes(1, "flac"), "copy.mp3": melody_bytes(1, "mp3")} | (
            files or {}
        )
        for name, content in files.items():
            write(music / name, content)
        server = await serve_music(settings={"fingerprint.timeout": 600})
        await cherish(server, id := (await column(server, "id"))["copy.mp3"])
        if merged:
            await merge(server, "copy.mp3", *merged)
        page = await browser.open(server, "#/manage/duplicates")
        await expect(page.get_by_text("Nothing to compare yet")).to_be_visible()
        await page.get_by_role("button", name="Fingerprint new songs").click()
        await expect(page.get_by_role("article")).to_have_count(len(files) - len(merged))
        return server, page, id

    return find


async def test_a_duplicate_is_deleted_once_confirmed_and_hands_on_all_it_had(
    find_duplicates, music
):
    server, page, id = await find_duplicates({"poor.opus": melody_bytes(1, "opus")})
    has_all = re.compile("PlaylistsRoadStarredYesRating4 of 5Plays7")
    best = page.get_by_role("article").first
    await expect(best).to_contain_text(re.compile("FLAC.*Playlists\u2013Starred\u2013"))
    await expect(page.get_by_role("article").filter(has_text="MP3")).to_contain_text(has_all)
    delete = page.get_by_role("button", name=re.compile("Delete .*copy.mp3"))
    await delete.click()
    await expect(page.get_by_role("dialog")).to_contain_text(re.compile("copy.mp3.*best.flac"))
    await button(page, "Cancel").click()
    assert (music / "copy.mp3").exists()

    await delete.click()
    await button(page, "Delete the file").click()
    await expect(best).to_contain_text(has_all)
    assert not (music / "copy.mp3").exists()

    await page.get_by_role("button", name="Merge the copies").click()
    await button(page, "Merge").click()
    await expect(page.get_by_text("No duplicates are left")).to_be_visible()
    assert await copy_names(server, id) == ["best.flac", "poor.opus"]
    assert await belongings(server, id) == CHERISHED


async def test_a_card_and_the_player_never_sound_at_once(find_duplicates):
    _, page, _ = await find_duplicates()
    await page.evaluate("import('soundpost').then(({ playList }) => playList([1]))")
    await expect_playing(page, "best")
    card = page.get_by_role("article").first.locator("audio")
    await card.evaluate("audio => audio.play()")
    await button(page, "Play").click()
    await expect(card).to_have_js_property("paused", True)


async def test_a_song_and_an_album_are_deleted_once_their_files_are_named(
    serve_music, album, browser, music
):
    server = await serve_music()
    page = await browser.open(server, "#/albums/1")
    files = sorted(music.rglob("*.mp3"))
    await choose(page, "More for Ebb", "Delete the files")
    await expect(page.get_by_role("dialog").locator(".path")).to_have_text([str(files[0])])
    await button(page, "Delete 1 file").click()
    await expect(button(page, "More for Ebb")).to_be_hidden()
    assert sorted(music.rglob("*.mp3")) == files[1:]

    await choose(page, "More", "Delete the files")
    await button(page, "Delete 2 files").click()
    await expect(page).to_have_url(re.compile("#/albums$"))
    assert not list(music.rglob("*.mp3")) and (await server.call("GET /songs"))["total"] == 0


async def test_every_file_that_would_be_deleted_is_named(find_duplicates, music):
    _, page, _ = await find_duplicates({"more.opus": melody_bytes(1, "opus")}, ["more.opus"])
    await page.get_by_role("article").last.get_by_role("button", name="Delete").click()
    for name in ("copy.mp3", "more.opus"):
        await expect(page.get_by_role("dialog")).to_contain_text(name)
    await button(page, "Delete the files").click()
    await expect(page.get_by_text("No duplicates are left")).to_be_visible()
    assert [path.name for path in music.iterdir()] == ["best.flac"]


async def test_a_cut_file_is_marked_and_the_whole_one_stays(find_duplicates, browser, music):
    browser.expect_status(409)
    _, page, _ = await find_duplicates({"best.flac": cut_flac()})
    whole, cut = await page.get_by_role("article").all()
    await expect(whole).to_contain_text(re.compile("MP3.*Best quality"))
    await expect(cut).to_contain_text(re.compile("FLAC.*Damaged.*holds only 24 s of its 40 s"))
    await whole.get_by_role("button", name="Delete").click()
    await expect(page.get_by_role("dialog")).to_contain_text("the only whole copy")
    await button(page, "Delete the file").click()
    await expect(page.get_by_role("alert")).to_contain_text("Nothing was deleted")
    assert (music / "copy.mp3").exists()


async def test_songs_are_merged_split_and_removed_by_hand(serve_music, browser, music):
    make_audio(music / "tide.flac", title="Tide")
    make_audio(music / "old.mp3", seed=1, title=f"Tide {MARKUP}")
    ids = await column(server := await serve_music(), "id")
    await cherish(server, ids["old.mp3"])
    page = await browser.open(server, f"#/manage/song/{ids['tide.flac']}")
    copies = page.get_by_role("region", name="Copies").get_by_role("listitem")
    dialog = page.get_by_role("dialog")

    async def merge_by_hand():
        await expect(copies).to_have_count(1)
        await expect(copies.get_by_role("button")).to_have_count(0)
        await page.get_by_role("button", name="Merge with another song").click()
        await dialog.get_by_role("button", name=MARKUP).click()
        await button(dialog, "Merge").click()
        await expect(copies).to_have_text([re.compile("FLAC.*In use"), re.compile("MP3.*<img")])

    await merge_by_hand()
    await copies.last.get_by_role("button", name="Split off").click()
    await button(dialog, "Split it off").click()
    await merge_by_hand()
    await copies.last.get_by_role("button", name="Remove").click()
    await dialog.get_by_label("Delete the file for good").check()
    await button(dialog, "Remove").click()
    await expect(copies).to_have_count(1)
    assert [path.name for path in music.iterdir()] == ["tide.flac"]
    assert await belongings(server, ids["tide.flac"]) == CHERISHED
