"""What named a whole image goes on giving all of it, once a sheet has divided it."""

import pytest

from plugins.cue.support import TRACKS, ids, resheet, sheet
from soundpost.testing import make_audio
from soundpost_plugins.shares import tables
from soundpost_plugins.shares.api import NEVER, SHARES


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
