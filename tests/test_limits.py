"""Each limit in docs/reference/limits.md refuses clearly, before the rest of the input comes."""

import asyncio
import io
import json
import os

import pytest
from aiohttp import web
from PIL import Image

from soundpost.testing import make_audio
from soundpost.testing.audio import LONG_AGO
from support import playlists
from support.sources import song_bytes

KIB, MIB = 2**10, 2**20
LINK = {"title": "Tide", "url": "http://127.0.0.1/tide.mp3"}
FORM = "multipart/form-data; boundary=edge"
FORM_START = b'--edge\r\nContent-Disposition: form-data; name="file"\r\n\r\n'


async def unfinished(server, path, content_type, *, announced=None, sent=0):
    """Post a body that never ends, and return the answer's status and text."""
    reader, writer = await asyncio.open_connection("127.0.0.1", int(server.url.rpartition(":")[2]))
    framing = f"Content-Length: {announced}" if announced else "Transfer-Encoding: chunked"
    head = (
        f"POST {path} HTTP/1.1\r\nHost: test\r\nContent-Type: {content_type}\r\n{framing}\r\n"
        f"Authorization: {server.client.headers['Authorization']}\r\n\r\n"
    )
    try:
        async with asyncio.timeout(60):
            writer.write(head.encode())
            if sent:
                writer.write(b"%x\r\n%s" % (2 * sent, FORM_START))
            for _ in range(sent // (64 * KIB)):
                writer.write(b"x" * 64 * KIB)
                await writer.drain()
            answer = (await reader.readuntil(b"\r\n\r\n")).decode()
            length = int(answer.partition("Content-Length: ")[2].split()[0])
            return int(answer.split()[1]), (await reader.readexactly(length)).decode()
    finally:
        writer.transport.abort()


def endless(origin, path, size, start=b""):
    """An address that sends `size` bytes, and then neither goes on nor ends."""

    async def send(request):
        await (response := web.StreamResponse()).prepare(request)
        await response.write(start.ljust(size))
        await asyncio.Event().wait()

    return origin.handle(path, send)


def bitmap(width, height):
    Image.new("1", (width, height)).save(image := io.BytesIO(), "PNG")
    return image.getvalue()


def sparse(path, size, start=b""):
    path.write_bytes(start)
    os.truncate(path, size)
    os.utime(path, (LONG_AGO, LONG_AGO))


BODIES = [
    ("/api/v1/songs/remote", "application/json", 16 * MIB, 413, "at most 16384 KiB"),
    ("/api/v1/auth/login", "application/json", 64 * KIB, 413, "at most 64 KiB"),
    ("/api/v1/playlists/1/cover", FORM, 32 * MIB, 413, "at most 32 MiB"),
]
BACKUP = ("/api/v1/playlists/import", FORM, 8192 * MIB, 413, "at most 8192 MiB")
SUBSONIC = ("/rest/ping", "application/x-www-form-urlencoded", 2 * MIB, 200, "at most 2 MiB")


async def test_a_body_that_is_announced_as_too_large_is_refused_unread(server):
    for path, content_type, limit, status, words in [*BODIES, BACKUP]:
        got, text = await unfinished(server, path, content_type, announced=limit + 65 * KIB)
        assert (got, words in text) == (status, True), text


async def test_a_body_that_grows_too_large_is_refused_before_its_end(server):
    for path, content_type, limit, status, words in [*BODIES, SUBSONIC]:
        got, text = await unfinished(server, path, content_type, sent=limit + min(limit, MIB))
        assert (got, words in text) == (status, True), text


async def test_a_url_has_a_limit(server, caplog):
    await server.call("GET /health", padding="x" * 255 * KIB)
    query = {"padding": "x" * 256 * KIB}
    async with server.client.get("/api/v1/health", params=query) as response:
        assert (response.status, str(256 * KIB) in await response.text()) == (400, True)
    assert "Traceback" not in caplog.text


async def test_json_nesting_has_a_limit(server):
    for depth, status in ((1024, 201), (1025, 400), (10**5, 400)):
        body = '{"name": "Deep", "unknown": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
        async with server.client.post("/api/v1/playlists", data=body.encode()) as response:
            text = await response.text()
            assert (response.status, "depth" in text) == (status, status == 400), text


async def test_lists_and_texts_have_limits(serve_music, music):
    make_audio(music / "a.mp3")
    server = await serve_music()
    lyrics, moves = "x" * (5 * MIB + 1), [{"id": 1, "target_path": "b.mp3"}] * 10_001
    stored = {"plugin_entry_path": "any", "source_data": json.dumps("x" * 64 * KIB)}
    words = "+".join(map(str, range(65)))
    for line, body, status, limit in [
        ("POST /songs/remote", [LINK] * 10_001, 413, "10000"),
        ("POST /songs/radio", [LINK] * 10_001, 413, "10000"),
        ("POST /songs/batch-delete", {"ids": [1] * 100_001}, 400, "100000"),
        ("POST /playlists/1/songs", {"song_ids": [1] * 100_001}, 400, "100000"),
        ("POST /scan", {"paths": [str(music)] * 10_001}, 400, "10000"),
        ("POST /songs/organize/preview", moves, 400, "10000"),
        ("POST /songs/organize/pattern", {"pattern": "x" * 501}, 400, "500"),
        ("PUT /songs/1/lyrics", {"lyric": lyrics, "lyric_source": "manual"}, 413, "5 MiB"),
        ("PUT /songs/1/tags", {"lyrics": lyrics}, 413, "5 MiB"),
        ("POST /songs/remote", [LINK | {"lyric": lyrics}], 400, "5 MiB"),
        ("POST /songs/remote", [LINK | stored], 400, "64 KiB"),
        ("POST /songs/remote", [LINK | {"url": LINK["url"].ljust(8001, "x")}], 400, "8000"),
        ("PUT /songs/1", {"title": "x" * 1001}, 400, "1000"),
        ("POST /playlists", {"name": "x" * 1001}, 400, "1000"),
        ("POST /playlists", {"name": "x", "description": "x" * 10_001}, 400, "10000"),
        (f"GET /songs?keyword={words}", None, 400, "64"),
        (f"GET /sources/search?keyword={'x' * 1001}", None, 400, "1000"),
    ]:
        error = (await server.call(line, body, status=status))["error"]
        assert f" {limit} " in f"{error} ", error


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
async def test_a_cover_with_too_many_pixels_is_refused_by_its_header(server):
    await playlists.upload(server, "/playlists/1/cover", bitmap(8000, 8000))
    for side in (8001, 14_000):  # Pillow refuses the second by itself
        header = bitmap(side, side)[:100]
        refusal = await playlists.upload(server, "/playlists/1/cover", header, status=413)
        assert "64 million pixels" in refusal["error"]


async def test_what_is_fetched_is_dropped_at_its_limit(start_server, origin):
    settings = {"network.allow": [origin.url], "orchestrator.max_download_size": 50_000}
    server = await start_server(settings=settings)
    song = {
        "title": "Tide",
        "url": endless(origin, "/song", 50_001, song_bytes()[:50_000]),
        "cover_url": endless(origin, "/cover", 32 * MIB + 1),
        "lyric_remote_url": endless(origin, "/lyric", 5 * MIB + 1),
    }
    wide = {"url": origin.url, "cover_url": origin.serve("/wide", bitmap(8001, 8000))}
    await server.call("POST /songs/remote", [song, LINK | wide], status=201)
    radio = {"title": "Air", "url": endless(origin, "/air.pls", MIB + 100, b"[playlist]\n")}
    await server.call("POST /songs/radio", [radio], status=201)
    for path, limit in [
        ("1/play", "max_download_size (50000 bytes)"),
        ("1/cover", "32 MiB"),
        ("1/lyric", "5 MiB"),
        ("2/cover", "64 million pixels"),
        ("3/play", "1 MiB"),
    ]:
        assert limit in (await server.call(f"GET /songs/{path}", status=502))["error"]


async def test_a_download_that_is_announced_as_too_large_is_refused_unread(start_server, origin):
    async def announce(request):
        response = web.StreamResponse(headers={"Content-Length": str(2 * 2**30 + 1)})
        await response.prepare(request)
        await asyncio.Event().wait()

    server = await start_server(settings={"network.allow": [origin.url]})
    song = await server.add(LINK | {"url": origin.handle("/song", announce)})
    assert "max_download_size" in (await server.call(f"GET {song['url']}", status=502))["error"]


async def test_files_that_are_too_large_cost_a_song_only_themselves(serve_music, music):
    make_audio(music / "a.flac", title="x" * 1001, lyrics="x" * (MIB + 1))
    sparse(music / "a.lrc", 5 * MIB + 1, b"[00:00.10]Morning")
    sparse(music / "cover.png", 32 * MIB + 1, playlists.picture("red"))
    sparse(music / "Huge.m3u", 2**36, b"a.flac\n")  # more than could be read into memory
    server = await serve_music()
    [song] = (await server.call("GET /songs"))["songs"]
    assert (len(song["title"]), song["cover_url"]) == (1000, "")
    await server.call("GET /songs/1/lyric", status=404)
    assert "Huge.m3u is larger than 32 MiB" in str((await server.scan_ended())["warnings"])
