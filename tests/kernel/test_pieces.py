import asyncio
import threading
from collections.abc import Iterable

import aiohttp
import orjson
import pytest
from attrs import frozen
from yarl import URL

from soundpost import PIECE, Unavailable, pieces, route
from soundpost.testing import make_audio
from soundpost.web import bodies, connections

MANY = 3 * PIECE + 7


@frozen
class Numbers:
    before: str
    numbers: Iterable[int]
    others: Iterable[int]


class Counting:
    api_version = 1

    def __init__(self, ctx):
        self.ctx, self.load = ctx, list

    @route("GET /numbers", public=True)
    async def numbers(self) -> Numbers:
        def listed(count):
            return self.ctx.store.in_pieces(range(count), lambda some: self.load(some))

        return await self.ctx.store.read(lambda: Numbers("\0", listed(MANY), listed(PIECE + 1)))

    @route("POST /length")
    async def length(self, body: list) -> int:
        return len(body)


@pytest.fixture
async def counting(start_server):
    return await start_server({"counting": Counting})


async def test_a_long_list_is_whole_or_plainly_broken(counting, caplog):
    for kept in (range(MANY), range(PIECE, MANY), {3, MANY - 1}, ()):
        counting.plugin("counting").load = lambda some, kept=kept: [n for n in some if n in kept]
        numbers = sorted(kept)
        expected = {
            "before": "\0",
            "numbers": numbers,
            "others": [n for n in numbers if n <= PIECE],
        }
        assert await counting.call("GET /numbers") == expected

    def fail_late(some):
        if some[0]:
            raise Unavailable("The disk has gone")
        return list(some)

    counting.plugin("counting").load = fail_late
    with pytest.raises(aiohttp.ClientPayloadError):
        await counting.call("GET /numbers")
    assert "Traceback" not in caplog.text


async def test_a_client_that_stalls_holds_no_thread_and_gets_no_more_than_a_piece(counting):
    loaded, first = [], threading.Event()

    def load(some):
        loaded.extend(some)
        first.set()
        return ["x" * 50_000] * len(some)  # more than the sockets hold

    counting.plugin("counting").load = load
    async with counting.client.get("/api/v1/numbers"):
        await asyncio.to_thread(first.wait)
        for _ in range(5):
            assert await counting.ctx.store.read(lambda: len(loaded), slow=True) == PIECE


async def test_no_song_comes_twice_or_is_skipped_while_the_library_changes(server, monkeypatch):
    new = [{"title": f"{n:04}", "url": f"https://example.org/{n}"} for n in range(MANY)]
    ids = [
        song["id"] for song in (await server.call("POST /songs/remote", new, status=201))["songs"]
    ]
    assert len(ids) == MANY

    def change(writer):
        writer.edit({ids[-1]: {"title": "0000 was last"}, ids[0]: {"title": "Was first"}})
        writer.merge(ids[1], [ids[-2]])
        writer.delete([ids[2], ids[-3]])
        writer.add([{"title": "0000 is new", "url": "https://example.org/new"}])

    encoded = pieces.LongList.encoded

    async def changing_after_the_first(*arguments):
        async for piece in (rest := encoded(*arguments)):
            yield piece
            break
        await server.ctx.songs.change(change)
        async for piece in rest:
            yield piece

    monkeypatch.setattr(pieces.LongList, "encoded", changing_after_the_first)
    page = await server.call("GET /songs", limit=0, sort="title", order="asc")
    assert [song["id"] for song in page["songs"]] == [*ids[:-3], ids[-1]]


async def test_a_play_does_not_wait_behind_other_reads(serve_music, music):
    audio = make_audio(music / "a.mp3").read_bytes()
    server, played = await serve_music(), threading.Event()
    newcomer, store = await server.as_user("ann"), server.ctx.store
    reads = asyncio.gather(store.read(played.wait), store.read(played.wait, slow=True))
    try:
        assert await asyncio.wait_for(newcomer.call("GET /songs/1/play"), 30) == audio
    finally:
        played.set()
        await reads


async def test_a_body_is_refused_for_its_values_and_never_for_its_text(counting, monkeypatch):
    async def status(body, size):
        async def chunks():
            for start in range(0, len(body), size):
                yield body[start : start + size]
                await asyncio.sleep(0)

        async with counting.client.post("/api/v1/length", data=chunks()) as response:
            return response.status

    monkeypatch.setattr(bodies, "MOST_MARKS", 6)
    texts = ["\\", '",,[{,,,,', '\\",,,,,,,\\\\', ",,,,,,,", "[[[[[[["]
    for size in (1, 2, 3, 1000):
        assert await status(orjson.dumps([*texts, 0]), size) == 200
        assert await status(orjson.dumps([*texts, {}]), size) == 413


async def test_a_long_list_ends_for_a_client_that_cannot_be_sent_chunks(counting):
    url = URL(counting.url)
    reader, writer = await asyncio.open_connection(url.host, url.port)
    writer.write(b"GET /api/v1/numbers HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
    try:
        reply = await asyncio.wait_for(reader.read(), connections.LONGEST_SILENCE / 2)
    finally:
        writer.close()
    assert orjson.loads(reply.partition(b"\r\n\r\n")[2])["numbers"] == list(range(MANY))
