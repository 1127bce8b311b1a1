"""What a run moves, and what it says of that."""

import pytest

from plugins.cue.support import rip
from plugins.organiser.support import PATTERN, by_pattern, tree
from soundpost.testing import make_audio
from support.books import make_m4b

pytestmark = pytest.mark.sqlite


async def test_only_what_was_previewed_moves(serve_music, music):
    make_audio(music / "a.mp3", title="Tide")
    make_audio(music / "c.mp3", seed=2, title="Flow")
    server = await serve_music()
    await by_pattern(server, "{title}", dry_run=True)
    await server.ctx.songs.edit(2, {"title": "Changed"})
    make_audio(music / "b.mp3", seed=1, title="Ebb")
    await server.scan()
    other = {"pattern": PATTERN, "as_previewed": True}
    await server.call("POST /songs/organize/pattern", other, status=409)
    await by_pattern(server, "{title}", as_previewed=True)
    assert sorted(tree(music)) == ["Tide.mp3", "b.mp3", "c.mp3"]


async def test_a_book_and_an_image_move_once_and_count_once(serve_music, music):
    (music / "Books").mkdir()
    make_m4b(music / "Books/tale.m4b", title="Tale", artist="Ida")
    rip(music / "rip")
    server = await serve_music()
    assert (await by_pattern(server))["counts"] == {"ok": 2}
    await server.scan()
    assert (await by_pattern(server))["counts"] == {"skip": 2}
    assert "Ida/Tale/Tale.m4b" in tree(music)
