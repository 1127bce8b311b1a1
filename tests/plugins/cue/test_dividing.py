"""What named a whole image goes on giving all of it, once a sheet has divided it."""

import pytest

from plugins.cue.support import TRACKS, ids, resheet, sheet
from soundpost import library
from soundpost.testing import make_audio, until
from soundpost_plugins.shares import tables
from soundpost_plugins.shares.api import NEVER, SHARES
from support.playlists import contents, create


@pytest.fixture
async def whole(serve_music, music):
    make_audio(music / "a/image.flac", 10, album="Tides")
    make_audio(music / "before.mp3")
    make_audio(music / "later.mp3", seed=1)
    server = await serve_music()
    return server, await ids(server)


async def divide(server, music):
    """Return the titles by id."""
    resheet(music / "a", sheet())
    await server.scan()
    return {id: title for title, id in (await ids(server)).items()}


async def shared_after_dividing(server, music, *links):
    shares, user = server.ctx.services.get(SHARES), server.ctx.users.first_administrator
    for kind, wanted in links:
        await shares.create(user, kind, wanted, expires_at=NEVER)
    titles = await divide(server, music)
    return [[titles[id] for id in share.song_ids] for share in reversed(await shares.all(user))]


async def test_links_give_all_the_tracks(whole, music):
    server, old = whole
    album = (await server.ctx.songs.get(old["image"])).album_id
    songs = [old["before"], old["image"], old["later"]]
    links = ("songs", songs), ("album", [album]), ("songs", songs[:1])
    assert await shared_after_dividing(server, music, *links) == [
        ["before", *TRACKS, "later"],
        list(TRACKS),
        ["before"],
    ]


async def test_a_full_link_loses_no_song_to_the_tracks(whole, music, monkeypatch):
    server, old = whole
    monkeypatch.setattr(tables, "MOST_SONGS", 3)
    link = "songs", [old["image"], old["later"]]
    assert await shared_after_dividing(server, music, link) == [["Ebb", "Flow", "later"]]


@pytest.mark.parametrize(
    ("current", "then"), [(0, (0, 9)), (1, (3, 1.053)), (2, (4, 9)), (3, (7, 1.053))]
)
async def test_a_queue_goes_on_at_the_same_moment(whole, music, current, then):
    server, old = whole
    mia = await server.as_user("Mia", role="member")
    queued = [old[title] for title in ("before", "image", "later", "image")]
    await mia.call(
        "PUT /queue", {"song_ids": queued, "current": current, "position": 9}, status=204
    )
    titles = await divide(server, music)
    queue = await mia.call("GET /queue")
    assert [titles[id] for id in queue["song_ids"]] == ["before", *TRACKS, "later", *TRACKS]
    assert (queue["current"], queue["position"]) == then


async def test_edits_of_the_image_go_to_all_tracks_but_its_title_to_none(whole, music):
    server, before = whole
    edit = {"title": "Whole", "album": "Right name", "artist": "Right band"}
    await server.call(f"PUT /songs/{before['image']}", edit)
    await divide(server, music)
    tracks = await server.ctx.songs.many(map((await ids(server)).get, TRACKS))
    assert len({(song.album_id, song.album, song.artist) for song in tracks}) == 1
    assert (tracks[-1].album, tracks[-1].artist) == ("Right name", "Right band")


KEEPERS = ("playlists", "listening", "shares", "cache")


async def give_places(server, song_ids):
    user = server.ctx.users.first_administrator
    await create(server, "Mix", song_ids)
    await server.ctx.services.get(SHARES).create(user, "songs", song_ids, expires_at=NEVER)
    await server.call("PUT /queue", {"song_ids": song_ids}, status=204)
    for id in song_ids:
        await server.call(f"PUT /marks/song/{id}", {"starred": True})
        await server.call(f"PUT /offline/song/{id}")


async def places(server):
    titles = {id: title for title, id in (await ids(server)).items()}
    [link] = await server.ctx.services.get(SHARES).all(server.ctx.users.first_administrator)
    marks = await server.ctx.store.read(lambda: library.marks(library.owner(), "song"))
    return {
        "playlist": (await contents(server))["Mix"],
        "link": [titles[id] for id in link.song_ids],
        "queue": [titles[id] for id in (await server.call("GET /queue"))["song_ids"]],
        "stars": [titles[id] for id in sorted(marks, key=lambda id: marks[id].star_order)],
        "offline": [hold["name"] for hold in (await server.call("GET /offline"))["holds"]],
    }


async def switch(server, action):
    for name in KEEPERS:
        await server.call(f"POST /plugins/{name}/{action}")


@pytest.mark.parametrize("meanwhile", ["enable", "disable"])
async def test_each_plugin_hands_on_once_whether_it_was_on_or_off(whole, music, meanwhile):
    server, old = whole
    await give_places(server, [old["before"], old["image"]])
    await switch(server, meanwhile)
    await divide(server, music)
    for _ in range(2):
        await switch(server, "enable")
        found = await places(server)
        assert found == {key: ["before", *TRACKS] for key in found}
        await switch(server, "disable")


async def test_a_plugin_catches_up_with_what_became_of_the_tracks(whole, music):
    server, old = whole
    await give_places(server, [old["image"]])
    await switch(server, "disable")
    await divide(server, music)
    tracks = await ids(server)
    await server.call("POST /songs/merge", {"keep": old["later"], "ids": [tracks["Slack"]]})
    await server.ctx.songs.delete([tracks["Flow"]])
    await switch(server, "enable")
    found = await places(server)
    assert found == {key: ["Ebb", "later"] for key in found}


async def test_a_division_that_nobody_was_told_of_reaches_running_plugins(whole):
    """As when a command's scan is killed right after its write."""
    server, old = whole
    await give_places(server, [old["before"]])
    await server.ctx.store.write(lambda: library.divide([old["before"], old["later"]]))

    async def has_arrived():
        return all(each == ["before", "later"] for each in (await places(server)).values())

    await until(has_arrived)


async def test_the_tracks_of_a_private_image_are_private(whole, music):
    server, old = whole
    await server.ctx.store.write(lambda: library.keep_for({old["image"]: [1]}))
    mia = await server.as_user("Mia", role="member")
    await divide(server, music)
    assert (await mia.call("GET /songs"))["total"] == 2


@pytest.mark.parametrize("kept", ["image", "later"])
async def test_a_song_that_is_merged_with_the_first_track_does_not_get_the_rest(whole, music, kept):
    """A link to that song would give its visitors the whole album."""
    server, old = whole
    await give_places(server, [old["later"]])
    await switch(server, "disable")
    await divide(server, music)
    await server.call("POST /songs/merge", {"keep": old[kept], "ids": [old["image"], old["later"]]})
    await switch(server, "enable")
    found = await places(server)
    assert found == {key: ["Ebb" if kept == "image" else "later"] for key in found}


async def test_whoever_added_an_image_may_take_its_tracks_out(whole, music):
    server, old = whole
    mia = await server.as_user("Mia")
    id = await create(server, "Mix", contributors=["Mia"])
    await mia.call(f"POST /playlists/{id}/songs", {"song_ids": [old["image"]]})
    await divide(server, music)
    for track in map((await ids(server)).get, TRACKS):
        await mia.call(f"DELETE /playlists/{id}/songs/{track}")
    assert (await contents(server))["Mix"] == []
