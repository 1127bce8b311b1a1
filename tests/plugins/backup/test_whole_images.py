"""A backup that was made while a CD image was one song gives what dividing it in place gives."""

import json

import pytest

from plugins.cue.support import TRACKS, ids, resheet, sheet
from soundpost import library
from soundpost.testing import make_audio
from soundpost_plugins.shares.api import NEVER, SHARES
from support.playlists import contents, create, upload


async def restore(server, saved):
    return await upload(server, "/playlists/import", json.dumps(saved).encode())


async def marks(server):
    return await server.ctx.store.read(lambda: library.marks(library.owner(), "song"))


async def belongings(server):
    titles = {id: title for title, id in (await ids(server)).items()}
    queue = await server.call("GET /queue")
    links = await server.ctx.services.get(SHARES).all(server.ctx.users.first_administrator)
    return {
        "playlist": (await contents(server)).get("Mix"),
        "marks": {
            titles[id]: (m.starred_at, m.rating, m.rated_at, m.position_ms, m.play_count)
            for id, m in (await marks(server)).items()
        },
        "queue": ([titles[id] for id in queue["song_ids"]], queue["current"], queue["position"]),
        "offline": [hold["name"] for hold in (await server.call("GET /offline"))["holds"]],
        "links": [[titles[id] for id in link.song_ids] for link in links],
    }


@pytest.fixture
def divided(serve_music, music):
    """A server whose image has got its sheet, and its backup from before."""

    async def divided(**tags):
        make_audio(music / "rip/image.flac", 10, **tags)
        make_audio(music / "single.mp3")
        server = await serve_music()
        old = await ids(server)
        single, [image] = old.pop("single"), old.values()
        listed, user = [image, single], server.ctx.users.first_administrator
        await create(server, "Mix", listed)
        await server.call(f"PUT /marks/song/{image}", {"starred": True, "rating": 4})
        await server.call(f"PUT /offline/song/{image}")
        await server.call(f"POST /songs/{image}/played", status=204)
        await server.ctx.store.write(lambda: library.bookmark(library.owner(), image, 9000))
        queue = {"song_ids": [*listed, image], "current": 2, "position": 4}
        await server.call("PUT /queue", queue, status=204)
        await server.ctx.services.get(SHARES).create(user, "songs", listed, expires_at=NEVER)
        saved = await server.call("GET /playlists/export")
        resheet(music / "rip", sheet())
        await server.scan()
        return server, saved

    return divided


@pytest.mark.parametrize("tags", [{}, {"title": "Flow", "artist": "The Harbour"}])
async def test_a_new_server_gets_all_the_tracks(divided, serve_music, tags):
    old, saved = await divided(**tags)
    new = await serve_music()
    assert (await restore(new, saved))["unmatched"] == []
    found = await belongings(new)
    assert found == await belongings(old)
    assert found["playlist"] == [*TRACKS, "single"]
    assert [found["marks"][title][3] for title in TRACKS] == [None, None, 1053]


async def test_the_server_that_divided_it_stays_as_it_is(divided):
    server, saved = await divided()
    before = await belongings(server), await marks(server)
    await restore(server, saved)
    assert (await belongings(server), await marks(server)) == before


async def test_a_first_track_is_not_the_image(divided, serve_music):
    old, _ = await divided()
    await create(old, "Opening", [(await ids(old))["Ebb"]])
    new = await serve_music()
    await restore(new, await old.call("GET /playlists/export"))
    assert (await contents(new))["Opening"] == ["Ebb"]


async def test_another_copy_of_the_whole_album_is_not_merged_with_a_track(serve_music, music):
    make_audio(music / "rip/image.flac", 10)
    make_audio(music / "lossy.mp3", 10)
    old = await serve_music()
    songs = await ids(old)
    await old.call("POST /songs/merge", {"keep": songs["image"], "ids": [songs["lossy"]]})
    await create(old, "Mix", [songs["image"]])
    saved = await old.call("GET /playlists/export")
    resheet(music / "rip", sheet())
    new = await serve_music()
    await restore(new, saved)
    assert (await contents(new))["Mix"] == ["lossy"]
    assert set(await ids(new)) == {*TRACKS, "lossy"}


@pytest.mark.parametrize("tags", [{}, {"title": "Whole", "artist": "Harbour", "album": "Tides"}])
@pytest.mark.parametrize(("folder", "name"), [("Moved/rip", "image.flac"), ("New", "new.flac")])
async def test_it_is_found_where_it_has_moved(divided, serve_music, music, tags, folder, name):
    old, saved = await divided(**tags)
    expected = await belongings(old)
    (music / "rip/image.flac").rename(music / "rip" / name)
    resheet(music / "rip", sheet(file=name))
    (music / "Moved").mkdir()
    (music / "rip").rename(music / folder)
    new = await serve_music()
    assert (await restore(new, saved))["unmatched"] == []
    assert await belongings(new) == expected


async def test_another_image_of_its_name_is_not_taken_for_it(divided, serve_music, music):
    _, saved = await divided()
    make_audio(music / "rip/image.flac", 30, seed=1)
    (music / "rip").rename(music / "Other")
    assert (await restore(await serve_music(), saved))["unmatched"] == [f"{music}/rip/image.flac"]
